/*
 * Counters are asked for by LID. So a node that is well looks silent if a table
 * breaks the route to it, or the one back.
 */
#ifndef IBS_ROUTES_HOLES_H
#define IBS_ROUTES_HOLES_H

#include "model/route_trace.h"

/* Returns 0 or -ENOMEM. */
int ibs_errand_add(struct ibs_routes *routes, struct ibs_route_errand errand);

/*
 * Sets each target's track.hole, and adds the errands that this takes; those of
 * hidden nodes are from sweep @since. Returns how many are newly hidden, or
 * -ENOMEM. With @postpone, these are left out of checks until all switches have
 * been asked for them anew: old entries would put the blame on the wrong one.
 */
int ibs_track_holes(struct ibs_fabric *fabric, uint32_t since, bool postpone);

#endif
