/* Losing the local port, and its key. */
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
