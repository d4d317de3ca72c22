/* The recent past of one end of a link. Healthy ends have none. */
#ifndef IBS_TRACK_HISTORY_H
#define IBS_TRACK_HISTORY_H

#include <stdbool.h>

#include "model/counters.h"
#include "model/trend.h"

#define IBS_RECENT_SLOTS 10

/* Of the window: a reading that spans more does not belong in one slot. */
#define IBS_LONG_READING 0.25

/* Counts the sweeps in a row in which something @holds. */
static inline void ibs_count_streak(uint8_t *sweeps, bool holds)
{
	*sweeps = holds ? IBS_MIN(*sweeps + 1, UINT8_MAX) : 0;
}

/* A sum over a sliding window, which may be a tenth too long. */
struct ibs_recent {
	int64_t newest;
	uint32_t slots[IBS_RECENT_SLOTS + 1];
};

void ibs_recent_add(struct ibs_recent *recent, uint32_t count, int64_t now_ns,
		    double window_s);
double ibs_recent_sum(const struct ibs_recent *recent, int64_t now_ns,
		      double window_s);

/* The count of the slot that is @back before the newest, and its middle. */
uint32_t ibs_recent_slot(const struct ibs_recent *recent, unsigned back,
			 double window_s, int64_t *when_ns);
/* Takes back the latest @count. */
void ibs_recent_take_back(struct ibs_recent *recent, uint32_t count);
/* Spreads the newest slot over the @seconds before; the rest is dropped. */
void ibs_recent_spread(struct ibs_recent *recent, double seconds,
		       double window_s);

/* The counters that mean damage on the link itself. */
enum ibs_damage {
	IBS_DAMAGE_RCV,
	IBS_DAMAGE_SYMBOL,
	IBS_DAMAGE_INTEGRITY,
	IBS_DAMAGE_COUNT
};

#define IBS_DAMAGE_COUNTERS                                     \
	(IBS_BIT(IBS_RCV_ERRORS) | IBS_BIT(IBS_SYMBOL_ERRORS) | \
	 IBS_BIT(IBS_INTEGRITY_ERRORS))

/* Events whose counters are so narrow that one fault fills them. */
#define IBS_UPSET_COUNTERS \
	(IBS_BIT(IBS_LINK_RECOVERIES) | IBS_BIT(IBS_BUFFER_OVERRUNS))

struct ibs_upsets {
	struct ibs_recent recent;
	uint32_t at_limit; /* while stuck: the sum when it stuck */
	float seconds;	   /* the time in which the latest were counted */
};

/* Blocks that FEC could not correct, and the time that they were counted in. */
struct ibs_lost_blocks {
	struct ibs_recent blocks, milliseconds;
	int64_t read_ns;
	bool bounced; /* the next reading spans a restart of the link */
};

/* For telling a link's downs from the restarts of a switch at its end. */
struct ibs_last_down {
	int64_t counted_ns, seen_ns; /* when either sum last rose */
	int64_t lowered_ns; /* when the link was last seen to lose its state */
	int64_t excused_ns; /* when a restart last explained them */
	uint8_t tally;	    /* counted since the far switch was last examined */
	uint8_t owed;	    /* restarts that its next reading will count */
};

struct ibs_history {
	struct ibs_recent damage[IBS_DAMAGE_COUNT];
	double damage_s; /* the time in which the latest of it was counted */
	struct ibs_upsets recoveries, overruns;
	struct ibs_lost_blocks fec;
	int64_t forgotten_ns; /* when a down last wiped out any of that */
	bool retrained_first; /* and still does: before the link had errors */
	struct ibs_recent downs_counted, downs_seen;
	struct ibs_last_down last_down;
	struct ibs_recent restarts; /* of the switch that has this end */
	struct ibs_trend errors, corrections;
};

#endif
