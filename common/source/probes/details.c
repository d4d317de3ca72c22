#include "source/probes/probe.h"

#include <stdlib.h>

#include <infiniband/mad.h>

#include "source/mad/pma.h"
#include "source/mad/smp.h"

/* So many ports cost little, so a small fabric is read whole every time. */
#define LEAST_SHARE 256

#define SWITCH_CONGESTION_SETTING 0x14

/* A lane's steps: for each port the sheets, with FEC as one, and last. */
#define STEPS_PER_PORT (IBS_SHEET_FEC_PLAIN + 1)

/* The ports of this sweep's share, if they can be asked. */
static struct ibs_details *due(const struct ibs_fabric *fabric, uint32_t port)
{
	struct ibs_end *end = ibs_fabric_end(fabric, port);

	return end && end->details && end->details->due ? end->details : NULL;
}

static bool has_fec(const struct ibs_link *link)
{
	return link->mode.speed >= IBS_FDR10;
}

/* The reply does not say which layout it has; the active FEC mode does. */
static bool layout_in_doubt(const struct ibs_agent *agent)
{
	return agent->abilities.rs_fec &&
	       (agent->address.capabilities2 & IBS_CAP2_PORT_INFO_EXT);
}

static bool next_layout(struct ibs_scheduler *scheduler,
			struct ibs_agent *agent, struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;

	while (agent->lane.step < agent->port_count) {
		uint32_t port = agent->first_port + agent->lane.step++;
		struct ibs_details *details = due(fabric, port);

		if (!details || !has_fec(&fabric->ports[port]->end.link) ||
		    (details->refused & IBS_BIT(IBS_SHEET_FEC_PLAIN)))
			continue;
		if (!layout_in_doubt(agent)) {
			details->fec_sheet = IBS_SHEET_FEC_PLAIN;
			continue;
		}
		request->mad_class = ibs_smp_class(fabric, agent);
		request->attribute = IBS_PORT_INFO_EXT;
		request->port = port;
		request->modifier = fabric->graph->ports[port].number;
		return true;
	}
	return false;
}

static void layout_done(struct ibs_scheduler *scheduler,
			struct ibs_agent *agent, const struct ibs_reply *reply)
{
	struct ibs_details *details =
		due(scheduler->fabric, reply->request.port);

	(void)agent;
	if (reply->outcome == IBS_REPLIED)
		details->fec_sheet = (uint8_t)ibs_smp_fec_sheet(reply->data);
	else if (reply->outcome == IBS_UNSUPPORTED)
		details->refused |= IBS_BIT(IBS_SHEET_FEC_PLAIN);
}

static bool next_sheet(struct ibs_scheduler *scheduler, struct ibs_agent *agent,
		       struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_lane *lane = &agent->lane;

	/* It has answered in this sweep, whatever it makes of these. */
	lane->answered = true;
	while (lane->step < agent->port_count * STEPS_PER_PORT) {
		uint32_t port = agent->first_port + lane->step / STEPS_PER_PORT;
		unsigned sheet = lane->step++ % STEPS_PER_PORT;
		const struct ibs_details *details = due(fabric, port);

		if (!details ||
		    ((agent->abilities.no_sheets | details->refused) &
		     IBS_BIT(sheet)) ||
		    (sheet == IBS_SHEET_FEC_PLAIN && !details->fec_sheet))
			continue;
		request->mad_class = IBS_CLASS_PERF;
		request->sheet = sheet == IBS_SHEET_FEC_PLAIN ?
					 details->fec_sheet :
					 (uint8_t)sheet;
		request->attribute = ibs_pma_sheet_attribute(request->sheet);
		request->port = port;
		request->port_select = fabric->graph->ports[port].number;
		return true;
	}
	if (!agent->ask_congestion_control || agent->no_congestion_control)
		return false;
	agent->ask_congestion_control = false;
	request->mad_class = IBS_CLASS_CONGESTION;
	request->attribute = SWITCH_CONGESTION_SETTING;
	return true;
}

static bool ever_read(const struct ibs_fabric *fabric,
		      const struct ibs_agent *agent, unsigned sheet)
{
	for (uint32_t i = 0; i < agent->port_count; i++) {
		const struct ibs_end *end =
			ibs_fabric_end(fabric, agent->first_port + i);

		if (end && end->details &&
		    ((end->details->primed | end->details->read) &
		     IBS_BIT(sheet)))
			return true;
	}
	return false;
}

static void take_congestion_control(struct ibs_agent *agent,
				    const struct ibs_reply *reply)
{
	/* A key may protect it, and then each attempt raises a trap. */
	agent->no_congestion_control = reply->outcome == IBS_UNSUPPORTED ||
				       reply->outcome == IBS_NO_REPLY;
	if (reply->outcome == IBS_REPLIED)
		agent->congestion_control = (int8_t) !!mad_get_field(
			reply->data, 0,
			IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F);
}

static void sheet_done(struct ibs_scheduler *scheduler, struct ibs_agent *agent,
		       const struct ibs_reply *reply)
{
	const struct ibs_request *request = &reply->request;

	if (request->mad_class == IBS_CLASS_CONGESTION) {
		take_congestion_control(agent, reply);
		return;
	}

	struct ibs_details *details = due(scheduler->fabric, request->port);
	uint8_t bit = IBS_BIT(IBS_MIN(request->sheet, IBS_SHEET_FEC_PLAIN));

	if (reply->outcome == IBS_REPLIED) {
		ibs_pma_sheet(reply->data, request->sheet, details);
		if (request->sheet >= IBS_SHEET_FEC_PLAIN)
			details->fec_ns = reply->received_ns;
	} else if (reply->outcome == IBS_UNSUPPORTED) {
		/* A switch's internal ports may lack what the others have. */
		details->refused |= bit;
	} else if (reply->outcome == IBS_NO_REPLY &&
		   !ever_read(scheduler->fabric, agent, request->sheet)) {
		/* Some devices ignore what they do not know. */
		agent->abilities.no_sheets |= bit;
	}
}

/* Every n-th port, so that all switches share the work of each sweep. */
static void choose_share(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t count = fabric->graph->port_count;
	uint32_t stride = IBS_MIN((uint32_t)scheduler->options->detail_sweeps,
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
		end->details->fec_sheet = 0;
		end->details->due =
			port % stride == turn % stride && end->reading.present;
	}
}

int ibs_probe_details(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job layouts = { .smps = true,
						.attempts = 1,
						.strikes = 1,
						.next = next_layout,
						.done = layout_done };
	static const struct ibs_job sheets = { .attempts = 2,
					       .strikes = 2 * STEPS_PER_PORT,
					       .next = next_sheet,
					       .done = sheet_done };

	choose_share(scheduler);

	int rc = ibs_probe_trusted(scheduler, &layouts);

	return rc ? rc : ibs_probe_trusted(scheduler, &sheets);
}
