/* Recognises chassis and cables that are made of planes, from the graph. */
#ifndef IBS_TOPOLOGY_PLANES_H
#define IBS_TOPOLOGY_PLANES_H

#include "model/planes.h"

/*
 * Every link of @graph counts, whatever its state or origin. *@planes is NULL
 * if there are none. Returns 0 or -ENOMEM.
 */
int ibs_planes_find(const struct ibs_graph *graph, struct ibs_planes **planes);

/*
 * What stood for a chassis or cable in the graph before goes on doing so, and
 * findings keep their place when a plane appears. Either planes may be NULL.
 */
void ibs_planes_keep_firsts(struct ibs_planes *planes,
			    const struct ibs_graph *graph,
			    const struct ibs_planes *old_planes,
			    const struct ibs_graph *old_graph);

#endif
