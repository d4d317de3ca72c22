/* The jobs and the hosts that a fault of the routes bears on. */
#include "jobs.h"
#include "routes.h"

/* node0005 to node0008 are on leaf02, and node0009 to node0012 on leaf03. */
#define TREE_JOBS                                                \
	"a node[0005,0009]|b node[0006,0010]|c node[0007-0008]|" \
	"d node[0011,0013]"

LOGIC_TEST(a_hole_is_of_the_jobs_whose_pairs_it_cuts)
{
	routed_tree();
	fake_do(MAKE_HOLE);
	run_jobs(TREE_JOBS "|e node[0009,0014]");
	judge(JOBS ROUTES);
	finds(HOLE);
	assert_string_equal(jobs_named(), "a");
	assert_status("node[0005,0009]", CRITICAL);
	assert_status("node[0005,0010]", OK);
}

LOGIC_TEST(a_loop_is_of_the_jobs_whose_packets_enter_it)
{
	routed_tree();
	fake_do("entry leaf02 node0009 5");
	fake_do("entry spine01 node0009 3");
	run_jobs(TREE_JOBS);
	judge(JOBS ROUTES);
	SWEEP_UNTIL(count("ib_finding kind=route_loop"));
	assert_has(one("ib_finding kind=route_loop"), "jobs=a");
}

LOGIC_TEST(a_host_that_every_table_lacks_is_of_its_jobs)
{
	routed_tree();
	fake_do("entry leaf01 node0009 255");
	fake_do("entry leaf02 node0009 255");
	fake_do("entry leaf04 node0009 255");
	run_jobs(TREE_JOBS);
	judge(JOBS ROUTES);
	finds("route_missing critical leaf03");
	assert_string_equal(jobs_named(), "a");
}

LOGIC_TEST(a_credit_loop_spares_only_the_jobs_on_one_switch)
{
	routed_ring(5);
	fake_do("node hca host6");
	fake_do("cable host6 sw3:4");
	fake_do("sa flat");
	run_jobs("1 host[2,4]|2 host[3,6]");
	judge(JOBS ROUTES);
	SWEEP_UNTIL(count("ib_finding kind=credit_loop"));
	assert_string_equal(jobs_named(), "1");
}

LOGIC_TEST(a_cycle_of_unknown_lanes_leaves_no_doubt_within_a_switch)
{
	routed_ring(5);
	fake_do("node hca host6");
	fake_do("cable host6 sw3:4");
	fake_do("sa refuses");
	judge(ROUTES);
	SWEEP_UNTIL(count("ib_routes"));
	assert_status("host[2,4]", UNKNOWN);
	assert_status("host[3,6]", OK);
}

LOGIC_TEST(an_uneven_switch_is_of_the_jobs_that_leave_it)
{
	fake_do("tree 64 16");
	give_managers();
	fake_do("tables");
	for (int host = 17; host <= 64; host++)
		fake_do("entry leaf02 node%04d 9", host);
	run_jobs("out node[0009,0020]|in node[0010-0011]|far node[0021,0030]");
	judge(JOBS ROUTES);
	finds("route_imbalance warning leaf02");
	assert_string_equal(jobs_named(), "out");
}

/* The discovery is over when the first request is sent. */
static int silence_leaf04(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route, (void)mad;
	fake_taps.request = NULL;
	fake_do("silence leaf04 smp");
	return 0;
}

LOGIC_TEST(a_table_that_is_unread_counts_only_on_their_routes)
{
	routed_tree();
	fake_taps.request = silence_leaf04;
	judge(ROUTES);
	SWEEP_UNTIL(count("ib_routes"));
	assert_status("node[0005,0009]", OK);
	assert_status("node[0005,0013]", UNKNOWN);
}

LOGIC_TEST(static_paths_spare_the_job_whose_routes_go_another_way)
{
	static const char *const cases[][2] = {
		{ JOBS ROUTES, "a,b" },
		{ JOBS ROUTES " --paths static", "a" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		routed_tree();
		run_jobs(TREE_JOBS);
		judge(cases[i][0]);
		SWEEP_UNTIL(count("ib_routes"));
		/* The first host of each leaf is reached by the first uplinks.
		 */
		fake_do("rate leaf02:5 rcv_errors=1");
		SWEEP_UNTIL(count("ib_finding"));
		assert_string_equal(jobs_named(), cases[i][1]);
	}
}

LOGIC_TEST(static_paths_without_tables_are_the_shortest_and_say_so)
{
	routed_tree();
	run_jobs(TREE_JOBS);
	judge(JOBS "--paths static");
	fake_do("rate leaf02:5 rcv_errors=1");
	SWEEP_UNTIL(count("ib_finding"));
	assert_string_equal(jobs_named(), "a,b");
	assert_logged("so jobs take any shortest path: add --routes", 1);
}
