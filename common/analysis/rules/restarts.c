/* The rule on a switch that keeps restarting. */
#include "analysis/rules/rule.h"

#include <math.h>

#include "model/health.h"

static const struct ibs_restart_track *track_of(const struct ibs_fabric *fabric,
						uint32_t node)
{
	return &fabric->targets[fabric->nodes[node].target].track.restart;
}

/* If one cable leads to the switch, its outage was taken for the cable's. */
static void supersede_links(const struct ibs_fabric *fabric,
			    struct ibs_finding_store *store,
			    const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t port = target->first_port + n;

		if (graph->ports[port].peer == IBS_NONE ||
		    ibs_fabric_link_state(fabric, port) <= IBS_STATE_DOWN)
			continue;
		ibs_store_supersede(
			store, IBS_LINK_DOWN,
			ibs_id_of_link(graph,
				       ibs_cable_of(fabric->planes, port)));
	}
}

/* Its own word for it, if that is of the latest restart. */
static struct ibs_phrase phrase_uptime(const struct ibs_facts *facts,
				       const struct ibs_target *target)
{
	const struct ibs_node_health *node =
		ibs_health_of_node(facts->fabric, target->node);

	if (!node || !node->after_restart_ns || target->reach != IBS_ANSWERS ||
	    node->device.uptime_ns < target->silent_ns)
		return (struct ibs_phrase){ "" };
	return ibs_phrase(", and its uptime is %s",
			  ibs_phrase_time(node->device.uptime_s +
					  ibs_seconds(facts->now_ns -
						      node->device.uptime_ns))
				  .text);
}

static void raise_restarting(const struct ibs_facts *facts,
			     struct ibs_finding_store *store,
			     const struct ibs_target *target,
			     struct ibs_finding_id id)
{
	const struct ibs_fabric *fabric = facts->fabric;
	struct ibs_claim claim = { IBS_SWITCH_RESTARTING,
				   IBS_CRITICAL,
				   id,
				   ibs_subject_target(fabric, target),
				   target->track.restart.count,
				   ibs_subject_chassis(fabric, target->node) };
	double seconds =
		fmin(facts->options->flap_window_s,
		     ibs_seconds(facts->now_ns - fabric->track.since_ns));
	struct ibs_phrase part = { "" };
	bool whole = true;

	IBS_FOR_ASICS (asic, fabric->planes, target->node)
		whole &= track_of(fabric, asic)->count > 0;
	if (!whole)
		part = ibs_phrase(", which is plane %u of its chassis,",
				  fabric->planes->nodes[target->node].number);
	else if (claim.whole.all_planes)
		part = ibs_phrase(", with all its planes,");
	ibs_store_raise(
		store, &claim,
		"The switch %s%s has restarted %.0f times in %s%s: check "
		"its power and its temperature, and read its log.",
		ibs_phrase_node(&claim.subject.place).text, part.text,
		claim.value, ibs_phrase_time(seconds).text,
		phrase_uptime(facts, target).text);
	ibs_store_supersede(store, IBS_NODE_UNREACHABLE, id);
	ibs_store_supersede(store, IBS_NODE_UNREACHABLE,
			    ibs_id_of_target(fabric->graph, target));
	if (target->track.restart.since_ns > facts->now_ns)
		supersede_links(fabric, store, target);
}

static bool cuts_us_off(const struct ibs_fabric *fabric,
			const struct ibs_target *target)
{
	struct ibs_subject subject = ibs_subject_target(fabric, target);

	return fabric->local_port_inactive &&
	       ibs_subject_is_own_switch(fabric, &subject);
}

void ibs_judge_restarts(const struct ibs_facts *facts,
			struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	for (uint32_t i = 0;
	     fabric->track.has_restarts && i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];
		enum ibs_restarting state = target->track.restart.state;

		if (state == IBS_STEADY)
			continue;

		uint32_t chassis = ibs_chassis_of(fabric->planes, target->node);
		struct ibs_finding_id id = { fabric->graph->nodes[chassis].guid,
					     0 };

		/* Once it stays dead, our own link or nodes.c has a finding. */
		if (state == IBS_RESTARTING)
			raise_restarting(facts, store, target, id);
		else if (state == IBS_STAYS_DEAD && cuts_us_off(fabric, target))
			ibs_store_supersede(store, IBS_SWITCH_RESTARTING, id);
		else
			ibs_store_mark_unknown(store, IBS_SWITCH_RESTARTING,
					       id);
	}
}
