#include "analysis/track/reachability.h"

static void reach_port(struct ibs_fabric *fabric, uint32_t port,
		       uint32_t *queued)
{
	struct ibs_target *target = ibs_fabric_target(fabric, port);
	struct ibs_fabric_node *node = &fabric->nodes[target->node];

	target->track.routable = target->address.lid != 0;
	if (!node->track.visited && ibs_graph_on_switch(fabric->graph, port)) {
		node->track.visited = true;
		fabric->queue[(*queued)++] = target->node;
	}
}

static void cross(struct ibs_fabric *fabric, uint32_t port, uint32_t *queued)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	if (peer != IBS_NONE &&
	    ibs_fabric_link_state(fabric, port) == IBS_STATE_ACTIVE)
		reach_port(fabric, peer, queued);
}

bool ibs_reachability_update(struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t queued = 0;

	if (fabric->track.routes_known && !fabric->local_port_inactive &&
	    fabric->track.routes_for == fabric->link_changes)
		return false;

	for (uint32_t i = 0; i < graph->node_count; i++)
		fabric->nodes[i].track.visited = false;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		fabric->targets[i].track.routable = false;
	fabric->track.routes_for = fabric->link_changes;
	fabric->track.routes_known = !fabric->local_port_inactive;
	if (fabric->local_port_inactive)
		return true;

	reach_port(fabric, graph->local_port, &queued);
	cross(fabric, graph->local_port, &queued);
	for (uint32_t i = 0; i < queued; i++) {
		const struct ibs_node *node = &graph->nodes[fabric->queue[i]];

		for (uint32_t n = 0; n < node->port_count; n++)
			cross(fabric, node->first_port + n, &queued);
	}
	return true;
}

/* Hosts do not forward, so only our own counts as a way in. */
static bool is_way_in(const struct ibs_fabric *fabric, uint32_t port)
{
	return port == fabric->graph->local_port ||
	       (ibs_graph_on_switch(fabric->graph, port) &&
		ibs_fabric_target(fabric, port)->reach == IBS_ANSWERS);
}

static enum ibs_outage classify(const struct ibs_fabric *fabric,
				const struct ibs_target *target)
{
	unsigned cables = 0, down = 0;

	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t peer =
			fabric->graph->ports[target->first_port + n].peer;

		if (peer == IBS_NONE || !is_way_in(fabric, peer))
			continue;

		unsigned state = fabric->ports[peer]->end.link.state;

		if (state == IBS_STATE_ACTIVE)
			return IBS_OUTAGE_HUNG;
		cables++;
		down += state == IBS_STATE_DOWN;
	}
	if (!cables)
		return IBS_OUTAGE_BEHIND;
	/* With one cable, a dead switch looks like a pulled plug. */
	return cables > 1 && down == cables ? IBS_OUTAGE_DEAD : IBS_OUTAGE_CUT;
}

/* Each silent node counts for one switch only: the first that it is behind. */
static uint32_t count_cut_off(struct ibs_fabric *fabric, uint32_t first)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t queued = 1, count = 0;

	fabric->queue[0] = first;
	for (uint32_t i = 0; i < queued; i++) {
		const struct ibs_node *node = &graph->nodes[fabric->queue[i]];

		for (uint32_t n = 0; n < node->port_count; n++) {
			uint32_t peer = graph->ports[node->first_port + n].peer;

			if (peer == IBS_NONE ||
			    ibs_fabric_target(fabric, peer)->reach !=
				    IBS_SILENT)
				continue;

			uint32_t next = graph->ports[peer].node;

			if (fabric->nodes[next].track.visited)
				continue;
			fabric->nodes[next].track.visited = true;
			count += graph->nodes[next].type != IBS_SHARP;
			if (graph->nodes[next].type == IBS_SWITCH)
				fabric->queue[queued++] = next;
		}
	}
	return count;
}

void ibs_outage_explain(struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t i = 0; i < graph->node_count; i++) {
		struct ibs_fabric_node *node = &fabric->nodes[i];

		node->track.outage = IBS_OUTAGE_NONE;
		if (graph->nodes[i].type == IBS_SWITCH &&
		    fabric->targets[node->target].reach == IBS_SILENT)
			node->track.outage = classify(
				fabric, &fabric->targets[node->target]);
		node->track.visited = node->track.outage > IBS_OUTAGE_BEHIND;
	}
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (fabric->nodes[i].track.outage > IBS_OUTAGE_BEHIND)
			fabric->nodes[i].track.cut_off =
				count_cut_off(fabric, i);
}
