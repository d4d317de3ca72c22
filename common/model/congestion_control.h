/* Whether a switch marks packets for congestion control. */
#ifndef IBS_MODEL_CONGESTION_CONTROL_H
#define IBS_MODEL_CONGESTION_CONTROL_H

#include "model/fabric.h"

/* Its side table has this for each node. */
#define IBS_CONGESTION_CONTROL_PROBE "congestion_control"

struct ibs_congestion_control {
	bool known, enabled;
	bool refused;
	/* The discovered_ns and the switch's silent_ns when it was last asked.
	 */
	int64_t discovered_ns, silent_ns;
};

#endif
