/* Gives each finding the jobs that it bears on. */
#ifndef IBS_JOBS_MENTIONS_H
#define IBS_JOBS_MENTIONS_H

#include "analysis/jobs/placement.h"

/* The text that the findings point to. Zero-initialise, and free it. */
struct ibs_mentions {
	char *text;
	uint32_t capacity;
};

/*
 * Sets the jobs of the @findings, and each job's count of findings. With no
 * @placement, or after -ENOMEM, no finding has any.
 */
int ibs_mention_jobs(struct ibs_mentions *mentions,
		     struct ibs_placement *placement,
		     const struct ibs_finding_list *findings);

#endif
