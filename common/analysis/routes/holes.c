#include "analysis/routes/holes.h"

#include "analysis/routes/passes.h"
#include "base/array.h"

/* If its routes cannot be read in this time, a silent node is blamed. */
#define MOST_SWEEPS 8

int ibs_errand_add(struct ibs_routes *routes, struct ibs_route_errand errand)
{
	if (ibs_array_reserve(routes->errands, routes->errand_capacity,
			      routes->errand_count + 1))
		return -ENOMEM;
	routes->errands[routes->errand_count++] = errand;
	return 0;
}

static enum ibs_hole examine(const struct ibs_fabric *fabric,
			     const struct ibs_route_errand *errand)
{
	struct ibs_trace trace;

	ibs_route_trace(fabric, errand, &trace);
	if (ibs_route_is_broken(trace.end))
		return IBS_BEHIND_HOLE;
	if (ibs_trace_awaits(fabric, &trace) &&
	    fabric->routes->sweep < errand->since + MOST_SWEEPS)
		return IBS_HOLE_POSSIBLE;
	return IBS_NO_HOLE;
}

/* Returns whether it is newly hidden, or -ENOMEM. */
static int track_silent(struct ibs_fabric *fabric, struct ibs_target *target,
			uint32_t since)
{
	const struct ibs_target *own =
		ibs_fabric_target(fabric, fabric->graph->local_port);
	struct ibs_target_track *track = &target->track;
	struct ibs_routes *routes = fabric->routes;
	bool was_hidden = track->hole == IBS_BEHIND_HOLE;

	if (!track->silent_in)
		track->silent_in = routes->sweep + 1;

	struct ibs_route_errand ways[] = {
		ibs_errand_between(fabric, own, target, track->silent_in),
		ibs_errand_between(fabric, target, own, track->silent_in),
	};

	track->hole = IBS_NO_HOLE;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(ways); i++) {
		enum ibs_hole hole = examine(fabric, &ways[i]);

		track->hole = (uint8_t)IBS_MAX(track->hole, hole);
		if (!i)
			track->hole_ahead = hole == IBS_BEHIND_HOLE;
		if (hole == IBS_BEHIND_HOLE && !was_hidden)
			ibs_passes_doubt(routes, ways[i].lid);
		if (hole == IBS_BEHIND_HOLE)
			ways[i].since = IBS_MAX(ways[i].since, since);
		if (hole && ibs_errand_add(routes, ways[i]))
			return -ENOMEM;
	}
	/* Once the hole is mended, it needs a sweep to answer again. */
	if (was_hidden && !track->hole) {
		track->hole = IBS_HOLE_POSSIBLE;
		track->silent_in = 0;
	}
	return track->hole == IBS_BEHIND_HOLE && !was_hidden;
}

int ibs_track_holes(struct ibs_fabric *fabric, uint32_t since, bool postpone)
{
	int count = 0;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (target->reach != IBS_SILENT ||
		    fabric->routes->verdict.bypassed ||
		    target->first_port == fabric->graph->local_port ||
		    !ibs_target_is_routed(fabric, target)) {
			target->track.hole = IBS_NO_HOLE;
			target->track.silent_in = 0;
			continue;
		}

		int rc = track_silent(fabric, target, since);

		if (rc < 0)
			return rc;
		if (rc && postpone)
			target->track.read_lid = 0;
		count += rc;
	}
	return count;
}
