#include "analysis/track/restarts.h"

#include <math.h>

#include "analysis/track/history.h"
#include "analysis/track/link.h"
#include "model/health.h"

/* Once the switch answers, the signs have this long to come in. */
#define PATIENCE_S 60
#define PATIENCE_SWEEPS 3

/* What a link says of its switch. */
enum sign {
	DROPPED,
	STAYED, /* or it was the far end that restarted */
	UNREAD,
	NO_SIGN,
	SIGN_COUNT,
};

struct census {
	uint32_t links[SIGN_COUNT], lifelines[SIGN_COUNT];
	uint32_t restarts; /* that the dropped lifelines all show */
	bool is_fresh;	   /* one of them dropped in this sweep */
};

#define FOR_LINKS(port, fabric, target)                                  \
	for (uint32_t port = (target)->first_port;                       \
	     port < (target)->first_port + (target)->port_count; port++) \
		if ((fabric)->graph->ports[port].peer != IBS_NONE)

static bool is_since(int64_t when_ns, int64_t since_ns)
{
	return when_ns && when_ns >= since_ns;
}

static struct ibs_end *far_end(struct ibs_fabric *fabric, uint32_t port)
{
	return ibs_fabric_end(fabric, fabric->graph->ports[port].peer);
}

static struct ibs_last_down last_down(const struct ibs_end *end)
{
	return end->track.history ? end->track.history->last_down :
				    (struct ibs_last_down){ 0 };
}

static bool has_dropped(struct ibs_fabric *fabric, uint32_t port,
			int64_t since_ns)
{
	struct ibs_last_down own = last_down(ibs_fabric_end(fabric, port));

	return is_since(own.lowered_ns, since_ns) ||
	       is_since(own.counted_ns, since_ns) ||
	       is_since(last_down(far_end(fabric, port)).counted_ns, since_ns);
}

/* A link that stays up when hosts reboot: to another switch, or our own. */
static bool is_lifeline(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	return ibs_graph_on_switch(graph, port) &&
	       (peer == graph->local_port || ibs_graph_on_switch(graph, peer));
}

void ibs_suspect_restart(struct ibs_fabric *fabric, uint32_t port,
			 int64_t now_ns)
{
	uint32_t ends[] = { port, fabric->graph->ports[port].peer };
	int64_t before_ns =
		fabric->track.swept_ns ? fabric->track.swept_ns : now_ns;

	if (ends[1] == IBS_NONE || !has_dropped(fabric, port, now_ns))
		return;
	for (int i = 0; i < 2; i++) {
		struct ibs_restart_track *track =
			&ibs_fabric_target(fabric, ends[i])->track.restart;

		if (track->suspected || !is_lifeline(fabric, ends[i]))
			continue;
		/* It may have gone while the last sweep was under way. */
		if (!is_since(track->since_ns, before_ns))
			track->since_ns = before_ns;
		track->suspected = true;
		track->sweeps = 0;
	}
}

/* Its counter of downs is missing or full, or it has restarted itself. */
static bool cannot_count(const struct ibs_meter *meter)
{
	const uint32_t downs = IBS_BIT(IBS_LINK_DOWNS);

	return (~meter->primed | meter->saturated) & downs ||
	       ibs_meter_begun_again(meter) & (downs | IBS_BIT(IBS_XMIT_DATA));
}

static enum sign sign_of(struct ibs_fabric *fabric, uint32_t port,
			 int64_t since_ns)
{
	const struct ibs_end *own = ibs_fabric_end(fabric, port);
	const struct ibs_end *far = far_end(fabric, port);
	bool read = far->meter.present & IBS_BIT(IBS_LINK_DOWNS);

	if (is_since(last_down(far).counted_ns, since_ns))
		return DROPPED;
	/* Whichever end restarts loses its count. */
	if (is_since(last_down(own).counted_ns, since_ns))
		return read ? STAYED : UNREAD;
	if (is_since(last_down(own).lowered_ns, since_ns))
		return DROPPED;
	if (own->track.last_state != IBS_STATE_ACTIVE ||
	    is_since(own->track.state_since_ns, since_ns) ||
	    cannot_count(&far->meter))
		return NO_SIGN;
	return read ? STAYED : UNREAD;
}

static struct census take_census(struct ibs_fabric *fabric,
				 const struct ibs_target *target,
				 int64_t now_ns)
{
	struct census census = { 0 };

	FOR_LINKS (port, fabric, target) {
		if (ibs_is_inner(fabric->planes, port))
			continue;

		enum sign sign =
			sign_of(fabric, port, target->track.restart.since_ns);
		uint32_t downs = last_down(far_end(fabric, port)).tally;

		census.links[sign]++;
		if (!is_lifeline(fabric, port))
			continue;
		census.lifelines[sign]++;
		census.is_fresh |= has_dropped(fabric, port, now_ns);
		if (downs && (!census.restarts || downs < census.restarts))
			census.restarts = downs;
	}
	census.restarts = IBS_MAX(census.restarts, 1);
	return census;
}

/*
 * Three quarters of its links and most lifelines, since a device may fail to
 * count. With one link, a restart looks like a pulled plug.
 */
static bool is_restart(const struct census *census, bool if_unread_dropped)
{
	const uint32_t *links = census->links, *lifelines = census->lifelines;
	uint32_t dropped = links[DROPPED], others = links[STAYED];

	if (if_unread_dropped)
		return dropped + links[UNREAD] >= IBS_MAX(3 * others, 2) &&
		       lifelines[DROPPED] + lifelines[UNREAD] >
			       lifelines[STAYED];
	return dropped >= IBS_MAX(3 * (others + links[UNREAD]), 2) &&
	       lifelines[DROPPED] > lifelines[STAYED] + lifelines[UNREAD];
}

/* Counts the link's flaps again, but for so many @pending restarts. */
static void recount_flaps(struct ibs_fabric *fabric,
			  const struct ibs_options *options, uint32_t port,
			  uint32_t pending, int64_t now_ns)
{
	if (!ibs_graph_leads(fabric->graph, port))
		port = fabric->graph->ports[port].peer;

	struct ibs_end *first = ibs_fabric_end(fabric, port);
	struct ibs_tracked_link link = {
		options, now_ns, .state = first->track.state, .end_count = 2,
		.ends = { first, far_end(fabric, port) }
	};

	first->track.flaps =
		IBS_MIN(first->track.flaps, ibs_link_flaps(&link, pending));
}

/* The switch at the link's other end may have done so already. */
static void excuse(struct ibs_end *end, uint32_t restarts, int64_t since_ns,
		   int64_t now_ns)
{
	struct ibs_history *history = ibs_end_history(end);

	if (!history)
		return;

	struct ibs_last_down *last = &history->last_down;

	if (is_since(last->excused_ns, since_ns))
		since_ns = last->excused_ns + 1;
	if (is_since(last->seen_ns, since_ns))
		ibs_recent_take_back(&history->downs_seen, restarts);
	if (is_since(last->counted_ns, since_ns)) {
		ibs_recent_take_back(&history->downs_counted, restarts);
		/* Those that it has shown are not owed. */
		restarts -= IBS_MIN(restarts, last->tally);
	}
	if (end->meter.primed & ~end->meter.present & IBS_BIT(IBS_LINK_DOWNS))
		last->owed = IBS_MIN(last->owed + restarts, UINT8_MAX);
	last->excused_ns = now_ns;
}

/* One that outruns the sweeps has been back without answering. */
static double seconds_away(const struct ibs_target *target, int64_t now_ns)
{
	return ibs_seconds(now_ns - IBS_MAX(target->silent_ns,
					    target->track.restart.since_ns));
}

static void note_restart(struct ibs_fabric *fabric,
			 const struct ibs_options *options,
			 struct ibs_target *target, const struct census *census,
			 int64_t now_ns)
{
	struct ibs_restart_track *track = &target->track.restart;
	uint32_t restarts = census->restarts;

	FOR_LINKS (port, fabric, target) {
		struct ibs_end *own = ibs_fabric_end(fabric, port);

		excuse(own, restarts, track->since_ns, now_ns);
		excuse(far_end(fabric, port), restarts, track->since_ns,
		       now_ns);
		recount_flaps(fabric, options, port, 0, now_ns);
		if (own->track.history)
			ibs_recent_add(&own->track.history->restarts, restarts,
				       now_ns, options->flap_window_s);
	}
	track->noted_ns = now_ns;
	track->outage_s = 0;
	if (is_since(target->silent_ns, track->since_ns) ||
	    target->reach == IBS_SILENT)
		track->outage_s = (uint16_t)fmin(seconds_away(target, now_ns),
						 UINT16_MAX);
	/* Even if it was never seen dead, its ports need time to come up. */
	if (census->is_fresh ||
	    !is_since(target->track.back_ns, track->since_ns))
		target->track.back_ns =
			ibs_wait_from(options, !fabric->track.swept_ns, now_ns);
}

static bool answers(const struct ibs_fabric *fabric,
		    const struct ibs_target *target)
{
	return !fabric->local_port_inactive && target->reach == IBS_ANSWERS;
}

static bool has_waited_enough(const struct ibs_target *target, int64_t now_ns)
{
	const struct ibs_target_track *track = &target->track;
	int64_t late_ns = now_ns - ibs_ns(PATIENCE_S);

	return track->restart.sweeps > PATIENCE_SWEEPS &&
	       track->restart.since_ns < late_ns &&
	       !is_since(track->cut_off_ns, late_ns) &&
	       !is_since(track->back_ns, late_ns);
}

/* It is back from several, and may again be gone before it can be asked. */
static bool outruns_sweeps(const struct ibs_fabric *fabric,
			   const struct ibs_target *target,
			   const struct census *census)
{
	return fabric->nodes[target->node].track.outage == IBS_OUTAGE_HUNG &&
	       !target->silent_sweeps && census->restarts > 1 &&
	       is_restart(census, true);
}

/* Whether its uptime, read after all that this sweep has seen, rules one out.
 */
static bool has_kept_running(const struct ibs_fabric *fabric,
			     const struct ibs_options *options,
			     const struct ibs_target *target, int64_t now_ns)
{
	const struct ibs_node_health *node =
		ibs_health_of_node(fabric, target->node);
	double suspect_s = ibs_seconds(now_ns - target->track.restart.since_ns);

	return node && node->device.uptime_ns > fabric->track.swept_ns &&
	       node->device.uptime_s > suspect_s + options->flap_window_s;
}

/* Whether its uptime has just shown a restart that its links did not. */
static bool admits_restart(const struct ibs_fabric *fabric,
			   const struct ibs_target *target)
{
	const struct ibs_node_health *node =
		ibs_health_of_node(fabric, target->node);

	return node && node->after_restart_ns > fabric->track.swept_ns &&
	       ibs_graph_on_switch(fabric->graph, target->first_port) &&
	       target->track.restart.noted_ns <
		       node->after_restart_ns -
			       (node->device.uptime_s + 1) * IBS_NS_PER_S;
}

void ibs_suspect_by_uptime(struct ibs_fabric *fabric, struct ibs_target *target)
{
	struct ibs_restart_track *track = &target->track.restart;

	if (!admits_restart(fabric, target))
		return;

	int64_t went_ns = IBS_MAX(
		ibs_health_of_node(fabric, target->node)->before_restart_ns,
		track->noted_ns + 1);

	if (!track->suspected || track->since_ns > went_ns)
		track->since_ns = went_ns;
	track->suspected = true;
}

static void examine(struct ibs_fabric *fabric,
		    const struct ibs_options *options,
		    struct ibs_target *target, int64_t now_ns)
{
	struct ibs_restart_track *track = &target->track.restart;
	struct census census = take_census(fabric, target, now_ns);
	bool possible = !has_kept_running(fabric, options, target, now_ns);

	ibs_count_streak(&track->sweeps, answers(fabric, target));
	if (admits_restart(fabric, target) ||
	    (possible && track->sweeps && is_restart(&census, false)) ||
	    outruns_sweeps(fabric, target, &census)) {
		note_restart(fabric, options, target, &census, now_ns);
		track->suspected = false;
		track->since_ns = now_ns + 1;
	} else if (possible && is_restart(&census, true) &&
		   !has_waited_enough(target, now_ns)) {
		track->likely = census.lifelines[DROPPED] > 1;
		FOR_LINKS (port, fabric, target)
			if (has_dropped(fabric, port, track->since_ns))
				recount_flaps(fabric, options, port,
					      census.restarts, now_ns);
		return;
	} else {
		/* The other links may have been read just before it went. */
		track->suspected = possible && census.is_fresh;
		track->since_ns = now_ns + !possible;
		track->sweeps = 0;
	}
	FOR_LINKS (port, fabric, target)
		if (far_end(fabric, port)->track.history)
			far_end(fabric, port)->track.history->last_down.tally =
				0;
}

/* Each of its ports keeps the count, so that no other node pays for it. */
static uint32_t count_restarts(struct ibs_fabric *fabric,
			       const struct ibs_options *options,
			       const struct ibs_target *target, int64_t now_ns)
{
	double most = 0;

	FOR_LINKS (port, fabric, target) {
		const struct ibs_history *history =
			fabric->ports[port]->end.track.history;

		if (history)
			most = fmax(most,
				    ibs_recent_sum(&history->restarts, now_ns,
						   options->flap_window_s));
	}
	return (uint32_t)fmin(most, UINT16_MAX);
}

/* Our link to it has just trained, so it is back but cannot be asked yet. */
static bool shows_life(const struct ibs_fabric *fabric,
		       const struct ibs_target *target, int64_t now_ns)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[graph->local_port].peer;
	const struct ibs_end *own = &fabric->ports[graph->local_port]->end;

	return peer != IBS_NONE && ibs_fabric_target(fabric, peer) == target &&
	       own->track.last_state > IBS_STATE_DOWN &&
	       ibs_seconds_in_state(own, now_ns) <= IBS_SETTLED_DOWN_S;
}

/* A switch can take minutes to start, and the last time shows how many. */
static bool stays_dead(const struct ibs_options *options,
		       const struct ibs_target *target, int64_t now_ns)
{
	double usual_s = fmin(2.0 * target->track.restart.outage_s,
			      options->flap_window_s);

	return seconds_away(target, now_ns) > fmax(usual_s, IBS_SETTLED_DOWN_S);
}

static enum ibs_restarting classify(const struct ibs_fabric *fabric,
				    const struct ibs_options *options,
				    const struct ibs_target *target,
				    int64_t now_ns)
{
	const struct ibs_restart_track *track = &target->track.restart;

	/* A count that hovers at the threshold must not end it each time. */
	bool goes_on = track->state != IBS_STEADY && track->count > 1;

	if (track->count + goes_on < options->flap_count)
		return IBS_STEADY;
	if (answers(fabric, target))
		return IBS_RESTARTING;
	if (!track->suspected &&
	    (fabric->local_port_inactive ||
	     fabric->nodes[target->node].track.outage <= IBS_OUTAGE_BEHIND))
		return IBS_RESTARTS_HIDDEN;
	if (stays_dead(options, target, now_ns) &&
	    !shows_life(fabric, target, now_ns))
		return IBS_STAYS_DEAD;
	return IBS_RESTARTING;
}

void ibs_track_restarts(struct ibs_fabric *fabric,
			const struct ibs_options *options,
			struct ibs_target *target, int64_t now_ns)
{
	struct ibs_restart_track *track = &target->track.restart;

	track->likely = false;
	if (track->suspected)
		examine(fabric, options, target, now_ns);
	/* An old restart must not run out while the next is under way. */
	if (!track->suspected || track->state != IBS_RESTARTING)
		track->count = (uint16_t)count_restarts(fabric, options, target,
							now_ns);
	track->state = classify(fabric, options, target, now_ns);
}
