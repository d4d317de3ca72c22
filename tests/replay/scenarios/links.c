/* Faults of a link's state, width, speed and place. */
#include "../script.h"

/* Until the grace is over, a host's link may be down for a reboot. */
static void allow_for_reboot(struct fault *fault, unsigned link)
{
	if (!is_trunk(link))
		page_may_wait(fault, week->site.reboot_grace_s);
}

/* What cut the collector off may have been a restart of its leaf. */
static void allow_for_own_leaf(struct fault *fault, unsigned link)
{
	if (!switch_has_link(FIRST_LEAF, link) ||
	    !periods_touch(&week->gaps, fault->begins, fault->found_by))
		return;
	fault->found_by = watched_for(week, fault->found_by, INIT_GRACE_S);
	page_may_wait(fault, INIT_GRACE_S);
}

static struct fault *goes_down(double time, unsigned link)
{
	struct fault *fault =
		expect(time, link, "link_down", severity_of(link));
	double mended;

	allow_for_reboot(fault, link);
	if (one_in(5))
		at(time, "disable %s", near_end(link));
	else
		pull(time, link);
	time = outlast(fault);
	allow_for_own_leaf(fault, link);
	time = one_in(2) ? repair(fault, link, &mended) : plug(time, link);
	link_cured(fault, link, time, 0);
	return fault;
}

static void host_link_goes_down(double time)
{
	goes_down(time, any_host());
}

static void trunk_goes_down(double time)
{
	goes_down(time, any_trunk());
}

static void flaps(double time, unsigned link)
{
	struct fault *fault =
		expect(time, link, "link_flapping", severity_of(link));
	double longest_s = between(30, 180), mended;

	fault->also = "link_down";
	within(fault, 3 * longest_s, 0);
	allow_for_reboot(fault, link);
	for (outlast(fault); time + 15 < fault->lasts_until;) {
		bounce(time, link);
		time += between(15, longest_s);
	}
	time = repair_or_not(fault, link, &mended);
	at(time, "clear %s both link_downs link_recoveries", near_end(link));
	at(time, "clear %s both link_downs", far_end(link));
	link_cured(fault, link, time, 0);
}

static void host_link_flaps(double time)
{
	flaps(time, any_host());
}

static void trunk_flaps(double time)
{
	flaps(time, any_trunk());
}

/* It goes down for a moment first, and a sweep may see that. */
static struct fault *expect_after_bounce(double time, unsigned link,
					 const char *kind)
{
	struct fault *fault = expect(time, link, kind, IBS_WARNING);

	fault->worked_on = true;
	within(fault, INIT_GRACE_S, 2);
	bounce(time, link);
	return fault;
}

static void trains_to(double time, const char *mode)
{
	unsigned link = any_link();
	struct fault *fault = expect_after_bounce(time, link, "link_degraded");
	double mended;

	at(time, "train %s %s", near_end(link), mode);
	mended = outlast(fault);
	time = one_in(2) ? repair(fault, link, &mended) : bounce(mended, link);
	at(mended, "train %s 4 HDR", near_end(link));
	link_cured(fault, link, time, 0);
}

static void link_trains_narrow(double time)
{
	trains_to(time, one_in(2) ? "1 HDR" : "2 HDR");
}

static void link_trains_slower(double time)
{
	trains_to(time, one_in(2) ? "4 EDR" : "4 FDR");
}

static void link_stays_inactive(double time)
{
	unsigned link = any_link();
	struct fault *fault =
		expect_after_bounce(time, link, "port_not_active");

	allow_for_reboot(fault, link);
	at(time, "hold %s %s", near_end(link), one_in(3) ? "Armed" : "Init");
	at(outlast(fault), "hold %s none", near_end(link));
	link_cured(fault, link, fault->lasts_until, 0);
}

/* Returns when the cables of @links lead to the far ends of @to. */
static double recable(double time, const unsigned *links, const unsigned *to)
{
	double plugged = time + between(10, 50);

	for (unsigned i = 0; i < 2; i++) {
		pull(time, links[i]);
		at(plugged, "cable %s %s unrouted", near_end(links[i]),
		   far_end(to[i]));
	}
	at(plugged + 3, "route");
	return plugged + 3;
}

/* Two cables are in the wrong port, which is two faults. */
static void cables_are_swapped(double time)
{
	unsigned a = any_host(), b = any_host();
	const unsigned links[] = { a, b }, swapped[] = { b, a };
	double back = 0, done = 0;

	require(a != b);
	recable(time, links, swapped);
	for (unsigned i = 0; i < 2; i++) {
		struct fault *fault =
			expect(time, links[i], "miscabled", IBS_WARNING);

		fault->worked_on = true;
		within(fault, 2 * MINUTE, 2);
		if (!i) {
			back = outlast(fault);
			done = recable(back, links, links);
		}
		fault->lasts_until = back;
		link_cured(fault, links[i], done, 0);
		reserve_for(fault, PLAN);
	}
}

static bool has_plan(void)
{
	return week->site.has_plan;
}

static void mute(const struct fault *fault, unsigned link, double from,
		 double until)
{
	at(from, "file mutes @%s # work on it", near_end(link));
	at(until, "file mutes # none");
	reserve(MUTES, fmin(from, fault->begins),
		fmax(until, fault->closed_by));
}

/* Somebody silences the page for a while, and the fault goes on. */
static void down_link_is_muted(double time)
{
	unsigned link = any_link();
	struct fault *fault = goes_down(time, link);

	fault->muted_from = between(fault->paged_by, fault->lasts_until);
	fault->muted_until = between(fault->muted_from, fault->lasts_until);
	mute(fault, link, fault->muted_from, fault->muted_until);
}

/* Ordinary life: planned work, muted beforehand. */
static void muted_link_goes_down(double time)
{
	unsigned link = any_link();
	struct fault *fault = goes_down(time, link);

	fault->role = MUTED;
	mute(fault, link, time - MINUTE, fault->gone_by);
}

/* Ordinary life, with a fault in it: somebody watches every second. */
static void link_fails_at_a_fast_pace(double time)
{
	at(time - MINUTE, "agent pace 1");
	at(time + 4 * MINUTE, "agent pace %.0f", week->site.interval_s);
	reserve(PACE, time - MINUTE, time + 4 * MINUTE);
	if (one_in(2))
		flaps(time, any_link());
	else
		link_trains_narrow(time);
}

const struct scenario link_scenarios[] = {
	{ "host link down", host_link_goes_down, 14 },
	{ "trunk down", trunk_goes_down, 14 },
	{ "host link flapping", host_link_flaps, 8 },
	{ "trunk flapping", trunk_flaps, 8 },
	{ "link narrow", link_trains_narrow, 10 },
	{ "link slower", link_trains_slower, 10 },
	{ "link not active", link_stays_inactive, 10 },
	{ "miscabled", cables_are_swapped, 4, has_plan },
	{ "link down, then muted", down_link_is_muted, 4 },
	{ "link fault, 1 s sweeps", link_fails_at_a_fast_pace, 3 },
	{ "muted work", muted_link_goes_down, 4 },
	{ 0 },
};
