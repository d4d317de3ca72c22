/* The jobs that a finding names. */
#include "jobs.h"

/* On leaves 1 and 2; on leaf 2; on leaves 3 and 4; on one host of leaf 3. */
#define FOUR_JOBS "1 n[2,7]|2 n[9-10]|3 n[13,19]|4 n14"

LOGIC_TEST(a_finding_names_the_jobs_on_its_hosts_and_paths)
{
	static const char *const cases[][2] = {
		{ "unlink n7", "1" },
		{ "train n9:1 1 HDR", "2" },
		{ "silence n14", "4" },
		{ "unlink n11", "" },
		{ "rate leaf2:8 rcv_errors=5", "1" },
		{ "unlink leaf3:7", "3" },
		{ "train leaf5:7 1 HDR", "" },
		{ "unlink spine2", "1,3" },
		{ "unlink leaf4", "3" },
		{ "unlink leaf6", "" },
		{ "copy-lid n10:1 n19:1", "2,3" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		watch_jobs(FOUR_JOBS);
		fake_do("%s", cases[i][0]);
		SWEEP_UNTIL(count("ib_finding"));
		/* Also when a discovery no longer finds what is down. */
		sweeps(15, 1);
		assert_string_equal(jobs_named(), cases[i][1]);
		assert_has(the_finding(), "job_count=%zu",
			   (strlen(cases[i][1]) + 1) / 2);
		assert_has(job("3"), "findings=%d", !!strchr(cases[i][1], '3'));
	}
}

LOGIC_TEST(findings_of_cables_and_devices_name_their_jobs)
{
	static const char *const cases[][2] = {
		{ "heat leaf2 120", "1,2" },
		{ "heat n14 120", "4" },
		{ "supply spine1 1 failed", "1,3" },
		{ "supply leaf6 1 failed", "" },
		{ "ber leaf3:8 1e-4 1e-9 0", "3" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		six_leaves();
		run_jobs(FOUR_JOBS);
		judge(JOBS "--health --health-period 2 --ber-window 4");
		fake_do("%s", cases[i][0]);
		SWEEP_UNTIL(count("ib_finding"));
		assert_string_equal(jobs_named(), cases[i][1]);
	}
}

LOGIC_TEST(the_subnet_manager_is_not_of_the_job_on_its_host)
{
	watch_jobs("1 n[7-8]");
	fake_do("sm n15 none");
	finds("sm_no_standby info n8:1");
	assert_has(the_finding(), "!jobs !job_count");
	assert_has(job("1"), "findings=0");
}

LOGIC_TEST(a_fault_of_this_host_is_of_its_jobs)
{
	six_leaves();
	fake_do("card mlx5_0");
	run_jobs("1 n[1-2]|2 n[3-4]");
	judge(JOBS "--source all --expect-ports 2");
	SWEEP_UNTIL(count("ib_finding kind=ports_missing"));
	assert_string_equal(jobs_named(), "1");
}

LOGIC_TEST(a_lasting_finding_follows_the_jobs_and_raises_nothing_anew)
{
	watch_jobs("1 n[2,7]");
	fake_do("train n7:1 1 HDR");
	finds("link_degraded warning leaf2:1");
	run_jobs("10 n[7-8]|9 n7");
	sweep();
	assert_string_equal(jobs_named(), "9,10");
	assert_raised("link_degraded warning leaf2:1");
}

LOGIC_TEST(a_muted_finding_counts_for_no_job)
{
	six_leaves();
	run_jobs("1 n[2,7]");
	judge(JOBS "--mute link_down");
	fake_do("unlink n7");
	SWEEP_UNTIL(has(one("ib_collector"), "findings_muted=1"));
	assert_has(job("1"), "findings=0");
}

LOGIC_TEST(a_long_list_of_jobs_is_cut_between_two_ids)
{
	six_leaves();

	FILE *file = fopen("jobs", "we");

	for (int id = 1000000; id < 1000500; id++)
		fprintf(file, "%d n[2,7]\n", id);
	fclose(file);
	judge(JOBS);
	fake_do("unlink n7");
	finds("link_down warning leaf2:1");

	const char *jobs = last_report()->findings.items[0].jobs;

	assert_int_equal(strlen(jobs), 1023);
	assert_string_equal(jobs + 1015, ",1000127");
	assert_has(the_finding(), "job_count=500");
	assert_has(job("1000499"), "findings=1");
}

/* Congestion */

/* Hosts of leaves 3 and 4 send to n7, and the spines wait for leaf2. */
static void jam_n7(void)
{
	fake_do("flow leaf2:1 1 0");
	fake_do("flow n13:1 0.5 0");
	fake_do("flow n19:1 0.5 0");
	for (int spine = 1; spine <= 3; spine++)
		fake_do("flow spine%d:2 0.3 0.5", spine);
	finds("congestion_root warning leaf2:1");
}

LOGIC_TEST(a_root_names_its_feeder_apart_from_those_that_suffer)
{
	watch_jobs("incast n[7,13,19]|victim n[9,25]|idle n[10,26]|"
		   "local n[11-12]|far n[14,20]");
	fake_do("flow n25:1 0.1 0");
	fake_do("flow n11:1 0.9 0");
	fake_do("flow n14:1 0.9 0");
	jam_n7();
	assert_says("feeding it; job incast feeds it, and job victim may be "
		    "held back: ask why");
	assert_string_equal(jobs_named(), "idle,incast,victim");
}

LOGIC_TEST(jobs_that_counters_cannot_tell_apart_are_not_blamed)
{
	watch_jobs("1 n[7,13,19]|2 n[7,13,19]");
	jam_n7();
	assert_says("; jobs 1, 2 may feed it: find the job");
}

LOGIC_TEST(a_job_is_not_blamed_for_what_others_send_to_its_host)
{
	watch_jobs("1 n[7,25]");
	jam_n7();
	assert_says("; no job's hosts send enough to feed it, and job 1 may "
		    "be held back: ");
	run_jobs("1 n7,unmapped");
	sweep();
	assert_says("; job 1 may feed it: ");
	run_jobs("2 n[2-3]");
	sweep();
	assert_says("3 ports feeding it: find the job");
}

LOGIC_TEST(a_job_that_fills_the_link_of_a_storage_server_is_not_cleared)
{
	watch_jobs("writer n[13,19]|busy n[9,25]");
	fake_do("flow n9:1 0.2 0");
	fake_do("flow leaf2:3 0.2 0");
	jam_n7();
	assert_says("; job writer may feed it with traffic that leaves the "
		    "job, and job busy may be held back: ");
	/* It reads as much as it writes. */
	fake_do("flow leaf3:1 0.5 0");
	fake_do("flow leaf4:1 0.5 0");
	sweeps(2, 1);
	assert_says("; no traffic within a job is enough to feed it, and job "
		    "busy may");
}

LOGIC_TEST(a_job_only_probably_feeds_what_a_storage_server_could)
{
	watch_jobs("1 n[7,13,19]");
	fake_do("flow n31:1 1 0");
	jam_n7();
	assert_says("; job 1 probably feeds it: ");
}

LOGIC_TEST(between_switches_the_feeder_is_the_job_that_sends_that_way)
{
	watch_jobs("down n[7,13,19]|up n[9,14]");
	fake_do("flow spine1:2 1 0");
	fake_do("flow leaf3:7 0.5 0.4");
	fake_do("flow n13:1 0.6 0");
	fake_do("flow n19:1 0.6 0");
	fake_do("flow n9:1 0.9 0");
	finds("congestion_root warning spine1:2");
	assert_says("; job down probably feeds it, and job up may be held");
	fake_do("flow n14:1 0.6 0");
	sweeps(2, 1);
	assert_says("; jobs down, up may feed it: check the routing");
}

LOGIC_TEST(a_slow_receiver_names_the_jobs_that_wait_behind_it)
{
	watch_jobs("1 n[7,13]|2 n[9,25]|3 n[11-12]");
	fake_do("flow leaf2:1 0.3 0.6");
	finds("slow_receiver warning n7:1");
	assert_string_equal(jobs_named(), "1");
	fake_do("flow spine1:2 0.1 0.5");
	sweeps(2, 1);
	assert_string_equal(jobs_named(), "1,2");
}
