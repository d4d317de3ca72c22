#include "diary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t number_in(const struct ibs_record *record, enum ibs_tag tag)
{
	return record->tags[tag] ? strtoull(record->tags[tag], NULL, 0) : 0;
}

/* A link goes by its switch port, which is sure even if it is miscabled. */
static unsigned place_in(const struct ibs_record *record)
{
	uint64_t node = number_in(record, IBS_TAG_NODE_GUID);
	uint64_t peer = number_in(record, IBS_TAG_PEER_GUID);

	if (record->tags[IBS_TAG_DEVICE])
		return CARD;
	if (!node)
		return WHOLE_FABRIC;
	if (peer && !is_switch_guid(node) && is_switch_guid(peer))
		return place_of(peer, number_in(record, IBS_TAG_PEER_PORT));
	return place_of(node, number_in(record, IBS_TAG_PORT));
}

static struct series series_of(const struct ibs_record *record)
{
	struct series series = { .place = place_in(record),
				 .guid = number_in(record, IBS_TAG_NODE_GUID) };

	snprintf(series.kind, sizeof(series.kind), "%s",
		 record->tags[IBS_TAG_KIND]);
	while (strcmp(ibs_severity_name(series.severity),
		      record->tags[IBS_TAG_SEVERITY]) != 0)
		series.severity++;
	return series;
}

static bool same_series(const struct series *a, const struct series *b)
{
	return a->place == b->place && a->guid == b->guid &&
	       a->severity == b->severity && !strcmp(a->kind, b->kind);
}

static struct series *find(const struct series_set *set,
			   const struct series *series)
{
	for (uint32_t i = 0; i < set->count; i++)
		if (same_series(&set->items[i], series))
			return &set->items[i];
	return NULL;
}

static struct entry *add(struct diary *diary, enum entry_type type)
{
	struct entry *entry =
		APPEND(diary->entries, diary->count, diary->capacity);

	*entry = (struct entry){ type, diary->now, INFINITY };
	return entry;
}

static void add_record(struct diary *diary, enum entry_type type,
		       const struct ibs_record *record)
{
	struct entry *entry = add(diary, type);

	entry->series = series_of(record);
	snprintf(entry->message, sizeof(entry->message), "%s",
		 ibs_record_find(record, "message")->text);
}

static void note_finding(struct diary *diary, const struct ibs_record *record)
{
	struct series series = series_of(record);

	if (!ibs_record_find(record, "active")->integer)
		return;
	for (uint32_t i = 0; i < diary->active_count; i++) {
		struct entry *entry = &diary->entries[diary->active[i]];

		if (same_series(&entry->series, &series)) {
			entry->until = INFINITY;
			return;
		}
	}
	*APPEND(diary->active, diary->active_count, diary->active_capacity) =
		diary->count;
	add_record(diary, FINDING, record);
}

static void note_change(struct diary *diary, const struct ibs_record *record,
			bool raised)
{
	struct series_set *set = &diary->raised;
	struct series series = series_of(record), *known = find(set, &series);

	if (raised)
		add_record(diary, known ? SECOND_RAISE : EVENT, record);
	if (!raised && known)
		*known = set->items[--set->count];
	else if (raised && !known && !only_happens(series.kind))
		*APPEND(set->items, set->count, set->capacity) = series;
}

static void note_alarm(struct diary *diary, const struct ibs_record *record)
{
	struct series_set *set = &diary->alarms;
	struct series series = series_of(record);

	if (series.severity > IBS_INFO &&
	    ibs_record_find(record, "open")->integer)
		*APPEND(set->items, set->count, set->capacity) = series;
}

static void note_event(struct diary *diary, const struct ibs_record *record)
{
	bool raised = !strcmp(record->tags[IBS_TAG_ACTION], "raised");

	if (!record->notify_only)
		note_change(diary, record, raised);
	if (record->notify && series_of(record).severity > IBS_INFO)
		add_record(diary, raised ? PAGE : ALL_CLEAR, record);
}

/* Fields come in one order, so the search starts after the last one found. */
static unsigned find_total(struct totals *totals, const struct ibs_field *field,
			   unsigned from)
{
	for (unsigned i = from; i < totals->count; i++)
		if (totals->items[i].field == field)
			return i;
	for (unsigned i = 0; i < from; i++)
		if (totals->items[i].field == field)
			return i;
	totals->items[totals->count].field = field;
	totals->items[totals->count].value = 0;
	return totals->count++;
}

static void note_totals(struct diary *diary, const struct ibs_record *record)
{
	uint64_t guid = number_in(record, IBS_TAG_NODE_GUID);
	unsigned port = number_in(record, IBS_TAG_PORT), next = 0;
	unsigned place = guid ? place_of(guid, port) : CARD;
	struct totals *totals = &diary->totals[place][is_leaf_guid(guid)];

	if (totals->guid != guid)
		totals->count = 0;
	totals->guid = guid;
	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type != IBS_TOTAL)
			continue;
		next = find_total(totals, value->field, next);
		if (value->integer < totals->items[next].value) {
			struct entry *entry = add(diary, FALLEN_TOTAL);

			entry->series.place = place;
			snprintf(entry->message, sizeof(entry->message),
				 "%s of %s port %u: %" PRId64 ", was %" PRId64,
				 value->field->name,
				 guid ? record->tags[IBS_TAG_NODE] : CARD_NAME,
				 port, value->integer,
				 totals->items[next].value);
		}
		totals->items[next++].value = value->integer;
	}
}

static int visit(void *context, const struct ibs_record *record)
{
	const char *name = record->def->name;

	if (!strcmp(name, "ib_port") || !strcmp(name, "ib_hca"))
		note_totals(context, record);
	else if (!strcmp(name, "ib_finding"))
		note_finding(context, record);
	else if (!strcmp(name, "ib_event"))
		note_event(context, record);
	else if (!strcmp(name, "ib_alarm"))
		note_alarm(context, record);
	return 0;
}

static void note_odd_alarm(struct diary *diary, struct series series,
			   const char *message)
{
	struct entry *entry = add(diary, ODD_ALARM);

	entry->series = series;
	snprintf(entry->message, sizeof(entry->message), "%s", message);
}

static bool was_paged(const struct diary *diary, uint32_t first,
		      const struct series *series)
{
	for (uint32_t i = first; i < diary->count; i++)
		if (diary->entries[i].type == PAGE &&
		    same_series(&diary->entries[i].series, series))
			return true;
	return false;
}

/* Holds the alarms to the notifications among the entries from @first on. */
static void compare_alarms(struct diary *diary, uint32_t first)
{
	for (uint32_t i = 0; i < diary->alarms.count; i++) {
		const struct series *series = &diary->alarms.items[i];

		if (!find(&diary->earlier_alarms, series) &&
		    !was_paged(diary, first, series))
			note_odd_alarm(diary, *series, "opens without a page");
	}
	for (uint32_t i = first; i < diary->count; i++) {
		enum entry_type type = diary->entries[i].type;
		struct series series = diary->entries[i].series;
		bool open = find(&diary->alarms, &series);

		if (type == PAGE && !open && !only_happens(series.kind))
			note_odd_alarm(diary, series,
				       "is not open at its page");
		if (type == ALL_CLEAR && open &&
		    !was_paged(diary, first, &series))
			note_odd_alarm(diary, series, "outlasts its all-clear");
	}
}

void diary_add_sweep(struct diary *diary, const struct ibs *ibs, double time)
{
	struct series_set unused = diary->earlier_alarms;
	uint32_t kept = 0, first = diary->count;

	diary->earlier_alarms = diary->alarms;
	diary->alarms = unused;
	diary->alarms.count = 0;
	diary->now = time;
	diary->sweeps++;
	for (uint32_t i = 0; i < diary->active_count; i++)
		diary->entries[diary->active[i]].until = time;
	ibs_walk(ibs, visit, diary);
	compare_alarms(diary, first);
	for (uint32_t i = 0; i < diary->active_count; i++)
		if (diary->entries[diary->active[i]].until > time)
			diary->active[kept++] = diary->active[i];
	diary->active_count = kept;
}

void diary_forget_totals(struct diary *diary)
{
	memset(diary->totals, 0, sizeof(diary->totals));
}

void diary_release(struct diary *diary)
{
	free(diary->entries);
	free(diary->active);
	free(diary->raised.items);
	free(diary->alarms.items);
	free(diary->earlier_alarms.items);
}

bool only_happens(const char *kind)
{
	return !ibs_kind_has_state(ibs_kind_parse(kind, strlen(kind)));
}
