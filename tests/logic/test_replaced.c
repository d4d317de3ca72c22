/* Nodes that are exchanged for others, with new GUIDs. */
#include <stdlib.h>

#include "chassis.h"
#include "gpu_site.h"
#include "ports.h"
#include "state.h"

#define QUIET "--mute sm_no_standby"
#define NEW_GUID "0x0002c90300100000"
#define DEAD_LEAF "node_unreachable critical leaf3"
#define NEW_LEAF "node_replaced info leaf3"
#define WHOLE_SITE "switches=9 hcas=36 links=54"

static void watch_site(const char *options)
{
	build_gpu_site();
	fake_do("save plan");
	start(QUIET " %s", options);
	sweeps(4, 10);
}

static void take_out(const char *node)
{
	fake_do("unlink %s", node);
	sweep_for(120, 10);
}

static void exchange(const char *node)
{
	fake_do("guid %s " NEW_GUID, node);
	fake_do("lid %s 0", node);
	fake_do("reboot %s", node);
}

LOGIC_TEST(a_replaced_leaf_leaves_no_ghost)
{
	FOR_CASES (seconds, "1", "10", "60") {
		watch_site("");
		take_out("leaf3");
		assert_findings(DEAD_LEAF);
		exchange("leaf3");
		fake_do("relink leaf3");
		sweep_for(300, strtod(*seconds, NULL));
		assert_findings(NEW_LEAF);
		assert_says("leaf3 (" NEW_GUID ") has taken the place of "
			    "leaf3 (0x");
		assert_has(one("ib_node node=leaf3"), "node_guid=" NEW_GUID);
		assert_has(one("ib_fabric"), WHOLE_SITE " links_down=0");
		sweep_for(3600, 60);
		assert_raised(DEAD_LEAF, NEW_LEAF);
		assert_cleared(DEAD_LEAF, NEW_LEAF);
	}
}

LOGIC_TEST(a_replaced_spine_or_card_or_our_own_leaf_leaves_no_ghost)
{
	static const char *const cases[][2] = {
		{ "spine2", "node_replaced info spine2" },
		{ "gpu15", "node_replaced info gpu15" },
		{ "leaf1", "node_replaced info leaf1" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		watch_site("");
		take_out(cases[i][0]);
		exchange(cases[i][0]);
		fake_do("relink %s", cases[i][0]);
		sweep_for(300, 10);
		assert_findings(cases[i][1]);
		assert_count_in(RAISED, "node_replaced", 1);
		assert_has(one("ib_fabric"), WHOLE_SITE " links_down=0");
	}
}

LOGIC_TEST(cables_that_come_back_one_by_one_raise_nothing_more)
{
	FOR_CASES (options, "", "--expected-topology plan") {
		watch_site(*options);
		take_out("leaf3");
		exchange("leaf3");
		for (int port = 9; port; port--) {
			fake_do("relink leaf3:%d", port);
			sweep_for(90, 10);
			assert_has(one("ib_fabric"), WHOLE_SITE);
		}
		assert_findings(NEW_LEAF);
		assert_raised(DEAD_LEAF, NEW_LEAF);
	}
}

LOGIC_TEST(cables_that_stay_out_are_down_at_the_new_switch)
{
	FOR_CASES (options, "", "--expected-topology plan") {
		watch_site(*options);
		take_out("leaf3");
		exchange("leaf3");
		for (int port = 2; port <= 8; port++)
			fake_do("relink leaf3:%d", port);
		sweep_for(200, 10);
		assert_findings(NEW_LEAF, "link_down warning leaf3:1",
				"link_down critical spine3:3");
		assert_has(one("ib_finding node=spine3"), "peer=leaf3");
		assert_has(port_at("leaf3:1"),
			   "node_guid=" NEW_GUID " peer=gpu13 up=0");
		assert_has(one("ib_fabric"), WHOLE_SITE " links_down=2");
	}
}

LOGIC_TEST(a_switch_replaced_while_the_agent_was_stopped_leaves_no_ghost)
{
	watch_site("--state-dir state");
	take_out("leaf3");
	stop_agent();
	exchange("leaf3");
	fake_do("relink leaf3");
	fake_do("unlink gpu13");
	start_with_state(QUIET);
	sweep_for(200, 10);
	assert_findings(NEW_LEAF, "link_down warning leaf3:1");
	assert_cleared(DEAD_LEAF);
	assert_has(one("ib_fabric"), WHOLE_SITE);
}

LOGIC_TEST(a_replacement_goes_on_after_a_restart)
{
	watch_site("--state-dir state");
	take_out("leaf3");
	exchange("leaf3");
	fake_do("relink leaf3:7");
	sweep_for(30, 10);
	start_with_state(QUIET);
	sweep_for(60, 10);
	fake_do("relink leaf3");
	sweep_for(3000, 60);
	assert_findings(NEW_LEAF);
	assert_says("the place of leaf3 (0x");
	sweep_for(700, 60);
	assert_findings(NONE);
	assert_raised(NONE);
}

LOGIC_TEST(a_dead_leaf_stays_when_one_of_its_hosts_is_moved)
{
	FOR_CASES (place, "leaf4:10", "spare:1") {
		watch_site("");
		take_out("leaf3");
		fake_do("node switch spare 12");
		fake_do("cable spare:7 spine1:10");
		fake_do("cable gpu13 %s", *place);
		sweep_for(700, 10);
		assert_has(port_at("gpu13"), "up=1");
		assert_findings(DEAD_LEAF);
		assert_raised(DEAD_LEAF);
	}
}

LOGIC_TEST(a_switch_that_borrows_one_socket_replaces_nothing)
{
	watch_site("");
	take_out("leaf3");
	fake_do("node switch spare 12");
	fake_do("cable spare:1 spine1:3");
	sweep_for(200, 10);
	assert_findings(DEAD_LEAF);
}

LOGIC_TEST(a_replacement_may_use_other_ports)
{
	watch_site("");
	take_out("leaf3");
	fake_do("node switch spare 24");
	for (int n = 1; n <= 3; n++)
		fake_do("cable spare:%d spine%d:3", 20 + n, n);
	for (int n = 0; n < 5; n++)
		fake_do("cable spare:%d gpu%d", 11 + n, 13 + n);
	sweep_for(200, 10);
	assert_findings("node_replaced info spare",
			"link_down warning spare:6");
}

LOGIC_TEST(a_host_that_turns_up_elsewhere_was_not_replaced)
{
	watch_site("");
	take_out("gpu15");
	fake_do("node hca guest");
	fake_do("cable guest leaf3:3");
	sweep_for(100, 10);
	assert_findings("node_replaced info guest");
	fake_do("cable gpu15 leaf4:10");
	sweep_for(700, 10);
	assert_findings(NONE);
}

LOGIC_TEST(a_card_that_is_a_node_for_each_port_is_replaced_once)
{
	build_gpu_site();
	fake_do("system gpu16 gpu15");
	watch_gpu_site(10);
	take_out("gpu15");
	take_out("gpu16");
	exchange("gpu15");
	fake_do("guid gpu16 0x0002c90300100010");
	fake_do("system gpu15 gpu15");
	fake_do("system gpu16 gpu15");
	fake_do("relink gpu16");
	sweep_for(100, 10);
	fake_do("relink gpu15");
	sweep_for(100, 10);
	assert_findings("node_replaced info gpu16");
	assert_count_in(RAISED, "node_replaced", 1);
}

LOGIC_TEST(a_new_card_is_reported_once_although_its_name_comes_late)
{
	watch_site("");
	take_out("gpu15");
	exchange("gpu15");
	fake_do("describe gpu15 MT4129 ConnectX7 Mellanox Technologies");
	fake_do("relink gpu15");
	sweep_for(180, 10);
	fake_do("describe gpu15 gpu15");
	sweep_for(180, 10);
	assert_raised("link_down warning leaf3:3", "node_replaced info gpu15");
}

LOGIC_TEST(a_new_card_that_gets_no_name_is_reported_all_the_same)
{
	watch_site("");
	take_out("gpu15");
	exchange("gpu15");
	fake_do("describe gpu15 localhost");
	fake_do("relink gpu15");
	sweep_for(340, 10);
	assert_says("localhost (" NEW_GUID " on leaf3 port 3) has taken the "
		    "place of gpu15 (0x");
}

/* Takes leaf2 out, and gives all its parts new GUIDs. */
static void exchange_chassis(void)
{
	build_chassis_tree(4, 0);
	start(" ");
	sweeps(4, 10);
	for (int port = 1; port <= 6; port++)
		for (int asic = 1; asic <= 4; asic++)
			fake_do("unlink leaf2/U%d:%d", asic, port);
	sweep_for(120, 10);
	each_plane("guid leaf2/U# 0x7700#0");
	each_plane("system leaf2/U# leaf2/U1");
	each_plane("guid leaf2/U#/AN 0x7700#8");
	fake_do("guid leaf2/U2/RT 0x770029");
	fake_do("system leaf2/U2/RT leaf2/U1");
}

LOGIC_TEST(the_asics_of_a_new_chassis_need_not_start_together)
{
	exchange_chassis();
	each_plane("unlink leaf2/U#:13");
	for (int asic = 4; asic; asic--) {
		for (int port = 1; port <= 6; port++)
			fake_do("relink leaf2/U%d:%d", asic, port);
		sweep_for(20, 5);
	}
	each_plane("relink leaf2/U#:13");
	sweep_for(200, 10);
	assert_raised("node_unreachable critical leaf2/U1",
		      "node_replaced info leaf2/U1");
	assert_findings("node_replaced info leaf2/U1");
	assert_has(one("ib_fabric"), "switches=5 hcas=6 links_down=0");
}

LOGIC_TEST(a_replaced_chassis_leaves_no_ghost)
{
	exchange_chassis();
	for (int port = 6; port > 1; port--) {
		for (int asic = 1; asic <= 4; asic++)
			fake_do("relink leaf2/U%d:%d", asic, port);
		sweep_for(60, 10);
	}
	sweep_for(120, 10);
	assert_raised("node_unreachable critical leaf2/U1",
		      "node_replaced info leaf2/U1",
		      "link_down warning leaf2/U1:1");
	assert_findings("node_replaced info leaf2/U1",
			"link_down warning leaf2/U1:1");
	assert_has(one("ib_fabric"), "switches=5 hcas=6 links_down=1");
}

LOGIC_TEST(with_a_plan_a_replacement_lasts_until_the_plan_is_saved)
{
	watch_site("--expected-topology plan");
	take_out("leaf3");
	exchange("leaf3");
	fake_do("relink leaf3");
	sweep_for(4000, 60);
	assert_findings(NEW_LEAF);
	assert_says("save the topology");
	fake_do("save plan");
	sweep_for(120, 10);
	assert_raised(DEAD_LEAF, NEW_LEAF);
	assert_cleared(DEAD_LEAF, NEW_LEAF);
}
