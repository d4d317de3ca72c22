/* The rules on the counters of a link that works. */
#include "analysis/rules/link_context.h"

#include <math.h>

#include "analysis/track/history.h"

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

		ibs_store_supersede(link->store, IBS_COUNTER_SATURATED,
				    link->id);
		ibs_store_raise(
			link->store, &claim,
			"%s discards %.2g%% of its packets%s%s: look for a "
			"receiver that does not drain, or an MTU mismatch.",
			ibs_phrase_place(&claim.subject.place).text,
			fmin(ratio * 100, 99), peer->name[0] ? " to " : "",
			ibs_phrase_place(peer).text);
		return;
	}
	if (bounced || awaited || !ibs_link_was_read(link, IBS_XMIT_DISCARDS) ||
	    !ibs_link_was_read(link, IBS_XMIT_PACKETS))
		ibs_store_mark_unknown(link->store, IBS_PACKET_LOSS, link->id);
}

/* Another finding tells of the @covered counters. */
static void judge_saturation(const struct ibs_link_context *link,
			     uint32_t covered)
{
	/* What we clear ourselves is stuck only if that did not help. */
	unsigned sweeps =
		link->fabric && link->facts->options->clear_counters ? 2 : 1;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];
		uint32_t stuck =
			end->meter.saturated & IBS_ERROR_COUNTERS & ~covered;
		int count = __builtin_popcount(stuck);

		/* The reading after a clear does not show if discards go on. */
		if (stuck || end->meter.present & ~end->meter.exact &
				     IBS_BIT(IBS_XMIT_DISCARDS))
			ibs_store_mark_unknown(link->store,
					       IBS_COUNTER_SATURATED, link->id);
		if (stuck & IBS_BIT(IBS_XMIT_DISCARDS))
			ibs_store_mark_unknown(link->store, IBS_PACKET_LOSS,
					       link->id);
		if (!stuck || end->track.stuck_sweeps < sweeps)
			continue;
		/* Errors that can no longer be counted have not ended. */
		if (stuck &
		    (IBS_DAMAGE_COUNTERS | IBS_BIT(IBS_BUFFER_OVERRUNS)))
			ibs_store_supersede(link->store, IBS_LINK_ERRORS,
					    link->id);
		if (stuck & IBS_BIT(IBS_XMIT_DISCARDS))
			ibs_store_supersede(link->store, IBS_PACKET_LOSS,
					    link->id);
		if (stuck & IBS_BIT(IBS_LINK_RECOVERIES))
			ibs_store_supersede(link->store, IBS_LINK_RETRAINING,
					    link->id);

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
	if (!ibs_link_was_read(link, IBS_RCV_ERRORS))
		ibs_store_mark_unknown(link->store, IBS_COUNTER_SATURATED,
				       link->id);
}

void ibs_link_judge_counters(const struct ibs_link_context *link)
{
	judge_saturation(link, ibs_link_judge_damage(link));
	judge_loss(link);
}
