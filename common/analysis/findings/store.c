#include "analysis/findings/store.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define SUPERSEDED "Superseded: "
#define CLEARED "Cleared: "

static uint64_t key_of(enum ibs_kind kind, struct ibs_finding_id id)
{
	return ibs_index_key(id.owner, (uint64_t)kind << 32 | id.port);
}

static struct ibs_finding *find(const struct ibs_finding_store *store,
				uint64_t key)
{
	uint32_t index = ibs_index_get(&store->by_key, key);

	return index == IBS_NONE || !store->items[index].active ?
		       NULL :
		       &store->items[index];
}

/* One that has ended, but whose alarm is open, still hears the rules. */
static uint64_t ended_key_of(enum ibs_kind kind, struct ibs_finding_id id)
{
	return ~key_of(kind, id);
}

/* The active were all in the index before, so they cannot fail to fit. */
static void index_again(struct ibs_finding_store *store)
{
	ibs_index_clear(&store->by_key);
	memset(store->ended_count, 0, sizeof(store->ended_count));
	for (uint32_t i = 0; i < store->count; i++)
		if (store->items[i].active)
			ibs_index_put(&store->by_key,
				      key_of(store->items[i].kind,
					     store->items[i].id),
				      i);
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];

		if (finding->active || !finding->alarm.level)
			continue;
		store->ended_count[finding->kind]++;
		if (ibs_index_put(&store->by_key,
				  ended_key_of(finding->kind, finding->id), i))
			store->out_of_memory = true;
	}
}

/* Drops what has had its last sweep. */
void ibs_store_begin(struct ibs_finding_store *store,
		     const struct ibs_facts *facts)
{
	uint32_t kept = 0;

	store->now_ns = facts->now_ns;
	store->epoch_offset_ns = facts->epoch_offset_ns;
	store->out_of_memory = false;
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (!ibs_finding_lasts(finding)) {
			store->reordered = true;
			continue;
		}
		finding->changed = finding->notify = false;
		finding->muted &= !finding->excused;
		finding->excused = false;
		finding->withdrawn = 0;
		finding->verdict = IBS_IS_FALSE;
		if (kept++ != i)
			store->items[kept - 1] = *finding;
	}
	store->count = kept;
	if (store->reordered)
		index_again(store);
	store->reordered = false;
}

static void put_in_front(struct ibs_finding *finding, const char *word,
			 size_t skip)
{
	char message[sizeof(finding->message) + sizeof(SUPERSEDED)];

	snprintf(message, sizeof(message), "%s%s", word,
		 finding->message + skip);
	ibs_text_clean(finding->message, sizeof(finding->message), message,
		       sizeof(message));
}

void ibs_store_word_as_cleared(struct ibs_finding *finding)
{
	if (!strncmp(finding->message, SUPERSEDED, strlen(SUPERSEDED)))
		put_in_front(finding, CLEARED, strlen(SUPERSEDED));
}

/* A finding that another replaces must not read as good news. */
static void clear(struct ibs_finding_store *store, struct ibs_finding *finding,
		  bool superseded)
{
	put_in_front(finding, superseded ? SUPERSEDED : CLEARED, 0);
	finding->verdict = superseded ? IBS_IS_SUPERSEDED : IBS_IS_FALSE;
	finding->active = false;
	finding->changed = finding->reported;
	store->active_count[finding->kind]--;
	store->reordered = true;
}

static struct ibs_finding *append(struct ibs_finding_store *store,
				  const struct ibs_claim *claim)
{
	uint64_t key = key_of(claim->kind, claim->id);
	bool has_state = ibs_kind_has_state(claim->kind);

	if (ibs_array_reserve(store->items, store->capacity,
			      store->count + 1) ||
	    (has_state && ibs_index_put(&store->by_key, key, store->count))) {
		store->out_of_memory = true;
		return NULL;
	}

	struct ibs_finding *finding = &store->items[store->count++];

	*finding = (struct ibs_finding){ .kind = claim->kind,
					 .severity = claim->severity,
					 .subject = claim->subject,
					 .active = has_state,
					 .changed = true,
					 .id = claim->id,
					 .since_s = (store->now_ns +
						     store->epoch_offset_ns) /
						    IBS_NS_PER_S,
					 .raised_ns = store->now_ns };
	finding->muted = ibs_muted(&store->mutes, finding);
	store->active_count[claim->kind] += has_state;
	store->reordered = true;
	return finding;
}

int ibs_store_restore(struct ibs_finding_store *store,
		      const struct ibs_finding *saved)
{
	uint64_t key = key_of(saved->kind, saved->id);
	bool active = saved->active && ibs_kind_has_state(saved->kind);

	if (active && find(store, key))
		return -EEXIST;
	if (ibs_array_reserve(store->items, store->capacity,
			      store->count + 1) ||
	    (active && ibs_index_put(&store->by_key, key, store->count)))
		return -ENOMEM;

	struct ibs_finding *finding = &store->items[store->count++];

	store->mutes.changed = true;
	*finding = *saved;
	finding->active = active;
	finding->changed = finding->notify = false;
	store->active_count[saved->kind] += active;
	store->reordered = true;
	return 0;
}

/* Its alarm closes in the next sweep, and covers no fault of another card. */
static void leave_only_all_clear(struct ibs_finding *finding)
{
	if (finding->active)
		put_in_front(finding, CLEARED, 0);
	finding->active = false;
	finding->alarm = (struct ibs_alarm){ .close_ns = finding->raised_ns,
					     .sent = finding->alarm.sent,
					     .announced = true };
}

void ibs_store_drop(struct ibs_finding_store *store, bool local)
{
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (finding->subject.local != local ||
		    finding->kind == IBS_COLLECTOR_BLIND)
			continue;
		store->active_count[finding->kind] -= finding->active;
		if (local && finding->alarm.announced)
			leave_only_all_clear(finding);
		else
			*finding =
				(struct ibs_finding){ .kind = finding->kind };
		store->reordered = true;
	}
}

bool ibs_same_place(const struct ibs_place *a, const struct ibs_place *b)
{
	return a->guid == b->guid && a->port == b->port &&
	       !strcmp(a->name, b->name);
}

/* A link keeps the end that it was first reported at. */
static bool same_subject(const struct ibs_subject *a,
			 const struct ibs_subject *b)
{
	return (ibs_same_place(&a->place, &b->place) &&
		ibs_same_place(&a->peer, &b->peer)) ||
	       (ibs_same_place(&a->place, &b->peer) &&
		ibs_same_place(&a->peer, &b->place));
}

static bool hold_is_over(const struct ibs_finding_store *store,
			 int64_t since_ns)
{
	return store->now_ns - since_ns >= ibs_ns(store->options->hold_s);
}

/* Tags identify a series, so a finding whose tags change is a new one. */
static bool is_superseded(const struct ibs_finding_store *store,
			  const struct ibs_finding *finding,
			  const struct ibs_claim *claim)
{
	return !same_subject(&finding->subject, &claim->subject) ||
	       claim->severity > finding->severity ||
	       (claim->severity < finding->severity &&
		hold_is_over(store, finding->severe_ns));
}

/* It is the same trouble, and so has lasted for as long. */
static struct ibs_finding *replace(struct ibs_finding_store *store,
				   struct ibs_finding *old,
				   const struct ibs_claim *claim)
{
	struct ibs_claim next = *claim;
	bool same = same_subject(&old->subject, &claim->subject);
	int64_t since_s = old->since_s, raised_ns = old->raised_ns;

	clear(store, old, true);
	if (same)
		next.subject = old->subject;

	struct ibs_finding *finding = append(store, &next);

	if (finding) {
		finding->since_s = since_s;
		finding->raised_ns = raised_ns;
	}
	return finding;
}

void ibs_store_raise(struct ibs_finding_store *store,
		     const struct ibs_claim *claim, const char *format, ...)
{
	struct ibs_finding *finding =
		find(store, key_of(claim->kind, claim->id));
	char message[2 * IBS_MESSAGE_SIZE];
	struct ibs_claim filed;
	va_list args;

	if (finding && finding->verdict == IBS_IS_TRUE)
		return;
	if (claim->whole.all_planes) {
		filed = *claim;
		filed.subject = claim->whole;
		claim = &filed;
	}
	if (!finding)
		finding = append(store, claim);
	else if (is_superseded(store, finding, claim))
		finding = replace(store, finding, claim);
	if (!finding)
		return;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	ibs_text_clean(finding->message, sizeof(finding->message), message,
		       sizeof(message));
	finding->value = claim->value;
	finding->subject.all_planes = claim->subject.all_planes;
	finding->verdict = IBS_IS_TRUE;
	finding->true_ns = store->now_ns;
	if (claim->severity == finding->severity)
		finding->severe_ns = store->now_ns;
}

static void set_verdict(struct ibs_finding_store *store, enum ibs_kind kind,
			struct ibs_finding_id id, enum ibs_verdict verdict)
{
	struct ibs_finding *finding = store->active_count[kind] ?
					      find(store, key_of(kind, id)) :
					      NULL;

	if (finding && finding->verdict < verdict)
		finding->verdict = verdict;
	if (!store->ended_count[kind])
		return;

	uint32_t index = ibs_index_get(&store->by_key, ended_key_of(kind, id));

	if (index != IBS_NONE && store->items[index].verdict < verdict)
		store->items[index].verdict = verdict;
}

static void set_group_verdict(struct ibs_finding_store *store,
			      enum ibs_kind_group group,
			      struct ibs_finding_id id,
			      enum ibs_verdict verdict)
{
	for (int kind = 0; kind < IBS_KIND_COUNT; kind++)
		if (ibs_kind_defs[kind].group == group)
			set_verdict(store, kind, id, verdict);
}

bool ibs_store_is_active(const struct ibs_finding_store *store,
			 enum ibs_kind kind, struct ibs_finding_id id)
{
	return find(store, key_of(kind, id));
}

bool ibs_store_is_muted(const struct ibs_finding_store *store,
			enum ibs_kind kind, struct ibs_finding_id id)
{
	const struct ibs_finding *finding = find(store, key_of(kind, id));

	return finding && finding->muted;
}

bool ibs_store_warns(const struct ibs_finding_store *store, enum ibs_kind kind,
		     struct ibs_finding_id id)
{
	const struct ibs_finding *finding = find(store, key_of(kind, id));

	return finding && !finding->muted && finding->severity > IBS_INFO;
}

void ibs_store_mark_unknown(struct ibs_finding_store *store, enum ibs_kind kind,
			    struct ibs_finding_id id)
{
	set_verdict(store, kind, id, IBS_IS_UNKNOWN);
}

void ibs_store_mark_group_unknown(struct ibs_finding_store *store,
				  enum ibs_kind_group group,
				  struct ibs_finding_id id)
{
	set_group_verdict(store, group, id, IBS_IS_UNKNOWN);
}

void ibs_store_supersede(struct ibs_finding_store *store, enum ibs_kind kind,
			 struct ibs_finding_id id)
{
	set_verdict(store, kind, id, IBS_IS_SUPERSEDED);
}

void ibs_store_supersede_group(struct ibs_finding_store *store,
			       enum ibs_kind_group group,
			       struct ibs_finding_id id)
{
	set_group_verdict(store, group, id, IBS_IS_SUPERSEDED);
}

void ibs_store_withdraw(struct ibs_finding_store *store, enum ibs_kind kind,
			struct ibs_finding_id id)
{
	if (store->active_count[kind] && ibs_store_is_active(store, kind, id))
		ibs_store_supersede(store, kind, id);
}

void ibs_store_withdraw_group(struct ibs_finding_store *store,
			      enum ibs_kind_group group,
			      struct ibs_finding_id id)
{
	for (int kind = 0; kind < IBS_KIND_COUNT; kind++)
		if (ibs_kind_defs[kind].group == group)
			ibs_store_withdraw(store, kind, id);
}

void ibs_store_mark_source_unknown(struct ibs_finding_store *store, bool local)
{
	for (uint32_t i = 0; i < store->count; i++)
		if (store->items[i].subject.local == local &&
		    store->items[i].verdict == IBS_IS_FALSE)
			store->items[i].verdict = IBS_IS_UNKNOWN;
}

static int compare(const void *left, const void *right)
{
	const struct ibs_finding *a = left, *b = right;

	if (ibs_finding_cleared(a) != ibs_finding_cleared(b))
		return ibs_finding_cleared(b) - ibs_finding_cleared(a);
	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;

	int order = strverscmp(a->subject.place.name, b->subject.place.name);

	return order ? order :
		       (int)a->subject.place.port - (int)b->subject.place.port;
}

void ibs_store_end(struct ibs_finding_store *store)
{
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (finding->verdict != IBS_IS_UNKNOWN)
			finding->unknown_ns = 0;
		else if (!finding->unknown_ns)
			finding->unknown_ns = store->now_ns;
		if (finding->active &&
		    (finding->verdict == IBS_IS_SUPERSEDED ||
		     (finding->verdict == IBS_IS_FALSE &&
		      hold_is_over(store, finding->true_ns))))
			clear(store, finding,
			      finding->verdict == IBS_IS_SUPERSEDED);
	}
	if (store->reordered)
		qsort(store->items, store->count, sizeof(*store->items),
		      compare);
}

void ibs_store_publish(const struct ibs_finding_store *store,
		       struct ibs_report *report)
{

	report->findings =
		(struct ibs_finding_list){ store->items, store->count };
	report->all_findings = report->fabric_findings =
		(struct ibs_finding_counts){ 0 };
	for (uint32_t i = 0; i < store->count; i++) {
		if (!store->items[i].active)
			continue;
		ibs_finding_counts_add(&report->all_findings, &store->items[i]);
		if (!store->items[i].subject.local)
			ibs_finding_counts_add(&report->fabric_findings,
					       &store->items[i]);
	}
}

void ibs_store_release(struct ibs_finding_store *store)
{
	ibs_mutes_release(&store->mutes);
	free(store->items);
	ibs_index_release(&store->by_key);
}
