/*
 * How long a request is waited for. Devices state their longest response time,
 * and real ones state up to 2.1 s. Unless mad-timeout is given, the attempts at
 * a request are spread over that time.
 */
#ifndef IBS_MAD_PATIENCE_H
#define IBS_MAD_PATIENCE_H

#include "source/mad/scheduler.h"

/* Sets the time-out and the retries of @request, which is about to be sent. */
void ibs_patience_plan(const struct ibs_scheduler *scheduler,
		       const struct ibs_target *target,
		       struct ibs_request *request);

/* Learns from the outcome of a request, before its target's entry does. */
void ibs_patience_note(const struct ibs_options *options,
		       struct ibs_target *target,
		       const struct ibs_reply *reply);

#endif
