/* Which card a device is, whatever its name. */
#ifndef IBS_SYSFS_IDENTITY_H
#define IBS_SYSFS_IDENTITY_H

#include <string.h>

#include "model/backend.h"
#include "model/host.h"

#define IBS_SYSFS_PATH_SIZE 512

/*
 * Finds the path of what the device @entry belongs to, such as
 * "../../devices/pci0000:00/0000:00:01.0/0000:01:00.0"; "" if it has none.
 */
void ibs_sysfs_locate(int class_fd, const char *entry,
		      char path[IBS_SYSFS_PATH_SIZE]);

/* Whether a device at that @path has no hardware, like Soft RoCE. */
static inline bool ibs_sysfs_is_software(const char *path)
{
	return strstr(path, "/devices/virtual");
}

/* Finds where @entry is. Reads no file, so it cannot hang. */
void ibs_sysfs_identify(struct ibs_identity *identity, int class_fd,
			const char *entry);

/* Waits for a sixteenth of the sweep time-out. Returns as ibs_run_job(). */
int ibs_sysfs_read_guid(struct ibs_identity *identity, int class_fd,
			const char *entry, const struct ibs_context *context);

/* How surely @arrival, which has not been read, is @known; 0 if it is not. */
unsigned ibs_sysfs_likeness(const struct ibs_hca *known,
			    const struct ibs_hca *arrival);

/* Whether @other would hang too. A virtual function can hang alone. */
static inline bool ibs_sysfs_hangs_with(const struct ibs_identity *hung,
					const struct ibs_identity *other)
{
	return hung->slot && hung->slot == other->slot &&
	       (!hung->is_virtual || other->is_virtual);
}

#endif
