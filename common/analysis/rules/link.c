/* The rules on a link's state, width and speed. */
#include "analysis/rules/link_context.h"

#include "analysis/rules/advice.h"
#include "analysis/track/link.h"

static void raise_flapping(const struct ibs_link_context *link)
{
	double window_s = link->facts->options->flap_window_s;
	struct ibs_claim claim =
		ibs_link_claim(link, IBS_LINK_FLAPPING,
			       link->trunk ? IBS_CRITICAL : IBS_WARNING, 0,
			       link->ends[0]->track.flaps);

	ibs_store_raise(
		link->store, &claim,
		"The %s has gone down %.0f times in %s: %s.",
		ibs_phrase_link(&claim.subject).text, claim.value,
		ibs_phrase_time(ibs_link_watched_s(link, window_s)).text,
		ibs_advise_after_down(
			link, link->trunk ? "reseat or replace the cable" :
					    "unless the host is restarting, "
					    "reseat or replace the cable")
			.text);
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
			link->fabric && link->ours &&
					link->fabric->local_port_inactive ?
				", so this collector cannot see the fabric" :
				ibs_phrase_cut_off(link->cut_off).text,
			ibs_advise_after_down(link, step).text);
}

static void judge_activation(const struct ibs_link_context *link)
{
	if (link->ends[0]->track.state_sweeps < 2 ||
	    ibs_seconds_in_state(link->ends[0], link->facts->now_ns) <
		    link->facts->options->init_grace_s) {
		ibs_store_mark_unknown(link->store, IBS_PORT_NOT_ACTIVE,
				       link->id);
		ibs_store_mark_unknown(link->store, IBS_LINK_DOWN, link->id);
		return;
	}

	struct ibs_claim claim = ibs_link_claim(link, IBS_PORT_NOT_ACTIVE,
						IBS_WARNING, 0, link->state);

	ibs_store_supersede(link->store, IBS_LINK_DOWN, link->id);
	ibs_store_raise(link->store, &claim,
			"The %s is up but stuck in %s%s: check that a subnet "
			"manager is running, and read its log.",
			ibs_phrase_link(&claim.subject).text,
			ibs_state_name(link->state),
			ibs_phrase_cut_off(link->cut_off).text);
}

/* The best that both ends enable; unknown if only one is seen. */
static struct ibs_mode enabled_mode(const struct ibs_link_context *link)
{
	struct ibs_mode best = { 0 };

	if (link->end_count == 2)
		best = ibs_link_best_mode(&link->ends[0]->link,
					  &link->ends[1]->link);
	if (link->planes)
		best.width =
			IBS_MIN(best.width, IBS_CABLE_LANES / link->planes);
	return best;
}

/* Why @mode is too little, and *@wanted what it should be; or NULL. */
static const char *shortfall(const struct ibs_link_context *link,
			     struct ibs_mode mode, struct ibs_mode *wanted,
			     enum ibs_severity *severity)
{
	const struct ibs_options *options = link->facts->options;

	*severity = IBS_WARNING;
	/* The expected topology is the design: it overrules every guess. */
	*wanted = link->expected_mode;
	if (ibs_mode_rate_bps(*wanted))
		return ibs_mode_below(mode, *wanted) ?
			       "the expected topology has" :
			       NULL;

	*wanted = (struct ibs_mode){ (uint8_t)options->expect_width,
				     (uint8_t)options->expect_speed };
	/* The planes of a cable share its lanes. */
	if (link->planes)
		wanted->width /= link->planes;
	if (ibs_mode_misses(mode, *wanted))
		return "the configuration expects";
	*wanted = link->ends[0]->track.best_mode;
	if (ibs_mode_below(mode, *wanted))
		return "it has run at";

	struct ibs_mode enabled = enabled_mode(link);

	*wanted = enabled;
	if (ibs_mode_below(mode, *wanted) && mode.width < wanted->width)
		return "both ends enable";
	*wanted = link->parallel_mode;
	if (ibs_mode_below(mode, *wanted))
		return "a parallel link runs at";
	/* Ports do not say what their cable can do. */
	*severity = IBS_INFO;
	*wanted = enabled;
	return ibs_mode_below(mode, *wanted) ? "both ends enable" : NULL;
}

void ibs_link_judge_mode(const struct ibs_link_context *link,
			 enum ibs_severity least)
{
	const struct ibs_end *end = link->ends[0];
	struct ibs_mode mode = end->link.mode, wanted;

	if (!mode.width || !mode.speed || link->unconfirmed) {
		ibs_store_mark_unknown(link->store, IBS_LINK_DEGRADED,
				       link->id);
		return;
	}

	enum ibs_severity severity;
	const char *reason = shortfall(link, mode, &wanted, &severity);

	if (!reason || severity < least)
		return;

	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_DEGRADED, severity, 0,
		link->planes ? link->cable_bps : (double)end->rate_bps);
	struct ibs_phrase left = { "" };

	if (severity > IBS_INFO)
		ibs_link_withdraw_state(link);
	if (link->planes)
		left = ibs_phrase(
			", plane %u of a cable with %.0f Gb/s left,",
			link->fabric->planes->ports[link->ports[0]].number,
			claim.value / 1e9);
	ibs_store_raise(
		link->store, &claim, "The %s%s runs at %s, but %s %s: %s.",
		ibs_phrase_link(&claim.subject).text, left.text,
		ibs_phrase_mode(mode).text, reason,
		ibs_phrase_mode(wanted).text,
		severity == IBS_INFO ?
			"that is normal for a cable of an older generation, so "
			"reseat it only if it should be faster" :
			ibs_advise(link, "reseat the cable, and replace it if "
					 "that does not "
					 "help")
				.text);
}

/* Then the count is only a part of what there was. */
static bool downs_were_cleared(const struct ibs_link_context *link)
{
	for (unsigned i = 0; i < link->end_count; i++)
		if (ibs_meter_begun_again(&link->ends[i]->meter) &
		    IBS_BIT(IBS_LINK_DOWNS))
			return true;
	return false;
}

void ibs_link_judge(const struct ibs_link_context *link)
{
	struct ibs_finding_store *store = link->store;
	bool flapping = link->ends[0]->track.flaps;

	if (!link->explained && (!link->state || link->starting)) {
		ibs_store_mark_group_unknown(store, IBS_GROUP_LINK_STATE,
					     link->id);
		ibs_store_mark_group_unknown(store, IBS_GROUP_LINK_QUALITY,
					     link->id);
	} else if (link->explained || flapping ||
		   (link->state == IBS_STATE_DOWN && link->known)) {
		/* One fault gives one finding. */
		if (!link->explained && flapping)
			raise_flapping(link);
		else if (!link->explained)
			raise_down(link);
		ibs_store_supersede_group(store, IBS_GROUP_LINK_STATE,
					  link->id);
		ibs_store_supersede_group(store, IBS_GROUP_LINK_QUALITY,
					  link->id);
	} else if (link->state == IBS_STATE_DOWN) {
		ibs_link_withdraw(store, link->id);
	} else if (link->state != IBS_STATE_ACTIVE) {
		judge_activation(link);
		ibs_store_mark_group_unknown(store, IBS_GROUP_LINK_QUALITY,
					     link->id);
	} else {
		if (downs_were_cleared(link))
			ibs_store_mark_unknown(store, IBS_LINK_FLAPPING,
					       link->id);
		if (!link->any_mode)
			ibs_link_judge_mode(link, IBS_INFO);
		ibs_link_judge_counters(link);
	}
}
