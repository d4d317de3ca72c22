/* A cycle of routes is a credit loop only if it stays in one lane. */
#include "routes.h"

#define LOOP "credit_loop critical sw1"

static void judge_ring(const char *sa, const char *lanes)
{
	routed_ring(5);
	fake_do("sa %s", sa);
	fake_do("lanes %s", lanes);
	judge(ROUTES " --rediscover 5");
}

LOGIC_TEST(a_ring_on_one_service_level_is_one_finding_with_its_switches)
{
	judge_ring("flat", "several");
	finds(LOOP);
	assert_says("through sw1 port 2, sw2 port 2, sw3 port 2, sw4 port 2, "
		    "sw5 port 2, which");
	assert_has(the_routes(), "credit_loops=1 routes_missing=0");
	fake_do("sa splits");
	ends_with_only(LOOP);
}

LOGIC_TEST(a_ring_that_service_levels_break_raises_nothing)
{
	judge_ring("splits", "several");
	sweeps(30, 1);
	assert_raised(NONE);
	assert_has(the_routes(), "credit_loops=0");
}

LOGIC_TEST(service_levels_that_share_a_lane_break_nothing)
{
	judge_ring("splits", "merged");
	finds(LOOP);
}

LOGIC_TEST(one_lane_proves_it_without_a_question)
{
	judge_ring("silent", "one");
	finds(LOOP);
	assert_int_equal(fake->paths_asked, 0);
}

LOGIC_TEST(without_service_levels_it_is_unknown)
{
	static const char *const ways[] = { "silent", "refuses" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ways); i++, new_world()) {
		judge_ring(ways[i], "several");
		sweeps(30, 1);
		assert_raised(NONE);
		assert_has(the_routes(), "routes_checked=20 !credit_loops");
	}
}

LOGIC_TEST(an_administrator_that_falls_silent_clears_nothing)
{
	judge_ring("flat", "several");
	finds(LOOP);
	fake_do("sa silent");
	SWEEP_UNTIL(has(the_routes(), "!credit_loops"));
	finds(LOOP);
}

LOGIC_TEST(a_ring_of_three_has_no_cycle)
{
	routed_ring(3);
	judge(ROUTES);
	assert_has(the_routes(), "credit_loops=0");
	assert_int_equal(fake->paths_asked, 0);
}

LOGIC_TEST(the_administrator_gets_few_questions)
{
	routed_ring(21);
	fake_do("sa splits");
	start(ROUTES);
	for (int i = 0; i < 600; i++) {
		unsigned before = fake->paths_asked;

		sweep();
		assert_in_range(fake->paths_asked - before, 0, 8);
	}
	assert_in_range(fake->paths_asked, 42, 900);
	assert_has(the_routes(), "credit_loops=0");
}
