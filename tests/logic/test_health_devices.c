/* Temperatures, fans, supplies, and what an uptime says of a restart. */
#include "health.h"

LOGIC_TEST(a_switch_is_hot_by_its_own_limits)
{
	optical_tree();
	fake_do("heat leaf02 104");
	watch_health("");
	assert_raised(NONE);
	fake_do("heat leaf02 106");
	run_for(330);
	assert_findings("device_hot critical leaf02");
	assert_says("is at 106 °C (limit 105): check its airflow");
	fake_do("heat leaf02 96");
	run_for(400);
	assert_cleared(NONE);
	fake_do("heat leaf02 94");
	run_for(150);
	assert_findings(NONE);
}

LOGIC_TEST(two_ports_of_a_hot_card_are_one_finding)
{
	optical_tree();
	fake_do("system node0006 node0005");
	for (int i = 5; i <= 7; i++) {
		fake_do("device-serial node000%d CARD", i);
		fake_do("heat node000%d 110", i);
	}
	watch_health("");
	assert_raised("device_hot warning node0005",
		      "device_hot warning node0007");
}

LOGIC_TEST(fans_that_stop_or_crawl_have_failed)
{
	optical_tree();
	watch_health("");
	fake_do("fan spine01 2 0");
	fake_do("fan spine01 5 1500");
	fake_do("fan spine02 1 5000");
	run_for(330);
	assert_findings("fan_failed warning spine01");
	assert_says("has 2 of 6 fans stopped or too slow (tachometers 2, 5): ");
}

LOGIC_TEST(a_switch_that_measures_no_fan_has_no_failed_one)
{
	optical_tree();
	fake_do("register spine01 FORE refused");
	for (int fan = 1; fan <= 6; fan++)
		fake_do("fan spine01 %d 0", fan);
	watch_health("");
	assert_has(await("ib_device node=spine01"),
		   "!fans_failed !fan_min_rpm");
	assert_raised(NONE);
}

LOGIC_TEST(a_supply_has_failed_only_beside_one_that_works)
{
	optical_tree();
	fake_do("supply leaf01 2 failed");
	fake_do("supply leaf02 1 failed");
	fake_do("supply leaf02 2 failed");
	watch_health("");
	assert_findings("supply_failed warning leaf01");
	assert_says("gets no power from supply 2, and runs on the other: ");
	assert_has(await("ib_device node=leaf02"), "!supplies_failed");
}

LOGIC_TEST(a_supply_that_goes_has_failed_and_an_empty_bay_has_not)
{
	optical_tree();
	fake_do("supply leaf02 2 absent");
	watch_health("");
	fake_do("supply leaf01 1 absent");
	run_for(330);
	assert_raised("supply_failed warning leaf01");
}

static void take_down(const char *name, bool restart, unsigned seconds)
{
	fake_do("unlink %s", name);
	run_for(seconds);
	if (restart)
		fake_do("reboot %s", name);
	fake_do("relink %s", name);
	run_for(60);
}

/* With its one link, it looks just like a cable that flaps. */
LOGIC_TEST(the_uptime_shows_a_restart_that_the_links_cannot)
{
	for (unsigned down_s = 0; down_s <= 30; down_s += 30, new_world()) {
		fake_do("node hca a");
		fake_do("node switch near 8");
		fake_do("node switch far 8");
		fake_do("cable a near:1");
		fake_do("cable near:2 far:1");
		fake_do("sm near standby");
		fake_do("sm a master 1");
		watch_health("");
		for (int i = 0; i < 4; i++)
			take_down("far", true, down_s);
		assert_findings("switch_restarting critical far");
		assert_has(the_finding(), "value=4");
		assert_says(", and its uptime is 61 seconds: ");
	}
}

LOGIC_TEST(a_restart_that_the_links_show_too_counts_once)
{
	for (unsigned down_s = 0; down_s <= 30; down_s += 30, new_world()) {
		optical_tree();
		watch_health("");
		for (int i = 0; i < 3; i++)
			take_down("leaf02", true, down_s);
		assert_findings("switch_restarting critical leaf02");
		assert_has(the_finding(), "value=3");
	}
}

LOGIC_TEST(a_switch_that_kept_running_has_not_restarted)
{
	fake_do("node hca a");
	fake_do("node switch near 8");
	fake_do("node switch far 8");
	fake_do("cable a near:1");
	fake_do("cable near:2 far:1");
	fake_do("cable near:3 far:2");
	fake_do("sm near standby");
	fake_do("sm a master 1");
	watch_health("");
	for (int i = 0; i < 3; i++) {
		fake_do("add near:2 link_downs=1");
		fake_do("add near:3 link_downs=1");
		run_for(60);
	}
	assert_findings("link_flapping critical near:2",
			"link_flapping critical near:3");
}

LOGIC_TEST(a_hot_host_that_is_switched_off_is_only_a_link_down)
{
	optical_tree();
	fake_do("heat node0006 110");
	watch_health("");
	fake_do("unlink node0006");
	run_for(1000);
	assert_findings(HOST_DOWN);
}
