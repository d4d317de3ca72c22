/* The PCIe bridges above a card. Any of their files may be missing. */
#ifndef IBS_SYSFS_PCIE_H
#define IBS_SYSFS_PCIE_H

#include "model/pcie.h"

/* Reads what cannot change; @location is from ibs_sysfs_locate(). */
void ibs_sysfs_trace_pcie(struct ibs_pcie_path *path, int device_fd,
			  const char *location);

/* Reads how each hop runs now: two files for each switch. */
void ibs_sysfs_read_pcie_hops(struct ibs_pcie_path *path, int device_fd);

#endif
