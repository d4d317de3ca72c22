/* Asks Slurm's own commands, each in a child process. */
#ifndef IBS_JOBS_SLURM_H
#define IBS_JOBS_SLURM_H

#include "source/child.h"
#include "source/jobs/job_text.h"

/* @form is IBS_SQUEUE_OUTPUT for the jobs, or IBS_SINFO_OUTPUT for aliases. */
int ibs_slurm_start(struct ibs_child *child, enum ibs_job_text form,
		    struct ibs_error *err);

/* Gives -EAGAIN while it runs. The rest is as for ibs_job_text_parse(). */
int ibs_slurm_collect(struct ibs_child *child, enum ibs_job_text form,
		      struct ibs_job_list *list, struct ibs_bad_lines *bad,
		      struct ibs_error *err);

#endif
