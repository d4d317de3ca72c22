/* Which ports this host has. */
#ifndef IBS_SYSFS_SCAN_H
#define IBS_SYSFS_SCAN_H

#include "base/error.h"
#include "model/backend.h"
#include "model/host.h"

/*
 * Brings the ports of @host in line with the newly opened class folder
 * @class_fd, or with no folder at all if that is negative. A port follows its
 * card to a new name. Opens files only of devices that are new or renamed.
 * After an error @host still holds the ports that it had.
 */
int ibs_sysfs_scan(struct ibs_host *host, int class_fd,
		   const struct ibs_context *context, struct ibs_error *err);

#endif
