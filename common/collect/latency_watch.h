/* Keeps ibsweep-probe running, and takes in its news. It waits for nothing. */
#ifndef IBS_COLLECT_LATENCY_WATCH_H
#define IBS_COLLECT_LATENCY_WATCH_H

#include "model/latency.h"
#include "source/child.h"

/* Zero-initialise. */
struct ibs_latency_watch {
	const struct ibs_context *context; /* NULL: latency is not asked for */
	struct ibs_child child;
	off_t offset; /* of the first line that has not been read */
	int64_t heard_ns, start_ns, pause_ns;
	struct ibs_latch failure;
};

/* Checks the peers, but starts nothing. */
int ibs_latency_watch_open(struct ibs_latency_watch *self,
			   const struct ibs_context *context,
			   struct ibs_error *err);

void ibs_latency_watch_read(struct ibs_latency_watch *self,
			    struct ibs_latency *latency);

void ibs_latency_watch_close(struct ibs_latency_watch *self);

#endif
