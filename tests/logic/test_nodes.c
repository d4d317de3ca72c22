/* Findings on nodes that are silent, slow, cut off or wrongly addressed. */
#include <inttypes.h>

#include "findings.h"

#define HOST_SILENT "node_unreachable warning node0006:1"
#define HOST_SLOW "slow_response warning node0006:1"

LOGIC_TEST(a_host_that_hangs_is_unreachable)
{
	managed_tree();
	judge("--mad-timeout 0.05");
	fake_do("silence node0006");
	finds(HOST_SILENT);
	assert_has(the_finding(), "peer=leaf02");
	fake_do("revive node0006");
	ends_with_only(HOST_SILENT);
}

LOGIC_TEST(a_node_that_never_answered_is_named_by_its_switch_port)
{
	managed_tree();
	fake_do("silence node0006");
	judge("--mad-timeout 0.05");
	finds("node_unreachable warning leaf02:2");
}

LOGIC_TEST(a_switch_that_hangs_but_forwards_cuts_nobody_off)
{
	const char *fault = "node_unreachable critical leaf02";

	managed_tree();
	judge("--mad-timeout 0.05");
	fake_do("silence leaf02");
	finds(fault);
	assert_has(the_finding(), "value=0");
	fake_do("revive leaf02");
	ends_with_only(fault);
}

static void dies(const char *node, const char *fault, int cut_off)
{
	managed_tree();
	judge(GRACE);
	fake_do("unlink %s", node);
	fake_do("route");
	finds(fault);
	assert_has(the_finding(), "value=%d", cut_off);
	sweep();
	assert_has(one("ib_collector"), "timeouts=0");
	fake_do("relink %s", node);
	ends_with_only(fault);
}

LOGIC_TEST(a_dead_leaf_is_one_finding)
{
	dies("leaf02", "node_unreachable critical leaf02", 4);
}

LOGIC_TEST(a_dead_spine_is_one_finding)
{
	dies("spine02", "node_unreachable critical spine02", 0);
}

LOGIC_TEST(a_switch_on_one_cable_is_cut_off_by_its_link)
{
	fake_do("tree 4 4");
	fake_do("node switch edge 4");
	fake_do("node hca far");
	fake_do("cable spine01:3 edge:1");
	fake_do("cable edge:2 far");
	give_managers();
	judge("");
	fake_do("unlink edge:1");
	finds("link_down critical spine01:3");
	assert_has(the_finding(), "value=2");
}

LOGIC_TEST(a_new_lid_is_no_fault)
{
	managed_tree();
	judge(GRACE);
	fake_do("lid node0006 200");
	fake_do("route");
	SWEEP_UNTIL(has(port_at("node0006"), "lid=200"));
	ends_with_only(NONE);
}

LOGIC_TEST(our_own_link_going_down_is_the_only_finding)
{
	const char *fault = "link_down warning leaf01:1";

	managed_tree();
	judge(GRACE);
	fake_do("unlink node0001");
	finds(fault);
	assert_says("cannot see the fabric");
	fake_do("relink node0001");
	ends_with_only(fault);
}

LOGIC_TEST(a_node_far_slower_than_it_was_is_slow)
{
	managed_tree();
	judge("");
	fake_do("service node0006 0.12");
	finds(HOST_SLOW);
	assert_true(real(the_finding(), "value") >= 120000);
	fake_do("service node0006 0");
	ends_with_only(HOST_SLOW);
}

LOGIC_TEST(when_all_nodes_slow_down_none_is_blamed)
{
	managed_tree();
	judge("");
	world->latency_ns = 15 * IBS_NS_PER_MS;
	ends_with_only(NONE);
}

LOGIC_TEST(two_ports_with_one_lid_are_one_finding_and_share_no_counters)
{
	const char *fault = "duplicate_lid critical node0007:1";

	managed_tree();
	judge("");

	int64_t lid = integer(port_at("node0006"), "lid");

	fake_do("set node0006 symbol_errors=0 xmit_data=1000");
	fake_do("patch node0007 17 0xff %" PRId64, lid);
	finds(fault);
	assert_has(the_finding(), "peer=node0006 value=%" PRId64, lid);
	sweep();
	assert_has(port_at("node0007"), "!xmit_bytes");
	fake_do("patch node0007 17 0 0");
	ends_with_only(fault);
}

LOGIC_TEST(a_host_has_one_finding_as_it_goes_from_bad_to_worse)
{
	managed_tree();
	judge("--hold 600");
	fake_do("service node0006 0.04");
	finds(HOST_SLOW);
	fake_do("silence node0006");
	finds(HOST_SILENT);
	fake_do("unlink node0006");
	finds(HOST_DOWN);
	fake_do("relink node0006 unrouted");
	finds("port_not_active warning leaf02:2");
}
