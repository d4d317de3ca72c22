/*
 * How the discovery helper hands its graph over. Both sides come from one
 * build, so structures pass as they are; the reader still trusts none of it.
 */
#ifndef IBS_DISCOVERY_GRAPH_STREAM_H
#define IBS_DISCOVERY_GRAPH_STREAM_H

#include <stdio.h>

#include "model/graph.h"

/* Returns 0, or -EIO with errno set. */
int ibs_graph_write(const struct ibs_graph *graph, FILE *stream);

/* Gives a whole and consistent graph, which the caller owns, or an error. */
int ibs_graph_read(FILE *stream, struct ibs_graph **graph,
		   struct ibs_error *err);

#endif
