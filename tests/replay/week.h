/*
 * A simulated week: what happens when, and what a monitor must make of it. All
 * of it is planned before the product runs, so none of it can depend on what
 * the product says. Times are seconds from the start.
 */
#ifndef REPLAY_WEEK_H
#define REPLAY_WEEK_H

#include "base/array.h"
#include "ibsweep.h"
#include "site.h"

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY 86400.0

/* A line for the fake, or "agent start|stop|kill|pace SECONDS". */
struct step {
	double at;
	unsigned episode, order;
	char line[112];
};

enum role {
	FAULT,	 /* must be found; from a warning up, must page once */
	REBOOT,	 /* may page once, and not at all with a reboot grace */
	SUMMARY, /* the one notification that counts those held back */
	MUTED,	 /* must not page */
};

/* Something injected that may show in findings, and the limits on that. */
struct fault {
	const char *name;
	unsigned episode;
	enum role role;
	bool at[PLACE_COUNT];

	/* Kinds, with spaces between: what it is, and may look like on the way.
	 */
	const char *kinds, *also;
	enum ibs_severity severity, worst;
	bool worked_on; /* so its link may also be found down or flapping */

	double begins, found_by, paged_by;
	double lasts_until; /* work on it starts then, or it ends by itself */
	double gone_by, closed_by; /* its findings; its alarm */
	double muted_from, muted_until;
	uint32_t gap_count; /* of the week, when it was planned */
};

struct period {
	double from, until;
};

struct periods {
	struct period *items;
	uint32_t count, capacity;
};

struct week {
	unsigned seed;
	double length;
	struct site site;
	struct step *steps; /* in the order of time */
	struct fault *faults;
	uint32_t step_count, step_capacity, fault_count, fault_capacity;
	unsigned episode_count;
	struct periods gaps; /* the agent is stopped, or cut off */
	struct periods losses;
};

/* planner.c */
void week_plan(struct week *planned, unsigned seed, double days);

/* week.c */
void week_release(struct week *week);
bool periods_touch(const struct periods *periods, double from, double until);
/* For how long the agent could have seen @fault by @until. */
double watched_until(const struct week *week, const struct fault *fault,
		     double until);
/* When the agent has watched for @seconds since @from. */
double watched_for(const struct week *week, double from, double seconds);
/* When it last looked before @time, at the earliest. */
double last_look(const struct week *week, double time);

struct clock_text {
	char text[24];
};

/* "day 2 03:04:05" */
struct clock_text clock_text(double time);

/* Adds an item to a growing array, and gives its address. */
#define APPEND(items, count, capacity)                                       \
	(ibs_array_reserve(items, capacity, (count) + 1) ? out_of_memory() : \
							   (void)0,          \
	 &(items)[(count)++])

_Noreturn void out_of_memory(void);

#endif
