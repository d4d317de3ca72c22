/* The evidence that a link's counters give against its cable. */
#ifndef IBS_TRACK_DAMAGE_H
#define IBS_TRACK_DAMAGE_H

#include "analysis/track/history.h"
#include "analysis/track/link.h"

/* Whether this sweep gave @end something to remember. @details may be NULL. */
static inline bool ibs_end_shows_damage(const struct ibs_end *end,
					const struct ibs_details *details)
{
	return end->meter.risen & (IBS_DAMAGE_COUNTERS | IBS_UPSET_COUNTERS) ||
	       (details &&
		(details->corrections > 0 || details->lost_blocks > 0));
}

/* For the ends that have a history. @was_down: since the last sweep. */
void ibs_track_damage(const struct ibs_tracked_link *link, bool was_down);

/* One count of one end, against the count at which it is a fault. */
struct ibs_evidence {
	double count, seconds; /* the latter may be less than the window */
	double weight;	       /* 1 or more is a fault */
	bool stuck;	       /* the counter can count no more */
};

/* All of these need an @end with a history. */

/* The one of its counters of damage, which is *@type, that has most. */
struct ibs_evidence ibs_weigh_errors(const struct ibs_end *end,
				     const struct ibs_options *options,
				     int64_t now_ns, enum ibs_damage *type);
struct ibs_evidence ibs_weigh_overruns(const struct ibs_end *end,
				       const struct ibs_options *options,
				       int64_t now_ns);
struct ibs_evidence ibs_weigh_recoveries(const struct ibs_end *end,
					 const struct ibs_options *options,
					 int64_t now_ns);
/* Uncorrectable FEC blocks, as a rate over at least @watched_s. */
struct ibs_evidence ibs_weigh_lost_blocks(const struct ibs_end *end,
					  const struct ibs_options *options,
					  double watched_s);

#endif
