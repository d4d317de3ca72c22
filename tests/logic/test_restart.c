/* With a state folder, a restart is no more than a gap between two sweeps. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chassis.h"
#include "hosts.h"
#include "ports.h"
#include "state.h"

#define UPLINK_DOWN "link_down critical leaf02:5"

static void begin(const char *options)
{
	managed_tree();
	start_with_state(options);
	settle();
}

static void assert_no_event(void)
{
	assert_raised(NONE);
	assert_cleared(NONE);
	assert_notified(NONE);
}

static void run_lines(const char *lines)
{
	char copy[512], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", lines);
	while (rest)
		fake_do("%s", strsep(&rest, ";"));
}

LOGIC_TEST(a_pulled_uplink_is_still_down_after_a_restart)
{
	begin("");
	fake_do("unlink leaf02:5");
	finds(UPLINK_DOWN);

	int64_t since = integer(the_finding(), "since");

	for (int restart = 0; restart < 4; restart++) {
		(restart % 2 ? kill_agent : stop_agent)();
		fake_do("wait 3600");
		start_with_state("");
		sweep();
		assert_findings(UPLINK_DOWN);
		assert_int_equal(integer(the_finding(), "since"), since);
		assert_has(one("ib_fabric"), "links=16 links_down=1");
		sweeps(20, 10);
		assert_no_event();
	}
	/* This is what the state is for. */
	start(" ");
	finds(NONE);
}

LOGIC_TEST(a_cable_that_was_plugged_in_meanwhile_is_cleared_once)
{
	begin("");
	fake_do("unlink leaf02:5");
	finds(UPLINK_DOWN);
	stop_agent();
	fake_do("relink leaf02:5");
	start_with_state("");
	sweeps(20, 10);
	assert_findings(NONE);
	assert_raised(NONE);
	assert_cleared(UPLINK_DOWN);
	sweeps(9, 60);
	assert_notified("cleared " UPLINK_DOWN);
	start_with_state("");
	sweeps(20, 10);
	assert_no_event();
}

LOGIC_TEST(what_breaks_while_the_agent_is_stopped_is_found)
{
	begin("");
	stop_agent();
	fake_do("unlink leaf02:5");
	fake_do("add leaf01:3 symbol_errors=12");
	fake_do("design leaf01:2 4 EDR");
	fake_do("wait 100");
	start_with_state("");
	finds(UPLINK_DOWN, "link_errors warning leaf01:3",
	      "link_degraded warning leaf01:2");
	assert_has(one("ib_finding kind=link_errors"), "value=12");
}

static const struct {
	const char *fault, *cure, *finding;
} faults[] = {
	{ "unlink leaf02:2", "relink leaf02:2", HOST_DOWN },
	{ "train leaf02:2 1 HDR", "train leaf02:2 4 HDR",
	  "link_degraded warning leaf02:2" },
	{ "hold leaf02:2 Init", "hold leaf02:2 none;route",
	  "port_not_active warning leaf02:2" },
	{ "rate leaf01:3 rcv_errors=1", "rate leaf01:3 rcv_errors=0",
	  "link_errors critical leaf01:3" },
	{ "rate leaf01:3 xmit_packets=1e6 xmit_discards=20",
	  "rate leaf01:3 xmit_discards=0", "packet_loss warning leaf01:3" },
	{ "set node0006 vl15_dropped=65535", "set node0006 vl15_dropped=0",
	  "counter_saturated warning node0006:1" },
	{ "silence node0006", "revive node0006",
	  "node_unreachable warning node0006:1" },
	{ "silence leaf02", "revive leaf02",
	  "node_unreachable critical leaf02" },
	{ "unlink spine02:1;unlink spine02:2;unlink spine02:3;unlink spine02:4",
	  "relink spine02:1;relink spine02:2;relink spine02:3;relink spine02:4",
	  "node_unreachable critical spine02" },
	{ "service node0006 0.05", "service node0006 0.0002",
	  "slow_response warning node0006:1" },
	{ "sm leaf01 none;sm node0001 none",
	  "sm leaf01 standby;sm node0001 master", "sm_missing critical" },
	{ "sm leaf01 none", "sm leaf01 standby",
	  "sm_no_standby info node0001:1" },
	{ "sm node0001 stalled", "sm node0001 master",
	  "sm_stalled warning node0001:1" },
	{ "traffic leaf02:1 6e10;rate leaf02:1 xmit_wait=1.8e9",
	  "rate leaf02:1 xmit_wait=0", "slow_receiver warning node0005:1" },
	{ "device gone", "device back", BLIND },
};

/* With no hold, a rule that is wrong for one sweep makes an event. */
LOGIC_TEST(no_finding_notices_a_restart)
{
	const char *options = "--hold 0";

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++, new_world()) {
		const char *finding = faults[i].finding;

		begin(options);
		run_lines(faults[i].fault);
		sweeps(25, 10);
		assert_findings(finding);

		int64_t since = integer(the_finding(), "since");

		for (int gap = 1; gap <= 400; gap *= 20) {
			start_with_state(options);
			sweeps(1, gap);
			sweeps(gap % 7, 10);
			assert_findings(finding);
			assert_no_event();
			assert_int_equal(integer(the_finding(), "since"),
					 since);
		}
		stop_agent();
		run_lines(faults[i].cure);
		start_with_state(options);
		sweeps(50, 10);
		assert_findings(NONE);
		assert_count_in(CLEARED, finding, 1);
		assert_count_in(NOTIFIED, "raised", 0);
	}
}

LOGIC_TEST(totals_survive_a_clear_and_a_restart)
{
	FOR_CASES (kind, NARROW_ERRORS, WIDE_ERRORS) {
		managed_tree();
		fake_do("capabilities leaf01 %s", *kind);
		start_with_state("");
		settle();
		fake_do("add leaf01:3 symbol_errors=500 xmit_data=1000");
		sweep();
		fake_do("reboot leaf01");
		sweep();
		kill_agent();
		fake_do("add leaf01:3 symbol_errors=7");
		start_with_state("");
		sweep();
		/* No rate: only the wall clock knows how long it was away. */
		assert_has(port_at("leaf01:3"),
			   "symbol_errors=507 xmit_bytes=4000 !xmit_bps");
		stop_agent();
		fake_do("reboot leaf01");
		fake_do("add leaf01:3 symbol_errors=2");
		start_with_state("");
		sweeps(2, 1);
		assert_has(port_at("leaf01:3"), "symbol_errors=509 xmit_bps=0");
	}
}

LOGIC_TEST(a_dead_wide_counter_counts_nothing_twice)
{
	managed_tree();
	fake_do("connectx7 node0003");
	start_with_state("");
	for (int round = 1; round <= 3; round++) {
		sweep();
		fake_do("add node0003 symbol_errors=10");
		sweep();
		fake_do("clear node0003 both symbol_errors");
		sweep();
		fake_do("add node0003 symbol_errors=1");
		start_with_state("");
		sweep();
		assert_has(port_at("node0003"), "symbol_errors=%d", 11 * round);
	}
}

LOGIC_TEST(flaps_add_up_across_restarts_and_then_age)
{
	begin("");
	for (int flap = 0; flap < 3; flap++) {
		assert_findings(NONE);
		fake_do("add leaf02:5 link_downs=1");
		sweeps(3, 20);
		start_with_state("");
		sweep();
	}
	assert_findings("link_flapping critical leaf02:5");
	stop_agent();
	fake_do("wait 700");
	start_with_state("");
	sweep();
	assert_findings(NONE);
}

LOGIC_TEST(a_down_link_is_forgotten_in_time_across_restarts)
{
	begin("--forget 1h");
	fake_do("unlink leaf02:2");
	finds(HOST_DOWN);
	for (int i = 0; i < 5; i++) {
		start_with_state("--forget 1h");
		sweeps(1, 700);
		assert_findings(HOST_DOWN);
	}
	start_with_state("--forget 1h");
	sweeps(5, 100);
	assert_findings(NONE);
	assert_has(one("ib_fabric"), "links=15");
}

LOGIC_TEST(a_master_that_changed_meanwhile_is_told)
{
	begin("");
	stop_agent();
	fake_do("sm node0001 standby");
	fake_do("sm leaf01 master");
	start_with_state("");
	settle();
	assert_raised("sm_changed warning leaf01");
}

LOGIC_TEST(a_plan_saved_meanwhile_decides_which_down_links_count)
{
	const char *options = "--expected-topology plan --hold 0";

	managed_tree();
	fake_do("unlink leaf02:2");
	fake_do("save plan");
	fake_do("relink leaf02:2");
	start_with_state(options);
	settle();
	fake_do("unlink leaf02:2");
	finds(HOST_DOWN);
	start_with_state(options);
	finds(HOST_DOWN);
	stop_agent();
	fake_do("unlink leaf02:3");
	fake_do("save plan");
	fake_do("relink leaf02:3");
	start_with_state(options);
	finds("link_unexpected info leaf02:3");
}

LOGIC_TEST(a_run_with_a_plan_does_not_make_the_next_forget_a_fault)
{
	static const char *const cases[][2] = {
		{ "leaf02:2", HOST_DOWN },
		{ "spine02", "node_unreachable critical spine02" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); new_world(), i++) {
		managed_tree();
		fake_do("save plan");
		start_with_state("--hold 0");
		settle();
		fake_do("unlink %s", cases[i][0]);
		finds(cases[i][1]);
		start_with_state("--hold 0 --expected-topology plan");
		finds(cases[i][1]);
		start_with_state("--hold 0");
		finds(cases[i][1]);
		assert_raised(NONE);
		assert_cleared(NONE);
	}
}

LOGIC_TEST(a_plan_that_is_read_again_leaves_a_dead_host_its_name)
{
	managed_tree();
	fake_do("save plan");
	fake_do("describe node0006 login1");
	judge("--expected-topology plan");
	fake_do("unlink leaf02:2");
	finds(HOST_DOWN);
	fake_do("describe node0006 node0006");
	fake_do("save plan design");
	settle();
	assert_logged("read plan again", 1);
	assert_has(the_finding(), "peer=login1");
	assert_cleared(NONE);
}

LOGIC_TEST(a_cable_of_planes_keeps_its_finding)
{
	build_chassis_tree(4, 0);
	fake_do("unlink leaf2/U1:3");
	start_with_state("");
	sweeps(10, 10);
	fake_do("relink leaf2/U1:3");
	sweeps(10, 10);
	each_plane("unlink leaf2/U#:3");
	sweeps(10, 10);
	assert_count_in(ACTIVE, "link_down critical", 1);
	start_with_state("");
	sweeps(20, 10);
	assert_count_in(ACTIVE, "", 1);
	assert_no_event();
}

LOGIC_TEST(the_state_outlasts_runs_that_never_saw_the_fabric)
{
	begin("");
	fake_do("unlink leaf02:5");
	finds(UPLINK_DOWN);
	fake_do("device gone");
	for (int run = 0; run < 2; run++) {
		start_with_state("");
		sweeps(10, 10);
		assert_findings(BLIND, UPLINK_DOWN);
	}
	fake_do("device back");
	start_with_state("");
	sweeps(20, 10);
	assert_findings(UPLINK_DOWN);
	assert_raised(NONE);
}

LOGIC_TEST(a_restart_while_our_own_link_is_down_pages_nobody_again)
{
	begin("");
	fake_do("unlink leaf01:1");
	sweeps(10, 10);
	assert_findings("link_down warning leaf01:1");
	start_with_state("");
	sweeps(10, 10);
	assert_findings("link_down warning leaf01:1");
	assert_no_event();
	fake_do("relink leaf01:1");
	sweeps(20, 10);
	assert_findings(NONE);
	assert_raised(NONE);
}

LOGIC_TEST(a_host_keeps_its_findings_and_totals_by_card)
{
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", 2, 0);
	fake_do("sysfs mlx5_1/ports/1/hw_counters/out_of_buffer 70");
	fake_do("sysfs mlx5_1/ports/1/counters/VL15_dropped 9");
	start_with_state(HOST);
	settle();
	set_up("mlx5_0", false);
	finds("link_down warning mlx5_0:1");
	stop_agent();
	fake_do("sysfs mlx5_1/ports/1/hw_counters/out_of_buffer 2");
	fake_do("sysfs mlx5_1/ports/1/counters/VL15_dropped 1");
	fake_do("rename-card mlx5_1 ibp2s0");
	add_card("mlx4_0", 3, 0);
	start_with_state(HOST);
	finds("link_down warning mlx5_0:1");
	assert_no_event();
	assert_has(one("ib_hca device=ibp2s0"), "vl15_dropped=10");
	assert_int_equal(
		integer(one("ib_hca_hw device=ibp2s0"), "out_of_buffer"), 72);
	assert_has(one("ib_hca device=mlx4_0"), "vl15_dropped=0");

	start_with_state(HOST "--exclude mlx5_0");
	sweeps(10, 10);
	assert_findings(NONE);
	assert_logged("W! ", 0);
}

/* The fake's clock began 1,000 s before its first sweep. */
LOGIC_TEST(a_host_that_boots_has_time_for_its_links)
{
	FOR_CASES (outcome, "comes up", "stays down") {
		add_card("mlx5_0", 1, 0);
		start_with_state(HOST);
		settle();
		stop_agent();
		move_saved_time(HOST_STATE, "unix_ms", -100000000);
		change_boot_id(HOST_STATE);
		set_up("mlx5_0", false);
		start_with_state(HOST);
		sweeps(9, 10);
		assert_no_event();
		set_up("mlx5_0", **outcome == 'c');
		fake_do("sysfs mlx5_0/ports/1/counters/symbol_error 4");
		sweeps(9, 10);
		assert_raised(**outcome == 'c' ? NONE :
						 "link_down warning mlx5_0:1");
	}
}
