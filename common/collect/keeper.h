/*
 * Keeps one input and its findings in the state folder: restores them at
 * start-up, and decides when to save them. No failure here stops a sweep.
 */
#ifndef IBS_COLLECT_KEEPER_H
#define IBS_COLLECT_KEEPER_H

#include "analysis/findings/store.h"
#include "collect/input.h"
#include "collect/state_job.h"

/* The most urgent thing that is not saved yet. */
enum ibs_news {
	IBS_NO_NEWS,
	IBS_NEWS_TRAFFIC,
	IBS_NEWS_CHANGES, /* of links, or of counters other than by traffic */
	IBS_NEWS_EVENTS,
};

/* Where the state that is in use came from. */
enum ibs_state_origin {
	IBS_NO_STATE,
	IBS_OWN_STATE,
	IBS_AGENTS_STATE, /* which the command only reads */
};

/* One that is all zero does nothing. Set the first four members. */
struct ibs_keeper {
	const struct ibs_context *context;
	const struct ibs_input *input;
	void *self; /* of that input */
	struct ibs_finding_store *store;

	struct ibs_state_job *job; /* NULL unless we may write */
	enum ibs_state_origin origin;
	bool must_disown; /* the job has yet to hear that its file is foreign */
	bool undelivered; /* the last sweep has events that may be lost */
	bool unreported;  /* the outcome of the last write */
	enum ibs_news news;
	uint32_t link_changes, size;
	int64_t saved_ns, swept_ns, interval_ns;
	int64_t gap_ns;	   /* from the save that was restored to that moment */
	int64_t booted_ns; /* that moment, if a boot lay between */
	char boot_id[IBS_BOOT_ID_SIZE];
	struct ibs_latch trouble;
};

/* Waits for another instance to let go of the state, until @deadline_ns. */
void ibs_keeper_restore(struct ibs_keeper *keeper, int64_t deadline_ns);

/* Comes before each judging: withdraws the findings of a foreign state. */
void ibs_keeper_verify(struct ibs_keeper *keeper);

/* And after it. Tells @report whether a saved state is in use. */
void ibs_keeper_note(struct ibs_keeper *keeper, struct ibs_report *report);

/* The findings have been written. Starts a save if one is due. */
void ibs_keeper_delivered(struct ibs_keeper *keeper);

/* Starts the last save once it can. Returns whether that is over. */
bool ibs_keeper_finish(struct ibs_keeper *keeper);

void ibs_keeper_release(struct ibs_keeper *keeper);

#endif
