/* Moves all that is known of a fabric over to a newly discovered graph. */
#ifndef IBS_TOPOLOGY_REPLACE_GRAPH_H
#define IBS_TOPOLOGY_REPLACE_GRAPH_H

#include "model/fabric.h"
#include "model/options.h"

/*
 * Takes over @found, from a discovery that began at @started_ns, also on
 * failure; @fabric is then as it was. @plan may be NULL, and must last
 * until the next call. The nodes are left without names.
 */
int ibs_fabric_replace_graph(struct ibs_fabric *fabric, struct ibs_graph *found,
			     int64_t started_ns, const struct ibs_plan *plan,
			     const struct ibs_options *options);

#endif
