/*
 * Above a card, a switch's downstream and upstream ports alternate, up to the
 * root port. The two ports of one switch have no link between them, so only
 * every second step is a link.
 */
#include "source/sysfs/pcie.h"

#include <stdio.h>

#include "source/sysfs/io.h"
#include "source/sysfs/value.h"

#define MAX_DEPTH (2 * IBS_MAX_PCIE_HOPS + 1)
#define HEX "0123456789abcdef"

/* The length of the PCI address that ends at @end, after a slash; or 0. */
static size_t address_before(const char *location, const char *end)
{
	const char *start = end;

	while (start > location && start[-1] != '/')
		start--;

	size_t length = (size_t)(end - start);

	if (length < strlen("0000:00:00.0") || length >= IBS_PCI_ADDRESS_SIZE ||
	    strspn(start, HEX ":.") < length || end[-2] != '.')
		return 0;
	return length;
}

static bool read_above(int device_fd, unsigned depth, const char *kind,
		       const char *quantity, char text[IBS_SYSFS_TEXT_SIZE])
{
	char name[IBS_SYSFS_TEXT_SIZE] = "device/";
	size_t used = strlen(name);

	while (depth--)
		used += (size_t)snprintf(name + used, sizeof(name) - used,
					 "../");
	snprintf(name + used, sizeof(name) - used, "%s_link_%s", kind,
		 quantity);
	return !ibs_sysfs_read(device_fd, name, text);
}

static unsigned read_width(int device_fd, unsigned depth, const char *kind)
{
	char text[IBS_SYSFS_TEXT_SIZE];
	unsigned width = 0;

	if (read_above(device_fd, depth, kind, "width", text))
		ibs_sysfs_parse_pcie_width(text, &width);
	return width;
}

/* The "current" or "max" link of the bridge @depth steps above the card. */
static struct ibs_pcie_link read_link(int device_fd, unsigned depth,
				      const char *kind)
{
	struct ibs_pcie_link link = { .width = read_width(device_fd, depth,
							  kind) };
	char text[IBS_SYSFS_TEXT_SIZE];

	if (link.width && read_above(device_fd, depth, kind, "speed", text))
		ibs_sysfs_parse_pcie_speed(text, &link.gts);
	link.bps = ibs_pcie_bps(link.gts, link.width);
	return link;
}

static struct ibs_pcie_link common_best(struct ibs_pcie_link a,
					struct ibs_pcie_link b)
{
	if (!a.bps || !b.bps)
		return a.bps ? a : b;
	a.gts = IBS_MIN(a.gts, b.gts);
	a.width = IBS_MIN(a.width, b.width);
	a.bps = ibs_pcie_bps(a.gts, a.width);
	return a;
}

void ibs_sysfs_trace_pcie(struct ibs_pcie_path *path, int device_fd,
			  const char *location)
{
	char addresses[MAX_DEPTH + 1][IBS_PCI_ADDRESS_SIZE] = { "" };
	const char *end = strchr(location, '\0');
	unsigned count = 0;

	for (size_t length;
	     count <= MAX_DEPTH && (length = address_before(location, end));) {
		end -= length;
		memcpy(addresses[count++], end, length);
		end -= end > location;
	}
	*path = (struct ibs_pcie_path){ 0 };
	memcpy(path->address, addresses[0], sizeof(path->address));
	if (count > 1)
		path->slot_width = read_width(device_fd, 1, "max");
	for (unsigned depth = 2; depth + 1 < count; depth += 2) {
		struct ibs_pcie_hop *hop = &path->hops[path->hop_count++];

		memcpy(hop->lower, addresses[depth], sizeof(hop->lower));
		memcpy(hop->upper, addresses[depth + 1], sizeof(hop->upper));
		hop->best = common_best(read_link(device_fd, depth, "max"),
					read_link(device_fd, depth + 1, "max"));
	}
}

void ibs_sysfs_read_pcie_hops(struct ibs_pcie_path *path, int device_fd)
{
	for (unsigned i = 0; i < path->hop_count; i++) {
		struct ibs_pcie_link *now = &path->hops[i].now;

		*now = read_link(device_fd, 2 * i + 2, "current");
		if (!now->bps)
			*now = read_link(device_fd, 2 * i + 3, "current");
	}
}
