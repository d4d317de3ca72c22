#include "json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../console.h"

static void begin_value(struct ibs_json *json, const char *key)
{
	if (json->comma)
		fputs(", ", stdout);
	if (key)
		printf("\"%s\": ", key);
	json->comma = true;
}

void ibs_json_open(struct ibs_json *json, const char *key, char bracket)
{
	begin_value(json, key);
	putchar(bracket);
	json->depth++;
	json->comma = false;
}

void ibs_json_close(struct ibs_json *json, char bracket)
{
	putchar(bracket);
	json->comma = --json->depth > 0;
	if (!json->depth)
		putchar('\n');
}

void ibs_write_escaped(FILE *to, const char *text, size_t length)
{
	char *clean = ibs_must_allocate(length + 1, 1);
	const char *end = text + length;

	/* Word by word, as cleaning would drop blanks at either end. */
	while (text < end) {
		const char *blank = memchr(text, ' ', (size_t)(end - text));
		size_t word = (size_t)((blank ? blank : end) - text);

		ibs_text_clean(clean, length + 1, text, word);
		for (const char *at = clean; *at; at++) {
			if (*at == '"' || *at == '\\')
				fputc('\\', to);
			fputc(*at, to);
		}
		if (blank)
			fputc(' ', to);
		text += word + (blank != NULL);
	}
	free(clean);
}

/* Of the characters in @breaks, each becomes a line break. */
static void put_string(struct ibs_json *json, const char *key, const char *text,
		       const char *breaks)
{
	if (!text || !*text)
		return;
	begin_value(json, key);
	putchar('"');
	while (*text) {
		size_t length = strcspn(text, breaks);

		ibs_write_escaped(stdout, text, length);
		text += length;
		if (*text) {
			fputs("\\u000a", stdout);
			text++;
		}
	}
	putchar('"');
}

void ibs_json_text(struct ibs_json *json, const char *key, const char *text)
{
	put_string(json, key, text, "");
}

void ibs_json_lines(struct ibs_json *json, const char *key, const char *text)
{
	put_string(json, key, text, "\n");
}

void ibs_json_real(struct ibs_json *json, const char *key, double value)
{
	if (!isfinite(value))
		return;
	begin_value(json, key);
	printf("%.15g", value);
}

void ibs_json_integer(struct ibs_json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	printf("%" PRId64, value);
}

void ibs_json_guid(struct ibs_json *json, const char *key, uint64_t guid)
{
	char text[IBS_GUID_TEXT_SIZE];

	if (ibs_guid_is_known(guid))
		ibs_json_text(json, key, ibs_text_guid(text, guid));
}

void ibs_json_record(struct ibs_json *json, const struct ibs_record *record)
{
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++) {
		const char *key = ibs_tag_defs[tag].name;
		const char *text = record->tags[tag];

		if (text && (tag == IBS_TAG_PORT || tag == IBS_TAG_PEER_PORT ||
			     tag == IBS_TAG_TIER))
			ibs_json_integer(json, key, strtol(text, NULL, 10));
		else
			ibs_json_text(json, key, text);
	}
	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];
		const char *key = value->field->name;

		if (value->field->type == IBS_REAL)
			ibs_json_real(json, key, value->real);
		else if (value->field->type == IBS_TEXT)
			ibs_json_text(json, key, value->text);
		else
			ibs_json_integer(json, key, value->integer);
	}
}
