#include "replay.h"

#include <stdlib.h>
#include <string.h>

#include "account.h"

#define RECENT_S (10 * MINUTE)

struct run {
	const struct replay *replay;
	struct result *result;
	struct week week;
	struct diary diary;
	unsigned told;
};

static void offend(void *context, enum offence offence, double time,
		   const struct fault *fault, const struct entry *entry)
{
	struct run *run = context;

	run->result->offences[offence]++;
	if (run->replay->quiet)
		return;
	tell_offence(&run->week, offence, time, fault, entry);
	if (run->told++ < run->replay->accounts)
		tell_period(&run->week, &run->diary,
			    (struct period){ fault ? fault->begins :
						     time - RECENT_S,
					     time },
			    fault);
}

static void tell_episode(const struct run *run)
{
	const struct week *week = &run->week;
	struct period period = { INFINITY, 0 };

	for (uint32_t i = 0; i < week->step_count; i++) {
		if (week->steps[i].episode != run->replay->episode)
			continue;
		period.from = fmin(period.from, week->steps[i].at - RECENT_S);
		period.until = week->steps[i].at + 2 * RECENT_S;
	}
	tell_period(week, &run->diary, period, NULL);
}

void replay_seed(const struct replay *replay, unsigned seed,
		 struct result *result)
{
	struct run *run = calloc(1, sizeof(*run));

	if (!run)
		out_of_memory();
	run->replay = replay;
	run->result = result;
	memset(result->offences, 0, sizeof(result->offences));
	week_plan(&run->week, seed, replay->days);
	play(&run->week, &replay->handicap, &run->diary);

	struct outcome *outcomes =
		calloc(run->week.fault_count, sizeof(*outcomes));

	if (!outcomes)
		out_of_memory();
	oracle_judge(&run->week, &run->diary, outcomes, offend, run);
	result_take_samples(result, &run->week, outcomes);
	result->sweeps = run->diary.sweeps;
	if (replay->episode)
		tell_episode(run);
	free(outcomes);
	diary_release(&run->diary);
	week_release(&run->week);
	free(run);
}
