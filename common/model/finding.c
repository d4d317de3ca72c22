#include "model/finding.h"

#include "model/graph.h"

const char *ibs_severity_name(enum ibs_severity severity)
{
	static const char *const names[IBS_SEVERITY_COUNT] = {
		[IBS_INFO] = "info",
		[IBS_WARNING] = "warning",
		[IBS_CRITICAL] = "critical",
	};

	return names[severity];
}

bool ibs_subject_leads(const struct ibs_subject *subject)
{
	const struct ibs_place *here = &subject->place, *there = &subject->peer;

	if (subject->local || !there->port)
		return true;
	if ((here->type == IBS_SWITCH) != (there->type == IBS_SWITCH))
		return here->type == IBS_SWITCH;
	return here->guid == there->guid ? here->port < there->port :
					   here->guid < there->guid;
}
