/*
 * Spreads a sweep's values over time. collectd's queue has no bound and its
 * UDP routes have no flow control, so a burst costs memory or values.
 */
#ifndef IBS_PACE_H
#define IBS_PACE_H

#include <stdint.h>

/* The share of an interval that sweep and values should stay within. */
#define IBS_PACE_SHARE 0.9

struct ibs_pace {
	double ns_per_value;
	int64_t due_ns;
};

/*
 * Plans to send @count values from @now_ns to @end_ns, or for longer if that
 * takes more than @max_rate a second. A @max_rate of 0 sends all at once.
 */
void ibs_pace_begin(struct ibs_pace *pace, uint64_t count, double max_rate,
		    int64_t now_ns, int64_t end_ns);

/* Counts @count values as sent. Returns the time to wait until, or 0. */
int64_t ibs_pace_step(struct ibs_pace *pace, unsigned count, int64_t now_ns);

#endif
