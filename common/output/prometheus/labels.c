#include "output/prometheus/labels.h"

#include <string.h>

#include "base/index.h"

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
}

uint64_t ibs_subject_key(const struct ibs_record *record)
{
	const char *const *tags = record->tags;
	bool by_guid = tags[IBS_TAG_NODE_GUID] && !tags[IBS_TAG_KIND];
	uint64_t key = 0;

	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (tags[tag] && (!by_guid || tag == IBS_TAG_NODE_GUID ||
				  tag == IBS_TAG_PORT))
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
