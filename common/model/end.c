#include "model/end.h"

#include <stdlib.h>

/*
 * A reading is timed when its reply arrives, which can be late, so a rate may
 * seem somewhat above the link's. Beyond this it is not traffic at all.
 */
#define EXCESS_FACTOR 1.25
#define LATENESS_S 0.05
#define FASTEST_LINK_BPS 1e13

void ibs_end_release(struct ibs_end *end)
{
	free(end->track.history);
	end->track.history = NULL;
}

bool ibs_end_can_carry(const struct ibs_end *end, uint64_t words,
		       double seconds)
{
	double bps = end->rate_bps ? (double)end->rate_bps : FASTEST_LINK_BPS;

	return ibs_data_bits(&end->meter, words) <=
	       bps * EXCESS_FACTOR * (seconds + LATENESS_S);
}

bool ibs_end_plausible(const struct ibs_end *end)
{
	const struct ibs_reading *reading = &end->reading;
	double seconds =
		ibs_seconds(reading->traffic_ns - end->meter.traffic_ns);

	for (uint32_t left = ibs_end_comparable(end); left; left &= left - 1) {
		int counter = __builtin_ctz(left);
		uint64_t raw = reading->raw[counter];
		uint64_t last = end->meter.tallies[counter].last_raw;

		if (raw < last ||
		    (counter <= IBS_RCV_DATA &&
		     !ibs_end_can_carry(end, raw - last, seconds)))
			return false;
	}
	return true;
}
