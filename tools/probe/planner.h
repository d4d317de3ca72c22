/*
 * Reads the peers file and makes plans, on a thread of its own: neither a file
 * server nor a name server may hold up a reply.
 */
#ifndef IBS_PROBE_PLANNER_H
#define IBS_PROBE_PLANNER_H

#include <pthread.h>
#include <sys/stat.h>

#include "model/options.h"
#include "plan.h"

/* Zero-initialise. It lasts as long as the process. */
struct ibs_planner {
	const struct ibs_options *options;

	pthread_mutex_t lock; /* for this paragraph */
	pthread_cond_t asked;
	struct ibs_locals locals;
	bool locals_changed;
	struct ibs_peer_plan *ready;
	struct ibs_error warnings[4];
	unsigned warning_count;

	/* The thread's own. */
	struct ibs_peers peers;
	struct stat stamp;
	bool has_peers, has_tried, unread;
	struct ibs_peer_plan *previous;
	int64_t renew_ns;
	struct ibs_latch names_trouble;
};

int ibs_planner_start(struct ibs_planner *self,
		      const struct ibs_options *options,
		      const struct ibs_locals *locals, struct ibs_error *err);

/* Asks for a plan, unless these are the addresses that it had. */
void ibs_planner_set_locals(struct ibs_planner *self,
			    const struct ibs_locals *locals);

/* Logs its warnings, and gives a new plan for the caller to free, or NULL. */
struct ibs_peer_plan *ibs_planner_take(struct ibs_planner *self,
				       const struct ibs_hooks *hooks);

#endif
