#include "source/mad/patience.h"

#include <math.h>

#include "source/mad/smp.h"

/* 4.3 s. The field goes up to 2.4 hours. */
#define LONGEST_TIME_CODE 20
/* Silence has to show within a sweep. */
#define SWEEP_SHARE 0.5
#define TRAVEL_S 0.02
/* Agents that have let their time pass get all of it once in so many sweeps. */
#define MUTE_SWEEPS 8

static unsigned time_code(const struct ibs_target *target,
			  const struct ibs_request *request)
{
	if (ibs_class_is_smp(request->mad_class))
		return target->address.response_time;
	if (target->pma_response_time)
		return target->pma_response_time;
	/* It states its time in the reply that is being waited for. */
	return target->pma_caps.known ? target->address.response_time :
					IBS_PRESUMED_RESPONSE_TIME;
}

static double usual_s(const struct ibs_options *options)
{
	return options->mad_timeout_s * (options->mad_retries + 1);
}

/* When a lively device gives no reply, the request was most likely lost. */
static bool is_lively(const struct ibs_target *target, bool smp)
{
	return (smp || target->entry.answered) &&
	       target->paces[smp] == IBS_PACE_USUAL &&
	       target->paces[!smp] != IBS_PACE_SLOW;
}

void ibs_patience_plan(const struct ibs_scheduler *scheduler,
		       const struct ibs_target *target,
		       struct ibs_request *request)
{
	const struct ibs_options *options = scheduler->context->options;
	bool smp = ibs_class_is_smp(request->mad_class);
	unsigned code = IBS_MIN(time_code(target, request), LONGEST_TIME_CODE);
	/* A device serves one request at a time, even one that we gave up. */
	unsigned queued = target->entry.in_flight + request->hurried;
	double limit_s = options->sweep_timeout_s * SWEEP_SHARE;
	double wait_s =
		IBS_MIN(ibs_response_time_s(code) * queued + TRAVEL_S, limit_s);
	int tries = options->mad_retries + 1;

	request->timeout_ms = 0;
	request->hurried = false;
	if (options->mad_timeout_given || wait_s <= usual_s(options) ||
	    (target->paces[smp] == IBS_PACE_MUTE &&
	     (scheduler->sweeps % MUTE_SWEEPS || target->entry.strikes)))
		return;
	if (!request->timeouts && is_lively(target, smp)) {
		request->hurried = true;
		return;
	}
	if (target->paces[smp] == IBS_PACE_SLOW) {
		/* Asking again any sooner would only add to its work. */
		tries = IBS_MIN(tries, (int)(limit_s / wait_s));
	} else {
		/* The job's attempts become one, so silence costs one wait. */
		if (!target->silent_sweeps && !request->timeouts)
			tries *= scheduler->job->attempts;
		request->timeouts = scheduler->job->attempts;
		wait_s = IBS_MAX(wait_s / tries, options->mad_timeout_s);
	}
	request->timeout_ms = (uint16_t)ceil(wait_s * 1000);
	request->retries = (uint8_t)(tries - 1);
}

void ibs_patience_note(const struct ibs_options *options,
		       struct ibs_target *target, const struct ibs_reply *reply)
{
	uint8_t *pace =
		&target->paces[ibs_class_is_smp(reply->request.mad_class)];
	bool slow = reply->request.timeout_ms &&
		    ibs_seconds(reply->received_ns - reply->sent_ns) >
			    usual_s(options);

	if (reply->outcome != IBS_NO_REPLY)
		*pace = slow ? IBS_PACE_SLOW : IBS_PACE_USUAL;
	else if (slow && *pace != IBS_PACE_SLOW)
		*pace = IBS_PACE_MUTE;
	else if (slow && (!target->entry.answered || target->entry.strikes))
		*pace = IBS_PACE_USUAL;
}
