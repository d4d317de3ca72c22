#include "source/probes/probe.h"

#include <stdlib.h>

#include <infiniband/mad.h>

#include "source/mad/pma.h"
#include "source/mad/smp.h"

/* So many ports cost little, so a small fabric is read whole every time. */
#define LEAST_SHARE 256

#define SWITCH_CONGESTION_SETTING 0x14

/* A target's steps: for each port the attributes, with FEC as one, and last. */
#define STEPS_PER_PORT (IBS_ATTRIBUTE_FEC_PLAIN + 1)

/* The ports of this sweep's share, if they can be asked. */
static struct ibs_details *due(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_end *end = ibs_fabric_end(fabric, port);

	return end && end->details && end->details->due ? end->details : NULL;
}

static bool has_fec(const struct ibs_link *link)
{
	return link->mode.speed >= IBS_FDR10;
}

/* The reply does not say which layout it has; the active FEC mode does. */
static bool layout_in_doubt(const struct ibs_target *target)
{
	return target->pma_caps.rs_fec &&
	       (target->address.capabilities2 & IBS_CAP2_PORT_INFO_EXT);
}

static bool next_layout(struct ibs_scheduler *scheduler,
			struct ibs_target *target, struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;

	while (target->entry.step < target->port_count) {
		uint32_t port = target->first_port + target->entry.step++;
		struct ibs_details *details = due(fabric, port);

		if (!details || !has_fec(&fabric->ports[port]->end.link) ||
		    (details->refused & IBS_BIT(IBS_ATTRIBUTE_FEC_PLAIN)))
			continue;
		if (!layout_in_doubt(target)) {
			details->fec_attribute = IBS_ATTRIBUTE_FEC_PLAIN;
			continue;
		}
		request->mad_class = ibs_smp_class(fabric, target);
		request->attribute = IBS_PORT_INFO_EXT;
		request->port = port;
		request->modifier = fabric->graph->ports[port].number;
		return true;
	}
	return false;
}

static void layout_done(struct ibs_scheduler *scheduler,
			struct ibs_target *target,
			const struct ibs_reply *reply)
{
	struct ibs_details *details =
		due(scheduler->fabric, reply->request.port);

	(void)target;
	if (reply->outcome == IBS_REPLIED)
		details->fec_attribute =
			(uint8_t)ibs_smp_fec_attribute(reply->data);
	else if (reply->outcome == IBS_UNSUPPORTED)
		details->refused |= IBS_BIT(IBS_ATTRIBUTE_FEC_PLAIN);
}

static bool next_attribute(struct ibs_scheduler *scheduler,
			   struct ibs_target *target,
			   struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_queue_entry *entry = &target->entry;

	/* It has answered in this sweep, whatever it makes of these. */
	entry->answered = true;
	while (entry->step < target->port_count * STEPS_PER_PORT) {
		uint32_t port =
			target->first_port + entry->step / STEPS_PER_PORT;
		unsigned which = entry->step++ % STEPS_PER_PORT;
		const struct ibs_details *details = due(fabric, port);

		if (!details ||
		    ((target->pma_caps.no_attributes | details->refused) &
		     IBS_BIT(which)) ||
		    (which == IBS_ATTRIBUTE_FEC_PLAIN &&
		     !details->fec_attribute))
			continue;
		request->mad_class = IBS_CLASS_PERF;
		request->argument = which == IBS_ATTRIBUTE_FEC_PLAIN ?
					    details->fec_attribute :
					    (uint8_t)which;
		request->attribute = ibs_pma_attribute_id(request->argument);
		request->port = port;
		request->port_number = fabric->graph->ports[port].number;
		return true;
	}
	if (!target->ask_congestion_control || target->no_congestion_control)
		return false;
	target->ask_congestion_control = false;
	request->mad_class = IBS_CLASS_CONGESTION;
	request->attribute = SWITCH_CONGESTION_SETTING;
	return true;
}

static bool ever_read(const struct ibs_fabric *fabric,
		      const struct ibs_target *target, unsigned which)
{
	for (uint32_t i = 0; i < target->port_count; i++) {
		const struct ibs_end *end =
			ibs_fabric_end(fabric, target->first_port + i);

		if (end && end->details &&
		    ((end->details->primed | end->details->read) &
		     IBS_BIT(which)))
			return true;
	}
	return false;
}

static void take_congestion_control(struct ibs_target *target,
				    const struct ibs_reply *reply)
{
	/* A key may protect it, and then each attempt raises a trap. */
	target->no_congestion_control = reply->outcome == IBS_UNSUPPORTED ||
					reply->outcome == IBS_NO_REPLY;
	if (reply->outcome == IBS_REPLIED)
		target->congestion_control = (int8_t) !!mad_get_field(
			reply->data, 0,
			IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F);
}

static void attribute_done(struct ibs_scheduler *scheduler,
			   struct ibs_target *target,
			   const struct ibs_reply *reply)
{
	const struct ibs_request *request = &reply->request;

	if (request->mad_class == IBS_CLASS_CONGESTION) {
		take_congestion_control(target, reply);
		return;
	}

	struct ibs_details *details = due(scheduler->fabric, request->port);
	uint8_t bit =
		IBS_BIT(IBS_MIN(request->argument, IBS_ATTRIBUTE_FEC_PLAIN));

	if (reply->outcome == IBS_REPLIED) {
		ibs_pma_details(reply->data, request->argument, details);
		if (request->argument >= IBS_ATTRIBUTE_FEC_PLAIN)
			details->fec_ns = reply->received_ns;
	} else if (reply->outcome == IBS_UNSUPPORTED) {
		/* A switch's internal ports may lack what the others have. */
		details->refused |= bit;
	} else if (reply->outcome == IBS_NO_REPLY &&
		   !ever_read(scheduler->fabric, target, request->argument)) {
		/* Some devices ignore what they do not know. */
		target->pma_caps.no_attributes |= bit;
	}
}

/* Every n-th port, so that all switches share the work of each sweep. */
static void choose_share(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t count = fabric->graph->port_count;
	uint32_t stride =
		IBS_MIN((uint32_t)scheduler->context->options->detail_sweeps,
			count / LEAST_SHARE);
	uint32_t turn = scheduler->next_details++;

	stride = IBS_MAX(stride, 1);
	for (uint32_t port = 0; port < count; port++) {
		struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end)
			continue;
		if (!end->details)
			end->details = calloc(1, sizeof(*end->details));
		if (!end->details)
			continue;
		/* It may come back with other firmware. */
		if (!end->reading.present)
			end->details->refused = 0;
		end->details->fec_attribute = 0;
		end->details->due =
			port % stride == turn % stride && end->reading.present;
	}
}

static int run_on_trusted(struct ibs_scheduler *scheduler,
			  const struct ibs_job *job)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_scheduler_begin(scheduler, job);
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (ibs_target_trusted(&fabric->targets[i]))
			ibs_scheduler_add(scheduler, &fabric->targets[i]);
	return ibs_scheduler_run(scheduler);
}

static bool enabled(const struct ibs_options *options)
{
	return options->detail == IBS_DETAIL_FULL;
}

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job layouts = { .smps = true,
						.attempts = 1,
						.strikes = 1,
						.next = next_layout,
						.done = layout_done };
	static const struct ibs_job attributes = {
		.attempts = 2,
		.strikes = 2 * STEPS_PER_PORT,
		.next = next_attribute,
		.done = attribute_done,
		.encode = ibs_pma_select_port
	};

	choose_share(scheduler);

	int rc = run_on_trusted(scheduler, &layouts);

	return rc ? rc : run_on_trusted(scheduler, &attributes);
}

const struct ibs_probe ibs_details_probe = {
	.name = "details",
	.enabled = enabled,
	.run = run,
};
