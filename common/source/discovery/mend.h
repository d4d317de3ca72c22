/*
 * libibnetdisc passes over a request that gets no answer, so its graph may lack
 * a name, a port's state or all that lies behind a link. This asks again for
 * just those, and measures the loss on the way there to tell it from a node
 * that is dead. It does no I/O itself.
 */
#ifndef IBS_DISCOVERY_MEND_H
#define IBS_DISCOVERY_MEND_H

#include "model/graph.h"
#include "source/discovery/query.h"

enum ibs_mending {
	IBS_MEND_ALWAYS,
	IBS_MEND_UNDER_LOSS, /* otherwise a slow node gets no further work */
};

/*
 * Fills the gaps of *@graph and sets its lacks. It may be replaced by another,
 * with the switches first and in the order of the GUIDs. Returns 0 or -ENOMEM.
 */
int ibs_graph_mend(struct ibs_graph **graph, const struct ibs_querier *querier,
		   enum ibs_mending when);

#endif
