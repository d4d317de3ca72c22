/*
 * To those who get notifications, a finding that supersedes another on the same
 * link or node is the same alarm. So a finding that was announced stays open
 * after its end, until the trouble is over under every kind.
 */
#ifndef IBS_FINDINGS_ALARMS_H
#define IBS_FINDINGS_ALARMS_H

#include "analysis/findings/store.h"

/* Whether its severity, or a worse one, was sent for this trouble. */
static inline bool ibs_alarm_covers(const struct ibs_finding *finding)
{
	return finding->alarm.level > finding->severity;
}

/* Tells the active findings what was sent for those that they supersede. */
void ibs_alarms_inherit(struct ibs_finding_store *store,
			const struct ibs_fabric *fabric,
			struct ibs_index *scratch);

/* Notifies the end of those whose trouble is over. */
void ibs_alarms_close(struct ibs_finding_store *store,
		      struct ibs_index *scratch);

#endif
