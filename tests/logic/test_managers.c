/* Findings on subnet managers. */
#include "findings.h"

static void gives(const char *change, const char *fault)
{
	managed_tree();
	judge("--sm-stall 0.2");
	assert_int_equal(count("ib_sm"), 2);
	assert_has(one("ib_sm node=node0001"), "port=1 state=3 priority=1");
	assert_has(one("ib_sm node=leaf01"), "port=0 state=2 priority=0");
	fake_do("%s", change);
	finds(fault);
	give_managers();
	ends_with_only(fault);
}

LOGIC_TEST(a_fabric_whose_master_ends_has_no_manager)
{
	gives("sm node0001 none", "sm_missing critical");
}

LOGIC_TEST(a_second_master_is_named)
{
	gives("sm leaf01 master", "sm_multiple_masters critical leaf01");
}

LOGIC_TEST(a_master_whose_activity_stops_is_stalled)
{
	gives("sm node0001 stalled 1", "sm_stalled warning node0001:1");
}

LOGIC_TEST(a_master_on_its_own_lacks_a_standby)
{
	gives("sm leaf01 none", "sm_no_standby info node0001:1");
}

LOGIC_TEST(a_standby_that_does_not_take_over_is_named)
{
	managed_tree();
	judge("");
	fake_do("sm node0001 none");
	finds("sm_missing critical");
	assert_says("the one on leaf01 does not take over");
}

LOGIC_TEST(a_standby_has_time_to_take_over)
{
	managed_tree();
	judge(GRACE);
	fake_do("sm node0001 none");
	sweeps(10, 1);
	fake_do("sm leaf01 master");
	finds("sm_no_standby info leaf01");
	assert_raised("sm_changed warning leaf01", "sm_no_standby info leaf01");
}
