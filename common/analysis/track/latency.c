#include "analysis/track/latency.h"

#include <errno.h>
#include <math.h>

#include "base/array.h"

/* A window reaches back for this many probes, but no further than this. */
#define WINDOW_PROBES 100
#define OLDEST_NS (1800 * IBS_NS_PER_S)

/* The timed answers that it takes to give, or to judge, each figure. */
#define FOR_MEDIAN 5
#define FOR_P99 100
#define FOR_VERDICT 20
#define LATEST_FEW 5

/* Fewer losses may be chance, and fewer runs of them an outage that is over. */
#define LOSSY_PROBES 5
#define LOSSY_RUNS 3

#define PERIOD_NS (86400 * IBS_NS_PER_S)

/* Two idle hosts may take this long to wake up from a deep sleep. */
#define WAKING_US 250.0
/* Hosts that never take less than this are starved, not merely slow. */
#define STARVED_US 10000.0
#define SOFTWARE_FLOOR_US 1000.0

/* Hoare's selection; it reorders @values. */
static float nth_lowest(float *values, uint32_t count, uint32_t n)
{
	int64_t low = 0, high = (int64_t)count - 1;

	while (low < high) {
		float pivot = values[n];
		int64_t i = low, j = high;

		while (i <= j) {
			while (values[i] < pivot)
				i++;
			while (values[j] > pivot)
				j--;
			if (i > j)
				break;

			float swapped = values[i];

			values[i++] = values[j];
			values[j--] = swapped;
		}
		low = j < n ? i : low;
		high = i > n ? j : high;
	}
	return values[n];
}

/* Between these lies what the network took; NAN if there are too few. */
struct bounds {
	double least_us, most_us;
};

/* By nearest rank, of the timed answers in the window from @first on. */
static struct bounds percentile(float *scratch, const struct ibs_pair *pair,
				uint32_t first, unsigned percent,
				uint32_t needed)
{
	float *most = scratch, *least = scratch + pair->count;
	uint32_t count = 0;

	for (uint32_t i = first; i < pair->count; i++) {
		const struct ibs_round_trip *trip = &pair->window[i];

		if (trip->rtt_us > 0) {
			most[count] = trip->rtt_us;
			least[count++] =
				fmaxf(trip->rtt_us - trip->doubt_us, 0);
		}
	}
	if (count < needed)
		return (struct bounds){ NAN, NAN };

	uint32_t rank = (count * percent + 99) / 100 - 1;

	return (struct bounds){ nth_lowest(least, count, rank),
				nth_lowest(most, count, rank) };
}

/* What the hosts add to every software figure, the idle one included. */
static double usual_share_us(const struct ibs_baseline *baseline)
{
	return fmax(WAKING_US, 3 * baseline->least_doubt_us);
}

/* Unknown if the hosts may have added much more than usual. */
static double if_sure(struct bounds bounds, const struct ibs_baseline *baseline)
{
	double allowed_us = fmax(bounds.most_us / 4,
				 fmin(usual_share_us(baseline), STARVED_US));

	return bounds.most_us - bounds.least_us <= allowed_us ? bounds.most_us :
								NAN;
}

static void take_times(float *scratch, struct ibs_pair *pair,
		       const struct ibs_options *options)
{
	struct ibs_pair_figures *figures = &pair->figures;
	double idle_us = ibs_baseline_idle_us(&pair->baseline);
	double floor_us = options->latency_floor_s * 1e6;
	uint32_t settled = 0;

	if (!pair->baseline.by_card)
		floor_us = fmax(fmax(floor_us, SOFTWARE_FLOOR_US),
				usual_share_us(&pair->baseline));
	while (settled < pair->count &&
	       pair->window[settled].sent_ns < pair->baseline.settled_ns)
		settled++;

	struct bounds median = percentile(scratch, pair, 0, 50, FOR_MEDIAN);
	struct bounds judged =
		percentile(scratch, pair, settled, 50, FOR_VERDICT);
	struct bounds latest = percentile(
		scratch, pair, pair->count - IBS_MIN(pair->count, LATEST_FEW),
		50, 1);

	figures->idle_us = if_sure(
		(struct bounds){ idle_us - pair->baseline.least_doubt_us,
				 idle_us },
		&pair->baseline);
	figures->limit_us =
		fmax(options->latency_factor * idle_us, idle_us + floor_us);
	figures->least_us = judged.least_us;
	figures->most_us = judged.most_us;
	figures->slowing = latest.least_us > figures->limit_us;
	figures->p50_us = if_sure(median, &pair->baseline);
	figures->p99_us = if_sure(percentile(scratch, pair, 0, 99, FOR_P99),
				  &pair->baseline);
	figures->hosts_busy = !isnan(median.most_us) && isnan(figures->p50_us);
	if (pair->failing_ns)
		figures->p50_us = figures->p99_us = NAN;
}

/*
 * What was sent while a host was stalled says nothing of the network. If one
 * has stalled at all, the latest losses may yet be answered.
 */
static uint32_t count_runs_of_loss(struct ibs_pair *pair)
{
	struct ibs_pair_figures *figures = &pair->figures;
	uint32_t runs = 0, run = 0;
	int64_t stalled_until_ns = 0;

	figures->counted = figures->lost = 0;
	figures->losing = false;
	for (uint32_t i = 0; i < pair->count; i++) {
		const struct ibs_round_trip *trip = &pair->window[i];

		if (trip->stall_s > 0)
			stalled_until_ns =
				IBS_MAX(stalled_until_ns,
					trip->sent_ns + ibs_ns(trip->stall_s));
		if (stalled_until_ns && trip->sent_ns <= stalled_until_ns)
			continue;
		figures->counted++;
		figures->lost += trip->lost;
		figures->losing |= trip->lost && i >= pair->count / 2;
		run = trip->lost ? run + 1 : 0;
		runs += run == 1;
	}
	if (!stalled_until_ns || !run)
		return runs;
	figures->counted -= run;
	figures->lost -= run;
	return runs - 1;
}

static void count_losses(struct ibs_pair *pair,
			 const struct ibs_options *options)
{
	struct ibs_pair_figures *figures = &pair->figures;
	uint32_t runs = count_runs_of_loss(pair);

	figures->loss_ratio = figures->counted ?
				      (double)figures->lost / figures->counted :
				      NAN;
	/* A share near the limit must not raise and clear by turns. */
	figures->leaky =
		runs >= 2 && figures->loss_ratio >= options->latency_loss / 2;
	if (figures->lossy)
		figures->lossy = figures->leaky;
	else
		figures->lossy = runs >= LOSSY_RUNS &&
				 figures->lost >= LOSSY_PROBES &&
				 figures->loss_ratio >= options->latency_loss;
}

/* What came since the last sweep stays, however long ago that was. */
static void trim_window(struct ibs_pair *pair,
			const struct ibs_options *options, int64_t now_ns)
{
	uint32_t old = 0;

	for (; old < pair->count - pair->fresh; old++) {
		int64_t age_ns = now_ns - pair->window[old].sent_ns;

		if (age_ns <= ibs_ns(options->latency_window_s) ||
		    (pair->count - old <= WINDOW_PROBES && age_ns <= OLDEST_NS))
			break;
	}
	ibs_pair_drop_oldest(pair, old);
	pair->fresh = 0;
}

/* A slow pair keeps its baseline, until its slowness is as old as "forget". */
static void age_baseline(struct ibs_pair *pair,
			 const struct ibs_options *options, int64_t now_ns)
{
	struct ibs_baseline *baseline = &pair->baseline;
	int64_t age_ns = now_ns - baseline->period_ns;
	bool is_fine = pair->figures.most_us <= pair->figures.limit_us;

	if (!(baseline->low_us > 0) || age_ns < PERIOD_NS ||
	    (!is_fine && age_ns < ibs_ns(options->forget_s / 2)))
		return;
	baseline->earlier_low_us = baseline->low_us;
	baseline->low_us = 0;
	baseline->period_ns = now_ns;
}

int ibs_track_latency(struct ibs_latency *latency,
		      const struct ibs_options *options, int64_t now_ns)
{
	for (uint32_t i = latency->count; i--;) {
		struct ibs_pair *pair = &latency->pairs[i];

		if (pair->dormant_ns &&
		    now_ns - pair->dormant_ns > ibs_ns(options->forget_s)) {
			ibs_latency_remove(latency, i);
			continue;
		}
		trim_window(pair, options, now_ns);
		if (ibs_array_reserve(latency->scratch,
				      latency->scratch_capacity,
				      2 * (size_t)pair->capacity + 1)) {
			latency->current = false;
			return -ENOMEM;
		}
		count_losses(pair, options);
		take_times(latency->scratch, pair, options);
		age_baseline(pair, options, now_ns);
		if (!pair->figures.lossy && !pair->failing_ns &&
		    !(pair->figures.least_us > pair->figures.limit_us))
			pair->troubled_ns = 0;
		else if (!pair->troubled_ns)
			pair->troubled_ns = now_ns;
	}

	bool starved = latency->starved;

	latency->starved = false;
	return starved ? -ENOMEM : 0;
}
