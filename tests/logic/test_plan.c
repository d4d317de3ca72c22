/* The fabric against its expected topology, and files that change. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "findings.h"

#define PLAN "--expected-topology plan"

static void planned_tree(void)
{
	managed_tree();
	fake_do("save plan");
}

LOGIC_TEST(a_fabric_as_planned_raises_nothing)
{
	planned_tree();
	judge(PLAN);
	ends_with_only(NONE);
}

LOGIC_TEST(what_was_missing_at_start_up_is_down)
{
	planned_tree();
	fake_do("unlink node0006");
	judge(PLAN " " GRACE);
	finds(HOST_DOWN);
	assert_has(the_finding(), "peer=node0006");
	assert_has(port_at("node0006"), "up=0");
	fake_do("relink node0006");
	ends_with_only(HOST_DOWN);
}

LOGIC_TEST(a_switch_missing_at_start_up_changes_no_shape)
{
	planned_tree();
	fake_do("unlink leaf02");
	judge(PLAN);
	finds("node_unreachable critical leaf02");
	assert_has(the_finding(), "value=4");
	assert_has(one("ib_fabric"), "shape=fat_tree tiers=2");
}

LOGIC_TEST(the_plan_says_what_is_slow_by_design)
{
	const char *fault = "link_degraded warning leaf02:2";

	planned_tree();
	fake_do("design node0006 4 EDR");
	judge(PLAN);
	finds(fault);
	assert_says("expected topology");
	fake_do("design node0006 4 HDR");
	fake_do("train node0006 4 EDR");
	fake_do("save plan");
	ends_with_only(fault);
}

LOGIC_TEST(two_swapped_cables_are_two_findings)
{
	planned_tree();
	judge(PLAN " --hold 600 " GRACE);
	fake_do("unlink node0003");
	fake_do("unlink node0006");
	sweep();
	fake_do("cable node0003 leaf02:2 unrouted");
	fake_do("cable node0006 leaf01:3");
	finds("miscabled warning node0003:1", "miscabled warning node0006:1");
	assert_contains(text(nth(0, "ib_finding"), "message"),
			"should be cabled to leaf01 port 3, "
			"but is cabled to leaf02 port 2");
}

static void is_replaced(const char *node, const char *fault)
{
	planned_tree();
	fake_do("guid %s 0x0002c90300100000", node);
	judge(PLAN);
	finds(fault);
	assert_has(one("ib_node node=leaf02"), "tier=1");
}

LOGIC_TEST(a_replaced_host_is_one_finding)
{
	is_replaced("node0006", "node_replaced info node0006");
}

LOGIC_TEST(a_replaced_switch_is_one_finding)
{
	is_replaced("leaf02", "node_replaced info leaf02");
}

LOGIC_TEST(a_new_plan_is_used_and_a_bad_one_is_not)
{
	const char *fault = "link_unexpected info leaf02:4";
	struct stat whole;

	managed_tree();
	fake_do("unlink node0008");
	fake_do("save plan");
	fake_do("relink node0008");
	judge(PLAN);
	finds(fault);
	fake_do("save half");
	assert_int_equal(stat("half", &whole), 0);
	assert_int_equal(truncate("half", whole.st_size / 2), 0);
	assert_int_equal(rename("half", "plan"), 0);
	finds(fault);
	assert_logged("previous version stays in force", 1);
	fake_do("save plan");
	ends_with_only(fault);
}

LOGIC_TEST(a_new_plan_ends_the_alarm_for_what_was_taken_away)
{
	const char *broken = "link_down warning leaf02:3";

	planned_tree();
	judge(PLAN);
	fake_do("unlink node0006");
	fake_do("save smaller");
	fake_do("unlink node0007");
	finds(HOST_DOWN, broken);
	assert_int_equal(rename("smaller", "plan"), 0);
	finds(broken);
	assert_has(one("ib_fabric"), "hcas=7 links=15 links_down=1");
	fake_do("relink node0007");
	ends_with_only(HOST_DOWN, broken);
}

LOGIC_TEST(a_new_name_map_is_used_and_a_bad_one_is_not)
{
	const char *leaf02 = "0x0002c90300000020";

	managed_tree();
	fake_do("file names %s \"first\"", leaf02);
	judge("--node-name-map names");
	assert_has(port_at("node0006"), "peer=first");
	fake_do("file names %s \"second\"", leaf02);
	sweep();
	assert_has(port_at("node0006"), "peer=second");
	fake_do("file names %s \"third\"|0x0002c9zz \"fourth\"", leaf02);
	sweep();
	assert_has(port_at("node0006"), "peer=second");
	assert_logged("names:2", 1);
}
