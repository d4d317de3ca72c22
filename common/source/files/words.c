#include "source/files/words.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

const char *ibs_skip_blanks(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

bool ibs_take_word(const char **at, const char *word)
{
	const char *start = ibs_skip_blanks(*at);

	if (strncasecmp(start, word, strlen(word)) != 0)
		return false;
	*at = start + strlen(word);
	return true;
}

bool ibs_take_number(const char **at, uint32_t *value)
{
	const char *start = ibs_skip_blanks(*at);
	size_t digits = strspn(start, DIGITS);

	if (digits < 1 || digits > 9)
		return false;
	*value = (uint32_t)strtoul(start, NULL, 10);
	*at = start + digits;
	return true;
}

bool ibs_take_hex(const char **at, uint64_t *value)
{
	const char *start = ibs_skip_blanks(*at);

	ibs_take_word(&start, "0x");

	size_t digits = strspn(start, HEX_DIGITS);

	if (digits < 1 || digits > 16)
		return false;
	*value = strtoull(start, NULL, 16);
	*at = start + digits;
	return true;
}

bool ibs_take_width(const char **at, struct ibs_mode *mode)
{
	const char *next = *at;
	uint32_t lanes = 0;

	if (!ibs_take_word(&next, "??") &&
	    !(ibs_take_number(&next, &lanes) && ibs_take_word(&next, "x")))
		return false;
	mode->width =
		lanes > 12 || (lanes > 2 && lanes % 4) ? 0 : (uint8_t)lanes;
	*at = next;
	return true;
}

bool ibs_take_speed(const char **at, struct ibs_mode *mode)
{
	const char *start = ibs_skip_blanks(*at);
	size_t length = strcspn(start, " ");

	mode->speed = (uint8_t)ibs_speed_parse(start, length);
	if (!mode->speed &&
	    (length != 3 || (strncmp(start, "???", 3) != 0 &&
			     strncasecmp(start + 1, "DR", 2) != 0)))
		return false;
	*at = start + length;
	return true;
}
