#include "output/prometheus/labels.h"

#include <stdio.h>
#include <string.h>

#include "base/index.h"
#include "model/finding.h"
#include "model/graph.h"
#include "output/table.h"

static void add(struct ibs_labels *labels, const char *name, const char *value)
{
	char *to = labels->text + labels->length;

	if (strlen(name) + 2 * strlen(value) + sizeof(",=\"\"") >
	    sizeof(labels->text) - labels->length)
		return;
	if (labels->length)
		*to++ = ',';
	to = stpcpy(stpcpy(to, name), "=\"");
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			*to++ = '\\';
		*to++ = *value;
	}
	*to++ = '"';
	labels->length = (uint32_t)(to - labels->text);
}

/*
 * An alarm keeps the kind and end under which its collector first met it. Two
 * collectors may have met one bad cable in two ways, but agree on this.
 */
static void add_fault(struct ibs_labels *labels,
		      const struct ibs_finding *finding)
{
	const struct ibs_subject *subject = &finding->subject;
	bool of_cable = ibs_kind_is_of_cable(finding->kind);
	const struct ibs_place *at = of_cable && !ibs_subject_leads(subject) ?
					     &subject->peer :
					     &subject->place;
	char guid[IBS_GUID_TEXT_SIZE], text[IBS_NAME_SIZE + 64];

	/* Many hosts probe one peer. */
	if (ibs_kind_is_of_latency(finding->kind) && subject->peer.name[0])
		at = &subject->peer;

	const char *node = at->guid ? ibs_text_guid(guid, at->guid) : at->name;
	int length = snprintf(text, sizeof(text), "%s%s%s",
			      of_cable ? "link" : ibs_kind_name(finding->kind),
			      *node ? "@" : "",
			      ibs_guid_is_known(at->guid) ? node : at->name);

	if (at->port)
		snprintf(text + length, sizeof(text) - length, ":%u", at->port);
	add(labels, "fault", text);
}

void ibs_labels_of(struct ibs_labels *labels, const struct ibs_record *record)
{
	labels->length = 0;
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (record->tags[tag])
			add(labels, ibs_tag_defs[tag].name, record->tags[tag]);
	labels->tags_length = labels->length;
	for (unsigned i = 0; i < record->count; i++)
		if (record->values[i].field->type == IBS_TEXT)
			add(labels, record->values[i].field->name,
			    record->values[i].text);
	if (record->def == &ibs_alarm_record && record->finding)
		add_fault(labels, record->finding);
}

/* Those that say what a record is about, and not what that is like. */
static uint32_t subject_tags(const struct ibs_record *record)
{
	if (record->tags[IBS_TAG_NODE_GUID] && !record->tags[IBS_TAG_KIND])
		return IBS_BIT(IBS_TAG_NODE_GUID) | IBS_BIT(IBS_TAG_PORT);
	return ~(uint32_t)IBS_BIT(IBS_TAG_LINK_LAYER);
}

uint64_t ibs_subject_key(const struct ibs_record *record)
{
	const char *const *tags = record->tags;
	uint32_t telling = subject_tags(record);
	uint64_t key = 0;

	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (tags[tag] && telling & IBS_BIT(tag))
			key = ibs_index_key(ibs_index_key(key, tag + 1U),
					    ibs_text_hash(tags[tag]));
	return key;
}

uint64_t ibs_wording_key(const struct ibs_record *record)
{
	uint64_t key = 0;

	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type != IBS_TEXT)
			continue;

		const char *blind = strcmp(value->field->name, "message") ?
					    "" :
					    "0123456789.,";

		key = ibs_index_key(key, ibs_text_hash(value->field->name));
		for (const char *at = value->text; *at; at++)
			if (!strchr(blind, *at))
				key = ibs_index_key(key, (unsigned char)*at);
	}
	return key;
}
