/* How the names of a sheet find their nodes. */
#include "sheet.h"

#define FACTORY "MT4129 ConnectX7   Mellanox Technologies"
#define UNMANAGED "Quantum Mellanox Technologies"

/* The row must verify node0002 at leaf01:2, and so notice when it is moved. */
static void assert_finds_the_cable(const char *row, const char *options)
{
	write_sheet(row);
	judge(options);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 0);
	swap_plugs("leaf01:2", "leaf02:2");
	judge(options);
	assert_int_equal(count("ib_finding"), 2);
	assert_has(one("ib_finding kind=miscabled peer_port=2"),
		   "port=1 value=2");
	assert_has(one("ib_finding kind=miscabled port=2"), "peer=node0006");
}

LOGIC_TEST(each_way_to_name_a_card_and_a_switch_finds_them)
{
	static const char *const cases[][2] = {
		{ "gpu2 mlx5_0", "GPU2,GPU2 mlx5_0,SW.A,Port 2\n" },
		{ "gpu2 mlx5_0", "sw.a,2,gpu2  mlx5_0,Port 1\n" },
		{ "gpu2 mlx5_0", "sw.a,2,gpu2,mlx5_0\n" },
		{ "gpu2 mlx5_0", "MF0;sw.a:MQM9700/U1,2,gpu2,1\n" },
		{ "gpu2 mlx5_0", "sw.a,2,gpu2.example mlx5_0,1\n" },
		{ "gpu2.example mlx5_0", "sw.a,2,gpu2 mlx5_0,1\n" },
		{ "gpu2 mlx5_0", "sw,2,gpu2,1\n" },
		{ "gpu2 HCA-1", "sw.a,2,gpu2,mlx5_0\n" },
		{ "gpu2 mlx5_0", "sw.a,2,gpu2,mlx5_0/P1\n" },
		{ "gpu2.example HCA-1", "sw.a,2,gpu2,1\n" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		new_world();
		managed_tree();
		fake_do("describe leaf01 MF0;sw.a:MQM9700/U1");
		fake_do("describe node0002 %s", cases[i][0]);
		assert_finds_the_cable(cases[i][1], SHEET);
	}
}

LOGIC_TEST(the_name_map_names_nodes_for_a_sheet)
{
	managed_tree();
	fake_do("guid leaf01 0xa1");
	fake_do("describe leaf01 " UNMANAGED);
	fake_write("map", "guid,name,rack\n0xa1,edge-a,R12\n");
	assert_finds_the_cable("edge-a,2,node0002,1\n",
			       SHEET " --node-name-map map");
}

LOGIC_TEST(a_blade_finds_its_chip)
{
	managed_tree();
	fake_do("describe leaf01 MF0;core:MCS8500/L04/U2");
	fake_do("describe leaf02 MF0;core:MCS8500/L04/U1");
	assert_finds_the_cable("CORE,Blade 4_Port 2/2,node0002,1\n", SHEET);
}

LOGIC_TEST(a_name_that_fits_several_nodes_is_refused_with_them)
{
	tree_with_sheet("leaf01,4,node0004,1\nleaf01,2,gpu2,1\n");
	fake_do("describe node0002 gpu2 mlx5_0");
	fake_do("describe node0003 gpu2 mlx5_1");
	judge(SHEET);
	finds("plan_mismatch warning");
	assert_says("sheet:3: \"gpu2\" fits 2 nodes: gpu2 mlx5_0 (0x");
	assert_says(", gpu2 mlx5_1 (0x");
	assert_says("name the card too");
}

LOGIC_TEST(a_host_is_unverified_until_it_sets_its_name)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("describe node0003 " FACTORY);
	fake_do("describe node0006 localhost mlx5_0");
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 2);
	assert_logged("2 cables of the plan are unverified", 1);
	fake_do("describe node0003 node0003");
	fake_do("describe node0006 node0006");
	finds("miscabled warning node0003:1", "miscabled warning node0006:1");
	assert_int_equal(unverified(), 0);
}

LOGIC_TEST(a_reboot_does_not_clear_a_miscabled_host)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET " --rediscover 10");
	fake_do("describe node0003 " FACTORY);
	fake_do("describe node0006 " FACTORY);
	sweeps(40, 1);
	assert_findings("miscabled warning node0003:1",
			"miscabled warning node0006:1");
	assert_cleared(NONE);
}

LOGIC_TEST(a_placeholder_checks_only_the_switch_end)
{
	tree_with_sheet("Server 2,Server 2 IB Port 3,leaf02,Port 1\n"
			"Server 3,IB Port 3,leaf02,Port 2\n"
			"leaf02,3," FACTORY ",1\nleaf02,4," FACTORY ",1\n");
	fake_do("unlink node0006");
	judge(SHEET " " GRACE);
	finds(HOST_DOWN);
	assert_int_equal(unverified(), 3);
}

LOGIC_TEST(another_host_in_the_place_of_one_is_miscabled)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("describe node0006 stranger");
	judge(SHEET);
	finds("miscabled warning leaf02:2");
	assert_says("should be cabled to node0006 port 1, but is cabled to "
		    "stranger");
}

LOGIC_TEST(unmanaged_switches_are_known_by_their_cables)
{
	static const char *const switches[] = { "leaf01", "leaf02", "spine01",
						"spine02" };

	tree_with_sheet(ALL_CABLES);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(switches); i++)
		fake_do("describe %s " UNMANAGED, switches[i]);
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET);
	finds("miscabled warning node0003:1", "miscabled warning node0006:1");
	assert_int_equal(unverified(), 0);
}

LOGIC_TEST(a_switch_that_too_little_shows_is_unverified)
{
	tree_with_sheet("leaf01,2,node0002,1\n" LEAF02_HOSTS);
	fake_do("describe leaf02 " UNMANAGED);
	for (int host = 6; host <= 8; host++)
		fake_do("unlink node%04d", host);
	judge(SHEET);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 4);
}

LOGIC_TEST(a_switch_under_another_name_is_one_finding)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("describe leaf02 switch-de779e");
	judge(SHEET);
	finds("node_replaced info switch-de779e");
	assert_says("is cabled as the plan's leaf02");
}

LOGIC_TEST(cards_named_by_another_scheme_are_checked_as_far_as_their_host)
{
	tree_with_sheet("leaf01,2,a,mlx5_0\nleaf02,2,a,mlx5_1\nleaf01,3,b,mlx5_"
			"0\nleaf02,3,b,mlx5_1\n");
	fake_do("describe node0002 a HCA-1");
	fake_do("describe node0006 a HCA-2");
	fake_do("describe node0003 b HCA-1");
	fake_do("describe node0007 b HCA-2");
	swap_plugs("leaf02:2", "leaf02:3");
	judge(SHEET);
	finds("miscabled warning leaf02:2", "miscabled warning leaf02:3");
	assert_int_equal(unverified(), 2);
}

LOGIC_TEST(a_name_that_hosts_share_is_none)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("describe node0003 ubuntu mlx5_0");
	fake_do("describe node0006 ubuntu mlx5_0");
	judge(SHEET);
	ends_with_only(NONE);
	assert_int_equal(unverified(), 2);
}

LOGIC_TEST(a_missing_node_is_not_taken_for_its_namesake)
{
	managed_tree();
	fake_do("guid node0003 0xa3");
	fake_do("describe node0003 ubuntu");
	fake_do("unlink node0006");
	fake_do("unlink node0007");
	fake_write(
		"sheet",
		"node,port,peer,peer_port,peer_guid\nleaf01,3,ubuntu,1,0xa3\n"
		"leaf02,2,ubuntu,1,0xa6\nleaf02,4,node0008,1\nleaf02,3,"
		"node0008.r1,1\n");
	judge(SHEET " " GRACE);
	finds(HOST_DOWN, "link_down warning leaf02:3");
}

LOGIC_TEST(a_new_card_in_another_port_is_not_mixed_up_with_the_old)
{
	tree_with_sheet("leaf01,1,node0001,1\nleaf02,2,gpu,1\n");
	fake_do("describe node0006 gpu mlx5_0");
	fake_do("unlink node0008");
	judge(SHEET " --rediscover 10");
	fake_do("unlink node0006");
	fake_do("describe node0008 gpu mlx5_0");
	fake_do("relink node0008");
	sweeps(30, 1);
	assert_int_equal(
		count("ib_finding kind=miscabled peer=leaf02 peer_port=4"), 1);
	assert_count_in(RAISED, "plan_mismatch", 0);
}

LOGIC_TEST(a_blade_that_is_not_there_is_told_and_not_refused)
{
	tree_with_sheet("core,Port 4/2/2,node0002,1\ncore,Port 5/1/1,n9,1\n");
	fake_do("describe leaf01 MF0;core:MCS8500/L04/U2");
	fake_do("describe spine01 MF0;core:MCS8500/S01/U1");
	judge(SHEET);
	ends_with_only(NONE);
	assert_logged("1 cable of the plan is unverified, as neither end is in "
		      "the fabric (first \"core\", line 3)",
		      1);
}
