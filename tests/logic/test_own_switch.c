/* While our own switch hangs, counters are read, but no discovery gets past. */
#include "paging.h"

#define HUNG "node_unreachable critical leaf01"

static void watch_planned_tree(const char *options)
{
	fake_do("tree 8 8");
	fake_do("sm node0002 standby");
	fake_do("sm node0001 master 1");
	fake_do("save plan");
	watch(options);
}

static void hang(void)
{
	fake_do("silence leaf01");
	pass(120, 10);
}

LOGIC_TEST(a_duplicate_lid_does_not_end_because_it_is_hidden)
{
	watch_planned_tree("");
	fake_do("copy-lid node0006 node0007");
	fake_do("route");
	pass(180, 10);
	hang();
	pass(900, 10);
	fake_do("revive leaf01");
	pass(180, 10);
	assert_count_in(ACTIVE, "duplicate_lid", 1);
	assert_count_in(RAISED, "", 2);
	assert_cleared(HUNG);
}

LOGIC_TEST(a_host_with_a_new_lid_that_cannot_be_learnt_is_not_blamed)
{
	watch_planned_tree("");
	hang();
	fake_do("lid node0006 200");
	fake_do("route");
	pass(300, 10);
	assert_raised(HUNG);
}

LOGIC_TEST(what_it_hid_is_found_as_soon_as_it_answers)
{
	watch_planned_tree("--expected-topology plan");
	hang();
	fake_do("cable leaf02:2 node0007");
	fake_do("cable leaf02:3 node0006");
	pass(300, 10);
	fake_do("revive leaf01");
	pass(60, 10);
	assert_count_in(ACTIVE, "miscabled", 2);
}
