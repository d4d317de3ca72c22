/*
 * The questions of one sweep, each a job for the scheduler. They write what
 * they learn into its fabric, and return what ibs_scheduler_run() does.
 */
#ifndef IBS_PROBES_PROBE_H
#define IBS_PROBES_PROBE_H

#include "source/mad/scheduler.h"

/* Reads the main counters into each end's reading; finds who is silent. */
int ibs_probe_counters(struct ibs_scheduler *scheduler);

/* Clears the counters that ibs_counters_to_clear() names; sets the reading. */
int ibs_probe_clear(struct ibs_scheduler *scheduler);

/* The narrow error and wait counters of @meter that near their limit. */
uint32_t ibs_counters_to_clear(const struct ibs_meter *meter);

/* Reads the further counters of this sweep's share of the ports. */
int ibs_probe_details(struct ibs_scheduler *scheduler);

/* Reads our own port, which needs no route; -ENODEV if it gives no answer. */
int ibs_probe_local(struct ibs_scheduler *scheduler);

/* Has the next ibs_probe_links() read @port, and its peer. */
void ibs_probe_suspect(struct ibs_fabric *fabric, uint32_t port);

/* Reads the link of each suspect, and of a rotating share of all ports. */
int ibs_probe_links(struct ibs_scheduler *scheduler);

/* Asks each doubted target for its GUID: the right one ends the doubt. */
int ibs_probe_identities(struct ibs_scheduler *scheduler);

/* Lists the targets that claim to be subnet managers, as not yet answered. */
void ibs_probe_list_managers(struct ibs_fabric *fabric);

/* Does that, and reads the state of each. */
int ibs_probe_managers(struct ibs_scheduler *scheduler);

/* Whether @target answered in this sweep, and is who we take it for. */
static inline bool ibs_target_trusted(const struct ibs_target *target)
{
	return target->reach == IBS_ANSWERS && !target->guid_unverified;
}

/* Runs @job over all of those. */
static inline int ibs_probe_trusted(struct ibs_scheduler *scheduler,
				    const struct ibs_job *job)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_scheduler_begin(scheduler, job);
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (ibs_target_trusted(&fabric->targets[i]))
			ibs_scheduler_add(scheduler, &fabric->targets[i]);
	return ibs_scheduler_run(scheduler);
}

#endif
