/* Traffic that a driver counts in other files, or units, than mlx5 does. */
#ifndef IBS_SYSFS_TRAFFIC_H
#define IBS_SYSFS_TRAFFIC_H

#include "model/host.h"

/* Completes the reading of @hca, whose counter folders have just been read. */
void ibs_sysfs_complete_traffic(struct ibs_hca *hca, int port_fd,
				const struct ibs_options *options);

#endif
