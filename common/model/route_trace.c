#include "model/route_trace.h"

enum ibs_route_end ibs_route_exit(const struct ibs_fabric *fabric,
				  uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;

	if (port == IBS_NONE)
		return IBS_ROUTE_UNCABLED;

	const struct ibs_end *end = ibs_fabric_end(fabric, port);
	uint32_t peer = graph->ports[port].peer;

	/* If it is up, there is a node that the discovery has not seen. */
	if (peer == IBS_NONE)
		return ibs_link_down(end ? &end->link :
					   &graph->ports[port].link) ?
			       IBS_ROUTE_UNCABLED :
			       IBS_ROUTE_BLOCKED;
	if (ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE)
		return IBS_ROUTE_BLOCKED;
	return ibs_graph_on_switch(graph, peer) ? IBS_ROUTE_GOES_ON :
						  IBS_ROUTE_ARRIVES;
}

static enum ibs_route_end arrive(const struct ibs_target *target, unsigned lid)
{
	return ibs_address_has(&target->address, lid) ? IBS_ROUTE_ARRIVES :
							IBS_ROUTE_WRONG_NODE;
}

static enum ibs_route_end take_step(const struct ibs_fabric *fabric,
				    const struct ibs_route_errand *errand,
				    struct ibs_trace *trace)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_target *at =
		&fabric->targets[fabric->nodes[trace->node].target];

	for (unsigned i = 0; i < trace->count; i++)
		if (graph->ports[trace->ports[i]].node == trace->node)
			return IBS_ROUTE_CIRCLES;
	if (!at->table_slot || trace->count == IBS_MAX_ROUTE_SWITCHES)
		return IBS_ROUTE_UNREAD;

	int out = ibs_table_entry(ibs_table_of(fabric, at), errand->lid,
				  errand->since);

	if (out == IBS_ROUTE_UNKNOWN)
		return IBS_ROUTE_UNREAD;
	if (out == IBS_NO_ROUTE)
		return IBS_ROUTE_NO_ENTRY;
	if (!out)
		return arrive(at, errand->lid);

	uint32_t port = ibs_graph_port(graph, trace->node, (unsigned)out);
	enum ibs_route_end end = ibs_route_exit(fabric, port);

	if (end == IBS_ROUTE_UNCABLED)
		return end;
	trace->ports[trace->count++] = port;
	if (end == IBS_ROUTE_ARRIVES)
		return arrive(
			ibs_fabric_target(fabric, graph->ports[port].peer),
			errand->lid);
	if (end == IBS_ROUTE_GOES_ON)
		trace->node = graph->ports[graph->ports[port].peer].node;
	return end;
}

void ibs_route_trace(const struct ibs_fabric *fabric,
		     const struct ibs_route_errand *errand,
		     struct ibs_trace *trace)
{
	const struct ibs_target *from =
		ibs_switch_by_guid(fabric, errand->from);

	trace->count = 0;
	trace->node = from ? from->node : IBS_NONE;
	trace->end = from ? IBS_ROUTE_GOES_ON : IBS_ROUTE_BLOCKED;
	while (trace->end == IBS_ROUTE_GOES_ON)
		trace->end = take_step(fabric, errand, trace);
}

struct ibs_switch_table *ibs_trace_awaits(const struct ibs_fabric *fabric,
					  const struct ibs_trace *trace)
{
	if (trace->end != IBS_ROUTE_UNREAD ||
	    trace->count == IBS_MAX_ROUTE_SWITCHES)
		return NULL;

	const struct ibs_target *at =
		&fabric->targets[fabric->nodes[trace->node].target];

	return ibs_table_is_readable(fabric, at) ? ibs_table_of(fabric, at) :
						   NULL;
}

const struct ibs_target *ibs_home_switch(const struct ibs_fabric *fabric,
					 const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[target->first_port].peer;

	if (ibs_graph_on_switch(graph, target->first_port))
		return target;
	return peer != IBS_NONE && ibs_graph_on_switch(graph, peer) ?
		       ibs_fabric_target(fabric, peer) :
		       NULL;
}

struct ibs_route_errand ibs_errand_between(const struct ibs_fabric *fabric,
					   const struct ibs_target *from,
					   const struct ibs_target *to,
					   uint32_t since)
{
	const struct ibs_target *home = ibs_home_switch(fabric, from);

	return (struct ibs_route_errand){
		home ? fabric->graph->nodes[home->node].guid : 0,
		since,
		to->address.lid,
	};
}

/* A node that directed routes do not find is lost to the manager too. */
bool ibs_target_is_routed(const struct ibs_fabric *fabric,
			  const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;

	return target->track.routable && target->same_lid == IBS_NONE &&
	       graph->nodes[target->node].origin == IBS_FOUND &&
	       (ibs_graph_on_switch(graph, target->first_port) ||
		graph->ports[target->first_port].origin == IBS_FOUND) &&
	       ibs_home_switch(fabric, target);
}
