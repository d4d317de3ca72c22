/* Follows this host's ports. */
#include "analysis/track/track.h"

#include "analysis/track/link.h"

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

static int track_port(struct ibs_tracked_link *link, struct ibs_hca *hca)
{
	struct ibs_end *end = &hca->end;

	link->state = link_state(hca);
	link->ends[0] = end;

	int rc = ibs_track_link(link);

	/* Ethernet has no InfiniBand widths and speeds, only a rate. */
	if (hca->infiniband && ibs_link_has_new_best(end))
		end->track.best_mode = end->link.mode;
	if (!hca->infiniband && link->state == IBS_STATE_ACTIVE)
		hca->track.best_rate_bps =
			IBS_MAX(hca->track.best_rate_bps, end->rate_bps);
	return rc;
}

int ibs_track_host(struct ibs_host *host, const struct ibs_options *options,
		   int64_t now_ns)
{
	struct ibs_tracked_link link = { options, now_ns, !host->track.since_ns,
					 .end_count = 1 };
	struct ibs_stuck_waits waits = { 0 };
	bool physical = false;
	int rc = 0;

	for (uint32_t i = 0; i < host->port_count; i++)
		physical |= !host->ports[i]->card.is_virtual &&
			    (!host->ports[i]->left_ns || host->ports[i]->gone);
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		hca->track.duplicate = physical && hca->card.is_virtual;
		if (hca->track.duplicate)
			continue;
		if (track_port(&link, hca))
			rc = -ENOMEM;
		waits.count +=
			!!(hca->end.meter.saturated & IBS_BIT(IBS_XMIT_WAIT));
		waits.unread |=
			!hca->swept && ibs_wait_was_stuck(&hca->end.meter);
	}
	host->track.stuck_waits = waits;
	if (!host->track.since_ns)
		host->track.since_ns = now_ns;
	return rc;
}
