#include "analysis/ledger/doubt.h"

#include <math.h>
#include <stdlib.h>

#define SETTLE_S 600
/* Added to the time between readings: some drivers give old values. */
#define SLACK_S 1

enum credence {
	SOUND,
	UNSOUND,
	/* It has kept to its jump for so long that it counts on from there. */
	NEW_ORIGIN,
};

/* Two readings of one counter. */
struct step {
	uint64_t last, raw;
	int64_t last_ns, now_ns;
	bool possible; /* as a value, whatever came before */
	double most_per_s;
};

static bool is_within_reach(const struct step *step, int64_t since_ns)
{
	uint64_t rise =
		step->raw < step->last ? step->raw : step->raw - step->last;

	return (double)rise <=
	       step->most_per_s *
		       (ibs_seconds(step->now_ns - since_ns) + SLACK_S);
}

/* Judges the later reading. @doubt carries on from call to call. */
static enum credence judge_step(struct ibs_doubt *doubt,
				const struct step *step)
{
	/* The passing of time must not make an old jump look possible. */
	bool creeps = doubt->raw && step->raw >= doubt->raw &&
		      (doubt->raw > step->last || step->raw < step->last);

	if (!doubt->raw)
		doubt->sound_ns = step->last_ns;
	if (step->possible && creeps) {
		if (ibs_seconds(step->now_ns - doubt->sound_ns) < SETTLE_S)
			return UNSOUND;
		doubt->raw = 0;
		return NEW_ORIGIN;
	}
	if (step->possible && is_within_reach(step, doubt->sound_ns)) {
		doubt->raw = 0;
		return SOUND;
	}
	doubt->raw = step->raw;
	return UNSOUND;
}

static struct step step_of(const struct ibs_end *end, enum ibs_counter counter)
{
	const struct ibs_reading *reading = &end->reading;
	const struct ibs_meter *meter = &end->meter;
	bool traffic = counter < IBS_FIRST_ERROR;
	int64_t last_ns = traffic ? meter->traffic_ns : meter->errors_ns;

	return (struct step){
		.last = meter->tallies[counter].last_raw,
		.raw = reading->raw[counter],
		.last_ns = meter->timed & IBS_BIT(counter) ? last_ns : 0,
		.now_ns = traffic ? reading->traffic_ns : reading->errors_ns,
		.possible =
			ibs_counter_possible(counter, reading->raw[counter]),
		/*
		 * An error or a tick takes at least the time of a bit. Traffic
		 * that is too fast raises nothing, and only loses its rate.
		 */
		.most_per_s = traffic ? INFINITY : IBS_FASTEST_LINK_BPS,
	};
}

static bool is_sound(struct ibs_end *end, enum ibs_counter counter)
{
	struct step step = step_of(end, counter);
	struct ibs_doubt doubt =
		end->doubts ? end->doubts[counter] : (struct ibs_doubt){ 0 };
	enum credence credence = judge_step(&doubt, &step);

	if (credence == NEW_ORIGIN)
		end->meter.tallies[counter].last_raw = step.raw;
	if (credence == UNSOUND && !end->doubts)
		end->doubts = calloc(IBS_COUNTER_COUNT, sizeof(*end->doubts));
	if (end->doubts)
		end->doubts[counter] = doubt;
	return credence == SOUND;
}

/* A quick test that nearly all readings pass. The absent counters take part. */
static bool is_beyond_doubt(const struct ibs_end *end)
{
	const uint64_t *raw = end->reading.raw;
	uint64_t values = 0, rises = 0;

	for (int i = 0; i < IBS_COUNTER_COUNT; i++)
		values |= raw[i];
	for (int i = IBS_FIRST_ERROR; i < IBS_COUNTER_COUNT; i++)
		rises |= raw[i] - end->meter.tallies[i].last_raw;
	return !end->doubts && ibs_counter_possible(IBS_FIRST_ERROR, values) &&
	       rises <= (uint64_t)(IBS_FASTEST_LINK_BPS * SLACK_S);
}

uint32_t ibs_doubt_reading(struct ibs_end *end)
{
	if (is_beyond_doubt(end))
		return 0;

	uint32_t comparable = ibs_end_comparable(end), unsound = 0;

	for (uint32_t left = end->reading.present; left; left &= left - 1) {
		int counter = __builtin_ctz(left);
		uint64_t raw = end->reading.raw[counter];
		bool sound = ibs_counter_possible(counter, raw);

		/* Most counters do not move, and need no second look. */
		if (comparable & IBS_BIT(counter) &&
		    (end->doubts ||
		     raw != end->meter.tallies[counter].last_raw))
			sound = is_sound(end, counter);
		unsound |= (uint32_t)!sound << counter;
	}
	return unsound;
}
