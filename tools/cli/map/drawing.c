#include "drawing.h"

#include <stdlib.h>
#include <string.h>

#include "../console.h"

static int by_name(const void *a, const void *b, void *context)
{
	const struct ibs_drawing *drawing = context;
	const struct ibs_fabric *fabric = drawing->view->fabric;
	uint32_t x = drawing->switches->node[*(const uint32_t *)a];
	uint32_t y = drawing->switches->node[*(const uint32_t *)b];
	int order = strverscmp(fabric->nodes[x].name, fabric->nodes[y].name);

	return order ? order : (x > y) - (x < y);
}

void ibs_drawing_init(struct ibs_drawing *drawing, const struct ibs_view *view)
{
	*drawing = (struct ibs_drawing){ .view = view };
	drawing->switches = ibs_switches_create(view->fabric);
	ibs_must(!drawing->switches);

	uint32_t count = drawing->switches->count;

	drawing->by_name = ibs_must_allocate(count, sizeof(uint32_t));
	drawing->box_of = ibs_must_allocate(count, sizeof(uint32_t));
	drawing->boxes = ibs_must_allocate(count, sizeof(struct ibs_box));
	for (uint32_t s = 0; s < count; s++)
		drawing->by_name[s] = s;
	qsort_r(drawing->by_name, count, sizeof(uint32_t), by_name, drawing);
}

void ibs_drawing_release(struct ibs_drawing *drawing)
{
	ibs_switches_destroy(drawing->switches);
	free(drawing->by_name);
	free(drawing->box_of);
	free(drawing->boxes);
	free(drawing->bundles);
}

void ibs_strand_add(struct ibs_strand *strand, const struct ibs_view *view,
		    uint32_t port)
{
	const struct ibs_port *ports = view->fabric->graph->ports;

	strand->links++;
	strand->down +=
		ibs_cable_summarize(view->fabric, port).state == IBS_STATE_DOWN;
	for (int end = 0; end < 2; end++, port = ports[port].peer) {
		strand->load = fmax(strand->load,
				    ibs_cable_summarize(view->fabric, port)
					    .xmit_utilization);
		IBS_FOR_PLANES (plane, view->fabric->planes, port)
			strand->worst = IBS_MAX(strand->worst,
						view->port_marks[plane].worst);
	}
}

static struct ibs_strand *between(struct ibs_drawing *drawing,
				  struct ibs_index *known, uint32_t a,
				  uint32_t b)
{
	if (a == b)
		return &drawing->boxes[a].inside;

	uint64_t key = (uint64_t)IBS_MIN(a, b) << 32 | IBS_MAX(a, b);
	uint32_t index = ibs_index_get(known, key);

	if (index == IBS_NONE) {
		index = drawing->bundle_count++;
		ibs_must(ibs_index_put(known, key, index));
		ibs_must(ibs_array_reserve(
			drawing->bundles, drawing->bundle_capacity, index + 1));
		drawing->bundles[index] =
			(struct ibs_bundle){ { a, b }, { .load = NAN } };
	}
	return &drawing->bundles[index].strand;
}

/* An HCA with two cables into one box is one HCA: its first port counts. */
static bool is_first_into_box(const struct ibs_drawing *drawing, uint32_t port,
			      uint32_t box)
{
	const struct ibs_fabric *fabric = drawing->view->fabric;
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t i = ibs_graph_node_of(graph, port)->first_port; i < port;
	     i++) {
		uint32_t peer = graph->ports[i].peer;

		if (peer != IBS_NONE && ibs_graph_on_switch(graph, peer) &&
		    ibs_cable_of(fabric->planes, peer) == peer &&
		    drawing->box_of[drawing->switches->switch_of
					    [graph->ports[peer].node]] == box)
			return false;
	}
	return true;
}

static void take_port(struct ibs_drawing *drawing, struct ibs_index *known,
		      uint32_t port)
{
	const struct ibs_view *view = drawing->view;
	const struct ibs_graph *graph = view->fabric->graph;
	const uint32_t *switch_of = drawing->switches->switch_of;
	uint32_t own = drawing->box_of[switch_of[graph->ports[port].node]];
	struct ibs_box *box = &drawing->boxes[own];
	uint32_t peer = graph->ports[port].peer;

	if (ibs_cable_of(view->fabric->planes, port) != port)
		return;
	if (peer == IBS_NONE || ibs_is_inner(view->fabric->planes, port) ||
	    ibs_graph_node_of(graph, peer)->type == IBS_SHARP) {
		box->worst = IBS_MAX(box->worst, view->port_marks[port].worst);
		return;
	}

	uint32_t far = graph->ports[peer].node;

	if (switch_of[far] == IBS_NONE) {
		ibs_strand_add(&box->outside, view, port);
		box->outside.worst = IBS_MAX(box->outside.worst,
					     view->node_marks[far].worst);
		if (!is_first_into_box(drawing, peer, own))
			return;
		box->hcas += graph->nodes[far].type == IBS_HCA;
		box->routers += graph->nodes[far].type == IBS_ROUTER;
	} else if (ibs_graph_leads(graph, port)) {
		ibs_strand_add(between(drawing, known, own,
				       drawing->box_of[switch_of[far]]),
			       view, port);
	}
}

void ibs_drawing_gather(struct ibs_drawing *drawing, const uint64_t *keys)
{
	const struct ibs_graph *graph = drawing->view->fabric->graph;
	struct ibs_index known = { 0 };

	drawing->box_count = drawing->bundle_count = 0;
	for (uint32_t i = 0; i < drawing->switches->count; i++) {
		uint32_t s = drawing->by_name[i];
		uint32_t node = drawing->switches->node[s];
		uint32_t index = ibs_index_get(&known, keys[s]);

		if (index == IBS_NONE) {
			index = drawing->box_count++;
			ibs_must(ibs_index_put(&known, keys[s], index));
			drawing->boxes[index] = (struct ibs_box){
				.first = node,
				.outside.load = NAN,
				.inside.load = NAN,
			};
		}

		struct ibs_box *box = &drawing->boxes[index];

		drawing->box_of[s] = index;
		box->last = node;
		box->switches++;
		IBS_FOR_ASICS (asic, drawing->view->fabric->planes, node)
			box->worst =
				IBS_MAX(box->worst,
					drawing->view->node_marks[asic].worst);
	}
	ibs_index_clear(&known);
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (ibs_graph_on_switch(graph, port))
			take_port(drawing, &known, port);
	ibs_index_release(&known);
}
