/* Follows each link of the fabric, in one pass over its ports. */
#include "analysis/track/track.h"

#include "analysis/track/congestion.h"
#include "analysis/track/link.h"
#include "analysis/track/restarts.h"
#include "model/read_ahead.h"

/* A switch cabled to itself is a test rig, and its loops need not match. */
static uint32_t neighbour(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	if (peer == IBS_NONE || !ibs_graph_on_switch(graph, peer) ||
	    graph->ports[peer].node == graph->ports[port].node)
		return IBS_NONE;
	return graph->ports[peer].node;
}

static void find_parallel_modes(struct ibs_fabric *fabric,
				const struct ibs_node *node)
{
	/* By neighbour: the fastest port to it. */
	uint32_t *best = fabric->queue;
	uint32_t first = node->first_port, end = first + node->port_count, to;

	for (uint32_t port = first; port < end; port++)
		if ((to = neighbour(fabric, port)) != IBS_NONE)
			best[to] = port;
	for (uint32_t port = first; port < end; port++)
		if ((to = neighbour(fabric, port)) != IBS_NONE &&
		    fabric->ports[port]->end.rate_bps >
			    fabric->ports[best[to]]->end.rate_bps)
			best[to] = port;
	for (uint32_t port = first; port < end; port++)
		if (fabric->ports[port])
			fabric->ports[port]->track.parallel_mode =
				(to = neighbour(fabric, port)) == IBS_NONE ?
					(struct ibs_mode){ 0 } :
					fabric->ports[best[to]]->end.link.mode;
}

/* A discovery goes by directed routes, and may see what LIDs do not reach. */
static bool is_stale(const struct ibs_fabric *fabric, uint32_t index,
		     const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[index].peer;
	const struct ibs_target *other =
		peer == IBS_NONE ? target : ibs_fabric_target(fabric, peer);
	int64_t since_ns = IBS_MAX(target->silent_ns, other->silent_ns);

	if (other->reach != IBS_SILENT)
		return false;
	if (index == graph->local_port || peer == graph->local_port)
		return fabric->local_device_silent;
	return fabric->ports[index]->checked_ns <
	       IBS_MAX(since_ns, fabric->discovered_ns);
}

/* It is silent, and no discovery has found it at @port since. */
static bool may_be_replaced(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_target *target = ibs_fabric_target(fabric, port);

	return target->reach == IBS_SILENT &&
	       (fabric->graph->ports[port].origin != IBS_FOUND ||
		fabric->discovered_ns < target->silent_ns);
}

bool ibs_link_is_unconfirmed(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return peer != IBS_NONE &&
	       (may_be_replaced(fabric, port) || may_be_replaced(fabric, peer));
}

bool ibs_link_has_any_mode(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	/* Without its far end, an ASIC's link may be any part of a cable. */
	if (peer == IBS_NONE)
		return ibs_is_asic(fabric->planes,
				   fabric->graph->ports[port].node);
	return ibs_is_inner(fabric->planes, port) ||
	       ibs_graph_node_of(fabric->graph, peer)->type == IBS_SHARP;
}

/*
 * While LIDs change, a reply may be another node's, and a best is kept for
 * good. A discovery follows each change, and goes by directed routes.
 */
static bool was_discovered_so(const struct ibs_fabric *fabric, uint32_t port)
{
	return !ibs_mode_below(fabric->graph->ports[port].link.mode,
			       fabric->ports[port]->end.link.mode);
}

static int track_link(struct ibs_fabric *fabric,
		      const struct ibs_side_table *details,
		      struct ibs_tracked_link *link, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;
	struct ibs_end *end = ibs_fabric_end(fabric, port);
	bool ours = port == graph->local_port || peer == graph->local_port;
	bool known = !fabric->ports[port]->track.stale &&
		     (ours || !fabric->local_port_inactive);

	link->state = known ? ibs_fabric_link_state(fabric, port) : 0;
	link->end_count = peer == IBS_NONE ? 1 : 2;
	link->ends[0] = end;
	link->ends[1] = ibs_fabric_end(fabric, peer);
	for (unsigned i = 0; i < link->end_count; i++)
		link->details[i] = ibs_side_port(details, i ? peer : port);

	int rc = ibs_track_link(link);

	if (end->track.bounced)
		ibs_suspect_restart(fabric, port, link->now_ns);
	if (ibs_link_has_new_best(end) && was_discovered_so(fabric, port) &&
	    !ibs_link_has_any_mode(fabric, port) &&
	    !ibs_link_is_unconfirmed(fabric, port))
		end->track.best_mode = end->link.mode;
	return rc;
}

static void count_stuck_wait(struct ibs_stuck_waits *waits,
			     const struct ibs_meter *meter)
{
	waits->count += !!(meter->saturated & IBS_BIT(IBS_XMIT_WAIT));
	waits->unread |= !meter->present && ibs_wait_was_stuck(meter);
}

int ibs_track_links(struct ibs_fabric *fabric,
		    const struct ibs_options *options, int64_t now_ns)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_side_table *details =
		ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE);
	struct ibs_fabric_track *track = &fabric->track;
	struct ibs_tracked_link link = { options, now_ns, !track->since_ns,
					 .first_look = !track->swept_ns };
	int rc = 0;

	if (track->parallel_modes_for != fabric->link_changes)
		for (uint32_t i = 0; i < graph->node_count; i++)
			if (graph->nodes[i].type == IBS_SWITCH)
				find_parallel_modes(fabric, &graph->nodes[i]);
	track->parallel_modes_for = fabric->link_changes;
	track->stuck_waits = (struct ibs_stuck_waits){ 0 };
	ibs_backpressure_begin(fabric);

	for (uint32_t i = 0; i < graph->port_count; i++) {
		struct ibs_fabric_port *port = fabric->ports[i];

		ibs_fabric_read_links_ahead(fabric, i);
		if (!port)
			continue;

		const struct ibs_target *target = ibs_fabric_target(fabric, i);

		port->track.stale = target->reach == IBS_SILENT &&
				    is_stale(fabric, i, target);
		port->track.fresh = port->checked_ns > track->swept_ns;
		count_stuck_wait(&track->stuck_waits, &port->end.meter);
		ibs_backpressure_add(fabric, options, i);
		if (ibs_graph_leads(graph, i) &&
		    track_link(fabric, details, &link, i))
			rc = -ENOMEM;
	}
	return rc;
}
