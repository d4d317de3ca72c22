#include "figures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../fake/fake.h"

const char *const offence_names[OFFENCE_COUNT] = {
	[MISSED] = "missed faults",
	[FALSE_PAGE] = "false pages",
	[REPEATED_PAGE] = "repeated pages",
	[FALSE_FINDING] = "false findings",
	[NEVER_CLEARED] = "never cleared",
	[CLEARED_EARLY] = "cleared too early",
	[RAISED_TWICE] = "raised twice",
	[TOTAL_FELL] = "totals that fell",
	[ALARM_DIFFERS] = "ib_alarm differs",
};

static struct row *row_of(struct figures *figures, const char *name)
{
	for (struct row *row = figures->rows;
	     row < figures->rows + MAX_ROWS - 1; row++) {
		if (!row->name)
			row->name = name;
		if (!strcmp(row->name, name))
			return row;
	}
	die("too many scenarios: raise MAX_ROWS");
}

static double delay_of(const struct week *week, const struct fault *fault,
		       double time)
{
	return fault->role == FAULT && !isinf(time) ?
		       watched_until(week, fault, time) :
		       NAN;
}

void result_take_samples(struct result *result, const struct week *week,
			 const struct outcome *outcomes)
{
	if (week->fault_count > MAX_SAMPLES)
		die("too many faults: raise MAX_SAMPLES");
	result->count = week->fault_count;
	for (uint32_t i = 0; i < week->fault_count; i++) {
		const struct fault *fault = &week->faults[i];

		result->samples[i] = (struct sample){
			.name = fault->name,
			.is_fault = fault->role == FAULT,
			.pages = outcomes[i].pages,
			.escalations = outcomes[i].escalations,
			.found_s = delay_of(week, fault, outcomes[i].found),
			.paged_s = delay_of(week, fault, outcomes[i].paged),
		};
	}
}

static void add_delay(struct delays *delays, double seconds)
{
	if (!isnan(seconds))
		*APPEND(delays->seconds, delays->count, delays->capacity) =
			seconds;
}

void figures_add(struct figures *figures, const struct result *result)
{
	unsigned faults = 0;

	for (unsigned i = 0; i < result->count; i++) {
		const struct sample *sample = &result->samples[i];
		struct row *row = row_of(figures, sample->name);

		faults += sample->is_fault;
		row->count++;
		row->pages += sample->pages;
		row->escalations += sample->escalations;
		add_delay(&row->found, sample->found_s);
		add_delay(&row->paged, sample->paged_s);
	}
	for (int i = 0; i < OFFENCE_COUNT; i++)
		figures->offences[i] += result->offences[i];
	figures->sweeps += result->sweeps;
	figures->faults += faults;
	if (!figures->weeks++ || faults < figures->fewest_faults)
		figures->fewest_faults = faults;
}

unsigned figures_offences(const struct figures *figures)
{
	unsigned sum = 0;

	for (int i = 0; i < OFFENCE_COUNT; i++)
		sum += figures->offences[i];
	return sum;
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void print_delays(struct delays *delays)
{
	if (!delays->count) {
		printf(" %15s |", "");
		return;
	}
	qsort(delays->seconds, delays->count, sizeof(double), ascending);
	printf(" %6.0f / %6.0f |", delays->seconds[delays->count / 2],
	       delays->seconds[delays->count - 1]);
}

void figures_print(struct figures *figures)
{
	printf("| %-26s | Injected | Pages | Escalations | %15s | %15s |\n"
	       "|---|--:|--:|--:|--:|--:|\n",
	       "Scenario", "Found, s", "Paged, s");
	for (struct row *row = figures->rows; row->name; row++) {
		printf("| %-26s | %8u | %5u | %11u |", row->name, row->count,
		       row->pages, row->escalations);
		print_delays(&row->found);
		print_delays(&row->paged);
		putchar('\n');
	}
	printf("\nTimes are the median and the worst.\n"
	       "%u seeds, %lu sweeps, %u faults, at least %u in each seed\n",
	       figures->weeks, figures->sweeps, figures->faults,
	       figures->fewest_faults);
	for (int i = 0; i < OFFENCE_COUNT; i++)
		printf("%-18s %u\n", offence_names[i], figures->offences[i]);
}

void figures_release(struct figures *figures)
{
	for (struct row *row = figures->rows; row->name; row++) {
		free(row->found.seconds);
		free(row->paged.seconds);
	}
}
