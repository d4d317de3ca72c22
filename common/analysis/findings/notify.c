#include "analysis/findings/notify.h"

#include <string.h>

#define MINUTE_NS (60 * IBS_NS_PER_S)

/* Lesser findings do not use up the notifications of worse ones. */
static bool may_notify(struct ibs_notifier *self,
		       const struct ibs_options *options,
		       enum ibs_severity severity)
{
	uint32_t used = 0;

	for (int i = severity; i < IBS_SEVERITY_COUNT; i++)
		used += self->notified[i];
	if (used >= (uint32_t)options->max_notifications)
		return false;
	self->notified[severity]++;
	return true;
}

void ibs_notifier_choose(struct ibs_notifier *self,
			 struct ibs_finding_store *store)
{
	if (store->now_ns - self->minute_ns >= MINUTE_NS) {
		memset(self->notified, 0, sizeof(self->notified));
		self->held_told = false;
	}
	if (!self->held_told &&
	    !(self->notified[IBS_INFO] | self->notified[IBS_WARNING] |
	      self->notified[IBS_CRITICAL]))
		self->minute_ns = store->now_ns;
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (!finding->changed || finding->muted ||
		    ibs_finding_cleared(finding))
			continue;
		finding->notify =
			may_notify(self, store->options, finding->severity);
		finding->alarm.announced |= finding->notify;
		self->held += !finding->notify;
	}
	if (!self->held || self->held_told)
		return;

	struct ibs_claim claim = {
		.kind = IBS_NOTIFICATIONS_HELD,
		.severity = IBS_WARNING,
		.subject.local = store->options->source == IBS_SOURCE_HOST,
		.value = self->held,
	};
	uint32_t count = store->count;

	ibs_store_raise(
		store, &claim,
		"%u more finding%s had no notification, to keep a storm "
		"down: see them all in ib_finding or with ibsweep check.",
		self->held, ibs_plural(self->held));
	if (store->count > count) {
		store->items[count].notify = true;
		self->held = 0;
		self->held_told = true;
	}
}
