/* The verdict on some hosts and the paths among them. */
#include "../fake/slurm.h"
#include "jobs.h"

static struct ibs_error reason;

static void assert_unknown(const char *nodes, const char *words)
{
	assert_int_equal(verdict_on(nodes, NULL, &reason), IBS_STATUS_UNKNOWN);
	assert_contains(reason.text, words);
}

LOGIC_TEST(only_a_fault_on_the_hosts_or_between_them_counts)
{
	static const struct {
		const char *fault, *hit, *spared;
		enum ibs_status status;
	} cases[] = {
		{ "unlink n7", "n7", "n[9-13]", IBS_STATUS_WARNING },
		{ "silence n7", "n[2,7]", "n[2,9]", IBS_STATUS_WARNING },
		{ "unlink leaf2:7", "n[2,7]", "n[7-12]", IBS_STATUS_CRITICAL },
		{ "train leaf2:7 1 HDR", "n[2,7]", "n[2,13]",
		  IBS_STATUS_WARNING },
		{ "unlink spine1", "n[2,7]", "n[7-12]", IBS_STATUS_CRITICAL },
		{ "silence leaf4", "n19", "n[2,7]", IBS_STATUS_CRITICAL },
		{ "unlink leaf4", "n[19,2]", "n[2,7]", IBS_STATUS_CRITICAL },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		six_leaves();
		judge("");
		assert_status(cases[i].hit, OK);
		fake_do("%s", cases[i].fault);
		SWEEP_UNTIL(count("ib_finding"));
		assert_int_equal(verdict_on(cases[i].hit, NULL, &reason),
				 cases[i].status);
		assert_status(cases[i].spared, OK);
	}
}

LOGIC_TEST(an_unread_port_counts_only_if_it_is_theirs)
{
	six_leaves();
	judge("");
	fake_do("silence n7 pma");
	sweep();
	assert_int_equal(ibs_verdict(last_report(), 0, &reason),
			 IBS_STATUS_UNKNOWN);
	assert_status("n[2,9]", OK);
	assert_unknown("n[2,7]", "the counters of 1 port");
}

LOGIC_TEST(a_fault_elsewhere_that_hides_the_hosts_is_no_all_clear)
{
	six_leaves();
	fake_do("sm n2 standby");
	judge("--mute sm_missing");
	for (int port = 7; port <= 9; port++)
		fake_do("unlink leaf1:%d", port);
	sweeps(10, 1);
	assert_status("n[19-20]", UNKNOWN);
}

LOGIC_TEST(a_sweep_that_runs_out_of_time_elsewhere_has_still_seen_them)
{
	six_leaves();
	judge("--sweep-timeout 1 --mad-timeout 0.3 --slow-floor 10");
	fake_do("silence n31 pma");
	sweep();
	assert_true(last_report()->effort.cut_short);
	assert_status("n[2,7]", OK);
	assert_status("n[2,31]", UNKNOWN);
	/* This leaves no time to ask for the subnet manager. */
	fake_do("service leaf6 0.06");
	sweeps(2, 1);
	assert_unknown("n[2,7]", "ran out of time");
}

LOGIC_TEST(no_job_can_start_without_a_subnet_manager)
{
	six_leaves();
	judge("");
	fake_do("sm n15 none");
	fake_do("sm n8 none");
	finds("sm_missing critical");
	assert_status("n[19-20]", CRITICAL);
	assert_status("nobody", UNKNOWN);
}

LOGIC_TEST(a_name_that_matches_nothing_is_unknown)
{
	six_leaves();
	judge("");
	assert_unknown("n[35-37]", "n37 matches no card");
	assert_status("leaf1", UNKNOWN);
	fake_do("unlink n35");
	finds("link_down warning leaf6:5");
	assert_status("n[35-37]", UNKNOWN);
}

LOGIC_TEST(a_muted_fault_of_the_hosts_leaves_the_verdict_good)
{
	six_leaves();
	judge("--mute @n7");
	fake_do("silence n7");
	SWEEP_UNTIL(has(one("ib_collector"), "findings_muted=1"));
	assert_status("n[2,7]", OK);
}

LOGIC_TEST(this_hosts_own_ports_count_only_if_it_is_one_of_them)
{
	six_leaves();
	fake_do("card mlx5_0");
	judge("--source all --expect-ports 2");
	SWEEP_UNTIL(count("ib_finding kind=ports_missing"));
	assert_status("n[1-2]", WARNING);
	assert_status("n[2-3]", OK);
}

LOGIC_TEST(a_job_stands_for_its_hosts)
{
	watch_jobs("1 n[2,7]|01 n[3-4]");
	fake_do("unlink n7");
	finds("link_down warning leaf2:1");
	assert_int_equal(verdict_on(NULL, "1", &reason), IBS_STATUS_WARNING);
	assert_int_equal(verdict_on(NULL, "01", &reason), IBS_STATUS_OK);
	assert_int_equal(verdict_on(NULL, "2", &reason), IBS_STATUS_UNKNOWN);
	assert_contains(reason.text, "jobs has no job 2");
}

LOGIC_TEST(a_job_that_slurm_cannot_show_is_unknown_for_slurms_reason)
{
	six_leaves();
	fake_squeue = (struct fake_command){ NULL, "no controller", 1 };
	judge("--slurm");
	assert_int_equal(verdict_on(NULL, "1", &reason), IBS_STATUS_UNKNOWN);
	assert_contains(reason.text, "squeue failed with \"no controller\"");
	assert_status("n[2-3]", OK);
}

LOGIC_TEST(a_switch_that_hung_before_the_discovery_is_no_all_clear)
{
	six_leaves();
	fake_do("silence spine1");
	judge("");
	assert_unknown("n[2,7]", "leaf1 port 7, leaf2 port 7 may lead");
	assert_status("n[7-12]", OK);
	judge("--mute node_unreachable");
	assert_status("n[2,7]", OK);
}

LOGIC_TEST(hosts_and_leaves_that_hung_before_the_discovery_are_elsewhere)
{
	six_leaves();
	fake_do("silence n3");
	fake_do("silence n9");
	fake_do("silence leaf6");
	judge("");
	assert_status("n[2,7]", OK);
}

static const char *note_on(const char *nodes)
{
	struct ibs_scope scope;

	assert_int_equal(ibs_scope_open(&scope, last_report(), nodes, NULL), 0);
	reason = scope.note;
	ibs_scope_close(&scope);
	return reason.text;
}

LOGIC_TEST(a_host_with_fewer_links_than_its_fellows_is_pointed_out)
{
	six_leaves();
	for (int card = 0; card < 8; card++)
		fake_do("describe n%d gpu%d mlx5_%d", 19 + card, card % 4,
			card / 4);
	fake_do("unlink n20");
	fake_do("describe n25 MT4123 ConnectX6 Mellanox Technologies");
	judge("");
	assert_contains(note_on("gpu[0-3]"),
			"gpu2, gpu1 have fewer than the 2");
	assert_string_equal(note_on("gpu[0,3]"), "");
	assert_string_equal(note_on("gpu0,n[2-3]"), "");
}

LOGIC_TEST(a_job_with_a_mistyped_line_is_not_judged_by_its_other_lines)
{
	watch_jobs("1 n[2-3]|1 n[7-8|2 n[4-5]");
	assert_int_equal(verdict_on(NULL, "1", &reason), IBS_STATUS_UNKNOWN);
	assert_has(one("ib_job"), "job_id=2");
}
