#include "source/sysfs/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "source/sysfs/identity.h"
#include "source/sysfs/io.h"
#include "source/sysfs/value.h"

#define PORTS_PATH_SIZE (IBS_DEVICE_NAME_SIZE + sizeof("/ports"))

/*
 * A port that is not the same folder under the same name as before is an
 * arrival. Arrivals wait at the end of the host's array, from @known to @count.
 */
struct scan {
	struct ibs_host *host;
	const struct ibs_options *options;
	const struct ibs_hooks *hooks;
	struct ibs_error *err;
	const struct ibs_context *context;
	int rc;
	uint32_t known, count;
	bool hung; /* a GUID did, so the rest wait until their cards are read */

	/* The device that is being listed. */
	const char *entry;
	char device[IBS_DEVICE_NAME_SIZE];
	struct ibs_identity identity;
};

/* mlx5_2 comes before mlx5_10. */
static int compare(const struct ibs_hca *hca, const char *entry, unsigned port)
{
	int order = strverscmp(hca->entry, entry);

	return order ? order : (hca->port > port) - (hca->port < port);
}

static int displaced_last(const void *left, const void *right)
{
	const struct ibs_hca *a = *(void *const *)left;
	const struct ibs_hca *b = *(void *const *)right;

	return a->displaced != b->displaced ? a->displaced - b->displaced :
					      compare(a, b->entry, b->port);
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

static int add_arrival(struct scan *scan, unsigned port)
{
	struct ibs_host *host = scan->host;

	if (scan->count == IBS_MAX_HOST_PORTS)
		return ibs_fail(scan->err, E2BIG,
				"this host has more than %d RDMA ports; choose "
				"among them with the include option",
				IBS_MAX_HOST_PORTS);

	struct ibs_hca *hca = calloc(1, sizeof(*hca));

	if (!hca || ibs_array_grow(&host->ports, &host->port_capacity,
				   scan->count + 1, sizeof(void *))) {
		free(hca);
		return ibs_fail_memory(scan->err);
	}
	snprintf(hca->entry, sizeof(hca->entry), "%s", scan->entry);
	memcpy(hca->device, scan->device, sizeof(hca->device));
	hca->port = port;
	hca->listed = true;
	hca->id = ++host->arrivals;
	host->ports[scan->count++] = hca;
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
	    (name[0] == '0' && name[1]))
		return;
	scan->identity.port_count++;

	unsigned port = (unsigned)number;

	if (!ibs_port_selected(scan->options, scan->device, port))
		return;

	uint32_t at = place(host, scan->entry, port);
	struct ibs_hca *namesake =
		at < host->port_count &&
				!compare(host->ports[at], scan->entry, port) ?
			host->ports[at] :
			NULL;

	if (!namesake || namesake->identity.stamp != scan->identity.stamp) {
		int rc = add_arrival(scan, port);

		if (!rc)
			return;
		scan->rc = rc;
	}
	if (namesake)
		namesake->listed = true;
}

/* Returns whether the device @name is one to read. */
static bool begin_device(struct scan *scan, const char *name,
			 char ports_path[PORTS_PATH_SIZE])
{
	size_t length = strlen(name);

	*ports_path = '\0';
	if (length >= IBS_DEVICE_NAME_SIZE)
		return false;
	if (!ibs_text_clean(scan->device, sizeof(scan->device), name, length))
		snprintf(scan->device, sizeof(scan->device), "?");
	scan->entry = name;
	snprintf(ports_path, PORTS_PATH_SIZE, "%s/ports", name);
	return ibs_device_selected(scan->options, scan->device);
}

static void list_device(void *context, int class_fd, const char *name,
			bool is_folder)
{
	struct scan *scan = context;
	struct ibs_host *host = scan->host;
	uint32_t first = scan->count;
	char path[PORTS_PATH_SIZE];

	(void)is_folder;
	if (!begin_device(scan, name, path))
		return;

	int fd = ibs_sysfs_open(class_fd, path), rc = fd;

	if (fd >= 0) {
		scan->identity =
			(struct ibs_identity){ .stamp = ibs_sysfs_stamp(fd,
									"") };
		rc = ibs_sysfs_list(fd, list_port, scan);
		ibs_sysfs_close(fd);
	}
	if (first < scan->count)
		ibs_sysfs_identify(&scan->identity, class_fd, name);
	if (first < scan->count && !scan->hung)
		scan->hung = ibs_sysfs_read_guid(&scan->identity, class_fd,
						 name, scan->context) == -ETIME;
	for (uint32_t i = first; i < scan->count; i++) {
		host->ports[i]->identity = scan->identity;
		host->ports[i]->card.is_virtual = scan->identity.is_virtual;
	}
	if (!rc || ibs_sysfs_absent(rc))
		return;

	/* Ports that cannot be listed have not gone, and cost no others. */
	while (scan->count > first)
		ibs_hca_destroy(host->ports[--scan->count]);
	for (uint32_t at = place(host, name, 0);
	     at < host->port_count && !strcmp(host->ports[at]->entry, name);
	     at++)
		host->ports[at]->listed = true;
	ibs_fail_errno(scan->err, -rc, "cannot list the ports of %s",
		       scan->device);
	scan->rc = rc;
}

/* The known port goes on, with its accounts, in place of the arrival @at. */
static void adopt(struct scan *scan, struct ibs_hca *hca, uint32_t at)
{
	struct ibs_hca **ports = scan->host->ports, *arrival = ports[at];

	hca->renamed = strcmp(hca->device, arrival->device) != 0;
	if (hca->renamed)
		ibs_log(scan->hooks,
			hca->card.is_virtual ? IBS_LOG_DEBUG : IBS_LOG_INFO,
			"%s:%u is now named %s:%u", hca->device, hca->port,
			arrival->device, hca->port);
	memcpy(hca->entry, arrival->entry, sizeof(hca->entry));
	memcpy(hca->device, arrival->device, sizeof(hca->device));
	hca->identity = arrival->identity;
	hca->listed = true;
	hca->displaced = false;
	ibs_hca_destroy(arrival);
	ports[at] = ports[--scan->count];
}

/* Adopts the arrivals that are this sure; returns the best of the others. */
static unsigned adopt_all(struct scan *scan, unsigned least)
{
	struct ibs_hca **ports = scan->host->ports;
	unsigned best = 0;

	for (uint32_t i = 0; i < scan->known; i++)
		for (uint32_t at = scan->known;
		     at < scan->count && !ports[i]->listed; at++) {
			unsigned likeness =
				ibs_sysfs_likeness(ports[i], ports[at]);

			if (likeness >= least)
				adopt(scan, ports[i], at);
			else
				best = IBS_MAX(best, likeness);
		}
	return best;
}

static bool lost_its_name(const struct scan *scan, const struct ibs_hca *hca)
{
	for (uint32_t i = 0; i < scan->count; i++) {
		const struct ibs_hca *other = scan->host->ports[i];

		if (other->listed && !strcmp(other->entry, hca->entry) &&
		    (other->port == hca->port || other->renamed ||
		     other->identity.guid != hca->identity.guid))
			return true;
	}
	return false;
}

static void settle_arrivals(struct scan *scan)
{
	struct ibs_hca **ports = scan->host->ports;

	for (unsigned least = UINT32_MAX; least;)
		least = adopt_all(scan, least);
	for (uint32_t i = 0; i < scan->known; i++)
		if (!ports[i]->listed && lost_its_name(scan, ports[i]))
			ports[i]->displaced = true;
}

static bool just_left(const struct ibs_hca *hca)
{
	return !hca->listed && !hca->left_ns;
}

/* A card whose new name is not selected has not vanished. */
static void find_unselected(void *context, int class_fd, const char *name,
			    bool is_folder)
{
	struct scan *scan = context;
	char path[PORTS_PATH_SIZE];

	(void)is_folder;
	begin_device(scan, name, path);

	uint64_t stamp = *path ? ibs_sysfs_stamp(class_fd, path) : 0;

	for (uint32_t i = 0; stamp && i < scan->known; i++) {
		struct ibs_hca *hca = scan->host->ports[i];

		if (just_left(hca) && hca->identity.stamp == stamp &&
		    strcmp(hca->entry, name) != 0) {
			ibs_log(scan->hooks, IBS_LOG_INFO,
				"%s:%u is now named %s:%u, which is left out",
				hca->device, hca->port, scan->device,
				hca->port);
			hca->displaced = hca->renamed = true;
		}
	}
}

/*
 * Virtual functions and SMI devices leave whenever a guest takes one or an
 * administrator deletes one. A physical card is remembered, since its faults do
 * not end by its vanishing.
 */
static bool is_remembered(const struct scan *scan, const struct ibs_hca *hca,
			  int64_t now_ns)
{
	/* The rules need one sweep to withdraw its findings. */
	if (hca->displaced && hca->left_ns == now_ns)
		return true;
	return !hca->card.is_virtual && !hca->card.is_smi &&
	       now_ns - hca->left_ns < ibs_ns(scan->options->forget_s);
}

static void drop_unlisted(const struct scan *scan, int64_t now_ns)
{
	struct ibs_host *host = scan->host;
	uint32_t kept = 0, displaced = 0;

	for (uint32_t i = 0; i < scan->count; i++) {
		struct ibs_hca *hca = host->ports[i];

		if (just_left(hca) && !hca->renamed)
			ibs_log(scan->hooks,
				hca->card.is_virtual ? IBS_LOG_DEBUG :
						       IBS_LOG_WARNING,
				"%s:%u has gone from sysfs", hca->device,
				hca->port);
		if (hca->listed || !hca->left_ns ||
		    (hca->gone && hca->displaced))
			hca->left_ns = hca->listed ? 0 : now_ns;
		hca->gone = !hca->listed && !hca->displaced &&
			    (hca->track.named ||
			     hca->track.use != IBS_USE_MEMBER) &&
			    ibs_port_matches(&scan->options->expect_up,
					     hca->device, hca->port);
		if (hca->listed || hca->gone ||
		    is_remembered(scan, hca, now_ns)) {
			host->ports[kept++] = hca;
			displaced += hca->displaced;
		} else {
			ibs_hca_destroy(hca);
		}
	}
	host->port_count = kept - displaced;
	host->displaced_count = displaced;
}

int ibs_sysfs_scan(struct ibs_host *host, int class_fd,
		   const struct ibs_context *context, struct ibs_error *err)
{
	struct scan scan = { host, context->options, context->hooks, err,
			     context };
	bool leaving = false;

	scan.count = scan.known = host->port_count + host->displaced_count;
	for (uint32_t i = 0; i < scan.known; i++)
		host->ports[i]->listed = host->ports[i]->renamed = false;
	host->all_listed = false;

	int rc =
		class_fd < 0 ? 0 : ibs_sysfs_list(class_fd, list_device, &scan);

	if (rc && !ibs_sysfs_absent(rc)) {
		while (scan.count > scan.known)
			ibs_hca_destroy(host->ports[--scan.count]);
		return ibs_fail_errno(err, -rc, "cannot list the RDMA devices");
	}

	bool arriving = scan.count > scan.known;

	if (arriving)
		settle_arrivals(&scan);
	for (uint32_t i = 0; i < scan.known; i++)
		leaving |= just_left(host->ports[i]);
	if (leaving && class_fd >= 0 && !lseek(class_fd, 0, SEEK_SET))
		ibs_sysfs_list(class_fd, find_unselected, &scan);
	if (arriving || leaving)
		qsort(host->ports, scan.count, sizeof(void *), displaced_last);
	drop_unlisted(&scan, ibs_time_ns(context));
	host->all_listed = !scan.rc;
	return scan.rc;
}
