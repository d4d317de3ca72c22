/*
 * A probe asks the fabric one kind of question, and writes what it learns into
 * the scheduler's fabric or into its own side table. table.c lists them.
 */
#ifndef IBS_PROBES_PROBE_H
#define IBS_PROBES_PROBE_H

#include "source/mad/scheduler.h"

enum ibs_pace {
	IBS_EVERY_SWEEP,
	/* These two go by turns.h, and resume where the last sweep stopped. */
	IBS_IN_SHARES,	/* one share of the ports in each sweep */
	IBS_BACKGROUND, /* as far as time and the budget of MADs allow */
};

/* Counters leave the rest of the time, so that links are still checked. */
#define IBS_COUNTERS_TIME_SHARE 0.8

/* What a background probe has for one sweep. */
struct ibs_allowance {
	uint32_t mads;
	double seconds;	  /* since the last sweep */
	int64_t began_ns; /* this sweep */
};

struct ibs_probe {
	const char *name;
	enum ibs_pace pace;
	bool (*enabled)(const struct ibs_options *options); /* NULL: always */
	/* It must end within this part of the sweep's time; 0: all of it. */
	double time_share;
	bool may_set; /* it alone may send a Set */
	bool after_ledger;

	/* For IBS_EVERY_SWEEP. Returns what ibs_scheduler_run() does. */
	int (*run)(struct ibs_scheduler *scheduler);

	/* For the other paces; in the background, either of these. */
	const struct ibs_turn_job *turns;
	int (*run_share)(struct ibs_scheduler *scheduler,
			 struct ibs_side_table *table,
			 struct ibs_allowance allowance);
	struct ibs_side_layout side;
	size_t full_detail_bytes; /* that follow a port's entry */
};

/* In the order in which they run, and then NULL. */
extern const struct ibs_probe *const ibs_probes[];

static inline bool ibs_probe_enabled(const struct ibs_probe *probe,
				     const struct ibs_options *options)
{
	return !probe->enabled || probe->enabled(options);
}

/* Whether @target answered in this sweep, and is who we take it for. */
static inline bool ibs_target_trusted(const struct ibs_target *target)
{
	return target->reach == IBS_ANSWERS && !target->guid_unverified;
}

/* Trusted, with no sign that another device answers at its LID. */
static inline bool ibs_target_owns_lid(const struct ibs_target *target)
{
	return ibs_target_trusted(target) && target->same_lid == IBS_NONE &&
	       !target->displaced;
}

#endif
