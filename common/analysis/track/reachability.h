/* What can be reached, and which failure explains what cannot. */
#ifndef IBS_TRACK_REACHABILITY_H
#define IBS_TRACK_REACHABILITY_H

#include "model/fabric.h"

/* How a silent switch borders on the part of the fabric that answers. */
enum ibs_outage {
	IBS_OUTAGE_NONE,   /* it answers, or is no switch */
	IBS_OUTAGE_BEHIND, /* it does not: another failure hides it */
	IBS_OUTAGE_DEAD,   /* by several cables, all of them down */
	IBS_OUTAGE_HUNG,   /* by at least one link that is active */
	IBS_OUTAGE_CUT,	   /* by links that have findings of their own */
};

/* Works out which targets are routable, so that the others cost no time-out. */
void ibs_reachability_update(struct ibs_fabric *fabric);

/* Sets each node's outage and, for those on the border, what they cut off. */
void ibs_outage_explain(struct ibs_fabric *fabric);

#endif
