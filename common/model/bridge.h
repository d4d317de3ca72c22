/*
 * The ConnectX-7 on an HGX or DGX GPU board through which Fabric Manager
 * reaches the NVSwitches. Its ports are active, but not on the site's fabric.
 */
#ifndef IBS_MODEL_BRIDGE_H
#define IBS_MODEL_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Whether a device is that bridge, by its board_id, without the newline, or by
 * the bytes of its device/vpd, which only root can read. Either may be NULL.
 */
bool ibs_is_nvswitch_bridge(const char *board_id, const void *vpd,
			    size_t vpd_size);

#endif
