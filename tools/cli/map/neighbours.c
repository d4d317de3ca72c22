#include "neighbours.h"

#include <stdlib.h>
#include <string.h>

#include "../console.h"
#include "pen.h"

/* If all links lead one way, more than this many take both sides. */
#define MOST_ON_ONE_SIDE 12

enum ibs_severity ibs_chassis_worst(const struct ibs_view *view, uint32_t node)
{
	enum ibs_severity worst = IBS_INFO;

	IBS_FOR_ASICS (asic, view->fabric->planes, node)
		worst = IBS_MAX(worst, view->node_marks[asic].worst);
	return worst;
}

static enum ibs_hand hand_of(const struct ibs_fabric *fabric, uint32_t near,
			     uint32_t far)
{
	const struct ibs_node *nodes = fabric->graph->nodes;

	return nodes[near].type == IBS_SWITCH && far != IBS_NONE &&
			       (nodes[far].type != IBS_SWITCH ||
				fabric->nodes[far].tier <
					fabric->nodes[near].tier) ?
		       IBS_LEFT :
		       IBS_RIGHT;
}

/* What stays inside the switch, and an empty port, show only with a fault. */
static void take_port(struct ibs_neighbours *self, struct ibs_hub *hub,
		      uint32_t port)
{
	const struct ibs_fabric *fabric = self->view->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;
	struct ibs_spoke spoke = { port, IBS_NONE, port };
	bool hidden = true, inner = false;

	spoke.strand.load = NAN;
	spoke.strand.worst = self->view->port_marks[port].worst;
	if (peer != IBS_NONE) {
		spoke.far =
			ibs_chassis_of(fabric->planes, graph->ports[peer].node);
		spoke.mode = ibs_cable_summarize(fabric, port).mode;
		ibs_strand_add(&spoke.strand, self->view, port);
		inner = self->roles[spoke.far] == IBS_CHOSEN &&
			spoke.far != hub->node &&
			ibs_graph_on_switch(graph, port);
		hidden = inner || ibs_is_inner(fabric->planes, port) ||
			 graph->nodes[spoke.far].type == IBS_SHARP;
	}
	if (hidden && !spoke.strand.worst && !spoke.strand.down) {
		hub->inner += inner;
		return;
	}
	for (uint32_t i = hub->first; i < self->spoke_count; i++)
		if (self->spokes[i].far == spoke.far)
			spoke.rank = self->spokes[i].rank;
	spoke.hand = hand_of(fabric, hub->node, spoke.far);
	hub->counts[spoke.hand]++;
	if (spoke.far != IBS_NONE)
		IBS_FOR_ASICS (asic, fabric->planes, spoke.far)
			self->roles[asic] =
				IBS_MAX(self->roles[asic], IBS_NEIGHBOUR);
	ibs_must(ibs_array_reserve(self->spokes, self->spoke_capacity,
				   self->spoke_count + 1));
	self->spokes[self->spoke_count++] = spoke;
}

static int by_hand_and_port(const void *a, const void *b)
{
	const struct ibs_spoke *x = a, *y = b;

	if (x->hand != y->hand)
		return x->hand < y->hand ? -1 : 1;
	if (x->rank != y->rank)
		return x->rank < y->rank ? -1 : 1;
	return (x->port > y->port) - (x->port < y->port);
}

static void order_spokes(struct ibs_neighbours *self, struct ibs_hub *hub)
{
	uint32_t count = self->spoke_count - hub->first, left = count / 2;

	if (!count)
		return;

	struct ibs_spoke *spokes = &self->spokes[hub->first];

	qsort(spokes, count, sizeof(*spokes), by_hand_and_port);
	if ((hub->counts[IBS_LEFT] && hub->counts[IBS_RIGHT]) ||
	    count <= MOST_ON_ONE_SIDE)
		return;
	while (left < count && spokes[left].rank == spokes[left - 1].rank)
		left++;
	for (uint32_t i = 0; i < count; i++)
		spokes[i].hand = i < left ? IBS_LEFT : IBS_RIGHT;
	hub->counts[IBS_LEFT] = left;
	hub->counts[IBS_RIGHT] = count - left;
}

static void add_hub(struct ibs_neighbours *self, uint32_t node)
{
	const struct ibs_fabric *fabric = self->view->fabric;
	struct ibs_hub hub = { node, self->spoke_count };

	IBS_FOR_ASICS (asic, fabric->planes, node) {
		const struct ibs_node *own = &fabric->graph->nodes[asic];

		for (uint32_t port = own->first_port;
		     port < own->first_port + own->port_count; port++)
			if (ibs_cable_of(fabric->planes, port) == port)
				take_port(self, &hub, port);
	}
	order_spokes(self, &hub);
	ibs_must(ibs_array_reserve(self->hubs, self->hub_capacity,
				   self->hub_count + 1));
	self->hubs[self->hub_count++] = hub;
}

static int by_name(const void *a, const void *b, void *context)
{
	const struct ibs_neighbours *self = context;
	const struct ibs_fabric_node *nodes = self->view->fabric->nodes;
	const struct ibs_hub *x = a, *y = b;
	int order = strverscmp(nodes[x->node].name, nodes[y->node].name);

	return order ? order : (x->node > y->node) - (x->node < y->node);
}

/* The one that more than half have, if there is such, by a running vote. */
static struct ibs_mode usual_mode(const struct ibs_neighbours *self)
{
	struct ibs_mode mode = { 0 };
	uint32_t lead = 0, count = 0;

	for (uint32_t i = 0; i < self->spoke_count; i++) {
		if (!lead)
			mode = self->spokes[i].mode;
		lead = ibs_spoke_has_mode(&self->spokes[i], mode) ? lead + 1 :
								    lead - 1;
	}
	for (uint32_t i = 0; i < self->spoke_count; i++)
		count += ibs_spoke_has_mode(&self->spokes[i], mode);
	return 2 * count > self->spoke_count ? mode : (struct ibs_mode){ 0 };
}

void ibs_neighbours_init(struct ibs_neighbours *self,
			 const struct ibs_view *view, const bool *chosen)
{
	uint32_t count = view->fabric->graph->node_count;

	*self = (struct ibs_neighbours){ view, ibs_must_allocate(count, 1) };
	for (uint32_t n = 0; n < count; n++)
		self->roles[n] = chosen[n] ? IBS_CHOSEN : IBS_NOT_DRAWN;
	for (uint32_t n = 0; n < count; n++)
		if (chosen[n] && ibs_chassis_of(view->fabric->planes, n) == n)
			add_hub(self, n);
	if (self->hub_count)
		qsort_r(self->hubs, self->hub_count, sizeof(*self->hubs),
			by_name, self);
	self->usual_mode = usual_mode(self);
}

void ibs_neighbours_release(struct ibs_neighbours *self)
{
	free(self->roles);
	free(self->hubs);
	free(self->spokes);
}
