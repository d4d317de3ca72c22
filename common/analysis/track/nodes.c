/* Follows whether, how fast and at which address each target answers. */
#include "analysis/track/track.h"

#include "analysis/track/history.h"
#include "analysis/track/link.h"
#include "analysis/track/restarts.h"

#define USUAL_OVER_SWEEPS 8

/* Whether most of its links, and more than one, have failed since then. */
static bool looks_restarted(const struct ibs_fabric *fabric,
			    const struct ibs_target *target, int64_t since_ns)
{
	uint32_t active = 0, failed = 0;

	for (uint32_t n = 0; n < target->port_count; n++) {
		const struct ibs_fabric_port *port =
			fabric->ports[target->first_port + n];

		if (port && port->end.link.state == IBS_STATE_ACTIVE)
			active++;
		else if (port && (!port->down_ns || port->down_ns >= since_ns))
			failed++;
	}
	return failed > 1 && failed >= active;
}

/*
 * While our own port is inactive, the switch at it may be what is dead. But if
 * our own device went away, that is the cause, unless the switch shows more.
 */
static void note_own_switch(struct ibs_fabric *fabric,
			    struct ibs_target *target, int64_t now_ns)
{
	struct ibs_fabric_track *track = &fabric->track;

	if (!track->device_lost_ns &&
	    (fabric->local_device_silent || fabric->local_driver_restarted))
		track->device_lost_ns = track->swept_ns + 1;
	if (!track->device_lost_ns) {
		target->track.was_dead |= fabric->local_port_inactive;
	} else if (!fabric->local_port_inactive &&
		   target->reach == IBS_ANSWERS) {
		if (looks_restarted(fabric, target, track->device_lost_ns))
			target->track.back_ns = now_ns;
		track->device_lost_ns = 0;
	}
}

/* It went since the last sweep, and the first of its links have trained. */
static bool is_caught_starting(const struct ibs_fabric *fabric,
			       const struct ibs_target *target)
{
	if (fabric->local_port_inactive ||
	    fabric->nodes[target->node].track.outage != IBS_OUTAGE_CUT ||
	    (target->silent_ns <= fabric->track.swept_ns &&
	     target->track.cut_off_ns >= fabric->track.swept_ns))
		return false;
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t port = target->first_port + n;
		unsigned state = fabric->ports[port] ?
					 ibs_fabric_link_state(fabric, port) :
					 0;

		if (state > IBS_STATE_DOWN && state < IBS_STATE_ACTIVE)
			return true;
	}
	return false;
}

/* By another outage, so that nothing is known of its own. */
static bool is_hidden(const struct ibs_fabric *fabric,
		      const struct ibs_target *target)
{
	return fabric->local_port_inactive ||
	       fabric->nodes[target->node].track.outage == IBS_OUTAGE_BEHIND;
}

static void note_restarts(struct ibs_fabric *fabric,
			  const struct ibs_options *options, int64_t now_ns)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[graph->local_port].peer;

	fabric->track.has_restarts = false;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (target->track.was_dead ||
		    (target->reach == IBS_SILENT &&
		     is_caught_starting(fabric, target)))
			target->track.back_ns = ibs_wait_from(
				options, !fabric->track.swept_ns, now_ns);
		if (!is_hidden(fabric, target))
			target->track.was_dead =
				fabric->nodes[target->node].track.outage ==
				IBS_OUTAGE_DEAD;
		if (target->track.restart.suspected ||
		    target->track.restart.count)
			ibs_track_restarts(fabric, options, target, now_ns);
		fabric->track.has_restarts |=
			target->track.restart.state != IBS_STEADY;
	}
	if (peer != IBS_NONE)
		note_own_switch(fabric, ibs_fabric_target(fabric, peer),
				now_ns);
	fabric->track.swept_ns = now_ns;
}

static bool is_slow(const struct ibs_target *target,
		    const struct ibs_options *options)
{
	return target->track.usual_response_ns &&
	       target->response_ns > ibs_ns(options->slow_floor_s) &&
	       (double)target->response_ns >
		       (double)target->track.usual_response_ns *
			       options->slow_factor;
}

/* If most of them seem slow, it is this host that is. */
static bool we_are_slow(const struct ibs_options *options,
			const struct ibs_fabric *fabric)
{
	uint32_t timed = 0, slow = 0;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		timed += fabric->targets[i].response_ns != 0;
		slow += is_slow(&fabric->targets[i], options);
	}
	return slow * 2 > timed;
}

static void track_response(const struct ibs_options *options,
			   struct ibs_target *target)
{
	int64_t *usual_ns = &target->track.usual_response_ns;

	ibs_count_streak(&target->track.slow_sweeps, is_slow(target, options));
	if (target->track.slow_sweeps)
		return;
	if (*usual_ns)
		*usual_ns +=
			(target->response_ns - *usual_ns) / USUAL_OVER_SWEEPS;
	else
		*usual_ns = target->response_ns;
}

/*
 * A discovery during a change of LIDs sees old and new ones, so a second must
 * confirm a clash. Returns whether that is still to come.
 */
static bool track_clash(const struct ibs_fabric *fabric,
			struct ibs_target *target)
{
	struct ibs_target_track *track = &target->track;

	if (target->same_lid == IBS_NONE) {
		track->clash_ns = 0;
		track->clash_confirmed = false;
		return false;
	}
	if (!track->clash_ns)
		track->clash_ns = fabric->discovered_ns;
	track->clash_confirmed =
		track->clash_ns != fabric->discovered_ns ||
		fabric->discovered_ns == fabric->track.first_discovery_ns;
	return !track->clash_confirmed;
}

const char *ibs_track_nodes(struct ibs_fabric *fabric,
			    const struct ibs_options *options, int64_t now_ns)
{
	bool unconfirmed = false;

	note_restarts(fabric, options, now_ns);
	if (fabric->local_port_inactive)
		return NULL;
	if (!fabric->track.since_ns)
		fabric->track.first_discovery_ns = fabric->discovered_ns;
	fabric->track.responses_count = !we_are_slow(options, fabric);
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (!target->track.routable)
			target->track.cut_off_ns = now_ns;
		if (target->response_ns && fabric->track.responses_count)
			track_response(options, target);
		unconfirmed |= track_clash(fabric, target);
	}
	return unconfirmed ? "two ports seem to share a LID" : NULL;
}
