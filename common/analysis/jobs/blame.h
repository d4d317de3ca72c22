/* Which job fills a congested port, and which jobs suffer from that. */
#ifndef IBS_JOBS_BLAME_H
#define IBS_JOBS_BLAME_H

#include "analysis/findings/message.h"
#include "analysis/jobs/placement.h"

struct ibs_blame {
	/* "; job 12 feeds it, and job 13 may be held back", or "". */
	struct ibs_phrase clause;
	bool singled_out; /* the counters leave only one job that can feed it */
};

/* For the full switch port @egress. @placement may be NULL. */
struct ibs_blame ibs_blame_jobs(const struct ibs_placement *placement,
				uint32_t egress);

#endif
