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

/* A card can change between InfiniBand and Ethernet, whose rates differ. */
static void track_link_layer(struct ibs_hca *hca)
{
	if (!*hca->link_layer ||
	    hca->track.best_on_infiniband == hca->infiniband)
		return;
	hca->track.best_on_infiniband = hca->infiniband;
	hca->end.track.best_mode = (struct ibs_mode){ 0 };
	hca->track.best_rate_bps = 0;
}

static int track_port(struct ibs_tracked_link *link, struct ibs_hca *hca)
{
	struct ibs_end *end = &hca->end;

	link->state = link_state(hca);
	link->ends[0] = end;

	int rc = ibs_track_link(link);

	if (link->state == IBS_STATE_ACTIVE)
		track_link_layer(hca);
	if (hca->infiniband && ibs_link_has_new_best(end))
		end->track.best_mode = end->link.mode;
	if (link->state == IBS_STATE_ACTIVE)
		track_rate(hca);
	return rc;
}

/* A port that stays down is a spare again, unless the host is short of it. */
static void track_spares(struct ibs_host *host,
			 const struct ibs_options *options, int64_t now_ns)
{
	int active = 0, expected = options->expect_ports;

	for (uint32_t i = 0; i < host->port_count; i++)
		active += host->ports[i]->track.use == IBS_USE_DATA &&
			  host->ports[i]->end.track.state == IBS_STATE_ACTIVE;
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca_track *track = &host->ports[i]->track;
		struct ibs_end *end = &host->ports[i]->end;

		if (!expected || end->track.state == IBS_STATE_ACTIVE)
			track->surplus = false;
		else if (active >= expected)
			track->surplus = true;
		if (active && (!expected || track->surplus) &&
		    end->track.state == IBS_STATE_DOWN &&
		    ibs_seconds_in_state(end, now_ns) > options->forget_s)
			end->track.was_up = false;
	}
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
	for (uint32_t i = 0; i < host->port_count + host->displaced_count; i++)
		if (host->ports[i]->left_ns)
			host->ports[i]->track.absent_ns = now_ns;
	track_spares(host, options, now_ns);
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
