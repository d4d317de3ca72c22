#include "analysis/track/track.h"

#include "analysis/topology/rails.h"
#include "analysis/track/congestion.h"
#include "analysis/track/reachability.h"

int ibs_track_fabric(struct ibs_fabric *fabric,
		     const struct ibs_options *options, int64_t now_ns,
		     const char **rediscover)
{
	bool was_congested = fabric->track.congested;

	if (!fabric->track.swept_ns) {
		fabric->track.first_look_from_ns = fabric->discovered_ns;
		fabric->track.first_look_to_ns = now_ns;
	}
	ibs_track_mad_loss(fabric);
	ibs_outage_explain(fabric);
	ibs_track_managers(fabric, options, now_ns);

	int rc = ibs_track_links(fabric, options, now_ns);

	ibs_track_health(fabric, options, now_ns);
	/* One more sweep, to end the streaks. */
	if (fabric->track.congested || was_congested)
		ibs_track_congestion(fabric, options);
	*rediscover = ibs_track_nodes(fabric, options, now_ns);
	if (!fabric->track.since_ns)
		fabric->track.since_ns = now_ns;
	return ibs_rails_update(fabric) ? -ENOMEM : rc;
}
