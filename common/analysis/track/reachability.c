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

/* A chassis whose ASICs are all silent has one outage: the plainest. */
static void classify_chassis(struct ibs_fabric *fabric, uint32_t first)
{
	static const uint8_t weights[] = { [IBS_OUTAGE_BEHIND] = 1,
					   [IBS_OUTAGE_CUT] = 2,
					   [IBS_OUTAGE_DEAD] = 3,
					   [IBS_OUTAGE_HUNG] = 4 };
	uint8_t outage = IBS_OUTAGE_NONE;

	IBS_FOR_ASICS (asic, fabric->planes, first) {
		uint8_t own = fabric->nodes[asic].track.outage;

		if (!own)
			return;
		if (weights[own] > weights[outage])
			outage = own;
	}
	IBS_FOR_ASICS (asic, fabric->planes, first) {
		struct ibs_node_track *track = &fabric->nodes[asic].track;

		track->outage = outage;
		track->whole = true;
		track->visited = outage > IBS_OUTAGE_BEHIND;
	}
}

/* Whether the silent @port means one more node lost: a chassis counts once. */
static bool is_a_loss(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_planes *planes = fabric->planes;
	uint32_t node = fabric->graph->ports[port].node;

	if (ibs_is_asic(planes, node))
		return fabric->nodes[node].track.whole &&
		       ibs_chassis_of(planes, node) == node;
	IBS_FOR_PLANES (plane, planes, port)
		if (ibs_fabric_target(fabric, plane)->reach != IBS_SILENT)
			return false;
	return fabric->graph->nodes[node].type != IBS_SHARP &&
	       !ibs_is_inner(planes, port);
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
			count += is_a_loss(fabric, peer);
			if (graph->nodes[next].type == IBS_SWITCH)
				fabric->queue[queued++] = next;
		}
	}
	return count;
}

static void share_cut_off(struct ibs_fabric *fabric, uint32_t first)
{
	uint32_t sum = 0;

	IBS_FOR_ASICS (asic, fabric->planes, first)
		sum += fabric->nodes[asic].track.cut_off;
	IBS_FOR_ASICS (asic, fabric->planes, first)
		fabric->nodes[asic].track.cut_off = sum;
}

void ibs_outage_explain(struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t i = 0; i < graph->node_count; i++) {
		struct ibs_fabric_node *node = &fabric->nodes[i];

		node->track.outage = IBS_OUTAGE_NONE;
		node->track.whole = false;
		if (graph->nodes[i].type == IBS_SWITCH &&
		    fabric->targets[node->target].reach == IBS_SILENT)
			node->track.outage = classify(
				fabric, &fabric->targets[node->target]);
		node->track.visited = node->track.outage > IBS_OUTAGE_BEHIND;
	}
	for (uint32_t i = 0; fabric->planes && i < graph->node_count; i++)
		if (ibs_is_asic(fabric->planes, i) &&
		    ibs_chassis_of(fabric->planes, i) == i)
			classify_chassis(fabric, i);
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (fabric->nodes[i].track.outage > IBS_OUTAGE_BEHIND)
			fabric->nodes[i].track.cut_off =
				count_cut_off(fabric, i);
	for (uint32_t i = 0; fabric->planes && i < graph->node_count; i++)
		if (fabric->nodes[i].track.whole &&
		    fabric->nodes[i].track.outage > IBS_OUTAGE_BEHIND &&
		    ibs_chassis_of(fabric->planes, i) == i)
			share_cut_off(fabric, i);
}
