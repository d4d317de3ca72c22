/* ib_finding and ib_event. */
#ifndef IBS_FINDING_RECORDS_H
#define IBS_FINDING_RECORDS_H

#include "output/emit.h"

extern const struct ibs_record_def ibs_finding_record, ibs_event_record;

int ibs_walk_findings(struct ibs_walk *walk);

/* One field per severity, and one for the muted. */
extern const struct ibs_field ibs_finding_count_fields[IBS_SEVERITY_COUNT + 1];

#define IBS_FINDING_COUNT_GROUP                                  \
	{                                                        \
		ibs_finding_count_fields, IBS_SEVERITY_COUNT + 1 \
	}

void ibs_record_finding_counts(struct ibs_record *record,
			       const struct ibs_finding_counts *counts);

#endif
