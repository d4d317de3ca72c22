#include "analysis/routes/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static struct ibs_map_link draw_link(const struct ibs_fabric *fabric,
				     uint32_t from, uint32_t port)
{
	struct ibs_map_link link = { from, IBS_NONE,
				     .end = ibs_route_exit(fabric, port) };

	if (link.end != IBS_ROUTE_GOES_ON)
		return link;

	uint32_t peer = fabric->graph->ports[port].peer;

	link.to = ibs_fabric_target(fabric, peer)->table_slot - 1;
	link.far_port = fabric->graph->ports[peer].number;
	link.one_lane = fabric->ports[port]->end.link.data_lanes == 1;
	return link;
}

static int draw_switch(struct ibs_route_map *map,
		       const struct ibs_fabric *fabric,
		       const struct ibs_target *target)
{
	uint32_t at = target->table_slot - 1;

	if (ibs_array_reserve(map->links, map->link_capacity,
			      map->link_count + target->port_count))
		return -ENOMEM;
	map->switches[at] = (struct ibs_map_switch){
		.guid = fabric->graph->nodes[target->node].guid,
		.first_link = map->link_count,
		.port_count = (uint8_t)target->port_count,
		.tier = fabric->nodes[target->node].tier,
		.readable = ibs_table_is_readable(fabric, target),
	};
	map->max_ports = (uint8_t)IBS_MAX(map->max_ports, target->port_count);
	for (uint32_t n = 0; n < target->port_count; n++)
		map->links[map->link_count++] =
			draw_link(fabric, at, target->first_port + n);
	return 0;
}

static struct ibs_map_destination describe(const struct ibs_fabric *fabric,
					   const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_port *port = &graph->ports[target->first_port];
	struct ibs_map_destination to = {
		.guid = graph->nodes[target->node].guid,
		.home = ibs_home_switch(fabric, target)->table_slot - 1,
		.lid = target->address.lid,
		.is_host = graph->nodes[target->node].type == IBS_HCA,
		.is_own = target->first_port == graph->local_port,
	};

	to.lmc = to.is_host ? target->address.lmc : 0;
	if (!ibs_graph_on_switch(graph, target->first_port)) {
		to.port = port->number;
		to.home_port = graph->ports[port->peer].number;
	}
	return to;
}

/*
 * Engines leave out routes between switches, and to some of them. So these
 * count only where one keeps us from a node.
 */
static int draw_destination(struct ibs_route_map *map,
			    const struct ibs_fabric *fabric,
			    const struct ibs_target *target)
{
	struct ibs_map_destination to = describe(fabric, target);
	struct ibs_map_switch *home = &map->switches[to.home];

	if (to.is_own)
		map->own_switch = to.home;
	if (!to.is_host && target->track.hole != IBS_BEHIND_HOLE)
		return 0;
	if (target->track.read_lid != to.lid) {
		map->left_out += to.is_host;
		return 0;
	}
	if (ibs_array_reserve(map->destinations, map->destination_capacity,
			      map->destination_count + 1))
		return -ENOMEM;
	map->destinations[map->destination_count++] = to;
	map->max_lmc = IBS_MAX(map->max_lmc, to.lmc);
	/* A node that is cut off both ways is still one fault. */
	home->has_hidden |= !to.is_host && !target->track.hole_ahead;
	map->hosts += to.is_host;
	if (to.is_host && !home->hosts++) {
		home->host_lid = to.lid;
		home->host_port = to.home_port;
	}
	return 0;
}

/* Its links are active, but its LID is shared or its switch cannot be read. */
static bool is_obscure_host(const struct ibs_fabric *fabric,
			    const struct ibs_target *target)
{
	const struct ibs_node *nodes = fabric->graph->nodes;
	const struct ibs_target *home = ibs_home_switch(fabric, target);

	return nodes[target->node].type == IBS_HCA && target->track.routable &&
	       home &&
	       (target->same_lid != IBS_NONE ||
		nodes[home->node].origin != IBS_FOUND);
}

/* Neighbouring LIDs share the tables' cache lines. */
static int by_lid(const void *left, const void *right)
{
	const struct ibs_map_destination *a = left, *b = right;

	return a->lid - b->lid;
}

int ibs_route_map_draw(struct ibs_route_map *map,
		       const struct ibs_fabric *fabric)
{
	int rc = ibs_array_reserve(map->switches, map->switch_capacity,
				   fabric->routes->table_count + 1);

	if (rc)
		return rc;
	map->routes = fabric->routes;
	map->switch_count = fabric->routes->table_count;
	map->link_count = map->destination_count = 0;
	map->hosts = map->left_out = map->max_lmc = map->max_ports = 0;
	map->own_switch = IBS_NONE;
	map->is_tree = fabric->shape.form == IBS_FAT_TREE;
	memset(map->switches, 0, map->switch_count * sizeof(*map->switches));
	for (uint32_t i = 0; i < fabric->target_count && !rc; i++)
		if (fabric->targets[i].table_slot)
			rc = draw_switch(map, fabric, &fabric->targets[i]);
	for (uint32_t i = 0; i < fabric->target_count && !rc; i++)
		if (ibs_target_is_routed(fabric, &fabric->targets[i]))
			rc = draw_destination(map, fabric, &fabric->targets[i]);
		else
			map->left_out +=
				is_obscure_host(fabric, &fabric->targets[i]);
	if (map->destination_count)
		qsort(map->destinations, map->destination_count,
		      sizeof(*map->destinations), by_lid);
	return rc;
}

void ibs_route_map_release(struct ibs_route_map *map)
{
	free(map->switches);
	free(map->links);
	free(map->destinations);
}

int ibs_map_follow(const struct ibs_route_map *map, uint32_t at,
		   const struct ibs_map_destination *to, unsigned lid,
		   uint32_t links[IBS_MAX_ROUTE_SWITCHES])
{
	for (int count = 0; count < IBS_MAX_ROUTE_SWITCHES; count++) {
		int out = ibs_map_entry(map, at, lid);
		enum ibs_route_end end = ibs_map_step(map, at, out, to);

		if (end != IBS_ROUTE_GOES_ON)
			return end == IBS_ROUTE_ARRIVES ? count : -1;
		links[count] = ibs_map_link_of(map, at, (unsigned)out);
		at = map->links[links[count]].to;
	}
	return -1;
}
