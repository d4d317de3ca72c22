/* Reads each switch's congestion setting, once after each discovery. */
#include "model/congestion_control.h"

#include <infiniband/mad.h>

#include "source/probes/turns.h"

#define SWITCH_CONGESTION_SETTING 0x14

static bool due(const struct ibs_visit *visit)
{
	struct ibs_congestion_control *control = visit->entry;

	if (!ibs_graph_on_switch(visit->fabric->graph,
				 visit->target->first_port))
		return false;
	/* It may have restarted, with other settings or firmware. */
	if (control->silent_ns != visit->target->silent_ns)
		*control = (struct ibs_congestion_control){
			.silent_ns = visit->target->silent_ns
		};
	return !control->refused &&
	       control->discovered_ns != visit->fabric->discovered_ns;
}

static bool next(const struct ibs_visit *visit, struct ibs_request *request)
{
	request->mad_class = IBS_CLASS_CONGESTION;
	request->attribute = SWITCH_CONGESTION_SETTING;
	return *visit->step == 0;
}

static void done(const struct ibs_visit *visit, const struct ibs_reply *reply)
{
	struct ibs_congestion_control *control = visit->entry;

	control->discovered_ns = visit->fabric->discovered_ns;
	/* A key may protect it, and then each attempt raises a trap. */
	control->refused = reply->outcome == IBS_UNSUPPORTED ||
			   reply->outcome == IBS_NO_REPLY;
	control->known = reply->outcome == IBS_REPLIED;
	control->enabled =
		control->known &&
		mad_get_field(reply->data, 0,
			      IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F);
}

static bool enabled(const struct ibs_options *options)
{
	return options->detail == IBS_DETAIL_FULL;
}

static const struct ibs_turn_job job = {
	.attempts = 2,
	.strikes = 1,
	.due = due,
	.next = next,
	.done = done,
};

const struct ibs_probe ibs_congestion_control_probe = {
	.name = IBS_CONGESTION_CONTROL_PROBE,
	.pace = IBS_IN_SHARES,
	.enabled = enabled,
	.turns = &job,
	.side = { .node_bytes = sizeof(struct ibs_congestion_control) },
};
