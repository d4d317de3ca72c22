#include "analysis/topology/replace_graph.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/plan/fit.h"
#include "analysis/topology/kept_names.h"
#include "analysis/topology/kept_shape.h"
#include "analysis/topology/missing_links.h"
#include "analysis/topology/planes.h"
#include "analysis/topology/replacements.h"
#include "analysis/topology/shared_lids.h"
#include "base/array.h"

static bool is_cabled(const struct ibs_graph *graph, uint32_t port)
{
	return graph->ports[port].peer != IBS_NONE ||
	       ibs_link_up(&graph->ports[port].link) ||
	       port == graph->local_port;
}

/* The same port in the fabric of before, if it was cabled there. */
static uint32_t port_before(const struct ibs_fabric *next,
			    const struct ibs_fabric *before, uint32_t port)
{
	uint32_t old = before->graph ? ibs_graph_same_port(before->graph,
							   next->graph, port) :
				       IBS_NONE;

	return old != IBS_NONE && before->ports[old] ? old : IBS_NONE;
}

static bool has_target(const struct ibs_graph *graph, uint32_t port)
{
	return ibs_graph_on_switch(graph, port) ?
		       graph->ports[port].number == 1 :
		       is_cabled(graph, port);
}

static int allocate(struct ibs_fabric *next, const struct ibs_fabric *before)
{
	const struct ibs_graph *graph = next->graph;
	uint32_t targets = 0;

	for (uint32_t port = 0; port < graph->port_count; port++)
		targets += has_target(graph, port);
	next->targets = ibs_array_create(targets, sizeof(*next->targets));
	next->nodes = ibs_array_create(graph->node_count, sizeof(*next->nodes));
	next->queue = ibs_array_create(graph->node_count, sizeof(*next->queue));
	next->asks = ibs_array_create(graph->port_count, sizeof(*next->asks));
	next->ports = ibs_array_create(graph->port_count,
				       sizeof(struct ibs_fabric_port *));
	if (!next->targets || !next->nodes || !next->queue || !next->asks ||
	    !next->ports)
		return -ENOMEM;

	for (unsigned i = 0; i < before->side_table_count; i++) {
		struct ibs_side_table *table =
			&next->side_tables[next->side_table_count++];

		*table = before->side_tables[i];
		if (ibs_side_table_allocate(table, graph->port_count,
					    graph->node_count))
			return -ENOMEM;
	}

	/* The other ports are moved over, once nothing can fail any more. */
	for (uint32_t port = 0; port < graph->port_count; port++) {
		if (!is_cabled(graph, port) ||
		    port_before(next, before, port) != IBS_NONE)
			continue;
		next->ports[port] = calloc(1, sizeof(*next->ports[port]));
		if (!next->ports[port])
			return -ENOMEM;
	}
	return 0;
}

static const struct ibs_target *target_before(const struct ibs_fabric *next,
					      const struct ibs_fabric *before,
					      uint32_t port)
{
	const struct ibs_node *node = ibs_graph_node_of(next->graph, port);
	uint32_t old = before->graph ?
			       ibs_graph_find(before->graph, node->guid) :
			       IBS_NONE;

	if (old == IBS_NONE || before->graph->nodes[old].type != node->type)
		return NULL;
	if (node->type == IBS_SWITCH)
		return &before->targets[before->nodes[old].target];
	old = port_before(next, before, port);
	return old == IBS_NONE ? NULL : ibs_fabric_target(before, old);
}

static void add_target(struct ibs_fabric *next, const struct ibs_fabric *before,
		       uint32_t port)
{
	const struct ibs_port *own = &next->graph->ports[port];
	const struct ibs_node *node = &next->graph->nodes[own->node];
	const struct ibs_target *old = target_before(next, before, port);
	struct ibs_target *target = &next->targets[next->target_count];

	if (next->nodes[own->node].target == IBS_NONE)
		next->nodes[own->node].target = next->target_count;
	next->target_count++;
	*target = old ? *old : (struct ibs_target){ 0 };
	target->node = own->node;
	target->first_port = port;
	target->port_count = node->type == IBS_SWITCH ? node->port_count : 1;
	target->next_port %= target->port_count;
	target->ports_owed = IBS_MIN(target->ports_owed, target->port_count);
	target->same_lid = IBS_NONE;

	/* What the discovery could not read keeps the address that it had. */
	if (!own->address.lid && !own->address.capabilities)
		return;
	if (old && old->address.lid != own->address.lid) {
		/* The routes may still be the old ones. */
		target->guid_unverified = true;
		target->displaced = false;
		target->silent_sweeps = 0;
		target->pma_caps = (struct ibs_pma_caps){ 0 };
	}
	target->address = own->address;
}

/* A port that is new has been allocated instead. */
static void move_port(struct ibs_fabric *next, struct ibs_fabric *before,
		      uint32_t port)
{
	uint32_t old = port_before(next, before, port);

	if (old == IBS_NONE)
		return;

	struct ibs_end *end = &before->ports[old]->end;

	next->ports[port] = before->ports[old];
	before->ports[old] = NULL;
	next->asks[port] = before->asks[old];
	if (before->graph->ports[old].peer ==
	    ibs_graph_same_port(before->graph, next->graph,
				next->graph->ports[port].peer))
		return;

	/* Another cable: the counters go on, and the link's past does not. */
	free(end->track.history);
	end->track.history = NULL;
	end->track.best_mode = (struct ibs_mode){ 0 };
}

static void move_ports(struct ibs_fabric *next, struct ibs_fabric *before)
{
	const struct ibs_graph *graph = next->graph;

	for (uint32_t i = 0; i < next->target_count; i++) {
		const struct ibs_target *target = &next->targets[i];

		for (uint32_t n = 0; n < target->port_count; n++) {
			uint32_t port = target->first_port + n;

			if (!is_cabled(graph, port))
				continue;
			move_port(next, before, port);
			next->ports[port]->target = i;
		}
	}
}

static void move_slot(struct ibs_side_slot *to, struct ibs_side_slot *from)
{
	*to = *from;
	from->entry = NULL;
}

static void move_side_table(struct ibs_side_table *table,
			    const struct ibs_graph *graph,
			    struct ibs_side_table *old,
			    const struct ibs_graph *old_graph)
{
	for (uint32_t i = 0; i < old->port_count; i++) {
		uint32_t port = ibs_graph_same_port(graph, old_graph, i);

		if (port != IBS_NONE)
			move_slot(&table->ports[port], &old->ports[i]);
	}
	for (uint32_t i = 0; i < old->node_count; i++) {
		uint32_t node = ibs_graph_find(graph, old_graph->nodes[i].guid);

		if (node != IBS_NONE)
			move_slot(&table->nodes[node], &old->nodes[i]);
	}
}

/* Sweeps went on during the discovery, and what they saw is newer. */
static void take_links(struct ibs_fabric *next)
{
	const struct ibs_graph *graph = next->graph;

	for (uint32_t i = 0; i < graph->port_count; i++) {
		const struct ibs_port *port = &graph->ports[i];

		if (!next->ports[i])
			continue;
		if (port->link.speeds_enabled & IBS_BIT(IBS_XDR))
			next->directed = true;
		if (port->peer == IBS_NONE ||
		    (port->origin == IBS_FOUND) != ibs_link_up(&port->link))
			next->gaps += port->origin == IBS_FOUND ||
				      ibs_link_up(&port->link);
		if (port->link.state &&
		    next->ports[i]->checked_ns <= next->discovered_ns)
			ibs_fabric_set_link(next, i, &port->link,
					    next->discovered_ns);
	}
}

static int remember(struct ibs_fabric *next, const struct ibs_fabric *before,
		    const struct ibs_plan *plan,
		    const struct ibs_options *options,
		    struct ibs_cabling *match)
{
	/* A new expected topology decides again which down links count. */
	struct ibs_forgetting forgetting = {
		next->discovered_ns,
		next->discovered_ns - ibs_ns(options->forget_s),
		next->expected == before->expected ? NULL : next->expected,
	};
	struct ibs_plan_fit new_sheet = { 0 };
	int rc = ibs_replacements_match(next->graph, before, match);

	if (!rc && plan && plan->sheet && before->plan.graph &&
	    before->plan.sheet != plan->sheet) {
		rc = ibs_sheet_fit(plan, before->graph, NULL, &new_sheet);
		forgetting.new_sheet = &new_sheet;
	}

	if (!rc)
		rc = ibs_add_remembered_links(next->graph, before, match,
					      forgetting);
	if (!rc)
		ibs_replacements_join(next->graph, before, match);
	ibs_plan_fit_release(&new_sheet);

	return rc;
}

/* A dump decides which cables are remembered; a sheet needs their names. */
static int add_missing_links(struct ibs_fabric *next,
			     const struct ibs_fabric *before,
			     const struct ibs_plan *plan,
			     const struct ibs_options *options,
			     struct ibs_cabling *match)
{
	if (plan && plan->dump) {
		ibs_dump_fit(plan->dump, next->graph, &next->plan);
		next->expected = next->plan.foreign ? NULL : plan->dump;
	}

	int rc = before->graph ? remember(next, before, plan, options, match) :
				 0;

	if (!rc && plan && plan->sheet) {
		rc = ibs_sheet_fit(plan, next->graph, before->graph,
				   &next->plan);
		next->expected = next->plan.graph;
	}
	if (rc || !next->expected)
		return rc;
	return ibs_add_expected_links(next->graph, next->expected,
				      &next->cabling);
}

static int prepare(struct ibs_fabric *next, const struct ibs_fabric *before,
		   const struct ibs_plan *plan,
		   const struct ibs_options *options, struct ibs_cabling *match)
{
	struct ibs_graph *graph = next->graph;
	uint32_t found_count = graph->node_count;
	int rc = add_missing_links(next, before, plan, options, match);

	if (!rc)
		rc = ibs_planes_find(graph, &next->planes);
	if (!rc)
		rc = allocate(next, before);
	if (rc)
		return rc;

	ibs_planes_keep_firsts(next->planes, graph, before->planes,
			       before->graph);
	for (uint32_t node = 0; node < graph->node_count; node++)
		next->nodes[node].target = IBS_NONE;
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (has_target(graph, port))
			add_target(next, before, port);
	ibs_keep_names(next, before->graph);
	rc = ibs_shared_lids_find(next);
	if (!rc && before->graph)
		rc = ibs_replacements_list(next, before, match, found_count);
	return rc ? rc : ibs_shape_renew(next, before, options);
}

int ibs_fabric_replace_graph(struct ibs_fabric *fabric, struct ibs_graph *found,
			     int64_t started_ns, const struct ibs_plan *plan,
			     const struct ibs_options *options)
{
	struct ibs_fabric next = {
		.graph = found,
		.discovered_ns = started_ns,
		.link_changes = fabric->link_changes + 1,
		.rerouting_ns = fabric->rerouting_ns,
		.sm_lid = fabric->sm_lid,
		.own_lid = fabric->own_lid,
		.at_sm_lid = fabric->at_sm_lid,
		.manager_count = fabric->manager_count,
		.error_totals = fabric->error_totals,
		.track = fabric->track,
	};
	struct ibs_cabling match = { 0 };
	int rc = prepare(&next, fabric, plan, options, &match);

	ibs_cabling_release(&match);
	if (rc) {
		ibs_fabric_release(&next);
		return rc;
	}
	memcpy(next.managers, fabric->managers, sizeof(next.managers));
	ibs_shape_take_over(&next, fabric);
	move_ports(&next, fabric);
	for (unsigned i = 0; i < next.side_table_count; i++)
		move_side_table(&next.side_tables[i], next.graph,
				&fabric->side_tables[i], fabric->graph);
	take_links(&next);
	ibs_fabric_release(fabric);
	*fabric = next;
	return 0;
}
