#include "line.h"

#include <string.h>

/* More than any number takes, with its sign, suffix and separator. */
#define NUMBER_ROOM 32
#define REAL_DIGITS 10

static const uint64_t tens[] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

/*
 * Numbers are most of a sweep's output, and snprintf() is too slow for them.
 * Writes exactly @count digits, with leading zeros.
 */
static char *put_digits(char *to, uint64_t number, int count)
{
	static const char pairs[] = "00010203040506070809101112131415161718192"
				    "02122232425262728293031323334353637383940"
				    "41424344454647484950515253545556575859606"
				    "16263646566676869707172737475767778798081"
				    "828384858687888990919293949596979899";
	char *at = to + count;

	for (; at - to >= 2; number /= 100) {
		at -= 2;
		memcpy(at, pairs + number % 100 * 2, 2);
	}
	if (at > to)
		*to = (char)('0' + number % 10);
	return to + count;
}

static inline char *put_unsigned(char *to, uint64_t number)
{
	if (number < 10) {
		*to = (char)('0' + number);
		return to + 1;
	}

	/* 1233 / 4096 is just below log10(2). */
	int count = (64 - __builtin_clzll(number)) * 1233 >> 12;

	return put_digits(to, number, count + (number >= tens[count]));
}

static inline char *put_signed(char *to, int64_t number)
{
	if (number >= 0)
		return put_unsigned(to, (uint64_t)number);
	*to = '-';
	return put_unsigned(to + 1, -(uint64_t)number);
}

/* @digits / 10^@places, with no zeros at the end. */
static char *put_fraction(char *to, uint64_t digits, int places)
{
	for (; places && digits % 10 == 0; places--)
		digits /= 10;
	to = put_unsigned(to, digits / tens[places]);
	if (!places)
		return to;
	*to = '.';
	return put_digits(to + 1, digits % tens[places], places);
}

static char *put_scientific(char *to, double number)
{
	int exponent = 0;

	for (; number >= 1e8; exponent += 8)
		number /= 1e8;
	for (; number < 1; exponent -= 8)
		number *= 1e8;
	for (; number >= 10; exponent++)
		number /= 10;

	double digits = number * (double)tens[REAL_DIGITS - 1];

	/* Rounding the largest double up would put it out of range. */
	to = put_fraction(to, (uint64_t)(digits + (exponent < 308 ? 0.5 : 0)),
			  REAL_DIGITS - 1);
	*to = 'e';
	return put_signed(to + 1, exponent);
}

/* Whole numbers below 2^52 are exact; others have REAL_DIGITS at least. */
static char *put_real(char *to, double number)
{
	if (number == 0)
		return put_unsigned(to, 0);
	if (number < 0) {
		*to++ = '-';
		number = -number;
	}
	if (number < 1e-5 || number >= 0x1p52)
		return put_scientific(to, number);

	int places = 0;

	while (number * (double)tens[places] < (double)tens[REAL_DIGITS - 1])
		places++;
	return put_fraction(to, (uint64_t)(number * (double)tens[places] + 0.5),
			    places);
}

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
	size_t length = field->name_length, room = 2 * length + NUMBER_ROOM;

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
		to = put_signed(to, value->integer);
		*to++ = 'i';
		break;
	case IBS_UNSIGNED:
		to = put_unsigned(to, value->raw);
		*to++ = 'u';
		break;
	case IBS_REAL:
		return put_real(to, value->real);
	case IBS_TEXT:
		return put_string(to, value->text);
	}
	return to;
}

size_t ibs_line_format(char *to, size_t size, const struct ibs_record *record)
{
	size_t length = strlen(record->def->name);

	if (size < length + NUMBER_ROOM)
		return 0;

	const char *end = to + size - NUMBER_ROOM;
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
	at = put_signed(at, record->time_ns);
	*at++ = '\n';
	return (size_t)(at - to);
}
