/* The longest of the shortest paths from switch to switch. */
#ifndef IBS_TOPOLOGY_DIAMETER_H
#define IBS_TOPOLOGY_DIAMETER_H

#include "analysis/topology/switch_graph.h"

/*
 * Sets *@diameter, which is exact; or -1 if there is no switch, or two are
 * further apart than a subnet allows. Returns 0 or -ENOMEM.
 */
int ibs_diameter_find(struct ibs_switch_graph *switches, int *diameter);

#endif
