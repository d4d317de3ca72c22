/* A sweep that catches a change half done, or loses a reply, blames no link. */
#include "../support/model/mad.h"
#include "paging.h"
#include "source/mad/smp.h"

#define DEAD_SPINE "node_unreachable critical spine02"

LOGIC_TEST(a_link_that_was_not_read_again_is_not_called_down)
{
	watch_tree("");
	fake_do("unlink spine02");
	pass(60, 10);
	fake_do("relink leaf01:7");
	pass(20, 10);
	fake_do("relink spine02");
	fake_do("silence spine02 lid-smps");
	fake_do("silence leaf01 lid-smps");
	fake_do("silence leaf02 lid-smps");
	fake_do("helper fails");
	pass(60, 10);
	assert_count_in(RAISED, "link_down", 0);
}

LOGIC_TEST(a_dead_switch_that_was_hidden_for_a_while_has_time_to_start)
{
	watch_tree("");
	fake_do("unlink leaf02");
	sweeps(3, 60);
	fake_do("silence spine01");
	fake_do("silence spine02");
	sweeps(2, 60);
	fake_do("revive spine01");
	fake_do("revive spine02");
	fake_do("relink leaf02:5 unrouted");
	sweeps(1, 60);
	fake_do("relink leaf02");
	sweeps(3, 60);
	assert_count_in(RAISED, "link_down", 0);
}

/* Only the links probe asks for a switch's later ports. */
static int kill_leaf_after_counters(const struct ibs_route *route,
				    const uint8_t *mad)
{
	(void)route;
	if (is_smp_class(mad[MAD_CLASS]) &&
	    mad_attribute(mad) == IBS_PORT_INFO && mad[MAD_MODIFIER + 3] > 2) {
		fake_taps.request = NULL;
		fake_do("unlink leaf02");
	}
	return 0;
}

LOGIC_TEST(a_switch_that_dies_in_mid_sweep_is_one_finding)
{
	watch_tree("");
	fake_taps.request = kill_leaf_after_counters;
	pass(60, 10);
	assert_raised("node_unreachable critical leaf02");
}

static int reboot_host_after_counters(const struct ibs_route *route,
				      const uint8_t *mad)
{
	(void)route;
	if (is_smp_class(mad[MAD_CLASS]) &&
	    mad_attribute(mad) == IBS_PORT_INFO && mad[MAD_MODIFIER + 3] > 1) {
		fake_taps.request = NULL;
		fake_do("service node0008 0");
		fake_do("unlink node0008");
	}
	return 0;
}

LOGIC_TEST(a_slow_host_that_reboots_in_mid_sweep_does_not_page_again)
{
	watch_tree("");
	fake_do("service node0008 0.1");
	sweeps(5, 60);
	fake_taps.request = reboot_host_after_counters;
	sweeps(1, 60);
	assert_findings("link_down warning leaf02:4");
	fake_do("relink node0008");
	sweeps(5, 60);
	assert_notified("raised slow_response warning node0008:1");
}

LOGIC_TEST(a_rate_that_no_discovery_has_seen_is_not_the_best)
{
	managed_tree();
	fake_do("train leaf02:2 4 EDR");
	watch("");
	fake_do("helper fails");
	fake_do("train leaf02:2 4 HDR");
	sweeps(1, 10);
	fake_do("train leaf02:2 4 EDR");
	fake_do("helper works");
	pass(120, 10);
	assert_findings("link_degraded info leaf02:2");
}

LOGIC_TEST(a_switch_that_has_just_restarted_may_be_going_again)
{
	watch_tree("");
	fake_do("unlink leaf02");
	pass(60, 10);
	fake_do("reboot leaf02");
	fake_do("relink leaf02");
	pass(120, 10);
	fake_do("unlink leaf02:7");
	sweeps(1, 10);
	assert_count_in(RAISED, "link_down", 0);
	sweeps(1, 10);
	assert_findings("link_down critical leaf02:7");
}

LOGIC_TEST(a_hung_switch_that_dies_is_not_hung_by_an_old_reading)
{
	watch_tree("");
	fake_do("silence spine02");
	pass(60, 10);
	fake_do("silence leaf02 lid-smps");
	fake_do("helper fails");
	fake_do("unlink spine02");
	pass(60, 10);
	assert_raised(DEAD_SPINE);
}

LOGIC_TEST(a_switch_that_is_first_seen_starting_has_its_grace)
{
	for (int hung = 0; hung < 2; hung++, new_world()) {
		watch_tree("");
		fake_do("%s spine02", hung ? "silence" : "revive");
		pass(60, 10);
		fake_do("revive spine02");
		fake_do("unlink spine02");
		fake_do("reboot spine02");
		fake_do("relink leaf01:7 unrouted");
		sweeps(2, 10);
		fake_do("relink spine02");
		pass(120, 10);
		assert_raised(hung ? DEAD_SPINE : NONE);
	}
}

LOGIC_TEST(a_link_that_is_caught_in_init_twice_is_not_stuck)
{
	watch_tree("");
	for (int i = 0; i < 2; i++) {
		fake_do("unlink leaf02:7");
		fake_do("relink leaf02:7 unrouted");
		sweeps(1, 60);
		fake_do("route");
	}
	sweeps(2, 60);
	assert_raised(NONE);
}

LOGIC_TEST(our_link_has_time_to_train_when_our_card_is_back)
{
	watch_tree("");
	fake_do("device gone");
	fake_do("unlink node0001");
	pass(120, 10);
	fake_do("device back");
	pass(30, 10);
	fake_do("relink node0001");
	pass(120, 10);
	assert_raised(BLIND);
}

static int lose_requests_for_managers(const struct ibs_route *route,
				      const uint8_t *mad)
{
	(void)route;
	fake_do("loss %s", is_smp_class(mad[MAD_CLASS]) &&
					   mad_attribute(mad) == IBS_SM_INFO ?
				   "1" :
				   "0.2");
	return 0;
}

LOGIC_TEST(a_master_is_not_missing_while_loss_can_explain_it)
{
	watch_tree("");
	fake_do("loss 0.2");
	sweeps(5, 60);
	fake_taps.request = lose_requests_for_managers;
	sweeps(3, 60);
	assert_count_in(RAISED, "sm_missing", 0);
	sweeps(9, 60);
	assert_count_in(ACTIVE, "sm_missing", 1);
}

LOGIC_TEST(a_host_whose_link_flaps_when_it_is_asked_is_not_hung)
{
	watch_tree("");
	fake_do("silence node0006");
	for (int i = 0; i < 4; i++) {
		fake_do("add leaf02:2 link_downs=1");
		sweeps(1, 60);
	}
	assert_raised("link_flapping warning leaf02:2");
}

static int lose_first_port_info(const struct ibs_route *route,
				const uint8_t *mad)
{
	(void)route;
	fake_do("loss %s",
		is_smp_class(mad[MAD_CLASS]) &&
				mad_attribute(mad) == IBS_PORT_INFO &&
				!mad[MAD_MODIFIER + 3] ?
			"1" :
			"0.1");
	return 0;
}

LOGIC_TEST(under_loss_a_suspect_port_does_not_wait_for_the_others)
{
	watch_tree("");
	fake_do("loss 0.1");
	sweeps(5, 10);
	fake_taps.request = lose_first_port_info;
	fake_do("helper fails");
	fake_do("unlink node0006");
	sweeps(1, 10);
	assert_findings(HOST_DOWN);
}

LOGIC_TEST(a_flapping_trunk_does_not_excuse_a_silent_host_for_ever)
{
	watch_tree("");
	fake_do("silence node0006 pma");
	for (int i = 0; i < 10; i++) {
		fake_do("%s leaf01:7", i % 2 ? "relink" : "unlink");
		sweeps(1, 10);
	}
	assert_count_in(ACTIVE, "node_unreachable warning node0006", 1);
}

LOGIC_TEST(a_lost_reply_does_not_give_a_hung_host_its_lid_back)
{
	watch_tree("");
	fake_do("copy-lid node0007 node0006");
	fake_do("lid node0006 200");
	fake_do("route");
	fake_do("silence node0006");
	pass(180, 10);
	fake_do("silence node0007 lid-smps");
	pass(180, 10);
	assert_count_in(ACTIVE, "node_unreachable warning node0006", 1);
	assert_count_in(CLEARED, "node0006", 0);
}
