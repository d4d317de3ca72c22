#include "base/date.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"
#define MAX_OFFSET_S (14L * 60 * 60)

/* These return what follows the part that they read, or NULL. */

/* The year comes first: 01/02/2027 is another day in another country. */
static const char *read_day(const char *text, struct tm *time)
{
	char format[] = "%Y-%m-%d";
	size_t digits = strspn(text, DIGITS);

	if (digits == 8)
		return strptime(text, "%Y%m%d", time);
	if (digits != 4 || !text[4] || !strchr("-/.", text[4]))
		return NULL;
	format[2] = format[5] = text[4];
	text = strptime(text, format, time);
	return text && !strspn(text, DIGITS) ? text : NULL;
}

static const char *read_clock(const char *text, struct tm *time)
{
	static const char *const basic[] = { "%H", "%H%M", "%H%M%S" };
	size_t digits = strspn(text, DIGITS);

	/* ISO 8601 has this for the end of a day, and strptime() has not. */
	if (!strncmp(text, "24:00", 5)) {
		time->tm_hour = 24;
		return text + (strncmp(text + 5, ":00", 3) ? 5 : 8);
	}
	if (text[digits] != ':')
		return digits == 2 || digits == 4 || digits == 6 ?
			       strptime(text, basic[digits / 2 - 1], time) :
			       NULL;
	if (strspn(text + digits + 1, DIGITS) != 2)
		return NULL;
	text = strptime(text, "%H:%M", time);
	if (!text || *text != ':')
		return text;
	text = strptime(text, ":%S", time);
	if (text && (*text == '.' || *text == ','))
		text += 1 + strspn(text + 1, DIGITS);
	return text;
}

static const char *read_offset(const char *text, struct tm *time)
{
	if (!strcasecmp(text, "Z") || !strcasecmp(text, "UTC") ||
	    !strcasecmp(text, "GMT"))
		return "";
	text = strptime(text, "%z", time);
	/* No zone is further off; "08:00-17:00" is a working day. */
	return labs(time->tm_gmtoff) <= MAX_OFFSET_S ? text : NULL;
}

/* Not the 30th of February. */
static bool exists(const struct tm *time)
{
	struct tm day = { .tm_year = time->tm_year,
			  .tm_mon = time->tm_mon,
			  .tm_mday = time->tm_mday };

	timegm(&day);
	return day.tm_mday == time->tm_mday;
}

int ibs_date_parse_end(const char *text, int64_t *end_s, struct ibs_error *err)
{
	struct tm time = { 0 };
	const char *rest = read_day(text, &time);

	if (!rest || !exists(&time))
		return ibs_fail(err, EINVAL,
				"\"%.40s\" is no date of the form "
				"year-month-day: write it like 2026-12-31 or "
				"2026-12-31T18:00",
				text);

	size_t gap = strspn(rest, "Tt ");

	if (*rest)
		rest = gap ? read_clock(rest + gap, &time) : NULL;
	else
		time.tm_hour = 24;

	bool local = rest && !*rest;

	if (rest && !local)
		rest = read_offset(rest + strspn(rest, " "), &time);
	if (!rest || *rest || time.tm_sec > 60)
		return ibs_fail(err, EINVAL,
				"\"%.60s\" has no time of day that is clear: "
				"write it like 2026-12-31T18:00, with Z or "
				"+01:00 after it unless it is local",
				text);

	long offset_s = time.tm_gmtoff;

	time.tm_isdst = -1;
	*end_s = local ? mktime(&time) : timegm(&time) - offset_s;
	return 0;
}
