/* From findings to jobs for a technician. */
#include <string.h>

#include "inspect.h"
#include "sheet.h"

static void add(void *list, const struct ibs_task *task)
{
	size_t used = strlen(list);

	snprintf((char *)list + used, 1024 - used, "%s %s:%u %s:%u\n",
		 task->action, task->ends[1].name, task->ends[1].port,
		 task->to[0].name, task->to[0].port);
}

/* Each as its action, the plug to pull and where that goes. */
static const char *tasks(void)
{
	static char list[1024];

	*list = '\0';
	assert_int_equal(ibs_work_list(last_report(), add, list), 0);
	return list;
}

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
	assert_string_equal(tasks(), "move leaf02:3 leaf02:1\nmove leaf02:1 "
				     "leaf02:2\nmove leaf02:2 leaf02:3\n");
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
