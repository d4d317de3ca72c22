/* What happened under a mute does not page when the mute ends. */
#include "mutes.h"
#include "paging.h"

#define FLAPPING "link_flapping critical leaf02:5"

static void mute_for_work(const char *mutes)
{
	managed_tree();
	write_mutes(mutes);
	start_with_state(MUTE_FILE);
	pass(40, 10);
}

static void bounce(const char *place, unsigned times)
{
	while (times--) {
		fake_do("unlink %s", place);
		pass(20, 10);
		fake_do("relink %s", place);
		pass(20, 10);
	}
}

static void unmute(void)
{
	write_mutes("");
	pass(30, 10);
}

LOGIC_TEST(downs_under_a_mute_do_not_page_afterwards)
{
	for (const char *const *place = LIST("leaf02:5", "node0006", "leaf02");
	     *place; place++)
		for (unsigned times = 1; times <= 4; times++, new_world()) {
			mute_for_work("@leaf02\n");
			bounce(*place, times);
			unmute();
			assert_raised(NONE);
			start_with_state(MUTE_FILE);
			pass(1500, 10);
			assert_raised(NONE);
			assert_notified(NONE);
			assert_mutes(0, 0);
		}
}

LOGIC_TEST(one_more_down_after_the_mute_pages)
{
	mute_for_work("@leaf02:5\n");
	bounce("leaf02:5", 3);
	unmute();
	assert_mutes(1, 0);
	bounce("leaf02:5", 1);
	assert_notified("raised " FLAPPING);
	assert_mutes(0, 0);
}

LOGIC_TEST(a_link_that_is_still_down_after_the_mute_pages)
{
	mute_for_work("@leaf02:5\n");
	bounce("leaf02:5", 3);
	fake_do("unlink leaf02:5");
	pass(20, 10);
	unmute();
	pass(30, 10);
	assert_notified("raised link_down critical leaf02:5");
}
