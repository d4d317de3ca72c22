/* Each fault of a link's state or mode gives one finding, while it lasts. */
#include "chassis.h"

#define DEGRADED "link_degraded warning leaf02:2"

LOGIC_TEST(a_host_behind_a_down_link_is_not_also_unreachable)
{
	managed_tree();
	judge(GRACE);
	fake_do("unlink node0006");
	sweep();
	assert_findings(HOST_DOWN);
	finds(HOST_DOWN);
	assert_has(the_finding(), "peer=node0006 peer_port=1");
	assert_has(one("ib_fabric"), "findings_warning=1");
	fake_do("relink node0006");
	ends_with_only(HOST_DOWN);
}

LOGIC_TEST(a_down_link_between_switches_is_critical_and_reported_once)
{
	const char *fault = "link_down critical leaf02:7";

	managed_tree();
	judge(GRACE);
	fake_do("unlink leaf02:7");
	finds(fault);
	fake_do("relink leaf02:7");
	ends_with_only(fault);
}

LOGIC_TEST(flaps_between_sweeps_are_seen_and_their_errors_excused)
{
	const char *fault = "link_flapping critical leaf01:5";

	managed_tree();
	judge("--flap-window 4");
	fake_do("add leaf01:5 link_downs=3 symbol_errors=900");
	fake_do("add spine01:1 link_downs=3");
	sweep();
	assert_findings(fault);
	assert_has(the_finding(), "value=3");
	ends_with_only(fault);
}

LOGIC_TEST(a_link_that_keeps_dropping_becomes_one_flapping_finding)
{
	managed_tree();
	judge("--hold 600 " GRACE);
	for (int i = 0; i < 3; i++) {
		fake_do("unlink node0006");
		sweep();
		fake_do("relink node0006");
		settle();
	}
	finds("link_flapping warning leaf02:2");
	assert_has(the_finding(), "value=3");
}

static void trains_to(const char *mode, double rate_bps, const char *fault,
		      const char *advice)
{
	managed_tree();
	fake_do("train node0006 %s", mode);
	judge("");
	finds(fault);
	assert_says(advice);
	assert_near(the_finding(), "value", rate_bps, 0);
	assert_says("both ends enable 4X HDR");
	fake_do("train node0006 4 HDR");
	ends_with_only(fault);
}

LOGIC_TEST(a_link_narrower_than_both_ends_enable_is_degraded)
{
	trains_to("1 HDR", 50e9, DEGRADED, "replace it");
	new_world();
	trains_to("2 EDR", 50e9, DEGRADED, "replace it");
}

LOGIC_TEST(a_link_slower_than_both_ends_enable_is_info)
{
	trains_to("4 EDR", 100e9, "link_degraded info leaf02:2",
		  "older generation");
}

LOGIC_TEST(a_slow_link_is_a_warning_if_anything_else_says_so)
{
	managed_tree();
	fake_do("save plan");
	judge("");
	fake_do("train node0006 4 EDR");
	finds(DEGRADED);
	assert_says("has run at 4X HDR");
	judge("--expected-topology plan");
	finds(DEGRADED);
	judge("--expect-speed HDR");
	finds(DEGRADED);
	fake_do("train node0006 4 HDR");
	fake_do("train leaf02:6 4 EDR");
	judge("");
	finds("link_degraded warning leaf02:6");
	assert_says("parallel link runs at 4X HDR");
}

LOGIC_TEST(a_link_slower_than_it_was_is_degraded)
{
	managed_tree();
	judge("");
	fake_do("design node0006 4 EDR");
	finds(DEGRADED);
	assert_says("has run at 4X HDR");
	fake_do("design node0006 4 HDR");
	ends_with_only(DEGRADED);
}

LOGIC_TEST(a_link_slower_than_its_parallel_link_is_degraded)
{
	const char *fault = "link_degraded warning leaf02:6";

	managed_tree();
	fake_do("design leaf02:6 2 HDR");
	judge("");
	finds(fault);
	assert_says("parallel link");
	fake_do("design leaf02:6 4 HDR");
	ends_with_only(fault);
}

LOGIC_TEST(a_link_slower_by_design_is_degraded_only_if_more_is_expected)
{
	managed_tree();
	fake_do("design node0006 4 EDR");
	judge("");
	ends_with_only(NONE);
	judge("--expect-speed HDR");
	finds(DEGRADED);
}

LOGIC_TEST(fdr10_that_falls_to_qdr_is_degraded)
{
	const char *fault = "link_degraded warning leaf02:1";

	fake_do("speed FDR10");
	fake_do("tree 4 4");
	for (int leaf = 1; leaf <= 2; leaf++)
		for (int port = 1; port <= 4; port++)
			fake_do("design leaf0%d:%d 4 FDR10", leaf, port);
	give_managers();
	judge("");
	assert_has(port_at("node0003"), "speed=FDR10");
	fake_do("train node0003 4 QDR");
	finds(fault);
	fake_do("train node0003 4 FDR10");
	ends_with_only(fault);
}

static void stays_in(const char *state)
{
	const char *fault = "port_not_active warning leaf02:2";

	managed_tree();
	judge("");
	fake_do("hold node0006 %s", state);
	finds(fault);
	assert_says(state);
	fake_do("hold node0006 none");
	ends_with_only(fault);
}

LOGIC_TEST(a_port_that_stays_in_init_is_not_active)
{
	stays_in("Init");
}

LOGIC_TEST(a_port_that_stays_armed_is_not_active)
{
	stays_in("Armed");
}

LOGIC_TEST(links_behind_one_that_is_not_active_are_not_reported)
{
	managed_tree();
	fake_do("unlink leaf02");
	for (int port = 1; port <= 5; port++)
		fake_do("relink leaf02:%d unrouted", port);
	judge("");
	finds("port_not_active warning leaf02:5");
	assert_says("cuts off 5 more nodes");
}

LOGIC_TEST(missing_data_never_clears_a_finding)
{
	managed_tree();
	fake_do("train node0006 1 HDR");
	judge(GRACE);
	finds(DEGRADED);
	fake_do("device gone");
	for (int i = 0; i < 4; i++) {
		sweep();
		assert_findings(DEGRADED, BLIND);
	}
	fake_do("device back");
	finds(DEGRADED);
	assert_raised(DEGRADED, BLIND);
}

/* @first and @second are what is left of the two faults. */
static void mutes(const char *option, const char *first, const char *second)
{
	new_world();
	managed_tree();
	fake_do("train node0006 1 HDR");
	judge(option);
	fake_do("add leaf01:3 rcv_errors=1");
	sweep();
	assert_findings(first, second);
	assert_raised(first, second);
	assert_has(one("ib_fabric"), "findings_muted=%d", !first + !second);
}

LOGIC_TEST(muted_findings_are_only_counted)
{
	const char *errors = "link_errors warning leaf01:3";

	mutes("--mute link_degraded", errors, NONE);
	mutes("--mute @leaf0?", NONE, NONE);
	mutes("--mute @node0006", errors, NONE);
	mutes("--mute @leaf01:3", DEGRADED, NONE);
	mutes("--mute link_errors@leaf02", DEGRADED, errors);
}

LOGIC_TEST(summary_detail_gives_only_both_ends_of_a_finding)
{
	managed_tree();
	judge("--detail summary");
	assert_int_equal(count("ib_port"), 0);
	fake_do("add leaf01:3 rcv_errors=1");
	sweep();
	assert_int_equal(count("ib_port"), 2);
	one("ib_port node=leaf01 port=3");
	one("ib_port node=node0003 port=1");
}

LOGIC_TEST(a_slow_cable_of_planes_is_a_warning_if_one_is_slower_still)
{
	build_chassis_tree(4, 0);
	each_plane("train leaf2/U#:1 1 NDR");
	judge("");
	finds("link_degraded info leaf2/U1:1");
	fake_do("train leaf2/U3:1 1 HDR");
	finds("link_degraded warning leaf2/U1:1");
}
