#include "analysis/track/congestion.h"

#include <math.h>

#include "analysis/track/history.h"

static enum ibs_load load_of(const struct ibs_options *options,
			     const struct ibs_end *end)
{
	if (!end || ibs_link_down(&end->link))
		return IBS_LOAD_NONE;

	double stall = end->meter.derived[IBS_STALL_RATIO];
	double utilization = end->meter.derived[IBS_XMIT_UTILIZATION];

	if (stall >= options->stall_threshold)
		return IBS_LOAD_STALLED;
	if (isnan(stall) || isnan(utilization))
		return IBS_LOAD_UNKNOWN;
	return utilization >= options->busy_threshold ? IBS_LOAD_FULL :
							IBS_LOAD_NONE;
}

void ibs_crossing_survey(struct ibs_crossing *crossing,
			 const struct ibs_fabric *fabric,
			 const struct ibs_options *options, uint32_t node)
{
	const struct ibs_graph *graph = fabric->graph;

	*crossing =
		(struct ibs_crossing){ fabric, options, &graph->nodes[node] };
	for (unsigned n = 0; n < crossing->node->port_count; n++) {
		uint32_t port = crossing->node->first_port + n;
		uint32_t peer = graph->ports[port].peer;
		bool inner =
			ibs_is_inner(fabric->planes, port) ||
			(peer != IBS_NONE &&
			 ibs_graph_node_of(graph, peer)->type == IBS_SHARP);

		if (ibs_is_ring(fabric->planes, graph, port))
			continue;
		crossing->out[n] =
			load_of(options, ibs_fabric_end(fabric, port));
		crossing->in[n] =
			load_of(options, ibs_fabric_end(fabric, peer));
		if (inner && crossing->out[n] == IBS_LOAD_UNKNOWN)
			crossing->out[n] = IBS_LOAD_NONE;
		crossing->outs[crossing->out[n]]++;
		crossing->feeders += crossing->in[n] == IBS_LOAD_STALLED;
		/* The tick of a host's counter is seldom known. */
		if (crossing->in[n] != IBS_LOAD_UNKNOWN ||
		    !ibs_graph_on_switch(graph, peer))
			continue;

		const struct ibs_end *feeder = ibs_fabric_end(fabric, peer);

		crossing->feeders_unknown = true;
		crossing->feeders_unread |= !feeder->meter.present;
		crossing->feeders_stuck |= ibs_wait_is_stuck(feeder);
	}
}

struct ibs_held_back ibs_held_by_egress(const struct ibs_crossing *crossing,
					unsigned n)
{
	const struct ibs_end *end = ibs_fabric_end(
		crossing->fabric, crossing->node->first_port + n);
	/* Nothing is sent back by the link that it came in on. */
	unsigned feeders =
		crossing->feeders - (crossing->in[n] == IBS_LOAD_STALLED);
	bool full = crossing->out[n] == IBS_LOAD_FULL;
	/* A port with room to spare is no root, whatever else is unknown. */
	bool has_room = end->meter.derived[IBS_XMIT_UTILIZATION] <
			crossing->options->busy_threshold;

	return (struct ibs_held_back){
		.count = full ? feeders : 0,
		.unknown = (crossing->outs[IBS_LOAD_UNKNOWN] && !has_room) ||
			   (full && !feeders && crossing->feeders_unknown),
	};
}

struct ibs_held_back ibs_held_by_switch(const struct ibs_crossing *crossing)
{
	unsigned loaded = crossing->outs[IBS_LOAD_FULL] +
			  crossing->outs[IBS_LOAD_STALLED];
	struct ibs_held_back held = { 0 };

	for (unsigned n = 0; n < crossing->node->port_count; n++)
		held.count += crossing->in[n] == IBS_LOAD_STALLED &&
			      loaded == (crossing->out[n] >= IBS_LOAD_FULL);
	held.unknown = held.count ? crossing->outs[IBS_LOAD_UNKNOWN] :
				    crossing->feeders_unread;
	return held;
}

static void count_holding(uint8_t *sweeps, struct ibs_held_back held)
{
	ibs_count_streak(sweeps, held.count && !held.unknown);
}

static void track_switch(struct ibs_fabric *fabric,
			 const struct ibs_options *options, uint32_t node)
{
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_crossing crossing;

	ibs_crossing_survey(&crossing, fabric, options, node);
	for (unsigned n = 0; n < crossing.node->port_count; n++) {
		uint32_t port = crossing.node->first_port + n;
		uint32_t peer = graph->ports[port].peer;
		struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end)
			continue;
		count_holding(&end->track.congested_sweeps,
			      ibs_held_by_egress(&crossing, n));
		if (peer != IBS_NONE && !ibs_graph_on_switch(graph, peer))
			ibs_count_streak(&end->track.slow_sweeps,
					 crossing.out[n] == IBS_LOAD_STALLED);
	}
	count_holding(&fabric->nodes[node].track.congested_sweeps,
		      ibs_held_by_switch(&crossing));
}

void ibs_track_congestion(struct ibs_fabric *fabric,
			  const struct ibs_options *options)
{
	for (uint32_t i = 0; i < fabric->graph->node_count; i++)
		if (fabric->graph->nodes[i].type == IBS_SWITCH)
			track_switch(fabric, options, i);
}

void ibs_backpressure_begin(struct ibs_fabric *fabric)
{
	fabric->track.congested = false;
	fabric->track.ports_backpressured = IBS_NONE;
	for (uint32_t i = 0; i < fabric->graph->node_count; i++)
		fabric->nodes[i].track.ports_backpressured = IBS_NONE;
}

static void count_known(uint32_t *count, bool one_more)
{
	*count = (*count == IBS_NONE ? 0 : *count) + one_more;
}

void ibs_backpressure_add(struct ibs_fabric *fabric,
			  const struct ibs_options *options, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];
	struct ibs_end *end = ibs_fabric_end(fabric, port);
	double stall = end->meter.derived[IBS_STALL_RATIO];
	bool stalled = stall >= options->stall_threshold;

	if (isnan(stall))
		return;
	fabric->track.congested |= stalled;
	end->track.backpressured =
		stalled && own->peer != IBS_NONE &&
		ibs_graph_on_switch(fabric->graph, own->peer);
	count_known(&fabric->nodes[own->node].track.ports_backpressured,
		    end->track.backpressured);
	count_known(&fabric->track.ports_backpressured,
		    end->track.backpressured);
}
