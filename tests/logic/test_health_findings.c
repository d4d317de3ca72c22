/* One bad cable gives one finding, which says what to change. */
#include <math.h>

#include "health.h"

static void watch_trunk(void)
{
	optical_tree();
	watch_health("");
	assert_raised(NONE);
}

LOGIC_TEST(a_high_raw_rate_is_found_and_ends)
{
	watch_trunk();
	fake_do("ber " TRUNK " 3e-5 0 0");
	run_for(1500);
	assert_findings(BER_HIGH);
	assert_near(the_finding(), "value", 3e-5, 1e-7);
	assert_says("leaf01 port 5 receives with a raw bit error rate of "
		    "3.0e-05 over ");
	assert_says("(limit 1e-05): clean or replace the cable to spine01 port "
		    "1 (serials TX-NEAR at "
		    "leaf01 and TX-FAR at spine01).");
	fake_do("ber " TRUNK " 4e-9 0 0");
	run_for(1300);
	assert_findings(NONE);
	assert_notified("raised " BER_HIGH, "cleared " BER_HIGH);
}

LOGIC_TEST(a_rate_that_hovers_at_the_limit_is_raised_once)
{
	watch_trunk();
	for (int i = 0; i < 8; i++) {
		fake_do("ber " TRUNK " %s 0 0", i % 2 ? "7e-6" : "1.2e-5");
		run_for(1500);
	}
	assert_raised(BER_HIGH);
	assert_cleared(NONE);
}

LOGIC_TEST(a_high_effective_rate_is_found_whatever_the_raw_one)
{
	watch_trunk();
	fake_do("ber node0006 4e-9 5e-11 0");
	run_for(900);
	assert_findings("ber_high warning node0006:1");
	assert_says("an effective bit error rate of ");
}

LOGIC_TEST(a_burst_counts_against_five_minutes_even_just_after_the_start)
{
	optical_tree();
	start("--health --health-period 10");
	run_for(20);
	fake_do("bit-errors " TRUNK " 1000 0");
	run_for(60);
	assert_raised(NONE);
	fake_do("bit-errors " TRUNK " 400 0");
	run_for(20);
	assert_findings(BER_HIGH);
}

LOGIC_TEST(symbol_errors_are_critical_only_in_more_than_one_reading)
{
	watch_trunk();
	fake_do("bit-errors " TRUNK " 20 20");
	run_for(1500);
	assert_raised(NONE);
	fake_do("ber " TRUNK " 4e-9 5e-14 5e-14");
	fake_do("ber leaf02:5 4e-9 5e-14 5e-14");
	fake_do("phy-fec leaf02:5 7");
	bounce("leaf02:5");
	run_for(1500);
	assert_findings("ber_high critical " TRUNK);
	assert_says("(limit 1e-14), so data is being damaged: ");
}

LOGIC_TEST(the_limits_are_options)
{
	optical_tree();
	fake_do("ber " TRUNK " 2e-7 0 0");
	fake_do("ber node0006 4e-9 5e-11 0");
	watch_health("--raw-ber-limit 1e-7 --effective-ber-limit 1e-10");
	assert_findings(BER_HIGH);
}

LOGIC_TEST(weak_light_received_with_good_light_sent_is_the_fibre)
{
	watch_trunk();
	fake_do("light " TRUNK " rx 2 -8.5");
	run_for(330);
	assert_findings(OPTICS TRUNK);
	assert_says("leaf01 port 5 receives -8.51 dBm on lane 2 (limit -6.00): "
		    "clean or replace the "
		    "fibre, as spine01 port 1 sends a good 1.00 dBm (serials ");
	fake_do("light " TRUNK " rx 2 -5.9");
	run_for(300);
	assert_cleared(NONE);
	fake_do("light " TRUNK " rx 2 -1");
	run_for(150);
	assert_notified("raised " OPTICS TRUNK, "cleared " OPTICS TRUNK);
}

/* Whichever end has its turn first. */
LOGIC_TEST(weak_light_sent_is_that_transceiver)
{
	for (int delay_s = 0; delay_s < 300; delay_s += 60, new_world()) {
		watch_trunk();
		run_for(delay_s);
		fake_do("light " TRUNK_FAR " tx 1 -7");
		fake_do("light " TRUNK " rx 1 -8");
		run_for(330);
		assert_raised(OPTICS TRUNK_FAR);
		assert_says("spine01 port 1 sends -6.99 dBm on lane 1 (limit "
			    "-4.00): replace its "
			    "transceiver (serial TX-FAR).");
	}
}

LOGIC_TEST(the_fibre_is_not_called_certain_if_the_far_end_is_unread)
{
	optical_tree();
	fake_do("registers spine01 silent");
	fake_do("light " TRUNK " rx 0 -9");
	watch_health("");
	assert_findings(OPTICS TRUNK);
	assert_says("and if that does not help, the transceiver at the far end "
		    "(serial TX-NEAR at leaf01).");
}

LOGIC_TEST(an_active_optical_cable_is_one_part)
{
	optical_tree();
	fake_do("module leaf02:2 aoc AOC-7");
	fake_do("light node0006 rx 0 -9");
	watch_health("");
	assert_findings(OPTICS "node0006:1");
	assert_says(": replace the cable (serial AOC-7).");
}

LOGIC_TEST(each_limit_of_a_module_counts)
{
	static const char *const cases[][2] = {
		{ "module-heat " TRUNK " 81",
		  "module at 81.0 °C (limit 80.0): check the airflow" },
		{ "module-volts " TRUNK " 3.05",
		  "at 3.050 V (limit 3.100): replace its" },
		{ "bias " TRUNK " 3 14",
		  "laser with 14.00 mA on lane 3 (limit 13.00): " },
		{ "light " TRUNK " rx all 5",
		  "receives 5.00 dBm on lane 0 (limit 4.00): " },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		optical_tree();
		fake_do("%s", cases[i][0]);
		watch_health("");
		assert_findings(OPTICS TRUNK);
		assert_says(cases[i][1]);
	}
}

LOGIC_TEST(a_hot_module_of_two_ports_is_one_finding)
{
	optical_tree();
	fake_do("module leaf01:6 transceiver");
	fake_do("twin " TRUNK " leaf01:6");
	watch_health("");
	fake_do("module-heat " TRUNK " 85");
	run_for(900);
	fake_do("module-heat " TRUNK " 69");
	run_for(400);
	assert_count_in(RAISED, "", 1);
	assert_count_in(CLEARED, "optics_out_of_range", 1);
}

LOGIC_TEST(one_bad_reading_is_no_finding)
{
	optical_tree();
	watch_health("--health-period 10");
	fake_do("light " TRUNK " rx all -30");
	fake_do("heat leaf02 120");
	fake_do("fan leaf02 1 0");
	run_for(10);
	assert_has(one("ib_cable node=leaf01 port=5"), "rx_power_min_dbm=-30");
	assert_has(one("ib_device node=leaf02"),
		   "temperature_c=120 fans_failed=1");
	fake_do("light " TRUNK " rx all 0");
	fake_do("heat leaf02 50");
	fake_do("fan leaf02 1 6000");
	run_for(100);
	assert_raised(NONE);
}

LOGIC_TEST(a_host_that_reboots_says_nothing_of_its_optics)
{
	optical_tree();
	fake_do("module leaf02:2 transceiver A");
	fake_do("module node0006 transceiver B");
	watch_health("");
	fake_do("unlink node0006");
	run_for(400);
	assert_findings(HOST_DOWN);
	assert_says(": check that both ends are running, then reseat or "
		    "replace the cable (serials A "
		    "at leaf02 and B at node0006).");
	fake_do("reboot node0006");
	fake_do("relink node0006");
	run_for(900);
	assert_raised(HOST_DOWN);
	assert_findings(NONE);
}

LOGIC_TEST(a_dying_cable_pages_once_through_all_its_symptoms)
{
	watch_trunk();
	fake_do("light " TRUNK_FAR " tx 1 -7");
	run_for(330);
	assert_findings(OPTICS TRUNK_FAR);
	fake_do("ber " TRUNK " 1e-4 1e-9 0");
	run_for(200);
	assert_findings(BER_HIGH);
	assert_says(": spine01 port 1 sends -6.99 dBm on lane 1 (limit -4.00), "
		    "so replace its "
		    "transceiver (serial TX-FAR).");
	fake_do("rate " TRUNK " rcv_errors=0.1");
	run_for(200);
	assert_findings("link_errors warning " TRUNK);
	assert_says("so replace its transceiver (serial TX-FAR).");
	assert_notified("raised " OPTICS TRUNK_FAR);
	fake_do("unlink " TRUNK);
	run_for(20);
	assert_findings("link_down critical " TRUNK);
	assert_says("spine01 port 1 sent too little light while the link was "
		    "up, so replace its "
		    "transceiver (serial TX-FAR).");
}

LOGIC_TEST(the_first_message_on_errors_has_the_evidence)
{
	watch_trunk();
	await("ib_cable node=leaf01 port=5");
	fake_do("light " TRUNK " rx 0 -9");
	fake_do("add " TRUNK " rcv_errors=4");
	run_for(10);
	assert_contains(text(one("ib_event kind=link_errors"), "message"),
			"so clean or replace the fibre, as spine01 port 1 "
			"sends a good");
}

LOGIC_TEST(the_first_message_on_a_link_down_says_why)
{
	static const char *const cases[][2] = {
		{ "unplug " TRUNK_FAR,
		  "is down: spine01 port 1 has nothing plugged in, so put its "
		  "cable back (serial TX-FAR)." },
		{ "trouble " TRUNK " 1029",
		  "leaf01 port 5 does not accept its module, so " },
		{ "down-reason " TRUNK " 28",
		  "is down: leaf01 gives the reason as high_raw_ber; " },
		{ "light " TRUNK_FAR " tx all 1",
		  "so clean or replace the fibre, as " },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		watch_trunk();
		fake_do("unlink " TRUNK);
		fake_do("%s", cases[i][0]);
		run_for(10);
		assert_contains(text(one("ib_event kind=link_down"), "message"),
				cases[i][1]);
	}
}

LOGIC_TEST(a_degraded_link_speaks_for_its_cable)
{
	watch_trunk();
	fake_do("ber " TRUNK " 1e-4 0 0");
	fake_do("train " TRUNK " 2 NDR");
	run_for(1500);
	assert_findings("link_degraded warning " TRUNK);
	assert_says("(serials TX-NEAR at leaf01 and TX-FAR at spine01).");
}

LOGIC_TEST(a_muted_rate_does_not_hide_the_optics)
{
	optical_tree();
	fake_do("ber " TRUNK " 1e-4 0 0");
	fake_do("light " TRUNK " rx 0 -9");
	watch_health("--mute ber_high");
	assert_findings(OPTICS TRUNK);
}

LOGIC_TEST(a_finding_stays_while_its_device_does_not_answer)
{
	optical_tree();
	fake_do("ber " TRUNK " 1e-4 0 0");
	fake_do("fan leaf01 2 0");
	watch_health("");
	fake_do("registers leaf01 silent");
	run_for(7200);
	assert_findings(BER_HIGH, "fan_failed warning leaf01");
	assert_cleared(NONE);
	assert_has(one("ib_collector"), "health_ports_missed=8");
	fake_do("registers leaf01 answer");
	fake_do("ber " TRUNK " 4e-9 0 0");
	fake_do("fan leaf01 2 6000");
	run_for(5400);
	assert_findings(NONE);
	assert_count_in(RAISED, "", 2);
}

static void grow(double from, double factor, int hours)
{
	for (int hour = 0; hour < hours; hour++) {
		fake_do("ber " TRUNK " %g 0 0", from * pow(factor, hour));
		sweeps(60, 60);
	}
}

LOGIC_TEST(a_raw_rate_that_keeps_growing_is_found_before_the_limit)
{
	watch_trunk();
	grow(2e-8, 2.5, 6);
	assert_findings("errors_rising warning " TRUNK);
	assert_says("The raw bit error rate on the link from leaf01 port 5 to "
		    "spine01 port 1 has "
		    "grown for 4 hours, from ");
	grow(2e-6, 1, 3);
	assert_findings(NONE);
}

LOGIC_TEST(a_raw_rate_that_grows_a_little_or_far_from_the_limit_is_none)
{
	watch_trunk();
	grow(1e-10, 3, 6);
	bounce(TRUNK);
	grow(3e-7, 1.4, 7);
	assert_count_in(RAISED, "errors_rising", 0);
}

LOGIC_TEST(errors_that_come_and_go_page_once)
{
	uint64_t seed = 1;

	watch_trunk();
	for (int minute = 0; minute < 12 * 60; minute++) {
		/* About 7e-15, which is near the limit. */
		if (unit_random(&seed) % 100 < 18)
			fake_do("bit-errors " TRUNK " 1 1");
		if (minute % 30 == 0)
			fake_do("bit-errors node0006 5000 0");
		sweeps(1, 60);
	}
	assert_notified("raised ber_high critical " TRUNK,
			"raised ber_high warning node0006:1");
	bounce("node0006");
	run_for(1500);
	assert_findings("ber_high critical " TRUNK);
	run_for(3600);
	assert_findings(NONE);
}

LOGIC_TEST(a_hot_twin_is_told_beside_a_weak_laser_at_the_far_end)
{
	optical_tree();
	fake_do("module leaf01:6 transceiver");
	fake_do("twin " TRUNK " leaf01:6");
	fake_do("light " TRUNK_FAR " tx 1 -7");
	watch_health("");
	fake_do("module-heat " TRUNK " 95");
	run_for(400);
	assert_findings(OPTICS TRUNK_FAR, OPTICS "leaf01:6");
}

LOGIC_TEST(a_link_that_gives_up_its_bad_lane_still_names_the_part)
{
	optical_tree();
	fake_do("light " TRUNK_FAR " tx 3 -30");
	watch_health("");
	fake_do("train " TRUNK " 2 NDR");
	bounce(TRUNK);
	run_for(900);
	assert_findings("link_degraded warning " TRUNK);
	assert_says("spine01 port 1 sent too little light before the link "
		    "narrowed, so replace its transceiver (serial TX-FAR).");
}

LOGIC_TEST(a_lane_that_a_narrow_link_uses_can_recover)
{
	watch_trunk();
	fake_do("train " TRUNK " 2 NDR");
	bounce(TRUNK);
	fake_do("light " TRUNK " tx 0 -9");
	run_for(400);
	assert_says("so replace its transceiver (serial TX-NEAR).");
	fake_do("light " TRUNK " tx 0 1");
	run_for(200);
	assert_says(": reseat the cable, and replace it if that does not help");
}

LOGIC_TEST(a_rate_that_waits_out_its_quiet_hour_hides_no_new_fault)
{
	watch_trunk();
	fake_do("bit-errors " TRUNK " 50000 0");
	run_for(1800);
	assert_findings(BER_HIGH);
	fake_do("light " TRUNK_FAR " tx 1 -9");
	run_for(200);
	assert_findings(OPTICS TRUNK_FAR);
	assert_notified("raised " BER_HIGH);
}

LOGIC_TEST(a_high_raw_rate_stays_critical_between_bursts_of_symbol_errors)
{
	watch_trunk();
	for (int i = 0; i < 4; i++) {
		fake_do("ber " TRUNK " 1e-4 1e-12 1e-12");
		run_for(300);
		fake_do("ber " TRUNK " 1e-4 0 0");
		sweeps(40, 60);
	}
	assert_count_in(RAISED, "critical", 1);
}
