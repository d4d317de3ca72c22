/* Tells which node of one graph is which of another. */
#ifndef IBS_TOPOLOGY_NODE_MATCH_H
#define IBS_TOPOLOGY_NODE_MATCH_H

#include "model/cabling.h"
#include "model/graph.h"

/*
 * Allocates and fills the two node arrays of @cabling: by GUID, and then by
 * place for new nodes that are where missing ones were. Returns 0 or -ENOMEM.
 */
int ibs_nodes_match(const struct ibs_graph *expected,
		    const struct ibs_graph *found, struct ibs_cabling *cabling);

/* The port of @to that corresponds to @port of @from, by @nodes; or IBS_NONE.
 */
static inline uint32_t ibs_matched_port(const struct ibs_graph *to,
					const uint32_t *nodes,
					const struct ibs_graph *from,
					uint32_t port)
{
	if (port == IBS_NONE)
		return IBS_NONE;
	return ibs_graph_port(to, nodes[from->ports[port].node],
			      from->ports[port].number);
}

#endif
