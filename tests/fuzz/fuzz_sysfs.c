/*
 * The host source, on a tree in the working folder. The first line chooses the
 * options. Each further one is a letter for a file and its content; a letter
 * alone removes the file, and an empty line sweeps.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "ibsweep.h"

#define MAX_SWEEPS 4
#define DEVICE "sys/class/infiniband/dev0/"
#define PORT DEVICE "ports/1/"

static const char *const files[] = {
	PORT "state",
	PORT "phys_state",
	PORT "rate",
	PORT "lid",
	PORT "sm_lid",
	PORT "link_layer",
	PORT "gids/0",
	DEVICE "node_guid",
	DEVICE "fw_ver",
	DEVICE "device/current_link_speed",
	DEVICE "device/current_link_width",
	DEVICE "device/max_link_speed",
	DEVICE "device/max_link_width",
	PORT "counters/port_xmit_data",
	PORT "counters/port_xmit_packets",
	PORT "counters/port_xmit_discards",
	PORT "counters/port_xmit_wait",
	PORT "counters/symbol_error",
	PORT "counters/link_downed",
	PORT "counters_ext/port_xmit_data_64",
	PORT "hw_counters/out_of_buffer",
	PORT "hw_counters/active_qps",
	PORT "sc2vl",
};

static void put(const char *file, const char *text)
{
	int fd = open(file, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	REQUIRE(fd >= 0 && write(fd, text, strlen(text)) >= 0);
	close(fd);
}

static void make_folders(void)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(files); i++) {
		char path[128];

		for (const char *at = files[i]; (at = strchr(at, '/')); at++) {
			snprintf(path, sizeof(path), "%.*s",
				 (int)(at - files[i]), files[i]);
			mkdir(path, 0700);
		}
		unlink(files[i]);
	}
}

static void sweep(struct ibs *ibs)
{
	REQUIRE(!ibs_sweep(ibs, NULL));
	REQUIRE(!ibs_walk(ibs, fuzz_check_record, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool made;
	struct fuzz_input input = { data, size };
	struct ibs_options options;
	struct ibs *ibs;
	char line[300] = "";
	uint32_t written = 0;

	if (!made)
		make_folders();
	made = true;
	fuzz_line(&input, line, sizeof(line));
	REQUIRE(!ibs_options_init(&options, NULL));
	REQUIRE(!ibs_options_set(&options, "sysfs-root", "sys", NULL));
	options.detail = (line[0] & 3) % 3;
	options.stock_names = line[0] & 4;
	options.wait_tick_bytes = line[0] & 8;
	REQUIRE(!ibs_open(&ibs, &options, &fuzz_hooks, NULL, NULL));
	for (int sweeps = 1;
	     sweeps < MAX_SWEEPS && fuzz_line(&input, line, sizeof(line));) {
		size_t file = (uint8_t)(line[0] - 'a') % IBS_ARRAY_SIZE(files);

		if (!line[0]) {
			sweep(ibs);
			sweeps++;
		} else if (line[1]) {
			put(files[file], line + 1);
			written |= IBS_BIT(file);
		} else {
			unlink(files[file]);
		}
	}
	sweep(ibs);
	ibs_close(ibs);
	ibs_options_release(&options);
	for (; written; written &= written - 1)
		unlink(files[__builtin_ctz(written)]);
	return 0;
}
