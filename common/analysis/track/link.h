/* Follows one link, whether it is the fabric's or this host's. */
#ifndef IBS_TRACK_LINK_H
#define IBS_TRACK_LINK_H

#include "model/end.h"
#include "model/options.h"
#include "model/port_details.h"

/* A flapping link that stays down for this long is simply down. */
#define IBS_SETTLED_DOWN_S 60

struct ibs_tracked_link {
	const struct ibs_options *options;
	int64_t now_ns;
	bool first_sweep;
	unsigned state; /* the lower of the ends'; 0: unknown */
	unsigned end_count;
	struct ibs_end *ends[2]; /* the first keeps what holds for both */
	const struct ibs_details *details[2]; /* may be NULL */
	bool first_look; /* of this run, which may go on from a saved state */
};

/*
 * From when to wait for a change that shows at @now_ns to pass. What the
 * command finds at its @first_look may be old, and it cannot stay: every grace
 * is over.
 */
static inline int64_t ibs_wait_from(const struct ibs_options *options,
				    bool first_look, int64_t now_ns)
{
	return options->in_command && first_look ?
		       now_ns - 2 * ibs_ns(options->init_grace_s) :
		       now_ns;
}

/* Returns 0, or -ENOMEM if an end has to go without a history. */
int ibs_track_link(const struct ibs_tracked_link *link);

/* Its downs in the window less the @excused, if that is flapping; or 0. */
uint32_t ibs_link_flaps(const struct ibs_tracked_link *link, uint32_t excused);

/* Gives @end a history if it has none. NULL if memory is short. */
struct ibs_history *ibs_end_history(struct ibs_end *end);

/* INFINITY if it has been so since before we looked. */
double ibs_seconds_in_state(const struct ibs_end *end, int64_t now_ns);

/* Whether the wait counter was at its limit when it was last read. */
static inline bool ibs_wait_was_stuck(const struct ibs_meter *meter)
{
	return (meter->primed & ~meter->wide) &&
	       meter->tallies[IBS_XMIT_WAIT].last_raw == UINT32_MAX;
}

/* Whether the link, by its @first end, is active and does not flap. */
static inline bool ibs_link_works(const struct ibs_end *first)
{
	return first->track.state == IBS_STATE_ACTIVE && !first->track.flaps;
}

/* Whether it works at a known mode that should become its best. */
static inline bool ibs_link_has_new_best(const struct ibs_end *first)
{
	struct ibs_mode mode = first->link.mode, best = first->track.best_mode;

	return ibs_link_works(first) && mode.width && mode.speed &&
	       (mode.width != best.width || mode.speed != best.speed) &&
	       !ibs_mode_below(mode, best);
}

#endif
