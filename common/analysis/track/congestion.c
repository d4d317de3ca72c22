#include "analysis/track/congestion.h"

#include <math.h>

#include "analysis/track/history.h"

/* A port that sends or waits for this share of the time has a backlog. */
#define BACKLOGGED 0.95
/* Of busy-threshold: from where such a port is full, and to where it stays. */
#define NEARLY_FULL 0.94
#define STILL_FULL 0.88

bool ibs_load_is_borderline(const struct ibs_options *options,
			    const struct ibs_end *end)
{
	double utilization = end->meter.derived[IBS_XMIT_UTILIZATION];

	return end->meter.derived[IBS_STALL_RATIO] >=
		       options->stall_threshold &&
	       utilization >= STILL_FULL * options->busy_threshold &&
	       utilization < options->busy_threshold;
}

/* With a backlog, a port waits in whatever time it does not send. */
static bool is_full(const struct ibs_options *options,
		    const struct ibs_end *end)
{
	double stall = end->meter.derived[IBS_STALL_RATIO];
	double utilization = end->meter.derived[IBS_XMIT_UTILIZATION];

	if (!ibs_load_is_borderline(options, end))
		return utilization >= options->busy_threshold;
	return end->track.congested_sweeps ||
	       (utilization >= NEARLY_FULL * options->busy_threshold &&
		utilization + stall >= BACKLOGGED);
}

static enum ibs_load load_of(const struct ibs_options *options,
			     const struct ibs_end *end)
{
	if (!end || ibs_link_down(&end->link))
		return IBS_LOAD_NONE;

	double stall = end->meter.derived[IBS_STALL_RATIO];
	double utilization = end->meter.derived[IBS_XMIT_UTILIZATION];

	if (is_full(options, end))
		return IBS_LOAD_FULL;
	if (stall >= options->stall_threshold)
		return IBS_LOAD_STALLED;
	if (ibs_wait_is_stuck(end) && utilization < IBS_IDLE)
		return IBS_LOAD_NONE;
	return isnan(stall) || isnan(utilization) ? IBS_LOAD_UNKNOWN :
						    IBS_LOAD_NONE;
}

static enum ibs_heading heading_of(const struct ibs_fabric *fabric,
				   uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	if (peer == IBS_NONE || !ibs_graph_on_switch(graph, peer))
		return IBS_HEADING_HOST;

	unsigned own = ibs_fabric_height(fabric, graph->ports[port].node);
	unsigned far = ibs_fabric_height(fabric, graph->ports[peer].node);

	if (!own || !far || own == far)
		return IBS_HEADING_ACROSS;
	return far > own ? IBS_HEADING_UP : IBS_HEADING_DOWN;
}

static void survey_egress(struct ibs_crossing *crossing, unsigned n)
{
	const struct ibs_fabric *fabric = crossing->fabric;
	uint32_t port = crossing->node->first_port + n;
	uint32_t peer = fabric->graph->ports[port].peer;
	const struct ibs_end *end = ibs_fabric_end(fabric, port);
	enum ibs_load load = load_of(crossing->options, end);
	bool inner =
		ibs_is_inner(fabric->planes, port) ||
		(peer != IBS_NONE &&
		 ibs_graph_node_of(fabric->graph, peer)->type == IBS_SHARP);

	if (inner && load == IBS_LOAD_UNKNOWN)
		load = IBS_LOAD_NONE;
	crossing->out[n] = load;
	crossing->outs_unread |=
		load == IBS_LOAD_UNKNOWN &&
		isnan(end->meter.derived[IBS_XMIT_UTILIZATION]);
	if (crossing->heading[n] != IBS_HEADING_HOST)
		return;
	crossing->host_loaded |= load >= IBS_LOAD_FULL;
	crossing->host_unknown |= load == IBS_LOAD_UNKNOWN;
}

static void survey_feeder(struct ibs_crossing *crossing, unsigned n)
{
	const struct ibs_fabric *fabric = crossing->fabric;
	uint32_t port = crossing->node->first_port + n;
	const struct ibs_end *feeder =
		ibs_fabric_end(fabric, fabric->graph->ports[port].peer);

	crossing->in[n] = load_of(crossing->options, feeder);
	crossing->feeders += crossing->in[n] == IBS_LOAD_STALLED;
	/* The tick of a host's counter is seldom known. */
	if (crossing->heading[n] == IBS_HEADING_HOST) {
		if (crossing->in[n] == IBS_LOAD_UNKNOWN)
			crossing->in[n] = IBS_LOAD_NONE;
	} else if (feeder && !ibs_link_down(&feeder->link)) {
		crossing->feeders_unread |= !feeder->meter.present;
		crossing->feeders_stuck |= ibs_wait_is_stuck(feeder);
	}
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

		if (ibs_is_ring(fabric->planes, graph, port))
			continue;
		crossing->heading[n] = heading_of(fabric, port);
		survey_egress(crossing, n);
		survey_feeder(crossing, n);
	}
}

static uint32_t neighbour_at(const struct ibs_crossing *crossing, unsigned n)
{
	const struct ibs_port *ports = crossing->fabric->graph->ports;

	return ports[ports[crossing->node->first_port + n].peer].node;
}

/*
 * Whether what comes in by port @in may leave by @out. Nothing goes back to the
 * switch that it came from, and in a tree what came down does not go up again.
 */
static bool may_cross(const struct ibs_crossing *crossing, unsigned in,
		      unsigned out)
{
	enum ibs_heading from = crossing->heading[in];
	enum ibs_heading to = crossing->heading[out];

	if (from == IBS_HEADING_HOST || to == IBS_HEADING_HOST)
		return in != out;
	return (from != IBS_HEADING_UP || to != IBS_HEADING_UP) &&
	       neighbour_at(crossing, in) != neighbour_at(crossing, out);
}

/* Whether the feeder at @in may be waiting for a root beyond this switch. */
static bool may_wait_for_another(const struct ibs_crossing *crossing,
				 unsigned in)
{
	for (unsigned out = 0; out < crossing->node->port_count; out++)
		if (crossing->out[out] == IBS_LOAD_STALLED &&
		    crossing->heading[out] != IBS_HEADING_HOST &&
		    may_cross(crossing, in, out))
			return true;
	return false;
}

/* Any job fills links between switches: no fault. */
bool ibs_waits_for_egress(const struct ibs_crossing *crossing, unsigned in,
			  unsigned out)
{
	return crossing->in[in] == IBS_LOAD_STALLED &&
	       may_cross(crossing, in, out) &&
	       (crossing->heading[out] == IBS_HEADING_HOST ||
		!may_wait_for_another(crossing, in));
}

struct ibs_held_back ibs_held_by_egress(const struct ibs_crossing *crossing,
					unsigned n)
{
	bool across = crossing->heading[n] == IBS_HEADING_ACROSS;
	struct ibs_held_back held = { 0 };
	bool feeders_unknown = false;

	/* A port with room to spare is no root, whatever else is unknown. */
	if (crossing->out[n] != IBS_LOAD_FULL) {
		const struct ibs_end *end = ibs_fabric_end(
			crossing->fabric, crossing->node->first_port + n);

		held.unknown = crossing->out[n] == IBS_LOAD_UNKNOWN &&
			       isnan(end->meter.derived[IBS_XMIT_UTILIZATION]);
		return held;
	}
	/*
	 * Without tiers any feeder might be bound for this link. A host that is
	 * known to hold traffic back is the likelier cause.
	 */
	if (across && crossing->host_loaded)
		return held;
	for (unsigned in = 0; in < crossing->node->port_count; in++) {
		if (!crossing->in[in] || !may_cross(crossing, in, n))
			continue;
		if (ibs_waits_for_egress(crossing, in, n))
			held.count++;
		else if (crossing->in[in] != IBS_LOAD_FULL)
			feeders_unknown = true;
	}
	held.unknown = held.count ? crossing->outs_unread ||
					    (across && crossing->host_unknown) :
				    feeders_unknown;
	return held;
}

/* The highest load among the ports that the feeder at @in may send to. */
static enum ibs_load load_ahead(const struct ibs_crossing *crossing,
				unsigned in)
{
	enum ibs_load load = IBS_LOAD_NONE;

	for (unsigned out = 0; out < crossing->node->port_count; out++)
		if (crossing->out[out] > load && may_cross(crossing, in, out))
			load = crossing->out[out];
	return load;
}

struct ibs_held_back ibs_held_by_switch(const struct ibs_crossing *crossing)
{
	struct ibs_held_back held = { 0 };

	for (unsigned n = 0; n < crossing->node->port_count; n++) {
		if (crossing->in[n] != IBS_LOAD_STALLED)
			continue;

		enum ibs_load ahead = load_ahead(crossing, n);

		held.count += ahead < IBS_LOAD_FULL;
		held.unknown |= ahead == IBS_LOAD_UNKNOWN;
	}
	if (!held.count)
		held.unknown = crossing->feeders_unread;
	return held;
}

static void count_holding(uint8_t *sweeps, struct ibs_held_back held)
{
	ibs_count_streak(sweeps, held.count && !held.unknown);
}

/* This goes on while the load wanders over the threshold and back. */
static bool waits_for_host(const struct ibs_options *options,
			   const struct ibs_end *end)
{
	return end->meter.derived[IBS_STALL_RATIO] >=
		       options->stall_threshold &&
	       end->track.congested_sweeps < options->congestion_sweeps;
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
					 waits_for_host(options, end));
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

bool ibs_is_backpressured(const struct ibs_fabric *fabric,
			  const struct ibs_options *options, uint32_t port,
			  double stall_ratio)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return stall_ratio >= options->stall_threshold && peer != IBS_NONE &&
	       ibs_graph_on_switch(fabric->graph, peer);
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

	if (isnan(stall))
		return;
	fabric->track.congested |= stall >= options->stall_threshold;
	end->track.backpressured =
		ibs_is_backpressured(fabric, options, port, stall);
	count_known(&fabric->nodes[own->node].track.ports_backpressured,
		    end->track.backpressured);
	count_known(&fabric->track.ports_backpressured,
		    end->track.backpressured);
}
