/*
 * The manager gives both ends of a link the same MTU. If they differ, one end
 * drops the other's large packets.
 */
#include "analysis/rules/rule.h"

static void judge_link(const struct ibs_fabric *fabric,
		       struct ibs_finding_store *store, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;
	const struct ibs_fabric_port *here = fabric->ports[port];
	const struct ibs_fabric_port *there = fabric->ports[peer];
	unsigned bytes[] = { ibs_link_mtu_bytes(&here->end.link),
			     ibs_link_mtu_bytes(&there->end.link) };

	if (bytes[0] && bytes[0] == bytes[1])
		return;

	struct ibs_finding_id id = ibs_id_of_port(fabric->graph, port);

	if (ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE) {
		ibs_store_supersede(store, IBS_MTU_MISMATCH, id);
		return;
	}
	/* Ends that were read at different times may both have changed. */
	if (!bytes[0] || !bytes[1] || !here->track.fresh ||
	    !there->track.fresh || !here->mtu_doubted) {
		ibs_store_mark_unknown(store, IBS_MTU_MISMATCH, id);
		return;
	}

	struct ibs_claim claim = { IBS_MTU_MISMATCH, IBS_WARNING, id,
				   ibs_subject_port(fabric, port),
				   IBS_MIN(bytes[0], bytes[1]) };

	ibs_store_raise(store, &claim,
			"%s has an MTU of %u bytes but %s has %u, so large "
			"packets are dropped: reset the link, so that the "
			"subnet manager sets both ends again.",
			ibs_phrase_end(&claim.subject.place).text, bytes[0],
			ibs_phrase_end(&claim.subject.peer).text, bytes[1]);
}

void ibs_judge_mtus(const struct ibs_facts *facts,
		    struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_graph *graph = fabric->graph;
	/* Then a pass over all links is worth its cache misses. */
	bool any =
		fabric->mtus_doubted || store->active_count[IBS_MTU_MISMATCH];

	for (uint32_t port = 0;
	     any && facts->options->routes && port < graph->port_count; port++)
		if (graph->ports[port].peer != IBS_NONE &&
		    ibs_graph_leads(graph, port))
			judge_link(fabric, store, port);
}
