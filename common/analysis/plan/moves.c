#include "analysis/plan/moves.h"

#include <string.h>

#include "analysis/topology/node_match.h"
#include "base/array.h"
#include "model/description.h"

static uint32_t far_end(const struct ibs_fabric *fabric, uint32_t port)
{
	return fabric->graph->ports[port].peer;
}

/* The move of the plug in @from, if the other end of its cable stays. */
static struct ibs_move move_of(const struct ibs_fabric *fabric, uint32_t from)
{
	const struct ibs_graph *plan = fabric->expected;
	uint32_t stays = ibs_matched_port(plan, fabric->cabling.expected_node,
					  fabric->graph, far_end(fabric, from));
	uint32_t meant = stays == IBS_NONE ? IBS_NONE : plan->ports[stays].peer;

	return (struct ibs_move){
		from,
		ibs_matched_port(fabric->graph, fabric->cabling.found_node,
				 plan, meant),
		meant,
	};
}

static bool is_taken(const struct ibs_fabric *fabric, uint32_t port)
{
	return port != IBS_NONE && far_end(fabric, port) != IBS_NONE &&
	       ibs_fabric_cable_state(fabric, port) != IBS_STATE_DOWN;
}

/* Moves the plug in @first, then the one that is in its way, and so on. */
static int follow(const struct ibs_fabric *fabric, uint32_t first,
		  struct ibs_moves *moves)
{
	uint32_t from = first;

	moves->count = 0;
	do {
		if (ibs_array_reserve(moves->items, moves->capacity,
				      moves->count + 1))
			return -ENOMEM;
		moves->items[moves->count] = move_of(fabric, from);
		from = moves->items[moves->count++].to;
		moves->ring = from != IBS_NONE &&
			      ibs_cable_of(fabric->planes, from) ==
				      ibs_cable_of(fabric->planes, first);
	} while (!moves->ring && is_taken(fabric, from) &&
		 moves->count < fabric->graph->port_count);
	return 0;
}

/* The same cables, by their other ends. */
static int turn_round(const struct ibs_fabric *fabric, struct ibs_moves *moves)
{
	return follow(fabric,
		      far_end(fabric, moves->items[moves->count - 1].from),
		      moves);
}

static bool are_neighbours(const struct ibs_fabric *fabric, uint32_t a,
			   uint32_t b)
{
	uint32_t one = fabric->graph->ports[a].node;
	uint32_t other = fabric->graph->ports[b].node;
	const char *name = fabric->nodes[one].name;

	if (ibs_chassis_of(fabric->planes, one) ==
	    ibs_chassis_of(fabric->planes, other))
		return true;
	return !ibs_graph_on_switch(fabric->graph, a) &&
	       !fabric->nodes[one].ambiguous &&
	       !strncmp(name, fabric->nodes[other].name,
			ibs_host_name(name).length + 1);
}

unsigned ibs_move_ease(const struct ibs_fabric *fabric, uint32_t a, uint32_t b)
{
	unsigned ease = ibs_graph_on_switch(fabric->graph, a);

	if (b == IBS_NONE)
		return ease;
	return ease + ibs_graph_on_switch(fabric->graph, b) +
	       4 * are_neighbours(fabric, a, b);
}

/* The port of the plan that a plug before the first would have to go to. */
static uint32_t meant_before(const struct ibs_fabric *fabric,
			     const struct ibs_moves *moves)
{
	return move_of(fabric, far_end(fabric, moves->items[0].from)).meant;
}

/*
 * A sheet may lack a cable that is in the way, as of a host with no name yet.
 * That one takes the port which the first plug leaves.
 */
static void close_ring(const struct ibs_fabric *fabric, struct ibs_moves *moves)
{
	struct ibs_move *last = &moves->items[moves->count - 1];

	if (!fabric->plan.graph || moves->count < 2 ||
	    last->meant != IBS_NONE || meant_before(fabric, moves) != IBS_NONE)
		return;
	last->to = moves->items[0].from;
	moves->ring = true;
}

/* No cable is thrown away where another would then be lacking. */
static uint64_t rate(const struct ibs_fabric *fabric, struct ibs_moves *moves)
{
	bool reaches = moves->items[moves->count - 1].meant != IBS_NONE;
	uint64_t ease = (uint64_t)reaches << 32;

	close_ring(fabric, moves);
	for (uint32_t i = 0; i < moves->count; i++)
		if (moves->items[i].to != IBS_NONE ||
		    moves->items[i].meant != IBS_NONE)
			ease += ibs_move_ease(fabric, moves->items[i].from,
					      moves->items[i].to);
	return ease;
}

static void reverse(struct ibs_moves *moves)
{
	for (uint32_t i = 0; i < moves->count / 2; i++) {
		struct ibs_move move = moves->items[i];

		moves->items[i] = moves->items[moves->count - 1 - i];
		moves->items[moves->count - 1 - i] = move;
	}
}

int ibs_moves_find(const struct ibs_fabric *fabric, uint32_t port,
		   struct ibs_moves *moves)
{
	/* The first walk finds an end of the chain, the others go all along it.
	 */
	if (follow(fabric, port, moves) || turn_round(fabric, moves))
		return -ENOMEM;

	uint64_t one_way = rate(fabric, moves);

	if (turn_round(fabric, moves))
		return -ENOMEM;
	if (rate(fabric, moves) < one_way) {
		if (turn_round(fabric, moves))
			return -ENOMEM;
		close_ring(fabric, moves);
	}
	moves->lacking = moves->ring ? IBS_NONE : meant_before(fabric, moves);
	if (!moves->ring)
		reverse(moves);
	return 0;
}
