/* The rules on nodes that must be there, though no discovery has seen them. */
#include "analysis/rules/rule.h"

#define SILENT_SWEEPS 2

/* In an id: neither a port nor a whole node. */
#define NO_PORT 255

/* An ASIC that was dead or hung before the first discovery has no node. */
static void judge_lacking_asics(struct ibs_finding_store *store,
				const struct ibs_fabric *fabric)
{
	for (uint32_t n = 0; n < fabric->graph->node_count; n++) {
		const struct ibs_plane_member *asic = &fabric->planes->nodes[n];

		if (!asic->lacking || asic->first != n ||
		    fabric->nodes[n].track.whole)
			continue;

		struct ibs_claim claim = {
			IBS_NODE_UNREACHABLE,
			IBS_CRITICAL,
			{ fabric->graph->nodes[n].system_guid, NO_PORT },
			ibs_subject_chassis(fabric, n),
			0
		};

		ibs_store_raise(store, &claim,
				"The chassis of %s shows only %u of its %u "
				"ASICs, so its cables lack a plane: read the "
				"switch's log, then restart it.",
				ibs_phrase_node(&claim.subject.place).text,
				asic->count, asic->count + asic->lacking);
	}
}

static bool is_stranger(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];
	const struct ibs_end *end = ibs_fabric_end(fabric, port);

	return end && own->peer == IBS_NONE &&
	       own->link.state == IBS_STATE_ACTIVE &&
	       end->link.state == IBS_STATE_ACTIVE &&
	       end->track.state_sweeps >= SILENT_SWEEPS;
}

static bool lacks_a_plane(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_planes *planes = fabric->planes;
	const struct ibs_port *ports = fabric->graph->ports;

	return ibs_is_plane(planes, port) &&
	       (planes->ports[port].lacking ||
		planes->nodes[ports[ports[port].peer].node].lacking);
}

/*
 * With no far end, only the port's number can show a cable. Another plane of it
 * has the finding, or the cable has, or a chassis that lacks an ASIC.
 */
static bool is_reported_elsewhere(const struct ibs_fabric *fabric,
				  uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_port *own = &graph->ports[port];
	bool earlier = true;

	IBS_FOR_ASICS (asic, fabric->planes, own->node) {
		uint32_t twin = ibs_graph_port(graph, asic, own->number);

		earlier &= twin != port;
		if (twin == port || twin == IBS_NONE)
			continue;
		if ((earlier && is_stranger(fabric, twin)) ||
		    lacks_a_plane(fabric, twin) ||
		    ibs_is_ring(fabric->planes, graph, twin))
			return true;
	}
	return false;
}

/* The discovery saw an active link here, and nobody at its other end. */
static void judge_strangers(struct ibs_finding_store *store,
			    const struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t port = 0; port < graph->port_count; port++) {
		if (!is_stranger(fabric, port) ||
		    is_reported_elsewhere(fabric, port))
			continue;

		struct ibs_claim claim = { IBS_NODE_UNREACHABLE, IBS_WARNING,
					   ibs_id_of_port(graph, port),
					   ibs_subject_port(fabric, port), 0 };

		ibs_store_raise(
			store, &claim,
			"The node at %s has never answered although its "
			"link is up: follow the cable, and check whether "
			"that node hangs.",
			ibs_phrase_place(&claim.subject.place).text);
	}
}

static void doubt_unseen(struct ibs_finding_store *store,
			 const struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t n = 0; fabric->planes && n < graph->node_count; n++)
		if (fabric->planes->nodes[n].lacking)
			ibs_store_mark_unknown(
				store, IBS_NODE_UNREACHABLE,
				(struct ibs_finding_id){
					graph->nodes[n].system_guid, NO_PORT });
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (is_stranger(fabric, port))
			ibs_store_mark_unknown(store, IBS_NODE_UNREACHABLE,
					       ibs_id_of_port(graph, port));
}

void ibs_judge_unseen(const struct ibs_facts *facts,
		      struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	/* What the discovery did not see may only have been lost on the way. */
	if (fabric->graph->lacks.in_doubt) {
		doubt_unseen(store, fabric);
		return;
	}
	if (fabric->planes)
		judge_lacking_asics(store, fabric);
	if (fabric->gaps)
		judge_strangers(store, fabric);
}
