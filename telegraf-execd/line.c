#include "line.h"

#include <string.h>

/* A table, as branches between digits and letters cannot be predicted. */
static bool is_special(unsigned char c)
{
	static const bool special[256] = {
		1,	    1,		1, 1, 1,	 1,	    1,
		1,	    1,		1, 1, 1,	 1,	    1,
		1,	    1,		1, 1, 1,	 1,	    1,
		1,	    1,		1, 1, 1,	 1,	    1,
		1,	    1,		1, 1, [' '] = 1, [','] = 1, ['='] = 1,
		['\\'] = 1, [0x7f] = 1,
	};

	return special[c];
}

/*
 * A tag's value or a field's name. Readers disagree about backslashes there,
 * and one at the end swallows the separator, so they become slashes.
 */
static char *put_name(char *to, const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char c = name[i];

		if (__builtin_expect(is_special(c), 0)) {
			if (c == ' ' || c == ',' || c == '=')
				*to++ = '\\';
			else
				c = c == '\\' ? '/' : '?';
		}
		*to++ = (char)c;
	}
	return to;
}

static char *put_string(char *to, const char *text)
{
	*to++ = '"';
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			*to++ = '\\';
		*to++ = *text;
	}
	*to++ = '"';
	return to;
}

/* These two return NULL if the text might not fit before @end. */

static char *put_tag(char *to, const char *end, const char *key,
		     const char *value)
{
	size_t key_length = strlen(key), length = strlen(value);

	if ((size_t)(end - to) < key_length + 2 * length + 2)
		return NULL;
	*to++ = ',';
	to = mempcpy(to, key, key_length);
	*to++ = '=';
	return put_name(to, value, length);
}

static char *put_field(char *to, const char *end, char separator,
		       const struct ibs_value *value)
{
	const struct ibs_field *field = value->field;
	size_t length = field->name_length, room = 2 * length + IBS_NUMBER_ROOM;

	if (field->type == IBS_TEXT)
		room += 2 * strlen(value->text);
	if ((size_t)(end - to) < room)
		return NULL;
	*to++ = separator;
	/* The stock names are those of files, which may hold anything. */
	if (field->type == IBS_UNSIGNED)
		to = put_name(to, field->name, length);
	else
		to = mempcpy(to, field->name, length);
	*to++ = '=';

	switch (field->type) {
	case IBS_TOTAL:
	case IBS_INTEGER:
		to = ibs_put_signed(to, value->integer);
		*to++ = 'i';
		break;
	case IBS_UNSIGNED:
		to = ibs_put_unsigned(to, value->raw);
		*to++ = 'u';
		break;
	case IBS_REAL:
		return ibs_put_real(to, value->real);
	case IBS_TEXT:
		return put_string(to, value->text);
	}
	return to;
}

size_t ibs_line_format(char *to, size_t size, const struct ibs_record *record)
{
	size_t length = strlen(record->def->name);

	if (size < length + IBS_NUMBER_ROOM)
		return 0;

	const char *end = to + size - IBS_NUMBER_ROOM;
	char *at = mempcpy(to, record->def->name, length);

	for (int tag = 0; at && tag < IBS_TAG_COUNT; tag++)
		if (record->tags[tag])
			at = put_tag(at, end, ibs_tag_defs[tag].name,
				     record->tags[tag]);
	for (unsigned i = 0; at && i < record->count; i++)
		at = put_field(at, end, i ? ',' : ' ', &record->values[i]);
	if (!at)
		return 0;
	*at++ = ' ';
	at = ibs_put_signed(at, record->time_ns);
	*at++ = '\n';
	return (size_t)(at - to);
}
