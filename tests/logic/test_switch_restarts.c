/* A switch that restarts is one finding, and its links do not flap. */
#include "chassis.h"
#include "field_fabric.h"
#include "state.h"

#define RESTARTING "switch_restarting critical leaf2"
#define DEAD "node_unreachable critical leaf2"

static int interval_s;

/* The managers are on our own leaf, so that no restart cuts them off. */
static void build(void)
{
	six_leaves();
	fake_do("sm n8 none");
	fake_do("sm n15 none");
	fake_do("sm n1 master 1");
	fake_do("sm n2 standby");
}

static void watch(int seconds)
{
	build();
	interval_s = seconds;
	start("--rediscover-min 1");
	sweeps(3, seconds);
}

static void run(int seconds)
{
	sweeps((unsigned)((seconds + interval_s - 1) / interval_s), interval_s);
}

static void power_off(const char *name)
{
	fake_do("unlink %s", name);
	fake_do("reboot %s", name);
}

/* With no time @down_s, it falls between two sweeps. */
static void restart(const char *name, int down_s, int up_s)
{
	power_off(name);
	if (down_s)
		run(down_s);
	fake_do("relink %s", name);
	run(up_s);
}

static void flap(const char *place, int times)
{
	while (times--) {
		fake_do("unlink %s", place);
		run(1);
		fake_do("relink %s", place);
		run(3);
	}
}

static void restarts_are_one_finding(const char *name, int seconds, int down_s)
{
	char fault[64];

	snprintf(fault, sizeof(fault), "switch_restarting critical %s", name);
	watch(seconds);
	restart(name, down_s, 2 * seconds + 5);
	restart(name, down_s, 2 * seconds + 5);
	assert_count_in(RAISED, "switch_restarting", 0);
	restart(name, down_s, 2 * seconds);
	assert_findings(fault);
	assert_has(one("ib_finding active=1"), "value=3");

	unsigned raised = count_in(RAISED, "");

	for (int i = 0; i < 3; i++) {
		restart(name, down_s, 2 * seconds);
		assert_findings(fault);
	}
	sweeps(13, 60);
	assert_findings(NONE);
	assert_count_in(RAISED, "", raised);
	assert_count_in(RAISED, "link_flapping", 0);
	if (!down_s)
		assert_raised(fault);
}

LOGIC_TEST(a_leaf_our_own_leaf_and_a_spine_restart_at_any_interval)
{
	static const int intervals[] = { 1, 10, 30, 60 };

	for (const char *const *name = LIST("leaf2", "leaf1", "spine2"); *name;
	     name++)
		for (size_t i = 0; i < IBS_ARRAY_SIZE(intervals); i++) {
			restarts_are_one_finding(*name, intervals[i], 0);
			restarts_are_one_finding(*name, intervals[i], 10);
		}
}

LOGIC_TEST(ports_that_come_up_late_and_unrouted_do_not_flap)
{
	watch(2);
	for (int i = 0; i < 5; i++) {
		power_off("leaf2");
		run(10);
		for (int port = 9; port; port--) {
			fake_do("relink leaf2:%d unrouted", port);
			run(2);
			if (port % 3 == 1)
				fake_do("route");
		}
		run(10);
	}
	assert_findings(RESTARTING);
	assert_has(the_finding(), "value=5");
	assert_count_in(RAISED, "link_", 0);
}

LOGIC_TEST(restarts_are_counted_while_mads_are_lost)
{
	for (int seed = 1; seed <= 10; seed++) {
		watch(10);
		fake_do("seed %d", seed);
		fake_do("loss 0.2");
		for (int i = 0; i < 4; i++)
			restart("leaf2", seed % 2 * 20, 80);
		assert_has(one("ib_finding kind=switch_restarting"),
			   "node=leaf2 value=4");
		assert_count_in(RAISED, "link_flapping", 0);
	}
}

LOGIC_TEST(several_restarts_between_two_sweeps_are_all_counted)
{
	watch(60);
	for (int i = 0; i < 3; i++) {
		power_off("leaf2");
		fake_do("relink leaf2");
	}
	run(60);
	assert_raised(RESTARTING);
	assert_says("has restarted 3 times");
}

LOGIC_TEST(restarts_add_up_while_the_agent_restarts_too)
{
	for (int down_s = 0; down_s <= 10; down_s += 10) {
		build();
		interval_s = 5;
		start_with_state("");
		run(15);
		for (int i = 1; i <= 5; i++) {
			power_off("leaf2");
			run(down_s);
			start_with_state("");
			fake_do("relink leaf2");
			run(30);
			assert_count_in(RAISED, "link_flapping", 0);
			assert_count_in(RAISED, RESTARTING, i == 3);
		}
		assert_findings(RESTARTING);
		assert_has(the_finding(), "value=5");
	}
}

LOGIC_TEST(a_restarting_switch_that_stays_dead_is_unreachable)
{
	watch(10);
	for (int i = 0; i < 3; i++)
		restart("leaf2", 10, 30);
	power_off("leaf2");
	run(60);
	assert_findings(RESTARTING);
	run(20);
	assert_findings(DEAD);
}

LOGIC_TEST(our_own_leaf_that_stays_dead_is_our_link_down)
{
	watch(10);
	for (int i = 0; i < 3; i++)
		restart("leaf1", 10, 30);
	power_off("leaf1");
	run(80);
	assert_findings("link_down warning leaf1:1");
}

LOGIC_TEST(a_switch_that_is_slow_to_start_keeps_its_finding)
{
	watch(10);
	for (int i = 0; i < 8; i++)
		restart("leaf2", 180, 50);
	assert_findings(RESTARTING);
	assert_count_in(RAISED, RESTARTING, 1);
}

LOGIC_TEST(a_leaf_on_one_uplink_is_told_from_that_cable)
{
	for (int cable = 0; cable < 2; cable++) {
		build();
		fake_do("unlink leaf2:8");
		fake_do("unlink leaf2:9");
		interval_s = 1;
		start("--rediscover-min 1");
		settle();
		for (int i = 0; i < 3; i++)
			if (cable)
				flap("leaf2:7", 1);
			else
				restart("leaf2", 5, 5);
		assert_findings(cable ? "link_flapping critical spine1:2" :
					RESTARTING);
	}
}

static void reboot_hosts(void)
{
	for (int host = 7; host <= 12; host++) {
		fake_do("unlink n%d", host);
		fake_do("reboot n%d", host);
	}
	run(10);
	for (int host = 7; host <= 12; host++)
		fake_do("relink n%d", host);
	run(20);
}

LOGIC_TEST(hosts_that_reboot_together_are_no_restart)
{
	watch(10);
	reboot_hosts();
	reboot_hosts();
	restart("leaf2", 10, 30);
	assert_count_in(RAISED, "link_flapping", 0);
	reboot_hosts();
	assert_count_in(ACTIVE, "link_flapping warning leaf2", 6);
	assert_count_in(RAISED, "switch_restarting", 0);
}

LOGIC_TEST(a_cable_flaps_although_its_switch_has_restarted)
{
	for (const char *const *place = LIST("leaf2:3", "leaf2:8"); *place;
	     place++)
		for (int before = 0; before < 3; before++) {
			watch(1);
			flap(*place, before);
			restart("leaf2", 5, 3);
			flap(*place, 2 - before);
			assert_count_in(RAISED, "link_flapping", 0);
			flap(*place, 1);
			assert_count_in(RAISED, "link_flapping", 1);
			assert_has(one("ib_finding kind=link_flapping"),
				   "value=3");
		}
}

LOGIC_TEST(a_spine_is_not_blamed_for_its_leaves)
{
	watch(30);
	for (int i = 0; i < 3; i++) {
		for (int leaf = 2; leaf <= 6; leaf++) {
			fake_do("unlink leaf%d", leaf);
			fake_do("reboot leaf%d", leaf);
		}
		run(30);
		for (int leaf = 2; leaf <= 6; leaf++)
			fake_do("relink leaf%d", leaf);
		run(90);
	}
	assert_count_in(ACTIVE, "switch_restarting critical leaf", 5);
	assert_count_in(ACTIVE, "", 5);
}

LOGIC_TEST(downs_of_a_long_gap_are_not_all_in_the_window)
{
	watch(1);
	fake_do("add leaf2:3 link_downs=5");
	sweeps(1, 86400);
	assert_raised(NONE);
}

static void restart_planes(const char *name, bool all)
{
	for (const char *const *verb = LIST("unlink", "reboot", "relink");
	     *verb; verb++) {
		for (int plane = all ? 1 : 3; plane <= (all ? 4 : 3); plane++)
			fake_do("%s %s/U%d", *verb, name, plane);
		if (strcmp(*verb, "unlink") != 0)
			sweeps(5, 2);
	}
}

LOGIC_TEST(a_chassis_of_planes_or_one_of_them_restarts_as_one_switch)
{
	for (int all = 0; all < 2; all++) {
		new_world();
		build_chassis_tree(4, 0);
		start("--rediscover-min 1");
		settle();
		for (int i = 0; i < 4; i++)
			restart_planes("leaf2", all);
		assert_findings("switch_restarting critical leaf2/U1");
		assert_says(all ? "with all its planes" :
				  "leaf2/U3, which is plane 3");
		assert_count_in(RAISED, "link_flapping", 0);
	}
}

LOGIC_TEST(a_switch_that_is_never_up_for_two_sweeps_is_restarting)
{
	watch(60);
	for (int i = 0; i < 4; i++)
		restart("leaf2", 60, 60);
	assert_findings(RESTARTING);
}

LOGIC_TEST(slow_restarts_do_not_end_the_finding_each_time)
{
	watch(10);
	for (int i = 0; i < 10; i++)
		restart("leaf2", 40, 230);
	assert_count_in(RAISED, RESTARTING, 1);
	assert_findings(RESTARTING);
}

LOGIC_TEST(each_restart_gives_the_ports_their_grace_anew)
{
	watch(60);
	restart("leaf2", 60, 60);
	restart("leaf2", 0, 0);
	fake_do("unlink leaf2:9");
	fake_do("route");
	run(60);
	fake_do("relink leaf2:9");
	run(180);
	assert_count_in(RAISED, "link_down", 0);
}

LOGIC_TEST(our_own_blindness_does_not_end_the_restarts_of_another_switch)
{
	watch(10);
	for (int i = 0; i < 3; i++)
		restart("leaf2", 20, 40);
	power_off("leaf2");
	run(10);
	fake_do("device gone");
	run(300);
	assert_findings(RESTARTING, BLIND);
}

LOGIC_TEST(our_leaf_that_is_caught_starting_after_a_gap_keeps_its_finding)
{
	build();
	interval_s = 60;
	start_with_state("");
	run(120);
	for (int i = 0; i < 3; i++)
		restart("leaf1", 0, 120);
	power_off("leaf1");
	run(60);
	stop_agent();
	fake_do("relink leaf1");
	for (int i = 0; i < 8; i++) {
		fake_do("wait 180");
		power_off("leaf1");
		fake_do("relink leaf1%s", i < 7 ? "" : " unrouted");
	}
	start_with_state("");
	sweep();
	fake_do("route");
	run(60);
	assert_findings("switch_restarting critical leaf1");
	assert_cleared(NONE);
}

LOGIC_TEST(restarts_in_a_long_gap_excuse_a_host_that_is_read_late)
{
	watch(10);
	start_with_state("--rediscover-min 1");
	run(30);
	stop_agent();
	for (int i = 0; i < 20; i++) {
		power_off("leaf2");
		fake_do("relink leaf2");
		fake_do("wait 150");
	}
	fake_do("silence n7 pma");
	start_with_state("--rediscover-min 1");
	run(10);
	fake_do("revive n7");
	run(60);
	assert_raised(RESTARTING);
}

LOGIC_TEST(a_host_that_has_shown_one_restart_may_still_owe_others)
{
	watch(10);
	start_with_state("--rediscover-min 1");
	run(30);
	for (int n = 8; n <= 11; n++)
		fake_do("silence n%d pma", n);
	restart("leaf2", 0, 10);
	stop_agent();
	for (int i = 0; i < 4; i++) {
		power_off("leaf2");
		fake_do("relink leaf2");
		fake_do("wait 60");
	}
	for (int n = 8; n <= 11; n++)
		fake_do("revive n%d", n);
	fake_do("silence n7 pma");
	start_with_state("--rediscover-min 1");
	run(10);
	fake_do("revive n7");
	run(60);
	assert_count_in(ACTIVE, RESTARTING, 1);
	assert_count_in(RAISED, "link_flapping", 0);
}
