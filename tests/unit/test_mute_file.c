#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/files/mute_file.h"
#include "unit.h"

#define PICK(seed, ...)                                                   \
	((const char *[]){                                                \
		__VA_ARGS__ })[unit_random(seed) %                        \
			       (sizeof((const char *[]){ __VA_ARGS__ }) / \
				sizeof(char *))]

static struct ibs_mute_list list;
static char last_warning[1024];
static unsigned warnings;

static void note(void *context, enum ibs_log_level level, const char *line)
{
	(void)context, (void)level;
	snprintf(last_warning, sizeof(last_warning), "%s", line);
	warnings++;
}

static void parse_bytes(const char *bytes, size_t size)
{
	ibs_mute_list_release(&list);
	warnings = 0;
	last_warning[0] = 0;
	assert_int_equal(ibs_mute_file_parse("m", bytes, size, &list,
					     &(struct ibs_hooks){ note }, NULL),
			 0);
}

static void parse(const char *text)
{
	parse_bytes(text, strlen(text));
}

/* Lines that differ in the number between @head and @tail. */
static void parse_repeated(const char *head, const char *tail, unsigned count)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	for (unsigned i = 0; i < count; i++)
		fprintf(file, "%s%05u%s\n", head, i, tail);
	fclose(file);
	parse_bytes(text, size);
	free(text);
}

struct search {
	const char *name;
	unsigned tried;
	bool found;
};

static bool try(void *context, struct ibs_mute *mute, const char *pattern)
{
	struct search *search = context;

	(void)mute;
	search->tried++;
	search->found |=
		!pattern || !fnmatch(pattern, search->name, FNM_CASEFOLD);
	return false;
}

static struct search look_up(const char *name)
{
	struct search search = { name };

	ibs_mute_list_by_name(&list, name, try, &search);
	return search;
}

TEST(a_line_means_the_same_however_it_is_typed)
{
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		unsigned port = 1 + unit_random(&seed) % 252;
		const char *quote = PICK(&seed, "", "\"", "'");
		bool brackets = unit_random(&seed) % 2;
		char text[256];
		int used = snprintf(text, sizeof(text), "%s",
				    PICK(&seed, "", "\ufeff", "# @a\r\n\r\n"));

#define ADD(...) \
	(used += snprintf(text + used, sizeof(text) - used, __VA_ARGS__))
#define BLANK() ADD("%s", PICK(&seed, "", "", " ", "\t", "\u00a0"))
		BLANK();
		ADD("%s", PICK(&seed, "link_down", "LINK_DOWN", "Link_Down"));
		BLANK(), ADD("@"), BLANK();
		ADD("%s%s%s", quote, PICK(&seed, "gpu[08-10]", "GPU[08,09-10]"),
		    quote);
		BLANK(), ADD(":"), BLANK();
		ADD("%s%u-%u", brackets ? "[" : "", port, port + 1);
		ADD("%s%u%s", PICK(&seed, ",", ", "), port + 2,
		    brackets ? "]" : "");
		ADD("%s", PICK(&seed,
			       " until=", "\tUNTIL = ", " until: ", " Until "));
		ADD("%s",
		    PICK(&seed, "2026-12-31T17:00Z", "20261231T1800+01",
			 "\"2026-12-31 17:00:00 UTC\"", "'2026-12-31' 17:00Z"));
		ADD("%s",
		    PICK(&seed, "", " # Ann's, until=2020-01-01", "\t#@b:1"));
		ADD("%s", PICK(&seed, "", "\n", "\r\n", "\r", " \n\n"));
		parse(text);
		if (warnings || list.count != 1 ||
		    list.items->until_s != 1798736400)
			fail_msg("%s was misread. %s", text, last_warning);
		assert_int_equal(list.items->kind, IBS_LINK_DOWN);
		for (unsigned n = 0; n < 255; n++)
			assert_int_equal(ibs_mute_has_port(list.items, n, n),
					 n >= port && n <= port + 2);
		assert_true(look_up("gpu08").found && look_up("gpu10").found);
		assert_false(look_up("gpu8").found || look_up("gpu11").found);
	}
}

TEST(utf16_is_read_in_either_byte_order)
{
	static const char little[] = "\xff\xfe@\0a\0\r\0\n\0@\0b\0";
	static const char big[] = "\xfe\xff\0@\0a\0\r\0\n\0@\0b";

	for (int i = 0; i < 2; i++) {
		parse_bytes(i ? big : little, sizeof(big) - 1);
		assert_int_equal(warnings, 0);
		assert_true(look_up("a").found && look_up("b").found);
		assert_int_equal(list.items[1].line, 2);
	}
}

TEST(a_bad_line_says_what_is_wrong)
{
	static const char *const cases[][2] = {
		{ "gpu01", "\"gpu01\" is no kind of finding" },
		{ "link-down@a", "\"link-down\" is no kind of finding" },
		{ "until=2026-12-31", "until= follows no mute" },
		{ "hosts_down@gpu[01-16]", "hosts_down names no node" },
		{ "SM_Missing@a:1", "sm_missing names no node" },
		{ "collector_blind@*", "collector_blind names no node" },
		{ "link_down@", "no node follows the @" },
		{ "@:7", "no node follows the @" },
		{ "@a @b", "one mute to a line" },
		{ "@a untill=2026-12-31", "until=TIME" },
		{ "@a until=", "is no date" },
		{ "@a until=01/02/2027", "year-month-day" },
		{ "@a until=\"2026-12-31\" or so", "no time of day" },
		{ "@\"a", "not closed" },
		{ "@\"a\",\"b\"", "follows the quotes" },
		{ "@a:", "is no port" },
		{ "@a:0", "is no port" },
		{ "@a:255", "is no port from 1 to 254" },
		{ "@a:4-1", "is no port" },
		{ "@a:1-4294967297", "is no port" },
		{ "@a:1 2", "is no port" },
		{ "@a:1,b:2", "\"b:2\" follows the ports" },
		{ "@a:1 bad cable", "put # before a reason" },
		{ "@a,b[1-", "not closed" },
		{ "@r[1-1000]n[1-501]", "500000 names" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		parse(cases[i][0]);
		if (strncmp(last_warning, "m:1: ", 5) != 0 ||
		    !strstr(last_warning, cases[i][1]))
			fail_msg("%s: %s", cases[i][0], last_warning);
		assert_int_equal(list.count + list.key_count, 0);
	}
}

TEST(no_line_harms_its_neighbours)
{
	uint64_t seed = 2;

	for (int round = 0; round < 30000; round++) {
		char text[256] = "@first\n";
		int used = (int)strlen(text);

		for (unsigned left = unit_random(&seed) % 8; left--;)
			ADD("%s", PICK(&seed, "@", "@", "link_down", "a", "1",
				       ":", "-", ",", "[", "]", " ", "#", "\"",
				       "\\", "*", " until=", "2026-12-31",
				       "\xff", "\x1b", "0002:c903:0001:0000"));
		ADD("\n@last\n");
		parse(text);
		assert_in_range(warnings, 0, 1);
		assert_true(!warnings || list.count == 2);
		assert_string_equal(list.items[0].node, "first");
		assert_string_equal(list.items[list.count - 1].node, "last");
		assert_int_equal(list.items[list.count - 1].line, 3);
	}
}

TEST(the_limits_cost_only_the_lines_beyond_them)
{
	parse_repeated("@n", "", IBS_MAX_MUTES + 1);
	assert_int_equal(list.count, IBS_MAX_MUTES);
	assert_int_equal(warnings, 1);
	assert_non_null(strstr(last_warning, "m:100001: "));
	parse_repeated("line ", "", 5000);
	assert_int_equal(warnings, 101);
	assert_non_null(strstr(last_warning, "5000 bad lines in all"));
}

TEST(a_name_meets_few_of_many_patterns)
{
	static const char *const lines[][2] = {
		{ "@node", " mlx5_0" },	 { "@node", "*" },     { "@*", "*" },
		{ "@node*", " mlx5_?" }, { "@[m-o]ode", "*" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(lines); i++) {
		parse_repeated(lines[i][0], lines[i][1], 10000);
		assert_true(look_up("node01234 mlx5_0").found);
		assert_in_range(look_up("node01234 mlx5_0").tried, 1, 3);
	}
}

TEST(the_list_finds_every_pattern_that_fnmatch_does)
{
	uint64_t seed = 3;

	for (int round = 0; round < 100000; round++) {
		char text[64], name[8] = "";
		int used = 0;

		for (unsigned left = 1 + unit_random(&seed) % 5; left--;)
			ADD("%s", PICK(&seed, "a", "B", "ab", "*", "*", "?",
				       "[", "]", "[ab]", "[!a]", "[]a]", "\\",
				       "\\a", "[[:alpha:]]"));
		for (unsigned n = 1 + unit_random(&seed) % 4; n--;)
			name[n] = "aabA[]*"[unit_random(&seed) % 7];
		ibs_mute_list_release(&list);
		ibs_mute_list_add(&list, &(struct ibs_mute){ .node = "x" });
		/* The second is filed under another piece than the first. */
		for (int i = 0; i < 2; i++)
			assert_int_equal(ibs_mute_list_add_name(&list, text),
					 0);
		if (!fnmatch(text, name, FNM_CASEFOLD) &&
		    look_up(name).tried < 2)
			fail_msg("%s misses %s", text, name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_line_means_the_same_however_it_is_typed),
		cmocka_unit_test(utf16_is_read_in_either_byte_order),
		cmocka_unit_test(a_bad_line_says_what_is_wrong),
		cmocka_unit_test(no_line_harms_its_neighbours),
		cmocka_unit_test(the_limits_cost_only_the_lines_beyond_them),
		cmocka_unit_test(a_name_meets_few_of_many_patterns),
		cmocka_unit_test(
			the_list_finds_every_pattern_that_fnmatch_does),
	};
	int failed =
		cmocka_run_group_tests_name("mute file", tests, NULL, NULL);

	ibs_mute_list_release(&list);
	return failed;
}
