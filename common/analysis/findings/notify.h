/* Chooses the events that wake somebody, at most so many in a minute. */
#ifndef IBS_FINDINGS_NOTIFY_H
#define IBS_FINDINGS_NOTIFY_H

#include "analysis/findings/store.h"

/* Zero-initialise. */
struct ibs_notifier {
	int64_t minute_ns; /* when the counts below began */
	uint32_t notified[IBS_SEVERITY_COUNT], held;
	bool held_told;
};

/* Comes after ibs_store_end(). May add the event notifications_held. */
void ibs_notifier_choose(struct ibs_notifier *self,
			 struct ibs_finding_store *store);

#endif
