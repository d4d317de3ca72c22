/*
 * A small switch may hang below a leaf, with a few hosts of its own. By its
 * distance from the leaves it looks like a spine, but it joins none of them
 * that a real spine does not.
 */
#ifndef IBS_TOPOLOGY_HUNG_H
#define IBS_TOPOLOGY_HUNG_H

#include "analysis/topology/switch_graph.h"

/* As ibs_tree_find(), but a switch that hangs below the leaves gets tier 0. */
int ibs_tree_find_with_hung(struct ibs_switch_graph *switches,
			    const uint32_t *roots, uint32_t root_count,
			    uint8_t *tiers);

#endif
