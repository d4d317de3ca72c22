/* Compares the cables of two graphs. */
#ifndef IBS_TOPOLOGY_CABLING_H
#define IBS_TOPOLOGY_CABLING_H

#include "model/cabling.h"
#include "model/graph.h"

/*
 * Overwrites @cabling, which the caller releases. Any cable of @found counts
 * as present, whatever its state or origin. Returns 0 or -ENOMEM.
 */
int ibs_cabling_compare(const struct ibs_graph *expected,
			const struct ibs_graph *found,
			struct ibs_cabling *cabling);

#endif
