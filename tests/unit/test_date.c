#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/date.h"
#include "unit.h"

/* Written out, so that no time zone files are needed. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"

static void assert_end(const char *text, int64_t expected_s)
{
	struct ibs_error err = { "" };
	int64_t end_s = 0;

	if (ibs_date_parse_end(text, &end_s, &err) || end_s != expected_s)
		fail_msg("%s gives %lld, not %lld. %s", text, (long long)end_s,
			 (long long)expected_s, err.text);
}

/* The values are those of GNU date. */
TEST(a_time_is_local_unless_it_has_an_offset)
{
	assert_end("2026-12-31T18:00", 1798736400);
	assert_end("2026-12-31 18:00:00", 1798736400);
	assert_end("2026/12/31t18", 1798736400);
	assert_end("20261231T1800", 1798736400);
	assert_end("2026-12-31T17:00Z", 1798736400);
	assert_end("2026-12-31 17:00:00.25 utc", 1798736400);
	assert_end("2026-12-31T22:30+05:30", 1798736400);
	assert_end("2026-12-31 09:00:00 -0800", 1798736400);
	assert_end("2026-7-1 9:00", 1782889200);
	assert_end("2040-01-01T00:00Z", 2208988800);
}

TEST(a_date_takes_in_all_of_its_day_however_long)
{
	assert_end("2026-12-31", 1798758000);
	assert_end("2026.12.31", 1798758000);
	assert_end("2026-12-31T24:00", 1798758000);
	assert_end("2026-03-29", 1774821600);
	assert_end("2026-10-25", 1792969200);
	assert_end("2028-02-29", 1835478000);
}

TEST(what_is_unclear_is_refused_and_quoted)
{
	static const char *const texts[] = {
		"",
		"tomorrow",
		"01/02/2027",
		"31.12.2026",
		"26-12-31",
		"1798736400",
		"2026-12",
		"2026-31-12",
		"2026-02-29",
		"2026-04-31",
		"2026-12-45",
		"20262101",
		"2026-12/31",
		"2026-12-31T",
		"2026-12-31Z",
		"2026-12-31T25:00",
		"2026-12-31T24:01",
		"2026-12-31T18:75",
		"2026-12-31T18:00:61",
		"2026-12-31T18:3",
		"2026-12-31 18.30",
		"2026-12-31 18-30",
		"2026-12-31 08:00-17:00",
		"2026-12-31 6:00 PM",
		"2026-12-31 18:00 CST",
		"2026-12-31 new cable",
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(texts); i++) {
		struct ibs_error err = { "" };
		int64_t end_s;

		if (ibs_date_parse_end(texts[i], &end_s, &err) != -EINVAL)
			fail_msg("%s was taken", texts[i]);
		assert_non_null(strstr(err.text, texts[i]));
		assert_non_null(strstr(err.text, "write it like"));
	}
}

TEST(any_moment_is_read_back_from_any_zone)
{
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		time_t moment = (time_t)(unit_random(&seed) % 4000000000);
		int minutes = (int)(unit_random(&seed) % 105) * 15 - 12 * 60;
		time_t there = moment + (time_t)minutes * 60;
		char text[64];
		size_t used = strftime(text, sizeof(text),
				       round % 3 == 0 ? "%Y-%m-%dT%H:%M:%S" :
				       round % 3 == 1 ? "%Y%m%dT%H%M%S" :
							"%Y/%m/%d %H:%M:%S ",
				       gmtime(&there));

		snprintf(text + used, sizeof(text) - used, "%c%02d%s%02d",
			 minutes < 0 ? '-' : '+', abs(minutes) / 60,
			 round % 2 ? ":" : "", abs(minutes) % 60);
		assert_end(text, moment);
	}
}

TEST(a_date_ends_where_the_next_local_day_begins)
{
	uint64_t seed = 2;

	for (int round = 0; round < 5000; round++) {
		time_t moment = (time_t)(unit_random(&seed) % 4000000000);
		char day[16], last[32], expected[32];
		int64_t end_s = 0;

		strftime(day, sizeof(day), "%F", localtime(&moment));
		assert_int_equal(ibs_date_parse_end(day, &end_s, NULL), 0);
		moment = end_s - 1;
		strftime(last, sizeof(last), "%F %T", localtime(&moment));
		snprintf(expected, sizeof(expected), "%s 23:59:59", day);
		assert_string_equal(last, expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_time_is_local_unless_it_has_an_offset),
		cmocka_unit_test(a_date_takes_in_all_of_its_day_however_long),
		cmocka_unit_test(what_is_unclear_is_refused_and_quoted),
		cmocka_unit_test(any_moment_is_read_back_from_any_zone),
		cmocka_unit_test(a_date_ends_where_the_next_local_day_begins),
	};

	setenv("TZ", BERLIN, 1);
	tzset();
	return cmocka_run_group_tests_name("date", tests, NULL, NULL);
}
