#include "source/sysfs/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "source/sysfs/io.h"
#include "source/sysfs/value.h"

struct scan {
	struct ibs_host *host;
	const struct ibs_options *options;
	const struct ibs_hooks *hooks;
	struct ibs_error *err;
	int rc;
	const char *entry;
	char device[IBS_DEVICE_NAME_SIZE];
};

/* mlx5_2 comes before mlx5_10. */
static int compare(const struct ibs_hca *hca, const char *entry, unsigned port)
{
	int order = strverscmp(hca->entry, entry);

	return order ? order : (hca->port > port) - (hca->port < port);
}

static uint32_t place(const struct ibs_host *host, const char *entry,
		      unsigned port)
{
	uint32_t low = 0, high = host->port_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (compare(host->ports[middle], entry, port) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int add_port(struct scan *scan, uint32_t at, unsigned port)
{
	struct ibs_host *host = scan->host;

	if (host->port_count == IBS_MAX_HOST_PORTS)
		return ibs_fail(scan->err, E2BIG,
				"this host has more than %d RDMA ports; choose "
				"among them with the include option",
				IBS_MAX_HOST_PORTS);

	struct ibs_hca *hca = calloc(1, sizeof(*hca));

	if (!hca || ibs_array_grow(&host->ports, &host->port_capacity,
				   host->port_count + 1, sizeof(void *))) {
		free(hca);
		return ibs_fail_memory(scan->err);
	}
	snprintf(hca->entry, sizeof(hca->entry), "%s", scan->entry);
	memcpy(hca->device, scan->device, sizeof(hca->device));
	hca->port = port;
	hca->listed = true;
	memmove(&host->ports[at + 1], &host->ports[at],
		(host->port_count++ - at) * sizeof(void *));
	host->ports[at] = hca;
	return 0;
}

static void list_port(void *context, int dir_fd, const char *name,
		      bool is_folder)
{
	struct scan *scan = context;
	struct ibs_host *host = scan->host;
	uint64_t number;

	(void)dir_fd;
	(void)is_folder;
	if (ibs_sysfs_parse_number(name, &number) || number > UINT16_MAX ||
	    (name[0] == '0' && name[1]) ||
	    !ibs_port_selected(scan->options, scan->device, (unsigned)number))
		return;

	unsigned port = (unsigned)number;
	uint32_t at = place(host, scan->entry, port);
	int rc = 0;

	if (at < host->port_count &&
	    !compare(host->ports[at], scan->entry, port))
		host->ports[at]->listed = true;
	else
		rc = add_port(scan, at, port);
	if (rc)
		scan->rc = rc;
}

static void list_device(void *context, int class_fd, const char *name,
			bool is_folder)
{
	struct scan *scan = context;
	char path[IBS_DEVICE_NAME_SIZE + sizeof("/ports")];
	size_t length = strlen(name);

	(void)is_folder;
	if (length >= IBS_DEVICE_NAME_SIZE)
		return;
	if (!ibs_text_clean(scan->device, sizeof(scan->device), name, length))
		snprintf(scan->device, sizeof(scan->device), "?");
	if (!ibs_device_selected(scan->options, scan->device))
		return;
	scan->entry = name;
	snprintf(path, sizeof(path), "%s/ports", name);

	int fd = ibs_sysfs_open(class_fd, path);
	int rc = fd < 0 ? fd : ibs_sysfs_list(fd, list_port, scan);

	if (fd >= 0)
		close(fd);
	if (!rc || ibs_sysfs_absent(rc))
		return;

	/* Ports that cannot be listed have not gone, and cost no others. */
	struct ibs_host *host = scan->host;

	for (uint32_t at = place(host, name, 0);
	     at < host->port_count && !strcmp(host->ports[at]->entry, name);
	     at++)
		host->ports[at]->listed = true;
	ibs_fail_errno(scan->err, -rc, "cannot list the ports of %s",
		       scan->device);
	scan->rc = rc;
}

/*
 * Virtual functions leave whenever a container or a guest takes one. A physical
 * card is remembered, since its faults do not end by its vanishing.
 */
static bool is_remembered(const struct scan *scan, const struct ibs_hca *hca,
			  int64_t now_ns)
{
	return !hca->card.is_virtual &&
	       now_ns - hca->left_ns < ibs_ns(scan->options->forget_s);
}

static void drop_unlisted(const struct scan *scan, int64_t now_ns)
{
	struct ibs_host *host = scan->host;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		if (!hca->listed && !hca->left_ns)
			ibs_log(scan->hooks,
				hca->card.is_virtual ? IBS_LOG_DEBUG :
						       IBS_LOG_WARNING,
				"%s:%u has gone from sysfs", hca->device,
				hca->port);
		if (hca->listed || !hca->left_ns)
			hca->left_ns = hca->listed ? 0 : now_ns;
		hca->gone = !hca->listed &&
			    ibs_port_matches(&scan->options->expect_up,
					     hca->device, hca->port);
		if (hca->listed || hca->gone ||
		    is_remembered(scan, hca, now_ns))
			host->ports[kept++] = hca;
		else
			ibs_hca_destroy(hca);
	}
	host->port_count = kept;
}

int ibs_sysfs_scan(struct ibs_host *host, int class_fd,
		   const struct ibs_context *context, struct ibs_error *err)
{
	struct scan scan = { host, context->options, context->hooks, err };

	for (uint32_t i = 0; i < host->port_count; i++)
		host->ports[i]->listed = false;

	int rc =
		class_fd < 0 ? 0 : ibs_sysfs_list(class_fd, list_device, &scan);

	if (rc && !ibs_sysfs_absent(rc))
		return ibs_fail_errno(err, -rc, "cannot list the RDMA devices");
	drop_unlisted(&scan, ibs_time_ns(context));
	return scan.rc;
}
