#include "collect/host_match.h"

#include <fcntl.h>

#include "source/sysfs/identity.h"
#include "source/sysfs/io.h"
#include "source/sysfs/scan.h"

/* How well a device's GUID tells one machine from another. */
enum proof {
	NO_PROOF,
	SOFTWARE, /* made from a MAC address, which a clone may have too */
	VIRTUAL,  /* given by an administrator, if at all */
	PHYSICAL,
};

static enum proof proof_of(const struct ibs_hca *hca)
{
	return hca->card.is_virtual  ? VIRTUAL :
	       hca->card.is_software ? SOFTWARE :
				       PHYSICAL;
}

/* Virtual functions change at will, and leave no finding when they go. */
static enum proof best_saved(const struct ibs_host *saved)
{
	enum proof best = NO_PROOF;

	for (uint32_t i = 0; i < saved->port_count; i++) {
		const struct ibs_hca *hca = saved->ports[i];

		if (hca->identity.guid && proof_of(hca) != VIRTUAL)
			best = IBS_MAX(best, proof_of(hca));
	}
	return best;
}

static bool has_guid(const struct ibs_host *host, uint64_t guid)
{
	for (uint32_t i = 0; i < host->port_count + host->displaced_count; i++)
		if (host->ports[i]->identity.guid == guid)
			return true;
	return false;
}

static enum ibs_host_match compare(const struct ibs_host *saved,
				   const struct ibs_host *found)
{
	enum proof wanted = best_saved(saved), best = NO_PROOF;

	for (uint32_t i = 0; i < found->port_count; i++)
		best = IBS_MAX(best, proof_of(found->ports[i]));
	/* Soft RoCE is there also without the cards' driver. */
	if (!best || (best == SOFTWARE && wanted == PHYSICAL))
		return IBS_NO_CARD_YET;
	for (uint32_t i = 0; i < found->port_count; i++) {
		const struct ibs_hca *hca = found->ports[i];

		/* One that gives no GUID may be any of them. */
		if (proof_of(hca) >= IBS_MIN(best, wanted) &&
		    (!hca->identity.guid ||
		     has_guid(saved, hca->identity.guid)))
			return IBS_SAME_HOST;
	}
	return IBS_OTHER_HOST;
}

/* A scan leaves that to the first reading. */
static void mark_software(struct ibs_host *host, int class_fd)
{
	char path[IBS_SYSFS_PATH_SIZE];

	for (uint32_t i = 0; i < host->port_count; i++) {
		ibs_sysfs_locate(class_fd, host->ports[i]->entry, path);
		host->ports[i]->card.is_software = ibs_sysfs_is_software(path);
	}
}

enum ibs_host_match ibs_host_match(const struct ibs_host *saved,
				   const char *class_path,
				   const struct ibs_context *context)
{
	if (!best_saved(saved))
		return IBS_SAME_HOST;

	int fd = ibs_sysfs_open(AT_FDCWD, class_path);

	if (fd < 0)
		return IBS_NO_CARD_YET;

	/* A scan into @saved would report its cards as gone. */
	struct ibs_host found = { 0 };
	enum ibs_host_match match = IBS_SAME_HOST;

	if (!ibs_sysfs_scan(&found, fd, context, NULL)) {
		mark_software(&found, fd);
		match = compare(saved, &found);
	}
	ibs_host_release(&found);
	ibs_sysfs_close(fd);
	return match;
}
