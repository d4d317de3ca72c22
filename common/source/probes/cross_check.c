#include "source/probes/cross_check.h"

#include <stdlib.h>

#include "source/mad/pma.h"

/* A switch port whose widths agree is checked once in so many sweeps. */
#define ROUND_SWEEPS 40

bool ibs_cross_check_is_due(const struct ibs_scheduler *scheduler,
			    const struct ibs_target *target, uint32_t port)
{
	return ibs_port_needs_narrow(scheduler->fabric, target, port) ||
	       scheduler->fabric->ports[port]->end.doubts ||
	       (port + scheduler->sweeps) % ROUND_SWEEPS == 0;
}

/* The wide reply comes first, unless it had to be asked for again. */
static bool contradicts(const struct ibs_end *end, enum ibs_counter counter,
			uint64_t narrow)
{
	uint32_t bit = IBS_BIT(counter);
	uint64_t last = end->meter.tallies[counter].last_raw;
	uint64_t wide =
		end->reading.present & bit ? end->reading.raw[counter] : last;

	if (!ibs_counter_possible(counter, wide))
		return true;
	if (narrow <= wide)
		return false;
	/* One that counts all the time is behind by the time of a request. */
	if (end->meter.primed & bit)
		return wide <= last;
	return counter != IBS_XMIT_WAIT || !wide;
}

/*
 * Most ports never get a copy, which saves memory. A host's gets one with its
 * first error, so that a wide counter that stops later is noticed at once.
 */
static bool deserves_copy(const struct ibs_end *end,
			  const struct ibs_reading *narrow, bool watched)
{
	for (uint32_t left = narrow->present; left; left &= left - 1) {
		int counter = __builtin_ctz(left);

		if (contradicts(end, counter, narrow->raw[counter]) ||
		    (watched && counter != IBS_XMIT_WAIT &&
		     (narrow->raw[counter] ||
		      end->meter.tallies[counter].total)))
			return true;
	}
	return end->doubts;
}

void ibs_cross_check_take(struct ibs_fabric *fabric,
			  const struct ibs_target *target,
			  const struct ibs_reply *reply)
{
	struct ibs_fabric_port *port = fabric->ports[reply->request.port];
	struct ibs_end *end = &port->end;
	struct ibs_reading narrow = { 0 };

	/* Then the wide counters are all there is. */
	if (reply->outcome == IBS_UNSUPPORTED ||
	    (reply->outcome == IBS_REFUSED && !end->narrow))
		port->narrow_read = true;
	if (reply->outcome != IBS_REPLIED)
		return;

	ibs_pma_narrow(reply->data, &target->pma_caps, &narrow,
		       reply->received_ns);
	if (!end->narrow &&
	    deserves_copy(end, &narrow,
			  ibs_target_read_twice(fabric, target))) {
		end->narrow = calloc(1, sizeof(*end->narrow));
		if (!end->narrow)
			return;
	}
	port->narrow_read = true;
	if (!end->narrow)
		return;
	for (int i = IBS_FIRST_ERROR; i < IBS_COUNTER_COUNT; i++)
		end->narrow->counters[i - IBS_FIRST_ERROR].raw =
			(uint32_t)narrow.raw[i];
	end->narrow->present = narrow.present;
	end->narrow->is_newer = end->reading.present;
}
