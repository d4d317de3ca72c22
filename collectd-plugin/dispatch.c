#include "dispatch.h"

#include "names.h"
#include "notify.h"

unsigned ibs_dispatch_count(const struct ibs_record *record)
{
	if (record->notify_only)
		return 0;
	return record->count + (record->tags[IBS_TAG_PEER_GUID] != NULL);
}

/*
 * Tags and text in full. NULL if there are none: collectd's JSON writers write
 * invalid JSON for empty meta data. Without memory, values are sent bare.
 */
static meta_data_t *describe(const struct ibs_record *record)
{
	meta_data_t *meta = meta_data_create();
	unsigned added = 0;

	for (int tag = 0; meta && tag < IBS_TAG_COUNT; tag++)
		if (record->tags[tag])
			added += !meta_data_add_string(meta,
						       ibs_tag_defs[tag].name,
						       record->tags[tag]);
	for (unsigned i = 0; meta && i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type == IBS_TEXT)
			added += !meta_data_add_string(meta, value->field->name,
						       value->text);
	}
	if (added)
		return meta;
	meta_data_destroy(meta);
	return NULL;
}

static void send_gauge(value_list_t *list, double number)
{
	list->values->gauge = number;
	plugin_dispatch_values(list);
}

/* collectd forgets a series that misses two of its intervals. */
static cdtime_t interval_of(const struct ibs_sender *sender,
			    const struct ibs_record *record, bool rare)
{
	return sender->interval * (rare ? sender->detail_sweeps : 1) +
	       ibs_cdtime(record->period_ns);
}

static void begin_field(value_list_t *list, const struct ibs_sender *sender,
			const struct ibs_record *record,
			const struct ibs_field *field)
{
	list->interval = interval_of(sender, record, field->rare);
	*(char *)mempcpy(list->type_instance, field->name,
			 IBS_MIN(field->name_length, DATA_MAX_NAME_LEN - 1)) =
		'\0';
}

/* Tags that are not part of the identifier, for routes that drop meta data. */
static void send_tags(value_list_t *list, const struct ibs_record *record)
{
	const char *const *tags = record->tags;

	if (tags[IBS_TAG_PEER_GUID]) {
		ibs_name_peer(list->type_instance, record);
		send_gauge(list, 1);
	}
	if (tags[IBS_TAG_LINK_LAYER]) {
		ibs_name_text(list->type_instance, "link_layer",
			      tags[IBS_TAG_LINK_LAYER]);
		send_gauge(list, 1);
	}
	for (int i = 0; tags[IBS_TAG_SEVERITY] && i < IBS_SEVERITY_COUNT; i++) {
		if (strcmp(tags[IBS_TAG_SEVERITY], ibs_severity_name(i)) != 0)
			continue;
		snprintf(list->type_instance, DATA_MAX_NAME_LEN, "severity");
		send_gauge(list, i);
	}
}

static void send_gauges(value_list_t *list, const struct ibs_sender *sender,
			const struct ibs_record *record)
{
	snprintf(list->plugin, DATA_MAX_NAME_LEN, "%s", record->def->name);
	snprintf(list->type, DATA_MAX_NAME_LEN, "gauge");
	list->interval = interval_of(sender, record, false);
	send_tags(list, record);

	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];
		const struct ibs_field *field = value->field;

		begin_field(list, sender, record, field);
		if (field->type == IBS_INTEGER)
			send_gauge(list, (double)value->integer);
		if (field->type == IBS_REAL)
			send_gauge(list, value->real);
		/* Each message differs, and would be a series of its own. */
		if (field->type == IBS_TEXT && !record->tags[IBS_TAG_KIND]) {
			ibs_name_text(list->type_instance, field->name,
				      value->text);
			send_gauge(list, 1);
		}
	}
}

/* Under another plugin name, as write_influxdb_udp cannot mix the types. */
static void send_totals(value_list_t *list, const struct ibs_sender *sender,
			const struct ibs_record *record)
{
	snprintf(list->plugin, DATA_MAX_NAME_LEN, "%s_total",
		 record->def->name);
	snprintf(list->type, DATA_MAX_NAME_LEN, "derive");
	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type != IBS_TOTAL)
			continue;
		begin_field(list, sender, record, value->field);
		list->values->derive = value->integer;
		plugin_dispatch_values(list);
	}
}

static bool is_zero(const struct ibs_record *record, const char *field)
{
	const struct ibs_value *value = ibs_record_find(record, field);

	return value && !value->integer;
}

/*
 * A finding that changes its severity or its peer is cleared and raised in one
 * sweep, under one identifier. Writers keep milliseconds, and the later wins.
 */
static cdtime_t time_of(const struct ibs_record *record)
{
	bool cleared = record->tags[IBS_TAG_KIND] &&
		       (is_zero(record, "active") || is_zero(record, "open"));

	return ibs_cdtime(record->time_ns - (cleared ? 2 * IBS_NS_PER_MS : 0));
}

void ibs_dispatch(const struct ibs_sender *sender,
		  const struct ibs_record *record)
{
	if (record->notify_only) {
		ibs_notify(record, &sender->label);
		return;
	}

	value_t value;
	value_list_t list = {
		.values = &value,
		.values_len = 1,
		.time = time_of(record),
		.meta = sender->meta_data ? describe(record) : NULL,
	};

	ibs_name_host(list.host, record);
	ibs_name_instance(list.plugin_instance, record, &sender->label, true);
	send_gauges(&list, sender, record);
	send_totals(&list, sender, record);
	meta_data_destroy(list.meta);
	if (record->notify)
		ibs_notify(record, &sender->label);
}
