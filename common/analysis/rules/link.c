/* The rules on a link's state, width and speed. */
#include "analysis/rules/link_context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/track/history.h"
#include "model/port_details.h"

/* A flapping link that stays down for this long is simply down. */
#define SETTLED_DOWN_S 60

static const enum ibs_counter damage_counters[IBS_DAMAGE_COUNT] = {
	[IBS_DAMAGE_RCV] = IBS_RCV_ERRORS,
	[IBS_DAMAGE_SYMBOL] = IBS_SYMBOL_ERRORS,
	[IBS_DAMAGE_INTEGRITY] = IBS_INTEGRITY_ERRORS,
};

#define NOTABLE                                                 \
	(IBS_BIT(IBS_RCV_ERRORS) | IBS_BIT(IBS_SYMBOL_ERRORS) | \
	 IBS_BIT(IBS_INTEGRITY_ERRORS) | IBS_BIT(IBS_LINK_DOWNS))

struct ibs_claim ibs_link_claim(const struct ibs_link_context *link,
				enum ibs_kind kind, enum ibs_severity severity,
				unsigned end, double value)
{
	struct ibs_claim claim = { kind, severity, link->id, .value = value };
	struct ibs_place *place = &claim.subject.place;

	if (link->fabric) {
		claim.subject =
			ibs_subject_port(link->fabric, link->ports[end]);
		return claim;
	}
	claim.subject.local = true;
	place->port = link->hca->port;
	snprintf(place->name, sizeof(place->name), "%s", link->hca->device);
	return claim;
}

static int64_t watched_since_ns(const struct ibs_link_context *link)
{
	return link->fabric ? link->store->fabric_since_ns :
			      link->store->host_since_ns;
}

double ibs_link_watched_s(const struct ibs_link_context *link, double window_s)
{
	return fmin(window_s,
		    ibs_seconds(link->store->now_ns - watched_since_ns(link)));
}

/* Returns whether the link was seen to go down. */
static bool track_state(const struct ibs_link_context *link,
			struct ibs_end *end)
{
	unsigned state = link->state;
	bool fell = end->last_state > IBS_STATE_DOWN && state == IBS_STATE_DOWN;

	if (state != end->last_state) {
		end->state_since_ns =
			watched_since_ns(link) ? link->store->now_ns : 0;
		end->state_sweeps = 0;
	}
	end->last_state = (uint8_t)state;
	end->state_sweeps = IBS_MIN(end->state_sweeps + 1, UINT8_MAX);
	end->was_up |= state > IBS_STATE_DOWN;
	return fell;
}

/*
 * Pulling a cable or restarting a host makes errors and discards that say
 * nothing of the link. The far end shows them a sweep later. A link whose state
 * is unknown may have been down.
 */
static bool has_bounced(const struct ibs_link_context *link)
{
	const uint32_t downs = IBS_BIT(IBS_LINK_DOWNS);

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];

		if ((end->meter.risen & downs) ||
		    (end->state_since_ns && end->state_sweeps <= 2))
			return true;
	}
	return link->state <= IBS_STATE_DOWN;
}

/* An end that was not read at the time shows them in its next reading. */
static void track_bounce(struct ibs_link_context *link)
{
	bool bounced = has_bounced(link);

	link->bounced = bounced;
	for (unsigned i = 0; i < link->end_count; i++) {
		struct ibs_end *end = link->ends[i];
		bool read = end->meter.present & IBS_ERROR_COUNTERS;

		link->bounced |= read && end->unread_bounce;
		end->unread_bounce = !read && (bounced || end->unread_bounce);
	}
}

static void track_counters(const struct ibs_link_context *link,
			   struct ibs_end *end)
{
	const struct ibs_options *options = link->store->options;
	const struct ibs_meter *meter = &end->meter;
	struct ibs_history *history = end->history;
	int64_t now_ns = link->store->now_ns;
	double errors = 0;

	if (ibs_error_rise(meter, IBS_LINK_DOWNS))
		ibs_recent_add(&history->downs_counted,
			       ibs_error_rise(meter, IBS_LINK_DOWNS), now_ns,
			       options->flap_window_s);
	if (link->bounced)
		return;
	for (int i = 0; i < IBS_DAMAGE_COUNT; i++) {
		uint32_t rise = ibs_error_rise(meter, damage_counters[i]);

		if (!rise)
			continue;
		ibs_recent_add(&history->damage[i], rise, now_ns,
			       options->error_window_s);
		history->damage_s = meter->errors_s;
		errors += rise;
	}
	if (meter->exact & IBS_BIT(IBS_RCV_ERRORS) && !isnan(meter->errors_s))
		ibs_trend_add(&history->errors, errors, meter->errors_s,
			      options->trend_period_s);
	if (end->details && !isnan(end->details->pre_fec_ber))
		ibs_trend_add(&history->corrections, end->details->corrections,
			      end->details->fec_seconds,
			      options->trend_period_s);
}

static void track(struct ibs_link_context *link)
{
	struct ibs_finding_store *store = link->store;
	bool fell = false;

	for (unsigned i = 0; i < link->end_count && link->state; i++)
		fell |= track_state(link, link->ends[i]);
	track_bounce(link);
	for (unsigned i = 0; i < link->end_count; i++) {
		struct ibs_end *end = link->ends[i];

		if (!end->history &&
		    (fell || (end->meter.risen & NOTABLE) ||
		     (end->details && end->details->corrections > 0))) {
			end->history = calloc(1, sizeof(*end->history));
			store->out_of_memory |= !end->history;
		}
		if (!end->history)
			continue;
		if (fell)
			ibs_recent_add(&end->history->downs_seen, 1,
				       store->now_ns,
				       store->options->flap_window_s);
		track_counters(link, end);
	}
}

static double seconds_in_state(const struct ibs_link_context *link)
{
	int64_t since_ns = link->ends[0]->state_since_ns;

	return since_ns ? ibs_seconds(link->store->now_ns - since_ns) :
			  INFINITY;
}

/* Each end's counter and our own eyes see the same downs, so take the most. */
static bool judge_flapping(const struct ibs_link_context *link)
{
	struct ibs_finding_store *store = link->store;
	double window_s = store->options->flap_window_s, downs = 0;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_history *history = link->ends[i]->history;

		if (!history)
			continue;
		downs = fmax(downs, ibs_recent_sum(&history->downs_counted,
						   store->now_ns, window_s));
		downs = fmax(downs, ibs_recent_sum(&history->downs_seen,
						   store->now_ns, window_s));
	}
	if (downs < store->options->flap_count ||
	    (link->state == IBS_STATE_DOWN &&
	     seconds_in_state(link) > SETTLED_DOWN_S))
		return false;

	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_FLAPPING,
		link->trunk ? IBS_CRITICAL : IBS_WARNING, 0, downs);

	ibs_store_raise(
		store, &claim,
		"The %s has gone down %.0f times in %s: %sreseat or "
		"replace the cable.",
		ibs_phrase_link(&claim.subject).text, downs,
		ibs_phrase_time(ibs_link_watched_s(link, window_s)).text,
		link->trunk ? "" : "unless the host is restarting, ");
	return true;
}

static void raise_down(const struct ibs_link_context *link)
{
	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_DOWN, link->trunk ? IBS_CRITICAL : IBS_WARNING,
		0, link->cut_off);
	const char *step = "check the cable and the switch port";

	if (link->trunk && !link->cut_off)
		step = "reseat or replace the cable";
	else if (link->fabric)
		step = "check that both ends are running, then reseat or "
		       "replace the cable";
	for (unsigned i = 0; i < link->end_count; i++)
		if (link->ends[i]->link.phys_state == IBS_PHYS_DISABLED)
			step = "its port is disabled, so enable it if that was "
			       "not meant";
	if (link->hca && link->hca->gone)
		step = "its device has vanished, so look for driver or PCIe "
		       "errors in dmesg";
	ibs_store_raise(link->store, &claim, "The %s is down%s: %s.",
			ibs_phrase_link(&claim.subject).text,
			link->ours && link->fabric->local_port_inactive ?
				", so this collector cannot see the fabric" :
				ibs_phrase_cut_off(link->cut_off).text,
			step);
}

static void judge_activation(const struct ibs_link_context *link)
{
	if (link->ends[0]->state_sweeps < 2 ||
	    seconds_in_state(link) < link->store->options->init_grace_s) {
		ibs_store_mark_unknown(link->store,
				       IBS_BIT(IBS_PORT_NOT_ACTIVE), link->id);
		return;
	}

	struct ibs_claim claim = ibs_link_claim(link, IBS_PORT_NOT_ACTIVE,
						IBS_WARNING, 0, link->state);

	ibs_store_supersede(link->store, IBS_BIT(IBS_LINK_DOWN), link->id);
	ibs_store_raise(link->store, &claim,
			"The %s is up but stuck in %s%s: check that a subnet "
			"manager is running, and read its log.",
			ibs_phrase_link(&claim.subject).text,
			ibs_state_name(link->state),
			ibs_phrase_cut_off(link->cut_off).text);
}

/* Why @mode is too little, and *@wanted what it should be; or NULL. */
static const char *shortfall(const struct ibs_link_context *link,
			     struct ibs_mode mode, struct ibs_mode *wanted)
{
	const struct ibs_options *options = link->store->options;

	/* The expected topology is the design: it overrules every guess. */
	*wanted = link->expected_mode;
	if (ibs_mode_rate_bps(*wanted))
		return ibs_mode_below(mode, *wanted) ?
			       "the expected topology has" :
			       NULL;

	*wanted = (struct ibs_mode){ (uint8_t)options->expect_width,
				     (uint8_t)options->expect_speed };
	if (ibs_mode_misses(mode, *wanted))
		return "the configuration expects";
	*wanted = link->ends[0]->best_mode;
	if (ibs_mode_below(mode, *wanted))
		return "it has run at";
	*wanted = ibs_link_best_mode(&link->ends[0]->link,
				     &link->ends[link->end_count - 1]->link);
	if (link->end_count == 2 && ibs_mode_below(mode, *wanted))
		return "both ends enable";
	*wanted = link->parallel_mode;
	return ibs_mode_below(mode, *wanted) ? "a parallel link runs at" : NULL;
}

static void judge_mode(const struct ibs_link_context *link)
{
	struct ibs_end *end = link->ends[0];
	struct ibs_mode mode = end->link.mode, wanted;

	if (!mode.width || !mode.speed || link->unconfirmed) {
		ibs_store_mark_unknown(link->store, IBS_BIT(IBS_LINK_DEGRADED),
				       link->id);
		return;
	}

	const char *reason = shortfall(link, mode, &wanted);

	if (!ibs_mode_below(mode, end->best_mode))
		end->best_mode = mode;
	if (!reason)
		return;

	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_DEGRADED, IBS_WARNING, 0, (double)end->rate_bps);

	ibs_store_raise(link->store, &claim,
			"The %s runs at %s, but %s %s: reseat the cable, and "
			"replace it if that does not help.",
			ibs_phrase_link(&claim.subject).text,
			ibs_phrase_mode(mode).text, reason,
			ibs_phrase_mode(wanted).text);
}

void ibs_link_judge(struct ibs_link_context *link)
{
	struct ibs_finding_store *store = link->store;

	track(link);
	if (!link->explained && (!link->state || link->starting)) {
		ibs_store_mark_unknown(store, IBS_LINK_KINDS, link->id);
	} else if (link->explained || judge_flapping(link)) {
		ibs_store_supersede(store, IBS_LINK_KINDS, link->id);
	} else if (link->state == IBS_STATE_DOWN) {
		if (link->known)
			raise_down(link);
		ibs_store_supersede(store, IBS_LINK_KINDS, link->id);
	} else if (link->state != IBS_STATE_ACTIVE) {
		judge_activation(link);
		ibs_store_mark_unknown(store, IBS_QUALITY_KINDS, link->id);
	} else {
		if (!link->any_mode)
			judge_mode(link);
		ibs_link_judge_counters(link);
	}
}
