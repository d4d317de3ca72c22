/* Chooses the events that are written, and what wakes somebody. */
#ifndef IBS_FINDINGS_NOTIFY_H
#define IBS_FINDINGS_NOTIFY_H

#include "analysis/findings/waves.h"

/* Zero-initialise. What must outlive a restart is in the findings. */
struct ibs_notifier {
	int64_t minute_ns; /* when the counts below began */
	uint32_t notified[IBS_SEVERITY_COUNT], held;
	bool held_told;
	struct ibs_waves waves;
	struct ibs_index scratch;
};

/*
 * Comes after ibs_store_end() and the mutes. May add the events hosts_down and
 * notifications_held. @fabric may be NULL.
 */
void ibs_notifier_choose(struct ibs_notifier *self,
			 struct ibs_finding_store *store,
			 const struct ibs_fabric *fabric);

void ibs_notifier_release(struct ibs_notifier *self);

#endif
