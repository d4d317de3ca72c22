/* The host source, on generated sysfs trees. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ports.h"

#define HOST "--source host "
#define PORT "mlx5_0/ports/1/"
#define COUNTERS PORT "counters/"

/* ib_hca's fields, and the files in counters/ that they come from. */
static const struct {
	const char *field, *file;
} counters[] = {
	{ "xmit_bytes", "port_xmit_data" },
	{ "rcv_bytes", "port_rcv_data" },
	{ "xmit_packets", "port_xmit_packets" },
	{ "rcv_packets", "port_rcv_packets" },
	{ "xmit_unicast_packets", "unicast_xmit_packets" },
	{ "rcv_unicast_packets", "unicast_rcv_packets" },
	{ "xmit_multicast_packets", "multicast_xmit_packets" },
	{ "rcv_multicast_packets", "multicast_rcv_packets" },
	{ "symbol_errors", "symbol_error" },
	{ "link_recoveries", "link_error_recovery" },
	{ "link_downs", "link_downed" },
	{ "rcv_errors", "port_rcv_errors" },
	{ "rcv_remote_physical_errors", "port_rcv_remote_physical_errors" },
	{ "rcv_switch_relay_errors", "port_rcv_switch_relay_errors" },
	{ "xmit_discards", "port_xmit_discards" },
	{ "xmit_constraint_errors", "port_xmit_constraint_errors" },
	{ "rcv_constraint_errors", "port_rcv_constraint_errors" },
	{ "link_integrity_errors", "local_link_integrity_errors" },
	{ "buffer_overruns", "excessive_buffer_overrun_errors" },
	{ "vl15_dropped", "VL15_dropped" },
	{ "xmit_wait", "port_xmit_wait" },
};

static const int counter_count = IBS_ARRAY_SIZE(counters);

/* The only port, in a further sweep. */
#define next_hca() (sweep(), one("ib_hca"))

/* The ports of the last sweep, in order: "mlx5_0:1 mlx5_1:1". */
static const char *ports(void)
{
	static char list[256];
	int used = 0;

	list[0] = '\0';
	FOR_EACH (hca, "ib_hca")
		used += snprintf(list + used, sizeof(list) - used, "%s%s:%s",
				 used ? " " : "", text(hca, "device"),
				 text(hca, "port"));
	return list;
}

LOGIC_TEST(a_sound_port_gives_every_value_and_no_log)
{
	fake_do("card mlx5_0");
	for (int i = 0; i < counter_count; i++)
		fake_do("sysfs " COUNTERS "%s %d", counters[i].file, 100 - i);
	start(HOST "--detail full");

	const struct record *hca = next_hca();

	for (int i = 0; i < counter_count; i++)
		assert_has(hca, "%s=%d", counters[i].field,
			   (100 - i) * (i < 2 ? 4 : 1));
	assert_has(hca,
		   "device=mlx5_0 port=1 link_layer=InfiniBand up=1 "
		   "reachable=1 state=4 phys_state=5 lid=17 sm_lid=1 width=4 "
		   "speed=HDR rate_bps=200000000000 saturated=0 "
		   "node_guid=0x0002c90300010000 port_guid=0x0002c90300010001 "
		   "gid=fe80:0000:0000:0000:0002:c903:0001:0001 "
		   "firmware=20.39.1002 board=MT_0000000223 pcie_gts=16 "
		   "pcie_width=16 pcie_bps=252061538461 pcie_max_gts=16 "
		   "pcie_max_width=16 pcie_max_bps=252061538461");
	assert_int_equal(tags_in(hca), 3);
	assert_int_equal(fields_in(hca), counter_count + 21);
	assert_has(one("ib_collector"), "mads=0");
	assert_log(NONE);
}

LOGIC_TEST(the_data_rate_follows_the_link_layer)
{
	static const struct {
		const char *layer, *rate, *expected;
	} cases[] = {
		{ "InfiniBand", "40 Gb/sec (4X QDR)",
		  "width=4 speed=QDR rate_bps=32000000000" },
		{ "InfiniBand", "40 Gb/sec (4X FDR10)",
		  "width=4 speed=FDR10 rate_bps=40000000000" },
		{ "InfiniBand", "2.5 Gb/sec (1X SDR)",
		  "width=1 speed=SDR rate_bps=2000000000" },
		{ "InfiniBand", "10 Gb/sec (4X)",
		  "width=4 speed=SDR rate_bps=8000000000" },
		{ "InfiniBand", "800 Gb/sec (4X XDR)",
		  "width=4 speed=XDR rate_bps=800000000000" },
		{ "InfiniBand", "1600 Gb/sec (4X GDR)",
		  "width=4 !speed rate_bps=1600000000000" },
		{ "InfiniBand", "0 GB/sec", "!width !speed !rate_bps" },
		{ "InfiniBand", "fast", "!width !speed !rate_bps" },
		{ "InfiniBand", "" /* no file */, "!width !speed !rate_bps" },
		{ "Ethernet", "40 Gb/sec (4X QDR)",
		  "width=4 !speed rate_bps=40000000000" },
		{ "Ethernet", "2.5 Gb/sec (1X SDR)",
		  "width=1 !speed rate_bps=2500000000" },
		{ "Unknown", "100 Gb/sec (4X EDR)",
		  "width=4 !speed rate_bps=100000000000" },
		{ "Omni-Path", "100 Gb/sec (4X EDR)",
		  "width=4 !speed rate_bps=100000000000" },
		{ "Omni-Path", "56 Gb/sec (4X FDR)",
		  "width=4 !speed rate_bps=50000000000" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		fake_do("card mlx5_0");
		fake_do("sysfs " PORT "rate %s", cases[i].rate);
		/* Omni-Path calls itself InfiniBand. */
		if (!strcmp(cases[i].layer, "Omni-Path"))
			fake_do("sysfs " PORT "sc2vl/0 0");
		else
			fake_do("sysfs " PORT "link_layer %s", cases[i].layer);
		start(HOST);
		assert_has(next_hca(), "%s state=4 xmit_bytes=0",
			   cases[i].expected);
	}
}

LOGIC_TEST(a_port_that_is_down_has_no_rate_and_no_lid)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " PORT "state 1: DOWN");
	fake_do("sysfs " PORT "phys_state 2: Polling");
	fake_do("sysfs " PORT "rate 10 Gb/sec (4X SDR)");
	fake_do("sysfs " PORT "lid 0xffff");
	fake_do("sysfs " PORT "sm_lid 0x0");
	start(HOST);
	assert_has(next_hca(), "up=0 reachable=1 state=1 !width !speed "
			       "!rate_bps !lid !sm_lid");
	assert_log(NONE);
}

LOGIC_TEST(a_device_with_no_pma_costs_no_other_and_is_logged_once)
{
	fake_do("card i40iw0");
	for (int i = 0; i < counter_count; i++)
		fake_do("sysfs i40iw0/ports/1/counters/%s N/A (no PMA)",
			counters[i].file);
	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "port_xmit_data 1000");
	start(HOST);
	for (int round = 0; round < 3; round++) {
		sweep();
		for (int i = 0; i < counter_count; i++)
			assert_has(one("ib_hca device=i40iw0"), "up=1 !%s",
				   counters[i].field);
		assert_has(one("ib_hca device=mlx5_0"), "xmit_bytes=4000");
	}
	assert_logged("", 1);
	assert_logged("W! i40iw0:1", 1);
	assert_logged("N/A (no PMA)", 1);
}

#define BAD_FILE FAKE_DEVICES "/" COUNTERS "symbol_error"

static void write_bad_file(const char *bytes, size_t size)
{
	FILE *file = fopen(BAD_FILE, "we");

	assert_true(file && fwrite(bytes, 1, size, file) == size);
	assert_int_equal(fclose(file), 0);
}

/* Judges what is now at BAD_FILE, and leaves nothing there. */
static void assert_costs_its_own_value_only(void)
{
	start(HOST);
	for (int i = 0; i < 2; i++)
		assert_has(next_hca(), "!symbol_errors rcv_errors=3");
	fake_write(BAD_FILE, " 7\r");
	assert_has(next_hca(), "symbol_errors=7");
	assert_logged("", 1);
	assert_logged("counters/symbol_error", 1);
	for (const char *const *raw = LIST("\n", "\r", "\x1b", "\xff"); *raw;
	     raw++)
		assert_logged(*raw, 0);
	fake_remove(BAD_FILE);
}

LOGIC_TEST(a_bad_file_costs_its_own_value_only)
{
	char nines[5000];

	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "port_rcv_errors 3");
	fake_remove(BAD_FILE);
	assert_costs_its_own_value_only();
	for (const char *const *bad =
		     LIST("", "\n", "-1\n", "12 apples\n", "1.5\n",
			  "18446744073709551616\n", "\xff\x1b[2J");
	     *bad; bad++) {
		write_bad_file(*bad, strlen(*bad));
		assert_costs_its_own_value_only();
	}
	write_bad_file("7\0junk", 6);
	assert_costs_its_own_value_only();
	write_bad_file(memset(nines, '9', sizeof(nines)), sizeof(nines));
	assert_costs_its_own_value_only();
	/* It opens, and then fails to be read. */
	assert_int_equal(symlink("/proc/self", BAD_FILE), 0);
	assert_costs_its_own_value_only();
	assert_int_equal(mkfifo(BAD_FILE, 0600), 0);
	assert_costs_its_own_value_only();
}

LOGIC_TEST(each_device_reports_what_it_has)
{
	fake_do("card irdma0");
	fake_do("sysfs irdma0/ports/1/counters");
	fake_do("sysfs irdma0/ports/1/hw_counters/np_cnp_sent 5");
	fake_do("card ibp1s0");
	fake_do("sysfs ibp1s0/fw_ver");
	fake_do("sysfs ibp1s0/device");
	start(HOST);
	sweep();
	assert_has(one("ib_hca device=irdma0"), "!xmit_bytes");

	const struct record *driver = one("ib_hca_hw device=irdma0");

	assert_int_equal(integer(driver, "out_of_buffer"), 0);
	assert_int_equal(integer(driver, "np_cnp_sent"), 5);
	assert_int_equal(fields_in(driver), 2);
	assert_has(one("ib_hca device=ibp1s0"),
		   "xmit_bytes=0 board !firmware !pcie_bps");
	assert_has(one("ib_collector"), "ports_read=2");
}

LOGIC_TEST(patterns_choose_devices_and_ports)
{
	static const char *const cases[][2] = {
		{ "--exclude mlx5_1", "mlx4_0:1 mlx4_0:2 mlx5_2:1 mlx5_10:1" },
		{ "--exclude mlx5_*1", "mlx4_0:1 mlx4_0:2 mlx5_2:1 mlx5_10:1" },
		{ "--exclude *:1", "mlx4_0:2" },
		{ "--include mlx5_[[:digit:]]", "mlx5_1:1 mlx5_2:1" },
		{ "--include mlx4*:2 --include *10", "mlx4_0:2 mlx5_10:1" },
		{ "--include mlx5* --exclude mlx5_1*:*", "mlx5_2:1" },
	};

	fake_do("card mlx4_0 2");
	fake_do("card mlx5_10");
	fake_do("card mlx5_2");
	fake_do("card mlx5_1");
	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		start(HOST "%s", cases[i][0]);
		sweep();
		assert_string_equal(ports(), cases[i][1]);
	}
}

LOGIC_TEST(what_cannot_change_is_read_again_only_with_a_new_device)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "symbol_error 5");
	start(HOST);
	sweep();
	fake_do("sysfs mlx5_0/fw_ver 1.0");
	fake_do("sysfs mlx5_0/device/current_link_width 8");
	fake_do("sysfs " PORT "gids/0 fec0:0001:0001:0001:0001:0001:0001:0001");
	assert_has(next_hca(), "firmware=20.39.1002 pcie_width=8 "
			       "gid=fe80:0000:0000:0000:0002:c903:0001:0001");
	fake_do("sysfs " PORT "sm_lid 0x2");
	assert_has(next_hca(), "gid=fec0:0001:0001:0001:0001:0001:0001:0001");

	fake_do("sysfs mlx5_0");
	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "symbol_error 900");
	fake_do("sysfs mlx5_0/fw_ver 2.0");
	assert_has(next_hca(), "firmware=2.0 !xmit_bps");
	assert_int_equal(count("ib_finding kind=link_errors"), 0);
}

LOGIC_TEST(devices_come_and_go_with_no_restart)
{
	start(HOST);
	for (int i = 0; i < 2; i++) {
		sweep();
		assert_string_equal(ports(), "");
	}
	assert_logged("", 1);
	assert_logged("I! no RDMA port", 1);
	fake_do("card mlx5_1");
	sweep();
	assert_string_equal(ports(), "mlx5_1:1");
	fake_do("card mlx5_0");
	sweep();
	assert_string_equal(ports(), "mlx5_0:1 mlx5_1:1");
	fake_do("sysfs mlx5_1");
	for (int i = 0; i < 2; i++) {
		sweep();
		assert_string_equal(ports(), "mlx5_0:1");
	}
	assert_logged("mlx5_1:1 has gone", 1);
}

LOGIC_TEST(files_that_appear_after_their_device_are_found)
{
	fake_do("sysfs " PORT "state 1: DOWN");
	start(HOST);
	assert_has(next_hca(), "!firmware");
	fake_do("card mlx5_0");
	assert_has(next_hca(), "firmware");
	one("ib_hca_hw");
}

LOGIC_TEST(a_port_that_is_expected_up_stays_when_its_device_goes)
{
	fake_do("card mlx5_0");
	start(HOST "--expect-up mlx5_0");
	sweep();
	fake_do("sysfs mlx5_0");
	assert_has(next_hca(), "reachable=0 !xmit_bytes");
	fake_do("card mlx5_0");
	assert_has(next_hca(), "reachable=1");
}

LOGIC_TEST(a_mistyped_root_is_a_warning)
{
	start(HOST "--sysfs-root sis");
	sweep();
	assert_logged("", 1);
	assert_logged("W! there is no folder sis; ", 1);
}

LOGIC_TEST(rates_come_from_the_second_sweep)
{
	fake_do("card mlx5_0");
	start(HOST);
	assert_has(next_hca(), "!xmit_bps");
	fake_do("sysfs " COUNTERS "port_xmit_data 1000");
	fake_do("sysfs " COUNTERS "port_xmit_packets 99");
	fake_do("sysfs " COUNTERS "port_xmit_discards 1");
	sweeps(1, 2);

	const struct record *hca = one("ib_hca");

	assert_has(hca, "xmit_bps=16000 rcv_bps=0 !stall_ratio");
	assert_near(hca, "xmit_utilization", 16000 / 200e9, 1e-12);
	assert_near(hca, "loss_ratio", 0.01, 1e-6);
}

LOGIC_TEST(a_clear_is_no_wrap)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "port_xmit_data 1000000");
	start(HOST);
	sweep();
	fake_do("sysfs " COUNTERS "port_xmit_data 10");
	assert_has(next_hca(), "xmit_bytes=4000040 !xmit_bps");
}

LOGIC_TEST(a_stuck_counter_is_flagged_and_gives_no_rate)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "port_xmit_wait 4294967295");
	fake_do("sysfs " COUNTERS "port_xmit_data 4294967295");
	for (int i = 0; i < counter_count; i++)
		if (strstr(counters[i].file, "cast"))
			fake_do("sysfs " COUNTERS "%s", counters[i].file);
	start(HOST "--wait-tick-bytes 1");
	sweep();
	assert_has(next_hca(), "saturated=2 rcv_bps=0 !stall_ratio !xmit_bps");

	/* Higher values prove them wide, and that rise is not lost. */
	fake_do("sysfs " COUNTERS "port_xmit_wait 4294967301");
	fake_do("sysfs " COUNTERS "port_xmit_data 4294967305");
	assert_has(next_hca(), "saturated=0 xmit_wait=4294967301 "
			       "xmit_bytes=17179869220 xmit_bps=320");
}

LOGIC_TEST(a_counter_past_63_bits_is_never_negative)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "port_xmit_packets 9223372036854775813");
	fake_do("sysfs " PORT "hw_counters/out_of_buffer 9223372036854775814");
	start(HOST);
	assert_has(next_hca(), "xmit_packets=5");
	assert_int_equal(integer(one("ib_hca_hw"), "out_of_buffer"), 6);
}

LOGIC_TEST(a_failed_64_bit_counter_has_no_narrow_stand_in)
{
	const char *wide =
		FAKE_DEVICES "/" PORT "counters_ext/port_xmit_data_64";

	fake_do("card mlx5_0");
	fake_do("sysfs " COUNTERS "port_xmit_data 7");
	fake_write(wide, "1000000000000");
	start(HOST);
	assert_has(next_hca(), "xmit_bytes=4000000000000");
	fake_write(wide, "");
	assert_has(next_hca(), "!xmit_bytes");
	fake_write(wide, "1000000000001");
	assert_has(next_hca(), "xmit_bytes=4000000000004");
}

/* One port's driver counters may take several records. */
static int64_t driver_counter(const char *name)
{
	FOR_EACH (record, "ib_hca_hw port=1")
		if (text_or_null(record, name))
			return integer(record, name);
	return -1;
}

LOGIC_TEST(driver_counters_of_any_name_and_number_arrive)
{
	unsigned fields = 0;
	char name[32];

	fake_do("card mlx5_0");
	fake_do("sysfs " PORT "hw_counters");
	for (int n = 0; n < 300; n++)
		fake_do("sysfs " PORT "hw_counters/RcvHdrOvr%d %d", n, n);
	fake_do("sysfs " PORT "hw_counters/active_qps 9");
	fake_do("sysfs " PORT "hw_counters/time 1");
	fake_write(FAKE_DEVICES "/" PORT "hw_counters/Rx ECN,marked", "4");
	fake_do("sysfs mlx5_0/hw_counters/keep_alive_rcvd 3");
	start(HOST);
	sweep();
	fake_do("sysfs " PORT "hw_counters/active_qps 2");
	sweep();
	for (int n = 0; n < 300; n++) {
		snprintf(name, sizeof(name), "RcvHdrOvr%d", n);
		assert_int_equal(driver_counter(name), n);
	}
	assert_int_equal(driver_counter("active_qps"), 2);
	assert_int_equal(driver_counter("Rx_ECN_marked"), 4);
	FOR_EACH (record, "ib_hca_hw port=1")
		fields += fields_in(record);
	assert_int_equal(fields, 302);

	const struct record *device = one("ib_hca_hw device=mlx5_0 !port");

	assert_int_equal(integer(device, "keep_alive_rcvd"), 3);
	assert_true(tags_in(device) == 1 && fields_in(device) == 1);
	assert_logged("hw_counters/time", 1);
}

LOGIC_TEST(summary_detail_leaves_out_a_healthy_port)
{
	fake_do("card mlx5_0");
	start(HOST "--detail summary");
	sweep();
	assert_int_equal(count_all(), 1);
	assert_has(one("ib_collector"), "ports_read=1");
}

LOGIC_TEST(ports_take_turns_when_time_is_short)
{
	enum {
		CARDS = 7,
		PORTS = 2 * CARDS
	};
	bool seen[CARDS][2] = { { false } };

	for (int card = 0; card < CARDS; card++)
		fake_do("card %d 2", card);
	fake_do("tick 0.002");
	start(HOST "--sweep-timeout 0.01");
	for (unsigned readings = 0; readings < PORTS;) {
		sweep();

		unsigned read = count("ib_hca");

		assert_in_range(read, 2, PORTS - 2);
		assert_has(one("ib_collector"), "ports_read=%u ports_missed=%u",
			   read, PORTS - read);
		assert_int_equal(count("ib_finding"), 0);
		FOR_EACH (hca, "ib_hca")
			seen[integer(hca, "device")][integer(hca, "port") - 1] =
				true;
		readings += read;
	}
	assert_null(memchr(seen, false, sizeof(seen)));
	assert_logged("take turns", 1);
}

LOGIC_TEST(a_slower_card_under_an_old_name_is_not_degraded)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " PORT "link_layer Ethernet");
	start(HOST);
	sweep();
	fake_do("sysfs mlx5_0");
	fake_do("card mlx5_0");
	fake_do("sysfs " PORT "link_layer Ethernet");
	fake_do("sysfs " PORT "rate 100 Gb/sec (4X EDR)");
	for (int i = 0; i < 2; i++) {
		assert_has(next_hca(), "rate_bps=100000000000");
		assert_int_equal(count("ib_finding"), 0);
	}
}

LOGIC_TEST(the_host_is_reported_while_the_fabric_fails)
{
	fake_do(SMALL_TREE);
	fake_do("card mlx5_0");
	fake_do("device denied");
	watch("--source all");
	sweep();
	assert_string_equal(ports(), "mlx5_0:1");
	assert_int_equal(count("ib_port"), 0);
	fake_do("device back");
	SWEEP_UNTIL(count("ib_port"));
	assert_string_equal(ports(), "mlx5_0:1");
	assert_has(one("ib_collector"), "ports_read=33");
}

LOGIC_TEST(the_fabric_is_reported_while_the_host_fails)
{
	fake_do(SMALL_TREE);
	assert_int_equal(mkdir("sys/class", 0700), 0);
	assert_int_equal(symlink("infiniband", FAKE_DEVICES), 0);
	watch("--source all");
	sweeps(2, 1);
	assert_int_equal(count("ib_port"), SMALL_TREE_PORTS);
	assert_logged("E! cannot open " FAKE_DEVICES, 1);
	fake_remove(FAKE_DEVICES);
	fake_do("card mlx5_0");
	sweep();
	assert_string_equal(ports(), "mlx5_0:1");
}
