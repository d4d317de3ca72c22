/* One trouble is one alarm: the limit, superseded findings, and mutes. */
#include "paging.h"
#include "state.h"

#define ERRORS "link_errors warning leaf02:2"
#define TRUNK "link_down critical leaf02:7"
#define DEAD_LEAF "node_unreachable critical leaf02"
#define HELD "raised notifications_held warning"

static void pull_and_plug(const char *place, unsigned down_s, unsigned up_s,
			  unsigned interval)
{
	fake_do("unlink %s", place);
	pass(down_s, interval);
	fake_do("relink %s", place);
	pass(up_s, interval);
}

static void mute(const char *lines)
{
	fake_do("file mutes %s", lines);
	pass(30, 10);
}

LOGIC_TEST(what_the_limit_held_back_is_sent_later_worst_first)
{
	watch_tree("--max-notifications 1");
	fake_do("unlink leaf01:5");
	sweep();
	fake_do("add leaf02:2 rcv_errors=5");
	sweep();
	fake_do("unlink leaf02:7");
	pass(50, 1);
	assert_notified("raised link_down critical leaf01:5", HELD);
	pass(20, 1);
	assert_count_in(NOTIFIED, TRUNK, 1);
	assert_count_in(NOTIFIED, ERRORS, 0);
	pass(200, 1);
	/* The second counts the trunk, which came after the first. */
	assert_notified("raised link_down critical leaf01:5", "raised " TRUNK,
			"raised " ERRORS, HELD, HELD);
	assert_count_in(RAISED, "link_", 3);
}

LOGIC_TEST(a_storm_of_host_links_does_not_hide_the_next_fault)
{
	fake_do("tree 64 16");
	give_managers();
	watch("");
	for (unsigned n = 20; n < 45; n++)
		fake_do("unlink node%04u", n);
	pass(20, 10);
	fake_do("add leaf02:2 rcv_errors=5");
	pass(20, 10);
	assert_notified(WAVE, "raised " ERRORS);
}

LOGIC_TEST(a_long_storm_is_counted_once_and_sent_in_full)
{
	fake_do("tree 64 16");
	give_managers();
	watch("");
	for (unsigned n = 2; n < 52; n++)
		fake_do("add node%04u rcv_errors=5", n);
	for (unsigned sent = 20; sent <= 60; sent += 20) {
		pass(60, 10);
		assert_count_in(NOTIFIED, "raised link_errors",
				IBS_MIN(sent, 50));
	}
	pass(600, 10);
	assert_count_in(NOTIFIED, HELD, 1);
	assert_count_in(NOTIFIED, "cleared", 50);
	assert_count_in(RAISED, "link_errors", 50);
}

LOGIC_TEST(what_ended_while_it_was_held_back_is_never_sent)
{
	watch_tree("--max-notifications 1 --hold 0");
	fake_do("unlink leaf01:5");
	sweep();
	pull_and_plug("leaf02:7", 5, 200, 5);
	assert_cleared(TRUNK);
	assert_notified("raised link_down critical leaf01:5", HELD);
}

LOGIC_TEST(a_limit_of_0_sends_nothing)
{
	watch_tree("--max-notifications 0");
	pull_and_plug("leaf02:7", 200, 200, 10);
	assert_raised(TRUNK, "notifications_held warning");
	assert_notified(NONE);
}

LOGIC_TEST(the_latest_change_of_master_is_sent_late)
{
	watch_tree("--max-notifications 1");
	fake_do("unlink leaf01:5");
	fake_do("sm node0001 standby");
	fake_do("sm leaf01 master");
	pass(10, 1);
	fake_do("sm leaf01 standby");
	fake_do("sm node0001 master");
	pass(300, 1);
	assert_count_in(RAISED, "sm_changed", 2);
	assert_count_in(NOTIFIED, "sm_changed", 1);
	assert_count_in(NOTIFIED, "sm_changed warning node0001", 1);
}

LOGIC_TEST(the_work_of_replacing_a_cable_does_not_page_again)
{
	/* Tries within the hold time of each other, and further apart. */
	for (unsigned up_s = 20; up_s <= 200; up_s += 180) {
		FOR_INTERVALS(interval)
		{
			watch_tree("");
			fake_do("rate leaf02:2 rcv_errors=0.1");
			pass(120, interval);
			fake_do("rate leaf02:2 rcv_errors=0");
			for (int i = 0; i < 4; i++)
				pull_and_plug("leaf02:2", 90, up_s, interval);
			assert_notified("raised " ERRORS);
			pass(1200, IBS_MAX(interval, 10));
			assert_notified("raised " ERRORS, "cleared " ERRORS);
			assert_int_equal(last_report()->findings.count, 0);
		}
	}
}

LOGIC_TEST(a_trunk_that_is_pulled_pages_once_more_as_that_is_worse)
{
	watch_tree("");
	fake_do("add leaf02:7 rcv_errors=5");
	pass(60, 10);
	for (int i = 0; i < 4; i++)
		pull_and_plug("leaf02:7", 90, 120, 10);
	assert_count_in(NOTIFIED, "", 2);
	pass(1200, 10);
	assert_notified("raised link_errors warning leaf02:7", "raised " TRUNK,
			"cleared link_errors warning leaf02:7",
			"cleared " TRUNK);

	/* The next fault is a new one. */
	fake_do("unlink leaf02:7");
	sweep();
	assert_count_in(NOTIFIED, "raised " TRUNK, 2);
}

LOGIC_TEST(the_late_all_clear_reads_as_one)
{
	watch_tree("--hold 0 --error-window 5 --critical-ber 1e-6");
	fake_do("add leaf02:2 rcv_errors=5");
	sweep();
	pull_and_plug("leaf02:2", 30, 0, 1);
	SWEEP_UNTIL(count("notification"));
	assert_has(one("notification"), "kind=link_errors action=cleared");
	assert_contains(text(one("notification"), "message"), "Cleared: ");
	assert_cleared(ERRORS, HOST_DOWN);
}

LOGIC_TEST(a_lasting_lesser_fault_does_not_hide_the_next_outage)
{
	watch_tree("");
	fake_do("train leaf02:7 1 HDR");
	pass(120, 10);
	for (int i = 0; i < 2; i++) {
		pull_and_plug("leaf02:7", 90, 0, 10);
		fake_do("train leaf02:7 1 HDR");
		pass(1200, 10);
	}
	assert_notified("raised link_degraded warning leaf02:7",
			"raised " TRUNK, "cleared " TRUNK, "raised " TRUNK,
			"cleared " TRUNK);
}

LOGIC_TEST(a_full_counter_does_not_excuse_a_link_that_goes_down)
{
	watch_tree("");
	fake_do("set node0006 vl15_dropped=65535");
	pass(600, 10);
	assert_notified("raised counter_saturated warning node0006:1");
	fake_do("unlink leaf02:2");
	pass(30, 10);
	assert_notified("raised counter_saturated warning node0006:1",
			"raised " HOST_DOWN);
}

LOGIC_TEST(a_severity_that_swings_pages_only_when_it_is_the_worst_yet)
{
	watch_tree("");
	fake_do("rate leaf02:2 rcv_errors=0.1");
	pass(60, 10);

	int64_t since = integer(the_finding(), "since");

	for (int i = 0; i < 2; i++) {
		fake_do("add leaf02:2 rcv_errors=5000");
		pass(600, 10);
	}
	assert_count_in(RAISED, "link_errors", 5);
	assert_int_equal(integer(the_finding(), "since"), since);
	assert_notified("raised " ERRORS,
			"raised link_errors critical leaf02:2");
}

LOGIC_TEST(a_switch_that_dies_link_by_link_is_one_alarm)
{
	watch_tree("");
	fake_do("unlink leaf02:7");
	sweeps(1, 10);
	fake_do("unlink leaf02");
	pass(600, 10);
	assert_findings(DEAD_LEAF);
	assert_notified("raised " TRUNK);
	fake_do("relink leaf02");
	pass(900, 10);
	assert_notified("raised " TRUNK, "cleared " TRUNK);
}

LOGIC_TEST(an_old_fault_of_a_link_does_not_excuse_its_switch)
{
	watch_tree("");
	fake_do("unlink leaf02:7");
	pass(3600, 60);
	fake_do("unlink leaf02");
	pass(600, 10);
	fake_do("relink leaf02");
	fake_do("unlink leaf02:7");
	pass(900, 10);
	assert_findings(TRUNK);
	assert_notified("raised " TRUNK, "raised " DEAD_LEAF,
			"cleared " DEAD_LEAF);
}

LOGIC_TEST(a_switch_that_restarts_again_and_again_pages_once)
{
	FOR_INTERVALS(interval)
	{
		watch_tree("");
		for (int i = 0; i < 3; i++)
			pull_and_plug("leaf02", 60, 120, interval);
		assert_notified("raised " DEAD_LEAF);
		pass(1500, IBS_MAX(interval, 10));
		assert_notified("raised " DEAD_LEAF, "cleared " DEAD_LEAF);
	}
}

LOGIC_TEST(a_new_name_is_the_same_alarm)
{
	watch_tree("--rediscover 30");
	fake_do("unlink leaf02:7");
	pass(60, 10);
	fake_do("describe leaf02 edge");
	pass(900, 10);
	assert_findings("link_down critical edge:7");
	assert_notified("raised " TRUNK);
	fake_do("relink leaf02:7");
	pass(900, 10);
	assert_notified("raised " TRUNK, "cleared " TRUNK);
}

LOGIC_TEST(an_alarm_stays_open_across_a_restart)
{
	watch_tree("--state-dir state");
	fake_do("add leaf02:2 rcv_errors=5");
	pass(60, 10);
	pull_and_plug("leaf02:2", 90, 120, 10);
	watch("--state-dir state");
	pull_and_plug("leaf02:2", 90, 120, 10);
	assert_notified(NONE);
	pass(1200, 10);
	assert_notified("cleared " ERRORS);
}

LOGIC_TEST(muting_and_unmuting_what_was_reported_sends_nothing)
{
	fake_do("file mutes # none");
	watch_tree("--mute-file mutes");
	fake_do("unlink leaf02:7");
	sweep();
	mute("link_down");
	assert_findings(NONE);
	mute("# none");
	assert_findings(TRUNK);
	assert_raised(TRUNK);
	assert_cleared(NONE);
	assert_notified("raised " TRUNK);

	mute("link_down");
	fake_do("relink leaf02:7");
	SWEEP_UNTIL(count("ib_finding"));
	assert_has(the_finding(), "active=0");
	assert_cleared(TRUNK);
	pass(LINGER_S, 10);
	assert_notified("raised " TRUNK, "cleared " TRUNK);
}

LOGIC_TEST(what_was_raised_while_muted_is_reported_when_unmuted)
{
	fake_do("file mutes link_down");
	watch_tree("--mute-file mutes");
	pull_and_plug("leaf01:5", 30, 120, 10);
	fake_do("unlink leaf02:7");
	fake_do("unlink leaf02:2");
	pass(120, 10);
	assert_raised(NONE);
	mute("# none");
	assert_raised(TRUNK, HOST_DOWN);
	assert_cleared(NONE);
	assert_notified("raised " TRUNK, "raised " HOST_DOWN);
}

LOGIC_TEST(a_link_that_fails_again_soon_is_the_same_alarm)
{
	watch_tree("");
	for (int i = 0; i < 2; i++)
		pull_and_plug("leaf02:7", 90, 400, 10);
	assert_cleared(TRUNK, TRUNK);
	assert_notified("raised " TRUNK);
	pass(LINGER_S, 10);
	assert_notified("raised " TRUNK, "cleared " TRUNK);
	pull_and_plug("leaf02:7", 90, 0, 10);
	assert_count_in(NOTIFIED, "raised " TRUNK, 2);
}

LOGIC_TEST(a_link_that_comes_back_faulty_is_the_same_alarm)
{
	static const char *const faults[][2] = {
		{ "train leaf02:7 1 HDR", "link_degraded warning leaf02:7" },
		{ "rate leaf02:7 rcv_errors=0.1",
		  "link_errors warning leaf02:7" },
		{ "hold leaf02:7 Init", "port_not_active warning leaf02:7" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++, new_world()) {
		watch_tree("--init-grace 120");
		pull_and_plug("leaf02:7", 30, 0, 10);
		fake_do("%s", faults[i][0]);
		for (int n = 0; n < 20; n++) {
			sweeps(1, 10);
			assert_count_in(ACTIVE, "", 1);
		}
		assert_findings(faults[i][1]);
		assert_notified("raised " TRUNK);
	}
}

LOGIC_TEST(the_reboot_of_a_host_that_hung_does_not_page_again)
{
	watch_tree("");
	fake_do("silence node0006");
	pass(120, 10);
	fake_do("revive node0006");
	pass(120, 10);
	pull_and_plug("leaf02:2", 90, 30, 10);
	assert_count_in(RAISED, HOST_DOWN, 1);
	assert_notified("raised node_unreachable warning node0006:1");
}

LOGIC_TEST(discards_that_fill_their_counter_do_not_page_again)
{
	watch_tree("");
	fake_do("flow node0006 0.1 0");
	fake_do("rate node0006 xmit_discards=500");
	pass(900, 10);
	assert_findings("counter_saturated warning node0006:1");
	assert_notified("raised packet_loss warning node0006:1");
}

LOGIC_TEST(blindness_and_the_restarts_of_our_switch_are_one_alarm)
{
	managed_tree();
	fake_do("unlink leaf01");
	watch("");
	fake_do("relink leaf01");
	pass(120, 10);
	for (int i = 0; i < 6; i++) {
		fake_do("reboot leaf01");
		pull_and_plug("leaf01", 50, 100, 10);
	}
	assert_count_in(RAISED, "switch_restarting", 1);
	assert_notified("raised " BLIND);
	pass(1800, 60);
	assert_notified("raised " BLIND, "cleared " BLIND);
}

LOGIC_TEST(what_is_sent_after_all_is_not_counted_as_held_back)
{
	watch_tree("--max-notifications 3");
	for (unsigned n = 2; n <= 6; n++) {
		fake_do("add node%04u rcv_errors=5", n);
		sweeps(1, 10);
	}
	pass(120, 10);
	assert_count_in(NOTIFIED, "raised link_errors", 5);
	assert_count_in(NOTIFIED, HELD, 1);
}

LOGIC_TEST(a_start_while_our_switch_restarts_does_not_page_again)
{
	watch_tree("--state-dir state");
	for (int i = 0; i < 3; i++) {
		fake_do("reboot leaf01");
		pull_and_plug("leaf01", 50, 100, 10);
	}
	assert_count_in(NOTIFIED, "raised switch_restarting", 1);
	fake_do("unlink leaf01");
	start("--state-dir state");
	pass(30, 10);
	assert_raised(BLIND);
	assert_notified(NONE);
}

LOGIC_TEST(a_trunk_that_still_errs_between_tries_does_not_page_again)
{
	watch_tree("");
	fake_do("rate leaf02:7 rcv_errors=0.1");
	pass(60, 10);
	for (int i = 0; i < 3; i++)
		pull_and_plug("leaf02:7", 20, 180, 10);
	assert_notified("raised link_errors warning leaf02:7", "raised " TRUNK);
}

LOGIC_TEST(discards_that_show_again_after_a_clear_do_not_page_again)
{
	watch_tree("--state-dir state");
	stop_agent();
	fake_do("flow node0006 0.1 0");
	fake_do("rate node0006 xmit_discards=500");
	fake_do("wait 1200");
	start_with_state("");
	pass(180, 60);
	assert_findings("counter_saturated warning node0006:1");
	fake_do("clear node0006 both xmit_discards");
	for (int i = 0; i < 4; i++) {
		sweeps(1, i ? 10 : 60);
		assert_count_in(ACTIVE, "", 1);
	}
	assert_findings("packet_loss warning node0006:1");
	assert_notified("raised counter_saturated warning node0006:1");
}

LOGIC_TEST(clearing_a_full_counter_of_overruns_is_no_cure)
{
	watch_tree("--error-threshold 10");
	fake_do("rate node0006 buffer_overruns=0.05");
	pass(900, 60);
	fake_do("clear node0006 both buffer_overruns");
	pass(900, 60);
	assert_notified("raised link_errors warning node0006:1");
}

LOGIC_TEST(retraining_while_the_agent_is_blind_is_retraining)
{
	watch_tree("");
	fake_do("device denied");
	fake_do("rate leaf02:2 link_recoveries=5");
	pass(1800, 60);
	fake_do("device back");
	pass(300, 60);
	assert_findings("link_retraining warning leaf02:2");
}
