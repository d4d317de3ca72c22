/* Marks the ports that have a finding: summary detail writes only those. */
#ifndef IBS_FINDINGS_FLAGS_H
#define IBS_FINDINGS_FLAGS_H

#include "model/report.h"

/* Zero-initialise. */
struct ibs_flags {
	struct ibs_port_flags fabric, host;
};

/* Works them out from the findings of @report, and lends them to it. */
int ibs_flags_update(struct ibs_flags *flags, struct ibs_report *report);

void ibs_flags_release(struct ibs_flags *flags);

#endif
