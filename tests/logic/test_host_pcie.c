/* The PCIe path of a card, and cards that have two. */
#include "hosts.h"

#define SWITCH "mlx5_0/device/../../"
#define ROOT_PORT SWITCH "../"
#define FAULT "pcie_degraded warning mlx5_0"

static void behind_a_switch(void)
{
	fake_do("card mlx5_0");
	fake_do("plug mlx5_0 "
		"0000:00:01.0/0000:01:00.0/0000:02:00.0/0000:03:00.0");
}

static void set_hop(const char *file, const char *value)
{
	fake_do("sysfs " SWITCH "%s %s", file, value);
	fake_do("sysfs " ROOT_PORT "%s %s", file, value);
}

LOGIC_TEST(a_narrow_link_above_a_switch_is_named)
{
	behind_a_switch();
	judge(HOST);
	set_hop("current_link_width", "8");
	finds(FAULT);
	assert_says("from 0000:00:01.0 to 0000:01:00.0, above mlx5_0, runs x8 "
		    "at 16 GT/s instead of x16 at 16 GT/s, and carries 126 of");
	fake_do("sysfs " SWITCH "current_link_width");
	finds(FAULT);
	fake_do("sysfs " ROOT_PORT "current_link_width");
	finds(FAULT);
	set_hop("current_link_width", "16");
	ends_with_only(FAULT);
	assert_logged("sysfs", 0);
}

LOGIC_TEST(the_narrowest_of_several_links_is_named)
{
	fake_do("card mlx5_0");
	fake_do("plug mlx5_0 10000:00:01.0/10000:01:00.0/10000:02:00.0/"
		"10000:03:00.0/10000:04:00.0/10000:05:00.0");
	set_hop("current_link_width", "8");
	set_hop("../../current_link_width", "4");
	judge(HOST);
	finds(FAULT);
	assert_says("from 10000:00:01.0 to 10000:01:00.0");
}

LOGIC_TEST(a_slower_link_is_a_warning_only_if_it_limits_the_port)
{
	for (int designed = 0; designed < 2; designed++, new_world()) {
		behind_a_switch();
		set_hop("current_link_speed", "8.0 GT/s PCIe");
		if (designed)
			fake_do("sysfs " ROOT_PORT "max_link_speed 8.0 GT/s");
		fake_do("sysfs mlx5_0/ports/1/rate 100 Gb/sec (4X EDR)");
		judge(HOST);
		assert_findings(NONE);
		fake_do("sysfs mlx5_0/ports/1/rate 200 Gb/sec (4X HDR)");
		finds(FAULT);
		assert_says(designed ? "faster slot" : "instead of");
	}
}

LOGIC_TEST(a_link_that_is_only_a_placeholder_is_not_judged)
{
	behind_a_switch();
	for (const char *const *kind = LIST("current", "max"); *kind; kind++) {
		fake_do("sysfs " SWITCH "%s_link_speed 2.5 GT/s", *kind);
		fake_do("sysfs " SWITCH "%s_link_width 1", *kind);
	}
	judge(HOST);
	assert_findings(NONE);
}

LOGIC_TEST(a_narrow_slot_that_carries_the_port_is_no_warning)
{
	add_card("mlx5_0", 1, 0);
	set_lanes("mlx5_0", 8, 16);
	fake_do("sysfs mlx5_0/ports/1/rate 100 Gb/sec (4X EDR)");
	judge(HOST);
	assert_findings(FAULT);
	fake_do("sysfs mlx5_0/device/../max_link_width 8");
	judge(HOST);
	assert_findings("pcie_degraded info mlx5_0");
}

static void two_functions(unsigned bus, unsigned function, unsigned lanes,
			  unsigned best)
{
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", bus, function);
	for (const char *const *name = LIST("mlx5_0", "mlx5_1"); *name;
	     name++) {
		fake_do("sysfs %s/sys_image_guid 0002:c903:0001:0000", *name);
		set_lanes(*name, lanes, best);
	}
}

LOGIC_TEST(two_ports_on_one_narrow_link_give_one_finding)
{
	two_functions(1, 1, 8, 16);
	judge(HOST "--expect-ports 2");
	finds(FAULT);
}

LOGIC_TEST(two_ports_that_a_guest_sees_in_two_slots_are_two)
{
	two_functions(2, 0, 16, 16);
	judge(HOST "--expect-ports 2");
	finds(NONE);
}

static void set_both(const char *file_and_value)
{
	fake_do("sysfs mlx5_0/%s", file_and_value);
	fake_do("sysfs mlx5_1/%s", file_and_value);
}

#define ONE_GID "ports/1/gids/0 fe80:0000:0000:0000:0002:c903:0001:0001"

LOGIC_TEST(two_ports_of_an_x8_card_in_a_guest_are_two)
{
	two_functions(2, 0, 8, 8);
	set_both("ports/1/rate 100 Gb/sec (4X EDR)");
	judge(HOST "--expect-ports 2");
	finds(NONE);
	assert_int_equal(count("ib_hca symbol_errors"), 2);
}

LOGIC_TEST(devices_that_differ_in_state_or_rate_are_two_ports)
{
	two_functions(2, 0, 8, 8);
	set_both(ONE_GID);
	fake_do("sysfs mlx5_1/ports/1/rate 50 Gb/sec (1X HDR)");
	judge(HOST "--expect-width 4");
	finds("link_degraded warning mlx5_1:1");
	set_up("mlx5_0", false);
	judge(HOST "--expect-ports 1");
	finds(NONE);
}

LOGIC_TEST(a_named_port_that_only_looks_like_a_half_is_judged)
{
	two_functions(2, 0, 8, 8);
	judge(HOST "--expect-up mlx5_* --critical-ber 1");
	fake_do("sysfs mlx5_1/ports/1/counters/symbol_error 1");
	finds("link_errors warning mlx5_1:1");
}

LOGIC_TEST(a_split_card_is_known_by_any_address_of_its_port)
{
	const char *const *signs = LIST(ONE_GID, "ports/1/lid 0x7",
					"node_guid 0002:c903:0001:0000");

	for (unsigned i = 0; i < 6; i++, new_world()) {
		two_functions(2, 0, 8, i % 2 ? 16 : 8);
		set_both(signs[i / 2]);
		judge(HOST);
		finds(NONE);
		assert_int_equal(count("ib_hca symbol_errors"), 1);
	}
}

LOGIC_TEST(a_split_card_is_known_by_slots_too_narrow_for_its_port)
{
	two_functions(2, 0, 8, 16);
	set_both("device/../max_link_width 8");
	judge(HOST);
	finds(NONE);
}

LOGIC_TEST(a_split_card_is_sound_until_one_half_is_not)
{
	for (unsigned best = 8; best <= 16; best += 8, new_world()) {
		two_functions(2, 0, 8, best);
		if (best == 16)
			set_both(ONE_GID);
		judge(HOST);
		assert_findings(NONE);
		set_lanes("mlx5_1", 4, best);
		finds("pcie_degraded warning mlx5_1");
		assert_says("other link carries 189 of its port's 200");
		fake_do("sysfs mlx5_1");
		sweep();
		assert_count_in(ACTIVE, FAULT, 1);
	}
}

LOGIC_TEST(a_split_card_has_one_port)
{
	two_functions(2, 0, 8, 8);
	judge(HOST "--expect-ports 2");
	assert_findings("ports_missing warning");
	assert_int_equal(count("ib_hca xmit_bytes"), 2);
	assert_has(one("ib_hca symbol_errors"), "device=mlx5_0");
	set_both(ONE_GID);
	judge(HOST "--expect-up mlx5_* --critical-ber 1");
	fake_do("sysfs mlx5_0/ports/1/counters/symbol_error 1");
	fake_do("sysfs mlx5_1/ports/1/counters/symbol_error 1");
	finds("link_errors warning mlx5_0:1");
	set_up("mlx5_0", false);
	set_up("mlx5_1", false);
	finds("link_down warning mlx5_0:1");
	judge(HOST "--expect-up mlx5_1");
	finds("link_down warning mlx5_1:1");
	set_up("mlx5_0", true);
	judge(HOST "--expect-up mlx5_*");
	finds("link_down warning mlx5_1:1");
}

LOGIC_TEST(halves_that_claim_all_lanes_carry_what_their_own_do)
{
	two_functions(2, 0, 8, 16);
	set_both("ports/1/rate 400 Gb/sec (4X NDR)");
	judge(HOST);
	finds(FAULT);
	assert_says("carries 252 of its port's 400");
}
