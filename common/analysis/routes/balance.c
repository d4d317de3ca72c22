#include "analysis/routes/balance.h"

/* The busiest uplink has so many LIDs, and so many times the mean; */
#define LEAST_LOAD 4
#define OVER_MEAN 1.75
/* and one that would serve as well has this share of its load at most. */
#define IDLE_SHARE 0.25

static bool is_uplink(const struct ibs_route_map *map, uint32_t at,
		      unsigned port)
{
	uint32_t to = map->links[ibs_map_link_of(map, at, port)].to;

	return to != IBS_NONE &&
	       map->switches[to].tier > map->switches[at].tier;
}

/* It counts entries, used or not, as that is what engines balance. */
static void count_entries(const struct ibs_route_map *map, uint32_t at,
			  uint32_t loads[IBS_NO_ROUTE + 1])
{
	for (uint32_t i = 0; i < map->destination_count; i++) {
		const struct ibs_map_destination *to = &map->destinations[i];

		for (unsigned lid = to->lid;
		     to->is_host && lid < ibs_map_end_lid(to); lid++)
			loads[(uint8_t)ibs_map_entry(map, at, lid)]++;
	}
}

/*
 * How many LIDs of the uplink @busy are as near by @idle. In a tree that is not
 * full, an uplink may be the only short way to many hosts.
 */
static uint32_t count_movable(const struct ibs_route_map *map, uint32_t at,
			      unsigned busy, unsigned idle)
{
	uint32_t above = map->links[ibs_map_link_of(map, at, idle)].to;
	uint32_t links[IBS_MAX_ROUTE_SWITCHES], count = 0;

	for (uint32_t i = 0; i < map->destination_count; i++) {
		const struct ibs_map_destination *to = &map->destinations[i];

		for (unsigned lid = to->lid;
		     to->is_host && lid < ibs_map_end_lid(to); lid++) {
			if (ibs_map_entry(map, at, lid) != (int)busy)
				continue;

			int rest = ibs_map_follow(map, above, to, lid, links);

			count += rest >= 0 &&
				 rest < ibs_map_follow(map, at, to, lid, links);
		}
	}
	return count;
}

static bool is_crowded(const struct ibs_route_map *map, uint32_t at,
		       struct ibs_route_fault *fault, int64_t *steps)
{
	unsigned ports = map->switches[at].port_count;
	uint32_t loads[IBS_NO_ROUTE + 1] = { 0 };

	*steps -= (int64_t)map->destination_count << map->max_lmc;
	count_entries(map, at, loads);
	for (unsigned port = 1; port <= ports; port++) {
		if (!is_uplink(map, at, port))
			continue;
		fault->uplinks++;
		fault->upward += loads[port];
		if (loads[port] > fault->load) {
			fault->load = loads[port];
			fault->out = (uint8_t)port;
		}
	}

	/* Hosts cannot fill more uplinks than they have links, as ftree knows.
	 */
	uint32_t needed = IBS_MIN(fault->uplinks, map->switches[at].hosts);

	if (fault->load < LEAST_LOAD ||
	    fault->load * needed < OVER_MEAN * fault->upward)
		return false;
	for (unsigned port = 1; port <= ports; port++) {
		if (!is_uplink(map, at, port) ||
		    loads[port] > IDLE_SHARE * fault->load)
			continue;
		*steps -= map->destination_count + 8 * (int64_t)fault->load;
		if (2 * count_movable(map, at, fault->out, port) > fault->load)
			return true;
	}
	return false;
}

static double excess(const struct ibs_route_fault *fault)
{
	return fault->guid ?
		       (double)fault->load * fault->uplinks / fault->upward :
		       0;
}

bool ibs_balance_check_run(struct ibs_balance_check *check,
			   const struct ibs_route_map *map, int64_t *steps)
{
	for (; map->is_tree && check->next < map->switch_count; check->next++) {
		const struct ibs_map_switch *at = &map->switches[check->next];
		struct ibs_route_fault fault = { IBS_ROUTE_IMBALANCE,
						 at->guid };

		if (*steps <= 0)
			return false;
		if (!at->readable || at->tier != 1 || !at->hosts ||
		    !is_crowded(map, check->next, &fault, steps))
			continue;
		fault.others = check->worst.others + !!check->worst.guid;
		check->worst.others = fault.others;
		if (excess(&fault) > excess(&check->worst))
			check->worst = fault;
	}
	return true;
}
