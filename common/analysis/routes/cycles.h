/*
 * Which link waits for credits of which: a turn joins two links that some route
 * takes one after the other. A cycle of turns within one lane can deadlock.
 */
#ifndef IBS_ROUTES_CYCLES_H
#define IBS_ROUTES_CYCLES_H

#include "analysis/routes/map.h"

/* Zero-initialise. */
struct ibs_turn_graph {
	uint64_t *turns; /* for each link, a bit per port of its far switch */
	struct ibs_link_visit *visits;
	uint32_t turn_capacity, visit_capacity;
	unsigned words; /* of one link */

	/* The cycle that was found last. */
	uint32_t links[IBS_MAX_ROUTE_SWITCHES];
	unsigned length;
};

/* Begins with no turn. Returns 0 or -ENOMEM. */
int ibs_turn_graph_begin(struct ibs_turn_graph *graph,
			 const struct ibs_route_map *map);
void ibs_turn_graph_release(struct ibs_turn_graph *graph);

static inline void ibs_turn_add(struct ibs_turn_graph *graph, uint32_t link,
				unsigned port)
{
	graph->turns[(size_t)link * graph->words + port / 64] |= UINT64_C(1)
								 << port % 64;
}

/* Returns whether there is a cycle. Its length is 0 if it is too long. */
bool ibs_cycle_find(struct ibs_turn_graph *graph,
		    const struct ibs_route_map *map);

/* Whether no link of that cycle has a second lane for data. */
bool ibs_cycle_has_one_lane(const struct ibs_turn_graph *graph,
			    const struct ibs_route_map *map);

/*
 * Looks for a route that makes the next turn of that cycle, and adds it to
 * @cycle. Returns whether there is one; takes its work from @steps.
 */
bool ibs_cycle_add_turn(const struct ibs_turn_graph *graph,
			const struct ibs_route_map *map,
			struct ibs_cycle *cycle, int64_t *steps);

/* Forgets levels and lanes, and has the probe ask for them. */
void ibs_cycle_ask(struct ibs_cycle *cycle);

/* A loop, separated, or unknown, by the answers. */
enum ibs_credit ibs_cycle_weigh(const struct ibs_cycle *cycle);

/* Removes a turn of the cycle, so that the next search finds another. */
void ibs_cycle_dismiss(struct ibs_turn_graph *graph,
		       const struct ibs_route_map *map);

#endif
