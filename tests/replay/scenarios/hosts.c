/* Faults of hosts whose link is sound. */
#include "../script.h"

/* It recovers, or somebody reboots it. */
static void end_fault(struct fault *fault, unsigned host)
{
	double time = fault->lasts_until;

	if (one_in(2)) {
		fault->worked_on = true;
		time = reboot(time, host);
	}
	link_cured(fault, host, time, 0);
}

static void host_hangs(double time)
{
	unsigned host = any_host();
	struct fault *fault =
		expect(time, host, "node_unreachable", IBS_WARNING);
	bool in_part = one_in(3);

	within(fault, INIT_GRACE_S, 2);
	/* With no master, that is also what a route that is lost looks like. */
	require(!in_part || is_free(MASTER, time, fault->found_by));
	at(time, "silence %s %s", node_name(host), in_part ? "pma" : "all");
	at(outlast(fault), "revive %s", node_name(host));
	end_fault(fault, host);
}

static void host_answers_slowly(double time)
{
	unsigned host = any_host();
	struct fault *fault = expect(time, host, "slow_response", IBS_WARNING);

	/* A request that is lost and repeated looks slow too. */
	within(fault, 0, 3);
	if (periods_touch(&week->losses, time, fault->found_by))
		within(fault, 0, 10);
	at(time, "service %s %.3f", node_name(host), between(0.03, 0.12));
	at(outlast(fault), "service %s 0", node_name(host));
	end_fault(fault, host);
}

const struct scenario host_scenarios[] = {
	{ "host hung", host_hangs, 10 },
	{ "host slow", host_answers_slowly, 8 },
	{ 0 },
};
