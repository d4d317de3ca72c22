#include "analysis/routes/confirm.h"

#include "analysis/routes/holes.h"

static struct ibs_route_errand errand_of(const struct ibs_route_fault *fault,
					 uint32_t since)
{
	return (struct ibs_route_errand){ fault->example.from, since,
					  fault->example.lid };
}

static struct ibs_route_errand errand_of_turn(const struct ibs_cycle_turn *turn,
					      uint32_t since)
{
	return (struct ibs_route_errand){ turn->from, since, turn->lid };
}

int ibs_faults_add_errands(struct ibs_routes *routes,
			   const struct ibs_route_faults *faults,
			   const struct ibs_cycle *loop, uint32_t since)
{
	int rc = 0;

	for (uint32_t i = 0; i < faults->count && !rc; i++) {
		const struct ibs_route_fault *fault = &faults->items[i];

		if (fault->example.lid)
			rc = ibs_errand_add(routes, errand_of(fault, since));
		for (unsigned n = 0;
		     fault->kind == IBS_CREDIT_LOOP && n < loop->count && !rc;
		     n++)
			rc = ibs_errand_add(
				routes, errand_of_turn(&loop->turns[n], since));
	}
	return rc;
}

void ibs_faults_reread(struct ibs_fabric *fabric,
		       const struct ibs_route_faults *faults,
		       const struct ibs_pieces *pieces)
{
	for (uint32_t i = 0; i < faults->count; i++) {
		const struct ibs_target *target =
			ibs_switch_by_guid(fabric, faults->items[i].guid);

		if (target && target->table_slot)
			ibs_table_of(fabric, target)->due[IBS_AT_ONCE] =
				*pieces;
	}
}

bool ibs_faults_are_being_read(const struct ibs_fabric *fabric, uint32_t first)
{
	const struct ibs_routes *routes = fabric->routes;
	struct ibs_trace trace;

	for (uint32_t i = first; i < routes->errand_count; i++) {
		ibs_route_trace(fabric, &routes->errands[i], &trace);
		if (ibs_trace_awaits(fabric, &trace))
			return true;
	}
	return ibs_routes_due(fabric, IBS_AT_ONCE);
}

/* The place in @trace at which it leaves the switch with @guid, or -1. */
static int place_of(const struct ibs_graph *graph,
		    const struct ibs_trace *trace, uint64_t guid)
{
	for (unsigned i = 0; i < trace->count; i++)
		if (ibs_graph_node_of(graph, trace->ports[i])->guid == guid)
			return (int)i;
	return -1;
}

static bool still_has_lid(const struct ibs_fabric *fabric,
			  const struct ibs_route_example *example)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t port = ibs_graph_port(
		graph, ibs_graph_find(graph, example->to), example->to_port);
	const struct ibs_target *to = ibs_switch_by_guid(fabric, example->to);

	if (!to && port != IBS_NONE && fabric->ports[port])
		to = ibs_fabric_target(fabric, port);
	return to && ibs_target_is_routed(fabric, to) &&
	       ibs_address_has(&to->address, example->lid);
}

static bool example_stands(const struct ibs_fabric *fabric,
			   const struct ibs_route_fault *fault, uint32_t since)
{
	const struct ibs_route_example *example = &fault->example;
	struct ibs_route_errand errand = errand_of(fault, since);
	struct ibs_trace trace;

	ibs_route_trace(fabric, &errand, &trace);
	if (trace.end != example->end || !still_has_lid(fabric, example))
		return false;
	if (trace.end == IBS_ROUTE_CIRCLES)
		return place_of(fabric->graph, &trace, example->culprit) >= 0;
	return fabric->graph->nodes[trace.node].guid == example->culprit;
}

int ibs_turn_is_made(const struct ibs_fabric *fabric,
		     const struct ibs_cycle_turn *turn, uint32_t since)
{
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_route_errand errand = errand_of_turn(turn, since);
	struct ibs_trace trace;

	ibs_route_trace(fabric, &errand, &trace);
	if (trace.end != IBS_ROUTE_ARRIVES)
		return -1;
	for (int i = 0; i < 2; i++) {
		int place = place_of(graph, &trace, turn->passages[i].guid);

		if (place < 0 || graph->ports[trace.ports[place]].number !=
					 turn->passages[i].out)
			return 0;
	}
	return 1;
}

bool ibs_fault_stands(const struct ibs_fabric *fabric,
		      const struct ibs_route_fault *fault, uint32_t since)
{
	const struct ibs_target *at = ibs_switch_by_guid(fabric, fault->guid);
	const struct ibs_cycle *cycle = &fabric->routes->cycle;

	if (!at || !ibs_table_is_readable(fabric, at))
		return false;
	for (unsigned i = 0; fault->kind == IBS_CREDIT_LOOP && i < cycle->count;
	     i++)
		if (ibs_turn_is_made(fabric, &cycle->turns[i], since) != 1)
			return false;
	return !fault->example.lid || example_stands(fabric, fault, since);
}

bool ibs_tables_are_bypassed(const struct ibs_fabric *fabric, uint32_t since)
{
	const struct ibs_target *own =
		ibs_fabric_target(fabric, fabric->graph->local_port);
	struct ibs_trace trace;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		if (target == own || !target->response_ns ||
		    !ibs_target_is_routed(fabric, target))
			continue;

		struct ibs_route_errand errand =
			ibs_errand_between(fabric, own, target, since);

		ibs_route_trace(fabric, &errand, &trace);
		if (trace.end == IBS_ROUTE_NO_ENTRY)
			return true;
	}
	return false;
}
