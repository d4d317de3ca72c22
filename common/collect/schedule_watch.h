/* Keeps the list of running jobs up with Slurm, or with the jobs file. */
#ifndef IBS_COLLECT_SCHEDULE_WATCH_H
#define IBS_COLLECT_SCHEDULE_WATCH_H

#include <sys/stat.h>

#include "model/jobs.h"
#include "source/child.h"

/* One of Slurm's commands, which is run again and again. */
struct ibs_slurm_query {
	struct ibs_child child;
	int64_t due_ns;
	bool tried; /* it has ended once, well or not */
	struct ibs_error failure;
};

struct ibs_schedule_watch {
	const struct ibs_context *context; /* NULL: no jobs were asked for */
	struct ibs_schedule schedule;
	bool has_list;
	int64_t failing_ns; /* since when none can be had, or 0 */
	uint64_t bad_print; /* of the bad lines that were last named */

	struct ibs_slurm_query squeue, sinfo;
	bool sinfo_told; /* its failure has been logged */

	struct stat stamp;
	bool retry;  /* the file is not in force, and may be without a change */
	bool waited; /* for it to be written whole, which is done only once */
};

/* Reads the jobs file, if there is one. Starts no process. */
int ibs_schedule_watch_open(struct ibs_schedule_watch *watch,
			    const struct ibs_context *context,
			    struct ibs_error *err);

/* Takes what is new and starts what is due. It waits for nothing. */
void ibs_schedule_watch_poll(struct ibs_schedule_watch *watch);

/* The same, but only for Slurm: a file is looked at once in a sweep. */
void ibs_schedule_watch_ask(struct ibs_schedule_watch *watch);

/* Waits for Slurm's first answer or failure. Returns 0 or -ECANCELED. */
int ibs_schedule_watch_await(struct ibs_schedule_watch *watch);

/* Accepts one that is all zero. */
void ibs_schedule_watch_close(struct ibs_schedule_watch *watch);

#endif
