/* One local port's files, and those of its device. */
#ifndef IBS_SYSFS_PORT_H
#define IBS_SYSFS_PORT_H

#include "model/backend.h"
#include "model/host.h"

/* Makes all that a sweep finds out about @hca unknown. */
void ibs_sysfs_forget_port(struct ibs_hca *hca);

/* The same after a reading that was cut off; the next one reads all files. */
void ibs_sysfs_abandon_port(struct ibs_hca *hca);

/*
 * Reads the @count ports of one device, which have been forgotten, from the
 * class folder @class_fd. A bad file costs its own value and is logged once.
 * Returns 0, or -ENOMEM with all that there was room for.
 */
int ibs_sysfs_read_device(struct ibs_hca *const *ports, uint32_t count,
			  int class_fd, const struct ibs_context *context);

#endif
