/*
 * Runs a probe that need not finish within a sweep. Each port and node gets
 * turns of one or more requests, sent one after the other. Turns are given out
 * in shares. A target gets its next share when it has finished the last, and
 * those that are behind go first. The place in a turn outlasts sweeps and
 * discoveries.
 */
#ifndef IBS_PROBES_TURNS_H
#define IBS_PROBES_TURNS_H

#include "source/probes/probe.h"

/* The port or node that a probe is asked about. */
struct ibs_visit {
	const struct ibs_options *options;
	const struct ibs_fabric *fabric;
	const struct ibs_side_table *table;
	struct ibs_target *target;
	uint32_t port;	/* IBS_NONE: the target's node */
	void *entry;	/* in the probe's side table */
	uint16_t *step; /* from 0, and one more after each reply */
	uint32_t share; /* counts this port's or node's, from 0 */
	int64_t now_ns; /* when this sweep came to the probe */
};

struct ibs_turn_job {
	uint8_t attempts, strikes; /* as in struct ibs_job */
	/* Whether it gets a turn in the share that begins. */
	bool (*due)(const struct ibs_visit *visit);
	/*
	 * Fills in the request of this step, or of a later one that it skips
	 * to. Returns false to end the turn.
	 */
	bool (*next)(const struct ibs_visit *visit,
		     struct ibs_request *request);
	void (*done)(const struct ibs_visit *visit,
		     const struct ibs_reply *reply);
	ibs_encoder *encode;
};

/*
 * Begins at most @allowance requests, to trusted targets. A target that is not
 * trusted, or stops answering, loses its turns. Returns what
 * ibs_scheduler_run() does.
 */
int ibs_run_turns(struct ibs_scheduler *scheduler,
		  const struct ibs_turn_job *job, struct ibs_side_table *table,
		  uint32_t allowance);

#endif
