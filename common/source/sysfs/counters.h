/* The counters, counters_ext and hw_counters folders. */
#ifndef IBS_SYSFS_COUNTERS_H
#define IBS_SYSFS_COUNTERS_H

#include "model/backend.h"
#include "model/host.h"
#include "source/sysfs/io.h"

/* Empties the reading of @hca and its folders. */
void ibs_sysfs_forget_counters(struct ibs_hca *hca);

/*
 * Fills the folders and the reading of @hca from its folder @port_fd. Returns
 * 0, or -ENOMEM with all that there was room for.
 */
int ibs_sysfs_read_counters(struct ibs_hca *hca, int port_fd,
			    const struct ibs_context *context,
			    struct ibs_sysfs_notes *notes);

/* The same for the counters that some drivers keep for the whole device. */
int ibs_sysfs_read_device_counters(struct ibs_hca *hca, int device_fd,
				   const struct ibs_context *context,
				   struct ibs_sysfs_notes *notes);

#endif
