#include "account.h"

#include <stdio.h>
#include <string.h>

#include "figures.h"

static void tell_entry(const struct entry *entry)
{
	static const char *const types[] = {
		[FINDING] = "finding",	  [EVENT] = "event",
		[PAGE] = "PAGE",	  [ALL_CLEAR] = "ALL CLEAR",
		[SECOND_RAISE] = "event", [FALLEN_TOTAL] = "total",
		[ODD_ALARM] = "alarm",
	};

	printf("%s", types[entry->type]);
	if (entry->type != FALLEN_TOTAL)
		printf(" %s %s", entry->series.kind,
		       ibs_severity_name(entry->series.severity));
	if (entry->type == FINDING && !isinf(entry->until))
		printf(" until %s", clock_text(entry->until).text);
	printf(": %s", entry->message);
}

void tell_offence(const struct week *week, enum offence offence, double time,
		  const struct fault *fault, const struct entry *entry)
{
	printf("seed %u, %s: %s", week->seed, clock_text(time).text,
	       offence_names[offence]);
	if (fault)
		printf("; episode %u (%s)", fault->episode, fault->name);
	if (entry) {
		printf("; ");
		tell_entry(entry);
	}
	putchar('\n');
}

static bool concerns(const struct step *step, const struct fault *fault)
{
	return !fault || step->episode == fault->episode ||
	       !strncmp(step->line, "agent ", strlen("agent "));
}

static void tell_steps(const struct week *week, uint32_t *next,
		       struct period period, const struct fault *fault)
{
	for (; *next < week->step_count; ++*next) {
		const struct step *step = &week->steps[*next];

		if (step->at > period.until)
			break;
		if (step->at >= period.from && concerns(step, fault))
			printf("  %s  > [%u] %s\n", clock_text(step->at).text,
			       step->episode, step->line);
	}
}

void tell_period(const struct week *week, const struct diary *diary,
		 struct period period, const struct fault *fault)
{
	uint32_t next = 0;

	printf("  sweeps %.0f s apart%s; %s\n", week->site.interval_s,
	       periods_touch(&week->losses, period.from, period.until) ?
		       ", with MAD loss" :
		       "",
	       site_options(&week->site));
	for (uint32_t i = 0; i < diary->count; i++) {
		const struct entry *entry = &diary->entries[i];
		unsigned place = entry->series.place;

		if (entry->time < period.from || entry->time > period.until ||
		    (entry->type == EVENT &&
		     !only_happens(entry->series.kind)) ||
		    (fault && !fault->at[place] && place != WHOLE_FABRIC))
			continue;
		tell_steps(week, &next,
			   (struct period){ period.from, entry->time }, fault);
		printf("  %s  ", clock_text(entry->time).text);
		tell_entry(entry);
		putchar('\n');
	}
	tell_steps(week, &next, period, fault);
}
