/* Reads our own port, which needs no route; -ENODEV if it gives no answer. */
#include "source/probes/links.h"

#include "source/mad/smp.h"

static bool next_local(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, struct ibs_request *request)
{
	const struct ibs_graph *graph = scheduler->fabric->graph;

	request->mad_class = IBS_CLASS_DIRECTED;
	request->attribute = IBS_PORT_INFO;
	request->port = graph->local_port;
	if (!ibs_graph_on_switch(graph, graph->local_port))
		request->modifier = graph->ports[graph->local_port].number;
	return !target->entry.step++;
}

/* A port whose driver has restarted shows neither LID for a while. */
static void take_lids(struct ibs_fabric *fabric, uint8_t *data)
{
	uint16_t sm_lid = ibs_smp_sm_lid(data);
	struct ibs_address address;

	ibs_smp_address(data, &address);
	fabric->readdressed =
		fabric->sm_lid && sm_lid &&
		(sm_lid != fabric->sm_lid || address.lid != fabric->own_lid);
	fabric->sm_lid = sm_lid;
	fabric->own_lid = address.lid;
}

static void local_done(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, const struct ibs_reply *reply)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t port = reply->request.port;
	struct ibs_link link;

	if (reply->outcome != IBS_REPLIED)
		return;
	take_lids(fabric, reply->data);
	ibs_take_address(scheduler, target, reply->data);
	ibs_smp_link(reply->data, &target->address, &link);
	if (ibs_graph_on_switch(fabric->graph, port)) {
		fabric->local_port_inactive = !target->address.lid;
		return;
	}
	fabric->local_port_inactive = link.state != IBS_STATE_ACTIVE;
	if (link.state == fabric->ports[port]->end.link.state)
		return;

	/* Its peer may be out of reach now, so it goes by this end. */
	uint32_t peer = fabric->graph->ports[port].peer;

	if (peer != IBS_NONE)
		ibs_target_fall_silent(ibs_fabric_target(fabric, peer),
				       reply->received_ns);
	if (ibs_smp_may_be_fdr10(ibs_graph_node_of(fabric->graph, port), &link))
		ibs_withhold_qdr(&link, &fabric->ports[port]->end.link);
	ibs_take_link(scheduler, port, &link, reply->received_ns);
	ibs_probe_suspect(fabric, port);
}

/* A sweep may be too short for a time-out, so the waits are added up. */
static bool has_waited_out(struct ibs_scheduler *scheduler, bool answered,
			   int64_t wait_ns)
{
	const struct ibs_options *options = scheduler->context->options;

	scheduler->local_wait_ns =
		answered ? 0 : scheduler->local_wait_ns + wait_ns;
	return scheduler->local_wait_ns >=
	       ibs_ns(options->mad_timeout_s) * (options->mad_retries + 1);
}

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 2,
					    .strikes = 1,
					    .next = next_local,
					    .done = local_done };
	struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_target *target =
		ibs_fabric_target(fabric, fabric->graph->local_port);
	uint32_t sent = scheduler->window.sent;
	int64_t budget_ns =
		scheduler->deadline_ns - ibs_time_ns(scheduler->context);

	fabric->readdressed = false;
	ibs_scheduler_begin(scheduler, &job);
	ibs_scheduler_add(scheduler, target);

	int rc = ibs_scheduler_run(scheduler);

	if (rc)
		return rc;

	bool waited_out =
		has_waited_out(scheduler, target->entry.answered,
			       scheduler->window.sent == sent ? 0 : budget_ns);

	return target->entry.dropped || waited_out ? -ENODEV : 0;
}

const struct ibs_probe ibs_local_link_probe = {
	.name = "local_link",
	.time_share = IBS_COUNTERS_TIME_SHARE,
	.run = run,
};
