/* Wherever a restart falls in a storm or a wave, the same pages are sent. */
#include "paging.h"
#include "state.h"

struct pages {
	unsigned waves, raised, cleared;
};

static void add_pages(struct pages *pages)
{
	pages->waves += count_in(NOTIFIED, WAVE);
	pages->raised += count_in(NOTIFIED, "raised link_") +
			 count_in(NOTIFIED, "raised node_") +
			 count_in(NOTIFIED, "raised port_");
	pages->cleared += count_in(NOTIFIED, "cleared");
}

static void each(const char *verb, const char *rest, unsigned first,
		 unsigned last)
{
	for (unsigned n = first; n <= last; n++)
		fake_do("%s node%04u%s", verb, n, rest);
}

/* Sweeps 10 s apart, and ends the agent after the sweep @restart. */
static struct pages play(void (*act)(unsigned sweep), unsigned restart,
			 bool killed)
{
	struct pages pages = { 0 };

	new_world();
	fake_do("tree 32 16");
	give_managers();
	watch("--state-dir state --max-notifications 5");
	for (unsigned i = 0; i < 90; i++) {
		act(i);
		sweeps(1, 10);
		if (i != restart)
			continue;
		add_pages(&pages);
		if (killed)
			kill_agent();
		start_with_state("--max-notifications 5");
	}
	pass(LINGER_S, 60);
	add_pages(&pages);
	assert_int_equal(last_report()->all_findings.by_severity[IBS_WARNING],
			 0);
	return pages;
}

static void assert_pages(void (*act)(unsigned sweep), unsigned restarts,
			 struct pages expected)
{
	for (unsigned i = 0; i < 2 * restarts; i++) {
		struct pages got = play(act, i / 2, i % 2);

		if (got.waves != expected.waves ||
		    got.raised != expected.raised ||
		    got.cleared != expected.cleared)
			fail_msg("%s after sweep %u: %u waves, %u raised, %u "
				 "cleared",
				 i % 2 ? "killed" : "stopped", i / 2, got.waves,
				 got.raised, got.cleared);
	}
}

static void storm(unsigned sweep)
{
	if (sweep == 0)
		each("add", " rcv_errors=5", 2, 18);
}

static void wave(unsigned sweep)
{
	if (sweep < 3)
		each("unlink", "", 2 + 8 * sweep, 9 + 8 * sweep);
	if (sweep == 12)
		each("relink", "", 2, 24);
	if (sweep == 70)
		fake_do("relink node0025");
}

static void lone_host(unsigned sweep)
{
	if (sweep == 0)
		fake_do("unlink node0009");
	if (sweep == 5)
		fake_do("relink node0009");
}

LOGIC_TEST(a_restart_in_a_storm_loses_and_repeats_nothing)
{
	assert_pages(storm, 20, (struct pages){ 0, 17, 17 });
}

LOGIC_TEST(a_restart_in_a_wave_loses_and_repeats_nothing)
{
	assert_pages(wave, 48, (struct pages){ 1, 1, 1 });
}

LOGIC_TEST(a_restart_while_a_host_waits_for_others_loses_nothing)
{
	assert_pages(lone_host, 14, (struct pages){ 0, 1, 1 });
}
