/* A rule that has no rate or streak yet, as after a restart, clears nothing. */
#include "analysis/track/history.h"
#include "hosts.h"

LOGIC_TEST(a_sliding_sum_is_the_same_before_time_zero)
{
	const int64_t shift_ns = ibs_ns(3000 * 30);
	struct ibs_recent early = { 0 }, late = { 0 };
	int64_t now_ns = ibs_ns(-4000);
	uint64_t seed = 11;
	double most = 0;

	while (now_ns < ibs_ns(1000)) {
		uint32_t count = unit_random(&seed) % 4;

		ibs_recent_add(&early, count, now_ns, 300);
		ibs_recent_add(&late, count, now_ns + shift_ns, 300);
		now_ns += ibs_ns((double)(unit_random(&seed) % 40));

		double sum = ibs_recent_sum(&late, now_ns + shift_ns, 300);

		assert_int_equal(ibs_recent_sum(&early, now_ns, 300), sum);
		most = IBS_MAX(most, sum);
	}
	assert_true(most > 20);
}

LOGIC_TEST(a_sweep_without_rates_does_not_clear_packet_loss)
{
	const char *fault = "packet_loss warning leaf02:1";

	managed_tree();
	judge("");
	fake_do("rate leaf02:1 xmit_packets=1000000 xmit_discards=100");
	finds(fault);
	fake_do("reboot leaf02");
	finds(fault);
	fake_do("rate leaf02:1 xmit_discards=0");
	ends_with_only(fault);
}

LOGIC_TEST(a_counter_that_is_stuck_again_does_not_clear_its_finding)
{
	const char *fault = "counter_saturated warning node0006:1";

	allow_sets();
	managed_tree();
	judge("--clear-counters --hold 1.5");
	fake_do("rate node0006 vl15_dropped=1000000");
	finds(fault);
	fake_do("rate node0006 vl15_dropped=0");
	fake_do("reboot node0006");
	sweep();
	fake_do("rate node0006 vl15_dropped=1000000");
	finds(fault);
	assert_cleared(NONE);
}

LOGIC_TEST(a_first_hung_read_does_not_clear_a_hung_card)
{
	const char *fault = "node_unreachable warning mlx5_0";

	fake_do("card mlx5_0");
	start(HOST "--hold 1.5");
	sweep();
	fake_do("hang mlx5_0");
	finds(fault);
	fake_do("resume mlx5_0");
	sweep();
	fake_do("hang mlx5_0");
	finds(fault);
	assert_cleared(NONE);
}
