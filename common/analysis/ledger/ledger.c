#include "analysis/ledger/ledger.h"

#include <assert.h>
#include <math.h>

bool ibs_tally_update(struct ibs_tally *tally, uint64_t raw, unsigned bits,
		      uint64_t *rise)
{
	assert(bits >= 1 && bits <= 64);

	bool cleared = raw < tally->last_raw;

	*rise = cleared ? raw : raw - tally->last_raw;
	tally->total += *rise;
	tally->last_raw = raw;
	return !cleared && raw != ibs_counter_limit(bits);
}

static void add_reading(struct ibs_end *end, uint64_t rises[IBS_COUNTER_COUNT])
{
	const struct ibs_reading *reading = &end->reading;
	struct ibs_meter *meter = &end->meter;
	uint32_t continued = ibs_end_comparable(end);
	uint32_t exact = 0, risen = 0, saturated = 0;

	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		struct ibs_tally *tally = &meter->tallies[i];
		uint32_t bit = IBS_BIT(i);

		rises[i] = 0;
		if (!(reading->present & bit))
			continue;

		uint64_t raw = reading->raw[i];
		bool narrow = !(reading->wide & bit) && ibs_narrow_bits[i];
		unsigned bits = narrow ? ibs_narrow_bits[i] : 64;

		if (raw == ibs_counter_limit(bits))
			saturated |= bit;
		if (!(continued & bit)) {
			/* A counter of another width has another origin. */
			if (!(meter->primed & bit))
				tally->total = raw;
			tally->last_raw = raw;
			continue;
		}
		if (ibs_tally_update(tally, raw, bits, &rises[i]))
			exact |= bit;
		if (rises[i])
			risen |= bit;
	}
	meter->packets_sent =
		(uint32_t)IBS_MIN(rises[IBS_XMIT_PACKETS], UINT32_MAX);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(meter->error_rises); i++)
		meter->error_rises[i] = (uint32_t)IBS_MIN(
			rises[IBS_FIRST_ERROR + i], UINT32_MAX);
	meter->present = reading->present;
	meter->exact = exact;
	meter->risen = risen;
	meter->saturated = saturated;
	meter->primed |= reading->present;
	meter->wide = (meter->wide & ~reading->present) |
		      (reading->wide & reading->present);
}

/* Moves the clock of one @group of counters; returns the seconds it moved. */
static double advance(struct ibs_meter *meter, uint32_t group,
		      int64_t *clock_ns, int64_t now_ns)
{
	int64_t elapsed_ns = now_ns - *clock_ns;

	if (!(meter->present & group))
		return NAN;
	meter->timed = (meter->timed & ~group) | (meter->present & group);
	*clock_ns = now_ns;
	return elapsed_ns > 0 ? ibs_seconds(elapsed_ns) : NAN;
}

/* Unlike fmin(), keeps NAN. */
static double at_most_one(double ratio)
{
	return ratio > 1 ? 1 : ratio;
}

void ibs_ledger_update(struct ibs_end *end, unsigned tick_bytes)
{
	struct ibs_meter *meter = &end->meter;
	uint64_t rises[IBS_COUNTER_COUNT];

	add_reading(end, rises);

	uint32_t rated = meter->exact & meter->timed;
	double traffic_s = advance(meter, IBS_TRAFFIC_COUNTERS,
				   &meter->traffic_ns, end->reading.traffic_ns);
	double errors_s = advance(meter, ~IBS_TRAFFIC_COUNTERS,
				  &meter->errors_ns, end->reading.errors_ns);
	double capacity = end->rate_bps ? (double)end->rate_bps : NAN;
	double *derived = meter->derived;

	meter->errors_s = (float)errors_s;
	for (int i = 0; i < IBS_DERIVED_COUNT; i++)
		derived[i] = NAN;
	for (int way = 0; way < 2; way++) {
		uint64_t words = rises[IBS_XMIT_DATA + way];

		if (!(rated & IBS_BIT(IBS_XMIT_DATA + way)) ||
		    !ibs_end_can_carry(end, words, traffic_s))
			continue;

		double bps = ibs_data_bits(meter, words) / traffic_s;

		derived[IBS_XMIT_BPS + way] = bps > capacity ? capacity : bps;
		derived[IBS_XMIT_UTILIZATION + way] =
			at_most_one(bps / capacity);
	}
	if ((rated & IBS_BIT(IBS_XMIT_PACKETS)) &&
	    (rated & IBS_BIT(IBS_XMIT_DISCARDS))) {
		double sent = (double)rises[IBS_XMIT_PACKETS] / traffic_s;
		double lost = (double)rises[IBS_XMIT_DISCARDS] / errors_s;

		derived[IBS_LOSS_RATIO] = lost == 0 ? 0 : lost / (sent + lost);
	}
	if (tick_bytes && (rated & IBS_BIT(IBS_XMIT_WAIT))) {
		/* Ticks between a reading and our clear are gone. */
		double since_s =
			ibs_seconds(meter->errors_ns - meter->wait_cleared_ns);
		double wait_s =
			since_s > 0 && since_s < errors_s ? since_s : errors_s;

		derived[IBS_STALL_RATIO] =
			at_most_one((double)rises[IBS_XMIT_WAIT] * tick_bytes *
				    8 / wait_s / capacity);
	}
}

/*
 * A device may answer a clear with the old values, or ignore it. Only a value
 * that really fell is taken, so that neither can count anything twice.
 */
void ibs_ledger_cleared(struct ibs_meter *meter,
			const struct ibs_reading *after, uint32_t counters)
{
	for (uint32_t left = counters & after->present; left;
	     left &= left - 1) {
		int counter = __builtin_ctz(left);

		if (after->raw[counter] >= meter->tallies[counter].last_raw)
			continue;
		meter->tallies[counter].last_raw = 0;
		if (counter == IBS_XMIT_WAIT)
			meter->wait_cleared_ns = after->errors_ns;
	}
}
