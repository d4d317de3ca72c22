/* The running jobs, as one sweep saw them in the fabric. */
#ifndef IBS_MODEL_JOBS_H
#define IBS_MODEL_JOBS_H

#include <stdbool.h>

#include "model/job_list.h"

/* Room for the IDs that one finding lists. */
#define IBS_FINDING_JOBS_SIZE 1024

/* Rates and ratios are NAN where they are unknown. */
struct ibs_job {
	const char *id;
	uint32_t hosts;
	uint32_t unmapped; /* of those, the ones with no known card */
	uint32_t shared;   /* and the ones that another job runs on too */
	uint32_t leaves, findings;
	double xmit_bps, rcv_bps; /* of its mapped hosts, whoever sends it */
	double stall_max;
};

/* What the scheduler last said. */
struct ibs_schedule {
	struct ibs_job_list jobs;
	/* Rows of Slurm's name for a node, as the ID, and its host's name. */
	struct ibs_job_list aliases;
	uint32_t version; /* of the two */
	bool known;	  /* if not, there may be jobs all the same */
	int64_t listed_ns;
	struct ibs_error trouble; /* of the latest attempt, or "" */
};

struct ibs_jobs {
	struct ibs_job *items; /* in the order of their IDs */
	uint32_t count;
	uint32_t hosts_unmapped; /* each name counts once */
};

#endif
