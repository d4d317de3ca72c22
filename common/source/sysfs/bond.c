#include "source/sysfs/bond.h"

#include <stdio.h>
#include <unistd.h>

#include "source/sysfs/io.h"
#include "source/sysfs/value.h"

/* The modes in which a bond is no faster than one member. */
#define ACTIVE_BACKUP "active-backup"
#define BROADCAST "broadcast"

#define LOWER "lower_"
#define MAX_VLANS 2
#define MAX_MBPS 100000000 /* an unknown speed is -1, or all ones */
#define PATH_SIZE (IBS_SYSFS_TEXT_SIZE + 32)

static int read_net(int class_fd, const char *net, const char *file,
		    char text[IBS_SYSFS_TEXT_SIZE])
{
	char path[PATH_SIZE];

	snprintf(path, sizeof(path), "../net/%s/%s", net, file);
	return ibs_sysfs_read(class_fd, path, text);
}

static void list_net(int class_fd, const char *net, const char *folder,
		     ibs_sysfs_visitor *visit, void *context)
{
	char path[PATH_SIZE];

	snprintf(path, sizeof(path), "../net/%s/%s", net, folder);

	int fd = ibs_sysfs_open(class_fd, path);

	if (fd >= 0) {
		ibs_sysfs_list(fd, visit, context);
		ibs_sysfs_close(fd);
	}
}

static void note_lower(void *context, int dir_fd, const char *name,
		       bool is_folder)
{
	(void)dir_fd;
	(void)is_folder;
	if (!strncmp(name, LOWER, strlen(LOWER)))
		snprintf(context, IBS_SYSFS_TEXT_SIZE, "%s",
			 name + strlen(LOWER));
}

/* Follows VLANs from @net down to a bond, and reads its mode. */
static bool find_bond(int class_fd, char net[IBS_SYSFS_TEXT_SIZE],
		      char mode[IBS_SYSFS_TEXT_SIZE])
{
	for (int i = 0; i <= MAX_VLANS && *net && !strchr(net, '/'); i++) {
		char lower[IBS_SYSFS_TEXT_SIZE] = "";

		if (!read_net(class_fd, net, "bonding/mode", mode))
			return strlen(net) < IBS_NET_NAME_SIZE;
		list_net(class_fd, net, "", note_lower, lower);
		memcpy(net, lower, sizeof(lower));
	}
	return false;
}

static void note_other_device(void *context, int dir_fd, const char *name,
			      bool is_folder)
{
	struct ibs_hca *hca = context;

	(void)dir_fd;
	(void)is_folder;
	hca->bond.shared |= strcmp(name, hca->entry) != 0;
}

static void read_members(struct ibs_hca *hca, int class_fd)
{
	char names[IBS_SYSFS_TEXT_SIZE], state[IBS_SYSFS_TEXT_SIZE], *rest;
	struct ibs_bond *bond = &hca->bond;

	if (read_net(class_fd, bond->name, "bonding/slaves", names))
		return;
	for (char *name = strtok_r(names, " /", &rest); name;
	     name = strtok_r(NULL, " /", &rest)) {
		bond->members++;
		bond->members_down +=
			!read_net(class_fd, name, "operstate", state) &&
			strstr(state, "down");
		list_net(class_fd, name, "device/infiniband", note_other_device,
			 hca);
	}
}

/* The kernel adds up the members that can send. 0 is unknown. */
static int64_t read_speed_bps(int class_fd, const char *net)
{
	char text[IBS_SYSFS_TEXT_SIZE];
	uint64_t mbps;

	if (read_net(class_fd, net, "speed", text) ||
	    ibs_sysfs_parse_number(text, &mbps) || mbps > MAX_MBPS)
		return 0;
	return (int64_t)mbps * 1000000;
}

void ibs_sysfs_read_bond(struct ibs_hca *hca, int class_fd, int port_fd)
{
	char net[IBS_SYSFS_TEXT_SIZE], mode[IBS_SYSFS_TEXT_SIZE];
	struct ibs_bond *bond = &hca->bond;

	/* The first GID is absent for a moment when a bond's address changes.
	 */
	if (ibs_sysfs_read(port_fd, "gid_attrs/ndevs/0", net))
		snprintf(net, sizeof(net), "%s", bond->name);

	bool same = *net && !strcmp(net, bond->name);

	if (find_bond(class_fd, net, mode)) {
		*bond = (struct ibs_bond){ .adds = !strstr(mode,
							   ACTIVE_BACKUP) &&
						   !strstr(mode, BROADCAST) };
		memcpy(bond->name, net, strlen(net));
		read_members(hca, class_fd);
	} else if (!same) {
		*bond = (struct ibs_bond){ 0 };
	}
	bond->member_bps = hca->end.rate_bps;
	if (bond->adds && !bond->shared)
		hca->end.rate_bps = read_speed_bps(class_fd, bond->name);
}
