#include "analysis/jobs/group_routes.h"

#include <string.h>

#include "model/route_trace.h"

/* Returns false, and follows nothing, if @source has no host but @to. */
static bool trace_from(const struct ibs_site *site,
		       const struct ibs_group_leaf *source,
		       const struct ibs_group_port *to, unsigned lid,
		       struct ibs_trace *trace)
{
	const struct ibs_graph *graph = site->fabric->graph;
	uint32_t node = ibs_leaf_node(&site->distances, source->leaf);

	if (source->sole_host == to->host)
		return false;
	ibs_route_trace(site->fabric,
			&(struct ibs_route_errand){ graph->nodes[node].guid, 1,
						    (uint16_t)lid },
			trace);
	return true;
}

static bool passes(const struct ibs_graph *graph, const struct ibs_trace *trace,
		   uint32_t node)
{
	for (unsigned i = 0; i < trace->count; i++)
		if (graph->ports[trace->ports[i]].node == node)
			return true;
	return trace->node == node;
}

static const struct ibs_switch_table *table_at(const struct ibs_fabric *fabric,
					       uint32_t port)
{
	uint32_t target = fabric->nodes[fabric->graph->ports[port].node].target;

	return target == IBS_NONE ?
		       NULL :
		       ibs_table_of(fabric, &fabric->targets[target]);
}

/* The ports by which other switches send to one. */
struct inlets {
	const struct ibs_switch_table *tables[IBS_MAX_NODE_PORTS];
	uint8_t numbers[IBS_MAX_NODE_PORTS];
	unsigned count;
};

static void find_inlets(struct inlets *self, const struct ibs_fabric *fabric,
			const struct ibs_node *node)
{
	const struct ibs_port *ports = fabric->graph->ports;

	self->count = 0;
	for (unsigned n = 0; n < node->port_count; n++) {
		uint32_t peer = ports[node->first_port + n].peer;

		if (peer == IBS_NONE ||
		    !ibs_graph_on_switch(fabric->graph, peer))
			continue;
		self->tables[self->count] = table_at(fabric, peer);
		self->numbers[self->count++] = ports[peer].number;
	}
}

/* Whether any of them may send packets for @lid. For most, none does. */
static bool may_come_in(const struct inlets *self, unsigned lid)
{
	for (unsigned i = 0; i < self->count; i++) {
		int entry = self->tables[i] ?
				    ibs_table_entry(self->tables[i], lid, 1) :
				    IBS_ROUTE_UNKNOWN;

		if (entry == self->numbers[i] || entry == IBS_ROUTE_UNKNOWN)
			return true;
	}
	return false;
}

/* Whether packets for @lid, one of @to's, come by the switch @node. */
static enum ibs_answer comes_by(const struct ibs_site *site,
				struct ibs_sources sources,
				const struct ibs_group_port *to, unsigned lid,
				uint32_t node)
{
	const struct ibs_group_leaf *source;
	enum ibs_answer answer = IBS_NO;
	struct ibs_trace trace;
	struct inlets inlets;

	for (source = sources.first; source != sources.end; source++)
		if (ibs_leaf_node(&site->distances, source->leaf) == node &&
		    source->sole_host != to->host)
			return IBS_YES;
	find_inlets(&inlets, site->fabric, &site->fabric->graph->nodes[node]);
	if (!may_come_in(&inlets, lid))
		return IBS_NO;
	for (source = sources.first; source != sources.end; source++) {
		if (!trace_from(site, source, to, lid, &trace))
			continue;
		if (passes(site->fabric->graph, &trace, node))
			return IBS_YES;
		if (trace.end == IBS_ROUTE_UNREAD)
			answer = IBS_MAYBE;
	}
	return answer;
}

enum ibs_answer ibs_tables_lead_over(const struct ibs_group *group,
				     const struct ibs_site *site,
				     struct ibs_sources sources, uint32_t port)
{
	const struct ibs_fabric *fabric = site->fabric;
	const struct ibs_port *out = &fabric->graph->ports[port];
	const struct ibs_switch_table *table = table_at(fabric, port);
	enum ibs_answer best = table ? IBS_NO : IBS_MAYBE;

	for (uint32_t i = 0; table && i < group->port_count && best != IBS_YES;
	     i++) {
		const struct ibs_group_port *to = &group->ports[i];

		for (unsigned lid = to->lid; lid < to->lid_end; lid++) {
			int entry = ibs_table_entry(table, lid, 1);
			enum ibs_answer answer =
				entry == IBS_ROUTE_UNKNOWN ? IBS_MAYBE : IBS_NO;

			if (entry == out->number)
				answer = comes_by(site, sources, to, lid,
						  out->node);
			best = IBS_MAX(best, answer);
		}
	}
	return best;
}

static bool is_read_below(const struct ibs_switch_table *table,
			  unsigned lid_end)
{
	for (unsigned lid = 0; table && lid < lid_end; lid += IBS_BLOCK_LIDS)
		if (ibs_table_entry(table, lid, 1) == IBS_ROUTE_UNKNOWN)
			return false;
	return table && table->read_in[IBS_TOP_PIECE];
}

uint32_t ibs_tables_list_goals(const struct ibs_site *site, uint32_t port,
			       uint32_t *cards)
{
	const struct ibs_graph *graph = site->fabric->graph;
	const struct ibs_switch_table *table = table_at(site->fabric, port);
	struct inlets inlets;
	uint32_t count = 0;

	if (!site->card_of_lid || !is_read_below(table, site->lid_end))
		return IBS_NONE;
	find_inlets(&inlets, site->fabric, ibs_graph_node_of(graph, port));

	const uint8_t *at = table->entries;
	const uint8_t *end = at + IBS_MIN(site->lid_end, table->top + 1U);

	for (; (at = memchr(at, graph->ports[port].number, end - at)); at++) {
		unsigned lid = at - table->entries;

		if (site->card_of_lid[lid] != IBS_NONE &&
		    may_come_in(&inlets, lid))
			cards[count++] = site->card_of_lid[lid];
	}
	return count;
}

/* Whether packets for @to may come by @node on a shortest path. */
static bool may_pass(const struct ibs_group *group,
		     const struct ibs_distances *distances,
		     const struct ibs_group_port *to, uint32_t node)
{
	unsigned view = distances->view_count - 1;
	const uint8_t *here = ibs_distances_from(
		distances, view, distances->switches.switch_of[node]);
	const uint8_t *direct = ibs_distances_from(distances, view,
						   distances->leaves[to->leaf]);

	for (uint32_t i = 0; i < group->leaf_count; i++) {
		uint32_t from = group->leaves[i].leaf;

		if (group->leaves[i].sole_host != to->host &&
		    direct[from] != IBS_OUT_OF_REACH &&
		    here[from] + here[to->leaf] == direct[from])
			return true;
	}
	return false;
}

/* A host that is down rightly has no route. */
static bool is_routed(const struct ibs_site *site,
		      const struct ibs_group_port *port)
{
	return ibs_target_is_routed(
		site->fabric, ibs_fabric_target(site->fabric, port->port));
}

static bool is_lost_at(const struct ibs_group *group,
		       const struct ibs_site *site,
		       const struct ibs_group_port *to, unsigned lid,
		       uint32_t node)
{
	const struct ibs_route_errand onward = {
		site->fabric->graph->nodes[node].guid, 1, (uint16_t)lid
	};
	struct ibs_trace trace;

	ibs_route_trace(site->fabric, &onward, &trace);
	if (!ibs_route_is_broken(trace.end) ||
	    (trace.node != node && trace.end != IBS_ROUTE_CIRCLES))
		return false;
	return comes_by(site, ibs_all_sources(group), to, lid, node) ==
		       IBS_YES ||
	       (!ibs_site_follows_tables(site) &&
		may_pass(group, &site->distances, to, node));
}

/* A host that the manager has left out everywhere is blamed on its leaf. */
static bool is_left_out(const struct ibs_group *group,
			const struct ibs_site *site,
			const struct ibs_group_port *to, unsigned lid)
{
	struct ibs_trace trace;
	bool broken = false;

	for (uint32_t i = 0; i < group->leaf_count; i++) {
		if (group->leaves[i].leaf == to->leaf ||
		    !trace_from(site, &group->leaves[i], to, lid, &trace))
			continue;
		if (trace.end == IBS_ROUTE_ARRIVES)
			return false;
		broken |= ibs_route_is_broken(trace.end);
	}
	return broken;
}

bool ibs_group_is_misrouted(const struct ibs_group *group,
			    const struct ibs_site *site, uint32_t node)
{
	for (uint32_t i = 0; i < group->port_count; i++) {
		const struct ibs_group_port *to = &group->ports[i];

		if (!is_routed(site, to))
			continue;
		for (unsigned lid = to->lid; lid < to->lid_end; lid++)
			if (is_lost_at(group, site, to, lid, node) ||
			    (ibs_leaf_node(&site->distances, to->leaf) ==
				     node &&
			     is_left_out(group, site, to, lid)))
				return true;
	}
	return false;
}

static uint32_t count_senders(const struct ibs_group *group,
			      const struct ibs_site *site,
			      const struct ibs_group_leaf *source,
			      uint32_t host)
{
	const struct ibs_group_port *ports = &group->ports[source->first];
	uint32_t count = 0;

	for (uint32_t i = 0; i < source->count; i++)
		count += ports[i].host != host && is_routed(site, &ports[i]);
	return count;
}

static bool is_unchecked(const struct ibs_site *site,
			 const struct ibs_group_leaf *source,
			 const struct ibs_group_port *to)
{
	struct ibs_trace trace;

	for (unsigned lid = to->lid; lid < to->lid_end; lid++)
		if (trace_from(site, source, to, lid, &trace) &&
		    (trace.end == IBS_ROUTE_UNREAD ||
		     trace.end == IBS_ROUTE_BLOCKED))
			return true;
	return false;
}

uint64_t ibs_group_unchecked_pairs(const struct ibs_group *group,
				   const struct ibs_site *site)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < group->port_count; i++) {
		const struct ibs_group_port *to = &group->ports[i];

		if (!is_routed(site, to))
			continue;
		for (uint32_t n = 0; n < group->leaf_count; n++)
			if (is_unchecked(site, &group->leaves[n], to))
				count += count_senders(group, site,
						       &group->leaves[n],
						       to->host);
	}
	return count;
}
