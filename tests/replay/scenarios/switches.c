/* Faults of switches other than the collector's own. */
#include "switches.h"

#include <inttypes.h>

void power_off(double time, unsigned place)
{
	at(time, "unlink %s", node_name(place));
}

double power_on(double time, unsigned place)
{
	double last = time;

	at(time, "reboot %s", node_name(place));
	for (unsigned link = 0; link < LINKS; link++)
		if (switch_has_link(place, link))
			last = fmax(last, plug(time + between(0, 15), link));
	return last;
}

/* Any three of the restarts are within the flap window. */
double restart_loop(double time, double until, unsigned place)
{
	for (unsigned count = 1;; count++) {
		power_off(time, place);
		time = power_on(time + between(40, 100), place);
		if (count >= 3 && time >= until)
			return time;
		time += between(65, 130);
	}
}

static unsigned any_switch(void)
{
	return FIRST_LEAF + 1 + below(LEAVES + SPINES - 1);
}

/* Only the switch itself may be named, but its links are taken too. */
static void switch_cured(struct fault *fault, unsigned place, double time)
{
	cured(fault, time, FLAP_WINDOW_S);
	for (unsigned link = 0; link < LINKS; link++)
		if (switch_has_link(place, link))
			reserve_for(fault, link);
	if (place >= FIRST_SPINE)
		reserve_for(fault, SPARE_SPINES);
}

static struct fault *expect_unreachable(double time, unsigned place)
{
	struct fault *fault =
		expect(time, place, "node_unreachable", IBS_CRITICAL);

	within(fault, INIT_GRACE_S, 2);
	return fault;
}

static void switch_dies(double time)
{
	unsigned place = any_switch();
	struct fault *fault = expect_unreachable(time, place);

	power_off(time, place);
	switch_cured(fault, place, power_on(outlast(fault), place));
}

static void switch_hangs(double time)
{
	unsigned place = any_switch();
	struct fault *fault = expect_unreachable(time, place);

	at(time, "silence %s", node_name(place));
	time = outlast(fault);
	at(time, "revive %s", node_name(place));
	if (one_in(2)) {
		power_off(time, place);
		time = power_on(time + between(40, 100), place);
	}
	switch_cured(fault, place, time);
}

static void switch_restarts(double time)
{
	unsigned place = any_switch();
	struct fault *fault =
		expect(time, place, "switch_restarting", IBS_CRITICAL);

	fault->also = "node_unreachable";
	within(fault, FLAP_WINDOW_S, 0);

	/* Just three times, if the agent is there to see them. */
	bool thrice =
		!periods_touch(&week->gaps, time, fault->paged_by) && one_in(2);

	time = restart_loop(time, thrice ? time : outlast(fault), place);
	fault->lasts_until = time;
	switch_cured(fault, place, time);
}

static void switch_is_replaced(double time)
{
	unsigned place = any_switch();
	const char *name = node_name(place);
	struct fault *fault = expect_unreachable(time, place);

	power_off(time, place);
	time = outlast(fault);
	at(time, "guid %s %#" PRIx64, name,
	   guid_of(place, week->episode_count));
	at(time, "lid %s 0", name);
	switch_cured(fault, place, power_on(time, place));

	fault = expect(time, place, "node_replaced", IBS_INFO);
	fault->name = "switch replaced: new GUID";
	within(fault, INIT_GRACE_S, 2);
	time = fault->found_by + between(0, 20 * MINUTE);
	at(time, "save plan design");
	switch_cured(fault, place, time);
	/* With no plan to save, the finding lasts an hour. */
	if (!week->site.has_plan)
		cured(fault, fault->found_by + HOUR, 0);
	reserve_for(fault, PLAN);
}

const struct scenario switch_scenarios[] = {
	{ "switch replaced", switch_is_replaced, 4 },
	{ "switch restarting", switch_restarts, 6 },
	{ "switch dead", switch_dies, 7 },
	{ "switch hung", switch_hangs, 6 },
	{ 0 },
};
