/* Recognises tori and hypercubes: products of rings. */
#ifndef IBS_TOPOLOGY_TORUS_H
#define IBS_TOPOLOGY_TORUS_H

#include "analysis/topology/switch_graph.h"
#include "model/shape.h"

/*
 * Sets the form, diameter, dimensions and places of @shape and returns 1 if
 * every link of @switches fits them, and none is missing. Otherwise returns 0,
 * or -ENOMEM.
 */
int ibs_torus_find(const struct ibs_switch_graph *switches,
		   struct ibs_shape *shape);

#endif
