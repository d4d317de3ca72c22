/* When a mute ends, what is over stays quiet, and nothing else does. */
#include "hosts.h"
#include "mutes.h"
#include "paging.h"

static void mute_for_work(const char *options, const char *mutes)
{
	write_mutes(mutes);
	start_with_state(options);
	pass(40, 10);
}

static void unmute(void)
{
	write_mutes("");
	pass(30, 10);
}

LOGIC_TEST(an_outage_that_ended_under_a_mute_does_not_page_afterwards)
{
	for (const char *const *place = LIST("leaf02:5", "node0006", "leaf02");
	     *place; place++, new_world()) {
		managed_tree();
		mute_for_work(MUTE_FILE, "@leaf02\n");
		fake_do("unlink %s", *place);
		pass(60, 10);
		fake_do("relink %s", *place);
		pass(10, 10);
		unmute();
		assert_raised(NONE);
		start_with_state(MUTE_FILE);
		pass(900, 10);
		assert_raised(NONE);
		assert_notified(NONE);
		assert_mutes(0, 0);
	}
}

LOGIC_TEST(a_link_that_falls_again_after_its_mute_pages)
{
	managed_tree();
	mute_for_work(MUTE_FILE, "@leaf02:5\n");
	fake_do("unlink leaf02:5");
	pass(60, 10);
	fake_do("relink leaf02:5");
	unmute();
	assert_mutes(1, 0);
	fake_do("unlink leaf02:5");
	pass(10, 10);
	assert_notified("raised link_down critical leaf02:5");
	assert_mutes(0, 0);
}

LOGIC_TEST(a_link_that_is_coming_up_as_its_mute_ends_does_not_page)
{
	FOR_INTERVALS(interval)
	{
		managed_tree();
		mute_for_work(MUTE_FILE, "@leaf02:5\n");
		fake_do("unlink leaf02:5");
		pass(120, interval);
		write_mutes("");
		sweep();
		fake_do("hold leaf02:5 Init");
		fake_do("relink leaf02:5");
		pass(20, interval);
		fake_do("hold leaf02:5 none");
		pass(900, 10);
		assert_raised(NONE);
		assert_notified(NONE);
	}
}

LOGIC_TEST(a_link_that_sticks_in_init_after_its_mute_pages_as_that)
{
	managed_tree();
	mute_for_work(MUTE_FILE, "@leaf02:5\n");
	fake_do("unlink leaf02:5");
	pass(120, 10);
	fake_do("hold leaf02:5 Init");
	fake_do("relink leaf02:5");
	unmute();
	pass(60, 10);
	assert_notified("raised port_not_active warning leaf02:5");
}

LOGIC_TEST(a_host_that_boots_after_its_mute_has_time_for_its_links)
{
	for (int cured = 0; cured < 2; cured++, new_world()) {
		add_card("mlx5_0", 1, 0);
		add_card("mlx5_1", 2, 0);
		mute_for_work(HOST MUTE_FILE, "@mlx5_1\n");
		set_up("mlx5_1", false);
		pass(60, 10);
		stop_agent();
		change_boot_id(HOST_STATE);
		write_mutes("");
		start_with_state(HOST MUTE_FILE);
		pass(100, 10);
		assert_raised(NONE);
		set_up("mlx5_1", cured);
		pass(120, 10);
		assert_notified(cured ? NONE :
					"raised link_down warning mlx5_1:1");
	}
}

LOGIC_TEST(a_fault_that_can_no_longer_be_seen_pages_after_its_mute)
{
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", 2, 0);
	mute_for_work(HOST MUTE_FILE, "@mlx5_1\n");
	set_up("mlx5_1", false);
	pass(60, 10);
	fake_do("remove sys/class/infiniband/mlx5_1");
	pass(60, 10);
	unmute();
	assert_notified("raised link_down warning mlx5_1:1");
}
