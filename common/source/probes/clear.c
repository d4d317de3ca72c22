/* The only Set that ibsweep ever sends, and only under --clear-counters. */
#include "source/probes/probe.h"

#include "source/mad/pma.h"

static bool next_clear(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;

	while (target->entry.step < target->port_count) {
		uint32_t port = target->first_port + target->entry.step++;
		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end)
			continue;
		request->argument = ibs_counters_to_clear(end);
		if (!request->argument)
			continue;
		request->is_set = true;
		request->mad_class = IBS_CLASS_PERF;
		request->attribute = IBS_PORT_COUNTERS;
		request->port = port;
		request->port_number = fabric->graph->ports[port].number;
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

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .attempts = 1,
					    .strikes = 1,
					    .next = next_clear,
					    .done = clear_done,
					    .encode = ibs_pma_select_counters };
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_scheduler_begin(scheduler, &job);
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (ibs_target_trusted(&fabric->targets[i]))
			ibs_scheduler_add(scheduler, &fabric->targets[i]);
	return ibs_scheduler_run(scheduler);
}

static bool enabled(const struct ibs_options *options)
{
	return options->clear_counters;
}

const struct ibs_probe ibs_clear_probe = {
	.name = "clear",
	.enabled = enabled,
	.may_set = true,
	.after_ledger = true,
	.run = run,
};
