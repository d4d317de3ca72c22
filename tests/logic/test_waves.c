/* Hosts that go down together, and --reboot-grace. */
#include "paging.h"

/* node0001, which is ours, to node0008 are on leaf01, and so on to leaf08. */
static void big_tree(const char *options)
{
	fake_do("tree 64 16");
	give_managers();
	watch(options);
}

static void each(const char *verb, unsigned first, unsigned last)
{
	for (unsigned n = first; n <= last; n++)
		fake_do("%s node%04u", verb, n);
}

/* node0002 to node0061, over a minute. */
static void sixty(const char *verb, unsigned interval)
{
	for (unsigned n = 2; n < 62; n += interval) {
		each(verb, n, n + interval - 1);
		sweeps(1, interval);
	}
}

static const char *next_notification(const char *query)
{
	SWEEP_UNTIL(count("%s", query));
	return text(one("%s", query), "message");
}

static void eight_cards(const char *options)
{
	fake_do("tree 16 16");
	give_managers();
	for (unsigned i = 0; i < 8; i++)
		fake_do("describe node%04u gpu01 mlx5_%u", 9 + i, i);
	watch(options);
}

LOGIC_TEST(sixty_hosts_that_reboot_are_one_notification_each_time)
{
	FOR_INTERVALS(interval)
	{
		big_tree("");
		/* The third time, their links count as flapping. */
		for (unsigned wave = 1; wave <= 3; wave++) {
			sixty("unlink", interval);
			pass(60, interval);
			sixty("relink", interval);
			pass(40, interval);
			assert_count_in(NOTIFIED, WAVE, wave);
		}
		pass(1200, IBS_MAX(interval, 10));
		assert_notified(WAVE, WAVE, WAVE);
		assert_true(count_in(RAISED, "link_down") >= 60);
		assert_true(count_in(RAISED, "link_flapping") >= 60);
		assert_int_equal(last_report()->findings.count, 0);
	}
}

LOGIC_TEST(a_wave_says_how_many_which_and_where)
{
	big_tree("");
	each("unlink", 9, 14);
	assert_string_equal(
		next_notification("ib_event kind=hosts_down"),
		"The links of 6 hosts on leaf02 went down together (node0009, "
		"node0010, node0011, node0012 and 2 more): unless they are "
		"being restarted, check their power and that switch.");
	pass(120, 10);
	each("unlink", 23, 25);
	assert_contains(next_notification("ib_event kind=hosts_down"),
			"3 hosts went down together (node0023, node0024, "
			"node0025): ");
	assert_count_in(RAISED, "link_down", 9);
	assert_notified(WAVE, WAVE);
}

LOGIC_TEST(two_hosts_are_no_wave_and_trunks_do_not_wait)
{
	big_tree("");
	each("unlink", 9, 10);
	fake_do("unlink leaf03:9");
	sweep();
	assert_notified("raised link_down critical leaf03:9");
	pass(10, 1);
	assert_notified("raised link_down critical leaf03:9",
			"raised link_down warning leaf02:1",
			"raised link_down warning leaf02:2");
	assert_count_in(RAISED, "", 3);
}

LOGIC_TEST(the_collectors_own_link_does_not_wait)
{
	big_tree("--reboot-grace 600");
	fake_do("unlink node0001");
	SWEEP_UNTIL(count("ib_finding"));
	assert_notified("raised link_down warning leaf01:1");
}

LOGIC_TEST(a_slow_wave_pages_for_its_first_two_hosts_at_most)
{
	big_tree("");
	for (unsigned n = 9; n < 20; n++) {
		each("unlink", n, n);
		pass(20, 1);
	}
	assert_notified("raised link_down warning leaf02:1",
			"raised link_down warning leaf02:2", WAVE);
}

LOGIC_TEST(a_host_with_eight_cards_is_one_notification)
{
	eight_cards("");
	each("unlink", 9, 15);
	assert_contains(next_notification("notification"),
			"cable. The host has lost 6 more links.");
	each("unlink", 16, 16);
	pass(120, 10);
	each("relink", 9, 16);
	pass(900, 10);
	assert_notified("raised link_down warning leaf02:1",
			"cleared link_down warning leaf02:1");
}

LOGIC_TEST(a_card_that_stays_down_when_its_host_is_back_pages)
{
	eight_cards("");
	each("unlink", 9, 16);
	pass(120, 10);
	each("relink", 9, 15);
	pass(900, 10);
	assert_notified("raised link_down warning leaf02:1",
			"cleared link_down warning leaf02:1",
			"raised link_down warning leaf02:8");
}

LOGIC_TEST(a_later_fault_of_the_same_host_pages_too)
{
	eight_cards("");
	each("unlink", 9, 9);
	pass(120, 10);
	each("unlink", 10, 10);
	pass(20, 10);
	assert_count_in(NOTIFIED, "raised link_down", 2);
}

LOGIC_TEST(hosts_that_share_a_factory_name_are_not_one_host)
{
	fake_do("tree 16 16");
	give_managers();
	for (unsigned n = 9; n <= 12; n++)
		fake_do("describe node%04u MT4123 ConnectX6 Mellanox "
			"Technologies",
			n);
	watch("");
	each("unlink", 9, 12);
	assert_contains(next_notification("ib_event kind=hosts_down"),
			"4 hosts on leaf02 went down together (0x");
}

LOGIC_TEST(a_host_that_its_wave_leaves_behind_pages_once)
{
	FOR_INTERVALS(interval)
	{
		big_tree("");
		each("unlink", 2, 61);
		pass(120, interval);
		each("relink", 2, 60);
		pass(240, interval);
		assert_notified(WAVE);
		pass(1200, IBS_MAX(interval, 10));
		assert_notified(WAVE, "raised link_down warning leaf08:5");
		each("relink", 61, 61);
		pass(120 + LINGER_S, interval);
		assert_notified(WAVE, "raised link_down warning leaf08:5",
				"cleared link_down warning leaf08:5");
		assert_count_in(RAISED, "leaf08:5", 1);
	}
}

LOGIC_TEST(a_host_is_not_left_behind_while_we_cannot_see_it)
{
	big_tree("");
	each("unlink", 2, 61);
	pass(120, 60);
	each("relink", 2, 60);
	pass(120, 60);
	each("unlink", 1, 1);
	each("relink", 61, 61);
	pass(900, 60);
	each("relink", 1, 1);
	pass(300, 60);
	assert_count_in(NOTIFIED, "leaf08:5", 0);
}

LOGIC_TEST(a_second_wave_does_not_hide_who_the_first_left_behind)
{
	big_tree("");
	each("unlink", 2, 61);
	pass(120, 10);
	each("relink", 2, 60);
	pass(40, 10);
	each("unlink", 2, 60);
	pass(900, 10);
	assert_notified(WAVE, WAVE, "raised link_down warning leaf08:5");
}

LOGIC_TEST(if_most_stay_down_the_wave_has_said_it)
{
	big_tree("");
	each("unlink", 2, 61);
	pass(120, 10);
	each("relink", 2, 20);
	pass(3600, 60);
	each("relink", 21, 61);
	pass(900, 60);
	assert_notified(WAVE);
}

LOGIC_TEST(what_booting_hosts_drag_along_does_not_page)
{
	big_tree("");
	each("unlink", 2, 61);
	pass(60, 5);
	/* Up for a moment, up for longer, and then for good. */
	each("relink", 2, 61);
	pass(10, 5);
	each("unlink", 2, 61);
	pass(40, 5);
	each("relink", 2, 61);
	pass(50, 5);
	each("unlink", 2, 30);
	pass(15, 5);
	each("relink", 2, 30);
	each("silence", 31, 40);
	for (unsigned n = 41; n <= 50; n++)
		fake_do("hold node%04u Init", n);
	pass(120, 5);
	assert_count_in(RAISED, "link_flapping", 29);
	assert_count_in(RAISED, "node_unreachable", 10);
	assert_count_in(RAISED, "port_not_active", 10);
	each("revive", 31, 39);
	for (unsigned n = 41; n <= 50; n++)
		fake_do("hold node%04u none", n);
	fake_do("route");
	pass(1200, 10);
	assert_notified(WAVE, "raised node_unreachable warning node0040:1");
}

LOGIC_TEST(a_cable_that_flaps_on_after_a_wave_pages)
{
	big_tree("");
	each("unlink", 2, 61);
	pass(60, 10);
	each("relink", 2, 61);
	for (int i = 0; i < 90; i++) {
		fake_do("add leaf02:1 link_downs=1");
		sweeps(1, 10);
	}
	assert_notified(WAVE, "raised link_flapping warning leaf02:1");
}

LOGIC_TEST(muted_hosts_make_no_wave)
{
	big_tree("--mute @node001*");
	each("unlink", 9, 19);
	pass(60, 10);
	assert_notified("raised link_down warning leaf02:1");
}

LOGIC_TEST(reboots_within_the_grace_are_silent)
{
	FOR_INTERVALS(interval)
	{
		big_tree("--reboot-grace 300");
		each("unlink", 9, 9);
		/* Its finding is held until after the grace. */
		pass(240, interval);
		sweeps(1, 50);
		each("relink", 9, 9);
		pass(120, interval);
		sixty("unlink", interval);
		pass(120, interval);
		sixty("relink", interval);
		pass(900, 60);
		assert_count_in(RAISED, "link_down", 61);
		assert_notified(NONE);
	}
}

LOGIC_TEST(what_outlasts_the_grace_pages)
{
	big_tree("--reboot-grace 300");
	each("unlink", 2, 61);
	pass(120, 10);
	each("relink", 2, 60);
	pass(170, 10);
	assert_notified(NONE);
	pass(30, 10);
	assert_notified("raised link_down warning leaf08:5");
	each("unlink", 9, 30);
	pass(290, 10);
	assert_count_in(NOTIFIED, "", 1);
	pass(900, 10);
	assert_notified("raised link_down warning leaf08:5", WAVE);
}

LOGIC_TEST(the_grace_starts_again_when_the_link_has_been_up)
{
	big_tree("--reboot-grace 300");
	each("unlink", 9, 9);
	pass(200, 10);
	each("relink", 9, 9);
	pass(20, 10);
	each("unlink", 9, 9);
	pass(290, 10);
	assert_notified(NONE);
	pass(20, 10);
	assert_notified("raised link_down warning leaf02:1");
}

LOGIC_TEST(a_wave_goes_on_across_a_restart)
{
	big_tree("--state-dir state");
	each("unlink", 2, 61);
	pass(120, 10);
	assert_notified(WAVE);
	watch("--state-dir state");
	each("relink", 2, 60);
	pass(120, 10);
	assert_notified(NONE);
	watch("--state-dir state");
	pass(600, 10);
	assert_notified("raised link_down warning leaf08:5");
}

LOGIC_TEST(hosts_have_time_to_boot_however_long_they_were_off)
{
	FOR_INTERVALS(interval)
	{
		big_tree("");
		each("unlink", 2, 21);
		pass(1800, 60);
		/* Between slow sweeps, a moment looks like a minute. */
		each("relink", 2, 21);
		sweeps(1, interval);
		each("unlink", 2, 21);
		pass(120, interval);
		each("relink", 2, 21);
		pass(900, 60);
		assert_notified(WAVE);
	}
}

LOGIC_TEST(the_grace_does_not_run_out_on_a_link_that_cannot_be_seen)
{
	big_tree("--reboot-grace 300");
	each("unlink", 9, 9);
	pass(60, 10);
	fake_do("device gone");
	each("relink", 9, 9);
	pass(600, 10);
	fake_do("device back");
	pass(120, 10);
	assert_count_in(RAISED, "link_down warning leaf02:1", 1);
	assert_notified("raised " BLIND);
}

LOGIC_TEST(a_link_that_is_stuck_in_init_when_its_wait_ends_pages_then)
{
	big_tree("--init-grace 3");
	each("unlink", 9, 9);
	fake_do("hold node0009 Init");
	pass(2, 1);
	each("relink", 9, 9);
	pass(12, 1);
	assert_notified("raised port_not_active warning leaf02:1");
}

LOGIC_TEST(links_that_bounce_do_not_draw_another_host_into_their_wave)
{
	big_tree("");
	each("unlink", 2, 21);
	pass(120, 10);
	each("relink", 2, 21);
	sweeps(1, 10);
	each("unlink", 2, 21);
	sweeps(1, 10);
	each("unlink", 61, 61);
	pass(20, 10);
	assert_notified(WAVE, "raised link_down warning leaf08:5");
}

LOGIC_TEST(a_link_that_was_up_as_its_wave_formed_only_bounces)
{
	big_tree("");
	each("unlink", 2, 21);
	sweeps(1, 30);
	each("relink", 2, 2);
	sweeps(1, 30);
	each("unlink", 2, 2);
	sweeps(1, 30);
	each("unlink", 61, 61);
	sweeps(3, 30);
	assert_notified(WAVE, "raised link_down warning leaf08:5");
}

/* Each is down for half of the time, and they take turns. */
static void flap_in_turns(unsigned first, unsigned last, unsigned seconds)
{
	for (unsigned turn = 0; turn < seconds / 20; turn++) {
		for (unsigned n = first; n <= last; n++)
			each((n + turn) % 2 ? "unlink" : "relink", n, n);
		pass(20, 10);
	}
}

LOGIC_TEST(cables_that_flap_do_not_keep_their_wave_going)
{
	for (unsigned last = 10; last <= 14; last += 4, new_world()) {
		big_tree("");
		each("unlink", 2, 61);
		pass(60, 10);
		each("relink", 2, 60);
		flap_in_turns(9, last, 3600);
		assert_count_in(NOTIFIED, WAVE, 1);
		assert_count_in(NOTIFIED, "raised link_flapping", last - 8);
		assert_count_in(NOTIFIED, "link_down warning leaf08:5", 1);
	}
}

LOGIC_TEST(cables_that_begin_to_flap_together_page_once_each)
{
	for (unsigned apart_s = 10; apart_s <= 130;
	     apart_s += 60, new_world()) {
		big_tree("");
		for (unsigned s = 0; s < 3600; s += apart_s) {
			for (unsigned port = 1; port <= 4; port++)
				fake_do("add leaf02:%u link_downs=1", port);
			pass(apart_s, 10);
		}
		assert_count_in(NOTIFIED, WAVE, 1);
		assert_count_in(NOTIFIED, "raised link_flapping", 4);
	}
}

LOGIC_TEST(cards_that_flap_on_when_their_leader_is_mended_page_once)
{
	eight_cards("");
	each("unlink", 9, 13);
	pass(20, 10);
	assert_notified("raised link_down warning leaf02:1");
	each("relink", 9, 9);
	for (unsigned turn = 0; turn < 360; turn++) {
		each("relink", 10 + turn % 4, 10 + turn % 4);
		sweeps(1, 10);
		each("unlink", 10 + turn % 4, 10 + turn % 4);
	}
	assert_count_in(NOTIFIED, "cleared", 1);
	assert_count_in(NOTIFIED, "raised", 2);
}

LOGIC_TEST(hosts_that_keep_falling_page_within_a_minute)
{
	big_tree("");
	for (unsigned n = 2; n < 40; n++) {
		each("unlink", n, n);
		pass(5, 1);
		if (n >= 13)
			assert_notified(WAVE);
	}
}
