#include "model/report.h"

static void add_to(struct ibs_finding_counts *counts,
		   const struct ibs_finding *finding)
{
	if (finding->muted)
		counts->muted++;
	else
		counts->by_severity[finding->severity]++;
}

void ibs_report_count_findings(struct ibs_report *report)
{
	const struct ibs_finding_list *list = &report->findings;

	report->all_findings = report->fabric_findings =
		(struct ibs_finding_counts){ 0 };
	for (uint32_t i = 0; i < list->count; i++) {
		if (!list->items[i].active)
			continue;
		add_to(&report->all_findings, &list->items[i]);
		if (!list->items[i].subject.local)
			add_to(&report->fabric_findings, &list->items[i]);
	}
}
