/* Subnet managers, and the LIDs that they give. */
#include "../script.h"

static void manager(double time, unsigned host, const char *state)
{
	at(time, "sm %s %s %d", node_name(host), state, host == MASTER);
}

static void managers_recover(double time)
{
	manager(time, STANDBY, week->site.has_standby ? "standby" : "none");
	manager(time, MASTER, "master");
}

static struct fault *expect_of_managers(double time, const char *kind,
					enum ibs_severity severity)
{
	struct fault *fault = expect(time, WHOLE_FABRIC, kind, severity);

	fault->at[MASTER] = fault->at[STANDBY] = true;
	return fault;
}

static void end_fault(struct fault *fault)
{
	managers_recover(outlast(fault));
	cured(fault, fault->lasts_until, REDISCOVER_S);
}

static void no_master_is_left(double time)
{
	struct fault *fault =
		expect_of_managers(time, "sm_missing", IBS_CRITICAL);

	within(fault, 2 * INIT_GRACE_S, 2);
	manager(time, MASTER, "none");
	if (one_in(2))
		manager(time, STANDBY, "none");
	end_fault(fault);
}

static void second_master_appears(double time)
{
	struct fault *fault =
		expect_of_managers(time, "sm_multiple_masters", IBS_CRITICAL);

	/* Only a discovery is sure to find a manager that is new. */
	within(fault, week->site.has_standby ? 0 : REDISCOVER_S, 2);
	manager(time, STANDBY, "master");
	end_fault(fault);
}

static void master_stalls(double time)
{
	struct fault *fault =
		expect_of_managers(time, "sm_stalled", IBS_WARNING);

	within(fault, 120, 0);
	manager(time, MASTER, "stalled");
	end_fault(fault);
}

/* Returns when the next change may come. */
static double hand_over(double time, unsigned from, unsigned to, bool new_lids)
{
	double taken = time + (week->site.has_standby ? between(1, 40) : 1);
	struct fault *fault = expect(taken, to, "sm_changed", IBS_WARNING);

	manager(time, from, "none");
	manager(taken, to, "master");
	if (new_lids)
		at(taken + between(0, 2), "reassign-lids");
	if (week->site.has_standby)
		manager(taken + between(30, 300), from, "standby");
	within(fault, 2 * INIT_GRACE_S, 2);
	cured(fault, fault->paged_by, 300);
	reserve(from, time, fault->gone_by);
	if (new_lids)
		reserve_for(fault, LIDS);
	return fault->gone_by + between(0, 20 * MINUTE);
}

/* The way back is a second change of master, and pages too. */
static void fail_over_and_back(double time, bool new_lids)
{
	double back = hand_over(time, MASTER, STANDBY, new_lids);

	reserve(MASTER, time, back);
	reserve(STANDBY, time, back);
	hand_over(back, STANDBY, MASTER, new_lids);
}

static void master_fails_over(double time)
{
	fail_over_and_back(time, false);
}

static void master_fails_over_with_new_lids(double time)
{
	fail_over_and_back(time, true);
}

static void two_ports_share_a_lid(double time)
{
	unsigned host = any_host(), other = any_host();
	struct fault *fault = expect(time, host, "duplicate_lid", IBS_CRITICAL);

	require(host != other);
	fault->at[other] = true;
	within(fault, INIT_GRACE_S, 4);
	at(time, "copy-lid %s %s", far_end(host), far_end(other));
	at(time, "route");
	time = outlast(fault);
	at(time, "lid %s 0", far_end(host));
	at(time, "route");
	cured(fault, time, REDISCOVER_S);
	reserve_for(fault, LIDS);
}

/* Ordinary life: it is back before a standby would take over. */
static void master_restarts(double time)
{
	double started = time + between(1, 20), ready = started + between(1, 8);

	manager(time, MASTER, "none");
	manager(started, MASTER, "discovering");
	manager(ready, MASTER, "master");
	reserve(MASTER, time, watched_for(week, ready, 5 * MINUTE));
}

const struct scenario manager_scenarios[] = {
	{ "SM failover", master_fails_over, 3 },
	{ "SM failover, new LIDs", master_fails_over_with_new_lids, 3 },
	{ "SM missing", no_master_is_left, 5 },
	{ "SM two masters", second_master_appears, 4 },
	{ "SM stalled", master_stalls, 4 },
	{ "duplicate LID", two_ports_share_a_lid, 5 },
	{ "SM restarts", master_restarts, 20 },
	{ 0 },
};
