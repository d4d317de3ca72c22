/* Lines of "ID HOSTLIST", from a file or from Slurm. See docs/jobs.md. */
#ifndef IBS_JOBS_JOB_TEXT_H
#define IBS_JOBS_JOB_TEXT_H

#include <stddef.h>

#include "model/job_list.h"

#define IBS_MAX_JOB_TEXT_MIB 16
#define IBS_MAX_BAD_LINES_NAMED 10

enum ibs_job_text {
	IBS_JOBS_FILE,	   /* as people save it, with comments */
	IBS_SQUEUE_OUTPUT, /* its lines may be of any length */
	IBS_SINFO_OUTPUT,  /* a node that goes by its host's name is left out */
};

struct ibs_bad_lines {
	unsigned count;
	uint64_t print; /* of their text, wherever in the file they are */
	struct ibs_error named[IBS_MAX_BAD_LINES_NAMED];
};

/*
 * Fills and sorts the empty @list, and leaves it empty on failure. A bad line
 * is no failure: it is noted in @bad, and its whole job is left out. Messages
 * call the text @name.
 */
int ibs_job_text_parse(enum ibs_job_text form, const char *name,
		       const void *bytes, size_t size,
		       struct ibs_job_list *list, struct ibs_bad_lines *bad,
		       struct ibs_error *err);

#endif
