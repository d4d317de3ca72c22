#include "analysis/findings/notify.h"

#include <string.h>

#include "analysis/findings/alarms.h"

#define MINUTE_NS (60 * IBS_NS_PER_S)

/* An event that the limit has held back for this long is no news. */
#define STALE_NS (60 * MINUTE_NS)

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

static void count_minutes(struct ibs_notifier *self, int64_t now_ns)
{
	if (now_ns - self->minute_ns >= MINUTE_NS) {
		memset(self->notified, 0, sizeof(self->notified));
		self->held_told = false;
	}
	if (!self->held_told &&
	    !(self->notified[IBS_INFO] | self->notified[IBS_WARNING] |
	      self->notified[IBS_CRITICAL]))
		self->minute_ns = now_ns;
}

/* A finding is reported as raised once, as soon as it is not muted. */
static void report(struct ibs_finding *finding)
{
	if (ibs_finding_cleared(finding)) {
		finding->alarm.held = false;
		return;
	}
	finding->changed = !finding->muted && !finding->reported;
	finding->reported |= finding->changed;
}

/* Of a series of changes, only the latest is worth sending late. */
static void drop_old_events(struct ibs_finding_store *store,
			    struct ibs_index *latest)
{
	ibs_index_clear(latest);
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *event = &store->items[i];

		if (event->changed && !ibs_kind_has_state(event->kind) &&
		    ibs_index_put(latest,
				  ibs_index_key(event->id.owner, event->kind),
				  i))
			store->out_of_memory = true;
	}
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *event = &store->items[i];

		if (!ibs_kind_has_state(event->kind) &&
		    (!store->options->max_notifications ||
		     store->now_ns - event->raised_ns >= STALE_NS ||
		     ibs_index_get(latest, ibs_index_key(event->id.owner,
							 event->kind)) !=
			     IBS_NONE))
			event->alarm.held = false;
	}
}

static bool is_news(const struct ibs_finding *finding)
{
	if (!ibs_kind_has_state(finding->kind))
		return finding->changed || finding->alarm.held;
	return finding->active && !finding->muted &&
	       !ibs_alarm_covers(finding) && !ibs_wave_silences(finding);
}

static void announce(struct ibs_finding *finding)
{
	finding->notify = true;
	finding->alarm.held = false;
	if (!finding->active)
		return;
	finding->alarm.announced = true;
	finding->alarm.level = (uint8_t)(finding->severity + 1);
	if (finding->alarm.sent != finding->alarm.level)
		finding->withdrawn = finding->alarm.sent;
	finding->alarm.sent = finding->alarm.level;
}

/* Worst first. Returns how many more the limit holds back. */
static uint32_t announce_news(struct ibs_notifier *self,
			      struct ibs_finding_store *store)
{
	uint32_t held = 0;

	for (int severity = IBS_SEVERITY_COUNT; severity--;) {
		for (uint32_t i = 0; i < store->count; i++) {
			struct ibs_finding *finding = &store->items[i];

			if ((int)finding->severity != severity ||
			    !is_news(finding))
				continue;
			if (may_notify(self, store->options, severity)) {
				announce(finding);
			} else if (!finding->alarm.held) {
				finding->alarm.held = true;
				held++;
			}
		}
	}
	return held;
}

static bool holds_any(const struct ibs_finding_store *store)
{
	for (uint32_t i = 0; i < store->count; i++)
		if (store->items[i].alarm.held)
			return true;
	return false;
}

static void tell_held(struct ibs_notifier *self,
		      struct ibs_finding_store *store)
{
	bool sends = store->options->max_notifications;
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
	if (store->count == count)
		return;
	report(&store->items[count]);
	store->items[count].notify = sends && store->items[count].changed;
	self->held = 0;
	self->held_told = true;
}

void ibs_notifier_choose(struct ibs_notifier *self,
			 struct ibs_finding_store *store,
			 const struct ibs_fabric *fabric)
{
	count_minutes(self, store->now_ns);
	ibs_alarms_inherit(store, fabric, &self->scratch);
	ibs_waves_follow(&self->waves, store, fabric, &self->scratch);
	for (uint32_t i = 0; i < store->count; i++)
		report(&store->items[i]);
	drop_old_events(store, &self->scratch);

	self->held += announce_news(self, store);
	ibs_alarms_close(store, &self->scratch);
	if (self->held && !holds_any(store))
		self->held = 0;
	if (self->held && !self->held_told)
		tell_held(self, store);
}

void ibs_notifier_release(struct ibs_notifier *self)
{
	ibs_waves_release(&self->waves);
	ibs_index_release(&self->scratch);
}
