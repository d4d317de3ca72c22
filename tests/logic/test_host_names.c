/* A card is followed whatever its name. */
#include "hosts.h"
#include "state.h"

/* Each has had its counter cleared, so its total is not the file's value. */
static void watch_two_cards(bool guids, bool addresses, const char *options)
{
	for (unsigned i = 0; i < 2; i++) {
		const char *name = i ? "mlx5_1" : "mlx5_0";

		if (addresses)
			add_card(name, i + 1, 0);
		else
			fake_do("card %s", name);
		if (!guids)
			fake_do("sysfs %s/node_guid", name);
		fake_do("sysfs %s/ports/1/counters/port_rcv_packets %u", name,
			100 * (i + 1));
	}
	fake_do("sysfs mlx5_1/ports/1/counters/symbol_error 50");
	start(HOST "%s", options);
	sweep();
	fake_do("sysfs mlx5_0/ports/1/counters/port_rcv_packets 1");
	fake_do("sysfs mlx5_1/ports/1/counters/port_rcv_packets 2");
	sweep();
}

/* As when a driver is loaded again. */
static void make_new_folders(const char *name)
{
	char ports[64], old[64], from[80], to[80];

	snprintf(ports, sizeof(ports), "sys/class/infiniband/%s/ports", name);
	snprintf(old, sizeof(old), "sys/class/infiniband/%s/old", name);
	snprintf(from, sizeof(from), "%s/1", old);
	snprintf(to, sizeof(to), "%s/1", ports);
	assert_int_equal(rename(ports, old), 0);
	fake_do("sysfs %s/ports/.keep 0", name);
	assert_int_equal(rename(from, to), 0);
}

LOGIC_TEST(cards_that_swap_names_keep_their_totals)
{
	for (int way = 0; way < 4; way++, new_world()) {
		watch_two_cards(way & 1, way & 2, "--expect-ports 2");
		fake_do("rename-card mlx5_0 spare");
		fake_do("rename-card mlx5_1 mlx5_0");
		fake_do("rename-card spare mlx5_1");
		if (way) {
			make_new_folders("mlx5_0");
			make_new_folders("mlx5_1");
		}
		sweep();
		assert_has(one("ib_hca device=mlx5_0"),
			   "rcv_packets=202 rcv_bps=0");
		assert_has(one("ib_hca device=mlx5_1"), "rcv_packets=101");
		assert_raised(NONE);
		assert_logged("I! mlx5_0:1 is now named mlx5_1:1", 1);
		assert_logged("W!", 0);
	}
}

LOGIC_TEST(findings_move_to_the_new_name)
{
	watch_two_cards(true, true, "--expect-up mlx5_*");
	set_up("mlx5_0", false);
	set_lanes("mlx5_1", 8, 16);
	sweep();
	set_lanes("mlx5_1", 16, 16);
	fake_do("rename-card mlx5_0 mlx5_8");
	fake_do("rename-card mlx5_1 mlx5_9");
	sweep();
	assert_findings("link_down warning mlx5_8:1");
	assert_int_equal(count("ib_hca"), 2);
}

LOGIC_TEST(a_card_that_is_renamed_out_of_sight_leaves_no_finding)
{
	watch_two_cards(true, true, "--include mlx5_*");
	set_up("mlx5_0", false);
	finds("link_down warning mlx5_0:1");
	fake_do("rename-card mlx5_0 ibp1s0");
	sweep();
	assert_findings(NONE);
	assert_logged("has gone", 0);
}

LOGIC_TEST(a_card_under_an_old_name_inherits_nothing)
{
	watch_two_cards(true, false, "");
	set_up("mlx5_0", false);
	finds("link_down warning mlx5_0:1");
	fake_do("rename-card mlx5_0 .away");
	sweep();
	fake_do("card mlx5_0");
	set_up("mlx5_0", false);
	sweep();
	assert_findings(NONE);
	assert_has(one("ib_hca device=mlx5_0"), "rcv_packets=0");

	/* The first returns under yet another name. */
	fake_do("rename-card .away mlx5_2");
	make_new_folders("mlx5_2");
	sweep();
	assert_has(one("ib_hca device=mlx5_2"), "rcv_packets=101");
	assert_findings("link_down warning mlx5_2:1");
}

LOGIC_TEST(a_card_that_leaves_is_missed_though_another_takes_its_name)
{
	watch_two_cards(true, true, "--expect-ports 2");
	fake_do("sysfs mlx5_0");
	fake_do("rename-card mlx5_1 mlx5_0");
	finds("ports_missing warning");
	assert_has(one("ib_hca"), "device=mlx5_0 rcv_packets=202");
}

LOGIC_TEST(an_expected_card_is_missed_when_the_names_shift_down)
{
	for (int way = 0; way < 4; way++, new_world()) {
		watch_two_cards(
			true, true,
			way & 1 ? "--expect-up mlx5_*" :
				  "--expect-up mlx5_0 --expect-up mlx5_1");
		fake_do("sysfs mlx5_0");
		if (way & 2)
			sweeps(3, 86400);
		fake_do("rename-card mlx5_1 mlx5_0");
		finds("ports_missing warning");
		assert_says("The card that was mlx5_0");
		add_card("mlx5_1", 3, 0);
		SWEEP_UNTIL(list_is(ACTIVE, LIST(NONE)));
	}
}

LOGIC_TEST(an_expected_card_is_missed_when_another_kind_takes_its_name)
{
	for (int restarts = 0; restarts < 2; restarts++, new_world()) {
		const char *options = HOST "--expect-up mlx5_0";

		add_card("mlx5_0", 1, 0);
		add_card("mlx5_1", 2, 0);
		set_ethernet("mlx5_1");
		start_with_state(options);
		sweep();
		fake_do("sysfs mlx5_0");
		fake_do("rename-card mlx5_1 mlx5_0");
		for (int i = 0; i < 3; i++) {
			if (restarts)
				start_with_state(options);
			sweeps(2, 60);
			assert_findings("ports_missing warning");
		}
		fake_do("rename-card mlx5_0 mlx5_1");
		add_card("mlx5_0", 3, 0);
		sweeps(3, 60);
		assert_findings(NONE);
	}
}

LOGIC_TEST(a_replacement_is_not_missed_for_coming_under_another_name)
{
	add_card("ib0", 1, 0);
	add_card("ib1", 2, 0);
	start_with_state(HOST "--expect-up ib*");
	sweep();
	fake_do("sysfs ib1");
	add_card("mlx5_1", 3, 0);
	sweep();
	fake_do("rename-card mlx5_1 ib1");
	sweeps(3, 60);
	assert_findings(NONE);
}

LOGIC_TEST(a_card_that_was_renamed_into_an_expected_name_counts)
{
	watch_two_cards(true, true, "--expect-up mlx5_0 --expect-up ib*");
	fake_do("rename-card mlx5_1 ibp2s0");
	finds(NONE);
	fake_do("sysfs mlx5_0");
	add_card("mlx5_0", 3, 0);
	finds(NONE);
	assert_raised(NONE);
}

LOGIC_TEST(an_expected_card_that_is_replaced_or_renamed_is_not_missed)
{
	watch_two_cards(true, true, "--expect-up mlx5_* --include mlx5_*");
	fake_do("sysfs mlx5_0");
	add_card("mlx5_0", 3, 0);
	finds(NONE);
	fake_do("rename-card mlx5_1 ibp2s0");
	finds(NONE);
	finds(NONE);
}
