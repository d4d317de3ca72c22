/* Faults that cut the collector off. Each is a gap for all other faults. */
#include "switches.h"

#define OWN_LEAF FIRST_LEAF

static void sight_returns(struct fault *fault, double time)
{
	cured(fault, time, FLAP_WINDOW_S);
	reserve_for(fault, SIGHT);
	reserve_for(fault, COLLECTOR);
	add_period(&week->gaps, fault->begins, time);
}

static void own_card_fails(double time)
{
	struct fault *fault =
		expect(time, WHOLE_FABRIC, "collector_blind", IBS_CRITICAL);
	bool gone = !one_in(3);

	at(time, "device %s", gone ? "gone" : "denied");
	if (gone)
		pull(time, COLLECTOR);
	time = outlast(fault);
	at(time, "device back");
	if (gone) {
		fault->at[COLLECTOR] = fault->worked_on = true;
		time = plug(time + between(1, 10), COLLECTOR);
	}
	sight_returns(fault, time);
}

/* An agent that starts without a link can only say that it is blind. */
static struct fault *expect_own_link_down(double time)
{
	struct fault *fault = expect(time, COLLECTOR,
				     "link_down collector_blind", IBS_WARNING);

	fault->at[WHOLE_FABRIC] = true;
	return fault;
}

static void blind_if_restarted(struct fault *fault, double until)
{
	if (periods_touch(&week->gaps, fault->begins, until))
		fault->worst = IBS_CRITICAL;
}

static void own_link_goes_down(double time)
{
	struct fault *fault = expect_own_link_down(time);

	pull(time, COLLECTOR);
	time = plug(outlast(fault), COLLECTOR);
	blind_if_restarted(fault, time);
	sight_returns(fault, time);
}

static void own_leaf_is_back(struct fault *fault, double time)
{
	blind_if_restarted(fault, time);
	sight_returns(fault, time);
	for (unsigned link = 0; link < LINKS; link++)
		if (switch_has_link(OWN_LEAF, link))
			reserve_for(fault, link);
}

/* From behind its one cable, that is all the collector can know. */
static void own_leaf_dies(double time)
{
	struct fault *fault = expect_own_link_down(time);

	power_off(time, OWN_LEAF);
	own_leaf_is_back(fault, power_on(outlast(fault), OWN_LEAF));
}

static void own_leaf_restarts(double time)
{
	struct fault *fault = expect_own_link_down(time);

	fault->at[OWN_LEAF] = true;
	fault->kinds = "switch_restarting link_flapping";
	fault->also = "link_down collector_blind";
	fault->worst = IBS_CRITICAL;
	within(fault, FLAP_WINDOW_S, 0);
	fault->lasts_until = restart_loop(time, outlast(fault), OWN_LEAF);
	own_leaf_is_back(fault, fault->lasts_until);
}

/* Counters are still read through it, but no discovery gets past it. */
static void own_leaf_hangs(double time)
{
	struct fault *fault =
		expect(time, OWN_LEAF, "node_unreachable", IBS_CRITICAL);

	within(fault, INIT_GRACE_S, 2);
	at(time, "silence %s", node_name(OWN_LEAF));
	at(outlast(fault), "revive %s", node_name(OWN_LEAF));
	own_leaf_is_back(fault, fault->lasts_until);
}

const struct scenario collector_scenarios[] = {
	{ "own card fails", own_card_fails, 3 },
	{ "own link down", own_link_goes_down, 2 },
	{ "own leaf dead", own_leaf_dies, 2 },
	{ "own leaf restarting", own_leaf_restarts, 1 },
	{ "own leaf hung", own_leaf_hangs, 1 },
	{ 0 },
};
