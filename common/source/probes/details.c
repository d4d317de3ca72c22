/* Reads the further counters of full detail, for a share of the ports. */
#include "source/probes/turns.h"

#include "source/mad/pma.h"
#include "source/mad/smp.h"

/* So many ports cost little, so a small fabric is read whole every time. */
#define LEAST_SHARE 256

enum {
	STEP_OPTIONS,
	STEP_ATTRIBUTES, /* one for each, up to FEC */
	STEP_FEC_MODE = STEP_ATTRIBUTES + IBS_ATTRIBUTE_FEC_PLAIN,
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
		details->refused = details->options_asked = 0;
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

static bool ask_options(const struct ibs_visit *visit,
			struct ibs_request *request)
{
	const struct ibs_details *details = visit->entry;

	request->mad_class = IBS_CLASS_PERF;
	request->attribute = IBS_PORT_SAMPLES_CONTROL;
	return details->options_asked < IBS_OPTIONS_SETTLED;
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

	details->fec_layout = IBS_FEC_UNKNOWN;
	if (end->link.mode.speed < IBS_FDR10 || !is_supported(visit, FEC))
		return false;
	if (!target->pma_caps.rs_fec ||
	    !(target->address.capabilities2 & IBS_CAP2_PORT_INFO_EXT)) {
		details->fec_layout = IBS_FEC_PLAIN;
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
	unsigned attribute =
		fec ? IBS_ATTRIBUTE_FEC_PLAIN : *visit->step - STEP_ATTRIBUTES;

	/* A device answers for counters that it lacks, too. */
	if (!is_supported(visit, IBS_BIT(attribute)) ||
	    (fec ? details->fec_layout == IBS_FEC_UNKNOWN :
		   details->options_asked < IBS_OPTIONS_SETTLED))
		return false;
	request->mad_class = IBS_CLASS_PERF;
	request->argument = attribute;
	request->attribute = ibs_pma_attribute_id(request->argument);
	return true;
}

static bool ask(const struct ibs_visit *visit, struct ibs_request *request)
{
	switch (*visit->step) {
	case STEP_OPTIONS:
		return ask_options(visit, request);
	case STEP_FEC_MODE:
		return ask_fec_mode(visit, request);
	default:
		return ask_counters(visit, request);
	}
}

static bool next(const struct ibs_visit *visit, struct ibs_request *request)
{
	for (; *visit->step < STEP_COUNT; ++*visit->step)
		if (ask(visit, request))
			return true;
	return false;
}

/*
 * A port that refuses the attribute, keeps ignoring it, or gives a mask of 0
 * has not said that it lacks anything: what it answers is taken as it is.
 */
static void take_options(const struct ibs_visit *visit,
			 const struct ibs_reply *reply)
{
	struct ibs_details *details = visit->entry;

	if (reply->outcome == IBS_NO_REPLY || reply->outcome == IBS_BUSY) {
		details->options_asked++;
		return;
	}
	details->options_asked = IBS_OPTIONS_SETTLED;
	details->option_mask = reply->outcome == IBS_REPLIED ?
				       ibs_pma_option_mask(reply->data) :
				       0;
}

static void take_fec_mode(const struct ibs_visit *visit,
			  const struct ibs_reply *reply)
{
	struct node_entry *node =
		ibs_side_node(visit->table, visit->target->node);
	struct ibs_details *details = visit->entry;

	if (reply->outcome == IBS_REPLIED)
		details->fec_layout = (uint8_t)ibs_smp_fec_layout(reply->data);
	else if (reply->outcome == IBS_UNSUPPORTED)
		details->refused |= FEC;
	else if (reply->outcome == IBS_NO_REPLY)
		node->smp_lost_ns = visit->now_ns;
}

static bool ever_read(const struct ibs_visit *visit, uint32_t attributes)
{
	if (attributes & FEC)
		attributes |= IBS_BIT(IBS_ATTRIBUTE_FEC_RS);
	for (uint32_t i = 0; i < visit->target->port_count; i++) {
		const struct ibs_details *details = ibs_side_port(
			visit->table, visit->target->first_port + i);

		if (details && ((details->primed | details->read) & attributes))
			return true;
	}
	return false;
}

static void take_fec(struct ibs_details *details, const struct ibs_reply *reply)
{
	enum ibs_detail_attribute layout =
		ibs_pma_fec_attribute(reply->data, details->fec_layout);

	if (!layout)
		return;
	ibs_pma_details(reply->data, layout, details);
	details->fec_ns = reply->received_ns;
}

static void take_counters(const struct ibs_visit *visit,
			  const struct ibs_reply *reply)
{
	struct ibs_details *details = visit->entry;
	unsigned attribute = reply->request.argument;
	uint8_t bit = IBS_BIT(attribute);

	if (reply->outcome == IBS_REPLIED && bit == FEC) {
		take_fec(details, reply);
	} else if (reply->outcome == IBS_REPLIED) {
		ibs_pma_details(reply->data, attribute, details);
	} else if (reply->outcome == IBS_UNSUPPORTED) {
		/* A switch's internal ports may lack what the others have. */
		details->refused |= bit;
	} else if (reply->outcome == IBS_NO_REPLY && !ever_read(visit, bit)) {
		/* Some devices ignore what they do not know. */
		visit->target->pma_caps.no_attributes |= bit;
	}
}

static void done(const struct ibs_visit *visit, const struct ibs_reply *reply)
{
	if (*visit->step == STEP_OPTIONS)
		take_options(visit, reply);
	else if (*visit->step == STEP_FEC_MODE)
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
