/* The switches' forwarding tables, as far as they have been read. */
#ifndef IBS_MODEL_ROUTES_H
#define IBS_MODEL_ROUTES_H

#include "model/fabric.h"

/* An entry is the number of the out port, 0 for the switch itself, or: */
#define IBS_NO_ROUTE 255
#define IBS_ROUTE_UNKNOWN (-1)

struct ibs_switch_table {
	uint8_t *entries; /* by LID */
	uint16_t top;	  /* the highest LID that the switch forwards */
	bool whole;	  /* all entries have been read */
};

struct ibs_routes {
	struct ibs_switch_table *tables; /* by the graph's index of the node */
	uint32_t version;
};

/* Where the switch @node sends packets for @lid. Unknown without --routes. */
static inline int ibs_route_entry(const struct ibs_fabric *fabric,
				  uint32_t node, unsigned lid)
{
	const struct ibs_switch_table *table =
		fabric->routes ? &fabric->routes->tables[node] : NULL;

	if (!table || !table->whole)
		return IBS_ROUTE_UNKNOWN;
	return lid <= table->top ? table->entries[lid] : IBS_NO_ROUTE;
}

/*
 * Changes whenever the tables have settled with other entries than before, and
 * is 0 until they first have. A new graph does not change it.
 */
static inline uint32_t ibs_routes_version(const struct ibs_fabric *fabric)
{
	return fabric->routes ? fabric->routes->version : 0;
}

#endif
