/* What the counters say of each job. */
#ifndef IBS_JOBS_JOB_LOAD_H
#define IBS_JOBS_JOB_LOAD_H

#include "analysis/jobs/placement.h"

/* Sets the rates and the stall of each job, after the ledger. */
void ibs_jobs_measure(struct ibs_placement *placement);

/*
 * The most that @job can be sending out of the switch port @egress: all that
 * its cards on the near side send. NAN if that is unknown.
 */
double ibs_job_supply_bps(const struct ibs_placement *placement, uint32_t job,
			  uint32_t egress);

#endif
