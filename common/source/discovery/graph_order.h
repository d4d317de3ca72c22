/* So that records and saved files come in one order after every discovery. */
#ifndef IBS_DISCOVERY_GRAPH_ORDER_H
#define IBS_DISCOVERY_GRAPH_ORDER_H

#include "model/graph.h"

/*
 * Replaces *@graph by a copy with the switches first, and in the order of the
 * GUIDs. Returns 0, or -ENOMEM with *@graph as it was.
 */
int ibs_graph_order(struct ibs_graph **graph);

#endif
