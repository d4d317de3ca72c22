/*
 * A device that offers 64-bit error counters may not keep them: ConnectX-7 has
 * given 0 for symbol errors and link downs that PortCounters held. So that
 * attribute is read as well, and kept beside the reading where it matters.
 */
#ifndef IBS_PROBES_CROSS_CHECK_H
#define IBS_PROBES_CROSS_CHECK_H

#include "source/mad/scheduler.h"

/* Whether to ask for PortCounters, though @target has 64-bit errors. */
bool ibs_cross_check_is_due(const struct ibs_scheduler *scheduler,
			    const struct ibs_target *target, uint32_t port);

/* Takes the outcome of that request. */
void ibs_cross_check_take(struct ibs_fabric *fabric,
			  const struct ibs_target *target,
			  const struct ibs_reply *reply);

#endif
