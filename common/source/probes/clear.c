/* The only Set that ibsweep ever sends, and only under --clear-counters. */
#include "source/probes/probe.h"

#include "source/mad/pma.h"

/* On some devices, clearing a narrow data counter clears the wide one too. */
uint32_t ibs_counters_to_clear(const struct ibs_meter *meter)
{
	uint32_t narrow = meter->present & ~meter->wide & ~IBS_TRAFFIC_COUNTERS;
	uint32_t full = 0;

	for (; narrow; narrow &= narrow - 1) {
		int counter = __builtin_ctz(narrow);

		if (meter->tallies[counter].last_raw >=
		    UINT64_C(3) << (ibs_narrow_bits[counter] - 2))
			full |= IBS_BIT(counter);
	}
	return full;
}

static bool next_clear(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;

	while (target->entry.step < target->port_count) {
		uint32_t port = target->first_port + target->entry.step++;
		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end)
			continue;
		request->clear = ibs_counters_to_clear(&end->meter);
		if (!request->clear)
			continue;
		request->mad_class = IBS_CLASS_PERF;
		request->attribute = IBS_PORT_COUNTERS;
		request->port = port;
		request->port_select = fabric->graph->ports[port].number;
		return true;
	}
	return false;
}

static void clear_done(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, const struct ibs_reply *reply)
{
	struct ibs_end *end =
		ibs_fabric_end(scheduler->fabric, reply->request.port);

	if (reply->outcome == IBS_REPLIED)
		ibs_pma_narrow(reply->data, &target->pma_caps, &end->reading,
			       reply->received_ns);
}

int ibs_probe_clear(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .attempts = 1,
					    .strikes = 1,
					    .next = next_clear,
					    .done = clear_done };

	return ibs_probe_trusted(scheduler, &job);
}
