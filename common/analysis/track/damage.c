#include "analysis/track/damage.h"

#include <math.h>

/* Healthy links never retrain, but one touch of a cable can do it twice. */
#define LEAST_RECOVERIES 3

/*
 * Half of all healthy NDR links lose a block now and then. A lost block has
 * some ten wrong bits, so this is an effective bit error rate of about 1e-11,
 * which is the limit for NDR. They come in bursts, so a few give no rate.
 */
#define LOST_BLOCKS_PER_BIT 1e-12
#define LEAST_LOST_BLOCKS 10

static const enum ibs_counter damage_counters[IBS_DAMAGE_COUNT] = {
	[IBS_DAMAGE_RCV] = IBS_RCV_ERRORS,
	[IBS_DAMAGE_SYMBOL] = IBS_SYMBOL_ERRORS,
	[IBS_DAMAGE_INTEGRITY] = IBS_INTEGRITY_ERRORS,
};

/* Only a share of a long gap counts, but one error stays one. */
static double error_weight(double count, double seconds,
			   const struct ibs_options *options)
{
	return ceil(count / fmax(1, seconds / options->error_window_s)) /
	       options->error_threshold;
}

struct ibs_evidence ibs_weigh_errors(const struct ibs_end *end,
				     const struct ibs_options *options,
				     int64_t now_ns, enum ibs_damage *type)
{
	const struct ibs_history *history = end->track.history;
	struct ibs_evidence worst = { .seconds = history->damage_s };

	/* One bit error can move several counters, so they are not added. */
	*type = 0;
	for (int i = 0; i < IBS_DAMAGE_COUNT; i++) {
		double count = ibs_recent_sum(&history->damage[i], now_ns,
					      options->error_window_s);

		if (count > worst.count) {
			worst.count = count;
			*type = i;
		}
	}
	worst.weight = error_weight(worst.count, worst.seconds, options);
	return worst;
}

static struct ibs_evidence count_upsets(const struct ibs_upsets *upsets,
					int64_t now_ns, double window_s)
{
	double count = fmax(ibs_recent_sum(&upsets->recent, now_ns, window_s),
			    upsets->at_limit);

	return (struct ibs_evidence){ count, upsets->seconds,
				      .stuck = upsets->at_limit };
}

struct ibs_evidence ibs_weigh_overruns(const struct ibs_end *end,
				       const struct ibs_options *options,
				       int64_t now_ns)
{
	struct ibs_evidence is = count_upsets(&end->track.history->overruns,
					      now_ns, options->error_window_s);

	is.weight = error_weight(is.count, is.seconds, options);
	return is;
}

struct ibs_evidence ibs_weigh_recoveries(const struct ibs_end *end,
					 const struct ibs_options *options,
					 int64_t now_ns)
{
	struct ibs_evidence is = count_upsets(&end->track.history->recoveries,
					      now_ns, options->error_window_s);
	double windows = fmax(1, is.seconds / options->error_window_s);

	is.weight = is.count / (LEAST_RECOVERIES * windows);
	return is;
}

/* Readings can be further apart than the window, so it ends at the last. */
struct ibs_evidence ibs_weigh_lost_blocks(const struct ibs_end *end,
					  const struct ibs_options *options,
					  double watched_s)
{
	const struct ibs_lost_blocks *fec = &end->track.history->fec;
	double window_s = options->error_window_s;

	if (options->detail != IBS_DETAIL_FULL || !fec->read_ns ||
	    !end->rate_bps)
		return (struct ibs_evidence){ 0 };

	double count = ibs_recent_sum(&fec->blocks, fec->read_ns, window_s);
	double seconds =
		ibs_recent_sum(&fec->milliseconds, fec->read_ns, window_s) /
		1e3;
	double bits = (double)end->rate_bps * fmax(seconds, watched_s);
	double least =
		fmax(bits * LOST_BLOCKS_PER_BIT,
		     IBS_MAX(LEAST_LOST_BLOCKS, options->error_threshold));

	return (struct ibs_evidence){ count, seconds, count / least };
}

static bool holds_evidence(const struct ibs_tracked_link *link,
			   const struct ibs_end *end)
{
	const struct ibs_options *options = link->options;
	const struct ibs_history *history = end->track.history;
	enum ibs_damage type;

	return ibs_weigh_errors(end, options, link->now_ns, &type).count ||
	       ibs_weigh_overruns(end, options, link->now_ns).count ||
	       ibs_weigh_recoveries(end, options, link->now_ns).count ||
	       ibs_recent_sum(&history->fec.blocks, history->fec.read_ns,
			      options->error_window_s) ||
	       ibs_trend_rising(&history->errors, options->trend_period_s) ||
	       ibs_trend_rising(&history->corrections, options->trend_period_s);
}

/*
 * Somebody's clear takes whatever was counted since the last reading. If that
 * was a moment ago and the window is empty, there was little to take.
 */
static bool clear_may_hide_damage(const struct ibs_tracked_link *link,
				  const struct ibs_end *end)
{
	double moment_s = IBS_LONG_READING * link->options->error_window_s;

	return ibs_meter_begun_again(&end->meter) &
		       (IBS_DAMAGE_COUNTERS | IBS_UPSET_COUNTERS) &&
	       (!(end->meter.errors_s <= moment_s) ||
		holds_evidence(link, end));
}

/* It may have counted for only a moment of the time since the last reading. */
static bool has_filled(const struct ibs_meter *meter)
{
	return meter->risen & meter->saturated &
	       (IBS_DAMAGE_COUNTERS | IBS_UPSET_COUNTERS);
}

/* Whoever had the link down may have cured it, so it starts afresh. */
static void forget(const struct ibs_tracked_link *link, struct ibs_end *end)
{
	struct ibs_history *history = end->track.history;

	if (holds_evidence(link, end))
		history->forgotten_ns = link->now_ns;
	for (int i = 0; i < IBS_DAMAGE_COUNT; i++)
		history->damage[i] = (struct ibs_recent){ 0 };
	history->overruns = history->recoveries = (struct ibs_upsets){ 0 };
	history->fec = (struct ibs_lost_blocks){ 0 };
	history->errors = history->corrections = (struct ibs_trend){ 0 };
}

/*
 * What took @seconds to count is about to join counts of the window alone, and
 * so must leave the window as if it had been read all along.
 */
static void thin_out(const struct ibs_tracked_link *link,
		     struct ibs_recent *recent, double seconds)
{
	double window_s = link->options->error_window_s;

	if (seconds > IBS_LONG_READING * window_s)
		ibs_recent_spread(recent, seconds, window_s);
}

static void add_errors(const struct ibs_tracked_link *link, struct ibs_end *end)
{
	const struct ibs_options *options = link->options;
	const struct ibs_meter *meter = &end->meter;
	struct ibs_history *history = end->track.history;
	double errors = 0;

	for (int i = 0;
	     i < IBS_DAMAGE_COUNT && meter->risen & IBS_DAMAGE_COUNTERS; i++)
		thin_out(link, &history->damage[i], history->damage_s);
	for (int i = 0; i < IBS_DAMAGE_COUNT; i++) {
		uint32_t rise = ibs_error_rise(meter, damage_counters[i]);

		if (!rise)
			continue;
		ibs_recent_add(&history->damage[i], rise, link->now_ns,
			       options->error_window_s);
		history->damage_s = meter->errors_s;
		errors += rise;
	}
	if (meter->exact & IBS_BIT(IBS_RCV_ERRORS) && !isnan(meter->errors_s))
		ibs_trend_add(&history->errors, errors, meter->errors_s,
			      options->trend_period_s);
}

static void add_upsets(const struct ibs_tracked_link *link,
		       const struct ibs_meter *meter, enum ibs_counter counter,
		       struct ibs_upsets *upsets)
{
	double window_s = link->options->error_window_s;
	uint32_t rise = ibs_error_rise(meter, counter);

	if (rise) {
		thin_out(link, &upsets->recent, upsets->seconds);
		ibs_recent_add(&upsets->recent, rise, link->now_ns, window_s);
		upsets->seconds = meter->errors_s;
		upsets->at_limit = (uint32_t)fmin(
			ibs_recent_sum(&upsets->recent, link->now_ns, window_s),
			UINT32_MAX);
	}
	if (meter->present & ~meter->saturated & IBS_BIT(counter))
		upsets->at_limit = 0;
}

static void add_fec(const struct ibs_tracked_link *link,
		    const struct ibs_details *details,
		    struct ibs_history *history)
{
	double window_s = link->options->error_window_s;
	struct ibs_lost_blocks *fec = &history->fec;
	bool spans_bounce = fec->bounced || link->ends[0]->track.bounced;

	fec->bounced = spans_bounce && isnan(details->fec_seconds);
	if (spans_bounce || isnan(details->fec_seconds))
		return;
	if (!isnan(details->pre_fec_ber))
		ibs_trend_add(&history->corrections, details->corrections,
			      details->fec_seconds,
			      link->options->trend_period_s);
	if (isnan(details->lost_blocks))
		return;
	if (details->lost_blocks > 0)
		ibs_recent_add(&fec->blocks,
			       (uint32_t)fmin(details->lost_blocks, UINT32_MAX),
			       link->now_ns, window_s);
	ibs_recent_add(&fec->milliseconds,
		       (uint32_t)fmin(details->fec_seconds * 1e3, UINT32_MAX),
		       link->now_ns, window_s);
	fec->read_ns = link->now_ns;
}

static bool is_erring(const struct ibs_tracked_link *link,
		      const struct ibs_end *end)
{
	const struct ibs_options *options = link->options;
	enum ibs_damage type;

	return ibs_weigh_errors(end, options, link->now_ns, &type).weight >=
		       1 ||
	       ibs_weigh_overruns(end, options, link->now_ns).weight >= 1 ||
	       ibs_weigh_lost_blocks(end, options, options->error_window_s)
			       .weight >= 1;
}

/* Of errors and retraining, what came first names the fault while it lasts. */
static void choose_symptom(const struct ibs_tracked_link *link)
{
	bool retrains = false, led = false, errs = false;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];

		if (!end->track.history)
			continue;
		retrains |=
			ibs_weigh_recoveries(end, link->options, link->now_ns)
				.weight >= 1;
		led |= end->track.history->retrained_first;
	}
	for (unsigned i = 0; i < link->end_count && retrains; i++)
		errs |= link->ends[i]->track.history &&
			is_erring(link, link->ends[i]);
	for (unsigned i = 0; i < link->end_count; i++)
		if (link->ends[i]->track.history)
			link->ends[i]->track.history->retrained_first =
				retrains && (led || !errs);
}

static bool was_cleared(const struct ibs_tracked_link *link)
{
	for (unsigned i = 0; i < link->end_count; i++)
		if (ibs_meter_begun_again(&link->ends[i]->meter) &
		    IBS_ERROR_COUNTERS)
			return true;
	return false;
}

static void add_despite_bounce(const struct ibs_tracked_link *link,
			       struct ibs_end *end, bool was_down)
{
	struct ibs_history *history = end->track.history;

	/* Not counted, but the fault may be going on. */
	if (end->meter.risen & (IBS_DAMAGE_COUNTERS | IBS_UPSET_COUNTERS))
		history->forgotten_ns = link->now_ns;
	/* A down that a clear may hide would not fill this counter. */
	if (end->meter.saturated & IBS_BIT(IBS_LINK_RECOVERIES) && !was_down &&
	    was_cleared(link))
		add_upsets(link, &end->meter, IBS_LINK_RECOVERIES,
			   &history->recoveries);
}

void ibs_track_damage(const struct ibs_tracked_link *link, bool was_down)
{
	for (unsigned i = 0; i < link->end_count; i++) {
		struct ibs_end *end = link->ends[i];
		struct ibs_history *history = end->track.history;

		if (!history)
			continue;
		if (was_down)
			forget(link, end);
		if (link->details[i])
			add_fec(link, link->details[i], history);
		if (clear_may_hide_damage(link, end) || has_filled(&end->meter))
			history->forgotten_ns = link->now_ns;
		if (link->ends[0]->track.bounced) {
			add_despite_bounce(link, end, was_down);
			continue;
		}
		add_errors(link, end);
		add_upsets(link, &end->meter, IBS_BUFFER_OVERRUNS,
			   &history->overruns);
		add_upsets(link, &end->meter, IBS_LINK_RECOVERIES,
			   &history->recoveries);
	}
	choose_symptom(link);
}
