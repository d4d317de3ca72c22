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
			       const struct ibs_agent *agent)
{
	if (agent->silent_sweeps < SILENT_SWEEPS ||
	    ibs_within_grace(&rules->board, agent->cut_off_ns))
		return false;
	if (fabric->discovered_ns < agent->silent_ns &&
	    ibs_within_grace(&rules->board, agent->silent_ns))
		return false;
	if (fabric->graph->nodes[agent->node].origin != IBS_FOUND)
		return true;
	/* It answers directed routes, and only a master mends the others. */
	return !ibs_within_grace(&rules->board, fabric->rerouting_ns) &&
	       !(rules->without_master && fabric->rerouting_ns);
}

/* An expected node that never answered has no LID to be asked at. */
static bool is_lost(const struct ibs_rules *rules,
		    const struct ibs_fabric *fabric,
		    const struct ibs_agent *agent)
{
	const struct ibs_graph *graph = fabric->graph;

	if (graph->nodes[agent->node].origin != IBS_EXPECTED)
		return silence_is_certain(rules, fabric, agent);
	/* So it is lost if the discovery found its link active, and not it. */
	for (uint32_t n = 0; n < agent->port_count; n++) {
		uint32_t peer = graph->ports[agent->first_port + n].peer;

		if (peer != IBS_NONE &&
		    graph->ports[peer].link.state == IBS_STATE_ACTIVE)
			return true;
	}
	return false;
}

static void judge_switch(struct ibs_rules *rules,
			 const struct ibs_fabric *fabric,
			 const struct ibs_agent *agent)
{
	const struct ibs_fabric_node *node = &fabric->nodes[agent->node];
	struct ibs_anchor anchor = ibs_anchor_agent(fabric->graph, agent);
	bool dead = node->outage == IBS_OUTAGE_DEAD;

	if (node->outage == IBS_OUTAGE_CUT &&
	    !ibs_within_grace(&rules->board, agent->back_ns)) {
		ibs_board_fold(&rules->board, UNREACHABLE | SLOW, anchor);
		return;
	}
	if (!dead && (node->outage != IBS_OUTAGE_HUNG ||
		      !is_lost(rules, fabric, agent))) {
		ibs_board_keep(&rules->board, UNREACHABLE, anchor);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE, IBS_CRITICAL, anchor,
				   ibs_subject_agent(fabric, agent),
				   node->cut_off };

	ibs_board_fold(&rules->board, SLOW, anchor);
	ibs_board_raise(
		&rules->board, &claim, "The switch %s %s%s: %s.", node->name,
		dead ? "has lost all its links" :
		       "does not answer although its links are up",
		ibs_phrase_cut_off(node->cut_off).text,
		dead ? "check its power" :
		       "check the subnet manager's routes, then restart "
		       "the switch");
}

static void judge_host(struct ibs_rules *rules, const struct ibs_fabric *fabric,
		       const struct ibs_agent *agent)
{
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_anchor anchor = ibs_anchor_agent(graph, agent);
	uint32_t port = agent->first_port, peer = graph->ports[port].peer;
	bool sharp = graph->nodes[agent->node].type == IBS_SHARP;

	/* Its link, or its other port, has the finding. */
	if (ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE ||
	    (agent > fabric->agents && agent[-1].node == agent->node &&
	     agent[-1].silent_sweeps)) {
		ibs_board_fold(&rules->board, UNREACHABLE | SLOW, anchor);
		return;
	}
	if ((peer != IBS_NONE &&
	     fabric->nodes[graph->ports[peer].node].outage) ||
	    !is_lost(rules, fabric, agent)) {
		ibs_board_keep(&rules->board, UNREACHABLE, anchor);
		return;
	}

	struct ibs_claim claim = { IBS_NODE_UNREACHABLE,
				   sharp ? IBS_INFO : IBS_WARNING, anchor,
				   ibs_subject_agent(fabric, agent), 0 };

	ibs_board_fold(&rules->board, SLOW, anchor);
	ibs_board_raise(&rules->board, &claim,
			"%s does not answer although its link to %s is up: %s.",
			ibs_phrase_place(&claim.subject.place).text,
			ibs_phrase_place(&claim.subject.peer).text,
			sharp ? "if SHARP is in use, check its manager" :
				"check whether the host or its driver hangs");
}

/* The discovery saw an active link here, and nobody at its other end. */
static void judge_strangers(struct ibs_board *board,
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
					   ibs_anchor_port(graph, port),
					   ibs_subject_port(fabric, port), 0 };

		ibs_board_raise(
			board, &claim,
			"The node at %s has never answered although its "
			"link is up: follow the cable, and check whether "
			"that node hangs.",
			ibs_phrase_place(&claim.subject.place).text);
	}
}

static void judge_lid(struct ibs_rules *rules, struct ibs_fabric *fabric,
		      struct ibs_agent *agent)
{
	struct ibs_board *board = &rules->board;
	const struct ibs_agent *other = &fabric->agents[agent->same_lid];

	/* A discovery amid new LIDs sees old and new, so another must agree. */
	if (!agent->clash_ns)
		agent->clash_ns = fabric->discovered_ns;
	if (agent->clash_ns == fabric->discovered_ns &&
	    fabric->discovered_ns != rules->first_discovery_ns) {
		fabric->wants_discovery = true;
		return;
	}

	/* Of a pair, the second speaks for both. */
	if (other > agent)
		return;

	struct ibs_claim claim = { IBS_DUPLICATE_LID, IBS_CRITICAL,
				   ibs_anchor_agent(fabric->graph, agent),
				   ibs_subject_agent(fabric, agent),
				   IBS_MAX(agent->address.lid,
					   other->address.lid) };

	claim.subject.peer = ibs_subject_agent(fabric, other).place;
	ibs_board_raise(
		board, &claim,
		"%s and %s both claim LID %.0f: make sure of one master "
		"subnet manager, and have it assign the LIDs anew.",
		ibs_phrase_place(&claim.subject.place).text,
		ibs_phrase_place(&claim.subject.peer).text, claim.value);
}

static bool is_slow(const struct ibs_agent *agent,
		    const struct ibs_options *options)
{
	return agent->usual_response_ns &&
	       agent->response_ns > ibs_ns(options->slow_floor_s) &&
	       (double)agent->response_ns >
		       (double)agent->usual_response_ns * options->slow_factor;
}

static void judge_response(struct ibs_board *board,
			   const struct ibs_fabric *fabric,
			   struct ibs_agent *agent)
{
	struct ibs_anchor anchor = ibs_anchor_agent(fabric->graph, agent);
	int64_t *usual_ns = &agent->usual_response_ns;

	if (!ibs_lasts(&agent->slow_sweeps, is_slow(agent, board->options),
		       SLOW_SWEEPS)) {
		if (agent->slow_sweeps)
			ibs_board_keep(board, SLOW, anchor);
		else if (*usual_ns)
			*usual_ns += (agent->response_ns - *usual_ns) /
				     USUAL_OVER_SWEEPS;
		else
			*usual_ns = agent->response_ns;
		return;
	}

	struct ibs_claim claim = { IBS_SLOW_RESPONSE, IBS_WARNING, anchor,
				   ibs_subject_agent(fabric, agent),
				   (double)agent->response_ns / 1000 };

	ibs_board_raise(
		board, &claim,
		"%s takes %.0f ms to answer management requests, against "
		"%.2f ms as a rule: look for another monitor that loads "
		"it, and check its firmware.",
		ibs_phrase_place(&claim.subject.place).text, claim.value / 1000,
		(double)*usual_ns / 1e6);
}

/* If most of them seem slow, it is this host that is. */
static bool we_are_slow(const struct ibs_board *board,
			const struct ibs_fabric *fabric)
{
	uint32_t timed = 0, slow = 0;

	for (uint32_t i = 0; i < fabric->agent_count; i++) {
		timed += fabric->agents[i].response_ns != 0;
		slow += is_slow(&fabric->agents[i], board->options);
	}
	return slow * 2 > timed;
}

void ibs_rules_nodes(struct ibs_rules *rules, struct ibs_fabric *fabric)
{
	struct ibs_board *board = &rules->board;
	bool timing_counts = !we_are_slow(board, fabric);

	if (!board->fabric_since_ns)
		rules->first_discovery_ns = fabric->discovered_ns;
	for (uint32_t i = 0; i < fabric->agent_count; i++) {
		struct ibs_agent *agent = &fabric->agents[i];
		struct ibs_anchor anchor =
			ibs_anchor_agent(fabric->graph, agent);

		if (!agent->routable)
			agent->cut_off_ns = board->now_ns;
		if (agent->response_ns && timing_counts)
			judge_response(board, fabric, agent);
		else
			ibs_board_keep(board, SLOW, anchor);

		if (agent->same_lid == IBS_NONE)
			agent->clash_ns = 0;
		if (agent->same_lid != IBS_NONE) {
			judge_lid(rules, fabric, agent);
			ibs_board_fold(board, UNREACHABLE, anchor);
		} else if (agent->reach != IBS_SILENT) {
			continue;
		} else if (ibs_graph_on_switch(fabric->graph,
					       agent->first_port)) {
			judge_switch(rules, fabric, agent);
		} else {
			judge_host(rules, fabric, agent);
		}
	}
	if (fabric->gaps)
		judge_strangers(board, fabric);
}
