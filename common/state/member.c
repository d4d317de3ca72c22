#include "state/member.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Any more would overflow in the sums that rules make. */
#define LARGEST_SIGNED (INT64_MAX / 16)

static void save_number(struct ibs_state_writer *writer,
			const struct ibs_member *member, const void *from)
{
	ibs_state_add_number(writer,
			     member->size == 1 ? *(const uint8_t *)from :
			     member->size == 2 ? *(const uint16_t *)from :
			     member->size == 4 ? *(const uint32_t *)from :
						 *(const uint64_t *)from);
}

static const char *restore_number(struct ibs_state_reader *reader,
				  const struct ibs_member *member, void *to,
				  const char *at)
{
	uint64_t number = ibs_state_take_number(
		reader, &at,
		member->detail ? member->detail :
				 UINT64_MAX >> (64 - 8 * member->size));

	if (member->size == 1)
		*(uint8_t *)to = (uint8_t)number;
	else if (member->size == 2)
		*(uint16_t *)to = (uint16_t)number;
	else if (member->size == 4)
		*(uint32_t *)to = (uint32_t)number;
	else
		*(uint64_t *)to = number;
	return at;
}

const struct ibs_codec ibs_number_codec = { save_number, restore_number };

static void save_signed(struct ibs_state_writer *writer,
			const struct ibs_member *member, const void *from)
{
	int64_t number = *(const int64_t *)from;
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;

	(void)member;
	if (number < 0)
		ibs_state_add_char(writer, '-');
	ibs_state_add_number(writer, IBS_MIN(size, LARGEST_SIGNED));
}

static const char *restore_signed(struct ibs_state_reader *reader,
				  const struct ibs_member *member, void *to,
				  const char *at)
{
	int sign = ibs_state_take_char(&at, '-') ? -1 : 1;

	(void)member;
	*(int64_t *)to = sign * (int64_t)ibs_state_take_number(reader, &at,
							       LARGEST_SIGNED);
	return at;
}

const struct ibs_codec ibs_signed_codec = { save_signed, restore_signed };

static void save_guid(struct ibs_state_writer *writer,
		      const struct ibs_member *member, const void *from)
{
	char text[IBS_GUID_TEXT_SIZE];

	(void)member;
	ibs_state_add_text(writer,
			   ibs_text_guid(text, *(const uint64_t *)from));
}

static const char *restore_guid(struct ibs_state_reader *reader,
				const struct ibs_member *member, void *to,
				const char *at)
{
	(void)member;
	if (ibs_text_parse_guid(at, to))
		ibs_state_reject(reader, "has an impossible GUID");
	return "";
}

const struct ibs_codec ibs_guid_codec = { save_guid, restore_guid };

static void save_time(struct ibs_state_writer *writer,
		      const struct ibs_member *member, const void *from)
{
	(void)member;
	ibs_state_add_age(writer, *(const int64_t *)from);
}

static const char *restore_time(struct ibs_state_reader *reader,
				const struct ibs_member *member, void *to,
				const char *at)
{
	(void)member;
	*(int64_t *)to = ibs_state_take_age(reader, &at);
	return at;
}

const struct ibs_codec ibs_time_codec = { save_time, restore_time };

/* The agent's locale may have a decimal comma. */
static void save_real(struct ibs_state_writer *writer,
		      const struct ibs_member *member, const void *from)
{
	bool single = member->size == sizeof(float);
	double number = single ? *(const float *)from : *(const double *)from;
	locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
	char text[32];

	if (!c_locale) {
		writer->out_of_memory = true;
		return;
	}

	locale_t before = uselocale(c_locale);

	snprintf(text, sizeof(text), "%.*g", single ? 9 : 17, number);
	uselocale(before);
	freelocale(c_locale);
	ibs_state_add_text(writer, isfinite(number) ? text : "nan");
}

static const char *restore_real(struct ibs_state_reader *reader,
				const struct ibs_member *member, void *to,
				const char *at)
{
	double number = NAN;

	if (strcmp(at, "nan") != 0 && ibs_text_parse_real(at, &number, NULL))
		ibs_state_reject(reader, "has an impossible number");
	if (member->size == sizeof(float))
		*(float *)to = (float)number;
	else
		*(double *)to = number;
	return "";
}

const struct ibs_codec ibs_real_codec = { save_real, restore_real };

static void save_text(struct ibs_state_writer *writer,
		      const struct ibs_member *member, const void *from)
{
	(void)member;
	ibs_state_add_text(writer, from);
}

static char take_byte(const char **at)
{
	const char *text = (*at)++;

	if (*text != '%' || !isxdigit((unsigned char)text[1]) ||
	    !isxdigit((unsigned char)text[2]))
		return *text;
	*at += 2;
	return (char)strtol((char[]){ text[1], text[2], '\0' }, NULL, 16);
}

static const char *restore_bytes(struct ibs_state_reader *reader,
				 const struct ibs_member *member, void *to,
				 const char *at)
{
	(void)reader;
	for (unsigned used = 0; *at && used + 1 < member->size; used++)
		((char *)to)[used] = take_byte(&at);
	return at;
}

const struct ibs_codec ibs_bytes_codec = { save_text, restore_bytes };

static const char *restore_text(struct ibs_state_reader *reader,
				const struct ibs_member *member, void *to,
				const char *at)
{
	char text[IBS_STATE_MAX_LINE];
	size_t length = 0;

	(void)reader;
	while (*at)
		text[length++] = take_byte(&at);
	text[length] = '\0';
	ibs_text_clean(to, member->size, text, length);
	return at;
}

const struct ibs_codec ibs_text_codec = { save_text, restore_text };

static bool is_blank(const struct ibs_member *member, const char *bytes)
{
	size_t size = member->codec->save == save_text ? 1 : member->size;

	while (size && !bytes[size - 1])
		size--;
	return !size;
}

void ibs_members_save(struct ibs_state_writer *writer,
		      const struct ibs_member *table, const void *owner)
{
	for (const struct ibs_member *member = table; member->key; member++) {
		const char *from = (const char *)owner + member->offset;

		if (is_blank(member, from))
			continue;
		ibs_state_add_key(writer, member->key);
		member->codec->save(writer, member, from);
	}
}

void ibs_line_save(struct ibs_state_writer *writer, const char *record,
		   const struct ibs_member *table, const void *owner)
{
	ibs_state_add_record(writer, record);
	ibs_members_save(writer, table, owner);
}

void ibs_members_restore(struct ibs_state_reader *reader,
			 const struct ibs_member *table, void *owner)
{
	for (const struct ibs_member *member = table; member->key; member++) {
		const char *value = ibs_state_value(reader, member->key);
		char *to = (char *)owner + member->offset;

		memset(to, 0, member->size);
		if (value && *member->codec->restore(reader, member, to, value))
			ibs_state_reject(reader, "has an impossible value");
	}
}
