/* What each piece of the helper's news does to the pairs. */
#include "analysis/track/latency.h"

#include <math.h>

#include "base/array.h"

/* Ten minutes at the highest rate. */
#define MAX_WINDOW 65536

/* A peer is failing after this many losses in a row, over this much time. */
#define FAILING_LOSSES 3
#define FAILING_NS (2 * IBS_NS_PER_S)

/* In this time, the queue of a responder that does not run may overflow. */
#define STALL_NS (100 * IBS_NS_PER_MS)

static void add_trip(struct ibs_latency *latency, struct ibs_pair *pair,
		     struct ibs_round_trip trip)
{
	if (pair->count == MAX_WINDOW)
		ibs_pair_drop_oldest(pair, MAX_WINDOW / 4);
	if (ibs_array_reserve(pair->window, pair->capacity, pair->count + 1)) {
		latency->starved = true;
		return;
	}
	pair->window[pair->count++] = trip;
	pair->fresh++;
}

/* Round trips by another route or clock are no measure of these. */
static void renew_baseline(struct ibs_pair *pair, int64_t at_ns)
{
	pair->baseline = (struct ibs_baseline){ .period_ns = at_ns,
						.route = pair->baseline.route };
	for (uint32_t i = 0; i < pair->count; i++)
		pair->window[i].rtt_us = 0;
}

/*
 * If the network was slow from the start, the baseline falls when it recovers.
 * The round trips of before must not then be judged against the new one.
 */
static void lower_baseline(struct ibs_baseline *baseline,
			   const struct ibs_round_trip *trip)
{
	const float steep = 0.8F;

	if (isnan(ibs_baseline_idle_us(baseline)) ||
	    trip->doubt_us < baseline->least_doubt_us)
		baseline->least_doubt_us = trip->doubt_us;
	if (trip->rtt_us < steep * ibs_baseline_idle_us(baseline))
		baseline->settled_ns = trip->sent_ns;
	if (!(baseline->low_us > 0) || trip->rtt_us < baseline->low_us)
		baseline->low_us = trip->rtt_us;
}

static struct ibs_round_trip note_answer(struct ibs_pair *pair,
					 const struct ibs_probe_news *news)
{
	struct ibs_baseline *baseline = &pair->baseline;
	struct ibs_round_trip trip = { news->at_ns };

	pair->has_answered = true;
	pair->lost_in_row = 0;
	/* A late one has no time if the stall was too long for its receipt. */
	if ((news->rtt_ns || news->type == IBS_PROBE_LATE) &&
	    news->waited_ns - IBS_MAX(news->rtt_ns - news->doubt_ns, 0) >=
		    STALL_NS)
		trip.stall_s = (float)ibs_seconds(news->waited_ns);
	if (!news->rtt_ns || news->at_ns < baseline->period_ns)
		return trip;
	if (news->by_card != baseline->by_card || !baseline->period_ns)
		renew_baseline(pair, news->at_ns);
	baseline->by_card = news->by_card;
	trip.rtt_us = (float)((double)news->rtt_ns / 1e3);
	trip.doubt_us = (float)((double)news->doubt_ns / 1e3);
	lower_baseline(baseline, &trip);
	return trip;
}

/* A stalled host answers late, and that is no loss on the network. */
static void take_late(struct ibs_pair *pair, const struct ibs_probe_news *news)
{
	struct ibs_round_trip trip = note_answer(pair, news);

	for (uint32_t i = pair->count;
	     i-- && pair->window[i].sent_ns >= news->at_ns;)
		if (pair->window[i].sent_ns == news->at_ns)
			pair->window[i] = trip;
}

static void take_restart(struct ibs_pair *pair)
{
	for (; pair->count && pair->window[pair->count - 1].lost; pair->count--)
		pair->fresh -= pair->fresh > 0;
	pair->lost_in_row = 0;
}

static void take_pair(struct ibs_pair *pair, const struct ibs_probe_news *news)
{
	pair->listed = true;
	pair->dormant_ns = 0;
	pair->contact = news->contact;
	if (!news->route)
		return;
	if (pair->baseline.route && pair->baseline.route != news->route)
		renew_baseline(pair, news->at_ns);
	pair->baseline.route = news->route;
}

static void note_failing(struct ibs_pair *pair, int64_t at_ns)
{
	bool failing = pair->contact > IBS_CONTACT_MADE ||
		       (pair->lost_in_row >= FAILING_LOSSES &&
			at_ns - pair->first_lost_ns >= FAILING_NS);

	if (!failing)
		pair->failing_ns = 0;
	else if (!pair->failing_ns)
		pair->failing_ns = at_ns;
}

static void take_for_pair(struct ibs_latency *latency, struct ibs_pair *pair,
			  const struct ibs_probe_news *news)
{
	switch (news->type) {
	case IBS_PROBE_ANSWER:
		pair->probes++;
		add_trip(latency, pair, note_answer(pair, news));
		break;
	case IBS_PROBE_LOST:
		pair->probes++;
		pair->lost++;
		if (!pair->lost_in_row++)
			pair->first_lost_ns = news->at_ns;
		add_trip(latency, pair,
			 (struct ibs_round_trip){ news->at_ns, .lost = true });
		break;
	case IBS_PROBE_LATE:
		take_late(pair, news);
		break;
	case IBS_PROBE_RESTART:
		take_restart(pair);
		break;
	default:
		take_pair(pair, news);
	}
	note_failing(pair, news->at_ns);
}

/* A port that is down keeps its pairs, so that their baselines last. */
static void end_roster(struct ibs_latency *latency, int64_t at_ns)
{
	for (uint32_t i = latency->count; i--;) {
		struct ibs_pair *pair = &latency->pairs[i];

		if (!pair->listed && pair->port_listed) {
			ibs_latency_remove(latency, i);
		} else if (!pair->listed && !pair->dormant_ns) {
			pair->dormant_ns = at_ns;
			pair->contact = IBS_CONTACT_SEEKING;
			pair->count = pair->fresh = pair->lost_in_row = 0;
			pair->failing_ns = 0;
		}
	}
	latency->has_roster = true;
}

void ibs_latency_take(struct ibs_latency *latency,
		      const struct ibs_probe_news *news)
{
	struct ibs_pair *pair = NULL;

	switch (news->type) {
	case IBS_PROBE_ALIVE:
		break;
	case IBS_PROBE_NOTE:
		if (news->level <= IBS_LOG_WARNING)
			memcpy(latency->trouble, news->text,
			       sizeof(latency->trouble));
		break;
	case IBS_PROBE_ROSTER:
		latency->in_roster = true;
		for (uint32_t i = 0; i < latency->count; i++)
			latency->pairs[i].listed =
				latency->pairs[i].port_listed = false;
		break;
	case IBS_PROBE_PORT:
		for (uint32_t i = 0; i < latency->count; i++)
			latency->pairs[i].port_listed |= ibs_same_port(
				&latency->pairs[i].name, &news->name);
		break;
	case IBS_PROBE_END:
		if (latency->in_roster)
			end_roster(latency, news->at_ns);
		latency->in_roster = false;
		break;
	case IBS_PROBE_PAIR:
		pair = ibs_latency_add(latency, &news->name);
		latency->starved |= !pair;
		break;
	default:
		pair = ibs_latency_find(latency, &news->name);
	}
	if (pair)
		take_for_pair(latency, pair, news);
}
