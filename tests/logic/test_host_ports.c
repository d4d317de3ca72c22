/* Which of a host's ports count. */
#include <unistd.h>

#include "hosts.h"
#include "ports.h"

/* mlx5_0 to mlx5_3 are an NVSwitch bridge; mlx5_4 and mlx5_5 are cards. */
static void gpu_host(const char *board)
{
	for (unsigned i = 0; i < 4; i++) {
		char name[16];

		snprintf(name, sizeof(name), "mlx5_%u", i);
		add_card(name, 1, i);
		set_lanes(name, 2, 2);
		fake_do("sysfs %s/board_id %s", name, board);
		fake_do("sysfs %s/ports/1/rate 100 Gb/sec (2X HDR)", name);
	}
	add_card("mlx5_4", 2, 0);
	add_card("mlx5_5", 3, 0);
}

static void mark_as_bridge(const char *path)
{
	static const char vpd[] = "\x82\x02\0CX\x90\0\0VA\x0bSMDL=SW_MNG\x78";
	FILE *file = fopen(path, "we");

	assert_true(file && fwrite(vpd, sizeof(vpd), 1, file));
	assert_int_equal(fclose(file), 0);
}

LOGIC_TEST(a_bridge_is_known_by_its_board_or_by_one_mark)
{
	for (const char *const *board =
		     LIST("MT_0000001121", "NVD0000000079", "other");
	     *board; board++, new_world()) {
		gpu_host(*board);
		if (**board == 'o')
			mark_as_bridge(
				"sys/class/infiniband/mlx5_2/device/vpd");
		judge(HOST "--expect-width 4 --expect-rate 200 "
			   "--expect-ports 2");
		assert_findings(NONE);
		assert_int_equal(verdict(), IBS_STATUS_OK);
		assert_int_equal(count("ib_hca"), 6);
		set_up("mlx5_0", false);
		set_lanes("mlx5_4", 8, 16);
		fake_do("sysfs mlx5_5");
		finds("pcie_degraded warning mlx5_4", "ports_missing warning");
	}
}

LOGIC_TEST(active_bridges_do_not_make_a_host_ok)
{
	gpu_host("MT_0000001121");
	set_up("mlx5_4", false);
	set_up("mlx5_5", false);
	judge(HOST);
	assert_int_equal(verdict(), IBS_STATUS_CRITICAL);
	judge(HOST "--exclude mlx5_[45]");
	assert_int_equal(verdict(), IBS_STATUS_UNKNOWN);
}

LOGIC_TEST(a_named_bridge_must_be_up_but_may_be_slow)
{
	gpu_host("MT_0000001121");
	judge(HOST "--expect-up mlx5_* --expect-width 4 --expect-rate 200");
	assert_findings(NONE);
	set_up("mlx5_1", false);
	finds("link_down warning mlx5_1:1");
}

LOGIC_TEST(a_virtual_function_beside_its_port_is_judged_only_if_named)
{
	for (const char *const *mark = LIST("physfn/vendor", "sfnum"); *mark;
	     mark++, new_world()) {
		fake_do("card mlx5_0");
		fake_do("card mlx5_1");
		fake_do("sysfs mlx5_1/device/%s 1", *mark);
		judge(HOST "--expect-ports 2");
		assert_findings("ports_missing warning");
		judge(HOST "--expect-ports 1 --exclude mlx5_0");
		assert_findings(NONE);
		set_up("mlx5_1", false);
		judge(HOST);
		assert_findings(NONE);
		assert_int_equal(verdict(), IBS_STATUS_OK);
		judge(HOST "--expect-up mlx5_1");
		assert_findings("link_down warning mlx5_1:1");
		assert_int_equal(verdict(), IBS_STATUS_WARNING);
	}
}

LOGIC_TEST(an_active_virtual_function_does_not_hide_a_down_port)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1");
	fake_do("sysfs mlx5_1/device/physfn/vendor 0x15b3");
	set_up("mlx5_0", false);
	judge(HOST);
	assert_int_equal(verdict(), IBS_STATUS_CRITICAL);
	set_ethernet("mlx5_0");
	judge(HOST "--expect-ports 1");
	assert_int_equal(verdict(), IBS_STATUS_OK);
}

LOGIC_TEST(planes_repeat_neither_traffic_nor_findings)
{
	add_card("mlx5_0", 1, 0);
	fake_do("card any 4");
	fake_do("plug any 0000:00:01.0/0000:01:00.0");
	judge(HOST "--expect-ports 2");
	assert_findings("ports_missing warning");
	assert_int_equal(count("ib_hca xmit_bytes"), 1);
	assert_int_equal(count("ib_hca symbol_errors"), 5);
	judge(HOST "--expect-ports 1 --exclude mlx5_0");
	assert_findings("ports_missing critical");
	judge(HOST);
	set_up("mlx5_0", false);
	set_up("any", false);
	set_lanes("mlx5_0", 8, 16);
	finds("link_down warning mlx5_0:1", "pcie_degraded warning mlx5_0");
}

LOGIC_TEST(a_spare_card_raises_nothing)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1");
	set_up("mlx5_1", false);
	set_lanes("mlx5_1", 8, 16);
	judge(HOST "--expect-ports 1 --expect-rate 200");
	assert_findings(NONE);
	assert_int_equal(verdict(), IBS_STATUS_OK);
}

LOGIC_TEST(the_operator_can_say_that_ethernet_is_what_counts)
{
	static const struct {
		const char *options;
		enum ibs_status status;
	} cases[] = {
		{ HOST, IBS_STATUS_CRITICAL },
		{ HOST "--expect-up roce", IBS_STATUS_OK },
		{ HOST "--expect-ports 1", IBS_STATUS_OK },
		{ HOST "--exclude spare", IBS_STATUS_OK },
		{ HOST "--expect-ports 2", IBS_STATUS_CRITICAL },
		{ HOST "--expect-up spare", IBS_STATUS_CRITICAL },
	};

	fake_do("card roce");
	fake_do("card spare");
	set_ethernet("roce");
	set_up("spare", false);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		judge(cases[i].options);
		assert_int_equal(verdict(), cases[i].status);
	}
}

LOGIC_TEST(a_port_that_never_appeared_is_missing_until_it_does)
{
	for (const char *const *name = LIST("a", "b", "c"); *name; name++) {
		fake_do("card %s", *name);
		set_ethernet(*name);
	}
	judge(HOST "--expect-ports 4");
	finds("ports_missing warning");
	assert_says("has 3 active data ports, but the configuration expects 4");
	assert_has(the_finding(), "value=1 !device");
	fake_do("card d");
	ends_with_only("ports_missing warning");
}

LOGIC_TEST(missing_ports_do_not_repeat_a_finding_on_a_link)
{
	fake_do("card a");
	fake_do("card b");
	fake_do("card c");
	judge(HOST "--expect-ports 3 --expect-up c");
	set_up("a", false);
	fake_do("sysfs b/ports/1/state 2: INIT");
	fake_do("sysfs c");
	finds("link_down warning a:1", "port_not_active warning b:1",
	      "link_down warning c:1");
	assert_count_in(RAISED, "ports_missing", 0);
}

LOGIC_TEST(a_port_that_was_not_read_is_neither_missing_nor_back)
{
	fake_do("card a");
	fake_do("card b");
	fake_do("sysfs b/ports/1/state");
	judge(HOST "--expect-ports 2");
	assert_raised(NONE);
	set_up("b", false);
	finds("ports_missing warning");
	fake_do("sysfs b/ports/1/state");
	finds("ports_missing warning");
	assert_cleared(NONE);
}

LOGIC_TEST(an_empty_description_of_a_card_is_no_warning)
{
	fake_do("card rxe0");
	fake_write("sys/class/infiniband/rxe0/fw_ver", "");
	fake_write("sys/class/infiniband/rxe0/board_id", "");
	judge(HOST);
	assert_has(one("ib_hca"), "!firmware !board");
	assert_log(NONE);
}

LOGIC_TEST(only_a_hung_data_port_casts_doubt_on_a_host_that_is_down)
{
	static const struct {
		const char *hung, *options;
		enum ibs_status status;
	} cases[] = {
		{ "mlx5_1", HOST, IBS_STATUS_CRITICAL },
		{ "roce", HOST, IBS_STATUS_CRITICAL },
		{ "roce", HOST "--expect-ports 1", IBS_STATUS_UNKNOWN },
		{ "mlx5_4", HOST, IBS_STATUS_UNKNOWN },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		gpu_host("MT_0000001121");
		add_card("roce", 4, 0);
		set_ethernet("roce");
		set_up("mlx5_4", false);
		set_up("mlx5_5", false);
		judge(cases[i].options);
		fake_do("hang %s", cases[i].hung);
		sweep();
		assert_int_equal(verdict(), cases[i].status);
	}
}

LOGIC_TEST(a_card_that_never_answered_may_be_a_data_port_unless_in_a_bridge)
{
	for (int bridge = 0; bridge < 2; bridge++, new_world()) {
		gpu_host("MT_0000001121");
		set_up("mlx5_4", false);
		set_up("mlx5_5", false);
		fake_do("hang mlx5_%d", bridge ? 1 : 5);
		start(HOST);
		sweep();
		assert_int_equal(verdict(), bridge ? IBS_STATUS_CRITICAL :
						     IBS_STATUS_UNKNOWN);
	}
}

LOGIC_TEST(soft_roce_counts_only_where_there_is_no_hardware)
{
	const char *entry = "sys/class/infiniband/rxe0";

	fake_do("card rxe0");
	set_ethernet("rxe0");
	fake_write("sys/devices/virtual/infiniband/.keep", "");
	assert_int_equal(rename(entry, "sys/devices/virtual/infiniband/rxe0"),
			 0);
	assert_int_equal(
		symlink("../../devices/virtual/infiniband/rxe0", entry), 0);
	judge(HOST "--expect-ports 1");
	assert_findings(NONE);
	add_card("mlx5_0", 1, 0);
	set_ethernet("mlx5_0");
	judge(HOST "--expect-ports 2");
	assert_findings("ports_missing warning");
	set_up("mlx5_0", false);
	judge(HOST);
	assert_int_equal(verdict(), IBS_STATUS_CRITICAL);
}

LOGIC_TEST(a_muted_spare_does_not_explain_a_missing_port)
{
	fake_do("card a");
	fake_do("card spare");
	fake_do("sysfs spare/ports/1/state 2: INIT");
	for (const char *const *options =
		     LIST(HOST "--expect-ports 2 --mute @spare",
			  HOST "--expect-ports 2 --mute port_not_active");
	     *options; options++) {
		judge(*options);
		assert_int_equal(count("ib_finding kind=ports_missing"), 1);
	}
}
