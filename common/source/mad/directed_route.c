#include "source/mad/directed_route.h"

#define NO_WAY UINT8_MAX

/* Whether an SMP can get to @port and leave by it. Hosts do not forward. */
static bool leads_on(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;

	return graph->ports[port].peer != IBS_NONE &&
	       (port == graph->local_port ||
		ibs_graph_on_switch(graph, port)) &&
	       fabric->nodes[graph->ports[port].node].hops < IBS_MAX_HOPS &&
	       ibs_fabric_link_state(fabric, port) > IBS_STATE_DOWN;
}

/* A silent switch may not forward, and a cable may have been moved. */
static bool is_sure(const struct ibs_fabric *fabric, uint32_t port)
{
	return ibs_fabric_target(fabric, port)->reach != IBS_SILENT &&
	       fabric->ports[port]->broken_ns < fabric->discovered_ns;
}

/* Breadth first from the @queued nodes; returns how many there are then. */
static uint32_t spread(struct ibs_fabric *fabric, uint32_t queued, bool wary)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t i = 0; i < queued; i++) {
		const struct ibs_node *node = &graph->nodes[fabric->queue[i]];
		uint8_t hops = fabric->nodes[fabric->queue[i]].hops;

		for (uint32_t n = 0; n < node->port_count; n++) {
			uint32_t port = node->first_port + n;

			if (!leads_on(fabric, port) ||
			    (wary && !is_sure(fabric, port)))
				continue;

			uint32_t next =
				graph->ports[graph->ports[port].peer].node;

			if (graph->nodes[next].type != IBS_SWITCH ||
			    fabric->nodes[next].hops != NO_WAY)
				continue;
			fabric->nodes[next].hops = hops + 1;
			fabric->nodes[next].way_in = port;
			fabric->queue[queued++] = next;
		}
	}
	return queued;
}

void ibs_directed_plan_anyway(struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t own = graph->ports[graph->local_port].node;

	for (uint32_t i = 0; i < graph->node_count; i++) {
		fabric->nodes[i].hops = i == own ? 0 : NO_WAY;
		fabric->nodes[i].way_in = IBS_NONE;
	}
	fabric->queue[0] = own;
	spread(fabric, spread(fabric, 1, true), false);
}

void ibs_directed_plan(struct ibs_fabric *fabric)
{
	if (fabric->directed)
		ibs_directed_plan_anyway(fabric);
}

static bool is_own(const struct ibs_fabric *fabric,
		   const struct ibs_target *target)
{
	return target == ibs_fabric_target(fabric, fabric->graph->local_port);
}

/* The port that the last hop to @target leaves by, or IBS_NONE. */
static uint32_t way_to(const struct ibs_fabric *fabric,
		       const struct ibs_target *target)
{
	uint32_t peer = fabric->graph->ports[target->first_port].peer;

	if (is_own(fabric, target))
		return IBS_NONE;
	if (ibs_graph_on_switch(fabric->graph, target->first_port))
		return fabric->nodes[target->node].way_in;
	return peer != IBS_NONE && leads_on(fabric, peer) ? peer : IBS_NONE;
}

bool ibs_directed_reaches(const struct ibs_fabric *fabric,
			  const struct ibs_target *target)
{
	return is_own(fabric, target) || way_to(fabric, target) != IBS_NONE;
}

enum ibs_mad_class ibs_smp_class(const struct ibs_fabric *fabric,
				 const struct ibs_target *target)
{
	/* Which of two holders gets what is sent to a LID shows only so. */
	if (!fabric->directed || target->same_lid != IBS_NONE)
		return IBS_CLASS_SMP;
	return ibs_directed_reaches(fabric, target) ? IBS_CLASS_DIRECTED :
						      IBS_CLASS_SMP;
}

void ibs_directed_path(const struct ibs_fabric *fabric,
		       const struct ibs_target *target, struct ibs_path *path)
{
	const struct ibs_port *ports = fabric->graph->ports;
	uint32_t port = way_to(fabric, target);

	path->hops =
		port == IBS_NONE ? 0 : fabric->nodes[ports[port].node].hops + 1;
	for (unsigned hop = path->hops; hop-- > 0;) {
		path->ports[hop] = ports[port].number;
		port = fabric->nodes[ports[port].node].way_in;
	}
}
