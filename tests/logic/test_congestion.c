/* Stalls, where they come from, and the load on uplinks. */
#include "paging.h"

#define HDR_BPS 200e9
#define SPINE_IS_ROOT "congestion_root warning spine01"
#define SLOW_RECEIVER "slow_receiver warning node0006:1"

static void load(const char *port, double share)
{
	fake_do("traffic %s %f", port, share * HDR_BPS);
}

/* A Quantum switch counts one tick for 8 bytes that it could not send. */
static void stall(const char *port, double ratio)
{
	fake_do("rate %s xmit_wait=%f", port, ratio * HDR_BPS / 64);
}

static const struct record *waits(unsigned device_id, const char *options,
				  double ticks_per_s)
{
	new_world();
	fake_do("tree 4 4");
	fake_do("device-id leaf02 %u", device_id);
	fake_do("rate leaf02:1 xmit_wait=%f", ticks_per_s);
	start("%s", options);
	settle();
	return port_at("leaf02:1");
}

LOGIC_TEST(the_stall_ratio_goes_by_the_family_of_the_switch)
{
	assert_near(waits(0xd2f0, "", 0.25 * HDR_BPS / 64), "stall_ratio", 0.25,
		    0.005);
	assert_near(waits(0xcb20, "", 0.25 * HDR_BPS / 8 / 32 / 4),
		    "stall_ratio", 0.25, 0.005);
}

LOGIC_TEST(an_unknown_family_has_a_stall_ratio_only_with_a_given_tick)
{
	assert_has(waits(0xbeef, "", 0.25e8), "xmit_wait !stall_ratio");
	assert_near(waits(0xbeef, "--wait-tick-bytes 4",
			  0.25 * HDR_BPS / 8 / 4 / 4),
		    "stall_ratio", 0.25, 0.005);
}

LOGIC_TEST(only_the_root_and_the_slow_receiver_are_named)
{
	static const struct {
		const char *port;
		double load, stall;
	} flows[] = {
		/* All send to node0005, across two tiers. */
		{ "leaf02:1", 1, 0 },
		{ "spine01:3", 0.5, 0.4 },
		{ "spine02:3", 0.5, 0.4 },
		{ "leaf01:5", 0.25, 0.6 },
		{ "leaf01:7", 0.25, 0.6 },
		{ "leaf03:5", 0.25, 0.6 },
		{ "leaf03:7", 0.25, 0.6 },
		/* node0014 does not drain. */
		{ "leaf04:2", 0.3, 0.5 },
		{ "spine01:7", 0.3, 0.3 },
		/* Full, and merely busy. */
		{ "leaf03:4", 1, 0 },
	};
	const char *root = "congestion_root warning leaf02:1";
	const char *receiver = "slow_receiver warning node0014:1";

	fake_do("tree 16 8");
	give_managers();
	judge("");
	for (size_t i = 0; i < IBS_ARRAY_SIZE(flows); i++) {
		load(flows[i].port, flows[i].load);
		stall(flows[i].port, flows[i].stall);
	}
	finds(root, receiver);
	assert_has(nth(0, "ib_finding"), "peer=node0005 value=2");
	assert_near(nth(1, "ib_finding"), "value", 0.5, 0.01);
	assert_has(one("ib_fabric"), "ports_backpressured=7");
	assert_has(port_at("leaf01:5"), "backpressured=1");
	assert_has(port_at("leaf04:2"), "backpressured=0");
	for (size_t i = 0; i < IBS_ARRAY_SIZE(flows); i++)
		stall(flows[i].port, 0);
	ends_with_only(root, receiver);
}

LOGIC_TEST(a_stall_that_nothing_explains_names_the_switch)
{
	managed_tree();
	judge("");
	stall("leaf01:5", 0.5);
	finds(SPINE_IS_ROOT);
	stall("leaf01:5", 0);
	ends_with_only(SPINE_IS_ROOT);
}

LOGIC_TEST(colliding_routes_show_as_uplink_imbalance)
{
	managed_tree();
	judge("--detail full");
	load("leaf01:5", 0.8);
	for (int port = 5; port <= 8; port++)
		fake_do("traffic leaf02:%d %f", port, 0.2 * HDR_BPS);
	sweeps(2, 1);
	assert_near(one("ib_node node=leaf01"), "uplink_imbalance", 0.6, 0.01);
	assert_near(one("ib_node node=leaf02"), "uplink_imbalance", 0, 0.01);
	assert_near(one("ib_tier tier=1"), "uplink_utilization", 0.2, 0.01);
}

LOGIC_TEST(congestion_control_is_read_at_full_detail_only)
{
	managed_tree();
	fake_do("congestion-control leaf02 15");
	judge("");
	assert_has(one("ib_node node=leaf02"), "!congestion_control");
	judge("--detail full");
	assert_has(one("ib_node node=leaf02"), "congestion_control=1");
	assert_int_equal(count("ib_node congestion_control=0"), 3);
	assert_int_equal(count("ib_node"), 4);
}

static void sticks(const char *stalled, const char *stuck, const char *fault)
{
	new_world();
	managed_tree();
	fake_do("capabilities %s 0x5a00 0", stuck); /* 32-bit waits */
	judge("--busy-threshold 0.1 --stall-threshold 0.001");
	load("leaf02:1", 0.5);
	stall(stalled, 0.01);
	finds(fault);
	fake_do("set %s xmit_wait=0x100000000", stuck);
	sweep();
	load("leaf02:1", 0);
	stall(stalled, 0);
	finds("counter_saturated info");
}

LOGIC_TEST(a_stuck_wait_counter_keeps_no_congestion_finding_active)
{
	sticks("spine01:3", "leaf02:3", "congestion_root warning leaf02:1");
	sticks("leaf02:2", "leaf02:2", SLOW_RECEIVER);
	sticks("leaf01:5", "leaf01:5", SPINE_IS_ROOT);
	sticks("leaf01:5", "spine01:4", SPINE_IS_ROOT);
}

static void sticks_during_hold(const char *port, const char *fault)
{
	new_world();
	managed_tree();
	fake_do("capabilities %s 0x5a00 0", port);
	judge("--hold 600 --stall-threshold 0.001");
	stall(port, 0.01);
	finds(fault);
	fake_do("set %s xmit_wait=0x100000000", port);
	finds("counter_saturated info");
}

LOGIC_TEST(a_finding_whose_wait_counter_sticks_ends_without_the_hold)
{
	sticks_during_hold("leaf02:2", SLOW_RECEIVER);
	sticks_during_hold("leaf01:5", SPINE_IS_ROOT);
}

LOGIC_TEST(a_slow_receiver_that_is_switched_off_is_only_down)
{
	managed_tree();
	judge("--hold 600");
	stall("leaf02:2", 0.5);
	finds(SLOW_RECEIVER);
	fake_do("unlink node0006");
	finds(HOST_DOWN);
}

LOGIC_TEST(the_alarm_of_a_slow_receiver_closes_when_its_link_is_forgotten)
{
	watch_tree("--forget 1h");
	stall("leaf02:2", 0.5);
	pass(120, 10);
	assert_notified("raised " SLOW_RECEIVER);
	fake_do("unlink node0006");
	pass(3600 + 3 * LINGER_S, 60);
	assert_findings(NONE);
	assert_int_equal(count("ib_alarm"), 0);
	assert_count_in(NOTIFIED, "cleared " SLOW_RECEIVER, 1);
}
