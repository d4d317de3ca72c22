#include "source/sysfs/function.h"

#include <stdio.h>
#include <unistd.h>

#include "model/bridge.h"
#include "source/sysfs/identity.h"
#include "source/sysfs/io.h"
#include "source/sysfs/pcie.h"
#include "source/sysfs/value.h"

#define VPD_SIZE 4096

static void note_single_port(void *context, int dir_fd, const char *name,
			     bool is_folder)
{
	char path[IBS_SYSFS_PATH_SIZE];

	(void)is_folder;
	snprintf(path, sizeof(path), "%s/ports/2", name);
	*(bool *)context |= !ibs_sysfs_stamp(dir_fd, path);
}

/* An SMI device has a port for each plane, and its parent just one. */
static bool has_parent(int device_fd)
{
	int fd = ibs_sysfs_open(device_fd, "device/infiniband");
	bool found = false;

	if (fd >= 0) {
		ibs_sysfs_list(fd, note_single_port, &found);
		ibs_sysfs_close(fd);
	}
	return found;
}

void ibs_sysfs_examine_function(struct ibs_hca *hca, int class_fd,
				int device_fd)
{
	char text[IBS_SYSFS_TEXT_SIZE], location[IBS_SYSFS_PATH_SIZE];
	struct ibs_card *card = &hca->card;

	ibs_sysfs_locate(class_fd, hca->entry, location);
	*card = (struct ibs_card){
		.node_guid = hca->identity.fresh ? hca->identity.guid : 0,
		.is_virtual = ibs_sysfs_stamp(device_fd, "device/physfn") ||
			      ibs_sysfs_stamp(device_fd, "device/sfnum") ||
			      strstr(location, ".sf."),
		.is_software = ibs_sysfs_is_software(location),
	};
	hca->pcie_max = (struct ibs_pcie_link){ 0 };
	hca->path = (struct ibs_pcie_path){ 0 };
	if (card->is_virtual)
		return;
	card->is_smi = hca->identity.port_count > 1 && has_parent(device_fd);
	if (!ibs_sysfs_read(device_fd, "sys_image_guid", text))
		ibs_sysfs_parse_groups(text, &card->system_guid, 1);
	ibs_sysfs_trace_pcie(&hca->path, device_fd, location);
}

bool ibs_sysfs_has_bridge_mark(int device_fd)
{
	char vpd[VPD_SIZE];
	int size =
		ibs_sysfs_read_bytes(device_fd, "device/vpd", vpd, sizeof(vpd));

	return size > 0 && ibs_is_nvswitch_bridge(NULL, vpd, (size_t)size);
}
