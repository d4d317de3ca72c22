/* Restarts that take long, that follow a boot, or that the wall clock hides. */
#include "hosts.h"
#include "ports.h"
#include "state.h"

#define DAY_S 86400
#define UPLINK_DOWN "link_down critical leaf02:5"

/* The agent is stopped for a day, in which one port counts @amounts. */
static void count_for_a_day(const char *options, const char *amounts)
{
	managed_tree();
	start_with_state(options);
	settle();
	stop_agent();
	fake_do("add leaf02:2 %s", amounts);
	fake_do("wait %d", DAY_S);
}

LOGIC_TEST(errors_of_a_day_are_not_taken_for_those_of_the_window)
{
	count_for_a_day("", "symbol_errors=100");
	start_with_state("");
	sweeps(2, 10);
	assert_says("100 symbol errors in 24 hours");
	fake_do("add leaf02:2 rcv_errors=1");
	sweeps(2, 10);
	assert_says("1 receive error in 5 minutes");
	assert_raised("link_errors warning leaf02:2");
}

LOGIC_TEST(a_day_of_critical_errors_keeps_its_share_of_the_window)
{
	count_for_a_day("", "symbol_errors=57600");
	start_with_state("");
	sweeps(2, 10);
	fake_do("add leaf02:2 symbol_errors=7");
	sweeps(2, 10);
	assert_near(the_finding(), "value", 200 + 7, 1);
	assert_raised("link_errors critical leaf02:2");
}

LOGIC_TEST(counts_of_a_day_do_not_reach_a_threshold_for_the_window)
{
	FOR_CASES (counter, "symbol_errors", "buffer_overruns",
		   "link_recoveries") {
		count_for_a_day("", "vl15_dropped=0");
		fake_do("add leaf02:2 %s=12", *counter);
		start_with_state("--error-threshold 10");
		sweeps(2, 10);
		fake_do("add leaf02:2 %s=1", *counter);
		sweeps(2, 10);
		assert_raised(NONE);
	}
}

LOGIC_TEST(a_clock_that_was_set_back_does_not_shorten_the_gap)
{
	FOR_CASES (boot_id, "same", "none") {
		count_for_a_day("", "symbol_errors=100");
		fake_do("add leaf02:3 link_downs=4");
		move_saved_time(FABRIC_STATE, "unix_ms", 2 * DAY_S);
		if (**boot_id == 'n')
			remove_boot_id(FABRIC_STATE);
		start_with_state("");
		sweeps(2, 10);
		assert_findings("link_errors warning leaf02:2");
		assert_says("100 symbol errors in 24 hours");
	}
}

static void stop_with_a_link_down(void)
{
	managed_tree();
	start_with_state("");
	settle();
	fake_do("unlink leaf02:5");
	finds(UPLINK_DOWN);
	stop_agent();
}

LOGIC_TEST(a_clock_that_was_set_forward_gives_no_all_clear)
{
	stop_with_a_link_down();
	move_saved_time(FABRIC_STATE, "unix_ms", -30 * DAY_S);
	start_with_state("");
	sweeps(10, 10);
	assert_findings(UPLINK_DOWN);
	assert_cleared(NONE);
}

LOGIC_TEST(without_the_same_boot_id_the_wall_clock_measures_the_gap)
{
	FOR_CASES (boot_id, "other", "none") {
		stop_with_a_link_down();
		move_saved_time(FABRIC_STATE, "unix_ms", -30 * DAY_S);
		(**boot_id == 'o' ? change_boot_id :
				    remove_boot_id)(FABRIC_STATE);
		start_with_state("");
		sweeps(10, 10);
		assert_cleared(UPLINK_DOWN);
	}
}

/* It has a boot id of its own, and the uptime of its host. */
LOGIC_TEST(a_container_that_restarts_gives_no_all_clear)
{
	fake_do("wait %d", 30 * DAY_S);
	stop_with_a_link_down();
	change_boot_id(FABRIC_STATE);
	start_with_state("");
	sweeps(10, 10);
	assert_findings(UPLINK_DOWN);
	assert_cleared(NONE);
}

static void stop_with_a_card(void)
{
	add_card("mlx5_0", 1, 0);
	start_with_state(HOST);
	settle();
	stop_agent();
}

static void assert_link_gets_time_to_boot(void)
{
	set_up("mlx5_0", false);
	start_with_state(HOST);
	sweeps(9, 10);
	assert_raised(NONE);
	sweeps(9, 10);
	assert_raised("link_down warning mlx5_0:1");
}

LOGIC_TEST(a_clock_that_was_set_back_does_not_hide_a_boot)
{
	FOR_CASES (boot_id, "other", "none") {
		stop_with_a_card();
		move_saved_time(HOST_STATE, "unix_ms", DAY_S);
		move_saved_time(HOST_STATE, "uptime_ms", DAY_S);
		(**boot_id == 'o' ? change_boot_id :
				    remove_boot_id)(HOST_STATE);
		assert_link_gets_time_to_boot();
	}
}

LOGIC_TEST(another_boot_id_is_a_boot_even_if_the_uptime_is_greater)
{
	stop_with_a_card();
	change_boot_id(HOST_STATE);
	assert_link_gets_time_to_boot();
}

LOGIC_TEST(a_clock_that_was_set_forward_is_no_boot)
{
	stop_with_a_card();
	move_saved_time(HOST_STATE, "unix_ms", -DAY_S);
	set_up("mlx5_0", false);
	start_with_state(HOST);
	sweeps(4, 10);
	assert_raised("link_down warning mlx5_0:1");
}

LOGIC_TEST(a_collector_that_boots_has_time_for_its_link_and_driver)
{
	static const char *const steps[][2] = {
		{ "unlink leaf01:1", "relink leaf01:1" },
		{ "device gone", "device back" },
	};

	for (int i = 0; i < 4; i++, new_world()) {
		bool comes_up = i < 2;

		managed_tree();
		start_with_state("");
		settle();
		stop_agent();
		move_saved_time(FABRIC_STATE, "unix_ms", -DAY_S);
		change_boot_id(FABRIC_STATE);
		fake_do("%s", steps[i % 2][0]);
		start_with_state("");
		sweeps(9, 10);
		assert_raised(NONE);
		if (comes_up)
			fake_do("%s", steps[i % 2][1]);
		sweeps(9, 10);
		assert_raised(comes_up ? NONE : BLIND);
	}
}

LOGIC_TEST(steady_errors_do_not_count_twice_after_a_gap)
{
	FOR_CASES (gap, "wait 280", "wait 1000") {
		managed_tree();
		start_with_state("");
		settle();
		fake_do("rate leaf02:2 rcv_errors=0.15");
		stop_agent();
		fake_do("%s", *gap);
		start_with_state("");
		for (int i = 0; i < 40; i++) {
			sweeps(1, 10);
			if (i > 1)
				assert_near(the_finding(), "value", 45, 10);
		}
		assert_raised("link_errors warning leaf02:2");
	}
}

LOGIC_TEST(an_error_while_our_link_was_down_is_counted)
{
	managed_tree();
	judge("");
	fake_do("unlink node0001");
	sweeps(3, 10);
	fake_do("add leaf02:2 rcv_errors=1");
	fake_do("relink node0001");
	sweeps(6, 10);
	assert_findings("link_errors warning leaf02:2");
}

LOGIC_TEST(a_clear_that_hides_a_down_does_not_expose_its_errors)
{
	managed_tree();
	fake_do("set leaf02:7 link_downs=1 symbol_errors=100");
	judge("");
	fake_do("clear leaf02:7 both link_downs symbol_errors");
	fake_do("add leaf02:7 link_downs=1 symbol_errors=20 rcv_errors=20");
	sweeps(3, 10);
	assert_raised(NONE);
}

LOGIC_TEST(a_clear_does_not_excuse_retraining_that_fills_its_counter)
{
	managed_tree();
	fake_do("set node0006 link_downs=1");
	judge("");
	fake_do("clear node0006 both link_downs");
	fake_do("add node0006 link_recoveries=300");
	sweeps(3, 10);
	assert_raised("link_retraining warning node0006:1");
}

LOGIC_TEST(errors_that_are_not_counted_do_not_clear_their_finding)
{
	count_for_a_day("", "vl15_dropped=0");
	start_with_state("");
	fake_do("rate leaf02:2 rcv_errors=0.1");
	sweeps(6, 10);
	stop_agent();
	fake_do("add leaf02:2 link_downs=1");
	fake_do("wait 1000");
	start_with_state("");
	sweeps(6, 10);
	assert_findings("link_errors warning leaf02:2");
	assert_raised(NONE);
}

LOGIC_TEST(a_hung_host_is_not_read_at_a_lid_that_has_gone_to_another)
{
	count_for_a_day("", "vl15_dropped=0");
	fake_do("copy-lid node0007 node0006");
	fake_do("lid node0006 200");
	fake_do("route");
	fake_do("silence node0006");
	start_with_state("");
	sweeps(12, 10);
	assert_findings("node_unreachable warning node0006:1");
}

LOGIC_TEST(a_clear_in_a_gap_does_not_pass_for_a_cure)
{
	count_for_a_day("", "rcv_errors=5");
	start_with_state("");
	sweeps(2, 10);
	stop_agent();
	fake_do("wait 1000");
	fake_do("clear leaf02:2 both rcv_errors");
	start_with_state("");
	sweeps(6, 10);
	assert_findings("link_errors warning leaf02:2");
	sweeps(6, 60);
	assert_findings(NONE);
}

LOGIC_TEST(a_clear_after_a_quiet_window_does_not_prolong_the_finding)
{
	count_for_a_day("", "vl15_dropped=0");
	start_with_state("");
	sweeps(2, 10);
	fake_do("add leaf02:2 rcv_errors=5");
	SWEEP_UNTIL(count("ib_finding kind=link_errors"));
	sweeps(33, 10);
	assert_findings("link_errors warning leaf02:2");
	fake_do("clear leaf02:2 both rcv_errors");
	sweeps(6, 10);
	assert_findings(NONE);
}

LOGIC_TEST(a_counter_that_fills_in_a_gap_does_not_pass_for_a_cure)
{
	const char *options = "--error-threshold 10 --clear-counters";

	allow_sets();
	count_for_a_day(options, "vl15_dropped=0");
	start_with_state(options);
	fake_do("rate node0006 buffer_overruns=0.08");
	sweeps(6, 60);
	assert_findings("link_errors warning node0006:1");
	stop_agent();
	fake_do("wait 1800");
	start_with_state(options);
	sweeps(6, 60);
	assert_findings("link_errors warning node0006:1");
	assert_cleared(NONE);
}

LOGIC_TEST(a_clear_in_a_gap_does_not_end_flapping_that_goes_on)
{
	count_for_a_day("", "vl15_dropped=0");
	start_with_state("");
	for (int i = 0; i < 8; i++) {
		fake_do("add leaf02:2 link_downs=1");
		sweeps(1, 60);
	}
	stop_agent();
	fake_do("wait 1800");
	fake_do("clear leaf02:2 both link_downs");
	fake_do("add leaf02:2 link_downs=5");
	start_with_state("");
	sweep();
	fake_do("add leaf02:2 link_downs=2");
	sweeps(1, 60);
	assert_findings("link_flapping warning leaf02:2");
	assert_cleared(NONE);
}

LOGIC_TEST(a_reboot_in_a_gap_excuses_errors_although_a_clear_hides_its_downs)
{
	managed_tree();
	fake_do("set leaf02:2 link_downs=2");
	fake_do("set node0006 xmit_data=1000");
	start_with_state("");
	settle();
	stop_agent();
	fake_do("wait 1800");
	fake_do("clear leaf02:2 both link_downs");
	fake_do("reboot node0006");
	fake_do("add leaf02:2 link_downs=2 symbol_errors=300");
	start_with_state("");
	sweeps(3, 60);
	assert_raised(NONE);
}

LOGIC_TEST(errors_that_have_stopped_are_not_rising)
{
	managed_tree();
	start("--trend-period 1200");
	sweeps(2, 60);
	for (int errors = 4; errors <= 32; errors *= 2) {
		fake_do("add leaf02:2 rcv_errors=%d", errors);
		sweeps(20, 60);
	}
	sweeps(10, 60);
	assert_count_in(RAISED, "errors_rising", 0);
}
