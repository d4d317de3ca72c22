/*
 * The switches, links and destinations as they were when a check began. A check
 * takes several sweeps, in which the graph may be replaced. Its memory is kept
 * for the next one.
 */
#ifndef IBS_ROUTES_MAP_H
#define IBS_ROUTES_MAP_H

#include "model/route_trace.h"

/* A switch has the index of its table. */
struct ibs_map_switch {
	uint64_t guid;
	uint32_t first_link; /* of its port 1 */
	uint32_t hosts;
	uint16_t host_lid; /* of one of them, and */
	uint8_t host_port; /* where that is cabled */
	uint8_t port_count, tier;
	bool readable;
	bool has_hidden; /* its replies, or those of its SHARP node, get lost */
};

/* One direction of a link, by the switch port that sends. */
struct ibs_map_link {
	uint32_t from, to; /* switches; the latter only if routes go on */
	uint8_t far_port;
	uint8_t end; /* what ibs_route_exit() said */
	bool one_lane;
};

struct ibs_map_destination {
	uint64_t guid;
	uint32_t home; /* the switch that it is, or is cabled to */
	uint16_t lid;
	uint8_t lmc;
	uint8_t port, home_port; /* both 0 for a switch */
	bool is_host; /* otherwise only our own route to it matters */
	bool is_own;
};

/* Zero-initialise. */
struct ibs_route_map {
	const struct ibs_routes *routes;
	struct ibs_map_switch *switches;
	struct ibs_map_link *links;
	struct ibs_map_destination *destinations;
	uint32_t switch_count, link_count, destination_count;
	uint32_t switch_capacity, link_capacity, destination_capacity;

	uint32_t hosts;
	uint32_t left_out; /* hosts in use that cannot be checked, or not yet */
	uint32_t own_switch;
	uint8_t max_lmc, max_ports;
	bool is_tree;
};

/* Returns 0 or -ENOMEM. */
int ibs_route_map_draw(struct ibs_route_map *map,
		       const struct ibs_fabric *fabric);
void ibs_route_map_release(struct ibs_route_map *map);

static inline int ibs_map_entry(const struct ibs_route_map *map, uint32_t at,
				unsigned lid)
{
	return map->switches[at].readable ?
		       ibs_table_entry(&map->routes->tables[at], lid, 1) :
		       IBS_ROUTE_UNKNOWN;
}

static inline uint32_t ibs_map_link_of(const struct ibs_route_map *map,
				       uint32_t at, unsigned port)
{
	return map->switches[at].first_link + port - 1;
}

static inline unsigned ibs_map_port_of(const struct ibs_route_map *map,
				       uint32_t link)
{
	return link - map->switches[map->links[link].from].first_link + 1;
}

/* What the switch @at does with @lid of @to, when its entry is @out. */
static inline enum ibs_route_end ibs_map_step(
	const struct ibs_route_map *map, uint32_t at, int out,
	const struct ibs_map_destination *to)
{
	if (out == IBS_ROUTE_UNKNOWN)
		return IBS_ROUTE_UNREAD;
	if (at == to->home && out == to->home_port)
		return IBS_ROUTE_ARRIVES;
	if (out == IBS_NO_ROUTE)
		return IBS_ROUTE_NO_ENTRY;
	if (out > map->switches[at].port_count)
		return IBS_ROUTE_UNCABLED;

	enum ibs_route_end end =
		out ? map->links[ibs_map_link_of(map, at, (unsigned)out)].end :
		      IBS_ROUTE_ARRIVES;

	return end == IBS_ROUTE_ARRIVES ? IBS_ROUTE_WRONG_NODE : end;
}

/*
 * Lists the links between switches that the route from the switch @at takes.
 * Returns how many, or -1 unless it arrives.
 */
int ibs_map_follow(const struct ibs_route_map *map, uint32_t at,
		   const struct ibs_map_destination *to, unsigned lid,
		   uint32_t links[IBS_MAX_ROUTE_SWITCHES]);

static inline uint64_t ibs_map_pairs_left_out(const struct ibs_route_map *map)
{
	return map->left_out * (2 * (uint64_t)map->hosts + map->left_out - 1);
}

static inline unsigned ibs_map_end_lid(const struct ibs_map_destination *to)
{
	return IBS_MIN(to->lid + (1U << to->lmc), IBS_MAX_LID + 1U);
}

#endif
