#include "script.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "../fake/fake.h"

#define SPARE_SWEEPS 5

/* Between two episodes at one place, so that each page has one cause. */
#define QUIET_S (2 * MINUTE)

struct reservation {
	unsigned what, episode;
	struct period period;
};

struct week *week;

static struct reservation *reservations;
static uint32_t reservation_count, reservation_capacity;
static const struct scenario *current;
static bool fits;

void script_begin(struct week *planned)
{
	week = planned;
	reservation_count = 0;
}

bool script_try(const struct scenario *scenario, double time)
{
	struct week before = *week;
	uint32_t reserved = reservation_count;

	current = scenario;
	fits = true;
	week->episode_count++;
	scenario->plan(time);
	if (fits)
		return true;
	week->episode_count = before.episode_count;
	week->step_count = before.step_count;
	week->fault_count = before.fault_count;
	week->gaps.count = before.gaps.count;
	week->losses.count = before.losses.count;
	reservation_count = reserved;
	return false;
}

void script_end(void)
{
	free(reservations);
	reservations = NULL;
	reservation_capacity = 0;
	week = NULL;
}

void at(double time, const char *format, ...)
{
	struct step *step =
		APPEND(week->steps, week->step_count, week->step_capacity);
	va_list args;

	*step = (struct step){ time, week->episode_count, week->step_count };
	va_start(args, format);

	int length = vsnprintf(step->line, sizeof(step->line), format, args);

	va_end(args);
	if (length >= (int)sizeof(step->line))
		die("a step is too long");
}

bool is_free(unsigned what, double from, double until)
{
	for (uint32_t i = 0; i < reservation_count; i++) {
		const struct reservation *other = &reservations[i];

		if (other->what == what &&
		    other->episode != week->episode_count &&
		    other->period.from < until + QUIET_S &&
		    from < other->period.until + QUIET_S)
			return false;
	}
	return true;
}

void require(bool condition)
{
	fits &= condition;
}

void reserve(unsigned what, double from, double until)
{
	require(fits && until + QUIET_S < week->length &&
		is_free(what, from, until));
	*APPEND(reservations, reservation_count, reservation_capacity) =
		(struct reservation){ what,
				      week->episode_count,
				      { from, until } };
}

void add_period(struct periods *periods, double from, double until)
{
	*APPEND(periods->items, periods->count, periods->capacity) =
		(struct period){ from, until };
}

double in_a_gap(double from, double until)
{
	for (uint32_t i = 0; i < week->gaps.count; i++) {
		const struct period *gap = &week->gaps.items[i];

		if (gap->from > from && gap->from < until)
			return between(gap->from, gap->until);
	}
	return from;
}

/* While MADs are lost, so are some of the sweeps' readings. */
static double deadline(double from, double seconds, unsigned sweeps)
{
	double sweeps_s = (sweeps + SPARE_SWEEPS) * week->site.interval_s;
	double time = watched_for(week, from, seconds + sweeps_s);

	return periods_touch(&week->losses, from, time) ?
		       watched_for(week, time, sweeps_s) :
		       time;
}

struct fault *expect(double time, unsigned place, const char *kinds,
		     enum ibs_severity severity)
{
	struct fault *fault =
		APPEND(week->faults, week->fault_count, week->fault_capacity);

	*fault = (struct fault){ .name = current->name,
				 .episode = week->episode_count,
				 .kinds = kinds,
				 .also = "",
				 .severity = severity,
				 .worst = severity,
				 .begins = time,
				 .lasts_until = time,
				 .gap_count = week->gaps.count };
	fault->at[place] = true;
	within(fault, 0, 0);
	return fault;
}

void within(struct fault *fault, double seconds, unsigned sweeps)
{
	fault->found_by = fault->paged_by =
		deadline(fault->begins, seconds, sweeps);
}

void page_may_wait(struct fault *fault, double seconds)
{
	fault->paged_by = watched_for(week, fault->paged_by, seconds);
}

void allow_for_full_counter(struct fault *fault, const char *kinds)
{
	if (periods_touch(&week->gaps, fault->begins, fault->found_by))
		fault->kinds = kinds;
}

double outlast(struct fault *fault)
{
	double time = fault->paged_by + between(2 * MINUTE, 30 * MINUTE);

	fault->lasts_until = one_in(2) ? in_a_gap(time, time + HOUR) : time;
	return fault->lasts_until;
}

void cured(struct fault *fault, double time, double lingers_s)
{
	/* A window is kept in slices, so it may be a little longer. */
	fault->gone_by = deadline(time, 1.25 * lingers_s + HOLD_S, 0);
	fault->closed_by = watched_for(week, fault->gone_by, ALARM_LINGER_S);
	for (unsigned place = 0; place < WHOLE_FABRIC; place++)
		if (fault->at[place])
			reserve_for(fault, place);
}

void reserve_for(const struct fault *fault, unsigned what)
{
	reserve(what, fault->begins, fault->closed_by);
}
