/* Puts each link of the fabric before the link rules, with its context. */
#include "analysis/rules/table.h"

#include "analysis/rules/link_context.h"
#include "analysis/track/reachability.h"

/* With no master, more inactive links than this are just a symptom of that. */
#define FEW_LINKS 10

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
			fabric->ports[port]->parallel_mode =
				(to = neighbour(fabric, port)) == IBS_NONE ?
					(struct ibs_mode){ 0 } :
					fabric->ports[best[to]]->end.link.mode;
}

/* The port of the expected graph that stands for @port, or IBS_NONE. */
static uint32_t as_expected(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];

	return ibs_graph_port(fabric->expected,
			      fabric->cabling.expected_node[own->node],
			      own->number);
}

/* It is silent, and no discovery has found it at @port since. */
static bool may_be_replaced(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_target *target = ibs_fabric_target(fabric, port);

	return target->reach == IBS_SILENT &&
	       (fabric->graph->ports[port].origin != IBS_FOUND ||
		fabric->discovered_ns < target->silent_ns);
}

static void add_context(struct ibs_link_context *link,
			const struct ibs_rules *rules)
{
	const struct ibs_fabric *fabric = link->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t port = link->ports[0], peer = link->ports[1];
	uint32_t planned =
		fabric->expected ? as_expected(fabric, port) : IBS_NONE;

	link->trunk = ibs_graph_on_switch(graph, peer);
	link->any_mode = ibs_graph_node_of(graph, peer)->type == IBS_SHARP;
	link->unconfirmed =
		may_be_replaced(fabric, port) || may_be_replaced(fabric, peer);
	link->parallel_mode = fabric->ports[port]->parallel_mode;
	if (planned != IBS_NONE &&
	    fabric->expected->ports[planned].peer != IBS_NONE &&
	    fabric->expected->ports[planned].peer == as_expected(fabric, peer))
		link->expected_mode =
			fabric->expected->ports[planned].link.mode;
	if (link->state == IBS_STATE_ACTIVE)
		return;

	for (unsigned i = 0; i < 2 && !fabric->local_port_inactive; i++) {
		const struct ibs_fabric_node *node =
			&fabric->nodes[graph->ports[link->ports[i]].node];

		link->explained |=
			node->outage == IBS_OUTAGE_DEAD && link->state;
		link->starting |= ibs_within_grace(
			link->store,
			ibs_fabric_target(fabric, link->ports[i])->back_ns);
		if (node->outage == IBS_OUTAGE_CUT && link->trunk)
			link->cut_off = node->cut_off + 1;
	}

	/* A discovery also sees links behind the one that cuts them off. */
	bool behind = !fabric->local_port_inactive &&
		      ibs_fabric_target(fabric, port)->reach == IBS_SILENT &&
		      ibs_fabric_target(fabric, peer)->reach == IBS_SILENT;
	bool unmanaged = rules->without_master &&
			 fabric->totals.links_inactive > FEW_LINKS;

	link->explained |=
		link->state > IBS_STATE_DOWN && (behind || unmanaged);
}

static void judge_link(struct ibs_rules *rules, const struct ibs_fabric *fabric,
		       uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;
	struct ibs_link_context link = {
		.store = &rules->store,
		.id = ibs_id_of_port(graph, port),
		.ends = { ibs_fabric_end(fabric, port),
			  ibs_fabric_end(fabric, peer) },
		.end_count = peer == IBS_NONE ? 1 : 2,
		.fabric = fabric,
		.ports = { port, peer },
		.known = peer != IBS_NONE,
		.ours = port == graph->local_port || peer == graph->local_port,
	};

	if (!fabric->ports[port]->stale &&
	    (link.ours || !fabric->local_port_inactive))
		link.state = ibs_fabric_link_state(fabric, port);
	if (peer != IBS_NONE)
		add_context(&link, rules);
	ibs_link_judge(&link);
}

/* While we are blind, it may be the switch at our own port that is dead. */
static void note_restarts(struct ibs_fabric *fabric, int64_t now_ns)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[graph->local_port].peer;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (target->was_dead)
			target->back_ns = now_ns;
		target->was_dead =
			!fabric->local_port_inactive &&
			fabric->nodes[target->node].outage == IBS_OUTAGE_DEAD;
	}
	if (fabric->local_port_inactive && peer != IBS_NONE)
		ibs_fabric_target(fabric, peer)->was_dead = true;
}

void ibs_rules_links(struct ibs_rules *rules, struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t stuck = 0;
	bool unread = false;

	for (uint32_t i = 0; i < graph->node_count && fabric->modes_changed;
	     i++)
		if (graph->nodes[i].type == IBS_SWITCH)
			find_parallel_modes(fabric, &graph->nodes[i]);
	fabric->modes_changed = false;
	note_restarts(fabric, rules->store.now_ns);

	for (uint32_t port = 0; port < graph->port_count; port++) {
		struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end)
			continue;

		const struct ibs_meter *meter = &end->meter;

		ibs_fabric_read_ahead(fabric, port);
		end->flagged = false;
		stuck += !!(meter->saturated & IBS_BIT(IBS_XMIT_WAIT));
		unread |= !meter->present && (meter->primed & ~meter->wide) &&
			  meter->tallies[IBS_XMIT_WAIT].last_raw == UINT32_MAX;
		if (ibs_graph_leads(graph, port))
			judge_link(rules, fabric, port);
	}
	ibs_rules_wait_counters(&rules->store, false, stuck);
	if (unread)
		ibs_store_mark_unknown(&rules->store,
				       IBS_BIT(IBS_COUNTER_SATURATED),
				       (struct ibs_finding_id){ 0 });
}
