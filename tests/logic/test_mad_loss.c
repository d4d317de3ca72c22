/* Lost management datagrams are measured, and blamed on no node. */
#include "field_fabric.h"
#include "findings.h"
#include "inspect.h"

static double measured_loss(void)
{
	return last_report()->fabric->track.mad_loss.share;
}

LOGIC_TEST(the_share_of_lost_attempts_is_measured_through_the_retries)
{
	static const char *const options[] = { "", "--mad-retries 0",
					       "--mad-timeout 0.05" };

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(options); i++) {
		double share = i % 2 ? 0.3 : 0.15, sum = 0;

		six_leaves();
		start("--sweep-timeout 30 %s", options[i / 2]);
		sweeps(2, 1);
		assert_true(measured_loss() == 0);
		fake_do("loss %f", share);
		sweeps(4, 1);
		for (int n = 0; n < 100; n++) {
			sweep();
			sum += measured_loss();
		}
		assert_in_range(sum / 100 * 1000, share * 850, share * 1150);
		fake_do("loss 0");
		sweeps(20, 1);
		assert_true(measured_loss() == 0);
	}
}

LOGIC_TEST(dead_and_slow_nodes_are_not_taken_for_loss)
{
	six_leaves();
	start("--sweep-timeout 30");
	sweep();
	fake_do("silence n9");
	fake_do("silence leaf4");
	fake_do("service n10 0.16");
	fake_do("service n11 0.1");
	for (int n = 0; n < 10; n++) {
		sweep();
		assert_true(measured_loss() == 0);
	}
}

LOGIC_TEST(an_agent_blames_no_node_for_loss)
{
	for (int seed = 1; seed <= 6; seed++) {
		six_leaves();
		start("--init-grace 0");
		sweeps(3, 10);
		fake_do("seed %d", seed);
		fake_do("loss %f", seed % 2 ? 0.3 : 0.5);
		sweeps(60, 10);
		assert_count_in(RAISED, "node_unreachable", 0);
		assert_count_in(RAISED, "slow_response", 0);
	}
}

LOGIC_TEST(a_dead_node_is_found_under_loss_only_later)
{
	six_leaves();
	start("--init-grace 0");
	sweep();
	fake_do("loss 0.3");
	sweeps(3, 1);
	fake_do("silence n20 pma");
	sweeps(3, 1);
	assert_count_in(RAISED, "node_unreachable", 0);
	sweeps(5, 1);
	assert_count_in(RAISED, "node_unreachable", 1);
	assert_count_in(ACTIVE, "node_unreachable warning n20:1", 1);
}
