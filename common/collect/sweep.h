/* One pass over a fabric: its probes, and then its ledger. */
#ifndef IBS_COLLECT_SWEEP_H
#define IBS_COLLECT_SWEEP_H

#include "model/facts.h"
#include "source/probes/runner.h"

struct ibs_sweeper {
	struct ibs_scheduler scheduler;
	struct ibs_budget budget;
};

/*
 * Reads the scheduler's fabric by @deadline_ns. With the window closed, or if
 * its transport dies, it finds everything silent. Sets *@rediscover to a reason
 * for a discovery, or to NULL. Returns 0 or -ECANCELED.
 */
int ibs_fabric_sweep(struct ibs_sweeper *self, int64_t deadline_ns,
		     struct ibs_effort *effort, const char **rediscover);

#endif
