/*
 * Runs one job over many targets through the window. Targets take turns, since
 * each answers slowly and all of them together answer fast.
 */
#ifndef IBS_MAD_SCHEDULER_H
#define IBS_MAD_SCHEDULER_H

#include "model/keys.h"
#include "source/mad/window.h"

struct ibs_scheduler;

struct ibs_job {
	bool smps; /* it sends nothing else */
	/* How often a request is sent before it has had no reply. */
	uint8_t attempts;
	/*
	 * After this many such requests in a row a target is left alone. One
	 * that has not answered at all is left after the first.
	 */
	uint8_t strikes;
	/*
	 * Fills in the next request but for its route, or returns false if
	 * there is none for now. It is asked again after each reply.
	 */
	bool (*next)(struct ibs_scheduler *scheduler, struct ibs_target *target,
		     struct ibs_request *request);
	/* Sees the outcome of each request, once; detours are over by then. */
	void (*done)(struct ibs_scheduler *scheduler, struct ibs_target *target,
		     const struct ibs_reply *reply);
	/* If not NULL, may add targets when none is waiting. */
	void (*refill)(struct ibs_scheduler *scheduler);
	/* If not NULL, runs at each send, so that no retry stores a payload. */
	ibs_encoder *encode;
};

struct ibs_parked {
	struct ibs_request request;
	int64_t due_ns;
};

/* Zero it, and set the first three members. */
struct ibs_scheduler {
	struct ibs_fabric *fabric;
	const struct ibs_context *context;
	int64_t deadline_ns;

	const struct ibs_keys *mkeys, *vs_keys; /* NULL: none */
	uint32_t vs_key_changes; /* how often a reload has brought other keys */

	struct ibs_window window;
	uint32_t sweeps, timeouts, jobs_cut_short; /* ever */

	/* Where the probes take up their rounds in the next sweep. */
	uint32_t next_silent, next_link, next_name;
	uint32_t silent_credit, silent_left;
	bool catching_up;
	int64_t local_wait_ns; /* for our own port, since it last answered */

	/* Why the probes think that the graph is out of date, or NULL. */
	const char *rediscover;

	const struct ibs_job *job;
	void *job_state; /* for its functions; set after beginning */
	uint32_t head, tail;
	unsigned parked_count;
	struct ibs_parked parked[IBS_MAX_WINDOW];
};

/* Starts a job, with no target in it and every target at step 0. */
void ibs_scheduler_begin(struct ibs_scheduler *scheduler,
			 const struct ibs_job *job);

/* Gives @target a turn. The job's own functions may call this. */
void ibs_scheduler_add(struct ibs_scheduler *scheduler,
		       struct ibs_target *target);

/*
 * Returns 0 when the job is done or the deadline has come, -ECANCELED if the
 * stop hook asked, and -ENODEV if the transport has died.
 */
int ibs_scheduler_run(struct ibs_scheduler *scheduler);

#endif
