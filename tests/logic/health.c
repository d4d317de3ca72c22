#include "health.h"

#include "harness_parts.h"

#define INTERVAL_S 10
#define PERIOD_S 300

void optical_tree(void)
{
	fake_do("speed NDR");
	managed_tree();
	fake_do("module " TRUNK " transceiver TX-NEAR");
	fake_do("module " TRUNK_FAR " transceiver TX-FAR");
}

void run_for(unsigned seconds)
{
	sweeps(seconds / INTERVAL_S, INTERVAL_S);
}

void watch_health(const char *options)
{
	start("--health %s", options);
	run_for(SETTLED_S);
}

const struct record *await(const char *query, ...)
{
	FORMAT(wanted, query);
	for (int s = 0; s <= PERIOD_S + INTERVAL_S; s += INTERVAL_S) {
		run_for(INTERVAL_S);
		if (count("%s", wanted))
			break;
	}
	return one("%s", wanted);
}

void bounce(const char *place)
{
	fake_do("unlink %s", place);
	run_for(INTERVAL_S);
	fake_do("relink %s", place);
	run_for(INTERVAL_S);
}
