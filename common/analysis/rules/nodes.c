/* The rules on whether, how fast and at which address a node answers. */
#include "analysis/rules/rule.h"

#define SILENT_SWEEPS 2
#define SLOW_SWEEPS 3
#define REROUTING_GRACES 2

/* The planes of a chassis or of a host's port have one id between them. */
static struct ibs_finding_id id_of_whole(const struct ibs_fabric *fabric,
					 const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;

	if (ibs_graph_on_switch(graph, target->first_port))
		return (struct ibs_finding_id){
			graph->nodes[ibs_chassis_of(fabric->planes,
						    target->node)]
				.guid,
			0
		};
	return ibs_id_of_port(graph,
			      ibs_cable_of(fabric->planes, target->first_port));
}

static struct ibs_subject whole_of(const struct ibs_fabric *fabric,
				   const struct ibs_target *target)
{
	return ibs_graph_on_switch(fabric->graph, target->first_port) ?
		       ibs_subject_chassis(fabric, target->node) :
		       ibs_subject_cable(fabric, target->first_port);
}

/* Counters are read through our own switch while it hangs, but no new LIDs. */
static bool lid_is_hidden(const struct ibs_fabric *fabric,
			  const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[graph->local_port].peer;
	uint32_t own =
		peer == IBS_NONE ? target->node : graph->ports[peer].node;

	return own != target->node && graph->nodes[own].origin != IBS_FOUND &&
	       graph->nodes[target->node].origin != IBS_FOUND;
}

/* What the command finds at its first look may be old, and it cannot stay. */
static bool is_recent(const struct ibs_facts *facts, int64_t since_ns)
{
	const struct ibs_fabric_track *track = &facts->fabric->track;

	return ibs_within_grace(facts, since_ns) &&
	       !(facts->options->in_command &&
		 since_ns >= track->first_look_from_ns &&
		 since_ns <= track->first_look_to_ns);
}

/* A trunk that keeps flapping must not excuse a silence for ever. */
static bool is_being_rerouted(const struct ibs_facts *facts,
			      const struct ibs_target *target)
{
	int64_t since_ns = IBS_MAX(target->silent_ns, target->track.cut_off_ns);

	return is_recent(facts, facts->fabric->rerouting_ns) &&
	       ibs_seconds(facts->now_ns - since_ns) <
		       REROUTING_GRACES * facts->options->init_grace_s;
}

/* Loss, a node that starts, a new LID and bad routes all look like silence. */
static bool silence_is_certain(const struct ibs_facts *facts,
			       const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;

	if (target->silent_sweeps < SILENT_SWEEPS || target->track.hole ||
	    ibs_loss_explains(facts, target->silent_sweeps) ||
	    ibs_within_grace(facts, target->track.cut_off_ns) ||
	    lid_is_hidden(fabric, target))
		return false;
	if (fabric->discovered_ns < target->silent_ns &&
	    is_recent(facts, target->silent_ns))
		return false;
	if (fabric->graph->nodes[target->node].origin != IBS_FOUND)
		return true;
	/* It answers directed routes, and only a master fixes the others. */
	return !is_being_rerouted(facts, target) && !ibs_in_handover(facts) &&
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
	if (graph->lacks.in_doubt)
		return false;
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
		    !ibs_being_cabled(facts, other) &&
		    !ibs_within_grace(facts, other->track.back_ns))
			return false;
	}
	return true;
}

/* The ASICs of a chassis that starts need not be ready together. */
static bool chassis_is_starting(const struct ibs_facts *facts, uint32_t node)
{
	const struct ibs_fabric *fabric = facts->fabric;

	IBS_FOR_ASICS (asic, fabric->planes, node) {
		const struct ibs_target *target =
			&fabric->targets[fabric->nodes[asic].target];

		if (!fabric->nodes[asic].track.outage &&
		    (ibs_within_grace(facts, target->track.back_ns) ||
		     ibs_being_cabled(facts, target)))
			return true;
	}
	return false;
}

/* Whether its outage is one more of those that switch_restarting tells of. */
static bool is_restarting(const struct ibs_fabric *fabric, uint32_t node)
{
	IBS_FOR_ASICS (asic, fabric->planes, node)
		if ((asic == node || fabric->nodes[node].track.whole) &&
		    fabric->targets[fabric->nodes[asic].target]
				    .track.restart.state == IBS_RESTARTING)
			return true;
	return false;
}

static void judge_switch(const struct ibs_facts *facts,
			 struct ibs_finding_store *store,
			 const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_fabric_node *node = &fabric->nodes[target->node];
	struct ibs_finding_id id = ibs_id_of_target(fabric->graph, target);
	bool dead = node->track.outage == IBS_OUTAGE_DEAD;
	bool part =
		ibs_is_asic(fabric->planes, target->node) && !node->track.whole;

	if (node->track.whole) {
		if (ibs_chassis_of(fabric->planes, target->node) !=
		    target->node)
			ibs_store_supersede_group(store, IBS_GROUP_NODE, id);
		id = id_of_whole(fabric, target);
	}
	if (is_restarting(fabric, target->node))
		return;
	if (node->track.outage == IBS_OUTAGE_CUT &&
	    !ibs_within_grace(facts, target->track.back_ns)) {
		ibs_store_supersede(store, IBS_SWITCH_RESTARTING,
				    id_of_whole(fabric, target));
		ibs_store_supersede_group(store, IBS_GROUP_NODE, id);
		return;
	}
	if ((dead ? waits_for_neighbours(facts, target) :
		    node->track.outage != IBS_OUTAGE_HUNG ||
			     !is_lost(facts, target)) ||
	    (part && chassis_is_starting(facts, target->node))) {
		ibs_store_mark_unknown(store, IBS_NODE_UNREACHABLE, id);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE, IBS_CRITICAL, id,
				   ibs_subject_target(fabric, target),
				   node->track.cut_off };
	const char *step = dead ? "check its power" :
				  "check the subnet manager's routes, then "
				  "restart the switch";

	if (node->track.whole)
		claim.whole = whole_of(fabric, target);
	if (part && dead)
		step = "read the switch's log, then restart it";
	ibs_store_supersede(store, IBS_SLOW_RESPONSE, id);
	ibs_store_supersede(store, IBS_SWITCH_RESTARTING,
			    id_of_whole(fabric, target));
	ibs_store_raise(
		store, &claim, "The switch %s%s %s%s: %s.",
		ibs_phrase_place(node->track.whole ? &claim.whole.place :
						     &claim.subject.place)
			.text,
		part ? ibs_phrase(", which is plane %u of its chassis,",
				  fabric->planes->nodes[target->node].number)
				.text :
		node->track.whole ? ", with all its planes," :
				    "",
		dead ? "has lost all its links" :
		       "does not answer although its links are up",
		ibs_phrase_cut_off(node->track.cut_off).text, step);
}

/* Whether an earlier port of the host, with another cable, is silent too. */
static bool follows_silent_port(const struct ibs_fabric *fabric,
				const struct ibs_target *target)
{
	uint32_t cable = ibs_cable_of(fabric->planes, target->first_port);
	const struct ibs_target *before = target;

	while (before > fabric->targets && (--before)->node == target->node)
		if (ibs_cable_of(fabric->planes, before->first_port) != cable)
			return before->silent_sweeps;
	return false;
}

static void judge_host(const struct ibs_facts *facts,
		       struct ibs_finding_store *store,
		       const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_finding_id id = id_of_whole(fabric, target);
	uint32_t port = target->first_port, peer = graph->ports[port].peer;
	bool sharp = graph->nodes[target->node].type == IBS_SHARP;
	bool inner = ibs_is_inner(fabric->planes, port);

	/* Its link, or its other port, has the finding. */
	if (ibs_fabric_cable_state(fabric, port) != IBS_STATE_ACTIVE ||
	    follows_silent_port(fabric, target)) {
		ibs_store_supersede_group(store, IBS_GROUP_NODE, id);
		return;
	}
	/* Its planes that work tell whether it answers. */
	if (ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE)
		return;
	/* A link that flaps may have been down just when it was asked. */
	if ((peer != IBS_NONE &&
	     (fabric->nodes[graph->ports[peer].node].track.outage ||
	      fabric->ports[peer]->end.meter.risen &
		      IBS_BIT(IBS_LINK_DOWNS))) ||
	    !is_lost(facts, target)) {
		ibs_store_mark_unknown(store, IBS_NODE_UNREACHABLE, id);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE,
				   sharp || inner ? IBS_INFO : IBS_WARNING,
				   id,
				   ibs_subject_target(fabric, target),
				   0,
				   whole_of(fabric, target) };

	ibs_store_supersede(store, IBS_SLOW_RESPONSE, id);
	ibs_store_raise(store, &claim,
			"%s does not answer although its link to %s is up: %s.",
			ibs_phrase_end(&claim.subject.place).text,
			ibs_phrase_place(&claim.subject.peer).text,
			sharp ? "if SHARP is in use, check its manager" :
			inner ? "if the switch is to route, read its log" :
				"check whether the host or its driver hangs");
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
	if (ibs_in_handover(facts)) {
		ibs_store_mark_unknown(store, IBS_DUPLICATE_LID,
				       ibs_id_of_target(fabric->graph, target));
		return;
	}
	/* And not again for each plane of that port. */
	for (const struct ibs_target *plane =
		     &fabric->targets[fabric->nodes[target->node].target];
	     plane < target; plane++)
		if (plane->same_lid == target->same_lid &&
		    ibs_targets_are_planes(plane, target))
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

/* The reply to a request that had to be repeated is late, not slow. */
static bool slowness_is_certain(const struct ibs_facts *facts,
				const struct ibs_target *target)
{
	return target->track.slow_sweeps >= SLOW_SWEEPS &&
	       target->track.slow_sweeps >=
		       ibs_attempts_beyond_loss(
			       facts->fabric->track.mad_loss.share);
}

static void judge_response(const struct ibs_facts *facts,
			   struct ibs_finding_store *store,
			   const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = facts->fabric;
	struct ibs_finding_id id = id_of_whole(fabric, target);
	bool timed = target->response_ns && fabric->track.responses_count;

	/* A plane that is down says nothing of the others. */
	if (!timed && target->reach == IBS_SILENT &&
	    ibs_is_plane(fabric->planes, target->first_port) &&
	    !ibs_graph_on_switch(fabric->graph, target->first_port) &&
	    ibs_link_down(&fabric->ports[target->first_port]->end.link))
		return;
	/* A host may go down after it has answered. */
	if (target->track.slow_sweeps &&
	    !ibs_graph_on_switch(fabric->graph, target->first_port) &&
	    ibs_fabric_cable_state(fabric, target->first_port) ==
		    IBS_STATE_DOWN) {
		ibs_store_supersede(store, IBS_SLOW_RESPONSE, id);
		return;
	}
	if (!timed || target->track.slow_sweeps)
		ibs_store_mark_unknown(store, IBS_SLOW_RESPONSE, id);
	if (!timed || !slowness_is_certain(facts, target))
		return;

	struct ibs_claim claim = { IBS_SLOW_RESPONSE,
				   IBS_WARNING,
				   id,
				   ibs_subject_target(fabric, target),
				   (double)target->response_ns / 1000,
				   whole_of(fabric, target) };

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

		judge_response(facts, store, target);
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
}
