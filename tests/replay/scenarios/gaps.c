/* Ordinary times in which the agent sees nothing, or less. */
#include "../script.h"

static void stop_agent(double time, const char *how)
{
	double until =
		time + (one_in(2) ? between(2, 30) : between(60, 30 * MINUTE));

	at(time, "agent %s", how);
	at(until, "agent start");
	reserve(AGENT, time, until);
	add_period(&week->gaps, time, until);
}

static void agent_restarts(double time)
{
	stop_agent(time, "stop");
}

static void agent_is_killed(double time)
{
	stop_agent(time, "kill");
}

static void mads_are_lost(double time)
{
	double until = time + between(10 * MINUTE, HOUR);

	at(time, "loss %.2f", one_in(2) ? 0.3 : between(0.02, 0.3));
	at(until, "loss 0");
	reserve(LOSS, time, until);
	add_period(&week->losses, time, until);
}

const struct scenario gap_scenarios[] = {
	{ "agent restarts", agent_restarts, 25 },
	{ "agent is killed", agent_is_killed, 25 },
	{ "MADs are lost", mads_are_lost, 14 },
	{ 0 },
};
