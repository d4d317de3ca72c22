/* Fills a week with episodes, each at a time when what it needs is free. */
#include <stdio.h>
#include <stdlib.h>

#include "../fake/fake.h"
#include "script.h"

#define MAX_TRIES 20000

/* The agent learns the healthy fabric first. */
#define FIRST_EPISODE (15 * MINUTE)

/* Deadlines depend on the gaps; and what is large needs room first. */
const struct scenario *const scenario_tables[] = {
	gap_scenarios,	   collector_scenarios, switch_scenarios,
	crowd_scenarios,   manager_scenarios,	traffic_scenarios,
	counter_scenarios, link_scenarios,	host_scenarios,
	card_scenarios,	   life_scenarios,	NULL,
};

static double any_time(void)
{
	double time = between(FIRST_EPISODE, week->length);

	return one_in(5) ? in_a_gap(time, time + 3 * HOUR) : time;
}

/* Even a day has each scenario once. */
static void plan_scenario(const struct scenario *scenario)
{
	unsigned left =
		(unsigned)ceil(scenario->per_week * week->length / (7 * DAY));

	if (scenario->applies && !scenario->applies())
		return;
	for (unsigned tries = 0; left && tries < MAX_TRIES; tries++)
		left -= script_try(scenario, any_time());
	if (left) {
		fprintf(stderr, "seed %u: %s\n", week->seed, scenario->name);
		die("no room for a scenario: play more days");
	}
}

static int by_time(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	if (a->at != b->at)
		return a->at < b->at ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

void week_plan(struct week *planned, unsigned seed, double days)
{
	chance_seed(seed);
	*planned = (struct week){ seed, days * DAY, site_choose(seed) };
	script_begin(planned);
	for (size_t i = 0; scenario_tables[i]; i++)
		for (const struct scenario *row = scenario_tables[i]; row->name;
		     row++)
			plan_scenario(row);
	script_end();
	qsort(planned->steps, planned->step_count, sizeof(*planned->steps),
	      by_time);
}
