/* Each fault of a forwarding table gives one finding, at its switch. */
#include "routes.h"
#include "state.h"

static void judge_tree(void)
{
	routed_tree();
	judge(ROUTES " --rediscover 3");
}

static unsigned entry_of(const char *at, const char *to)
{
	return fake_node(at)->table[fake_addressed(fake_port(to))->lid];
}

static const char *spine_between(const char *leaf, const char *to)
{
	return entry_of(leaf, to) <= 6 ? "spine01" : "spine02";
}

LOGIC_TEST(a_healthy_tree_has_all_its_pairs_checked)
{
	judge_tree();
	finds(NONE);
	assert_has(the_routes(), "routes_checked=240 routes_unchecked=0 "
				 "routes_missing=0 route_loops=0 "
				 "credit_loops=0 max_hops=4");
	assert_raised(NONE);
	assert_int_equal(fake->paths_asked, 0);
}

LOGIC_TEST(each_sort_of_bad_entry_is_one_finding_with_its_pairs)
{
	static const struct {
		const char *fault, *finding, *words;
		int pairs;
	} cases[] = {
		{ MAKE_HOLE, HOLE, "has no route to node0009", 4 },
		{ "entry leaf02 node0009 9", HOLE,
		  "to port 9, where there is no link", 4 },
		{ "entry leaf02 node0009 0", HOLE, "to itself", 4 },
		{ "entry leaf02 node0009 1", HOLE, "to another node, at port 1",
		  4 },
		{ "entry leaf02 node0006 1", HOLE, "to another node", 15 },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		judge_tree();
		fake_do("%s", cases[i].fault);
		finds(cases[i].finding);
		assert_says(cases[i].words);
		assert_near(the_finding(), "value", cases[i].pairs, 0);
		assert_has(the_routes(), "routes_missing=%d route_loops=0",
			   cases[i].pairs);
		fake_do("route");
		ends_with_only(cases[i].finding);
	}
}

LOGIC_TEST(a_loop_is_blamed_on_the_switch_that_turns_packets_back)
{
	judge_tree();
	fake_do("entry leaf03 node0009 %u", entry_of("leaf02", "node0009"));
	finds("route_loop critical leaf03");
	assert_says("round a loop");
	assert_has(the_routes(), "routes_missing=0 route_loops=15");
	fake_do("route");
	ends_with_only("route_loop critical leaf03");
}

LOGIC_TEST(an_empty_table_is_one_finding_and_its_hosts_are_not_blamed)
{
	judge_tree();
	fake_do("top leaf02 0");
	finds(HOLE);
	/* Four hosts reach none of 15, and 12 do not reach those four. */
	assert_says("cuts 108 pairs of HCA ports");
	fake_do("route");
	ends_with_only(HOLE);
}

LOGIC_TEST(a_host_that_no_table_has_is_one_finding_at_its_switch)
{
	judge_tree();
	for (int leaf = 1; leaf <= 4; leaf++)
		fake_do("entry leaf%02d node0006 255", leaf);
	finds(HOLE);
	assert_says("break off at 4 switches, which cuts 15 pairs");
}

LOGIC_TEST(tables_that_packets_do_not_follow_are_not_judged)
{
	routed_tree();
	fake_do("tables bypassed");
	for (int leaf = 1; leaf <= 4; leaf++)
		fake_do("top leaf%02d 0", leaf);
	judge(ROUTES " --rediscover 3");
	fake_do("silence node0006 pma");
	finds("node_unreachable warning node0006:1");
	assert_count_in(RAISED, "route_", 0);
	assert_int_equal(count("ib_routes"), 0);
	assert_logged("routes are not checked", 1);
}

LOGIC_TEST(an_entry_that_no_route_takes_is_no_fault)
{
	judge_tree();
	fake_do("entry spine01 spine02 255");
	fake_do("entry leaf02 leaf03 255");
	sweeps(10, 1);
	assert_raised(NONE);
}

LOGIC_TEST(a_hole_on_the_way_back_blames_no_host)
{
	judge_tree();
	fake_do("entry leaf02 node0001 255");
	finds(HOLE);
	fake_do("route");
	ends_with_only(HOLE);
}

LOGIC_TEST(a_switch_that_is_silent_through_a_hole_is_not_blamed)
{
	judge_tree();
	fake_do("entry leaf01 spine02 255");
	finds("route_missing warning leaf01");
	assert_says("cuts no pair of HCA ports");
	fake_do("route");
	ends_with_only("route_missing warning leaf01");
}

LOGIC_TEST(a_switch_with_no_route_back_or_none_at_all_is_one_finding)
{
	judge_tree();
	for (int leaf = 2; leaf <= 4; leaf++)
		fake_do("entry leaf%02d node0001 5", leaf);
	fake_do("entry spine02 node0001 255");
	finds("route_missing warning spine02");
	fake_do("entry leaf01 spine02 255");
	finds("route_missing warning leaf01");
}

LOGIC_TEST(a_master_that_is_silent_through_a_hole_is_not_missing)
{
	routed_tree();
	fake_do("sm node0001 none");
	fake_do("sm node0009 master 1");
	judge(ROUTES);
	fake_do("entry leaf01 node0009 255");
	finds("route_missing critical leaf01");
	fake_do("route");
	ends_with_only("route_missing critical leaf01");
}

LOGIC_TEST(a_host_that_hangs_is_still_blamed)
{
	static const char *const ways[] = { "pma", "lids", "" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ways); i++, new_world()) {
		judge_tree();
		fake_do("silence node0006 %s", ways[i]);
		finds("node_unreachable warning node0006:1");
		assert_raised("node_unreachable warning node0006:1");
	}
}

LOGIC_TEST(a_hung_host_that_the_manager_drops_gives_no_route_finding)
{
	judge_tree();
	fake_do("silence node0006");
	for (int leaf = 1; leaf <= 4; leaf++)
		fake_do("entry leaf%02d node0006 255", leaf);
	finds("node_unreachable warning node0006:1");
	assert_raised("node_unreachable warning node0006:1");
}

LOGIC_TEST(a_host_that_goes_and_returns_gives_no_route_finding)
{
	judge_tree();
	fake_do("unlink node0006");
	finds(HOST_DOWN);
	fake_do("route");
	finds(HOST_DOWN);
	assert_has(the_routes(), "routes_checked=210 routes_missing=0");
	fake_do("relink node0006");
	ends_with_only(HOST_DOWN);
	assert_has(the_routes(), "routes_checked=240 routes_missing=0");
}

LOGIC_TEST(routes_over_a_dead_trunk_are_unchecked_and_no_finding)
{
	judge_tree();
	fake_do("unlink leaf02:8");
	sweeps(12, 1);
	assert_count_in(RAISED, "link_down", 1);
	assert_count_in(RAISED, "route_", 0);
	assert_true(integer(the_routes(), "routes_unchecked") > 0);
	assert_has(the_routes(), "routes_missing=0 !credit_loops");
	fake_do("route");
	SWEEP_UNTIL(has(the_routes(), "routes_checked=240 credit_loops=0"));
}

LOGIC_TEST(with_an_lmc_a_pair_counts_once)
{
	fake_do("lmc 2");
	judge_tree();
	fake_do(MAKE_HOLE " 1");
	fake_do(MAKE_HOLE " 3");
	finds(HOLE);
	assert_says("cuts 4 pairs");
	assert_has(the_routes(), "routes_checked=240 routes_missing=4");
}

LOGIC_TEST(the_last_lid_is_read_when_the_top_is_a_multiple_of_64)
{
	routed_tree();
	fake->last_lid = 64;
	fake_do("lid node0016 64");
	fake_do("route");
	judge(ROUTES);
	assert_int_equal(fake_node("leaf01")->top, 64);
	finds(NONE);
	assert_has(the_routes(), "routes_checked=240 routes_missing=0");
}

LOGIC_TEST(one_fault_pages_once_at_every_interval)
{
	FOR_INTERVALS(interval)
	{
		routed_tree();
		watch(ROUTES);
		fake_do("entry %s node0009 255",
			spine_between("leaf01", "node0009"));
		pass(900, interval);
		assert_count_in(ACTIVE, "route_missing critical spine", 1);
		assert_count_in(RAISED, "", 1);
		fake_do("route");
		pass(900, interval);
		assert_findings(NONE);
		assert_count_in(NOTIFIED, "raised", 1);
		assert_count_in(NOTIFIED, "cleared", 1);
	}
}

LOGIC_TEST(a_table_that_cannot_be_read_clears_nothing)
{
	judge_tree();
	fake_do(MAKE_HOLE);
	finds(HOLE);
	fake_do("silence leaf02 smp");
	sweeps(30, 1);
	assert_count_in(ACTIVE, HOLE, 1);
	assert_count_in(CLEARED, HOLE, 0);
	fake_do("revive leaf02");
	fake_do("route");
	finds(NONE);
}

LOGIC_TEST(a_restart_neither_clears_nor_repeats_a_finding)
{
	routed_tree();
	fake_do(MAKE_HOLE);
	start_with_state(ROUTES " --hold 0");
	SWEEP_UNTIL(count_in(NOTIFIED, HOLE));

	int64_t since = integer(the_finding(), "since");

	stop_agent();
	start_with_state(ROUTES " --hold 0");
	for (int i = 0; i < 40; i++) {
		sweep();
		assert_findings(HOLE);
	}
	assert_int_equal(integer(the_finding(), "since"), since);
	assert_notified(NONE);

	stop_agent();
	fake_do("route");
	start_with_state(ROUTES " --hold 0");
	sweep();
	assert_findings(HOLE);
	SWEEP_UNTIL(count_in(NOTIFIED, "cleared " HOLE));
}

static void crowd(const char *leaf)
{
	for (int host = 1; host <= 16; host++) {
		char name[16];

		snprintf(name, sizeof(name), "node%04d", host);
		if (entry_of(leaf, name) > 4)
			fake_do("entry %s %s 5", leaf, name);
	}
}

LOGIC_TEST(crowded_uplinks_are_one_finding_for_the_fabric)
{
	judge_tree();
	crowd("leaf02");
	finds("route_imbalance warning leaf02");
	assert_says("12 HCA LIDs by port 5, against a mean of 3.0 on its 4");
	crowd("leaf03");
	sweeps(10, 1);
	assert_says("1 more switch is uneven too");
	fake_do("route");
	ends_with_only("route_imbalance warning leaf02");
}

LOGIC_TEST(an_uplink_that_is_the_only_short_way_is_not_crowded)
{
	routed_tree();
	for (int leaf = 3; leaf <= 4; leaf++)
		for (int port = 6; port <= 8; port++)
			fake_do("unlink leaf%02d:%d", leaf, port);
	fake_do("unlink leaf02:6");
	fake_do("route");
	judge(ROUTES);
	finds(NONE);
	assert_has(the_routes(), "routes_checked=240");
}

LOGIC_TEST(a_leaf_with_one_host_needs_only_one_uplink)
{
	routed_tree();
	for (int port = 2; port <= 4; port++)
		fake_do("unlink leaf02:%d", port);
	crowd("leaf02");
	judge(ROUTES);
	finds(NONE);
	assert_has(the_routes(), "routes_checked=156");
}

LOGIC_TEST(a_cable_to_a_switch_below_a_leaf_is_no_uplink)
{
	fake_do("tree 16 8");
	fake_do("node switch edge 4");
	fake_do("unlink node0008");
	fake_do("cable edge:4 leaf02:4");
	fake_do("cable edge:1 node0008:1");
	give_managers();
	fake_do("tables");
	crowd("leaf02");
	judge(ROUTES);
	finds("route_imbalance warning leaf02");
	assert_says("against a mean of 3.0 on its 4");
}

#define SET_MTU(code) "patch spine01:3 36 0xf0 " #code

LOGIC_TEST(ends_with_different_mtus_are_one_finding)
{
	judge_tree();
	fake_do(SET_MTU(0x40));
	finds("mtu_mismatch warning leaf02:5");
	assert_says("an MTU of 4096 bytes but spine01 port 3 has 2048");
	fake_do("patch leaf02:5 36 0xf0 0x40");
	ends_with_only("mtu_mismatch warning leaf02:5");
}

LOGIC_TEST(an_mtu_that_changes_at_both_ends_is_no_mismatch)
{
	fake_do("tree 200 36");
	give_managers();
	fake_do("tables");
	judge(ROUTES);
	fake_do(SET_MTU(0x40));
	fake_do("patch leaf01:21 36 0xf0 0x40");
	assert_ptr_equal(fake_port("leaf01:21")->peer, fake_port("spine01:3"));
	sweeps(20, 1);
	assert_raised(NONE);
}

LOGIC_TEST(without_the_option_nothing_is_read_or_raised)
{
	routed_tree();
	fake_do(MAKE_HOLE);
	fake_do(SET_MTU(0x40));
	judge("");
	finds(NONE);
	assert_int_equal(count("ib_routes"), 0);
	assert_int_equal(blocks_read(), 0);
}
