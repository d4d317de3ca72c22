/* Retraining, overruns, lost FEC blocks, the threshold, and repairs. */
#include "chassis.h"
#include "field_fabric.h"
#include "hosts.h"
#include "state.h"

#define RETRAINING "link_retraining warning leaf2:7"
#define ERRORS "link_errors warning leaf2:7"
#define HOST_ERRORS "link_errors warning leaf2:1"

static void pass(int seconds, int interval_s)
{
	sweeps((unsigned)(seconds / interval_s), interval_s);
}

static void watch(const char *options)
{
	six_leaves();
	start("%s", options);
	settle();
}

LOGIC_TEST(a_link_that_retrains_shows_in_the_second_sweep)
{
	six_leaves();
	fake_do("rate leaf2:7 link_recoveries=5");
	start("%s", "");
	sweeps(2, 1);
	assert_findings(RETRAINING);
	assert_has(the_finding(), "value=5 peer=spine1");
	assert_says("retrained its link 5 times");
}

LOGIC_TEST(a_few_recoveries_and_those_of_a_bounce_raise_nothing)
{
	watch("");
	fake_do("add leaf2:7 link_recoveries=2");
	pass(340, 10);
	fake_do("add leaf2:7 link_recoveries=2");
	fake_do("add leaf2:8 link_recoveries=40 link_downs=1");
	sweep();
	fake_do("add leaf2:9 link_recoveries=4");
	sweeps(1, 86400);
	assert_raised(NONE);
}

LOGIC_TEST(retraining_that_fills_its_counter_stays_one_finding)
{
	watch("");
	fake_do("rate n7 link_recoveries=5");
	pass(1200, 10);
	assert_findings("link_retraining warning n7:1");
	assert_has(the_finding(), "value=255");
	assert_says("stuck at the limit");
	assert_says("perfquery -R");
	fake_do("rate n7 link_recoveries=0");
	fake_do("clear n7 both link_recoveries");
	/* Only a whole window without any shows that it is cured. */
	pass(240, 10);
	assert_findings("link_retraining warning n7:1");
	pass(130, 10);
	ends_with_only("link_retraining warning n7:1");
}

LOGIC_TEST(errors_that_fill_their_counter_do_not_end_as_good_news)
{
	watch("");
	fake_do("set n7 link_integrity_errors=15");
	sweep();
	while (sweeps(1, 10), !count("ib_event kind=link_errors"))
		assert_has(one("ib_finding kind=link_errors"), "active=1");
	assert_contains(text(one("ib_finding kind=link_errors"), "message"),
			"Superseded");
	assert_findings("counter_saturated warning n7:1");
}

LOGIC_TEST(overruns_are_blamed_on_flow_control)
{
	watch("");
	fake_do("add n7 buffer_overruns=2");
	finds("link_errors warning n7:1");
	assert_has(the_finding(), "value=2");
	assert_says("2 buffer overruns");
	assert_says("leaf2 port 1 sends more than flow control allows");
	fake_do("rate n7 buffer_overruns=1");
	pass(900, 30);
	assert_raised("link_errors warning n7:1");
	assert_cleared(NONE);
}

LOGIC_TEST(this_hosts_ports_retrain_and_overrun_too)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1");
	judge(HOST);
	fake_do("sysfs mlx5_0/ports/1/counters/link_error_recovery 5");
	fake_do("sysfs mlx5_1/ports/1/counters/excessive_buffer_overrun_errors "
		"1");
	finds("link_retraining warning mlx5_0:1",
	      "link_errors warning mlx5_1:1");
	pass(330, 30);
	assert_findings(NONE);
}

/* At 200 Gb/s, 0.2 blocks a second are 1e-12 for each bit. */
LOGIC_TEST(lost_fec_blocks_count_only_above_the_rate_of_healthy_links)
{
	watch("--detail full");
	fake_do("add leaf2:7 fec_uncorrectable_blocks=4");
	fake_do("rate leaf2:7 fec_uncorrectable_blocks=0.02");
	pass(900, 30);
	fake_do("add leaf2:7 fec_uncorrectable_blocks=40");
	pass(400, 30);
	assert_raised(NONE);
	fake_do("rate leaf2:7 fec_uncorrectable_blocks=5");
	pass(20, 10);
	assert_findings(ERRORS);
	assert_says("uncorrectable FEC blocks");
	assert_says("the cable to spine1 port 2");
	fake_do("rate leaf2:7 fec_uncorrectable_blocks=0");
	pass(420, 30);
	ends_with_only(ERRORS);
}

LOGIC_TEST(lost_blocks_of_all_lanes_are_added_up)
{
	six_leaves();
	fake_do("fec leaf2:7 1");
	judge("--detail full");
	fake_do("add leaf2:7 lane0_uncorrectable=30 lane3_uncorrectable=50");
	finds(ERRORS);
	assert_has(the_finding(), "value=80");
}

/* So large a fabric has each port's FEC read in every third sweep. */
static void watch_in_shares(void)
{
	fake_do("tree 256 32");
	give_managers();
	start("--detail full --detail-sweeps 3 --hold 0 --error-window 30");
	pass(360, 60);
}

LOGIC_TEST(lost_blocks_stay_a_finding_between_rare_readings)
{
	const char *fault = "link_errors warning leaf02:2";

	watch_in_shares();
	fake_do("rate leaf02:2 fec_uncorrectable_blocks=5");
	fake_do("rate leaf02:3 fec_uncorrectable_blocks=0.1");
	pass(720, 60);
	assert_findings(fault);
	assert_near(the_finding(), "value", 900, 10);
	assert_says("in 3 minutes");
	fake_do("rate leaf02:2 fec_uncorrectable_blocks=0");
	pass(360, 60);
	ends_with_only(fault);
}

LOGIC_TEST(lost_blocks_of_a_bounce_are_excused_when_they_are_read)
{
	watch_in_shares();
	for (int port = 1; port <= 3; port++)
		fake_do("add leaf02:%d link_downs=1 "
			"fec_uncorrectable_blocks=9000",
			port);
	pass(360, 60);
	assert_raised(NONE);
}

/* One symptom goes on, and the others come and go. */
static void keeps_its_kind(const char *steady, const char *fault)
{
	watch("--detail full --critical-ber 1e-9");
	fake_do("rate leaf2:7 %s", steady);
	pass(120, 30);
	for (int i = 0; i < 3; i++) {
		fake_do("add spine1:2 symbol_errors=5 link_recoveries=5 "
			"fec_uncorrectable_blocks=500");
		pass(450, 30);
	}
	assert_raised(fault);
	assert_cleared(NONE);
}

LOGIC_TEST(a_cable_with_several_symptoms_keeps_one_finding)
{
	keeps_its_kind("link_recoveries=0.05", RETRAINING);
	keeps_its_kind("symbol_errors=0.05", ERRORS);
	keeps_its_kind("fec_uncorrectable_blocks=5", ERRORS);
}

LOGIC_TEST(critical_errors_replace_retraining_and_tell_of_it)
{
	watch("");
	fake_do("add leaf2:7 link_recoveries=5");
	finds(RETRAINING);
	fake_do("add leaf2:7 symbol_errors=500");
	finds("link_errors critical leaf2:7");
	assert_says("has retrained 5 times");
}

LOGIC_TEST(planes_that_retrain_are_one_finding)
{
	build_chassis_tree(4, 0);
	judge("");
	each_plane("add leaf2/U#:3 link_recoveries=#");
	finds("link_retraining warning leaf2/U1:3");
	assert_has(the_finding(), "value=4");
}

LOGIC_TEST(errors_below_the_threshold_raise_nothing_at_any_rate)
{
	watch("--error-threshold 10");
	fake_do("add leaf2:7 symbol_errors=9 rcv_errors=9 buffer_overruns=9");
	finds(NONE);
	fake_do("add leaf2:7 symbol_errors=1");
	finds(ERRORS);
	assert_has(the_finding(), "value=10");

	watch("--error-threshold 100");
	fake_do("add leaf2:7 symbol_errors=99");
	finds(NONE);
	fake_do("add leaf2:7 symbol_errors=1");
	finds("link_errors critical leaf2:7");
}

LOGIC_TEST(errors_that_hover_at_the_threshold_are_raised_once)
{
	watch("--error-threshold 10");
	for (int i = 0; i < 20; i++) {
		fake_do("add leaf2:7 symbol_errors=%d", i % 5 ? 3 : 4);
		pass(120, 10);
	}
	assert_raised(ERRORS);
}

static void replace_cable(int tries)
{
	for (int i = 0; i < tries; i++) {
		fake_do("unlink leaf2:1");
		pass(10, 2);
		fake_do("relink leaf2:1");
		fake_do("add leaf2:1 symbol_errors=30 link_recoveries=4");
		pass(10, 2);
	}
}

LOGIC_TEST(a_new_cable_is_not_blamed_for_the_old_one)
{
	for (int tries = 1; tries <= 4; tries++) {
		for (const char *const *counter =
			     LIST("symbol_errors", "link_recoveries",
				  "fec_uncorrectable_blocks");
		     *counter; counter++) {
			watch("--detail full --flap-window 120");
			fake_do("add leaf2:1 %s=50", *counter);
			sweep();
			assert_count_in(ACTIVE, "warning leaf2:1", 1);
			replace_cable(tries);
			pass(200, 20);
			assert_findings(NONE);
			assert_int_equal(count_in(RAISED, "link_errors") +
						 count_in(RAISED, "retraining"),
					 1);
			fake_do("add leaf2:1 symbol_errors=2");
			finds(HOST_ERRORS);
			assert_has(the_finding(), "value=2");
		}
	}
}

LOGIC_TEST(a_new_cable_does_not_inherit_a_trend)
{
	const char *fault = "errors_rising warning leaf2:1";

	watch("--trend-period 100 --critical-ber 1e-6");
	for (int rate = 1; rate <= 16; rate *= 2) {
		fake_do("rate leaf2:1 symbol_errors=%d", rate);
		pass(100, 10);
	}
	assert_findings(fault);
	fake_do("rate leaf2:1 symbol_errors=0");
	replace_cable(1);
	pass(70, 10);
	assert_findings(NONE);
	assert_count_in(RAISED, "errors_rising", 1);
}

LOGIC_TEST(a_cable_that_errs_and_bounces_keeps_its_finding)
{
	watch("");
	for (int i = 0; i < 4; i++) {
		fake_do("add leaf2:1 symbol_errors=2");
		pass(180, 60);
		fake_do("unlink leaf2:1");
		fake_do("relink leaf2:1");
		pass(180, 60);
	}
	assert_raised(HOST_ERRORS);
	assert_findings(HOST_ERRORS);
	replace_cable(2);
	assert_findings("link_flapping warning leaf2:1");
}

LOGIC_TEST(the_evidence_outlasts_the_agent)
{
	six_leaves();
	start_with_state("--detail full");
	settle();
	fake_do("add n7 link_recoveries=300");
	fake_do("add leaf2:7 buffer_overruns=2");
	fake_do("add leaf2:8 fec_uncorrectable_blocks=500");
	sweep();
	start_with_state("--detail full");
	pass(200, 10);
	assert_findings("link_retraining warning n7:1", ERRORS,
			"link_errors warning leaf2:8");
	pass(600, 60);
	assert_findings("link_retraining warning n7:1");
	assert_raised(NONE);
}
