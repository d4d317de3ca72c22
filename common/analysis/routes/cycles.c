#include "analysis/routes/cycles.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Packets that are mapped to it are dropped, and so wait for nothing. */
#define MANAGEMENT_LANE 15

enum mark {
	UNSEEN,
	OPEN,
	CLOSED,
};

struct ibs_link_visit {
	uint32_t before; /* the link that the search came from */
	uint32_t queued; /* the link after it in the queue */
	uint8_t port;	 /* the last turn that was tried */
	uint8_t mark;
};

int ibs_turn_graph_begin(struct ibs_turn_graph *graph,
			 const struct ibs_route_map *map)
{
	graph->words = map->max_ports / 64U + 1;

	size_t words = (size_t)map->link_count * graph->words;

	if (ibs_array_reserve(graph->turns, graph->turn_capacity, words + 1) ||
	    ibs_array_reserve(graph->visits, graph->visit_capacity,
			      map->link_count + 1))
		return -ENOMEM;
	memset(graph->turns, 0, words * sizeof(*graph->turns));
	return 0;
}

void ibs_turn_graph_release(struct ibs_turn_graph *graph)
{
	free(graph->turns);
	free(graph->visits);
}

/* The next link that follows @link and has not been tried, or IBS_NONE. */
static uint32_t try_turn(struct ibs_turn_graph *graph,
			 const struct ibs_route_map *map, uint32_t link)
{
	const uint64_t *turns = &graph->turns[(size_t)link * graph->words];

	for (unsigned port = graph->visits[link].port + 1U;
	     port <= map->max_ports; port++) {
		if (!(turns[port / 64] >> port % 64 & 1))
			continue;
		graph->visits[link].port = (uint8_t)port;
		return ibs_map_link_of(map, map->links[link].to, port);
	}
	return IBS_NONE;
}

static void visit(struct ibs_turn_graph *graph, uint32_t link, uint32_t before)
{
	graph->visits[link] =
		(struct ibs_link_visit){ before, IBS_NONE, .mark = OPEN };
}

/* Depth first from @link. Returns a link that is on a cycle, or IBS_NONE. */
static uint32_t descend(struct ibs_turn_graph *graph,
			const struct ibs_route_map *map, uint32_t link)
{
	for (visit(graph, link, IBS_NONE); link != IBS_NONE;) {
		uint32_t next = try_turn(graph, map, link);

		if (next == IBS_NONE) {
			graph->visits[link].mark = CLOSED;
			link = graph->visits[link].before;
		} else if (graph->visits[next].mark == OPEN) {
			return next;
		} else if (graph->visits[next].mark == UNSEEN) {
			visit(graph, next, link);
			link = next;
		}
	}
	return IBS_NONE;
}

/* Breadth first. Returns the last link of the shortest cycle from @first. */
static uint32_t go_round(struct ibs_turn_graph *graph,
			 const struct ibs_route_map *map, uint32_t first)
{
	uint32_t tail = first, next;

	visit(graph, first, IBS_NONE);
	for (uint32_t link = first;; link = graph->visits[link].queued) {
		while ((next = try_turn(graph, map, link)) != IBS_NONE) {
			if (next == first)
				return link;
			if (graph->visits[next].mark != UNSEEN)
				continue;
			visit(graph, next, link);
			graph->visits[tail].queued = next;
			tail = next;
		}
	}
}

bool ibs_cycle_find(struct ibs_turn_graph *graph,
		    const struct ibs_route_map *map)
{
	size_t bytes = map->link_count * sizeof(*graph->visits);
	uint32_t first = IBS_NONE;
	unsigned length = 0;

	memset(graph->visits, 0, bytes);
	for (uint32_t link = 0; link < map->link_count && first == IBS_NONE;
	     link++)
		if (graph->visits[link].mark == UNSEEN)
			first = descend(graph, map, link);
	if (first == IBS_NONE)
		return false;
	memset(graph->visits, 0, bytes);

	uint32_t last = go_round(graph, map, first);

	for (uint32_t link = last; link != IBS_NONE;
	     link = graph->visits[link].before)
		length++;
	graph->length = length <= IBS_MAX_ROUTE_SWITCHES ? length : 0;
	for (unsigned i = graph->length; i--; last = graph->visits[last].before)
		graph->links[i] = last;
	return true;
}

bool ibs_cycle_has_one_lane(const struct ibs_turn_graph *graph,
			    const struct ibs_route_map *map)
{
	for (unsigned i = 0; i < graph->length; i++)
		if (!map->links[graph->links[i]].one_lane)
			return false;
	return true;
}

static struct ibs_passage passage_to(const struct ibs_route_map *map,
				     uint32_t link, unsigned in)
{
	return (struct ibs_passage){ map->switches[map->links[link].from].guid,
				     (uint8_t)in,
				     (uint8_t)ibs_map_port_of(map, link) };
}

/* Whether the route from the hosts of @source takes @link and one more. */
static bool try_route(const struct ibs_route_map *map, uint32_t source,
		      const struct ibs_map_destination *to, unsigned lid,
		      uint32_t link, struct ibs_cycle_turn *turn)
{
	const struct ibs_map_switch *from = &map->switches[source];
	uint32_t links[IBS_MAX_ROUTE_SWITCHES];
	int count =
		from->hosts ? ibs_map_follow(map, source, to, lid, links) : 0;

	for (int i = 0; i + 1 < count; i++) {
		if (links[i] != link)
			continue;
		*turn = (struct ibs_cycle_turn){ from->guid, from->host_lid,
						 (uint16_t)lid };
		turn->passages[0] =
			passage_to(map, link,
				   i ? map->links[links[i - 1]].far_port :
				       from->host_port);
		turn->passages[1] = passage_to(map, links[i + 1],
					       map->links[link].far_port);
		return true;
	}
	return false;
}

static bool is_taken(const struct ibs_route_map *map, uint32_t link,
		     unsigned lid)
{
	return ibs_map_entry(map, map->links[link].from, lid) ==
	       (int)ibs_map_port_of(map, link);
}

static bool find_source(const struct ibs_route_map *map,
			const struct ibs_map_destination *to, unsigned lid,
			uint32_t link, struct ibs_cycle_turn *turn,
			int64_t *steps)
{
	for (uint32_t i = 0; i < map->switch_count; i++, *steps -= 4)
		if (try_route(map,
			      (map->links[link].from + i) % map->switch_count,
			      to, lid, link, turn))
			return true;
	return false;
}

bool ibs_cycle_add_turn(const struct ibs_turn_graph *graph,
			const struct ibs_route_map *map,
			struct ibs_cycle *cycle, int64_t *steps)
{
	uint32_t link = graph->links[cycle->count];
	uint32_t next = graph->links[(cycle->count + 1) % graph->length];

	*steps -= map->destination_count;
	for (uint32_t i = 0; i < map->destination_count; i++) {
		const struct ibs_map_destination *to = &map->destinations[i];

		for (unsigned lid = to->lid;
		     to->is_host && lid < ibs_map_end_lid(to); lid++) {
			if (!is_taken(map, link, lid) ||
			    !is_taken(map, next, lid) ||
			    !find_source(map, to, lid, link,
					 &cycle->turns[cycle->count], steps))
				continue;
			cycle->count++;
			return true;
		}
	}
	return false;
}

void ibs_cycle_ask(struct ibs_cycle *cycle)
{
	for (unsigned i = 0; i < cycle->count; i++) {
		struct ibs_cycle_turn *turn = &cycle->turns[i];

		turn->level = IBS_UNASKED;
		turn->passages[0].lane = turn->passages[1].lane = IBS_UNASKED;
	}
	cycle->strikes = 0;
	cycle->asking = true;
}

/*
 * Equal service levels are not enough: torus-2QoS maps one level to different
 * lanes, by the port that a packet came in by.
 */
enum ibs_credit ibs_cycle_weigh(const struct ibs_cycle *cycle)
{
	enum ibs_credit credit = IBS_CYCLE_IN_ONE_LANE;

	for (unsigned i = 0; i < cycle->count; i++) {
		unsigned waited_for = cycle->turns[i].passages[1].lane;
		unsigned held =
			cycle->turns[(i + 1) % cycle->count].passages[0].lane;

		if (waited_for == IBS_UNASKED || held == IBS_UNASKED)
			return IBS_CYCLES_UNKNOWN;
		if (waited_for != held || held == MANAGEMENT_LANE)
			credit = IBS_CYCLES_SEPARATED;
	}
	return credit;
}

void ibs_cycle_dismiss(struct ibs_turn_graph *graph,
		       const struct ibs_route_map *map)
{
	unsigned port = ibs_map_port_of(map, graph->links[1 % graph->length]);

	graph->turns[(size_t)graph->links[0] * graph->words + port / 64] &=
		~(UINT64_C(1) << port % 64);
}
