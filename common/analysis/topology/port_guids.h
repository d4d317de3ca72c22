/* Finds the node GUIDs that a graph from ibnetdiscover -p lacks. */
#ifndef IBS_TOPOLOGY_PORT_GUIDS_H
#define IBS_TOPOLOGY_PORT_GUIDS_H

#include "model/graph.h"

/*
 * If @graph is by_port_guid, gives each of its nodes the GUIDs and the model of
 * the node of @other that has one of its ports. The rest keep what they have,
 * and no index changes. Either may be NULL. Returns 0, or -ENOMEM with @graph
 * as it was.
 */
int ibs_graph_learn_guids(struct ibs_graph *graph,
			  const struct ibs_graph *other);

#endif
