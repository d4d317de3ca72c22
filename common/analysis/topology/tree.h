/* Gives the switches of a tree their tiers. */
#ifndef IBS_TOPOLOGY_TREE_H
#define IBS_TOPOLOGY_TREE_H

#include "analysis/topology/switch_graph.h"

/*
 * Fills @tiers, one entry per switch, and returns how many tiers there are: 0
 * if @switches is no tree, or -ENOMEM. With @root_count switches in @roots,
 * those are the top tier, and the rest is not questioned.
 */
int ibs_tree_find(struct ibs_switch_graph *switches, const uint32_t *roots,
		  uint32_t root_count, uint8_t *tiers);

#endif
