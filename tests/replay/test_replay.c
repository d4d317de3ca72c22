/* A sample of the replay, and proof that it can fail: see docs/replay.md. */
#include "../unit/unit.h"
#include "replay.h"
#include "script.h"

#define SEEDS 100
#define LEAST_FAULTS 200
#define SHORT_DAYS 2

static struct result result;

static unsigned count_faults(const struct week *planned)
{
	unsigned count = 0;

	for (uint32_t i = 0; i < planned->fault_count; i++)
		count += planned->faults[i].role == FAULT;
	return count;
}

static void each_week_has_200_faults(void **state)
{
	(void)state;
	for (unsigned seed = 1; seed <= SEEDS; seed += 11) {
		struct week planned;

		week_plan(&planned, seed, 7);
		assert_in_range(count_faults(&planned), LEAST_FAULTS,
				MAX_SAMPLES);
		week_release(&planned);
	}
}

/* The first seed at whose site @scenario can happen; 0 if there is none. */
static unsigned first_seed_with(const struct scenario *scenario)
{
	for (unsigned seed = 1; seed <= SEEDS; seed++) {
		struct week planned = { .length = 7 * DAY };
		bool occurs = false;

		chance_seed(seed);
		planned.site = site_choose(seed);
		script_begin(&planned);
		if (scenario->per_week &&
		    (!scenario->applies || scenario->applies()))
			occurs =
				script_try(scenario, DAY) && planned.step_count;
		script_end();
		week_release(&planned);
		if (occurs)
			return seed;
	}
	return 0;
}

/* The planner ends the program if it cannot place one that applies. */
static void every_scenario_occurs(void **state)
{
	(void)state;
	for (size_t i = 0; scenario_tables[i]; i++)
		for (const struct scenario *row = scenario_tables[i]; row->name;
		     row++)
			if (!first_seed_with(row))
				fail_msg("no seed has \"%s\"", row->name);
}

static void a_week_has_no_offence(void **state)
{
	(void)state;
	replay_seed(&(struct replay){ .days = 7, .accounts = 3 }, 1, &result);
	for (int i = 0; i < OFFENCE_COUNT; i++)
		if (result.offences[i])
			fail_msg("%u %s", result.offences[i], offence_names[i]);
	assert_in_range(result.count, LEAST_FAULTS, MAX_SAMPLES);
}

static unsigned offences_with(struct handicap handicap, enum offence offence)
{
	struct replay replay = { SHORT_DAYS, handicap, .quiet = true };

	replay_seed(&replay, 1, &result);
	return result.offences[offence];
}

static void a_muted_kind_is_missed(void **state)
{
	(void)state;
	assert_true(offences_with(
		(struct handicap){ .options = "mute=link_degraded" }, MISSED));
}

static void a_low_threshold_pages_falsely(void **state)
{
	(void)state;
	assert_true(offences_with(
		(struct handicap){ .options = "congestion-sweeps=1" },
		FALSE_PAGE));
}

static void an_agent_without_state_repeats_its_pages(void **state)
{
	(void)state;
	assert_true(offences_with((struct handicap){ .no_state = true },
				  REPEATED_PAGE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_week_has_200_faults),
		cmocka_unit_test(every_scenario_occurs),
		cmocka_unit_test(a_week_has_no_offence),
		cmocka_unit_test(a_muted_kind_is_missed),
		cmocka_unit_test(a_low_threshold_pages_falsely),
		cmocka_unit_test(an_agent_without_state_repeats_its_pages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
