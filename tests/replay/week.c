#include "week.h"

#include <stdio.h>
#include <stdlib.h>

#include "../fake/fake.h"

void out_of_memory(void)
{
	die("out of memory");
}

void week_release(struct week *week)
{
	free(week->steps);
	free(week->faults);
	free(week->gaps.items);
	free(week->losses.items);
}

bool periods_touch(const struct periods *periods, double from, double until)
{
	for (uint32_t i = 0; i < periods->count; i++)
		if (periods->items[i].from < until &&
		    from < periods->items[i].until)
			return true;
	return false;
}

/* Moves @time past the gaps that it is in, and gives the next gap's start. */
static double skip_gaps(const struct periods *gaps, double *time)
{
	double next = INFINITY;

	for (uint32_t i = 0; i < gaps->count; i++) {
		const struct period *gap = &gaps->items[i];

		if (gap->from > *time) {
			next = fmin(next, gap->from);
		} else if (gap->until > *time) {
			*time = gap->until;
			return skip_gaps(gaps, time);
		}
	}
	return next;
}

double watched_until(const struct week *week, const struct fault *fault,
		     double until)
{
	/* The gap that a fault makes does not hide it, nor does a later one. */
	struct periods gaps = { week->gaps.items, fault->gap_count };
	double from = fault->begins, watched = 0;

	while (from < until) {
		double next = fmin(skip_gaps(&gaps, &from), until);

		watched += fmax(next - from, 0);
		from = fmax(from, next);
	}
	return watched;
}

double watched_for(const struct week *week, double from, double seconds)
{
	for (;;) {
		double next = skip_gaps(&week->gaps, &from);

		if (from + seconds < next)
			return from + seconds;
		seconds -= next - from;
		from = next;
	}
}

double last_look(const struct week *week, double time)
{
	double from = time - week->site.interval_s;

	for (uint32_t i = 0; i < week->gaps.count; i++)
		if (week->gaps.items[i].from < from &&
		    from < week->gaps.items[i].until)
			return last_look(week, week->gaps.items[i].from);
	return from;
}

struct clock_text clock_text(double time)
{
	unsigned seconds = (unsigned)time;
	struct clock_text result;

	snprintf(result.text, sizeof(result.text), "day %u %02u:%02u:%02u",
		 seconds / 86400 + 1, seconds / 3600 % 24, seconds / 60 % 60,
		 seconds % 60);
	return result;
}
