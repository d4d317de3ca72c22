/* A large fabric is never at rest, and its routes are judged all the same. */
#include <stdlib.h>

#include "inspect.h"
#include "routes.h"

static void flap_trunk(int round)
{
	fake_do("%s leaf04:8", round % 2 ? "relink" : "unlink");
	fake_do("route");
}

/* Each reboot changes every table. */
static void reboot_hosts(int round)
{
	fake_do("unlink node%04d", 13 + round % 4);
	fake_do("relink node%04d", 13 + (round + 3) % 4);
}

static void (*const unrests[])(int round) = { flap_trunk, reboot_hosts };

/* For 20 minutes. The manager makes the same @mistake each time it routes. */
static void stir(void (*unrest)(int round), const char *mistake,
		 unsigned interval)
{
	unsigned period = IBS_MAX(interval, 5);

	for (unsigned round = 0; round < 1200 / period; round++) {
		unrest((int)round);
		if (mistake)
			fake_do("%s", mistake);
		pass(period, interval);
	}
}

static void pages_once_despite(void (*unrest)(int round))
{
	FOR_INTERVALS(interval)
	{
		routed_tree();
		watch(ROUTES);
		stir(unrest, MAKE_HOLE, interval);
		assert_count_in(ACTIVE, HOLE, 1);
		assert_count_in(RAISED, "route_", 1);
		assert_true(count("ib_routes routes_missing=4"));
		stir(unrest, NULL, interval);
		assert_count_in(ACTIVE, "route_", 0);
		assert_count_in(RAISED, "route_", 1);
	}
}

LOGIC_TEST(a_trunk_that_flaps_elsewhere_hides_no_hole)
{
	pages_once_despite(flap_trunk);
}

LOGIC_TEST(hosts_that_reboot_elsewhere_hide_no_hole)
{
	pages_once_despite(reboot_hosts);
}

LOGIC_TEST(unrest_alone_is_no_fault_of_the_tables)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(unrests); i++) {
		FOR_INTERVALS(interval)
		{
			routed_tree();
			watch(ROUTES);
			stir(unrests[i], NULL, interval);
			assert_count_in(RAISED, "route_", 0);
			assert_count_in(RAISED, "credit_loop", 0);
		}
	}
}

LOGIC_TEST(a_mended_hole_clears_while_another_table_cannot_be_read)
{
	routed_tree();
	watch(ROUTES);
	fake_do(MAKE_HOLE);
	pass(300, 10);
	fake_do("silence leaf04 smp");
	pass(600, 10);
	assert_count_in(ACTIVE, HOLE, 1);
	fake_do("route");
	pass(600, 10);
	assert_count_in(ACTIVE, HOLE, 0);
}

LOGIC_TEST(hosts_behind_a_switch_that_does_not_answer_are_unchecked)
{
	routed_tree();
	watch(ROUTES);
	fake_do("silence leaf04 smp");
	pass(900, 10);
	assert_has(the_routes(), "routes_checked=132 routes_unchecked=108");
}

LOGIC_TEST(a_hole_does_not_clear_while_its_route_cannot_be_followed)
{
	routed_tree();
	watch(ROUTES);
	fake_do(MAKE_HOLE);
	pass(300, 10);
	fake_do("silence leaf03 smp");
	pass(900, 10);
	assert_count_in(ACTIVE, HOLE, 1);
}

/* Slow switches make a reading take as long as on a large fabric. */
static void begin_long_reading(void)
{
	fake_do("tree 648 36");
	give_managers();
	fake_do("tables");
	fake_do("unlink node0300");
	fake_do("route");
	fake_do("service all 0.015");
	start(ROUTES " --detail summary");
	sweeps(4, 30);
}

LOGIC_TEST(a_new_host_behind_a_hole_does_not_wait_for_the_reading_to_end)
{
	begin_long_reading();
	fake_do("relink node0300");
	fake_do("entry leaf01 node0300 255");
	sweeps(12, 30);
	assert_int_equal(count("ib_routes"), 0);
	assert_raised("route_missing critical leaf01");
	assert_says("18 pairs");
}

LOGIC_TEST(the_totals_agree_with_a_finding_that_is_raised_during_a_reading)
{
	begin_long_reading();
	for (int i = 0; i < 500 && !count("ib_routes"); i++)
		sweeps(1, 30);
	sweeps(3, 30);
	fake_do("entry leaf01 node0200 255");
	for (int i = 0; i < 12 && !count_in(ACTIVE, "route_missing"); i++)
		sweeps(1, 30);
	assert_says("18 pairs");
	assert_has(the_routes(), "routes_missing=18");
}

/* Its time-out is longer than what is left of the sweep. */
LOGIC_TEST(a_question_that_outlasts_each_sweep_does_not_stop_the_check)
{
	routed_ring(5);
	fake_do("sa silent");
	start(ROUTES " --sweep-timeout 0.2 --mad-timeout 1");
	SWEEP_UNTIL(count("ib_routes"));
	assert_has(the_routes(), "routes_checked=20 !credit_loops");
}

LOGIC_TEST(a_credit_loop_is_raised_while_tables_keep_changing)
{
	routed_ring(5);
	start(ROUTES);
	for (int i = 0; i < 60; i++) {
		fake_node("sw1")->table[63] = (uint8_t)i;
		sweeps(1, 10);
	}
	assert_raised("credit_loop critical sw1");
}

LOGIC_TEST(hosts_that_share_a_lid_are_not_passed_over_in_silence)
{
	routed_tree();
	fake_do("copy-lid node0006 node0009");
	watch(ROUTES);
	pass(300, 10);
	assert_has(the_routes(), "routes_checked=182 routes_unchecked=58");
}

LOGIC_TEST(a_manager_that_is_slow_after_restarts_raises_no_route_finding)
{
	FOR_INTERVALS(interval)
	{
		routed_tree();
		watch(ROUTES);
		fake_do("unlink leaf03");
		pass(20, interval);
		fake_do("route");
		pass(120, interval);
		fake_do("reboot leaf03");
		fake_do("top leaf03 0");
		fake_do("relink leaf03 unrouted");
		pass(100, interval);
		fake_do("route");
		pass(400, interval);
		fake_do("unlink spine02");
		pass(200, interval);
		fake_do("route");
		pass(200, interval);
		fake_do("top spine02 0");
		fake_do("relink spine02 unrouted");
		pass(100, interval);
		fake_do("route");
		pass(400, interval);
		fake_do("reassign-lids");
		pass(400, interval);
		assert_count_in(RAISED, "route_", 0);
		assert_has(the_routes(),
			   "routes_checked=240 routes_unchecked=0");
	}
}

LOGIC_TEST(a_hole_pages_once_and_blames_no_host_under_loss)
{
	FOR_INTERVALS(interval)
	{
		routed_tree();
		watch(ROUTES);
		fake_do("loss 0.1");
		fake_do("entry leaf01 node0009 255");
		pass(1800, interval);
		assert_count_in(RAISED, "route_", 1);
		assert_count_in(RAISED, "node_unr", 0);
		assert_count_in(ACTIVE, "route_", 1);
	}
}

/* Each sweep runs out of time before it gets to the tables. */
static void start_overrun(void)
{
	routed_tree();
	fake_do("service all 0.02");
	start(ROUTES " --sweep-timeout 0.2");
}

LOGIC_TEST(sweeps_that_leave_no_time_for_tables_are_reported)
{
	struct ibs_error why;

	start_overrun();
	SWEEP_UNTIL(!ibs_routes_are_unfinished(last_report()));
	assert_int_equal(blocks_read(), 0);
	assert_int_equal(ibs_routes_verdict(last_report(), 0, &why),
			 IBS_STATUS_UNKNOWN);
	assert_contains(why.text, "raise sweep-timeout");
	assert_logged("no time for the forwarding tables", 1);
	fake_do("service all 0");
	SWEEP_UNTIL(count("ib_routes routes_checked=240"));
}

LOGIC_TEST(a_path_to_a_shared_lid_that_ends_at_the_other_node_fails)
{
	struct ibs_path_query query = { 0 };
	struct ibs_path_links path;
	struct ibs_error err;

	routed_tree();
	fake_do("copy-lid node0006 node0009");
	start(ROUTES " --paths static");
	SWEEP_UNTIL(count("ib_routes"));

	const struct ibs_fabric *fabric = last_report()->fabric;

	assert_int_equal(
		ibs_path_end_find(fabric, "node0002", &query.from, &err), 0);
	assert_int_equal(ibs_path_end_find(fabric, "node0006", &query.to, &err),
			 0);
	ibs_path_is_unfinished(&query, last_report(), 1);
	assert_int_equal(ibs_path_list(last_report(), &query, &path, &err), 0);
	free(path.items);
	assert_int_equal(path.status, IBS_STATUS_CRITICAL);
	assert_contains(path.trouble.text, "delivers it to another node");
}

LOGIC_TEST(two_ports_a_router_and_an_lmc_are_counted_through_changes)
{
	FOR_INTERVALS(interval)
	{
		fake_do("lmc 1");
		fake_do("tree 13 8");
		give_managers();
		fake_do("node hca dual 2");
		fake_do("node router gw");
		fake_do("cable dual:1 leaf04:2");
		fake_do("cable dual:2 leaf04:3");
		fake_do("cable gw leaf04:4");
		fake_do("tables");
		watch(ROUTES);
		pass(300, interval);
		assert_has(the_routes(),
			   "routes_checked=210 routes_unchecked=0");
		fake_do("unlink dual:2");
		fake_do("route");
		pass(300, interval);
		assert_has(the_routes(),
			   "routes_checked=182 routes_unchecked=0");
		fake_do("relink dual:2");
		fake_do("reassign-lids");
		pass(400, interval);
		assert_has(the_routes(),
			   "routes_checked=210 routes_unchecked=0");
		assert_count_in(RAISED, "route_", 0);
		fake_do("entry leaf01 dual:2 255");
		pass(600, interval);
		assert_count_in(RAISED, "route_", 1);
		assert_count_in(RAISED, "node_unr", 0);
	}
}

LOGIC_TEST(a_host_that_is_dropped_during_a_reading_pages_once)
{
	for (int later = 0; later <= 1; later++, new_world()) {
		begin_long_reading();
		for (int i = 0; later && i < 500 && !count("ib_routes"); i++)
			sweeps(1, 30);
		sweeps(3, 30);
		for (int leaf = 1; leaf <= 36; leaf++)
			fake_do("entry leaf%02d node0600 255", leaf);
		sweeps(60, 30);
		assert_raised("route_missing critical leaf34");
	}
}

LOGIC_TEST(an_imbalance_clears_while_hosts_reboot)
{
	routed_tree();
	watch(ROUTES);
	for (int host = 1; host <= 16; host++)
		if (host < 5 || host > 8)
			fake_do("entry leaf02 node%04d 5", host);
	pass(600, 30);
	assert_count_in(ACTIVE, "route_imb", 1);
	stir(reboot_hosts, NULL, 30);
	assert_count_in(ACTIVE, "route_imb", 0);
}

LOGIC_TEST(a_hung_host_that_is_dropped_is_blamed_at_every_interval)
{
	FOR_INTERVALS(interval)
	{
		routed_tree();
		watch(ROUTES);
		for (int n = 0; n < 5; n++) {
			fake_do("silence node0006");
			for (int leaf = 1; leaf <= 4; leaf++)
				fake_do("entry leaf%02d node0006 255", leaf);
			pass(200 + 37 * n, interval);
			assert_count_in(ACTIVE, "node_unr", 1);
			fake_do("revive node0006");
			pass(10, interval);
			fake_do("route");
			pass(200, interval);
		}
		assert_count_in(RAISED, "route_", 0);
	}
}

LOGIC_TEST(a_new_master_that_writes_tables_slowly_raises_nothing)
{
	FOR_INTERVALS(interval)
	{
		routed_tree();
		watch(ROUTES);
		fake_do("sm node0001 none");
		pass(30, interval);
		fake_do("sm leaf01 master");
		fake_do("reassign-lids");
		for (int leaf = 2; leaf <= 4; leaf++)
			fake_do("top leaf%02d 0", leaf);
		pass(20, interval);
		fake_do("route");
		pass(600, interval);
		assert_count_in(RAISED, "route_", 0);
		assert_count_in(RAISED, "node_unr", 0);
	}
}

LOGIC_TEST(a_credit_loop_clears_only_when_mended_while_a_host_is_unchecked)
{
	routed_ring(5);
	fake_do("node hca twin1");
	fake_do("node hca twin2");
	fake_do("cable twin1 sw1:4");
	fake_do("cable twin2 sw2:4");
	watch(ROUTES);
	fake_do("copy-lid twin1 twin2");
	pass(900, 10);
	assert_true(integer(the_routes(), "routes_unchecked") > 0);
	assert_count_in(ACTIVE, "credit_loop", 1);
	assert_count_in(RAISED, "credit_loop", 1);
	fake_do("unlink sw3:2");
	fake_do("route");
	pass(900, 10);
	assert_true(integer(the_routes(), "routes_unchecked") > 0);
	assert_count_in(ACTIVE, "credit_loop", 0);
}
