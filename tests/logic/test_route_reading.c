/* When tables are read, what that costs a sweep, and when they are trusted. */
#include "model/routes.h"
#include "routes.h"
#include "source/probes/runner.h"

/* 54 switches, and 11 blocks in each. */
#define BIG_BLOCKS 594

static void big_tree(void)
{
	fake_do("tree 648 36");
	give_managers();
	fake_do("tables");
}

static double sweep_seconds(void)
{
	return real(one("ib_collector"), "sweep_seconds");
}

static uint32_t version(void)
{
	return ibs_routes_version(last_report()->fabric);
}

/* The longest of the sweeps that it takes to read and check all tables. */
static double longest_sweep(const char *options, unsigned interval, bool faulty)
{
	double longest = 0;

	big_tree();
	start("--detail summary %s", options);
	sweep();
	for (int i = 2; faulty && i <= 7; i++)
		fake_do("silence spine%02d lids", i);
	if (faulty)
		fake_do("silence leaf09 smp");
	for (int i = 0; i < 14; i++) {
		sweeps(1, interval);
		longest = fmax(longest, sweep_seconds());
	}
	if (*options)
		assert_true(integer(the_routes(), "routes_checked") > 300000);
	new_world();
	return longest;
}

LOGIC_TEST(a_sweep_gets_little_longer_at_any_interval)
{
	static const unsigned intervals[] = { 1, 30, 60 };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(intervals); i++) {
		double without = longest_sweep("", intervals[i], false);

		assert_true(longest_sweep(ROUTES, intervals[i], false) <=
			    without + 0.025);
	}
}

LOGIC_TEST(silent_switches_cost_a_sweep_little_more)
{
	assert_true(longest_sweep(ROUTES, 30, true) <=
		    1.15 * longest_sweep("", 30, true));
}

LOGIC_TEST(it_keeps_to_the_budget_and_reads_each_block_once)
{
	big_tree();
	start(ROUTES " --detail summary");
	sweep();
	while (!count("ib_routes")) {
		uint64_t before = blocks_read();
		int64_t before_ns = last_report()->started_ns;

		sweeps(1, 0.1);
		assert_in_range(
			blocks_read() - before, 0,
			1 + IBS_BACKGROUND_MADS_PER_S *
					ibs_seconds(last_report()->started_ns -
						    before_ns));
	}
	assert_int_equal(blocks_read(), BIG_BLOCKS);
	assert_has(the_routes(), "routes_checked=419256");
}

LOGIC_TEST(a_host_that_returns_costs_only_its_own_block)
{
	big_tree();
	start(ROUTES " --detail summary --init-grace 3 --rediscover-min 0");
	SWEEP_UNTIL(count("ib_routes"));
	fake_do("unlink node0300");
	SWEEP_UNTIL(has(the_routes(), "routes_checked=417962"));
	fake_do("relink node0300");
	SWEEP_UNTIL(has(the_routes(), "routes_checked=419256"));
	assert_int_equal(blocks_read(), BIG_BLOCKS + 54);
}

LOGIC_TEST(changes_have_the_tables_read_again_before_their_time)
{
	static const char *const changes[][2] = {
		{ "unlink leaf02:8", "route" },
		{ "reassign-lids", "route" },
		{ "sm node0001 none", "sm leaf01 master" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(changes); i++, new_world()) {
		routed_tree();
		judge(ROUTES);

		uint64_t before = blocks_read();

		sweeps(5, 1);
		assert_int_equal(blocks_read(), before);
		fake_do("%s", changes[i][0]);
		fake_do("%s", changes[i][1]);
		sweeps(10, 1);
		assert_true(blocks_read() >= before + 6);
		assert_true(real(the_routes(), "tables_age_seconds") < 13);
		assert_has(the_routes(), "routes_checked=240 routes_missing=0");
		assert_count_in(RAISED, "route_", 0);
	}
}

static int entry_at(uint32_t node, unsigned lid)
{
	const struct ibs_fabric *fabric = last_report()->fabric;
	const struct ibs_switch_table *table = ibs_table_of(
		fabric, &fabric->targets[fabric->nodes[node].target]);

	assert_non_null(table);
	return ibs_table_entry(table, lid, 1);
}

LOGIC_TEST(a_silent_reroute_is_noticed_and_changes_the_version)
{
	routed_tree();
	start(ROUTES);
	sweep();
	assert_int_equal(version(), 0);
	SWEEP_UNTIL(version());

	uint32_t first = version();
	const struct ibs_fabric *fabric = last_report()->fabric;
	uint32_t leaf =
		ibs_graph_find(fabric->graph, fake_node("leaf02")->guid);
	unsigned lid = fake_port("node0009")->lid;

	assert_int_equal(entry_at(leaf, lid), 5);
	assert_int_equal(entry_at(leaf, 999), IBS_NO_ROUTE);
	sweeps(100, 1);
	assert_int_equal(version(), first);
	fake_do("entry leaf02 node0009 8");
	SWEEP_UNTIL(version() != first);
	assert_int_equal(entry_at(leaf, lid), 8);
}

LOGIC_TEST(a_hole_that_the_manager_is_about_to_fill_is_never_reported)
{
	for (unsigned seconds = 2; seconds <= 9; seconds++, new_world()) {
		routed_tree();
		fake_do(MAKE_HOLE);
		start(ROUTES);
		for (unsigned i = 0; i < 60; i++) {
			if (i == seconds)
				fake_do("route");
			sweep();
			assert_int_equal(count("ib_routes"),
					 count("ib_routes routes_missing=0"));
		}
		assert_raised(NONE);
		assert_has(the_routes(), "routes_checked=240");
	}
}

LOGIC_TEST(a_table_that_is_still_changing_is_not_judged)
{
	routed_tree();
	fake_do(MAKE_HOLE);
	start(ROUTES);
	for (int i = 0; i < 120; i++) {
		fake_node("leaf02")->table[63] = (uint8_t)i;
		sweep();
	}
	assert_raised(NONE);
	assert_int_equal(count("ib_routes"), 0);
	SWEEP_UNTIL(count_in(RAISED, HOLE));
}

LOGIC_TEST(lids_that_two_idle_hosts_swap_are_no_fault)
{
	big_tree();
	start(ROUTES " --detail summary --rediscover 1000");
	SWEEP_UNTIL(count("ib_routes"));
	sweeps(26, 1);

	unsigned lid = fake_port("node0100")->lid;

	fake_port("node0100")->lid = fake_port("node0500")->lid;
	fake_port("node0500")->lid = (uint16_t)lid;
	fake_do("route");
	sweeps(25, 3);
	assert_count_in(RAISED, "route_", 0);
}

LOGIC_TEST(a_trunk_that_flaps_does_not_keep_the_tables_from_being_checked)
{
	routed_tree();
	start(ROUTES);
	for (int i = 0; i < 40; i++) {
		fake_do("%s leaf02:8", i % 2 ? "relink" : "unlink");
		fake_do("route");
		sweeps(3, 1);
	}
	assert_true(real(the_routes(), "tables_age_seconds") < 30);
	assert_count_in(RAISED, "route_", 0);
}

LOGIC_TEST(a_switch_that_is_only_slow_is_read)
{
	routed_tree();
	fake_do("service spine02 0.04");
	start(ROUTES);
	SWEEP_UNTIL(count("ib_routes routes_checked=240"));
}

LOGIC_TEST(lost_requests_raise_nothing)
{
	routed_tree();
	start(ROUTES " --rediscover 20");
	sweep();
	fake_do("loss 0.2");
	sweeps(200, 2);
	assert_count_in(RAISED, "route_", 0);
	fake_do("loss 0");
	SWEEP_UNTIL(count("ib_routes routes_checked=240"));
}

LOGIC_TEST(a_new_switch_and_its_host_join_the_check)
{
	fake_do("tree 7 8");
	give_managers();
	fake_do("tables");
	judge(ROUTES);
	fake->last_lid = 200;
	fake_do("node switch annex 4");
	fake_do("node hca guest");
	fake_do("cable guest annex:1");
	fake_do("cable annex:2 leaf02:4");
	SWEEP_UNTIL(has(the_routes(), "routes_checked=56 max_hops=5"));
	assert_count_in(RAISED, "route_", 0);
}
