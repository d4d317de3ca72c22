#include "model/routes.h"

#include <stdlib.h>

void ibs_routes_release(struct ibs_routes *routes)
{
	for (uint32_t i = 0; i < routes->table_count; i++) {
		free(routes->tables[i].entries);
		free(routes->tables[i].read_in);
	}
	free(routes->tables);
	free(routes->errands);
	free(routes->verdict.faults.items);
	free(routes->verdict.former.items);
}

struct ibs_route_fault *ibs_route_faults_find(
	const struct ibs_route_faults *faults, enum ibs_kind kind,
	uint64_t guid)
{
	for (uint32_t i = 0; i < faults->count; i++)
		if (faults->items[i].kind == kind &&
		    faults->items[i].guid == guid)
			return &faults->items[i];
	return NULL;
}

const char *ibs_routes_obstacle(const struct ibs_fabric *fabric)
{
	if (fabric->planes)
		return "routes are not checked, as the tables of a fabric of "
		       "planes are not public: use the vendor's ibdiagnet";
	if (fabric->routes->verdict.bypassed)
		return "routes are not checked, as the switches forward "
		       "packets that their public tables have no route for: "
		       "use the vendor's ibdiagnet";
	if (fabric->routes->starved >= IBS_STARVED_SWEEPS)
		return "routes are not checked, as sweeps leave no time for "
		       "the forwarding tables: raise sweep-timeout";
	return NULL;
}

uint32_t ibs_pieces_next(const struct ibs_pieces *set, unsigned from)
{
	uint64_t mask = UINT64_MAX << from % 64;

	for (unsigned word = from / 64; word < IBS_ARRAY_SIZE(set->bits);
	     word++, mask = UINT64_MAX)
		if (set->bits[word] & mask)
			return word * 64 + (unsigned)__builtin_ctzll(
						   set->bits[word] & mask);
	return IBS_NONE;
}

struct ibs_target *ibs_switch_by_guid(const struct ibs_fabric *fabric,
				      uint64_t guid)
{
	uint32_t node = ibs_graph_find(fabric->graph, guid);

	if (node == IBS_NONE || fabric->graph->nodes[node].type != IBS_SWITCH)
		return NULL;
	return &fabric->targets[fabric->nodes[node].target];
}

/* One that is silent at its LID may be so only because of a table. */
bool ibs_table_is_readable(const struct ibs_fabric *fabric,
			   const struct ibs_target *target)
{
	const struct ibs_switch_table *table = ibs_table_of(fabric, target);

	return table && table->strikes < IBS_TABLE_STRIKES &&
	       target->track.routable &&
	       fabric->graph->nodes[target->node].origin == IBS_FOUND;
}

uint32_t ibs_routes_due(const struct ibs_fabric *fabric, enum ibs_haste haste)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		if (!ibs_table_is_readable(fabric, target))
			continue;

		const struct ibs_pieces *due =
			&ibs_table_of(fabric, target)->due[haste];

		for (size_t word = 0; word < IBS_ARRAY_SIZE(due->bits); word++)
			count +=
				(uint32_t)__builtin_popcountll(due->bits[word]);
	}
	return count;
}
