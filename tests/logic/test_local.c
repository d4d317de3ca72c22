/* Losing the local port, and its key. */
#include "findings.h"
#include "inspect.h"
#include "ports.h"

#define UNREACHABLE "ib_finding kind=node_unreachable"

LOGIC_TEST(a_device_that_cannot_be_used_is_logged_once_and_tried_again)
{
	FOR_CASES (fault, "gone", "denied") {
		fake_do(SMALL_TREE);
		fake_do("device %s", *fault);
		watch();
		for (int i = 0; i < 5; i++) {
			assert_true(sweep() < 0);
			assert_int_equal(count("ib_port"), 0);
		}
		assert_logged("E! ", 1);
		assert_logged("W! ", 0);
		fake_do("device back");
		SWEEP_UNTIL(is_whole());
		assert_whole_fabric();
	}
}

LOGIC_TEST(the_device_may_vanish_and_return_again_and_again)
{
	fake_do(SMALL_TREE);
	fake_do("set leaf02 rcv_errors=3");
	watch();
	sweep();
	for (int round = 0; round < 3; round++) {
		fake_do("device gone");
		for (int i = 0; i < 2; i++) {
			sweep();
			assert_int_equal(count(PORTS_READ), 0);
			assert_int_equal(count(UNREACHABLE), 0);
		}
		fake_do("add leaf02 rcv_errors=1");
		fake_do("device back");
		SWEEP_UNTIL(is_whole());
		assert_whole_fabric();
	}
	sweep();
	assert_has(port_at("leaf02"), "rcv_errors=6");
}

LOGIC_TEST(a_driver_reloaded_between_two_sweeps_is_noticed)
{
	fake_do(SMALL_TREE);
	watch();
	sweep();
	fake_do("device gone");
	fake_do("device back");
	SWEEP_UNTIL(count("ib_port reachable=0") || is_whole());
	assert_whole_fabric();
}

LOGIC_TEST(our_own_link_going_down_is_not_blamed_on_the_fabric)
{
	fake_do(SMALL_TREE);
	watch();
	sweep();

	unsigned mentions = count_in(LOGGED, "mlx5_0");

	fake_do("unlink node0001");
	for (int i = 0; i < 3; i++) {
		sweep();
		FOR_EACH (port, "ib_port")
			if (port_of(port) != fake->local &&
			    port_of(port) != fake->local->peer)
				assert_false(has(port, "rcv_errors") ||
					     has(port, "up=0"));
		assert_int_equal(count(UNREACHABLE), 0);
	}
	assert_true(count_in(LOGGED, "mlx5_0") > mentions);
	fake_do("relink node0001");
	SWEEP_UNTIL(is_whole());
	assert_whole_fabric();
}

LOGIC_TEST(it_may_start_while_our_own_link_is_down)
{
	fake_do(SMALL_TREE);
	fake_do("unlink node0001");
	watch();
	sweep();
	assert_int_equal(count("ib_node"), 0);
	fake_do("relink node0001");
	SWEEP_UNTIL(is_whole());
	assert_whole_fabric();
}

LOGIC_TEST(the_m_key_is_used_and_never_logged)
{
	fake_do(SMALL_TREE);
	fake_do("m-key 0x5ec2e7c0ffee1234");
	fake_do("file mkey 0x5ec2e7c0ffee1234");
	watch("--mkey-file mkey --detail full");
	sweep();
	assert_whole_fabric();
	fake_do("unlink leaf02:2");
	sweep();
	assert_only_down("leaf02:2");
	assert_logged("5ec2e7c0ffee1234", 0);
}

LOGIC_TEST(discovery_goes_on_with_the_last_good_m_key)
{
	fake_do(SMALL_TREE);
	fake_do("m-key 0x5ec2e7c0ffee1234");
	fake_do("file mkey 0x5ec2e7c0ffee1234");
	watch("--mkey-file mkey");
	sweep();
	fake_do("file mkey half written");
	fake_do("node hca late");
	fake_do("cable spine01:8 late");
	sweeps(4, 1);
	assert_logged("holds no M_Key", 1);
	assert_logged("helper failed", 0);
	assert_whole_fabric();
}

LOGIC_TEST(the_device_is_open_only_during_a_sweep_and_searched_for_once)
{
	fake_do(SMALL_TREE);
	fake_do("helper works 7");
	fake_device_use.searches = 0;
	watch();
	for (int i = 0; i < 5; i++) {
		sweep();
		assert_int_equal(fake_device_use.open, 0);
	}
	assert_whole_fabric();
	assert_int_equal(fake_device_use.searches, 1);
}

/* The harness counts the SMPs that closed descriptors have left behind. */
LOGIC_TEST(letting_go_neither_waits_for_silent_nodes_nor_floods_them)
{
	fake_do("tree 32 8");
	watch("--sweep-timeout 0.1");
	sweeps(2, 1);
	for (int leaf = 1; leaf <= 8; leaf++)
		fake_do("silence leaf%02d smp", leaf);
	for (int host = 2; host <= 32; host++)
		fake_do("add node%04d link_downs=1", host);
	for (int i = 0; i < 40; i++) {
		sweeps(1, 0.001);
		assert_int_equal(fake_device_use.open, 0);
		assert_true(last_report()->finished_ns -
				    last_report()->started_ns <
			    110 * IBS_NS_PER_MS);
	}
	assert_int_equal(world->stats.peak_smps, 4);
	assert_count_in(RAISED, "collector_blind", 0);
}

LOGIC_TEST(sweeps_and_discovery_follow_a_renamed_device)
{
	FOR_CASES (options, "", "--device mlx5_0", "--device mlx5_0:1") {
		managed_tree();
		judge(*options);
		fake_do("device renamed");
		fake_do("node hca late");
		fake_do("cable spine01:8 late");
		SWEEP_UNTIL(count("ib_port node=late"));
		assert_raised(NONE);
		assert_logged("I! the local port mlx5_0:1 is now ibp1s0:1", 1);
		assert_logged("! ", 2);
	}
}

static void rename_device(void)
{
	fake_do("device renamed");
}

LOGIC_TEST(a_rename_that_fails_a_discovery_is_no_trouble)
{
	managed_tree();
	judge("");
	fake_taps.discovery = rename_device;
	fake_do("node hca late");
	fake_do("cable spine01:8 late");
	SWEEP_UNTIL(count("ib_port node=late"));
	assert_logged("is now ibp1s0", 1);
	assert_logged("helper failed", 0);
}

LOGIC_TEST(a_discovery_does_not_hold_a_card_that_has_stopped_answering)
{
	managed_tree();
	judge("--rediscover 2");
	fake_do("helper hangs");
	sweeps(3, 1);
	fake_do("silence node0001");
	sweep();
	fake_do("helper works");
	fake_do("revive node0001");
	fake_do("node hca late");
	fake_do("cable spine01:8 late");
	sweeps(4, 1);
	assert_int_equal(count("ib_port node=late"), 1);
}

LOGIC_TEST(losing_the_card_is_one_critical_finding)
{
	FOR_CASES (fault, "device gone", "device denied", "silence node0001") {
		struct ibs_error reason;

		managed_tree();
		judge(GRACE);
		fake_do("%s", *fault);

		int rc = sweep();

		assert_findings(BLIND);
		assert_says(last_error());
		assert_int_equal(ibs_verdict(last_report(), rc, &reason),
				 IBS_STATUS_UNKNOWN);
		finds(BLIND);
		fake_do("device back");
		fake_do("revive node0001");
		ends_with_only(BLIND);
	}
}

LOGIC_TEST(a_silent_card_is_found_by_sweeps_shorter_than_a_time_out)
{
	FOR_CASES (options, "--sweep-timeout 1", "--sweep-timeout 0.2") {
		managed_tree();
		judge(*options);
		fake_do("silence node0001");
		finds(BLIND);
		fake_do("revive node0001");
		ends_with_only(BLIND);
	}
}

LOGIC_TEST(an_agent_that_never_saw_the_fabric_is_blind_too)
{
	FOR_CASES (fault, "device gone", "device denied", "helper fails",
		   "unlink node0001") {
		struct ibs_error reason;

		managed_tree();
		fake_do("%s", *fault);
		judge("");
		finds(BLIND);
		assert_int_equal(ibs_verdict(last_report(), sweep(), &reason),
				 IBS_STATUS_UNKNOWN);
		fake_do("device back");
		fake_do("helper works");
		if (**fault == 'u')
			fake_do("relink node0001");
		ends_with_only(BLIND);
	}
}

LOGIC_TEST(a_long_first_discovery_is_not_blindness)
{
	managed_tree();
	fake_do("helper works 20");
	judge("");
	ends_with_only(NONE);
}

LOGIC_TEST(driver_restarts_within_the_hold_time_are_one_finding)
{
	struct ibs_error reason;

	managed_tree();
	judge("--hold 10 " GRACE);
	for (int i = 0; i < 3; i++) {
		fake_do("device gone");
		sweep();
		fake_do(i ? "device back" : "device renamed");
		fake_do("hold node0001 Init");
		sweep();
		fake_do("hold node0001 none");
		sweeps(2, 1);
		assert_findings(BLIND);
	}
	assert_int_equal(ibs_verdict(last_report(), 0, &reason), IBS_STATUS_OK);
	ends_with_only(BLIND);
}

LOGIC_TEST(a_card_that_returns_with_no_cable_is_a_link_down)
{
	managed_tree();
	judge("--hold 3 " GRACE);
	fake_do("device gone");
	sweep();
	fake_do("unlink node0001");
	fake_do("device back");
	finds("link_down warning leaf01:1");
}

LOGIC_TEST(a_driver_restart_does_not_delay_link_down)
{
	for (int variant = 0; variant < 8; variant++) {
		bool seen_gone = variant & 1, seen_in_init = variant & 2;
		bool meanwhile = variant & 4;

		new_world();
		managed_tree();
		judge(GRACE);
		fake_do("device gone");
		sweeps(2 * seen_gone, 1);
		if (meanwhile)
			fake_do("unlink node0003");
		fake_do("device back");
		fake_do("hold node0001 Init");
		sweeps(2 * seen_in_init, 1);
		fake_do("hold node0001 none");
		sweep();
		if (!meanwhile)
			fake_do("unlink node0003");
		sweep();
		assert_findings("link_down warning leaf01:3");
	}
}

LOGIC_TEST(our_own_switch_may_restart_with_or_without_our_driver)
{
	FOR_CASES (device, "back", "gone") {
		managed_tree();
		judge(GRACE);
		fake_do("device %s", *device);
		fake_do("unlink leaf01");
		sweeps(3, 1);
		fake_do("device back");
		for (const char *port = "15768234"; *port; port++) {
			fake_do("relink leaf01:%c", *port);
			sweeps(2, 1);
		}
		finds(NONE);
		assert_raised(**device == 'g' ? BLIND :
						"link_down warning leaf01:1");
	}
}
