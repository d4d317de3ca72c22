/* ib_job: which cards a job has, and what they carry. */
#include "chassis.h"
#include "jobs.h"
#include "state.h"

#define G 1e9

LOGIC_TEST(nothing_is_said_of_jobs_unless_they_are_asked_for)
{
	six_leaves();
	judge("");
	fake_do("unlink n7");
	finds("link_down warning leaf2:1");
	assert_has(the_finding(), "!jobs !job_count");
	assert_has(one("ib_collector"), "!jobs_running !hosts_unmapped");
}

LOGIC_TEST(a_job_of_two_hosts_or_more_has_their_traffic)
{
	watch_jobs("10 n[2-3,7]|11 n9|12 n[13-14]");
	fake_do("traffic n2:1 %f", 10 * G);
	fake_do("traffic n7:1 %f", 5 * G);
	fake_do("traffic leaf1:3 %f", 12 * G);
	fake_do("traffic n4:1 %f", 50 * G);
	sweeps(2, 1);
	assert_int_equal(count("ib_job"), 2);
	assert_has(job("10"), "fabric=default nodes=3 leaves=2 findings=0 "
			      "nodes_unmapped=0 nodes_shared=0");
	assert_near(job("10"), "xmit_bps", 15 * G, 0.01 * G);
	assert_near(job("10"), "rcv_bps", 12 * G, 0.01 * G);
	assert_has(job("12"), "nodes=2 leaves=1");
	assert_near(job("12"), "xmit_bps", 0, 1e6);
	assert_has(one("ib_collector"), "jobs_running=3 hosts_unmapped=0");
	assert_logged("W! ", 0);
}

LOGIC_TEST(a_job_has_no_rates_until_all_its_ports_have)
{
	six_leaves();
	run_jobs("10 n[2,7]");
	start(JOBS);
	sweep();
	assert_has(job("10"), "nodes=2 !xmit_bps !rcv_bps !stall_ratio_max");
	fake_do("silence n7 pma");
	sweeps(3, 1);
	assert_has(job("10"), "xmit_bps rcv_bps stall_ratio_max");
	fake_do("silence leaf2 pma");
	sweeps(3, 1);
	assert_has(job("10"), "nodes=2 !xmit_bps !rcv_bps !stall_ratio_max");
}

LOGIC_TEST(a_host_that_is_down_stays_in_its_job_and_carries_nothing)
{
	watch_jobs("10 n[2,7]");
	fake_do("traffic n2:1 %f", 10 * G);
	fake_do("unlink n7");
	sweeps(20, 1);
	assert_has(job("10"), "nodes=2 nodes_unmapped=0 leaves=2 findings=1");
	assert_near(job("10"), "xmit_bps", 10 * G, 0.01 * G);
}

LOGIC_TEST(the_traffic_of_a_shared_host_is_no_jobs)
{
	watch_jobs("10 n[2-3]|11 n[3-4]|12 n[5-6]|13 n6|14 n[7-8]");
	assert_has(job("10"), "nodes_shared=1 !xmit_bps !rcv_bps leaves=1");
	assert_has(job("11"), "nodes_shared=1 !xmit_bps stall_ratio_max");
	assert_has(job("12"), "nodes_shared=1 !xmit_bps");
	assert_has(job("14"), "nodes_shared=0 xmit_bps");
	run_jobs("10 n[2-3]");
	sweep();
	assert_has(job("10"), "nodes_shared=0 xmit_bps");
}

LOGIC_TEST(a_stall_counts_for_the_jobs_that_may_meet_it)
{
	watch_jobs("across n[2,7]|within n[3-4]|elsewhere n[13,19]");
	fake_do("flow leaf1:8 0.3 0.4");
	sweeps(2, 1);
	assert_near(job("across"), "stall_ratio_max", 0.4, 0.01);
	assert_near(job("within"), "stall_ratio_max", 0, 0);
	assert_near(job("elsewhere"), "stall_ratio_max", 0, 0);
	fake_do("flow leaf1:4 0.1 0.7");
	sweeps(2, 1);
	assert_near(job("within"), "stall_ratio_max", 0.7, 0.01);
	assert_near(job("across"), "stall_ratio_max", 0.4, 0.01);
}

LOGIC_TEST(an_unmapped_host_is_named_once_and_makes_no_sum_too_low)
{
	watch_jobs("10 n[2-3],gpu7|11 cpu[1-9]");
	assert_has(job("10"), "nodes=3 nodes_unmapped=1 findings=0 !leaves "
			      "!xmit_bps !rcv_bps !stall_ratio_max");
	assert_has(job("11"), "nodes=9 nodes_unmapped=9 !findings");
	assert_has(one("ib_collector"), "hosts_unmapped=10");
	assert_logged("gpu7, cpu1, cpu2, cpu3, cpu4 and 5 more match no card",
		      1);
	run_jobs("12 gpu[7-8]|13 gpu8,n2");
	sweeps(3, 1);
	assert_has(one("ib_collector"), "hosts_unmapped=2");
	assert_logged(", gpu8 matches no card", 1);
	assert_logged("W! ", 2);
}

LOGIC_TEST(a_host_has_every_card_that_bears_its_name)
{
	static const struct {
		const char *first, *second, *name;
		unsigned cards;
	} cases[] = {
		{ "gpu01 mlx5_0", "gpu01 HCA-2", "gpu01", 2 },
		{ "GPU01 ibp11s0f0", "gpu01", "Gpu01", 2 },
		{ "gpu01.example.org mlx5_0", "gpu01 mlx5_1", "gpu01", 2 },
		{ "gpu01 mlx5_0", "gpu01.a.org mlx5_1", "gpu01.a.org", 2 },
		{ "gpu01 mlx5_0", "gpu010 mlx5_0", "gpu01", 1 },
		{ "gpu01 mlx5_0", "gpu01-ib mlx5_0", "gpu01", 1 },
		{ "gpu01.a mlx5_0", "gpu01.b mlx5_0", "gpu01.a", 1 },
		{ "gpu01.a mlx5_0", "gpu01.b mlx5_0", "gpu01", 0 },
		{ "gpu01 mlx5_0", "gpu01 mlx5_1", "gpu1", 0 },
		{ "localhost mlx5_0", "localhost mlx5_0", "localhost", 0 },
		{ "MT4123 ConnectX6 Mellanox Technologies", "x", "MT4123", 0 },
		{ "x", "y", "leaf2", 0 },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		six_leaves();
		fake_do("describe n7 %s", cases[i].first);
		fake_do("describe n13 %s", cases[i].second);
		fake_do("file jobs 10 n2,%s", cases[i].name);
		start(JOBS);
		sweep();
		if (cases[i].cards)
			assert_has(job("10"), "nodes=2 leaves=%u",
				   1 + cases[i].cards);
		else
			assert_has(job("10"), "nodes=2 nodes_unmapped=1");
	}
}

LOGIC_TEST(the_name_map_gives_a_card_its_host_at_once)
{
	six_leaves();
	fake_do("describe n7 MT4123 ConnectX6 Mellanox Technologies");
	fake_do("guid n7 0x77");
	fake_do("file names 0x1 \"other\"");
	run_jobs("10 n2,gpu07");
	start(JOBS "--node-name-map names");
	sweep();
	assert_has(job("10"), "nodes_unmapped=1");
	fake_do("file names 0x77 \"gpu07 mlx5_0\"");
	sweep();
	assert_has(job("10"), "nodes_unmapped=0 leaves=2");
}

LOGIC_TEST(cards_that_no_job_can_have_are_counted_once)
{
	six_leaves();
	fake_do("describe n7 MT4123 ConnectX6 Mellanox Technologies");
	fake_do("describe n9 localhost mlx5_0");
	run_jobs("10 n[2-3]");
	judge(JOBS);
	run_jobs("11 n[2-3]");
	sweep();
	assert_logged("jobs and their rates leave out 2 cards", 1);
}

LOGIC_TEST(a_host_that_joins_the_fabric_joins_its_job)
{
	six_leaves();
	fake_do("unlink n7");
	run_jobs("10 n[2,7]");
	start(JOBS "--rediscover 5");
	sweep();
	assert_has(job("10"), "nodes_unmapped=1");
	fake_do("relink n7");
	SWEEP_UNTIL(has(job("10"), "nodes_unmapped=0 leaves=2 xmit_bps"));
}

LOGIC_TEST(planes_make_one_leaf_and_count_their_traffic_once)
{
	build_chassis_tree(4, 0);
	run_jobs("10 host[2-3]|11 host[5-6]");
	judge(JOBS);
	each_plane("traffic leaf1/U#:2 1e10");
	sweeps(2, 1);
	assert_has(job("10"), "nodes=2 leaves=2");
	assert_near(job("10"), "rcv_bps", 40 * G, 0.1 * G);
	fake_do("add spine1/U3:1 rcv_errors=5");
	SWEEP_UNTIL(count("ib_finding"));
	assert_string_equal(jobs_named(), "10");
}

/* The file */

LOGIC_TEST(a_bad_line_costs_only_itself_and_is_named_once)
{
	watch_jobs("# now|10 n[2-3]|11 n[4-|12|a,b n[7-8]|13 n[9-10] # big");
	assert_int_equal(count("ib_job"), 2);
	assert_has(job("13"), "nodes=2");
	assert_logged("jobs:3: a [ is not closed", 1);
	assert_logged("jobs:4: the job 12 has no hosts", 1);
	assert_logged("jobs:5: a job's ID is printable", 1);
	run_jobs("11 n[4-|12|a,b n[7-8]|14 n[2-3]");
	sweep();
	assert_has(one("ib_job"), "job_id=14");
	assert_logged("W! ", 3);
}

LOGIC_TEST(a_file_that_is_being_written_loses_no_job)
{
	watch_jobs("10 n[2-3]|11 n[4-5]");
	write_file("jobs", "", 0);
	sweep();
	assert_int_equal(count("ib_job"), 2);
	write_file("jobs", "10 n[2-3]\n", 10);
	sweep();
	assert_has(one("ib_job"), "job_id=10");
	write_file("jobs", "", 0);
	sweeps(2, 1);
	assert_has(one("ib_collector"), "jobs_running=0");
}

LOGIC_TEST(a_missing_file_is_an_error_at_first_and_later_not_no_jobs)
{
	six_leaves();
	assert_int_equal(try_start(JOBS), -ENOENT);
	assert_contains(last_error(), "an empty file will do");
	watch_jobs("10 n[2-3]");
	fake_do("remove jobs");
	sweeps(29, 10);
	assert_has(job("10"), "nodes=2");
	sweeps(3, 10);
	assert_int_equal(count("ib_job"), 0);
	assert_has(one("ib_collector"), "!jobs_running");
	assert_logged("W! ", 1);
	run_jobs("11 n[2-3]");
	sweep();
	assert_has(job("11"), "nodes=2");
}

LOGIC_TEST(jobs_need_the_fabric_and_one_source)
{
	six_leaves();
	assert_int_equal(try_start(JOBS "--slurm"), -EINVAL);
	assert_contains(last_error(), "remove --slurm or --jobs-file");
	start(JOBS "--source host");
	assert_logged("--jobs-file has no effect", 1);
}
