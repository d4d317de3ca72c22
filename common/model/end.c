#include "model/end.h"

#include <stdlib.h>

/*
 * A reading is timed when its reply arrives, which can be late, so a rate may
 * seem somewhat above the link's. Beyond this it is not traffic at all.
 */
#define EXCESS_FACTOR 1.25
#define LATENESS_S 0.05

void ibs_end_release(struct ibs_end *end)
{
	free(end->track.history);
	free(end->narrow);
	free(end->doubts);
	free(end->digest);
	end->digest = NULL;
	end->track.history = NULL;
	end->narrow = NULL;
	end->doubts = NULL;
}

static bool narrow_has_moved(const struct ibs_end *end,
			     enum ibs_counter counter)
{
	const struct ibs_narrow_copy *copy = end->narrow;

	if (!copy || !(copy->present & IBS_BIT(counter)))
		return false;

	const struct ibs_narrow_counter *narrow =
		&copy->counters[counter - IBS_FIRST_ERROR];

	return copy->primed & IBS_BIT(counter) ?
		       narrow->raw != narrow->last :
		       narrow->raw > end->meter.tallies[counter].total;
}

bool ibs_end_has_moved(const struct ibs_end *end, enum ibs_counter counter)
{
	uint64_t raw = end->reading.raw[counter];

	if (!(end->reading.present & end->meter.primed & IBS_BIT(counter)))
		return false;
	return narrow_has_moved(end, counter) ||
	       (raw != end->meter.tallies[counter].last_raw &&
		ibs_counter_possible(counter, raw) &&
		!(end->doubts && end->doubts[counter].raw));
}

/* On some devices, clearing a narrow data counter clears the wide one too. */
uint32_t ibs_counters_to_clear(const struct ibs_end *end)
{
	const struct ibs_meter *meter = &end->meter;
	uint32_t copied = end->narrow ? end->narrow->wide_fails : 0;
	uint32_t narrow = meter->present & (~meter->wide | copied) &
			  ~IBS_TRAFFIC_COUNTERS;
	uint32_t full = 0;

	for (; narrow; narrow &= narrow - 1) {
		int i = __builtin_ctz(narrow);
		uint64_t raw =
			end->narrow && meter->wide & IBS_BIT(i) ?
				end->narrow->counters[i - IBS_FIRST_ERROR]
					.last :
				meter->tallies[i].last_raw;

		if (raw >= UINT64_C(3) << (ibs_narrow_bits[i] - 2))
			full |= IBS_BIT(i);
	}
	return full;
}

bool ibs_end_can_carry(const struct ibs_end *end, uint64_t words,
		       double seconds)
{
	double bps =
		end->rate_bps ? (double)end->rate_bps : IBS_FASTEST_LINK_BPS;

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
