/* Which of a switch's full and waiting ports is to blame for its feeders. */
#include "field_fabric.h"
#include "findings.h"

#define HDR_BPS 200e9
#define ROOT "congestion_root warning leaf2:1"
#define RECEIVER "slow_receiver warning n7:1"

/* A Quantum switch counts one tick for 8 bytes that it could not send. */
static void flow(const char *port, double sends, double waits)
{
	fake_do("traffic %s %f", port, sends * HDR_BPS);
	fake_do("rate %s xmit_wait=%f", port, waits * HDR_BPS / 64);
}

/* The spines wait for leaf2, whose own hosts fill its uplinks. */
static void feed_leaf2(void)
{
	static const char *const ports[][3] = {
		{ "spine1:2", "n8:1", "leaf2:7" },
		{ "spine2:2", "n9:1", "leaf2:8" },
		{ "spine3:2", "n10:1", "leaf2:9" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ports); i++) {
		flow(ports[i][0], 0.1, 0.5);
		flow(ports[i][1], 0.98, 0);
		flow(ports[i][2], 0.98, 0);
	}
}

LOGIC_TEST(busy_uplinks_beside_a_slow_receiver_are_not_roots)
{
	six_leaves();
	judge("");
	feed_leaf2();
	flow("leaf2:1", 0.3, 0.6);
	finds(RECEIVER);
	assert_raised(RECEIVER);
}

LOGIC_TEST(a_port_that_sends_nearly_always_is_full_although_it_waits)
{
	static const struct {
		double sends, waits;
		const char *finding;
	} cases[] = {
		{ 0.93, 0.06, ROOT },	  { 0.88, 0.11, ROOT },
		{ 0.86, 0.06, RECEIVER }, { 0.82, 0.17, RECEIVER },
		{ 0.5, 0.5, RECEIVER },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		six_leaves();
		judge("");
		feed_leaf2();
		flow("leaf2:1", cases[i].sends, cases[i].waits);
		finds(cases[i].finding);
		assert_raised(cases[i].finding);
	}
}

LOGIC_TEST(a_load_that_wanders_gives_one_finding)
{
	for (uint64_t seed = 1, random = 1; seed <= 18; seed++) {
		double lowest = (double[]){ 0.87, 0.80, 0.77 }[seed % 3];

		six_leaves();
		judge("");
		feed_leaf2();
		for (int n = 0; n < 40; n++) {
			double sends =
				lowest + (double)(unit_random(&random) % 100) /
						 (seed % 3 == 2 ? 1700 : 1020);

			flow("leaf2:1", sends, 0.99 - sends);
			sweep();
			if (n >= 4)
				assert_count_in(ACTIVE, "", 1);
		}
		assert_count_in(RAISED, "", 1);
	}
}

LOGIC_TEST(a_clear_change_of_load_replaces_the_finding_at_once)
{
	six_leaves();
	judge("--hold 600");
	feed_leaf2();
	flow("leaf2:1", 0.3, 0.6);
	finds(RECEIVER);
	flow("leaf2:1", 0.93, 0.06);
	finds(ROOT);
	flow("leaf2:1", 0.3, 0.6);
	finds(RECEIVER);
}

LOGIC_TEST(a_stuck_wait_counter_at_another_port_hides_no_root)
{
	static const struct {
		double root_sends, stuck_sends;
		const char *finding;
	} cases[] = {
		{ 1, 0, ROOT },
		{ 1, 0.4, ROOT },
		{ 0, 0, "congestion_root warning leaf2" },
		{ 0, 0.4, NULL }, /* it may be a slow receiver's */
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		six_leaves();
		fake_do("capabilities leaf2 0x5a00 0"); /* 32-bit waits */
		fake_do("set leaf2:6 xmit_wait=0x100000000");
		judge("");
		feed_leaf2();
		flow("leaf2:1", cases[i].root_sends, 0);
		flow("leaf2:6", cases[i].stuck_sends, 0);
		sweeps(5, 1);
		assert_findings("counter_saturated info", cases[i].finding);
	}
}

LOGIC_TEST(a_full_uplink_is_the_root_for_the_hosts_that_wait_for_it)
{
	six_leaves();
	/* Ticks that are 32 times a switch's, so that 32 bits last. */
	judge("--wait-tick-bytes 64");
	flow("n8:1", 0.5, 0.5 / 32);
	flow("n9:1", 0.5, 0.5 / 32);
	flow("leaf2:7", 1, 0);
	/* Nor does a slow receiver there hide it. */
	flow("leaf2:1", 0.3, 0.6);
	flow("spine2:2", 0.3, 0.5);
	finds("congestion_root warning leaf2:7", RECEIVER);
	assert_has(one("ib_finding kind=congestion_root"), "value=2");
}

LOGIC_TEST(a_full_uplink_is_the_root_for_the_switches_below)
{
	six_leaves();
	fake_do("node switch core 4");
	fake_do("guid core 0xc0de");
	for (int spine = 1; spine <= 3; spine++)
		fake_do("cable spine%d:7 core:%d", spine, spine);
	judge("--root 0xc0de");
	flow("leaf1:7", 0.5, 0.5);
	flow("leaf2:7", 0.5, 0.5);
	flow("spine1:7", 1, 0);
	finds("congestion_root warning spine1:7");
}

/* Five switches with a host each. Ports 2-3 lead on, and ports 4-5 back. */
static void ring(void)
{
	new_world();
	for (int i = 1; i <= 5; i++) {
		fake_do("node switch s%d 8", i);
		fake_do("node hca n%d", i);
		fake_do("cable s%d:1 n%d:1", i, i);
	}
	for (int i = 1; i <= 5; i++) {
		fake_do("cable s%d:2 s%d:4", i, i % 5 + 1);
		fake_do("cable s%d:3 s%d:5", i, i % 5 + 1);
	}
	fake_do("sm n1 master 1");
	fake_do("sm n2 standby");
	judge("");
	flow("s2:2", 0.3, 0.5);
	flow("s3:2", 1, 0);
	flow("s3:5", 1, 0);
}

LOGIC_TEST(without_tiers_a_link_onwards_is_a_root_unless_a_host_explains_it)
{
	ring();
	finds("congestion_root warning s3:2");
	ring();
	flow("s3:1", 0.3, 0.6);
	finds("slow_receiver warning n3:1");
}

LOGIC_TEST(a_full_link_of_a_job_is_no_root_for_feeders_that_wait_for_another)
{
	six_leaves();
	judge("");
	feed_leaf2();
	flow("leaf2:1", 0.3, 0.6);
	flow("leaf3:7", 0.1, 0.4);
	flow("spine1:4", 0.97, 0);
	finds(RECEIVER);
	assert_raised(RECEIVER);
}

/* As a spine, it would be out of reach for what comes down to the leaf. */
LOGIC_TEST(a_jam_is_followed_down_to_a_switch_below_a_leaf)
{
	six_leaves();
	fake_do("node switch edge 8");
	fake_do("node hca extra");
	fake_do("cable edge:1 extra:1");
	fake_do("cable edge:8 leaf2:10");
	judge("");
	assert_has(one("ib_node node=edge"), "!tier");
	assert_has(one("ib_tier tier=2"), "switches=3");
	assert_has(one("ib_node node=leaf2"), "oversubscription=2");
	feed_leaf2();
	flow("leaf2:10", 0.98, 0);
	finds("congestion_root warning leaf2:10");
}
