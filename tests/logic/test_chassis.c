/* Four nodes are one switch, and four links one cable. */
#include <stdio.h>

#include "chassis.h"
#include "inspect.h"
#include "ports.h"

/* Planes, and quirks. */
static const unsigned builds[][2] = {
	{ 4, 0 }, { 4, OWN_LIDS }, { 2, 0 }, { 2, OWN_LIDS }, { 4, SHIFTED },
};

static void judge_tree(unsigned planes, unsigned quirks, const char *options)
{
	build_chassis_tree(planes, quirks);
	judge(options);
	assert_findings(NONE);
}

static void assert_explained(enum ibs_status status)
{
	struct ibs_error reason = { "" };

	assert_int_equal(ibs_verdict(last_report(), 0, &reason), status);
	assert_string_equal(reason.text, "");
}

/* 18 cables; and, as ever, the links to SHARP nodes and routers. */
static void assert_tree(unsigned planes)
{
	assert_has(one("ib_fabric"),
		   "shape=fat_tree tiers=2 diameter=2 switches=5 hcas=6 "
		   "planes=%u links=%u",
		   planes, 18 + 5 * planes + 5);
}

LOGIC_TEST(the_shape_is_of_chassis_and_cables)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(builds); i++) {
		judge_tree(builds[i][0], builds[i][1],
			   "--expect-width 4 --expect-speed XDR");
		assert_tree(builds[i][0]);
		assert_near(one("ib_fabric"), "oversubscription", 0.5, 1e-9);
		assert_has(one("ib_tier tier=1"), "switches=3");
		assert_has(one("ib_tier tier=2"), "switches=2");
		assert_int_equal(count("ib_node tier=1"), 3 * builds[i][0]);
	}
}

LOGIC_TEST(a_director_and_cards_with_two_ports_have_no_planes)
{
	FOR_CASES (mode, "4 HDR", "2 HDR", "4 XDR") {
		new_world();
		fake_do("tree 4 4");
		fake_do("system leaf02 leaf01");
		fake_do("system spine01 leaf01");
		fake_do("system spine02 leaf01");
		fake_do("node hca dual 2");
		fake_do("cable leaf01:2 dual:1");
		fake_do("cable leaf02:2 dual:2");
		fake_do("design dual:1 %s", *mode);
		fake_do("design dual:2 %s", *mode);
		judge("");
		assert_has(one("ib_fabric"), "switches=4 links=8 !planes");
	}
}

LOGIC_TEST(a_pulled_cable_is_one_link_down)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(builds); i++) {
		judge_tree(builds[i][0], builds[i][1], "");
		fake_do("unlink host4");
		finds("link_down warning leaf2/U1:2");
		assert_has(one("ib_fabric"), "links_down=1");
		assert_explained(IBS_STATUS_WARNING);
		fake_do("relink host4");
		ends_with_only("link_down warning leaf2/U1:2");
	}
}

LOGIC_TEST(a_sweep_between_the_planes_of_a_cable_raises_nothing_more)
{
	judge_tree(4, 0, "");
	fake_do("unlink leaf2/U2:4");
	sweep();
	each_plane("unlink leaf2/U#:4");
	finds("link_down critical leaf2/U1:4");
	fake_do("relink leaf2/U3:4");
	sweep();
	each_plane("relink leaf2/U#:4");
	ends_with_only("link_down critical leaf2/U1:4");
}

LOGIC_TEST(lost_planes_are_one_degraded_link_that_keeps_its_place)
{
	for (unsigned quirks = 0; quirks <= OWN_LIDS; quirks++) {
		judge_tree(4, quirks, "--forget 3");
		fake_do("unlink host4:3");
		finds("link_degraded warning leaf2/U1:2");
		assert_says("600 Gb/s left, on 3 of 4 planes");
		assert_says("plane 3 is down at leaf2/U3 port 2");
		assert_has(one("ib_fabric"), "links_down=0");
		assert_explained(IBS_STATUS_WARNING);
		fake_do("unlink host4:1");
		finds("link_degraded warning leaf2/U1:2");
		assert_near(the_finding(), "value", 400e9, 1);
		fake_do("relink host4:3");
		sweeps(20, 1);
		assert_says("plane 1 is down at leaf2/U1 port 2");
		fake_do("relink host4:1");
		ends_with_only("link_degraded warning leaf2/U1:2");
	}
}

LOGIC_TEST(planes_that_are_missing_from_the_start_are_named)
{
	build_chassis_tree(4, 0);
	fake_do("unlink leaf2/U1:3");
	fake_do("unlink leaf2/U2:3");
	fake_do("unlink leaf2/U3:4");
	fake_do("unlink host6:4");
	judge("");
	assert_tree(4);
	finds("link_degraded warning leaf2/U3:3",
	      "link_degraded warning leaf2/U1:4",
	      "link_degraded warning leaf3/U1:2");
	assert_contains(text(one("ib_finding node=leaf3/U1"), "message"),
			"plane 4 is down at leaf3/U4");
	fake_do("relink leaf2/U1:3");
	SWEEP_UNTIL(count("ib_port node=leaf2/U1 port=3"));
	settle();
	assert_cleared(NONE);
}

LOGIC_TEST(one_fault_on_all_planes_is_one_finding)
{
	static const char *const cases[][2] = {
		{ "hold leaf2/U#:2 Init",
		  "port_not_active warning leaf2/U1:2" },
		{ "hold leaf2/U2:2 Init", "link_degraded warning leaf2/U1:2" },
		{ "train leaf2/U#:3 1 NDR",
		  "link_degraded warning leaf2/U1:3" },
		{ "add leaf2/U#:2 link_downs=9",
		  "link_flapping warning leaf2/U1:2" },
		{ "add leaf2/U#:3 rcv_errors=#",
		  "link_errors warning leaf2/U1:3" },
		{ "silence host4", "node_unreachable warning host4:1" },
		{ "silence leaf2/U#", "node_unreachable critical leaf2/U1" },
		{ "unlink leaf2/U#", "node_unreachable critical leaf2/U1" },
		{ "unlink spine2/U#", "node_unreachable critical spine2/U1" },
		{ "silence leaf2/U3", "node_unreachable critical leaf2/U3" },
		{ "unlink leaf2/U3", "node_unreachable critical leaf2/U3" },
		{ "unlink spine1/U1", "node_unreachable critical spine1/U1" },
	};

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(cases); i++) {
		const char *finding = cases[i / 2][1];

		judge_tree(4, i % 2 ? OWN_LIDS : 0, "");
		each_plane(cases[i / 2][0]);
		finds(finding);
		assert_raised(finding);
		assert_tree(4);
		assert_explained(has(the_finding(), "severity=critical") ?
					 IBS_STATUS_CRITICAL :
					 IBS_STATUS_WARNING);
	}
}

LOGIC_TEST(the_plane_with_the_most_errors_is_named)
{
	judge_tree(4, 0, "");
	fake_do("add leaf2/U2:3 rcv_errors=2");
	fake_do("add leaf2/U4:3 rcv_errors=5");
	finds("link_errors warning leaf2/U1:3");
	assert_says("leaf2/U4 port 3 has had 5 receive errors");
}

LOGIC_TEST(only_a_whole_chassis_cuts_hosts_off)
{
	judge_tree(4, OWN_LIDS, "");
	fake_do("unlink leaf2/U3");
	finds("node_unreachable critical leaf2/U3");
	assert_near(the_finding(), "value", 0, 0);
	each_plane("unlink leaf2/U#");
	finds("node_unreachable critical leaf2/U1");
	assert_says("cuts off 2 more nodes");
}

LOGIC_TEST(what_is_silent_from_the_start_is_one_finding)
{
	static const char *const cases[][2] = {
		{ "unlink leaf2/U3", "node_unreachable critical leaf2/U1" },
		{ "silence leaf2/U3", "node_unreachable critical leaf2/U1" },
		{ "silence host4", "node_unreachable warning leaf2/U1:2" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		build_chassis_tree(4, 0);
		fake_do("%s", cases[i][0]);
		judge("");
		finds(cases[i][1]);
		assert_has(one("ib_fabric"), "shape=fat_tree switches=5");
	}
}

LOGIC_TEST(a_chassis_that_starts_one_asic_at_a_time_raises_nothing_more)
{
	judge_tree(4, 0, GRACE);
	each_plane("unlink leaf2/U#");
	finds("node_unreachable critical leaf2/U1");
	for (const char *unit = "3142"; *unit; unit++) {
		fake_do("relink leaf2/U%c", *unit);
		sweeps(3, 1);
	}
	sweeps(40, 1);
	ends_with_only("node_unreachable critical leaf2/U1");
}

LOGIC_TEST(a_silent_host_keeps_its_finding_when_a_plane_goes)
{
	for (unsigned quirks = 0; quirks <= OWN_LIDS; quirks++) {
		judge_tree(4, quirks, "");
		fake_do("silence host4");
		finds("node_unreachable warning host4:1");
		fake_do("unlink host4:1");
		finds("node_unreachable warning host4:1",
		      "link_degraded warning leaf2/U1:2");
		assert_cleared(NONE);
	}
}

LOGIC_TEST(our_own_cable_is_one_finding)
{
	static const char *const cases[][2] = {
		{ "unlink host1", "link_down warning leaf1/U1:1" },
		{ "unlink host1:1", "link_down warning leaf1/U1:1" },
		{ "unlink host1:2", "link_degraded warning leaf1/U1:1" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		judge_tree(4, 0, "");
		fake_do("%s", cases[i][0]);
		finds(cases[i][1]);
	}
}

LOGIC_TEST(the_ring_is_no_cable)
{
	judge_tree(4, 0, "");
	fake_do("unlink leaf2/U2:13");
	ends_with_only(NONE);
	assert_has(one("ib_fabric"), "links_down=0");
}

LOGIC_TEST(any_plane_mutes_its_cable_or_chassis)
{
	FOR_CASES (mute, "@leaf2/U3:2", "link_down@host4:4") {
		judge_tree(4, 0, "");
		start("--mute %s", *mute);
		sweep();
		fake_do("unlink host4");
		fake_do("unlink host3");
		finds("link_down warning leaf2/U1:1");
		assert_has(one("ib_fabric"), "findings_muted=1");
	}
	judge_tree(4, 0, "--mute @leaf2/U4");
	each_plane("unlink leaf2/U#");
	settle();
	assert_has(one("ib_fabric"), "findings_muted=1");
	assert_raised(NONE);
}

LOGIC_TEST(a_summary_shows_every_plane_of_a_cable_with_a_finding)
{
	judge_tree(4, 0, "--detail summary");
	fake_do("unlink host4:3");
	finds("link_degraded warning leaf2/U1:2");
	assert_has(port_at("leaf2/U3:2"), "up=0");
	assert_int_equal(count("ib_port"), 8);
}

LOGIC_TEST(a_moved_or_added_cable_is_one_finding)
{
	build_chassis_tree(4, 0);
	fake_do("save plan");
	each_plane("cable leaf2/U#:8 host4:#");
	each_plane("design leaf2/U#:8 1 XDR");
	each_plane("cable leaf3/U#:8 spine1/U#:8");
	each_plane("design leaf3/U#:8 1 XDR");
	fake_do("unlink leaf2/U1:5");
	judge("--expected-topology plan");
	finds("miscabled warning host4:1", "link_unexpected info leaf3/U1:8",
	      "link_degraded warning leaf2/U1:5");
}

LOGIC_TEST(a_replaced_chassis_is_one_finding)
{
	build_chassis_tree(4, 0);
	fake_do("save plan");
	each_plane("guid leaf2/U# 0x7700#0");
	each_plane("system leaf2/U# leaf2/U1");
	each_plane("guid leaf2/U#/AN 0x7700#8");
	fake_do("guid leaf2/U2/RT 0x770029");
	fake_do("system leaf2/U2/RT leaf2/U1");
	judge("--expected-topology plan");
	finds("node_replaced info leaf2/U1");
}

LOGIC_TEST(a_host_that_does_not_drain_is_one_finding)
{
	judge_tree(4, 0, "--wait-tick-bytes 8");
	each_plane("rate leaf2/U#:2 xmit_wait=4e8");
	finds("slow_receiver warning host4:1");
}

/* Whether the host counts by plane, or gives each plane the port's total. */
LOGIC_TEST(traffic_of_a_host_is_counted_once)
{
	FOR_CASES (words, "3.125e9", "12.5e9") {
		char line[64];

		build_chassis_tree(4, 0);
		snprintf(line, sizeof(line), "rate host4:# xmit_data=%s",
			 *words);
		each_plane(line);
		each_plane("rate leaf2/U#:2 rcv_data=3.125e9");
		judge("");
		assert_near(one("ib_fabric"), "xmit_bps", 400e9, 4e9);
	}
}

LOGIC_TEST(a_dead_asic_hides_no_later_fault_of_its_chassis)
{
	judge_tree(4, 0, GRACE);
	fake_do("unlink spine1/U3");
	finds("node_unreachable critical spine1/U3");
	each_plane("unlink leaf3/U#:3");
	finds("node_unreachable critical spine1/U3",
	      "link_down critical leaf3/U1:3");
}

LOGIC_TEST(two_asics_that_are_gone_before_the_start_are_one_finding)
{
	FOR_CASES (fault, "silence", "unlink") {
		build_chassis_tree(4, 0);
		fake_do("%s leaf2/U2", *fault);
		fake_do("%s leaf2/U3", *fault);
		judge("--expect-width 4");
		finds("node_unreachable critical leaf2/U1");
		assert_says("only 2 of its 4 ASICs");
	}
}

LOGIC_TEST(hung_asics_that_no_name_gives_away_are_still_reported)
{
	build_chassis_tree(4, 0);
	each_plane("describe leaf2/U# leaf2");
	fake_do("silence leaf2/U3");
	fake_do("silence leaf2/U4");
	judge("");
	assert_true(count_in(ACTIVE, "node_unreachable") > 0);
}

LOGIC_TEST(a_plan_without_port_guids_keeps_a_lost_plane_in_its_cable)
{
	build_chassis_tree(4, 0);
	fake_do("save plan");
	fake_do("unlink host4:3");
	judge("--expected-topology plan");
	finds("link_degraded warning leaf2/U1:2");
	assert_tree(4);
}

LOGIC_TEST(the_planes_of_a_starting_host_need_not_come_up_together)
{
	judge_tree(4, 0, GRACE);
	fake_do("unlink host4");
	finds("link_down warning leaf2/U1:2");
	fake_do("relink host4:1");
	sweeps(10, 1);
	fake_do("relink host4");
	ends_with_only("link_down warning leaf2/U1:2");
}
