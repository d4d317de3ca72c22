/* Sweeps that run out of time. */
#include "ports.h"

/* A card is read with a few looks at the clock. */
static void slow_sysfs(void)
{
	fake_wait_ns(10 * IBS_NS_PER_MS);
}

static int end_slow_sysfs(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route, (void)mad;
	fake_taps.clock = NULL;
	return 0;
}

static void many_cards(void)
{
	for (int i = 0; i < 40; i++)
		fake_do("card mlx5_%d", i);
}

LOGIC_TEST(a_slow_host_is_cut_short_and_warned_of_each_time_it_becomes_so)
{
	many_cards();
	start("--source host --sweep-timeout 1");
	for (unsigned time = 1; time <= 2; time++) {
		fake_taps.clock = slow_sysfs;
		sweeps(2, 1);
		assert_true(last_report()->effort.cut_short);
		assert_logged("take turns", time);
		fake_taps.clock = NULL;
		sweep();
		assert_false(last_report()->effort.cut_short);
	}
}

LOGIC_TEST(a_slow_host_is_not_blamed_on_the_fabric)
{
	fake_do("tree 2 4");
	many_cards();
	start("--source all --sweep-timeout 1");
	sweep();
	fake_taps.clock = slow_sysfs;
	fake_taps.request = end_slow_sysfs;
	sweep();
	assert_logged("this host's ports take longer", 1);
	assert_logged("a sweep ran out of time", 0);
}

LOGIC_TEST(both_sources_share_one_deadline)
{
	fake_do(SMALL_TREE);
	many_cards();
	start("--source all --sweep-timeout 1");
	sweep();
	fake_do("service all 0.1");
	fake_taps.clock = slow_sysfs;
	fake_taps.request = end_slow_sysfs;
	sweep();
	assert_near(one("ib_collector"), "sweep_seconds", 1, 0.1);
	assert_in_range(count("ib_hca"), 5, 39);
	assert_in_range(count(PORTS_READ), 5, SMALL_TREE_PORTS - 1);
}

LOGIC_TEST(a_quick_host_leaves_its_time_to_the_fabric)
{
	fake_do(SMALL_TREE);
	fake_do("card mlx5_0");
	start("--source all --sweep-timeout 1");
	sweep();
	fake_do("service all 0.1");
	sweep();
	assert_near(one("ib_collector"), "sweep_seconds", 1, 0.1);
}

LOGIC_TEST(a_slow_switch_delays_only_its_own_details)
{
	fake_do("tree 72 36");
	start("--detail full --detail-sweeps 1");
	sweep();
	fake_do("service leaf02 0.05");
	for (int i = 0; i < 6; i++) {
		sweep();
		assert_true(last_report()->effort.cut_short);
		assert_int_equal(count("ib_port rcv_fecn node=leaf01"), 36);
	}
}
