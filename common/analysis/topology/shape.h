/* Recognises trees, tori and hypercubes from the cables alone. */
#ifndef IBS_TOPOLOGY_SHAPE_H
#define IBS_TOPOLOGY_SHAPE_H

#include "model/graph.h"
#include "model/options.h"
#include "model/shape.h"

/*
 * Overwrites @shape, which the caller releases. Every cable of @graph counts,
 * whatever its state or origin; a ratio that needs an unknown link mode is NAN.
 * @roots, which may be NULL, holds the GUIDs of a tree's top switches as text;
 * those that are not in @graph are ignored. Returns 0 or -ENOMEM.
 */
int ibs_shape_find(const struct ibs_graph *graph,
		   const struct ibs_strings *roots, struct ibs_shape *shape);

#endif
