/* One pass over a fabric: the order of its questions, and what each prompts. */
#ifndef IBS_COLLECT_SWEEP_H
#define IBS_COLLECT_SWEEP_H

#include "model/report.h"
#include "source/mad/scheduler.h"

/*
 * Reads the scheduler's fabric by @deadline_ns and brings its ledger up to
 * date. With the window closed, or if its transport dies, it finds everything
 * silent. Returns 0 or -ECANCELED.
 */
int ibs_fabric_sweep(struct ibs_scheduler *scheduler, int64_t deadline_ns,
		     struct ibs_effort *effort);

#endif
