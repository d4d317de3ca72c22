/* The fabric against a plan by name. */
#include "chassis.h"
#include "inspect.h"
#include "sheet.h"

#define MISMATCH "plan_mismatch warning"
#define SWAPPED "miscabled warning node0003:1", "miscabled warning node0006:1"

LOGIC_TEST(a_fabric_as_the_sheet_has_it_raises_nothing)
{
	tree_with_sheet(ALL_CABLES
			"NODE0003,Port 1,Leaf01,P3\nspine01,1,leaf01,5\n");
	judge(SHEET);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 0);
	assert_has(one("ib_fabric"),
		   "switches=4 hcas=8 links=16 shape=fat_tree");
}

LOGIC_TEST(cables_that_were_wrong_from_the_first_day_are_found)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET " " GRACE);
	finds(SWAPPED);
	assert_string_equal(text(one("ib_finding node=node0003"), "message"),
			    "node0003 port 1 should be cabled to leaf01 port "
			    "3, but is cabled "
			    "to leaf02 port 2: move the cable, or correct line "
			    "4 of the plan.");
	swap_plugs("leaf01:3", "leaf02:2");
	ends_with_only(SWAPPED);
}

LOGIC_TEST(a_sheet_speaks_only_of_the_ports_that_it_lists)
{
	tree_with_sheet("leaf01,2,node0002,1\nleaf09,1,node0099,1\n");
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 1);
	assert_has(one("ib_fabric"),
		   "switches=4 hcas=8 links=16 shape=fat_tree");
}

LOGIC_TEST(a_host_that_never_came_is_down_and_gets_no_invented_guid)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("unlink node0006");
	judge(SHEET " " GRACE);
	finds(HOST_DOWN);
	assert_has(the_finding(), "peer=node0006 !peer_guid");
	assert_has(port_at("leaf02:2"), "up=0 peer=node0006 !peer_guid");
	assert_int_equal(count("ib_port node=node0006"), 0);
	fake_do("relink node0006");
	ends_with_only(HOST_DOWN);
	assert_has(port_at("leaf02:2"), "up=1 peer_guid");
}

LOGIC_TEST(a_switch_that_never_came_is_one_finding)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("unlink leaf02");
	judge(SHEET);
	finds("node_unreachable critical leaf02");
	assert_has(the_finding(), "value=4 !node_guid");
	assert_has(one("ib_fabric"), "shape=fat_tree tiers=2");
}

LOGIC_TEST(a_sheet_leaves_speeds_to_the_other_rules)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("train node0006 1 HDR");
	judge(SHEET);
	finds("link_degraded warning leaf02:2");
}

LOGIC_TEST(a_card_that_is_replaced_under_its_name_is_told_and_not_miscabled)
{
	tree_with_sheet(ALL_CABLES);
	judge(SHEET " " GRACE);
	fake_do("unlink node0006");
	sweep();
	fake_do("node hca spare");
	fake_do("describe spare node0006");
	fake_do("cable spare leaf02:2");
	finds("node_replaced info node0006");
}

LOGIC_TEST(a_restart_goes_on_with_the_findings_of_a_sheet)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf01:3", "leaf02:2");
	fake_do("unlink node0008");
	judge(SHEET " --state-dir state " GRACE);
	finds(SWAPPED, "link_down warning leaf02:4");
	judge(SHEET " --state-dir state " GRACE);
	finds(SWAPPED, "link_down warning leaf02:4");
	assert_raised(NONE);
	assert_cleared(NONE);
}

LOGIC_TEST(a_sheet_of_another_fabric_is_one_finding)
{
	tree_with_sheet("sw1,1,cn1,1\nsw1,2,cn2,1\nsw1,3,sw2,3\n");
	judge(SHEET);
	finds(MISMATCH);
	assert_says("only 0 of its 2 switches and 0 of its 2 HCAs");
	assert_has(one("ib_fabric"), "switches=4 hcas=8 links=16");
	write_sheet(ALL_CABLES);
	ends_with_only(MISMATCH);
}

LOGIC_TEST(a_dump_of_another_fabric_is_one_finding)
{
	managed_tree();
	fake_write("plan", "Switch 2 \"S-a0\" # \"leaf01\"\n[1] \"H-b0\"[1]\n"
			   "Ca 1 \"H-b0\" # \"node0001\"\n[1] \"S-a0\"[1]\n");
	judge("--expected-topology plan");
	finds(MISMATCH);
	assert_has(one("ib_fabric"),
		   "switches=4 hcas=8 links=16 shape=fat_tree");
	assert_int_equal(count("ib_port"), 32);
}

LOGIC_TEST(a_sheet_with_the_same_names_and_other_cables_is_one_finding)
{
	char rows[2048], *to = rows;

	fake_do("tree 48 16");
	give_managers();
	for (int i = 0; i < 48; i++)
		to += snprintf(to, 40, "leaf%02d,%d,node%04d,1\n", i / 8 + 1,
			       8 - i % 8, i + 1);
	write_sheet(rows);
	judge(SHEET);
	finds(MISMATCH);
	assert_says("48 of its 48 cables are elsewhere");
}

LOGIC_TEST(rows_that_cannot_be_right_cost_an_agent_only_themselves)
{
	struct ibs_error err;

	tree_with_sheet(ALL_CABLES "leaf02,4,node0002,1\n");
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET " " GRACE);
	finds(MISMATCH, SWAPPED);
	assert_int_equal(ibs_plan_check(last_report()->fabric, &err), -EINVAL);
	assert_string_equal(
		err.text,
		"sheet:18: leaf02 [4] is cabled to node0002 [1] here, but to "
		"node0008 [1] on line 9; correct one of them (3 rows are "
		"refused)");
}

LOGIC_TEST(a_port_that_the_node_lacks_is_refused)
{
	static const char *const cases[][2] = {
		{ "leaf01,9,node0002,1\n",
		  "sheet:2: leaf01 has no port \"9\": its last is 8" },
		{ "leaf01,12-Feb,node0002,1\n", "a spreadsheet makes a date" },
		{ "leaf01,2,node0002,2\n", "node0002 has no port \"2\"" },
		{ "leaf01,2,LEAF01,Port 2\n", "cabled to itself" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		new_world();
		tree_with_sheet(cases[i][0]);
		judge(SHEET);
		finds(MISMATCH);
		assert_says(cases[i][1]);
	}
}

LOGIC_TEST(one_row_stands_for_all_planes_of_a_cable)
{
	build_chassis_tree(4, 0);
	write_sheet("leaf1,1,host1,1\nleaf2,1,host3,1\nleaf2,2,host4,1\nleaf2,"
		    "3,spine1,3\n");
	judge(SHEET);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 0);
	write_sheet("leaf1,1,host1,1\nleaf2,2,host3,1\nleaf2,1,host4,1\n");
	finds("miscabled warning host3:1", "miscabled warning host4:1");
}

LOGIC_TEST(a_sister_fabric_with_other_hosts_is_one_finding)
{
	char rows[4000], *to = rows;

	fake_do("tree 48 16");
	give_managers();
	for (int i = 0; i < 48; i++) {
		const struct fake_port *up;

		snprintf(to, 40, "leaf%02d:%d", i / 8 + 1, 9 + i % 8);
		up = fake_port(to)->peer;
		to += snprintf(
			to, 80, "leaf%02d,%d,%s%04d,1\nleaf%02d,%d,%s,%u\n",
			i / 8 + 1, 1 + i % 8, i ? "cn" : "node", i + 1,
			i / 8 + 1, 9 + i % 8, up->node->name, up->number);
	}
	write_sheet(rows);
	judge(SHEET);
	finds(MISMATCH);
	assert_says("other hosts are in the places of 47 of its 48 HCAs");
}

LOGIC_TEST(taking_a_row_out_retires_its_link_and_no_other)
{
	tree_with_sheet(LEAF01_HOSTS UPLINKS "leaf02,2,node0006,1\n");
	judge(SHEET " " GRACE);
	fake_do("unlink node0006");
	fake_do("unlink node0007");
	fake_do("unlink node0003");
	finds(HOST_DOWN, "link_down warning leaf02:3",
	      "link_down warning leaf01:3");
	write_sheet(LEAF01_HOSTS UPLINKS);
	finds("link_down warning leaf02:3", "link_down warning leaf01:3");
}
