/* From findings to jobs for a technician. */
#include <string.h>

#include "sheet.h"
#include "tasks.h"

LOGIC_TEST(two_swapped_cables_are_one_job_with_either_kind_of_plan)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("save plan");
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET);
	assert_string_equal(tasks(), "swap leaf01:3 leaf02:2\n");
	judge("--expected-topology plan");
	assert_string_equal(tasks(), "swap leaf01:3 leaf02:2\n");
}

LOGIC_TEST(a_swap_is_done_where_both_plugs_are_in_reach)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf01:5", "leaf01:7");
	swap_plugs("spine02:2", "spine02:4");
	judge(SHEET);
	assert_int_equal(count("ib_finding kind=miscabled"), 4);
	assert_string_equal(
		tasks(), "swap leaf01:5 leaf01:7\nswap spine02:2 spine02:4\n");
}

LOGIC_TEST(two_cards_of_a_host_are_swapped_at_the_host)
{
	tree_with_sheet("leaf01,3,gpu,mlx5_1\nleaf02,2,gpu,mlx5_0\n");
	fake_do("describe node0003 gpu mlx5_0");
	fake_do("describe node0006 gpu mlx5_1");
	judge(SHEET);
	assert_string_equal(tasks(), "swap gpu mlx5_0:1 gpu mlx5_1:1\n");
}

LOGIC_TEST(a_swap_with_a_host_that_has_no_name_is_one_job)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("describe node0006 localhost mlx5_0");
	swap_plugs("leaf01:3", "leaf02:2");
	judge(SHEET);
	assert_string_equal(tasks(), "swap leaf01:3 leaf02:2\n");
}

LOGIC_TEST(three_cables_in_a_ring_are_three_moves)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf02:1", "leaf02:2");
	swap_plugs("leaf02:2", "leaf02:3");
	judge(SHEET);
	assert_string_equal(tasks(), "move leaf02:1 leaf02:2\nmove leaf02:2 "
				     "leaf02:3\nmove leaf02:3 leaf02:1\n");
}

LOGIC_TEST(a_cable_is_one_job_and_a_muted_one_none)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf01:3", "leaf01:4");
	fake_do("train node0003 1 HDR");
	fake_do("train node0006 1 HDR");
	fake_do("train node0007 1 HDR");
	fake_do("rate leaf02:2 symbol_errors=5");
	judge(SHEET " --mute @node0007");
	assert_int_equal(count("ib_finding active=1"), 5);
	assert_string_equal(
		tasks(),
		"swap leaf01:3 leaf01:4\nclean or replace node0006:1 :0\n");
}

LOGIC_TEST(a_ring_of_host_and_uplink_plugs_is_put_right_at_its_switch)
{
	tree_with_sheet(ALL_CABLES);
	swap_plugs("leaf02:4", "leaf02:5");
	swap_plugs("leaf02:5", "leaf02:7");
	judge(SHEET);
	assert_string_equal(tasks(), "move leaf02:4 leaf02:5\nmove leaf02:5 "
				     "leaf02:7\nmove leaf02:7 leaf02:4\n");
}

LOGIC_TEST(a_chain_begins_with_the_plug_whose_port_is_free)
{
	tree_with_sheet("leaf02,2,node0005,1\nleaf02,3,node0006,1\nleaf02,4,"
			"node0007,1\n");
	fake_do("unlink node0008");
	judge(SHEET);
	assert_string_equal(tasks(), "move leaf02:3 leaf02:4\nmove leaf02:2 "
				     "leaf02:3\nmove leaf02:1 leaf02:2\n");
}

LOGIC_TEST(a_missing_cable_whose_port_is_taken_is_a_job_too)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("unlink leaf02:5");
	fake_do("unlink leaf02:7");
	fake_do("cable spine02:3 leaf02:5");
	judge(SHEET);
	assert_string_equal(tasks(),
			    "move leaf02:5 leaf02:7\nconnect spine01:3 :0\n");
}

LOGIC_TEST(a_cable_that_a_dump_lacks_makes_way)
{
	managed_tree();
	fake_do("unlink node0008");
	fake_do("save plan");
	fake_do("unlink node0007");
	fake_do("cable node0007 leaf02:4 unrouted");
	fake_do("cable node0008 leaf02:3");
	judge("--expected-topology plan");
	assert_string_equal(tasks(),
			    "remove leaf02:3 :0\nmove leaf02:4 leaf02:3\n");
}

LOGIC_TEST(an_unmanaged_switch_has_its_name_from_the_sheet)
{
	tree_with_sheet(ALL_CABLES);
	fake_do("describe leaf02 Quantum Mellanox Technologies");
	swap_plugs("leaf02:1", "leaf02:2");
	swap_plugs("leaf02:3", "leaf02:4");
	judge(SHEET);
	assert_string_equal(tasks(),
			    "swap leaf02:1 leaf02:2\nswap leaf02:3 leaf02:4\n");
}

/* The technician. A plug that is pulled out of the way is kept in hand. */
static void carry_out(void *context, const struct ibs_task *task)
{
	struct fake_port **in_hand = context;
	char from[128], to[128];

	snprintf(from, sizeof(from), "%s:%u", task->ends[1].name,
		 task->ends[1].port);
	snprintf(to, sizeof(to), "%s:%u", task->to[0].name, task->to[0].port);
	if (!strcmp(task->action, "swap")) {
		swap_plugs(from, to);
		return;
	}
	assert_string_equal(task->action, "move");

	struct fake_port *far = *in_hand ? *in_hand : fake_port(from)->peer;
	struct fake_port *target = fake_port(to);

	assert_string_equal(far->node->name, task->ends[0].name);
	*in_hand = target->peer && !target->pulled ? target->peer : NULL;
	assert_int_equal(*in_hand != NULL, *task->to[1].name != '\0');
	fake_do("unlink %s:%u", far->node->name, far->number);
	fake_do("unlink %s", to);
	fake_do("cable %s:%u %s", far->node->name, far->number, to);
}

LOGIC_TEST(doing_the_jobs_in_order_puts_any_cabling_right)
{
	static const char *const sockets[] = {
		"leaf01:2", "leaf01:3", "leaf01:5", "leaf01:7",	 "leaf02:1",
		"leaf02:2", "leaf02:5", "leaf02:7", "spine01:1", "spine02:3"
	};
	unsigned wrong = 0;

	for (uint64_t round = 1; round <= 60; round++) {
		uint64_t seed = round;
		struct fake_port *in_hand = NULL;

		new_world();
		tree_with_sheet(ALL_CABLES);
		for (uint64_t i = 0; i <= round % 4; i++) {
			const char *a = sockets[unit_random(&seed) %
						IBS_ARRAY_SIZE(sockets)];
			const char *b = sockets[unit_random(&seed) %
						IBS_ARRAY_SIZE(sockets)];

			if (a != b && fake_port(a)->peer != fake_port(b))
				swap_plugs(a, b);
		}
		judge(SHEET " " GRACE);
		wrong += count("ib_finding kind=miscabled");
		assert_int_equal(
			ibs_work_list(last_report(), carry_out, &in_hand), 0);
		assert_null(in_hand);
		judge(SHEET " " GRACE);
		assert_findings(NONE);
	}
	assert_in_range(wrong, 120, 480);
}
