#include "model/report.h"

void ibs_report_count_findings(struct ibs_report *report)
{
	const struct ibs_finding_list *list = &report->findings;

	report->all_findings = report->fabric_findings =
		(struct ibs_finding_counts){ 0 };
	for (uint32_t i = 0; i < list->count; i++) {
		if (!list->items[i].active)
			continue;
		ibs_finding_counts_add(&report->all_findings, &list->items[i]);
		if (!list->items[i].subject.local)
			ibs_finding_counts_add(&report->fabric_findings,
					       &list->items[i]);
	}
}
