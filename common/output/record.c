#include "output/record.h"

#include <string.h>

const struct ibs_value *ibs_record_find(const struct ibs_record *record,
					const char *name)
{
	for (unsigned i = 0; i < record->count; i++)
		if (!strcmp(record->values[i].field->name, name))
			return &record->values[i];
	return NULL;
}

void ibs_record_begin(struct ibs_record *record,
		      const struct ibs_record_def *def, int64_t time_ns)
{
	record->def = def;
	record->time_ns = time_ns;
	record->period_ns = 0;
	record->notify = record->notify_only = false;
	record->finding = NULL;
	record->count = 0;
	memset(record->tags, 0, sizeof(record->tags));
}

void ibs_record_tag_number(struct ibs_record *record, enum ibs_tag tag,
			   unsigned number)
{
	char *at = record->tag_text[tag] + IBS_GUID_TEXT_SIZE;

	*--at = '\0';
	do {
		*--at = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	record->tags[tag] = at;
}

void ibs_record_tag_guid(struct ibs_record *record, enum ibs_tag tag,
			 uint64_t guid)
{
	if (ibs_guid_is_known(guid))
		record->tags[tag] = ibs_text_guid(record->tag_text[tag], guid);
}
