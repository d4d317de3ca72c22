#include "base/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#define DIGITS "0123456789"

/*
 * Returns the length of the character at @s, or 0 if it is not UTF-8.
 * mbrtowc() would depend on the agent's locale, or on an installed one.
 */
static size_t decode(const unsigned char *s, size_t left, uint32_t *code)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };

	*code = s[0];
	if (s[0] < 0x80)
		return 1;
	if (s[0] < 0xc0 || s[0] > 0xf4)
		return 0;

	size_t length = 2 + (s[0] >= 0xe0) + (s[0] >= 0xf0);

	if (length > left)
		return 0;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < lowest[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool printable(uint32_t code)
{
	return code >= 0x20 && !(code >= 0x7f && code <= 0x9f) &&
	       !(code >= 0x2028 && code <= 0x202e) &&
	       !(code >= 0x2066 && code <= 0x2069) && code != 0xfffe &&
	       code != 0xffff;
}

size_t ibs_text_clean(char *to, size_t size, const char *from, size_t length)
{
	size_t used = 0;

	length = strnlen(from, length);
	for (size_t at = 0; at < length;) {
		const char *bytes = from + at;
		uint32_t code;
		size_t count = decode((const unsigned char *)bytes, length - at,
				      &code);

		at += count ? count : 1;
		if (count && code >= '\t' && code <= '\r') {
			bytes = " ";
		} else if (!count || !printable(code)) {
			bytes = "?";
			count = 1;
		}
		if (used + count >= size)
			break;
		if (used || *bytes != ' ') {
			memcpy(to + used, bytes, count);
			used += count;
		}
	}
	while (used && to[used - 1] == ' ')
		used--;
	to[used] = '\0';
	return used;
}

/* Called twice for each port in each sweep: snprintf() is too slow. */
char *ibs_text_guid(char to[IBS_GUID_TEXT_SIZE], uint64_t guid)
{
	to[0] = '0';
	to[1] = 'x';
	for (int i = 17; i >= 2; i--, guid >>= 4)
		to[i] = "0123456789abcdef"[guid & 0xf];
	to[18] = '\0';
	return to;
}

int ibs_text_parse_guid(const char *text, uint64_t *guid)
{
	if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
		text += 2;

	size_t digits = strspn(text, DIGITS "abcdefABCDEF");

	if (digits < 1 || digits > 16 || text[digits])
		return -EINVAL;
	*guid = strtoull(text, NULL, 16);
	return 0;
}

/* Plain strtod() would follow a decimal comma in the agent's locale. */
int ibs_text_parse_real(const char *text, double *value, const char **rest)
{
	locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
	char *end;

	if (!c_locale)
		return -ENOMEM;

	double number = strtod_l(text, &end, c_locale);

	freelocale(c_locale);
	/* strtod_l() also takes leading blanks and hexadecimal numbers. */
	if (end == text || end > text + strspn(text, DIGITS "+-.eE") ||
	    !isfinite(number) || (!rest && *end))
		return -EINVAL;
	if (rest)
		*rest = end;
	*value = number;
	return 0;
}

uint64_t ibs_text_hash(const char *text)
{
	uint64_t hash = IBS_HASH_START;

	for (; *text; text++)
		hash = ibs_hash_byte(hash, *text);
	return hash;
}
