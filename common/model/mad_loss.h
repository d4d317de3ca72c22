/*
 * Management datagrams that get lost on the way to nodes that do answer. The
 * kernel repeats a request by itself, so a loss mostly shows as a reply that
 * comes one time-out late.
 */
#ifndef IBS_MODEL_MAD_LOSS_H
#define IBS_MODEL_MAD_LOSS_H

#include <stdbool.h>
#include <stdint.h>

/* SMPs have a lane of their own, and may be lost where others are not. */
enum ibs_mad_lane {
	IBS_LANE_DATA,
	IBS_LANE_SMP,
	IBS_LANE_COUNT,
};

/*
 * The replies of one sweep. A reply to attempt n + 1 is as much rarer than one
 * to attempt n as attempts are lost, so late / early is that share although
 * requests with no reply are left out, which a dead node would cause too.
 */
struct ibs_reply_counts {
	uint32_t late;	      /* to any attempt but the first */
	uint32_t early;	      /* to any attempt but the last */
	uint32_t late_target; /* whose the latest late one was */
	bool widespread;      /* they are not all of one target */
};

/* Written by analysis/track alone. */
struct ibs_loss_track {
	double share; /* of attempts, on the worse lane; 0 if none is seen */
	double late[IBS_LANE_COUNT], early[IBS_LANE_COUNT]; /* fading sums */
};

/* How many attempts in a row must fail before a loss of @share is ruled out. */
unsigned ibs_attempts_beyond_loss(double share);

#endif
