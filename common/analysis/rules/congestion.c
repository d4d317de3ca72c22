/* The rules on what causes congestion. */
#include "analysis/rules/rule.h"

#include "analysis/jobs/blame.h"
#include "analysis/track/congestion.h"

static struct ibs_finding_id id_of_egress(const struct ibs_fabric *fabric,
					  uint32_t port)
{
	return ibs_id_of_port(fabric->graph,
			      ibs_cable_of(fabric->planes, port));
}

/* Whether to raise it. Until it has lasted, one that is active stays so. */
static bool has_lasted(const struct ibs_crossing *crossing,
		       struct ibs_finding_store *store, enum ibs_kind kind,
		       struct ibs_finding_id id, bool possible, unsigned sweeps)
{
	if (possible)
		ibs_store_mark_unknown(store, kind, id);
	return possible &&
	       sweeps >= (unsigned)crossing->options->congestion_sweeps;
}

/*
 * A borderline load keeps the kind of finding that its port has, so that the
 * two do not take turns. Returns whether it has one of @kind.
 */
static bool stays(const struct ibs_crossing *crossing,
		  struct ibs_finding_store *store, enum ibs_kind kind,
		  uint32_t port)
{
	const struct ibs_fabric *fabric = crossing->fabric;
	struct ibs_finding_id id = id_of_egress(fabric, port);

	if (!ibs_load_is_borderline(crossing->options,
				    ibs_fabric_end(fabric, port)) ||
	    !ibs_store_is_active(store, kind, id))
		return false;
	ibs_store_mark_unknown(store, kind, id);
	return true;
}

static const char *next_step(const struct ibs_place *peer, bool job_is_known)
{
	if (peer->type == IBS_SWITCH)
		return "check the routing, or turn adaptive routing on";
	return job_is_known ?
		       "ask why the feeding job sends many-to-one" :
		       "find the job that sends many-to-one to that host";
}

static void judge_egress(const struct ibs_crossing *crossing,
			 const struct ibs_placement *placement,
			 struct ibs_finding_store *store, unsigned n)
{
	const struct ibs_fabric *fabric = crossing->fabric;
	uint32_t port = crossing->node->first_port + n;
	struct ibs_finding_id id = id_of_egress(fabric, port);
	struct ibs_held_back held = ibs_held_by_egress(crossing, n);

	/* Either kind waits to be replaced while the other has yet to last. */
	if (held.count && ibs_fabric_end(fabric, port)->track.slow_sweeps)
		ibs_store_mark_unknown(store, IBS_SLOW_RECEIVER, id);
	if (stays(crossing, store, IBS_SLOW_RECEIVER, port) ||
	    !has_lasted(crossing, store, IBS_CONGESTION_ROOT, id,
			held.count || held.unknown,
			ibs_fabric_end(fabric, port)->track.congested_sweeps))
		return;

	struct ibs_claim claim = { IBS_CONGESTION_ROOT,
				   IBS_WARNING,
				   id,
				   ibs_subject_port(fabric, port),
				   held.count,
				   ibs_subject_cable(fabric, port) };
	const struct ibs_place *peer = &claim.subject.peer;
	struct ibs_blame blame = ibs_blame_jobs(placement, port);

	ibs_store_supersede(store, IBS_SLOW_RECEIVER, id);
	ibs_store_raise(
		store, &claim,
		"%s is full with traffic for %s, and holds back %u port%s "
		"feeding it%s: %s.",
		ibs_phrase_place(&claim.subject.place).text,
		peer->name[0] ? ibs_phrase_node(peer).text : "its peer",
		held.count, ibs_plural(held.count), blame.clause.text,
		next_step(peer, blame.singled_out));
}

static void judge_receiver(const struct ibs_crossing *crossing,
			   struct ibs_finding_store *store, unsigned n)
{
	const struct ibs_fabric *fabric = crossing->fabric;
	uint32_t port = crossing->node->first_port + n;
	const struct ibs_end *end = ibs_fabric_end(fabric, port);
	struct ibs_finding_id id = id_of_egress(fabric, port);
	enum ibs_load load = crossing->out[n];

	if (load == IBS_LOAD_STALLED)
		ibs_store_mark_unknown(store, IBS_CONGESTION_ROOT, id);
	if (ibs_wait_is_stuck(end))
		ibs_store_supersede(store, IBS_SLOW_RECEIVER, id);
	if ((crossing->feeders &&
	     stays(crossing, store, IBS_CONGESTION_ROOT, port)) ||
	    !has_lasted(crossing, store, IBS_SLOW_RECEIVER, id,
			load == IBS_LOAD_STALLED || load == IBS_LOAD_UNKNOWN,
			end->track.slow_sweeps))
		return;

	struct ibs_claim claim = {
		IBS_SLOW_RECEIVER,
		IBS_WARNING,
		id,
		ibs_subject_port(fabric, fabric->graph->ports[port].peer),
		end->meter.derived[IBS_STALL_RATIO],
		ibs_subject_cable(fabric, fabric->graph->ports[port].peer)
	};

	ibs_store_supersede(store, IBS_CONGESTION_ROOT, id);
	ibs_store_raise(
		store, &claim,
		"%s does not take its traffic in, so %s waits %.0f%% of "
		"the time: check that host's PCIe link, memory and CPU load.",
		ibs_phrase_place(&claim.subject.place).text,
		ibs_phrase_place(&claim.subject.peer).text, claim.value * 100);
}

static void judge_dead_end(const struct ibs_crossing *crossing,
			   struct ibs_finding_store *store, uint32_t node)
{
	const struct ibs_fabric *fabric = crossing->fabric;
	struct ibs_finding_id id = {
		fabric->graph->nodes[ibs_chassis_of(fabric->planes, node)].guid,
		0
	};
	struct ibs_held_back held = ibs_held_by_switch(crossing);

	if (!held.count && crossing->feeders_stuck)
		ibs_store_supersede(store, IBS_CONGESTION_ROOT, id);
	if (!has_lasted(crossing, store, IBS_CONGESTION_ROOT, id,
			held.count || held.unknown,
			fabric->nodes[node].track.congested_sweeps))
		return;

	struct ibs_claim claim = { IBS_CONGESTION_ROOT,
				   IBS_WARNING,
				   id,
				   ibs_subject_node(fabric, node),
				   held.count,
				   ibs_subject_chassis(fabric, node) };

	ibs_store_raise(
		store, &claim,
		"The switch %s holds back %u port%s feeding it, though none "
		"of its own is full or waits: sweep more often to catch "
		"bursts, and check the switch.",
		ibs_phrase_node(&claim.subject.place).text, held.count,
		ibs_plural(held.count));
}

static void judge_switch(const struct ibs_facts *facts,
			 struct ibs_finding_store *store, uint32_t node)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_crossing crossing;

	ibs_crossing_survey(&crossing, fabric, facts->options, node);
	for (unsigned n = 0; n < crossing.node->port_count; n++) {
		uint32_t port = crossing.node->first_port + n;
		uint32_t peer = graph->ports[port].peer;

		if (!fabric->ports[port] ||
		    ibs_is_ring(fabric->planes, graph, port))
			continue;
		if (peer != IBS_NONE &&
		    ibs_link_down(&fabric->ports[port]->end.link) &&
		    ibs_fabric_cable_state(fabric, port) == IBS_STATE_DOWN)
			ibs_store_supersede_group(store, IBS_GROUP_CONGESTION,
						  id_of_egress(fabric, port));
		judge_egress(&crossing, facts->placement, store, n);
		if (peer != IBS_NONE && !ibs_graph_on_switch(graph, peer))
			judge_receiver(&crossing, store, n);
	}
	judge_dead_end(&crossing, store, node);
}

void ibs_judge_congestion(const struct ibs_facts *facts,
			  struct ibs_finding_store *store)
{
	const struct ibs_graph *graph = facts->fabric->graph;

	if (!facts->fabric->track.congested &&
	    !store->active_count[IBS_CONGESTION_ROOT] &&
	    !store->active_count[IBS_SLOW_RECEIVER])
		return;
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].type == IBS_SWITCH)
			judge_switch(facts, store, i);
}
