#include "model/fabric.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ibs_fabric_release(struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; fabric->ports && i < fabric->graph->port_count;
	     i++) {
		if (fabric->ports[i])
			ibs_end_release(&fabric->ports[i]->end);
		free(fabric->ports[i]);
	}
	for (unsigned i = 0; i < fabric->side_table_count; i++)
		ibs_side_table_release(&fabric->side_tables[i]);
	free(fabric->ports);
	free(fabric->nodes);
	free(fabric->targets);
	free(fabric->queue);
	free(fabric->asks);
	free(fabric->replacements.items);
	free(fabric->rails.faults);
	free(fabric->rails.judged);
	ibs_plan_fit_release(&fabric->plan);
	ibs_cabling_release(&fabric->cabling);
	ibs_shape_release(&fabric->shape);
	ibs_index_release(&fabric->shape_nodes);
	ibs_planes_destroy(fabric->planes);
	ibs_graph_destroy(fabric->graph);
	*fabric = (struct ibs_fabric){ 0 };
}

const struct ibs_side_table *ibs_fabric_side_table(
	const struct ibs_fabric *fabric, const char *name)
{
	for (unsigned i = 0; i < fabric->side_table_count; i++)
		if (!strcmp(fabric->side_tables[i].name, name))
			return &fabric->side_tables[i];
	return NULL;
}

static bool apply(struct ibs_fabric_port *port, const struct ibs_link *link,
		  int64_t when_ns)
{
	struct ibs_link before = port->end.link, *now = &port->end.link;

	*now = *link;
	if (!ibs_link_up(now))
		now->mode = (struct ibs_mode){ 0 };
	port->end.rate_bps = ibs_mode_rate_bps(now->mode);
	port->checked_ns = when_ns;
	if (!ibs_link_down(now))
		port->down_ns = 0;
	else if (!port->down_ns)
		port->down_ns = when_ns;
	return before.state != now->state ||
	       before.mode.width != now->mode.width ||
	       before.mode.speed != now->mode.speed;
}

bool ibs_fabric_set_link(struct ibs_fabric *fabric, uint32_t port,
			 const struct ibs_link *link, int64_t when_ns)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;
	unsigned state_before = fabric->ports[port]->end.link.state;
	bool changed = apply(fabric->ports[port], link, when_ns);

	fabric->link_changes += changed;
	if (peer == IBS_NONE)
		return changed;
	if (state_before && state_before != link->state &&
	    ibs_graph_on_switch(graph, port) &&
	    ibs_graph_on_switch(graph, peer))
		fabric->rerouting_ns = when_ns;
	if (ibs_fabric_target(fabric, peer)->reach != IBS_ANSWERS) {
		struct ibs_link mirror = fabric->ports[peer]->end.link;

		mirror.state = link->state;
		mirror.mode = link->mode;
		/* Why a link is down can differ between its ends. */
		mirror.phys_state = ibs_link_up(link) ? link->phys_state : 0;
		fabric->link_changes +=
			apply(fabric->ports[peer], &mirror, when_ns);
	}
	return changed;
}

void ibs_target_fall_silent(struct ibs_target *target, int64_t when_ns)
{
	if (target->reach == IBS_ANSWERS)
		target->silent_ns = when_ns;
	target->reach = IBS_SILENT;
	target->response_ns = 0;
	/* It may come back with other firmware. */
	target->pma_caps = (struct ibs_pma_caps){ 0 };
}

unsigned ibs_fabric_cable_state(const struct ibs_fabric *fabric, uint32_t port)
{
	unsigned best = 0;

	IBS_FOR_PLANES (plane, fabric->planes, port) {
		unsigned state = ibs_fabric_link_state(fabric, plane);

		best = IBS_MAX(best, state);
	}
	return best;
}

/* The far end of the port with @number, or else of the first that has one. */
static uint32_t far_end(const struct ibs_graph *graph, uint32_t node,
			unsigned number)
{
	uint32_t port = ibs_graph_port(graph, node, number);
	uint32_t peer = port == IBS_NONE ? IBS_NONE : graph->ports[port].peer;

	for (unsigned i = 0;
	     peer == IBS_NONE && i < graph->nodes[node].port_count; i++)
		peer = graph->ports[graph->nodes[node].first_port + i].peer;
	return peer;
}

static void locate(const struct ibs_fabric *fabric, uint32_t node,
		   struct ibs_place *place)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = far_end(graph, node, place->port);
	char guid[IBS_GUID_TEXT_SIZE];

	if (peer == IBS_NONE)
		return;

	const struct ibs_port *far = &graph->ports[peer];

	snprintf(place->cabled_to, sizeof(place->cabled_to), "%.58s port %s",
		 fabric->nodes[far->node].ambiguous ?
			 ibs_text_guid(guid, graph->nodes[far->node].guid) :
			 fabric->nodes[far->node].name,
		 ibs_graph_port_text(graph, peer).text);
}

struct ibs_place ibs_fabric_place(const struct ibs_fabric *fabric,
				  uint32_t node, unsigned number)
{
	struct ibs_place place = { .guid = fabric->graph->nodes[node].guid,
				   .port = number,
				   .type = fabric->graph->nodes[node].type };

	snprintf(place.name, sizeof(place.name), "%s",
		 fabric->nodes[node].name);
	ibs_port_label(place.label, &fabric->graph->nodes[node], number);
	place.ambiguous = fabric->nodes[node].ambiguous;
	if (place.ambiguous && place.type != IBS_SWITCH)
		locate(fabric, node, &place);
	return place;
}

static unsigned list_planes(const struct ibs_fabric *fabric,
			    const struct ibs_place *place,
			    struct ibs_place *places)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t node = ibs_graph_find(graph, place->guid);
	uint32_t port = ibs_graph_port(graph, node, place->port);
	unsigned count = 0;

	if (port != IBS_NONE) {
		IBS_FOR_PLANES (plane, fabric->planes, port)
			places[count++] = ibs_fabric_place(
				fabric, graph->ports[plane].node,
				graph->ports[plane].number);
	} else if (node != IBS_NONE && place->name[0] && !place->port) {
		IBS_FOR_ASICS (asic, fabric->planes, node)
			places[count++] = ibs_fabric_place(fabric, asic, 0);
	}
	return count;
}

unsigned ibs_fabric_places(const struct ibs_fabric *fabric,
			   const struct ibs_subject *subject,
			   struct ibs_place places[2 * IBS_MAX_PLANES])
{
	if (!subject->all_planes) {
		places[0] = subject->place;
		places[1] = subject->peer;
		return 2;
	}

	unsigned count = list_planes(fabric, &subject->place, places);

	return count + list_planes(fabric, &subject->peer, places + count);
}

bool ibs_port_is_of(const struct ibs_fabric *fabric, uint32_t port,
		    const char *wanted)
{
	const struct ibs_graph *graph = fabric->graph;
	const char *name = fabric->nodes[graph->ports[port].node].name;
	uint64_t guid;

	if (!ibs_text_parse_guid(wanted, &guid) && guid &&
	    (guid == ibs_graph_node_of(graph, port)->guid ||
	     guid == graph->ports[port].address.port_guid))
		return true;
	return strcasestr(name, wanted) || !fnmatch(wanted, name, FNM_CASEFOLD);
}
