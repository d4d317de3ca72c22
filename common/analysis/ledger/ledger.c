#include "analysis/ledger/ledger.h"

#include <math.h>

#include "analysis/ledger/both_widths.h"
#include "analysis/ledger/doubt.h"

static struct ibs_rise add_one_width(struct ibs_end *end,
				     enum ibs_counter counter, bool continued)
{
	struct ibs_tally *tally = &end->meter.tallies[counter];
	uint64_t raw = end->reading.raw[counter];
	bool narrow = !(end->reading.wide & IBS_BIT(counter)) &&
		      ibs_narrow_bits[counter];
	unsigned bits = narrow ? ibs_narrow_bits[counter] : 64;
	struct ibs_rise rise = { .saturated = raw == ibs_counter_limit(bits) };

	if (continued) {
		rise.exact = ibs_tally_update(tally, raw, bits, &rise.count);
		return rise;
	}
	/* A counter of another width has another origin. */
	if (!(end->meter.primed & IBS_BIT(counter)))
		tally->total = raw;
	tally->last_raw = raw;
	return rise;
}

/* The counters that were read at both widths. Empties the narrow copy. */
static uint32_t take_pairs(struct ibs_end *end)
{
	struct ibs_narrow_copy *copy = end->narrow;

	if (!copy)
		return 0;

	uint32_t read = end->reading.present & ~IBS_TRAFFIC_COUNTERS;
	uint32_t paired = read & end->reading.wide & copy->present;

	/* It is out of date once the total has gone on without it. */
	if (read && !paired)
		*copy = (struct ibs_narrow_copy){ 0 };
	copy->present = 0;
	return paired;
}

/* The error counters, if all were and are 0, as on most ports; or else none. */
static uint32_t at_zero(const struct ibs_end *end)
{
	uint64_t any = 0;

	for (int i = IBS_FIRST_ERROR; i < IBS_XMIT_WAIT; i++)
		any |= end->reading.raw[i] | end->meter.tallies[i].last_raw;
	return any ? 0 : IBS_ERROR_COUNTERS;
}

static void add_reading(struct ibs_end *end, uint64_t rises[IBS_COUNTER_COUNT])
{
	const struct ibs_reading *reading = &end->reading;
	struct ibs_meter *meter = &end->meter;
	uint32_t continued = ibs_end_comparable(end);
	uint32_t unsound = ibs_doubt_reading(end), paired = take_pairs(end);
	uint32_t present = (reading->present & ~unsound) | paired;
	uint32_t still = present & continued & ~paired & at_zero(end);
	uint32_t exact = still, risen = 0, saturated = 0;

	for (uint32_t left = present & ~still; left; left &= left - 1) {
		int i = __builtin_ctz(left);
		uint32_t bit = IBS_BIT(i);
		struct ibs_rise rise;

		if (paired & bit)
			rise = ibs_both_widths_update(end, i, !(unsound & bit));
		else
			rise = add_one_width(end, i, continued & bit);
		rises[i] = rise.count;
		exact |= rise.exact ? bit : 0;
		risen |= rise.count ? bit : 0;
		saturated |= rise.saturated ? bit : 0;
	}
	meter->packets_sent =
		(uint32_t)IBS_MIN(rises[IBS_XMIT_PACKETS], UINT32_MAX);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(meter->error_rises); i++)
		meter->error_rises[i] = (uint32_t)IBS_MIN(
			rises[IBS_FIRST_ERROR + i], UINT32_MAX);
	meter->present = present;
	meter->exact = exact;
	meter->risen = risen;
	meter->saturated = saturated;
	meter->primed |= present;
	meter->wide = (meter->wide & ~present) | (reading->wide & present);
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
	uint64_t rises[IBS_COUNTER_COUNT] = { 0 };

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
void ibs_ledger_cleared(struct ibs_end *end, const struct ibs_reading *after,
			uint32_t counters)
{
	struct ibs_meter *meter = &end->meter;

	for (uint32_t left = counters & after->present; left;
	     left &= left - 1) {
		int i = __builtin_ctz(left);
		struct ibs_narrow_counter *copy =
			end->narrow && meter->wide & IBS_BIT(i) ?
				&end->narrow->counters[i - IBS_FIRST_ERROR] :
				NULL;

		if (after->raw[i] >=
		    (copy ? copy->last : meter->tallies[i].last_raw))
			continue;
		if (copy)
			copy->last = 0;
		else
			meter->tallies[i].last_raw = 0;
		if (i == IBS_XMIT_WAIT)
			meter->wait_cleared_ns = after->errors_ns;
	}
}
