/* Runs one probe of the table at its pace. */
#ifndef IBS_PROBES_RUNNER_H
#define IBS_PROBES_RUNNER_H

#include "source/probes/probe.h"

/* Shared by all background probes. The command runs only for a short time. */
#define IBS_BACKGROUND_MADS_PER_S 500
#define IBS_COMMAND_MADS_PER_S 2000

/* Zero-initialise. */
struct ibs_budget {
	double mads, seconds; /* the latter since it was filled before */
	int64_t filled_ns;
};

/* Gives a fabric that has no graph yet the side tables of the enabled probes.
 */
void ibs_probes_attach(struct ibs_fabric *fabric,
		       const struct ibs_options *options);

/* Comes before the first probe of each sweep. */
void ibs_probes_begin(struct ibs_scheduler *scheduler,
		      struct ibs_budget *budget);

/* @row points into ibs_probes. Returns what ibs_scheduler_run() does. */
int ibs_probe_run(struct ibs_scheduler *scheduler, struct ibs_budget *budget,
		  const struct ibs_probe *const *row);

#endif
