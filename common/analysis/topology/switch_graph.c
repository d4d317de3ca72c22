#include "analysis/topology/switch_graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static void add_neighbours(struct ibs_switch_graph *self,
			   const struct ibs_graph *graph,
			   const struct ibs_planes *planes, uint32_t asic,
			   ibs_cable_filter *counts, const void *context)
{
	const struct ibs_node *node = &graph->nodes[asic];
	uint32_t s = self->switch_of[asic];
	uint32_t *seen_by = self->queue;
	uint32_t used = self->first[s + 1];

	for (unsigned i = 0; i < node->port_count; i++) {
		uint32_t peer = graph->ports[node->first_port + i].peer;

		if (peer == IBS_NONE || ibs_is_inner(planes, peer) ||
		    ibs_cable_of(planes, peer) != peer)
			continue;

		uint32_t other = self->switch_of[graph->ports[peer].node];

		if (other == IBS_NONE) {
			self->hosts[s] +=
				ibs_graph_node_of(graph, peer)->type !=
				IBS_SHARP;
		} else if (other != s && seen_by[other] != s + 1 &&
			   (!counts || counts(context, peer))) {
			seen_by[other] = s + 1;
			self->neighbours[used++] = other;
		}
	}
	self->first[s + 1] = used;
}

void ibs_switch_graph_keep(struct ibs_switch_graph *self,
			   const struct ibs_graph *graph,
			   const struct ibs_planes *planes,
			   ibs_cable_filter *counts, const void *context)
{
	memset(self->queue, 0, self->count * sizeof(*self->queue));
	for (uint32_t s = 0; s < self->count; s++) {
		self->hosts[s] = 0;
		self->first[s + 1] = self->first[s];
		IBS_FOR_ASICS (asic, planes, self->node[s])
			add_neighbours(self, graph, planes, asic, counts,
				       context);
	}
}

int ibs_switch_graph_init(struct ibs_switch_graph *self,
			  const struct ibs_graph *graph,
			  const struct ibs_planes *planes)
{
	size_t count = 0;

	for (uint32_t n = 0; n < graph->node_count; n++)
		count += graph->nodes[n].type == IBS_SWITCH;
	*self = (struct ibs_switch_graph){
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
	if (!self->node || !self->switch_of || !self->hosts || !self->first ||
	    !self->neighbours || !self->queue || !self->reached ||
	    !self->reached_next)
		return -ENOMEM;

	for (uint32_t n = 0; n < graph->node_count; n++) {
		self->switch_of[n] = IBS_NONE;
		if (graph->nodes[n].type != IBS_SWITCH ||
		    ibs_chassis_of(planes, n) != n)
			continue;
		self->switch_of[n] = self->count;
		self->node[self->count++] = n;
	}
	for (uint32_t n = 0; planes && n < graph->node_count; n++)
		self->switch_of[n] = self->switch_of[ibs_chassis_of(planes, n)];
	ibs_switch_graph_keep(self, graph, planes, NULL, NULL);
	return 0;
}

void ibs_switch_graph_release(struct ibs_switch_graph *self)
{
	free(self->node);
	free(self->switch_of);
	free(self->hosts);
	free(self->first);
	free(self->neighbours);
	free(self->queue);
	free(self->reached);
	free(self->reached_next);
}

uint32_t ibs_switch_graph_measure(struct ibs_switch_graph *self, uint32_t *hops)
{
	uint32_t *queue = self->queue;
	uint32_t tail = 0;

	for (uint32_t s = 0; s < self->count; s++)
		if (hops[s] == 0)
			queue[tail++] = s;
	for (uint32_t head = 0; head < tail; head++) {
		uint32_t s = queue[head];

		for (uint32_t i = self->first[s]; i < self->first[s + 1]; i++) {
			uint32_t other = self->neighbours[i];

			if (hops[other] == IBS_NONE) {
				hops[other] = hops[s] + 1;
				queue[tail++] = other;
			}
		}
	}
	return tail && tail == self->count ? hops[queue[tail - 1]] : IBS_NONE;
}

/*
 * Searches run 64 at a time, one to a bit of reached[]. Takes them all one hop
 * further, and returns whether any got somewhere new.
 */
static bool spread(struct ibs_switch_graph *self)
{
	uint64_t *from = self->reached, *to = self->reached_next;
	bool moved = false;

	for (uint32_t s = 0; s < self->count; s++) {
		uint64_t bits = from[s];

		for (uint32_t i = self->first[s];
		     i < self->first[s + 1] && ~bits; i++)
			bits |= from[self->neighbours[i]];
		moved |= bits != from[s];
		to[s] = bits;
	}
	self->reached = to;
	self->reached_next = from;
	return moved;
}

static void clear_searches(struct ibs_switch_graph *self)
{
	memset(self->reached, 0, self->count * sizeof(uint64_t));
}

unsigned ibs_switch_graph_reach(struct ibs_switch_graph *self,
				const uint32_t *starts, uint32_t count)
{
	unsigned hops = 0;

	clear_searches(self);
	/* With every bit in use, spread() can tell when a switch is done. */
	for (uint32_t i = 0; i < IBS_SEARCHES; i++)
		self->reached[starts[i % count]] |= UINT64_C(1) << i;
	while (spread(self))
		hops++;
	return hops;
}

double ibs_switch_graph_share_within(struct ibs_switch_graph *self,
				     const uint32_t *switches, uint32_t count,
				     unsigned hops)
{
	double pairs = 0;

	if (count < 2)
		return 1;
	for (uint32_t base = 0; base < count; base += IBS_SEARCHES) {
		clear_searches(self);
		for (uint32_t i = 0; i < IBS_SEARCHES && base + i < count; i++)
			self->reached[switches[base + i]] = UINT64_C(1) << i;
		for (unsigned hop = 0; hop < hops; hop++)
			spread(self);
		for (uint32_t i = 0; i < count; i++)
			pairs += __builtin_popcountll(
				self->reached[switches[i]]);
	}
	return (pairs - count) / ((double)count * (count - 1));
}

/* Notes the distance for each search that has just arrived at a switch. */
static void note_arrivals(const struct ibs_switch_graph *self, uint8_t *hops,
			  uint32_t row_size, uint8_t distance)
{
	for (uint32_t s = 0; s < self->count; s++)
		for (uint64_t bits = self->reached[s] & ~self->reached_next[s];
		     bits; bits &= bits - 1)
			hops[(size_t)s * row_size + __builtin_ctzll(bits)] =
				distance;
}

void ibs_switch_graph_tabulate(struct ibs_switch_graph *self,
			       const uint32_t *starts, uint32_t count,
			       uint8_t *hops)
{
	memset(hops, IBS_OUT_OF_REACH, (size_t)self->count * count);
	for (uint32_t first = 0; first < count; first += IBS_SEARCHES) {
		clear_searches(self);
		for (uint32_t i = first; i < count && i < first + IBS_SEARCHES;
		     i++) {
			self->reached[starts[i]] |= UINT64_C(1) << (i - first);
			hops[(size_t)starts[i] * count + i] = 0;
		}
		for (uint8_t distance = 1;
		     distance <= IBS_MAX_DIAMETER && spread(self); distance++)
			note_arrivals(self, hops + first, count, distance);
	}
}
