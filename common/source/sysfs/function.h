/* What kind of function a device is. Any of the files may be missing. */
#ifndef IBS_SYSFS_FUNCTION_H
#define IBS_SYSFS_FUNCTION_H

#include "model/host.h"

/* Starts the card and the PCIe path of a device that was just created. */
void ibs_sysfs_examine_function(struct ibs_hca *hca, int class_fd,
				int device_fd);

/* Whether its VPD says that it is an NVSwitch bridge. Reading that is slow. */
bool ibs_sysfs_has_bridge_mark(int device_fd);

#endif
