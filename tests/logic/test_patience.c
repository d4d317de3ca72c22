/* Devices get the response time that they state, and silence stays cheap. */
#include "ports.h"

static double timed_sweep(void)
{
	int64_t before_ns = fake_now_ns();

	sweeps(1, 0);
	return ibs_seconds(fake_now_ns() - before_ns);
}

LOGIC_TEST(a_card_that_answers_within_its_stated_time_is_read)
{
	for (int from_start = 0; from_start < 2; from_start++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("response-time node0006 18 18");
		start(DEFAULTS);
		if (!from_start)
			sweep();
		fake_do("service node0006 1");
		for (int i = 0; i < 6; i++) {
			sweep();
			assert_has(port_at("node0006"),
				   "reachable=1 rcv_errors");
		}
		assert_int_equal(count_in(RAISED, "unreachable"), 0);
		assert_int_equal(world->stats.timeouts, 0);
	}
}

LOGIC_TEST(a_switch_that_takes_two_seconds_is_read_in_turns)
{
	fake_do(SMALL_TREE);
	fake_do("response-time spine02 19 19");
	fake_do("set spine02:4 rcv_errors=5");
	start(DEFAULTS);
	sweep();
	fake_do("service spine02 1.9");
	for (int i = 0, seen = 0; i < 12 || !seen; i++) {
		assert_true(i < 20);
		sweeps(1, 5);
		seen += has(port_at("spine02:4"), "rcv_errors=5");
		assert_has(port_at("spine02:4"), "reachable=1");
		assert_true(count(PORTS_READ) >= SMALL_TREE_PORTS - 4);
	}
	assert_int_equal(count_in(RAISED, "unreachable"), 0);
}

LOGIC_TEST(port_info_is_waited_for_as_long_as_it_says)
{
	fake_do(SMALL_TREE);
	fake_do("response-time leaf02 19 19");
	start("--sweep-timeout 60");
	sweep();
	fake_do("service leaf02 0.6");
	fake_do("silence node0006 smp");
	fake_do("train leaf02:2 1 HDR");
	sweep();
	assert_has(port_at("leaf02:2"), "width=1");
}

LOGIC_TEST(a_lost_smp_is_sent_again_as_soon_as_ever)
{
	fake_do(SMALL_TREE);
	for (unsigned i = 0; i < fake->node_count; i++)
		fake_do("response-time %s 19 16", fake->nodes[i].name);
	start(DEFAULTS);
	sweep();
	fake_do("loss 0.005");
	for (int i = 0; i < 40; i++)
		assert_true(timed_sweep() < 0.7);
	assert_true(world->stats.lost > 10);
}

LOGIC_TEST(silence_costs_the_stated_time_once_and_then_now_and_then)
{
	unsigned long_sweeps = 0;

	fake_do(SMALL_TREE);
	start(DEFAULTS);
	sweep();
	fake_do("silence node0006");
	fake_do("silence node0003");
	assert_float_equal(timed_sweep(), 1.1, 0.05);
	assert_only_silent(LIST("node0003", "node0006"));
	for (int i = 0; i < 16; i++)
		long_sweeps += timed_sweep() > 0.5;
	assert_int_equal(long_sweeps, 2);

	fake_do("revive node0006");
	fake_do("service node0006 0.7");
	SWEEP_UNTIL(has(port_at("node0006"), "reachable=1"));
}

LOGIC_TEST(a_stated_time_is_capped_and_yields_to_mad_timeout)
{
	static const struct {
		const char *options;
		double seconds;
	} cases[] = { { DEFAULTS, 2.5 },
		      { "--sweep-timeout 2", 1 },
		      { "--sweep-timeout 600", 4.3 },
		      { "--mad-timeout 0.15", 0.9 },
		      { "--mad-timeout 0.01", 0.06 } };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("response-time node0006 31 31");
		start("%s", cases[i].options);
		sweep();
		fake_do("silence node0006");
		assert_float_equal(timed_sweep(), cases[i].seconds, 0.05);
		assert_has(port_at("node0006"), "reachable=0");
	}
}
