/* Compares the cables of two graphs. */
#ifndef IBS_TOPOLOGY_CABLING_H
#define IBS_TOPOLOGY_CABLING_H

#include "model/cabling.h"
#include "model/planes.h"

/*
 * Overwrites @cabling, which the caller releases. Any cable of @found counts
 * as present, whatever its state or origin. Returns 0 or -ENOMEM.
 */
int ibs_cabling_compare(const struct ibs_graph *expected,
			const struct ibs_graph *found,
			struct ibs_cabling *cabling);

/*
 * Whether @difference needs no report, given the @planes of @found: it is a
 * link within a chassis, or a part that was replaced along with an earlier
 * ASIC.
 */
bool ibs_difference_is_inner(const struct ibs_planes *planes,
			     const struct ibs_graph *found,
			     const struct ibs_graph *expected,
			     const struct ibs_cabling *cabling,
			     const struct ibs_difference *difference);

#endif
