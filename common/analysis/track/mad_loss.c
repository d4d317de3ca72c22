/* Follows the share of management datagrams that is lost. */
#include "analysis/track/track.h"

#include <math.h>

/* The weight of the past, from one sweep to the next. */
#define FADING 0.5
/* Less than one late reply, faded for ten sweeps. */
#define FORGOTTEN 1e-3

void ibs_track_mad_loss(struct ibs_fabric *fabric)
{
	struct ibs_loss_track *loss = &fabric->track.mad_loss;

	loss->share = 0;
	for (int lane = 0; lane < IBS_LANE_COUNT; lane++) {
		const struct ibs_reply_counts *now = &fabric->replies[lane];
		/* What one node alone loses is that node's fault. */
		double late = loss->late[lane] * FADING +
			      (now->widespread ? now->late : 0);
		double early = loss->early[lane] * FADING + now->early;

		loss->late[lane] = late < FORGOTTEN ? 0 : late;
		loss->early[lane] = early;
		if (late >= FORGOTTEN)
			loss->share =
				fmax(loss->share, late / fmax(early, late));
	}
}
