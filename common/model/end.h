/*
 * One end of a link, followed from sweep to sweep. Fabric ports and this
 * host's ports are both ends, so one ledger and one set of rules serve both.
 */
#ifndef IBS_END_H
#define IBS_END_H

#include "model/counters.h"
#include "model/link.h"

/* Written by analysis/track alone. Sweeps are counted in a row. */
struct ibs_end_track {
	struct ibs_history *history; /* NULL until there is trouble to count */
	int64_t state_since_ns;	     /* 0: since before we looked */
	uint32_t flaps; /* downs in the window, if it is flapping */
	struct ibs_mode best_mode;
	uint8_t state;	    /* of the whole link, in this sweep; 0: unknown */
	uint8_t last_state; /* the last that was known */
	uint8_t state_sweeps, stuck_sweeps;
	uint8_t congested_sweeps, slow_sweeps;
	bool was_up;
	bool bounced;	    /* this sweep's errors span a restart of the link */
	bool unread_bounce; /* the next reading's will */
	bool backpressured;
};

/* Wait counters at their limit, of one source. */
struct ibs_stuck_waits {
	uint32_t count;
	bool unread; /* there may be more */
};

/* Start from all zero, and finish with ibs_end_release(). */
struct ibs_end {
	/* These two come first, as most stages need only what follows tallies.
	 */
	struct ibs_reading reading; /* from the source, each sweep */
	struct ibs_meter meter;

	/* From the source too. */
	struct ibs_link link;
	int64_t rate_bps;		/* 0: unknown */
	struct ibs_narrow_copy *narrow; /* NULL until the widths may differ */

	struct ibs_doubt *doubts; /* by counter; NULL until there is one */
	struct ibs_end_track track;
	struct ibs_digest *digest; /* NULL if each sweep has a record */
};

/* Frees what @end owns, but not @end. */
void ibs_end_release(struct ibs_end *end);

/* The counters of its reading that were read before, at the same width. */
static inline uint32_t ibs_end_comparable(const struct ibs_end *end)
{
	return end->reading.present & end->meter.primed &
	       ~(end->reading.wide ^ end->meter.wide);
}

/* Whether its reading shows @counter changed, at either width. */
bool ibs_end_has_moved(const struct ibs_end *end, enum ibs_counter counter);

/* The narrow error and wait counters that we rely on, if near their limit. */
uint32_t ibs_counters_to_clear(const struct ibs_end *end);

bool ibs_end_can_carry(const struct ibs_end *end, uint64_t words,
		       double seconds);

/*
 * Whether its reading follows from the one before: nothing fell, and no more
 * data passed than the link can carry.
 */
bool ibs_end_plausible(const struct ibs_end *end);

#endif
