#include "analysis/topology/switch_graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* A directed route has at most 63 hops, from the middle to either end. */
#define MAX_DIAMETER 126
#define BATCH 64

static void add_neighbours(struct ibs_backbone *backbone,
			   const struct ibs_graph *graph, uint32_t s)
{
	const struct ibs_node *node = &graph->nodes[backbone->node[s]];
	uint32_t *seen_by = backbone->queue;
	uint32_t used = backbone->first[s];

	for (unsigned i = 0; i < node->port_count; i++) {
		uint32_t peer = graph->ports[node->first_port + i].peer;

		if (peer == IBS_NONE)
			continue;

		uint32_t other = backbone->switch_of[graph->ports[peer].node];

		if (other == IBS_NONE) {
			backbone->hosts[s] +=
				ibs_graph_node_of(graph, peer)->type !=
				IBS_SHARP;
		} else if (other != s && seen_by[other] != s + 1) {
			seen_by[other] = s + 1;
			backbone->neighbours[used++] = other;
		}
	}
	backbone->first[s + 1] = used;
}

int ibs_backbone_init(struct ibs_backbone *backbone,
		      const struct ibs_graph *graph)
{
	size_t count = 0;

	for (uint32_t n = 0; n < graph->node_count; n++)
		count += graph->nodes[n].type == IBS_SWITCH;
	*backbone = (struct ibs_backbone){
		.node = ibs_array_create(count, sizeof(uint32_t)),
		.switch_of =
			ibs_array_create(graph->node_count, sizeof(uint32_t)),
		.hosts = ibs_array_create(count, sizeof(uint32_t)),
		.first = ibs_array_create(count + 1, sizeof(uint32_t)),
		.neighbours =
			ibs_array_create(graph->port_count, sizeof(uint32_t)),
		.queue = ibs_array_create(count, sizeof(uint32_t)),
		.reached = ibs_array_create(count, sizeof(uint64_t)),
		.reached_next = ibs_array_create(count, sizeof(uint64_t)),
	};
	if (!backbone->node || !backbone->switch_of || !backbone->hosts ||
	    !backbone->first || !backbone->neighbours || !backbone->queue ||
	    !backbone->reached || !backbone->reached_next)
		return -ENOMEM;

	for (uint32_t n = 0; n < graph->node_count; n++) {
		backbone->switch_of[n] = IBS_NONE;
		if (graph->nodes[n].type != IBS_SWITCH)
			continue;
		backbone->switch_of[n] = backbone->count;
		backbone->node[backbone->count++] = n;
	}
	for (uint32_t s = 0; s < backbone->count; s++)
		add_neighbours(backbone, graph, s);
	return 0;
}

void ibs_backbone_release(struct ibs_backbone *backbone)
{
	free(backbone->node);
	free(backbone->switch_of);
	free(backbone->hosts);
	free(backbone->first);
	free(backbone->neighbours);
	free(backbone->queue);
	free(backbone->reached);
	free(backbone->reached_next);
}

uint32_t ibs_backbone_measure(struct ibs_backbone *backbone, uint32_t *hops)
{
	uint32_t *queue = backbone->queue;
	uint32_t tail = 0;

	for (uint32_t s = 0; s < backbone->count; s++)
		if (hops[s] == 0)
			queue[tail++] = s;
	for (uint32_t head = 0; head < tail; head++) {
		uint32_t s = queue[head];

		for (uint32_t i = backbone->first[s];
		     i < backbone->first[s + 1]; i++) {
			uint32_t other = backbone->neighbours[i];

			if (hops[other] == IBS_NONE) {
				hops[other] = hops[s] + 1;
				queue[tail++] = other;
			}
		}
	}
	return tail && tail == backbone->count ? hops[queue[tail - 1]] :
						 IBS_NONE;
}

/*
 * Searches run 64 at a time, one to a bit of reached[]. Takes them all one hop
 * further, and returns whether any got somewhere new.
 */
static bool spread(struct ibs_backbone *backbone)
{
	uint64_t *from = backbone->reached, *to = backbone->reached_next;
	bool moved = false;

	for (uint32_t s = 0; s < backbone->count; s++) {
		uint64_t bits = from[s];

		for (uint32_t i = backbone->first[s];
		     i < backbone->first[s + 1] && ~bits; i++)
			bits |= from[backbone->neighbours[i]];
		moved |= bits != from[s];
		to[s] = bits;
	}
	backbone->reached = to;
	backbone->reached_next = from;
	return moved;
}

static void clear_searches(struct ibs_backbone *backbone)
{
	memset(backbone->reached, 0, backbone->count * sizeof(uint64_t));
}

int ibs_backbone_diameter(struct ibs_backbone *backbone)
{
	int diameter = -1;

	for (uint32_t base = 0; base < backbone->count; base += BATCH) {
		uint32_t size = IBS_MIN(BATCH, backbone->count - base);
		int hops = 0;

		clear_searches(backbone);
		for (uint32_t i = 0; i < size; i++)
			backbone->reached[base + i] = UINT64_C(1) << i;
		while (spread(backbone))
			if (++hops > MAX_DIAMETER)
				return -1;
		for (uint32_t s = 0; s < backbone->count; s++)
			if (!(backbone->reached[s] & 1))
				return -1;
		diameter = IBS_MAX(diameter, hops);
	}
	return diameter;
}

double ibs_backbone_share_within(struct ibs_backbone *backbone,
				 const uint32_t *switches, uint32_t count,
				 unsigned hops)
{
	double pairs = 0;

	if (count < 2)
		return 1;
	for (uint32_t base = 0; base < count; base += BATCH) {
		clear_searches(backbone);
		for (uint32_t i = 0; i < BATCH && base + i < count; i++)
			backbone->reached[switches[base + i]] = UINT64_C(1)
								<< i;
		for (unsigned hop = 0; hop < hops; hop++)
			spread(backbone);
		for (uint32_t i = 0; i < count; i++)
			pairs += __builtin_popcountll(
				backbone->reached[switches[i]]);
	}
	return (pairs - count) / ((double)count * (count - 1));
}
