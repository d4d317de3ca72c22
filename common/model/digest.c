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
	digest->rate_bps = end->rate_bps;
	sums->read |= meter->present;
	sums->saturated =
		(sums->saturated & ~meter->present) | meter->saturated;
}

static void add(struct ibs_sums *sums, enum ibs_derived which, double amount,
		double weight)
{
	sums->means[which].amount += amount;
	sums->means[which].weight += weight;
	sums->known |= IBS_BIT(which);
}

static void add_peak(struct ibs_sums *sums, enum ibs_peak peak, double share)
{
	if (share > sums->peaks[peak])
		sums->peaks[peak] = IBS_MIN(share, 1);
}

/*
 * From the totals, as a sweep's rate is cut off at the link's. A late reply
 * makes one rate too low and the next too high, and the mean needs both.
 */
static void add_data(struct ibs_end *end, int way)
{
	const struct ibs_meter *meter = &end->meter;
	struct ibs_digest *digest = end->digest;
	struct ibs_sums *sums = &digest->sums;
	int counter = IBS_XMIT_DATA + way;
	double seconds = ibs_seconds(meter->traffic_ns - digest->traffic_ns);
	double bits = ibs_data_bits(meter, meter->tallies[counter].total -
						   digest->data_totals[way]);
	/* A link that has slowed down or dropped was faster until then. */
	double room =
		(double)IBS_MAX(end->rate_bps, digest->rate_bps) * seconds;
	bool known = !isnan(meter->derived[IBS_XMIT_BPS + way]);

	if (meter->exact & IBS_BIT(counter) && digest->rate_bps > end->rate_bps)
		known |= room > 0 && bits <= room;
	if (!known) {
		if ((meter->exact | meter->saturated) & IBS_BIT(counter))
			sums->spoilt |= IBS_BIT(IBS_XMIT_BPS + way) |
					IBS_BIT(IBS_XMIT_UTILIZATION + way);
		return;
	}
	add(sums, IBS_XMIT_BPS + way, bits, seconds);
	if (room > 0) {
		add(sums, IBS_XMIT_UTILIZATION + way, bits, room);
		add_peak(sums, IBS_XMIT_PEAK + way, bits / room);
	}
}

/* Without the sweep that filled a counter, the calm ones would speak for all.
 */
static void add_ratio(struct ibs_sums *sums, const struct ibs_meter *meter,
		      enum ibs_derived which, uint32_t counters, double weight)
{
	if (!isnan(meter->derived[which]))
		add(sums, which, meter->derived[which] * weight, weight);
	else if (meter->saturated & counters)
		sums->spoilt |= IBS_BIT(which);
}

void ibs_digest_add(struct ibs_end *end)
{
	const struct ibs_meter *meter = &end->meter;
	struct ibs_sums *sums = &end->digest->sums;

	if (!meter->present)
		return;
	add_data(end, 0);
	add_data(end, 1);
	add_ratio(sums, meter, IBS_LOSS_RATIO,
		  IBS_BIT(IBS_XMIT_PACKETS) | IBS_BIT(IBS_XMIT_DISCARDS),
		  (double)meter->packets_sent +
			  ibs_error_rise(meter, IBS_XMIT_DISCARDS));
	add_ratio(sums, meter, IBS_STALL_RATIO, IBS_BIT(IBS_XMIT_WAIT),
		  meter->errors_s);
	add_peak(sums, IBS_STALL_PEAK, meter->derived[IBS_STALL_RATIO]);
	ibs_digest_begin(end);
}

static double mean_of(const struct ibs_sums *sums, enum ibs_derived which)
{
	if (!(sums->known & ~sums->spoilt & IBS_BIT(which)))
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
