#include "model/digest.h"

#include <math.h>

#include "base/clock.h"

static const enum ibs_derived peak_sources[IBS_PEAK_COUNT] = {
	[IBS_XMIT_PEAK] = IBS_XMIT_UTILIZATION,
	[IBS_RCV_PEAK] = IBS_RCV_UTILIZATION,
	[IBS_STALL_PEAK] = IBS_STALL_RATIO,
};

void ibs_digest_begin(struct ibs_end *end)
{
	const struct ibs_meter *meter = &end->meter;
	struct ibs_digest *digest = end->digest;
	struct ibs_sums *sums = &digest->sums;

	for (int way = 0; way < 2; way++)
		digest->data_totals[way] =
			meter->tallies[IBS_XMIT_DATA + way].total;
	digest->traffic_ns = meter->traffic_ns;
	sums->read |= meter->present;
	sums->saturated =
		(sums->saturated & ~meter->present) | meter->saturated;
}

static void add(struct ibs_sums *sums, const struct ibs_meter *meter,
		enum ibs_derived which, double amount, double weight)
{
	if (isnan(meter->derived[which]))
		return;
	sums->means[which].amount += amount;
	sums->means[which].weight += weight;
	sums->known |= IBS_BIT(which);
}

/*
 * From the totals, as a sweep's rate is cut off at the link's. A late reply
 * makes one rate too low and the next too high, and the mean needs both.
 */
static void add_data(struct ibs_end *end)
{
	const struct ibs_meter *meter = &end->meter;
	struct ibs_digest *digest = end->digest;
	double seconds = ibs_seconds(meter->traffic_ns - digest->traffic_ns);

	for (int way = 0; way < 2; way++) {
		double bits = ibs_data_bits(
			meter, meter->tallies[IBS_XMIT_DATA + way].total -
				       digest->data_totals[way]);

		add(&digest->sums, meter, IBS_XMIT_BPS + way, bits, seconds);
		add(&digest->sums, meter, IBS_XMIT_UTILIZATION + way, bits,
		    (double)end->rate_bps * seconds);
	}
}

void ibs_digest_add(struct ibs_end *end)
{
	const struct ibs_meter *meter = &end->meter;
	struct ibs_sums *sums = &end->digest->sums;
	double packets = (double)meter->packets_sent +
			 ibs_error_rise(meter, IBS_XMIT_DISCARDS);

	if (!meter->present)
		return;
	add_data(end);
	add(sums, meter, IBS_LOSS_RATIO,
	    meter->derived[IBS_LOSS_RATIO] * packets, packets);
	add(sums, meter, IBS_STALL_RATIO,
	    meter->derived[IBS_STALL_RATIO] * meter->errors_s, meter->errors_s);
	for (int i = 0; i < IBS_PEAK_COUNT; i++)
		if (meter->derived[peak_sources[i]] > sums->peaks[i])
			sums->peaks[i] = meter->derived[peak_sources[i]];
	ibs_digest_begin(end);
}

static double mean_of(const struct ibs_sums *sums, enum ibs_derived which)
{
	if (!(sums->known & IBS_BIT(which)))
		return NAN;
	/* An idle port has lost nothing. */
	return sums->means[which].weight > 0 ?
		       sums->means[which].amount / sums->means[which].weight :
		       0;
}

struct ibs_end ibs_end_digested(const struct ibs_end *end)
{
	struct ibs_end shown = *end;

	if (!end->digest)
		return shown;

	const struct ibs_sums *sums = &end->digest->sums;
	double *derived = shown.meter.derived;

	/*
	 * A port that this sweep missed shows its last reading, at the time of
	 * that. A change must not be dated back.
	 */
	if (!end->digest->sudden) {
		shown.meter.present = sums->read;
		shown.meter.saturated = sums->saturated;
	}
	for (int i = 0; i < IBS_DERIVED_COUNT; i++)
		derived[i] = mean_of(sums, i);
	for (int way = 0; way < 2; way++) {
		if (derived[IBS_XMIT_UTILIZATION + way] > 1) {
			derived[IBS_XMIT_BPS + way] =
				sums->means[IBS_XMIT_UTILIZATION + way].weight /
				sums->means[IBS_XMIT_BPS + way].weight;
			derived[IBS_XMIT_UTILIZATION + way] = 1;
		}
	}
	shown.track.backpressured = end->digest->backpressured;
	return shown;
}

double ibs_end_peak(const struct ibs_end *end, enum ibs_peak peak)
{
	double mean = end->meter.derived[peak_sources[peak]];

	/* Rounding could put the mean of equal values above them. */
	return end->digest && !isnan(mean) ?
		       fmax(end->digest->sums.peaks[peak], mean) :
		       NAN;
}
