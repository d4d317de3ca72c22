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

/* Whether jobs may send out of @egress to something that runs no job. */
bool ibs_may_lead_out_of_jobs(const struct ibs_placement *placement,
			      uint32_t egress);

/*
 * What @job sends beyond what it receives, which must leave it, if any of that
 * can take such an @egress. 0 if not, or if it is unknown.
 */
double ibs_job_surplus_bps(const struct ibs_placement *placement, uint32_t job,
			   uint32_t egress);

/* What the cards of no job are known to send, such as those of storage. */
double ibs_jobless_supply_bps(const struct ibs_placement *placement);

#endif
