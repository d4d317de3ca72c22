/* The rules on whether, how fast and at which address a node answers. */
#include "analysis/rules/rule.h"

#define SILENT_SWEEPS 2
#define SLOW_SWEEPS 3

/* A node that starts, a new LID and routes being repaired look like silence. */
static bool silence_is_certain(const struct ibs_facts *facts,
			       const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;

	if (target->silent_sweeps < SILENT_SWEEPS ||
	    ibs_within_grace(facts, target->track.cut_off_ns))
		return false;
	if (fabric->discovered_ns < target->silent_ns &&
	    ibs_within_grace(facts, target->silent_ns))
		return false;
	if (fabric->graph->nodes[target->node].origin != IBS_FOUND)
		return true;
	/* It answers directed routes, and only a master fixes the others. */
	return !ibs_within_grace(facts, fabric->rerouting_ns) &&
	       !(fabric->track.managers.without_master && fabric->rerouting_ns);
}

/* An expected node that never answered has no LID to be asked at. */
static bool is_lost(const struct ibs_facts *facts,
		    const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_graph *graph = fabric->graph;

	if (graph->nodes[target->node].origin != IBS_EXPECTED)
		return silence_is_certain(facts, target);
	/* So it is lost if the discovery found its link active, and not it. */
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t peer = graph->ports[target->first_port + n].peer;

		if (peer != IBS_NONE &&
		    graph->ports[peer].link.state == IBS_STATE_ACTIVE)
			return true;
	}
	return false;
}

/* Whether it is seen only from switches that are bringing their ports up. */
static bool waits_for_neighbours(const struct ibs_facts *facts,
				 const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;

	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t peer =
			fabric->graph->ports[target->first_port + n].peer;
		const struct ibs_target *other =
			peer == IBS_NONE ? target :
					   ibs_fabric_target(fabric, peer);

		if (other->reach == IBS_ANSWERS &&
		    !ibs_within_grace(facts, other->track.back_ns))
			return false;
	}
	return true;
}

static void judge_switch(const struct ibs_facts *facts,
			 struct ibs_finding_store *store,
			 const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_fabric_node *node = &fabric->nodes[target->node];
	struct ibs_finding_id id = ibs_id_of_target(fabric->graph, target);
	bool dead = node->track.outage == IBS_OUTAGE_DEAD;

	if (node->track.outage == IBS_OUTAGE_CUT &&
	    !ibs_within_grace(facts, target->track.back_ns)) {
		ibs_store_supersede_group(store, IBS_GROUP_NODE, id);
		return;
	}
	if (dead ? waits_for_neighbours(facts, target) :
		   node->track.outage != IBS_OUTAGE_HUNG ||
			    !is_lost(facts, target)) {
		ibs_store_mark_unknown(store, IBS_NODE_UNREACHABLE, id);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE, IBS_CRITICAL, id,
				   ibs_subject_target(fabric, target),
				   node->track.cut_off };

	ibs_store_supersede(store, IBS_SLOW_RESPONSE, id);
	ibs_store_raise(
		store, &claim, "The switch %s %s%s: %s.", node->name,
		dead ? "has lost all its links" :
		       "does not answer although its links are up",
		ibs_phrase_cut_off(node->track.cut_off).text,
		dead ? "check its power" :
		       "check the subnet manager's routes, then restart "
		       "the switch");
}

static void judge_host(const struct ibs_facts *facts,
		       struct ibs_finding_store *store,
		       const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_finding_id id = ibs_id_of_target(graph, target);
	uint32_t port = target->first_port, peer = graph->ports[port].peer;
	bool sharp = graph->nodes[target->node].type == IBS_SHARP;

	/* Its link, or its other port, has the finding. */
	if (ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE ||
	    (target > fabric->targets && target[-1].node == target->node &&
	     target[-1].silent_sweeps)) {
		ibs_store_supersede_group(store, IBS_GROUP_NODE, id);
		return;
	}
	if ((peer != IBS_NONE &&
	     fabric->nodes[graph->ports[peer].node].track.outage) ||
	    !is_lost(facts, target)) {
		ibs_store_mark_unknown(store, IBS_NODE_UNREACHABLE, id);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE,
				   sharp ? IBS_INFO : IBS_WARNING, id,
				   ibs_subject_target(fabric, target), 0 };

	ibs_store_supersede(store, IBS_SLOW_RESPONSE, id);
	ibs_store_raise(store, &claim,
			"%s does not answer although its link to %s is up: %s.",
			ibs_phrase_place(&claim.subject.place).text,
			ibs_phrase_place(&claim.subject.peer).text,
			sharp ? "if SHARP is in use, check its manager" :
				"check whether the host or its driver hangs");
}

/* The discovery saw an active link here, and nobody at its other end. */
static void judge_strangers(struct ibs_finding_store *store,
			    const struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t port = 0; port < graph->port_count; port++) {
		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end || graph->ports[port].peer != IBS_NONE ||
		    graph->ports[port].link.state != IBS_STATE_ACTIVE ||
		    end->link.state != IBS_STATE_ACTIVE ||
		    end->track.state_sweeps < SILENT_SWEEPS)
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

static void judge_lid(const struct ibs_facts *facts,
		      struct ibs_finding_store *store,
		      const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_target *other = &fabric->targets[target->same_lid];

	/* Report a duplicate LID once, on the port with the higher index. */
	if (!target->track.clash_confirmed || other > target)
		return;

	struct ibs_claim claim = { IBS_DUPLICATE_LID, IBS_CRITICAL,
				   ibs_id_of_target(fabric->graph, target),
				   ibs_subject_target(fabric, target),
				   IBS_MAX(target->address.lid,
					   other->address.lid) };

	claim.subject.peer = ibs_subject_target(fabric, other).place;
	ibs_store_raise(
		store, &claim,
		"%s and %s both claim LID %.0f: make sure of one master "
		"subnet manager, and have it assign the LIDs again.",
		ibs_phrase_place(&claim.subject.place).text,
		ibs_phrase_place(&claim.subject.peer).text, claim.value);
}

static void judge_response(const struct ibs_fabric *fabric,
			   struct ibs_finding_store *store,
			   const struct ibs_target *target)
{
	struct ibs_finding_id id = ibs_id_of_target(fabric->graph, target);
	bool timed = target->response_ns && fabric->track.responses_count;

	if (!timed || target->track.slow_sweeps)
		ibs_store_mark_unknown(store, IBS_SLOW_RESPONSE, id);
	if (!timed || target->track.slow_sweeps < SLOW_SWEEPS)
		return;

	struct ibs_claim claim = { IBS_SLOW_RESPONSE, IBS_WARNING, id,
				   ibs_subject_target(fabric, target),
				   (double)target->response_ns / 1000 };

	ibs_store_raise(
		store, &claim,
		"%s takes %.0f ms to answer management requests, against "
		"%.2f ms normally: look for another monitor that loads "
		"it, and check its firmware.",
		ibs_phrase_place(&claim.subject.place).text, claim.value / 1000,
		(double)target->track.usual_response_ns / 1e6);
}

void ibs_judge_nodes(const struct ibs_facts *facts,
		     struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		judge_response(fabric, store, target);
		if (target->same_lid != IBS_NONE) {
			judge_lid(facts, store, target);
			ibs_store_supersede(
				store, IBS_NODE_UNREACHABLE,
				ibs_id_of_target(fabric->graph, target));
		} else if (target->reach != IBS_SILENT) {
			continue;
		} else if (ibs_graph_on_switch(fabric->graph,
					       target->first_port)) {
			judge_switch(facts, store, target);
		} else {
			judge_host(facts, store, target);
		}
	}
	if (fabric->gaps)
		judge_strangers(store, fabric);
}
