/* ib_alarm, which pages those who alert on a database. */
#include <stdio.h>

#include "paging.h"
#include "state.h"

#define ERRORS "ib_alarm kind=link_errors node=leaf02 port=2"

/* In every sweep of this time, it is open and there is no other. */
static void stays_alone(const char *alarm, unsigned seconds)
{
	for (unsigned passed = 0; passed < seconds; passed += 10) {
		sweeps(1, 10);
		assert_int_equal(count("ib_alarm"), 1);
		assert_int_equal(count("%s open=1", alarm), 1);
	}
}

/* It ends in the sweep of its all-clear, and then has no record. */
static void closes(const char *alarm)
{
	for (int i = 0; i < 150 && !count_in(NOTIFIED, "cleared"); i++) {
		assert_int_equal(count("%s open=1", alarm), 1);
		sweeps(1, 10);
	}
	assert_contains(text(one("%s open=0", alarm), "message"), "Cleared: ");
	sweep();
	assert_int_equal(count("ib_alarm"), 0);
}

LOGIC_TEST(a_repair_is_one_series_without_a_gap)
{
	watch_tree("--state-dir state");
	fake_do("add leaf02:2 rcv_errors=5");
	pass(30, 10);
	for (int i = 0; i < 4; i++) {
		fake_do("unlink leaf02:2");
		stays_alone(ERRORS " severity=warning", 90);
		start_with_state("");
		fake_do("relink leaf02:2");
		stays_alone(ERRORS " severity=warning", 200);
	}
	closes(ERRORS " severity=warning");
}

LOGIC_TEST(an_alarm_keeps_the_worst_severity_that_was_sent)
{
	watch_tree("--state-dir state");
	fake_do("rate leaf02:2 rcv_errors=0.1");
	pass(60, 10);
	fake_do("add leaf02:2 rcv_errors=5000");
	SWEEP_UNTIL(count(ERRORS " severity=critical open=1"));
	assert_int_equal(count(ERRORS " severity=warning open=0"), 1);
	stays_alone(ERRORS " severity=critical", 600);
	assert_has(the_finding(), "severity=warning");
	start_with_state("");
	fake_do("rate leaf02:2 rcv_errors=0");
	stays_alone(ERRORS " severity=critical", 60);
	closes(ERRORS " severity=critical");
}

LOGIC_TEST(a_worse_kind_does_not_lend_its_severity)
{
	watch_tree("");
	fake_do("rate leaf02:7 rcv_errors=0.1");
	pass(60, 10);
	fake_do("unlink leaf02:7");
	pass(90, 10);
	fake_do("relink leaf02:7");
	pass(120, 10);
	assert_findings("link_errors warning leaf02:7");
	assert_has(one("ib_alarm kind=link_errors"), "severity=warning open=1");
}

LOGIC_TEST(a_renamed_peer_ends_the_old_series)
{
	watch_tree("--rediscover 30");
	fake_do("rate leaf02:2 rcv_errors=0.1");
	pass(60, 10);
	fake_do("describe node0006 gpu06");
	SWEEP_UNTIL(count(ERRORS " peer=gpu06 open=1"));
	assert_int_equal(count(ERRORS " peer=node0006 open=0"), 1);
	stays_alone(ERRORS " peer=gpu06", 60);
	assert_notified("raised link_errors warning leaf02:2");
}

LOGIC_TEST(a_mute_neither_ends_an_alarm_nor_lets_one_begin)
{
	fake_do("file mutes # none");
	watch_tree("--mute-file mutes");
	fake_do("unlink leaf02:7");
	sweep();
	fake_do("file mutes link_down");
	stays_alone("ib_alarm port=7", 60);
	assert_findings(NONE);
	fake_do("unlink leaf01:5");
	stays_alone("ib_alarm port=7", 60);
	fake_do("relink leaf02:7");
	closes("ib_alarm port=7");
}

LOGIC_TEST(a_wave_opens_an_alarm_only_for_the_host_that_it_leaves_behind)
{
	fake_do("tree 64 16");
	give_managers();
	watch("");
	for (unsigned n = 2; n <= 61; n++)
		fake_do("unlink node%04u", n);
	pass(120, 10);
	assert_int_equal(count("ib_finding"), 60);
	assert_int_equal(count("ib_alarm"), 0);
	for (unsigned n = 2; n <= 60; n++)
		fake_do("relink node%04u", n);
	pass(400, 10);
	stays_alone("ib_alarm kind=link_down peer=node0061", 600);
}

LOGIC_TEST(a_switch_that_keeps_restarting_has_one_alarm)
{
	watch_tree("");
	for (int i = 0; i < 3; i++) {
		fake_do("unlink leaf02");
		pass(30, 10);
		fake_do("relink leaf02");
		pass(120, 10);
	}
	assert_findings("switch_restarting critical leaf02");
	stays_alone("ib_alarm node=leaf02 severity=critical", 60);
	closes("ib_alarm node=leaf02 severity=critical");
}

#define CABLE                                                            \
	"ib_alarm kind=cable_fault severity=warning node=leaf02 port=2 " \
	"node_type=switch peer=node0006 peer_port=1"

LOGIC_TEST(by_cable_it_has_the_same_tags_however_it_was_met)
{
	for (const char *const *fault =
		     LIST("add node0006 rcv_errors=5",
			  "add leaf02:2 rcv_errors=5", "unlink node0006");
	     *fault; fault++, new_world()) {
		watch_tree("--alarm-by-cable");
		fake_do("%s", *fault);
		pass(30, 10);
		assert_int_equal(count("ib_finding kind=cable_fault"), 0);
		assert_int_equal(count("ib_finding"), 1);
		stays_alone(CABLE, 20);
		fake_do("relink node0006");
		closes(CABLE);
	}
}

LOGIC_TEST(by_cable_switches_have_one_order_and_a_node_keeps_its_kind)
{
	const char *ends[] = { "leaf01:5", "spine01:1" };
	char first[32] = "";

	for (int i = 0; i < 2; i++, new_world()) {
		watch_tree("--alarm-by-cable");
		fake_do("add %s rcv_errors=5", ends[i]);
		fake_do("silence node0006");
		pass(50, 10);

		const char *node =
			text(one("ib_alarm kind=cable_fault"), "node");

		if (!i)
			snprintf(first, sizeof(first), "%s", node);
		assert_string_equal(node, first);
		assert_has(one("ib_alarm kind=node_unreachable"),
			   "node=node0006");
	}
}
