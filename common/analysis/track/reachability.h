/* What can be reached, and which failure explains what cannot. */
#ifndef IBS_TRACK_REACHABILITY_H
#define IBS_TRACK_REACHABILITY_H

#include "model/fabric.h"

/*
 * Works out which targets are routable, so that the others cost no time-out.
 * Returns false if it had no need to, since no link has changed.
 */
bool ibs_reachability_update(struct ibs_fabric *fabric);

/* Sets each node's outage and, for those on the border, what they cut off. */
void ibs_outage_explain(struct ibs_fabric *fabric);

#endif
