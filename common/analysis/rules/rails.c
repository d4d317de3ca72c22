/* Words as findings the cables that are off their rails. */
#include "analysis/rules/rule.h"

#include "analysis/topology/rails.h"

static struct ibs_phrase phrase_port(const struct ibs_fabric *fabric,
				     uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];
	struct ibs_place place =
		ibs_fabric_place(fabric, own->node, own->number);

	return ibs_phrase_end(&place);
}

static struct ibs_phrase phrase_socket(const struct ibs_fabric *fabric,
				       uint32_t port)
{
	return phrase_port(fabric, fabric->graph->ports[port].peer);
}

static struct ibs_phrase phrase_leaf(const struct ibs_fabric *fabric,
				     uint32_t node)
{
	struct ibs_place place = ibs_fabric_place(fabric, node, 0);

	return ibs_phrase_node(&place);
}

/* A name that is only kept from earlier may be that of another slot. */
static bool is_seen(const struct ibs_fabric *fabric, uint32_t port)
{
	return fabric->graph->ports[port].origin == IBS_FOUND &&
	       ibs_fabric_link_state(fabric, port) != IBS_STATE_DOWN &&
	       !fabric->nodes[fabric->graph->ports[port].node].nameless;
}

static void raise_swap(struct ibs_finding_store *store,
		       const struct ibs_fabric *fabric,
		       const struct ibs_claim *claim,
		       const struct ibs_rail_fault *fault)
{
	ibs_store_raise(
		store, claim,
		"%s belongs on %s and %s on %s, by the rails of %u like hosts, "
		"but each is in the other's place: swap the two cables.",
		phrase_port(fabric, fault->port).text,
		phrase_socket(fabric, fault->other).text,
		phrase_port(fabric, fault->other).text,
		phrase_socket(fabric, fault->port).text, fault->hosts);
}

static void raise_moves(struct ibs_finding_store *store,
			const struct ibs_fabric *fabric,
			const struct ibs_claim *claim,
			const struct ibs_rail_fault *faults, uint32_t count)
{
	struct ibs_phrase more = { "" };

	if (count > 1)
		more = ibs_phrase(", and that of %s to %s",
				  phrase_port(fabric, faults[1].port).text,
				  phrase_leaf(fabric, faults[1].leaf).text);
	if (count == 3)
		more = ibs_phrase("%s, and that of %s to %s", more.text,
				  phrase_port(fabric, faults[2].port).text,
				  phrase_leaf(fabric, faults[2].leaf).text);
	if (count > 3)
		more = ibs_phrase("%s, and likewise %u more of this host",
				  more.text, count - 2);
	ibs_store_raise(store, claim,
			"%s is cabled to %s, but %u like hosts have that card "
			"on %s: move the cable there%s.",
			phrase_port(fabric, faults->port).text,
			phrase_socket(fabric, faults->port).text, faults->hosts,
			phrase_leaf(fabric, faults->leaf).text, more.text);
}

static void judge_faults(struct ibs_finding_store *store,
			 const struct ibs_fabric *fabric,
			 const struct ibs_rail_fault *faults, uint32_t count)
{
	bool is_swap = faults->other != IBS_NONE;
	bool seen = !is_swap || is_seen(fabric, faults->other);
	struct ibs_claim claim = { IBS_RAIL_MISWIRED,
				   IBS_INFO,
				   ibs_id_of_port(fabric->graph, faults->port),
				   ibs_subject_port(fabric, faults->port),
				   is_swap ? 2 : count,
				   ibs_subject_cable(fabric, faults->port) };

	for (uint32_t i = 0; i < count; i++)
		seen &= is_seen(fabric, faults[i].port);
	if (!seen)
		ibs_store_mark_unknown(store, claim.kind, claim.id);
	else if (is_swap)
		raise_swap(store, fabric, &claim, faults);
	else
		raise_moves(store, fabric, &claim, faults, count);
}

/* Whether nothing tells where the cable belongs, and nobody has moved it. */
static bool is_in_doubt(const struct ibs_fabric *fabric, uint32_t port,
			const struct ibs_finding *finding)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	return !(fabric->rails.judged && fabric->rails.judged[port]) &&
	       peer != IBS_NONE &&
	       ibs_graph_node_of(graph, peer)->guid ==
		       finding->subject.peer.guid;
}

static void review(struct ibs_finding_store *store,
		   const struct ibs_fabric *fabric,
		   const struct ibs_finding *finding)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t port =
		ibs_graph_port(graph, ibs_graph_find(graph, finding->id.owner),
			       finding->id.port);

	if (port == IBS_NONE)
		return;
	if (ibs_rails_yield_to_plan(fabric, port))
		ibs_store_withdraw(store, finding->kind, finding->id);
	else if (is_in_doubt(fabric, port, finding))
		ibs_store_mark_unknown(store, finding->kind, finding->id);
}

void ibs_judge_rails(const struct ibs_facts *facts,
		     struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_rails *rails = &fabric->rails;

	for (uint32_t i = 0;
	     store->active_count[IBS_RAIL_MISWIRED] && i < store->count; i++)
		if (store->items[i].kind == IBS_RAIL_MISWIRED &&
		    store->items[i].active)
			review(store, fabric, &store->items[i]);
	for (uint32_t first = 0, end = 0; first < rails->count; first = end) {
		while (++end < rails->count && rails->faults[end].continues)
			continue;
		judge_faults(store, fabric, &rails->faults[first], end - first);
	}
}
