/* The fake's folder: the operator's files, and a sysfs tree in sys/. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fabric.h"
#include "model/host.h"

static char folder[PATH_MAX];
static int home_fd;
static unsigned card_count;

void fake_files_create(void)
{
	const char *parent = getenv("TMPDIR");

	/* In memory: the state is synced to its disk in each simulated minute.
	 */
	snprintf(folder, sizeof(folder), "%s/ibsweep-fake-XXXXXX",
		 parent && *parent ? parent : "/dev/shm");
	home_fd = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	card_count = 0;
	if (home_fd < 0 || !mkdtemp(folder) || chdir(folder) ||
	    mkdir("sys", 0700))
		die("cannot make a folder");
}

void fake_files_destroy(void)
{
	if (fchdir(home_fd))
		die("cannot return from the folder");
	close(home_fd);
	fake_remove(folder);
}

/* By a rename, so that the inode shows a change however soon it comes. */
void fake_write(const char *path, const char *text)
{
	char parent[PATH_MAX];
	FILE *file = fopen("new", "we");

	if (!file || fputs(text, file) < 0 || fputc('\n', file) < 0 ||
	    fclose(file))
		fake_die("cannot write %s", path);
	if (!rename("new", path))
		return;
	for (const char *at = path; (at = strchr(at, '/')); at++) {
		snprintf(parent, sizeof(parent), "%.*s", (int)(at - path),
			 path);
		mkdir(parent, 0700);
	}
	if (rename("new", path))
		fake_die("cannot write %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

void fake_remove(const char *path)
{
	if (nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS))
		fake_die("cannot remove %s", path);
}

/* A healthy 4X HDR card whose counters are 0. */
void fake_add_card(const char *name, unsigned ports)
{
	static const char *const card_files[] = {
		"fw_ver 20.39.1002",
		"board_id MT_0000000223",
		"device/current_link_speed 16.0 GT/s PCIe",
		"device/current_link_width 16",
		"device/max_link_speed 16.0 GT/s PCIe",
		"device/max_link_width 16",
	};
	static const char *const port_files[] = {
		"state 4: ACTIVE",
		"phys_state 5: LinkUp",
		"rate 200 Gb/sec (4X HDR)",
		"link_layer InfiniBand",
		"sm_lid 0x1",
		"hw_counters/lifespan 10",
		"hw_counters/out_of_buffer 0",
	};
	unsigned card = ++card_count;

	fake_do("sysfs %s/node_guid 0002:c903:%04x:0000", name, card);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(card_files); i++)
		fake_do("sysfs %s/%s", name, card_files[i]);
	for (unsigned n = 1; n <= ports; n++) {
		fake_do("sysfs %s/ports/%u/lid %#x", name, n, 16 * card + n);
		fake_do("sysfs %s/ports/%u/gids/0 "
			"fe80:0000:0000:0000:0002:c903:%04x:%04x",
			name, n, card, n);
		for (size_t i = 0; i < IBS_ARRAY_SIZE(port_files); i++)
			fake_do("sysfs %s/ports/%u/%s", name, n, port_files[i]);
		for (int i = 0; i < IBS_COUNTER_COUNT; i++)
			fake_do("sysfs %s/ports/%u/counters/%s 0", name, n,
				ibs_counter_files[i]);
	}
}

#define PATH(...) path_of((char[PATH_MAX]){ "" }, __VA_ARGS__)

static IBS_PRINTF(2, 3) const char *path_of(char *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(to, PATH_MAX, format, args);
	va_end(args);
	return to;
}

/* As the kernel has it: the class folder holds only links. */
void fake_plug_card(const char *name, const char *addresses)
{
	const char *entry = PATH(FAKE_DEVICES "/%s", name);
	const char *function = PATH("devices/pci0000:00/%s", addresses);
	const char *home = PATH("sys/%s/infiniband/%s", function, name);

	for (const char *end = addresses; *end;) {
		end = strchrnul(end + 1, '/');

		const char *at = PATH("sys/devices/pci0000:00/%.*s",
				      (int)(end - addresses), addresses);

		fake_write(PATH("%s/current_link_speed", at), "16.0 GT/s PCIe");
		fake_write(PATH("%s/max_link_speed", at), "16.0 GT/s PCIe");
		fake_write(PATH("%s/current_link_width", at), "16");
		fake_write(PATH("%s/max_link_width", at), "16");
	}
	fake_remove(PATH("%s/device", entry));
	mkdir(PATH("sys/%s/infiniband", function), 0700);
	if (rename(entry, home) || symlink("../..", PATH("%s/device", home)) ||
	    symlink(PATH("../../%s/infiniband/%s", function, name), entry))
		fake_die("cannot plug in %s", name);
}

void fake_rename_card(const char *name, const char *new_name)
{
	const char *from = PATH(FAKE_DEVICES "/%s", name);
	const char *to = PATH(FAKE_DEVICES "/%s", new_name);
	char target[PATH_MAX] = "";

	if (readlink(from, target, sizeof(target) - 1) > 0) {
		const char *moved =
			PATH("%.*s%s", (int)(strlen(target) - strlen(name)),
			     target, new_name);

		if (unlink(from) || symlink(moved, to))
			fake_die("cannot link %s", new_name);
		if (rename(PATH(FAKE_DEVICES "/%s", target),
			   PATH(FAKE_DEVICES "/%s", moved)))
			fake_die("cannot move %s", name);
	} else if (rename(from, to)) {
		fake_die("cannot rename %s", name);
	}
}
