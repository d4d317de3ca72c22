/* Slurm may be slow, absent or failing, and no sweep may notice. */
#include <stdlib.h>

#include "../fake/slurm.h"
#include "jobs.h"

#define REFUSAL "slurm_load_jobs error: Unable to contact slurm controller"

static void watch_slurm(void)
{
	six_leaves();
	fake_squeue.output = "10 n[2-3]\n11 n[7,13]\n";
	judge("--slurm");
}

LOGIC_TEST(slurm_is_not_asked_unless_that_is_wanted)
{
	watch_jobs("10 n[2-3]");
	start("--source host --slurm");
	sweeps(2, 1);
	assert_int_equal(fake_squeue.calls + fake_sinfo.calls, 0);
}

LOGIC_TEST(slurm_is_asked_by_the_period_and_not_by_the_sweep)
{
	watch_slurm();
	assert_int_equal(count("ib_job"), 2);
	fake_squeue.output = "11 n[7,13]\n";
	sweeps(590, 1);
	assert_has(one("ib_job"), "job_id=11");
	assert_in_range(fake_squeue.calls, 19, 21);
	assert_in_range(fake_sinfo.calls, 1, 2);
	assert_true(real(one("ib_collector"), "jobs_age_seconds") <= 31);
	fake_squeue.output = NULL;
	sweeps(32, 1);
	assert_has(one("ib_collector"), "jobs_running=0");
	assert_logged("W! ", 0);
}

LOGIC_TEST(filters_in_the_environment_hide_no_job)
{
	setenv("SQUEUE_USERS", "me", 1);
	setenv("SINFO_PARTITION", "a=b", 1);
	setenv("SLURM_CONF", "kept", 1);
	watch_slurm();
	unsetenv("SQUEUE_USERS");
	unsetenv("SINFO_PARTITION");
	unsetenv("SLURM_CONF");
	assert_contains(fake_squeue.words, "-u SQUEUE_USERS ");
	assert_contains(fake_sinfo.words, "-u SINFO_PARTITION ");
	assert_null(strstr(fake_squeue.words, "SLURM_CONF"));
}

LOGIC_TEST(an_outage_costs_one_message_and_is_not_no_jobs)
{
	static const struct {
		struct fake_command how;
		const char *words;
	} cases[] = {
		{ { NULL, REFUSAL, 1, 9 }, "squeue failed with \"" REFUSAL },
		{ { NULL, REFUSAL, 1, 9, true }, "squeue failed with" },
		{ { "10 n[2-3]\n", NULL, 1 }, "squeue failed: try it" },
		{ { NULL, "env: no squeue", 127 }, "squeue was not found" },
		{ { .seconds = 1e6 }, "squeue took more than 20 s" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		watch_slurm();
		fake_squeue = fake_sinfo = cases[i].how;
		for (int n = 1; n <= 140; n++) {
			assert_int_equal(sweeps(1, 5), 0);
			assert_true(real(one("ib_collector"), "sweep_seconds") <
				    0.1);
			if (n <= 60)
				assert_int_equal(count("ib_job"), 2);
		}
		assert_int_equal(count("ib_job"), 0);
		assert_has(one("ib_collector"), "!jobs_running ports_missed=0");
		assert_logged(cases[i].words, 1);

		fake_squeue.output = "12 n[2-3]\n";
		fake_squeue.complaint = fake_sinfo.complaint = NULL;
		fake_sinfo.output = NULL;
		fake_squeue.seconds = fake_sinfo.seconds = 0;
		sweeps(6, 5);
		fake_squeue.exit_code = fake_sinfo.exit_code = 0;
		sweeps(15, 5);
		assert_has(one("ib_job"), "job_id=12");
		assert_logged("W! ", 1);
		assert_logged("the jobs can be listed again", 1);
	}
}

LOGIC_TEST(findings_name_no_job_while_the_jobs_are_unknown)
{
	six_leaves();
	fake_squeue = fake_sinfo = (struct fake_command){ NULL, REFUSAL, 1 };
	judge("--slurm");
	fake_do("unlink n7");
	finds("link_down warning leaf2:1");
	assert_has(the_finding(), "!jobs !job_count");
	assert_logged("the jobs are unknown meanwhile", 1);
	assert_logged("W! ", 1);
}

LOGIC_TEST(a_warning_of_an_squeue_that_succeeds_is_no_failure)
{
	six_leaves();
	fake_squeue = (struct fake_command){ "10 n[2-3]\n", "an old option" };
	judge("--slurm");
	assert_has(job("10"), "nodes=2");
}

LOGIC_TEST(a_node_is_looked_for_under_its_hosts_name)
{
	six_leaves();
	fake_squeue.output = "10 a,b\n11 n[3-4]\n";
	fake_sinfo.output = "a n2\na n2\nb n7.example.org\nn3 n13\nn4 gone\n";
	fake_sinfo.seconds = 3;
	judge("--slurm");
	SWEEP_UNTIL(count("ib_job"));
	assert_has(job("10"), "nodes=2 nodes_unmapped=0 leaves=2");
	assert_has(job("11"), "nodes=2 nodes_unmapped=0 leaves=2");
	assert_logged("W! ", 0);
}

LOGIC_TEST(jobs_do_without_an_sinfo_that_fails)
{
	six_leaves();
	fake_squeue.output = "10 n[2-3]\n";
	fake_sinfo.exit_code = 1;
	judge("--slurm");
	sweeps(20, 10);
	assert_has(job("10"), "nodes=2");
	assert_logged("sinfo failed", 1);
}

LOGIC_TEST(closing_leaves_no_command_running_and_waits_for_none)
{
	six_leaves();
	fake_squeue.seconds = fake_sinfo.seconds = 1e6;
	start("--slurm");
	sweep();
	assert_true(fake_squeue.running);

	int64_t before_ns = fake_now_ns();

	start("--hold 0");
	assert_false(fake_squeue.running || fake_sinfo.running);
	assert_true(fake_now_ns() - before_ns < 10 * IBS_NS_PER_MS);
}
