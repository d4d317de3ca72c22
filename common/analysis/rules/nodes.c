/* The rules on whether, how fast and at which address a node answers. */
#include "analysis/rules/table.h"

#include "analysis/findings/message.h"
#include "analysis/track/reachability.h"

#define SILENT_SWEEPS 2
#define SLOW_SWEEPS 3
#define USUAL_OVER_SWEEPS 8

#define UNREACHABLE IBS_BIT(IBS_NODE_UNREACHABLE)
#define SLOW IBS_BIT(IBS_SLOW_RESPONSE)

/* A node that starts, a new LID and routes being mended look like silence. */
static bool silence_is_certain(const struct ibs_rules *rules,
			       const struct ibs_fabric *fabric,
			       const struct ibs_target *target)
{
	if (target->silent_sweeps < SILENT_SWEEPS ||
	    ibs_within_grace(&rules->store, target->cut_off_ns))
		return false;
	if (fabric->discovered_ns < target->silent_ns &&
	    ibs_within_grace(&rules->store, target->silent_ns))
		return false;
	if (fabric->graph->nodes[target->node].origin != IBS_FOUND)
		return true;
	/* It answers directed routes, and only a master mends the others. */
	return !ibs_within_grace(&rules->store, fabric->rerouting_ns) &&
	       !(rules->without_master && fabric->rerouting_ns);
}

/* An expected node that never answered has no LID to be asked at. */
static bool is_lost(const struct ibs_rules *rules,
		    const struct ibs_fabric *fabric,
		    const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;

	if (graph->nodes[target->node].origin != IBS_EXPECTED)
		return silence_is_certain(rules, fabric, target);
	/* So it is lost if the discovery found its link active, and not it. */
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t peer = graph->ports[target->first_port + n].peer;

		if (peer != IBS_NONE &&
		    graph->ports[peer].link.state == IBS_STATE_ACTIVE)
			return true;
	}
	return false;
}

static void judge_switch(struct ibs_rules *rules,
			 const struct ibs_fabric *fabric,
			 const struct ibs_target *target)
{
	const struct ibs_fabric_node *node = &fabric->nodes[target->node];
	struct ibs_finding_id id = ibs_id_of_target(fabric->graph, target);
	bool dead = node->outage == IBS_OUTAGE_DEAD;

	if (node->outage == IBS_OUTAGE_CUT &&
	    !ibs_within_grace(&rules->store, target->back_ns)) {
		ibs_store_supersede(&rules->store, UNREACHABLE | SLOW, id);
		return;
	}
	if (!dead && (node->outage != IBS_OUTAGE_HUNG ||
		      !is_lost(rules, fabric, target))) {
		ibs_store_mark_unknown(&rules->store, UNREACHABLE, id);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE, IBS_CRITICAL, id,
				   ibs_subject_target(fabric, target),
				   node->cut_off };

	ibs_store_supersede(&rules->store, SLOW, id);
	ibs_store_raise(
		&rules->store, &claim, "The switch %s %s%s: %s.", node->name,
		dead ? "has lost all its links" :
		       "does not answer although its links are up",
		ibs_phrase_cut_off(node->cut_off).text,
		dead ? "check its power" :
		       "check the subnet manager's routes, then restart "
		       "the switch");
}

static void judge_host(struct ibs_rules *rules, const struct ibs_fabric *fabric,
		       const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_finding_id id = ibs_id_of_target(graph, target);
	uint32_t port = target->first_port, peer = graph->ports[port].peer;
	bool sharp = graph->nodes[target->node].type == IBS_SHARP;

	/* Its link, or its other port, has the finding. */
	if (ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE ||
	    (target > fabric->targets && target[-1].node == target->node &&
	     target[-1].silent_sweeps)) {
		ibs_store_supersede(&rules->store, UNREACHABLE | SLOW, id);
		return;
	}
	if ((peer != IBS_NONE &&
	     fabric->nodes[graph->ports[peer].node].outage) ||
	    !is_lost(rules, fabric, target)) {
		ibs_store_mark_unknown(&rules->store, UNREACHABLE, id);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE,
				   sharp ? IBS_INFO : IBS_WARNING, id,
				   ibs_subject_target(fabric, target), 0 };

	ibs_store_supersede(&rules->store, SLOW, id);
	ibs_store_raise(&rules->store, &claim,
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
		    end->state_sweeps < SILENT_SWEEPS)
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

static void judge_lid(struct ibs_rules *rules, struct ibs_fabric *fabric,
		      struct ibs_target *target)
{
	struct ibs_finding_store *store = &rules->store;
	const struct ibs_target *other = &fabric->targets[target->same_lid];

	/* A discovery amid new LIDs sees old and new, so another must agree. */
	if (!target->clash_ns)
		target->clash_ns = fabric->discovered_ns;
	if (target->clash_ns == fabric->discovered_ns &&
	    fabric->discovered_ns != rules->first_discovery_ns) {
		fabric->wants_discovery = true;
		return;
	}

	/* Of a pair, the second speaks for both. */
	if (other > target)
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
		"subnet manager, and have it assign the LIDs anew.",
		ibs_phrase_place(&claim.subject.place).text,
		ibs_phrase_place(&claim.subject.peer).text, claim.value);
}

static bool is_slow(const struct ibs_target *target,
		    const struct ibs_options *options)
{
	return target->usual_response_ns &&
	       target->response_ns > ibs_ns(options->slow_floor_s) &&
	       (double)target->response_ns >
		       (double)target->usual_response_ns * options->slow_factor;
}

static void judge_response(struct ibs_finding_store *store,
			   const struct ibs_fabric *fabric,
			   struct ibs_target *target)
{
	struct ibs_finding_id id = ibs_id_of_target(fabric->graph, target);
	int64_t *usual_ns = &target->usual_response_ns;

	if (!ibs_lasts(&target->slow_sweeps, is_slow(target, store->options),
		       SLOW_SWEEPS)) {
		if (target->slow_sweeps)
			ibs_store_mark_unknown(store, SLOW, id);
		else if (*usual_ns)
			*usual_ns += (target->response_ns - *usual_ns) /
				     USUAL_OVER_SWEEPS;
		else
			*usual_ns = target->response_ns;
		return;
	}

	struct ibs_claim claim = { IBS_SLOW_RESPONSE, IBS_WARNING, id,
				   ibs_subject_target(fabric, target),
				   (double)target->response_ns / 1000 };

	ibs_store_raise(
		store, &claim,
		"%s takes %.0f ms to answer management requests, against "
		"%.2f ms as a rule: look for another monitor that loads "
		"it, and check its firmware.",
		ibs_phrase_place(&claim.subject.place).text, claim.value / 1000,
		(double)*usual_ns / 1e6);
}

/* If most of them seem slow, it is this host that is. */
static bool we_are_slow(const struct ibs_finding_store *store,
			const struct ibs_fabric *fabric)
{
	uint32_t timed = 0, slow = 0;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		timed += fabric->targets[i].response_ns != 0;
		slow += is_slow(&fabric->targets[i], store->options);
	}
	return slow * 2 > timed;
}

void ibs_rules_nodes(struct ibs_rules *rules, struct ibs_fabric *fabric)
{
	struct ibs_finding_store *store = &rules->store;
	bool timing_counts = !we_are_slow(store, fabric);

	if (!store->fabric_since_ns)
		rules->first_discovery_ns = fabric->discovered_ns;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];
		struct ibs_finding_id id =
			ibs_id_of_target(fabric->graph, target);

		if (!target->routable)
			target->cut_off_ns = store->now_ns;
		if (target->response_ns && timing_counts)
			judge_response(store, fabric, target);
		else
			ibs_store_mark_unknown(store, SLOW, id);

		if (target->same_lid == IBS_NONE)
			target->clash_ns = 0;
		if (target->same_lid != IBS_NONE) {
			judge_lid(rules, fabric, target);
			ibs_store_supersede(store, UNREACHABLE, id);
		} else if (target->reach != IBS_SILENT) {
			continue;
		} else if (ibs_graph_on_switch(fabric->graph,
					       target->first_port)) {
			judge_switch(rules, fabric, target);
		} else {
			judge_host(rules, fabric, target);
		}
	}
	if (fabric->gaps)
		judge_strangers(store, fabric);
}
