/* A line on standard error for a task that takes long. */
#ifndef IBS_PROGRESS_H
#define IBS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Zero-initialise. */
struct ibs_progress {
	const char *task; /* NULL: there is none */
	double done;	  /* the most so far, from 0 to 1; NAN: unknown */
	int64_t begun_ns, advanced_ns, due_ns;
	bool shown;
};

void ibs_progress_begin(struct ibs_progress *progress, const char *task);
void ibs_progress_reach(struct ibs_progress *progress, double done);

/* Shows it if that is due: after a second, and in a log every ten. */
void ibs_progress_tick(struct ibs_progress *progress);

/* Makes room for another line. */
void ibs_progress_wipe(struct ibs_progress *progress);
void ibs_progress_end(struct ibs_progress *progress);

#endif
