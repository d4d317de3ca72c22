/* latency_high and peer_unreachable. */
#include "latency.h"

#define SLOW "latency_high warning mlx5_0:1"
#define LOST "peer_unreachable warning mlx5_0:1"

static void warm_up(unsigned cards, unsigned count, const char *options)
{
	add_peers(cards, count);
	start(PEERS "%s", options);
	watch(60);
	assert_raised(NONE);
}

static const char *message(void)
{
	return text(one("ib_finding active=1"), "message");
}

LOGIC_TEST(a_slow_peer_is_one_finding_that_clears)
{
	warm_up(1, 4, "");
	peers[1].rtt_us = 101;
	peers[2].rtt_us = 400;
	watch(120);
	assert_has(one("ib_finding"), "peer=gpu3 value=400 !peer_guid");
	assert_string_equal(
		message(),
		"The peer gpu3, probed from mlx5_0 port 1, has a median round "
		"trip of 400 us, against 2.00 us when idle: look for "
		"congestion on the way with ibsweep path and ibsweep top.");
	peers[2].rtt_us = 2;
	watch(120);
	assert_notified("raised " SLOW, "cleared " SLOW);
	assert_cleared(SLOW);
}

LOGIC_TEST(a_distant_peer_is_judged_by_its_own_baseline)
{
	add_peers(1, 2);
	peers[1].rtt_us = 5000;
	start(PEERS);
	watch(60);
	peers[1].rtt_us = 14000;
	watch(120);
	assert_raised(NONE);
}

LOGIC_TEST(recovery_from_a_slow_start_raises_nothing)
{
	add_peers(1, 1);
	peers[0].rtt_us = 20000;
	start(PEERS);
	watch(120);
	peers[0].rtt_us = 2;
	watch(120);
	assert_raised(NONE);
	assert_has(one("ib_latency"), "idle_rtt_us=2");
}

LOGIC_TEST(another_route_or_clock_has_another_baseline)
{
	warm_up(1, 2, "");
	peers[0].route = 2;
	peers[0].rtt_us = peers[1].rtt_us = 3000;
	peers[1].by_software = true;
	watch(120);
	assert_raised(NONE);
	assert_int_equal(count("ib_latency idle_rtt_us=3000"), 2);
	assert_has(one("ib_latency peer=gpu2"), "clock=software");
}

LOGIC_TEST(a_busy_cpu_neither_raises_nor_clears)
{
	add_peers(1, 1);
	peers[0] = (struct peer){ peers[0].name, IBS_CONTACT_MADE, 1, 30, 10,
				  true };
	start(PEERS);
	watch(60);
	peers[0].rtt_us = 9000;
	peers[0].doubt_us = 8500;
	watch(120);
	assert_raised(NONE);
	assert_has(one("ib_latency"), "!rtt_p50_us !rtt_p99_us reachable=1");
	peers[0].rtt_us = 50000;
	watch(120);
	assert_has(one("ib_latency"), "rtt_p50_us=50000");
	peers[0].rtt_us = 9000;
	watch(300);
	assert_findings(SLOW);
	peers[0].rtt_us = 500;
	watch(120);
	assert_cleared(SLOW);
}

LOGIC_TEST(loss_is_one_finding_even_if_the_peer_is_slow_too)
{
	warm_up(1, 4, "");
	peers[0].lose_every = 10;
	peers[0].rtt_us = 900;
	peers[1].lose_every = 100;
	watch(120);
	assert_contains(message(), "has lost 31 of its last 301 probes");
	assert_near(one("ib_finding peer=gpu1"), "value", 0.1, 0.005);
	peers[0].lose_every = 0;
	peers[0].rtt_us = 2;
	watch(180);
	assert_raised(LOST);
	assert_cleared(LOST);
}

LOGIC_TEST(a_short_outage_is_no_finding)
{
	warm_up(1, 4, "");
	peers[0].lose_every = 1;
	watch(20);
	assert_has(one("ib_latency peer=gpu1"), "reachable=0 !rtt_p50_us");
	peers[0].lose_every = 0;
	watch(120);
	assert_raised(NONE);
}

LOGIC_TEST(a_dead_peer_is_one_finding_for_all_ports)
{
	warm_up(4, 4, "");
	for (int card = 0; card < 4; card++)
		peers[4 * card + 1].contact = IBS_CONTACT_SILENT;
	watch(60);
	assert_has(one("ib_finding"), "peer=gpu2 !device value=1");
	assert_contains(message(), "mlx5_0 port 1 and 3 more ports, has not "
				   "answered for 60 seconds");
	assert_int_equal(count_in(NOTIFIED, "raised"), 1);
}

LOGIC_TEST(two_dead_peers_have_an_alarm_each)
{
	warm_up(1, 8, "");
	peers[0].contact = peers[1].contact = IBS_CONTACT_REFUSED;
	watch(60);
	peers[0].contact = IBS_CONTACT_MADE;
	watch(120);
	assert_notified("raised " LOST, "raised " LOST, "cleared " LOST);
	assert_has(one("ib_alarm"), "peer=gpu2 open=1");
	assert_contains(message(), "the host is up, but runs no responder");
}

LOGIC_TEST(a_reboot_within_its_grace_pages_nobody)
{
	warm_up(1, 4, "--reboot-grace 10m");
	peers[0].contact = IBS_CONTACT_SILENT;
	watch(590);
	assert_raised(NONE);
	watch(20);
	assert_raised(LOST);
}

LOGIC_TEST(most_peers_are_one_finding_about_this_host)
{
	warm_up(1, 8, "");
	for (int i = 0; i < 6; i++) {
		peers[i].rtt_us = 900;
		watch(5);
	}
	watch(120);
	assert_has(one("ib_finding"), "device=mlx5_0 !peer");
	assert_contains(message(),
			"Of the 8 peers of mlx5_0 port 1, 6 are slow");
	for (int i = 0; i < 6; i++) {
		peers[i].rtt_us = 2;
		watch(5);
	}
	watch(180);
	assert_notified("raised " SLOW, "cleared " SLOW);
}

LOGIC_TEST(slow_and_lost_peers_count_together)
{
	warm_up(1, 6, "");
	peers[0].rtt_us = peers[1].rtt_us = 900;
	peers[2].lose_every = peers[3].lose_every = 4;
	watch(180);
	assert_raised(LOST);
	assert_contains(message(), "4 are slow or lose probes");
}

LOGIC_TEST(the_last_peer_of_a_recovery_gets_its_own_finding)
{
	warm_up(2, 4, "");
	for (int i = 0; i < 8; i++)
		peers[i].contact = IBS_CONTACT_SILENT;
	watch(60);
	assert_has(one("ib_finding"), "!device !peer");
	for (int i = 1; i < 8; i++)
		peers[i].contact = IBS_CONTACT_MADE;
	watch(120);
	assert_has(one("ib_finding"), "device=mlx5_0 peer=gpu1");
}

LOGIC_TEST(a_peer_that_never_answered_is_only_information)
{
	add_peers(1, 4);
	peers[3].contact = IBS_CONTACT_NO_ADDRESS;
	start(PEERS);
	watch(120);
	assert_findings("peer_unreachable info mlx5_0:1");
	assert_contains(message(),
			"has never answered (its name has no address)");
	assert_has(one("ib_latency peer=gpu4"), "reachable=0 !loss_ratio");
	peers[3].contact = IBS_CONTACT_MADE;
	watch(120);
	assert_findings(NONE);
}

LOGIC_TEST(peers_that_never_answered_hide_no_fault)
{
	add_peers(1, 8);
	for (int i = 1; i < 8; i++)
		peers[i].contact = IBS_CONTACT_REFUSED;
	start(PEERS);
	watch(60);
	assert_contains(message(), "7 have never answered");
	peers[0].rtt_us = 900;
	watch(60);
	assert_findings("peer_unreachable info mlx5_0:1", SLOW);
}

LOGIC_TEST(our_own_link_down_explains_all_and_keeps_the_baselines)
{
	warm_up(1, 2, "");
	peers[0].rtt_us = 900;
	watch(60);
	set_up("mlx5_0", false);
	peers[0].port_down = peers[1].port_down = true;
	watch(120);
	assert_findings("link_down warning mlx5_0:1");
	assert_int_equal(count("ib_latency"), 0);
	set_up("mlx5_0", true);
	peers[0].port_down = peers[1].port_down = false;
	watch(120);
	assert_findings(SLOW);
}

LOGIC_TEST(a_peer_that_leaves_the_file_takes_its_finding_along)
{
	warm_up(1, 4, "");
	peers[0].contact = IBS_CONTACT_SILENT;
	watch(60);
	peers[0].unlisted = true;
	watch(70);
	assert_cleared(LOST);
	assert_int_equal(count("ib_latency"), 3);
}

LOGIC_TEST(muted_peers_do_not_speak_against_this_host)
{
	warm_up(1, 4, "--mute @gpu[1-3]");
	for (int i = 0; i < 3; i++)
		peers[i].contact = IBS_CONTACT_SILENT;
	watch(120);
	assert_raised(NONE);
	assert_has(one("ib_collector"), "findings_muted=3 mutes_unmatched=0");
}

LOGIC_TEST(a_restart_keeps_baselines_totals_and_findings)
{
	add_peers(1, 5);
	start_with_state(PEERS "--hold 0");
	watch(60);
	peers[0].rtt_us = 900;
	peers[1].contact = IBS_CONTACT_SILENT;
	watch(120);
	assert_findings(SLOW, LOST);
	start_with_state(PEERS "--hold 0");
	watch(120);
	assert_findings(SLOW, LOST);
	assert_raised(NONE);
	assert_cleared(NONE);
	assert_has(one("ib_latency peer=gpu1"), "idle_rtt_us=2 probes=1500");
	start_with_state(HOST "--hold 0");
	sweep();
	assert_findings(NONE);
}

/* At the default rate, each of the 64 pairs gets a probe every 3.2 s. */
static void warm_up_eight_rails(unsigned short seed)
{
	add_peers(8, 8);
	for (unsigned i = 0; i < 64; i++)
		sprintf(peers[i].name.peer, "gpu%u-ib%u", i % 8, i / 8);
	probe_every = 16;
	loss_dice[0] = loss_dice[1] = loss_dice[2] = seed;
	start(PEERS);
	watch(400);
}

static void lose_on_first_port(double share)
{
	for (int i = 0; i < 8; i++)
		peers[i].loss = share;
	watch(700);
	assert_has(one("ib_finding"), "device=mlx5_0 !peer");
	for (int i = 0; i < 8; i++)
		peers[i].loss = 0;
	watch(600);
	assert_notified("raised " LOST, "cleared " LOST);
}

LOGIC_TEST(one_of_eight_ports_that_loses_a_little_is_one_finding)
{
	warm_up_eight_rails(1);
	lose_on_first_port(0.05);
}

LOGIC_TEST(one_of_eight_ports_that_loses_most_is_one_finding)
{
	warm_up_eight_rails(1);
	lose_on_first_port(0.7);
}

LOGIC_TEST(one_lossy_peer_of_eight_ports_is_still_named)
{
	warm_up_eight_rails(1);
	peers[3].loss = 0.1;
	watch(400);
	assert_has(one("ib_finding"), "device=mlx5_0 peer=gpu3-ib0");
}

/* In collectd, the two would have one identifier. */
LOGIC_TEST(a_warning_hides_the_information_about_the_same_place)
{
	add_peers(1, 8);
	for (int i = 3; i < 8; i++)
		peers[i].contact = IBS_CONTACT_REFUSED;
	start(PEERS);
	watch(60);
	peers[0].contact = peers[1].contact = IBS_CONTACT_SILENT;
	watch(60);
	assert_findings(LOST);
	peers[0].contact = peers[1].contact = IBS_CONTACT_MADE;
	watch(120);
	assert_findings("peer_unreachable info mlx5_0:1");
}

LOGIC_TEST(so_does_one_about_the_same_peer)
{
	add_peers(4, 1);
	peers[2].contact = peers[3].contact = IBS_CONTACT_SILENT;
	start(PEERS);
	watch(60);
	peers[0].contact = peers[1].contact = IBS_CONTACT_SILENT;
	watch(60);
	assert_has(one("ib_finding"), "severity=warning peer=gpu1 !device");
}

LOGIC_TEST(muting_the_dead_peers_ends_the_finding_about_this_host)
{
	add_peers(1, 8);
	start_with_state(PEERS);
	watch(60);
	for (int i = 0; i < 5; i++)
		peers[i].contact = IBS_CONTACT_SILENT;
	watch(60);
	assert_has(one("ib_finding"), "device=mlx5_0 !peer");
	start_with_state(PEERS "--mute @gpu[1-5]");
	watch(200);
	assert_findings(NONE);
}

LOGIC_TEST(a_port_that_probes_no_more_keeps_no_finding_of_another)
{
	warm_up(2, 4, "");
	for (int i = 4; i < 8; i++)
		peers[i].port_down = true;
	watch(600);
	for (int dead = 1; dead <= 4; dead += 3) {
		for (int i = 0; i < dead; i++)
			peers[i].contact = IBS_CONTACT_SILENT;
		watch(60);
		assert_findings(LOST);
		for (int i = 0; i < dead; i++)
			peers[i].contact = IBS_CONTACT_MADE;
		watch(90);
		assert_findings(NONE);
	}
}

LOGIC_TEST(peers_that_cannot_be_judged_do_not_split_the_finding_of_a_host)
{
	add_peers(1, 8);
	for (int i = 0; i < 8; i++)
		peers[i].by_software = true;
	start(PEERS);
	watch(60);
	for (int i = 0; i < 8; i++)
		peers[i].rtt_us = 5000;
	watch(180);
	for (int i = 0; i < 4; i++)
		peers[i].doubt_us = 4500;
	watch(180);
	assert_raised(SLOW);
	assert_has(one("ib_finding"), "device=mlx5_0 !peer");
}
