/* The rules on the counters of a link that works. */
#include "analysis/rules/link_context.h"

#include <math.h>

#include "analysis/track/history.h"

static const char *const damage_names[IBS_DAMAGE_COUNT] = {
	[IBS_DAMAGE_RCV] = "receive",
	[IBS_DAMAGE_SYMBOL] = "symbol",
	[IBS_DAMAGE_INTEGRITY] = "link integrity",
};

/* The counter with the most errors in the window, of either end. */
struct damage {
	double count, ber;
	unsigned end;
	enum ibs_damage type;
};

static bool all_read(const struct ibs_link_context *link,
		     enum ibs_counter counter)
{
	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_meter *meter = &link->ends[i]->meter;

		if (meter->primed & ~meter->present & IBS_BIT(counter))
			return false;
	}
	return true;
}

/*
 * One bit error can move several counters, so they are not added. The rate is
 * taken over the whole window: one error in one second would be above 1e-12.
 */
static struct damage worst_damage(const struct ibs_link_context *link)
{
	double window_s = link->facts->options->error_window_s;
	struct damage worst = { 0 };

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];

		for (int type = 0;
		     end->track.history && type < IBS_DAMAGE_COUNT; type++) {
			double count = ibs_recent_sum(
				&end->track.history->damage[type],
				link->facts->now_ns, window_s);
			double bits =
				(double)end->rate_bps *
				fmax(window_s, end->track.history->damage_s);

			if (count > worst.count)
				worst = (struct damage){
					count, bits > 0 ? count / bits : 0, i,
					type
				};
		}
	}
	return worst;
}

static void raise_errors(const struct ibs_link_context *link,
			 const struct damage *damage, bool critical)
{
	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_ERRORS, critical ? IBS_CRITICAL : IBS_WARNING,
		damage->end, damage->count);
	const struct ibs_subject *subject = &claim.subject;
	const struct ibs_end *end = link->ends[damage->end];
	double seconds = fmax(
		ibs_link_watched_s(link, link->facts->options->error_window_s),
		end->track.history->damage_s);
	struct ibs_phrase rate = { "" };

	/* Soon after start-up this is above the rate that was judged. */
	if (critical)
		rate = ibs_phrase(", a bit error rate of %.0e",
				  damage->count / seconds /
					  (double)end->rate_bps);
	ibs_store_raise(
		link->store, &claim,
		"%s has had %.0f %s error%s in %s%s: clean or replace %s%s.",
		ibs_phrase_place(&subject->place).text, damage->count,
		damage_names[damage->type], ibs_plural((uint64_t)damage->count),
		ibs_phrase_time(seconds).text, rate.text,
		subject->peer.name[0] ? "the cable to " : "its cable",
		ibs_phrase_place(&subject->peer).text);
}

static bool judge_trend(const struct ibs_link_context *link)
{
	double period_s = link->facts->options->trend_period_s;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_history *history =
			link->ends[i]->track.history;

		if (!history)
			continue;

		double errors = ibs_trend_rising(&history->errors, period_s);
		double rate = errors > 0 ?
				      errors :
				      ibs_trend_rising(&history->corrections,
						       period_s);

		if (rate <= 0)
			continue;

		struct ibs_claim claim = ibs_link_claim(
			link, IBS_ERRORS_RISING, IBS_WARNING, i, rate * 3600);

		ibs_store_raise(
			link->store, &claim,
			"%s on the %s have grown for %s, to %.0f an hour: "
			"replace the cable or its transceivers before it "
			"fails.",
			errors > 0 ? "Errors" : "FEC corrections",
			ibs_phrase_link(&claim.subject).text,
			ibs_phrase_time(IBS_TREND_PERIODS * period_s).text,
			claim.value);
		return true;
	}
	return false;
}

/* Errors and their growth are one fault; only the worse finding is raised. */
static void judge_errors(const struct ibs_link_context *link)
{
	struct damage damage = worst_damage(link);
	bool critical = damage.ber > link->facts->options->critical_ber;

	if (critical) {
		raise_errors(link, &damage, true);
		ibs_store_supersede(link->store, IBS_ERRORS_RISING, link->id);
	} else if (judge_trend(link)) {
		ibs_store_supersede(link->store, IBS_LINK_ERRORS, link->id);
	} else if (damage.count > 0) {
		raise_errors(link, &damage, false);
	} else if (!all_read(link, IBS_RCV_ERRORS)) {
		ibs_store_mark_unknown(link->store, IBS_LINK_ERRORS, link->id);
		ibs_store_mark_unknown(link->store, IBS_ERRORS_RISING,
				       link->id);
	}
}

/* A first reading gives none. A stuck counter never will, so is not awaited. */
static bool awaits_loss_ratio(const struct ibs_meter *meter)
{
	const uint32_t both =
		IBS_BIT(IBS_XMIT_DISCARDS) | IBS_BIT(IBS_XMIT_PACKETS);

	return isnan(meter->derived[IBS_LOSS_RATIO]) &&
	       (meter->present & ~meter->saturated & both) == both;
}

static void judge_loss(const struct ibs_link_context *link)
{
	const struct ibs_options *options = link->facts->options;
	bool bounced = false, awaited = false;

	for (unsigned i = 0; i < link->end_count; i += 2)
		bounced |= link->ends[i]->track.bounced;
	for (unsigned i = 0; i < link->end_count && !bounced; i++) {
		const struct ibs_meter *meter = &link->ends[i]->meter;
		double ratio = meter->derived[IBS_LOSS_RATIO];

		awaited |= awaits_loss_ratio(meter);
		if (!(ratio > options->loss_threshold) ||
		    (double)meter->packets_sent +
				    ibs_error_rise(meter, IBS_XMIT_DISCARDS) <
			    options->loss_min_packets)
			continue;

		struct ibs_claim claim = ibs_link_claim(link, IBS_PACKET_LOSS,
							IBS_WARNING, i, ratio);
		const struct ibs_place *peer = &claim.subject.peer;

		ibs_store_raise(
			link->store, &claim,
			"%s discards %.2g%% of its packets%s%s: look for a "
			"receiver that does not drain, or an MTU mismatch.",
			ibs_phrase_place(&claim.subject.place).text,
			fmin(ratio * 100, 99), peer->name[0] ? " to " : "",
			ibs_phrase_place(peer).text);
		return;
	}
	if (bounced || awaited || !all_read(link, IBS_XMIT_DISCARDS) ||
	    !all_read(link, IBS_XMIT_PACKETS))
		ibs_store_mark_unknown(link->store, IBS_PACKET_LOSS, link->id);
}

static void judge_saturation(const struct ibs_link_context *link)
{
	/* What we clear ourselves is stuck only if that did not help. */
	unsigned sweeps =
		link->fabric && link->facts->options->clear_counters ? 2 : 1;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];
		uint32_t stuck = end->meter.saturated & IBS_ERROR_COUNTERS;
		int count = __builtin_popcount(stuck);

		if (stuck)
			ibs_store_mark_unknown(link->store,
					       IBS_COUNTER_SATURATED, link->id);
		if (end->track.stuck_sweeps < sweeps)
			continue;

		struct ibs_claim claim = ibs_link_claim(
			link, IBS_COUNTER_SATURATED, IBS_WARNING, i, count);

		ibs_store_raise(
			link->store, &claim,
			"%s has %d error counter%s stuck at the limit, so "
			"new errors do not show: clear %s with perfquery "
			"-R%s.",
			ibs_phrase_place(&claim.subject.place).text, count,
			ibs_plural(count), count == 1 ? "it" : "them",
			link->fabric ? ", or set clear-counters" : "");
	}
	if (!all_read(link, IBS_RCV_ERRORS))
		ibs_store_mark_unknown(link->store, IBS_COUNTER_SATURATED,
				       link->id);
}

void ibs_link_judge_counters(const struct ibs_link_context *link)
{
	judge_errors(link);
	judge_loss(link);
	judge_saturation(link);
}
