/* The jobs' part in a sweep: before the judge, and after. */
#ifndef IBS_COLLECT_JOB_STAGE_H
#define IBS_COLLECT_JOB_STAGE_H

#include "analysis/jobs/mentions.h"
#include "collect/schedule_watch.h"
#include "model/report.h"

/* Zero-initialise. Without a source of jobs it does nothing. */
struct ibs_job_stage {
	struct ibs_schedule_watch watch;
	struct ibs_placement placement;
	struct ibs_mentions mentions;
	struct ibs_index told; /* the names that were logged as unmapped */
	bool nameless_told;
};

int ibs_job_stage_open(struct ibs_job_stage *self,
		       const struct ibs_context *context,
		       struct ibs_error *err);

/* Places and measures the jobs, and adds them to @facts. 0 or -ENOMEM. */
int ibs_job_stage_place(struct ibs_job_stage *self, struct ibs_facts *facts);

/* Adds them to @report and to its findings. Returns 0 or -ENOMEM. */
int ibs_job_stage_publish(struct ibs_job_stage *self,
			  const struct ibs_facts *facts,
			  struct ibs_report *report);

void ibs_job_stage_release(struct ibs_job_stage *self);

#endif
