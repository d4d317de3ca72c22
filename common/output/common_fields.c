#include "output/common_fields.h"

const struct ibs_field ibs_finding_count_fields[IBS_SEVERITY_COUNT + 1] = {
	[IBS_INFO] = IBS_FIELD("findings_info", IBS_INTEGER, "findings",
			       "Active findings that are for information."),
	[IBS_WARNING] = IBS_FIELD("findings_warning", IBS_INTEGER, "findings",
				  "Active warnings."),
	[IBS_CRITICAL] = IBS_FIELD("findings_critical", IBS_INTEGER, "findings",
				   "Active critical findings."),
	[IBS_SEVERITY_COUNT] =
		IBS_FIELD("findings_muted", IBS_INTEGER, "findings",
			  "Active findings that are muted; they are counted "
			  "here alone."),
};

void ibs_record_finding_counts(struct ibs_record *record,
			       const struct ibs_finding_counts *counts)
{
	for (int severity = 0; severity < IBS_SEVERITY_COUNT; severity++)
		ibs_record_integer(record, &ibs_finding_count_fields[severity],
				   counts->by_severity[severity]);
	ibs_record_integer(record,
			   &ibs_finding_count_fields[IBS_SEVERITY_COUNT],
			   counts->muted);
}
