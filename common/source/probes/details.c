/* Reads the further counters of full detail, for a share of the ports. */
#include "source/probes/turns.h"

#include "source/mad/pma.h"
#include "source/mad/smp.h"

/* So many ports cost little, so a small fabric is read whole every time. */
#define LEAST_SHARE 256

/* The steps before these are the attributes of the same number. */
enum {
	STEP_FEC_MODE = IBS_ATTRIBUTE_FEC_PLAIN,
	STEP_FEC,
	STEP_COUNT,
};

#define FEC IBS_BIT(IBS_ATTRIBUTE_FEC_PLAIN)

struct node_entry {
	/* After an SMP that had no reply, the next waits for another sweep. */
	int64_t smp_lost_ns;
};

/* Every n-th port, so that all switches share the work of each sweep. */
static bool due(const struct ibs_visit *visit)
{
	if (visit->port == IBS_NONE)
		return false;

	struct ibs_details *details = visit->entry;
	bool read = ibs_fabric_end(visit->fabric, visit->port)->reading.present;
	uint32_t stride =
		IBS_MIN((uint32_t)visit->options->detail_sweeps,
			visit->fabric->graph->port_count / LEAST_SHARE);

	/* It may come back with other firmware. */
	if (!read || details->refused_after_ns != visit->target->silent_ns)
		details->refused = 0;
	details->refused_after_ns = visit->target->silent_ns;
	stride = IBS_MAX(stride, 1);
	return read && visit->port % stride == visit->share % stride;
}

static bool is_supported(const struct ibs_visit *visit, uint32_t attribute_bit)
{
	const struct ibs_details *details = visit->entry;

	return !((visit->target->pma_caps.no_attributes | details->refused) &
		 attribute_bit);
}

/* The FEC reply does not say which layout it has; the active FEC mode does. */
static bool ask_fec_mode(const struct ibs_visit *visit,
			 struct ibs_request *request)
{
	const struct ibs_target *target = visit->target;
	const struct ibs_end *end = ibs_fabric_end(visit->fabric, visit->port);
	const struct node_entry *node =
		ibs_side_node(visit->table, target->node);
	struct ibs_details *details = visit->entry;

	details->fec_attribute = 0;
	if (end->link.mode.speed < IBS_FDR10 || !is_supported(visit, FEC))
		return false;
	if (!target->pma_caps.rs_fec ||
	    !(target->address.capabilities2 & IBS_CAP2_PORT_INFO_EXT)) {
		details->fec_attribute = IBS_ATTRIBUTE_FEC_PLAIN;
		return false;
	}
	if (!node || node->smp_lost_ns == visit->now_ns)
		return false;
	request->mad_class = ibs_smp_class(visit->fabric, target);
	request->attribute = IBS_PORT_INFO_EXT;
	request->modifier = request->port_number;
	return true;
}

static bool ask_counters(const struct ibs_visit *visit,
			 struct ibs_request *request)
{
	const struct ibs_details *details = visit->entry;
	bool fec = *visit->step == STEP_FEC;

	if (!is_supported(visit, fec ? FEC : IBS_BIT(*visit->step)) ||
	    (fec && !details->fec_attribute))
		return false;
	request->mad_class = IBS_CLASS_PERF;
	request->argument = fec ? details->fec_attribute : *visit->step;
	request->attribute = ibs_pma_attribute_id(request->argument);
	return true;
}

static bool next(const struct ibs_visit *visit, struct ibs_request *request)
{
	for (; *visit->step < STEP_COUNT; ++*visit->step)
		if (*visit->step == STEP_FEC_MODE ?
			    ask_fec_mode(visit, request) :
			    ask_counters(visit, request))
			return true;
	return false;
}

static void take_fec_mode(const struct ibs_visit *visit,
			  const struct ibs_reply *reply)
{
	struct node_entry *node =
		ibs_side_node(visit->table, visit->target->node);
	struct ibs_details *details = visit->entry;

	if (reply->outcome == IBS_REPLIED)
		details->fec_attribute =
			(uint8_t)ibs_smp_fec_attribute(reply->data);
	else if (reply->outcome == IBS_UNSUPPORTED)
		details->refused |= FEC;
	else if (reply->outcome == IBS_NO_REPLY)
		node->smp_lost_ns = visit->now_ns;
}

static bool ever_read(const struct ibs_visit *visit, unsigned attribute)
{
	for (uint32_t i = 0; i < visit->target->port_count; i++) {
		const struct ibs_details *details = ibs_side_port(
			visit->table, visit->target->first_port + i);

		if (details &&
		    ((details->primed | details->read) & IBS_BIT(attribute)))
			return true;
	}
	return false;
}

static void take_counters(const struct ibs_visit *visit,
			  const struct ibs_reply *reply)
{
	struct ibs_details *details = visit->entry;
	unsigned attribute = reply->request.argument;
	uint8_t bit = IBS_BIT(IBS_MIN(attribute, IBS_ATTRIBUTE_FEC_PLAIN));

	if (reply->outcome == IBS_REPLIED) {
		ibs_pma_details(reply->data, attribute, details);
		if (bit == FEC)
			details->fec_ns = reply->received_ns;
	} else if (reply->outcome == IBS_UNSUPPORTED) {
		/* A switch's internal ports may lack what the others have. */
		details->refused |= bit;
	} else if (reply->outcome == IBS_NO_REPLY &&
		   !ever_read(visit, attribute)) {
		/* Some devices ignore what they do not know. */
		visit->target->pma_caps.no_attributes |= bit;
	}
}

static void done(const struct ibs_visit *visit, const struct ibs_reply *reply)
{
	if (*visit->step == STEP_FEC_MODE)
		take_fec_mode(visit, reply);
	else
		take_counters(visit, reply);
}

static bool enabled(const struct ibs_options *options)
{
	return options->detail == IBS_DETAIL_FULL;
}

static const struct ibs_turn_job job = {
	.attempts = 2,
	.strikes = 2 * STEP_COUNT,
	.due = due,
	.next = next,
	.done = done,
	.encode = ibs_pma_select_port,
};

const struct ibs_probe ibs_details_probe = {
	.name = IBS_DETAILS_PROBE,
	.pace = IBS_IN_SHARES,
	.enabled = enabled,
	.turns = &job,
	.side = { sizeof(struct ibs_details), sizeof(struct node_entry) },
};
