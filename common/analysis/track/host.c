/* Follows this host's ports. */
#include "analysis/track/track.h"

#include "analysis/track/link.h"
#include "analysis/track/port_use.h"

static unsigned link_state(const struct ibs_hca *hca)
{
	unsigned state = hca->swept ? hca->end.link.state : 0;

	if (hca->gone)
		return IBS_STATE_DOWN;
	/* Only a subnet manager leaves a port waiting in Init. */
	if (!hca->infiniband && !hca->omni_path && state > IBS_STATE_DOWN)
		return IBS_STATE_ACTIVE;
	return state;
}

/* Ethernet has no InfiniBand widths and speeds, only a rate. */
static void track_rate(struct ibs_hca *hca)
{
	struct ibs_hca_track *track = &hca->track;
	bool is_sum = hca->bond.adds && !hca->bond.shared;

	if (is_sum != track->best_is_sum)
		track->best_rate_bps = 0;
	track->best_is_sum = is_sum;
	track->best_rate_bps = IBS_MAX(track->best_rate_bps, hca->end.rate_bps);
}

/*
 * A half has something of its own to say only if its port does better. One that
 * is named is left to its lead only if that surely is the same port, and is
 * read.
 */
static bool is_judged(const struct ibs_hca *hca)
{
	if (hca->track.use != IBS_USE_HALF)
		return hca->track.use == IBS_USE_DATA || hca->track.named;

	const struct ibs_end_track *lead = &hca->track.lead->end.track;

	if (hca->track.named && (!hca->track.surely_half || !lead->state))
		return true;
	return hca->end.track.last_state &&
	       hca->end.track.last_state < lead->last_state && !lead->flaps;
}

static void forget_best(struct ibs_hca *hca)
{
	hca->end.track.best_mode = (struct ibs_mode){ 0 };
	hca->track.best_rate_bps = 0;
}

/* A port that has been down for so long is a spare again. */
static bool is_forgotten(const struct ibs_tracked_link *link,
			 const struct ibs_hca *hca)
{
	return link->state == IBS_STATE_DOWN && !hca->track.named &&
	       ibs_seconds_in_state(&hca->end, link->now_ns) >
		       link->options->forget_s;
}

static int track_port(struct ibs_tracked_link *link, struct ibs_hca *hca)
{
	struct ibs_end *end = &hca->end;

	link->state = link_state(hca);
	link->ends[0] = end;

	int rc = ibs_track_link(link);

	if (is_forgotten(link, hca)) {
		end->track.was_up = false;
		forget_best(hca);
	}
	if (link->state == IBS_STATE_ACTIVE && *hca->link_layer &&
	    hca->track.best_on_infiniband != hca->infiniband) {
		hca->track.best_on_infiniband = hca->infiniband;
		forget_best(hca);
	}
	if (hca->infiniband && ibs_link_has_new_best(end))
		end->track.best_mode = end->link.mode;
	if (link->state == IBS_STATE_ACTIVE)
		track_rate(hca);
	return rc;
}

int ibs_track_host(struct ibs_host *host, const struct ibs_options *options,
		   int64_t now_ns)
{
	struct ibs_tracked_link link = { options, now_ns, !host->track.since_ns,
					 .end_count = 1,
					 .first_look = !host->track.looked };
	struct ibs_stuck_waits waits = { 0 };
	int rc = 0;

	ibs_track_port_uses(host, options);
	for (uint32_t i = 0; i < host->port_count; i++)
		if (track_port(&link, host->ports[i]))
			rc = -ENOMEM;
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		hca->track.judged = is_judged(hca);
		if (!hca->track.judged || !ibs_hca_is_cabled(hca))
			continue;
		waits.count +=
			!!(hca->end.meter.saturated & IBS_BIT(IBS_XMIT_WAIT));
		waits.unread |=
			(!hca->swept || hca->hung_sweeps || hca->skipped) &&
			ibs_wait_was_stuck(&hca->end.meter);
	}
	host->track.stuck_waits = waits;
	host->track.looked = true;
	if (!host->track.since_ns)
		host->track.since_ns = now_ns;
	return rc;
}
