#include "model/finding.h"

const char *ibs_severity_name(enum ibs_severity severity)
{
	static const char *const names[IBS_SEVERITY_COUNT] = {
		[IBS_INFO] = "info",
		[IBS_WARNING] = "warning",
		[IBS_CRITICAL] = "critical",
	};

	return names[severity];
}
