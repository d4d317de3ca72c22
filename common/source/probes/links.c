/*
 * Counter replies do not say whether a link is up; PortInfo does. This reads it
 * for each suspect port, and for a rotating share of all ports.
 */
#include "source/probes/links.h"

#include "source/mad/smp.h"

/* Unsuspected ports are read once in so many sweeps, or so many per sweep. */
#define ROUND_SWEEPS 64
#define LEAST_SHARE 128

enum ask {
	ASK_NOTHING,
	ASK_PORT_INFO,
	ASK_FDR10,
};

void ibs_probe_suspect(struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	fabric->asks[port] = ASK_PORT_INFO;
	if (peer != IBS_NONE)
		fabric->asks[peer] = ASK_PORT_INFO;
}

static bool next_link(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, struct ibs_request *request)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	bool is_switch = ibs_graph_on_switch(fabric->graph, target->first_port);

	request->mad_class = ibs_smp_class(fabric, target);
	request->attribute = IBS_PORT_INFO;
	if (target->ask_address) {
		target->ask_address = false;
		request->port = IBS_NONE;
		if (is_switch)
			return true;
		fabric->asks[target->first_port] = ASK_PORT_INFO;
	}
	for (uint32_t i = 0; i < target->port_count; i++) {
		uint32_t port = target->first_port + i;

		if (!fabric->asks[port])
			continue;
		if (fabric->asks[port] == ASK_FDR10)
			request->attribute = IBS_VENDOR_PORT_INFO;
		fabric->asks[port] = ASK_NOTHING;
		request->port = port;
		request->modifier = fabric->graph->ports[port].number;
		return true;
	}
	return false;
}

void ibs_take_address(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, uint8_t *data)
{
	struct ibs_address address = target->address;

	/* Only a discovery shows all LIDs, and so whether they clash. */
	ibs_smp_address(data, &address);
	if (address.lid != target->address.lid)
		scheduler->rediscover = "a LID has changed";
	target->address.capabilities = address.capabilities;
	target->address.capabilities2 = address.capabilities2;
}

void ibs_take_link(struct ibs_scheduler *scheduler, uint32_t port,
		   const struct ibs_link *link, int64_t when_ns)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t peer = fabric->graph->ports[port].peer;

	if (!link->state || !ibs_fabric_set_link(fabric, port, link, when_ns))
		return;
	/* It may have come back with another peer. */
	scheduler->rediscover = "a link has changed";
	if (peer != IBS_NONE &&
	    ibs_target_trusted(ibs_fabric_target(fabric, peer))) {
		if (!fabric->asks[peer])
			fabric->asks[peer] = ASK_PORT_INFO;
		ibs_scheduler_add(scheduler, ibs_fabric_target(fabric, peer));
	}
}

void ibs_withhold_qdr(struct ibs_link *link, const struct ibs_link *before)
{
	bool alike = before->mode.speed == IBS_QDR ||
		     before->mode.speed == IBS_FDR10;

	link->mode.speed = alike ? before->mode.speed : IBS_SPEED_UNKNOWN;
	link->speeds_enabled |= before->speeds_enabled & IBS_BIT(IBS_FDR10);
}

static void take_port_info(struct ibs_scheduler *scheduler,
			   struct ibs_target *target,
			   const struct ibs_reply *reply)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t port = reply->request.port;
	struct ibs_link link;

	if (port == IBS_NONE || !ibs_graph_on_switch(fabric->graph, port))
		ibs_take_address(scheduler, target, reply->data);
	if (port == IBS_NONE)
		return;

	ibs_smp_link(reply->data, &target->address, &link);
	if (!fabric->ports[port]) {
		if (ibs_link_up(&link))
			scheduler->rediscover = "a new link is up";
		return;
	}
	if (ibs_smp_may_be_fdr10(ibs_graph_node_of(fabric->graph, port),
				 &link)) {
		ibs_withhold_qdr(&link, &fabric->ports[port]->end.link);
		fabric->asks[port] = ASK_FDR10;
	}
	ibs_take_link(scheduler, port, &link, reply->received_ns);
}

static void take_fdr10(struct ibs_scheduler *scheduler,
		       const struct ibs_reply *reply)
{
	uint32_t port = reply->request.port;
	struct ibs_link link = scheduler->fabric->ports[port]->end.link;

	link.mode.speed = IBS_QDR;
	link.speeds_enabled &= ~IBS_BIT(IBS_FDR10);
	if (reply->outcome == IBS_REPLIED)
		ibs_smp_fdr10(reply->data, &link);
	ibs_take_link(scheduler, port, &link, reply->received_ns);
}

static void link_done(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, const struct ibs_reply *reply)
{
	const struct ibs_request *request = &reply->request;

	if (request->attribute == IBS_VENDOR_PORT_INFO) {
		if (reply->outcome == IBS_REPLIED ||
		    reply->outcome == IBS_UNSUPPORTED)
			take_fdr10(scheduler, reply);
	} else if (reply->outcome == IBS_REPLIED) {
		take_port_info(scheduler, target, reply);
	}
}

static void add_rotation(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t stride =
		IBS_MIN(graph->port_count / LEAST_SHARE, ROUND_SWEEPS);

	stride = IBS_MAX(stride, 1);
	for (uint32_t port = scheduler->next_link++ % stride;
	     port < graph->port_count; port += stride) {
		uint32_t target = fabric->nodes[graph->ports[port].node].target;

		if (!fabric->asks[port])
			fabric->asks[port] = ASK_PORT_INFO;
		if (graph->ports[port].number == 1 &&
		    ibs_graph_on_switch(graph, port))
			fabric->targets[target].ask_address = true;
	}
}

static bool has_questions(const struct ibs_fabric *fabric,
			  const struct ibs_target *target)
{
	for (uint32_t i = 0; i < target->port_count; i++)
		if (fabric->asks[target->first_port + i])
			return true;
	return target->ask_address;
}

static void add_questioned(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (ibs_target_trusted(&fabric->targets[i]) &&
		    has_questions(fabric, &fabric->targets[i]))
			ibs_scheduler_add(scheduler, &fabric->targets[i]);
}

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 1,
					    .strikes = 1,
					    .next = next_link,
					    .done = link_done };

	/* One lost request ends a switch's turn, so suspects get their own. */
	if (scheduler->fabric->track.mad_loss.share > 0) {
		ibs_scheduler_begin(scheduler, &job);
		add_questioned(scheduler);

		int rc = ibs_scheduler_run(scheduler);

		if (rc)
			return rc;
	}
	/* Suspects are queued first, in case time runs out. */
	ibs_scheduler_begin(scheduler, &job);
	add_questioned(scheduler);
	add_rotation(scheduler);
	add_questioned(scheduler);
	return ibs_scheduler_run(scheduler);
}

const struct ibs_probe ibs_links_probe = {
	.name = "links",
	.run = run,
};
