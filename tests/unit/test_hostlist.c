#include <stdio.h>
#include <string.h>

#include "base/hostlist.h"
#include "unit.h"

struct text {
	char bytes[1 << 16];
	size_t used;
};

#define APPEND(text, ...)                       \
	((text)->used +=                        \
	 snprintf((text)->bytes + (text)->used, \
		  sizeof((text)->bytes) - (text)->used, __VA_ARGS__))

static int join(void *context, const char *name)
{
	APPEND((struct text *)context, "%s|", name);
	return 0;
}

static void assert_names(const char *list, enum ibs_hostlist_syntax syntax,
			 const char *expected)
{
	static struct text names;
	int count = 0;

	names.used = 0;
	names.bytes[0] = 0;
	assert_int_equal(ibs_hostlist_expand(list, syntax, join, &names, NULL),
			 0);
	assert_string_equal(names.bytes, expected);
	for (const char *at = expected; *at; at++)
		count += *at == '|';
	assert_int_equal(ibs_hostlist_count(list, syntax, NULL), count);
}

/* As `scontrol show hostnames` of Slurm 22.05 gives them. */
TEST(lists_expand_as_in_slurm)
{
	static const char *const cases[][2] = {
		{ "gpu01", "gpu01|" },
		{ "gpu[08-11]", "gpu08|gpu09|gpu10|gpu11|" },
		{ "gpu[9-10]", "gpu9|gpu10|" },
		{ "gpu[099-100,7]", "gpu099|gpu100|gpu7|" },
		{ "gpu[1-02]", "gpu1|gpu2|" },
		{ "r[1-2]n[01,03]", "r1n01|r1n03|r2n01|r2n03|" },
		{ "b,a[1,1],,c d", "b|a1|a1|c|d|" },
		{ "[1-2]", "1|2|" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++)
		assert_names(cases[i][0], IBS_HOSTLIST_SLURM, cases[i][1]);
}

TEST(patterns_keep_their_blanks_classes_and_escapes)
{
	static const char *const cases[][2] = {
		{ "gpu[1-2] mlx5_0 , b*", "gpu1 mlx5_0|gpu2 mlx5_0|b*|" },
		{ "r[a-c]n[1, 2]", "r[a-c]n1|r[a-c]n2|" },
		{ "n[!0],n[0-9a-f],n[._]", "n[!0]|n[0-9a-f]|n[._]|" },
		{ "a\\,b,c\\[1\\]", "a\\,b|c\\[1\\]|" },
		{ " , ", "" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++)
		assert_names(cases[i][0], IBS_HOSTLIST_PATTERNS, cases[i][1]);
}

static int never(void *context, const char *name)
{
	(void)context;
	fail_msg("%s was visited", name);
	return 0;
}

TEST(a_bad_list_names_its_fault_and_is_not_expanded)
{
	static const char *const cases[][2] = {
		{ "a,gpu[1-4", "not closed" },
		{ "a,gpu1-4]", "closes nothing" },
		{ "gpu[]", "numbers and ranges" },
		{ "gpu[1-]", "numbers and ranges" },
		{ "gpu[1,,2]", "numbers and ranges" },
		{ "gpu[1-8/2]", "numbers and ranges" },
		{ "gpu[1..4]", "numbers and ranges" },
		{ "gpu[1;4]", "numbers and ranges" },
		{ "gpu[1\u20134]", "numbers and ranges" },
		{ "gpu[99999999999999999999]", "numbers and ranges" },
		{ "gpu[4-1]", "4-1 runs backwards" },
		{ "gpu[0-65536]", "more than 65536" },
		{ "gpu[0-999999999]", "more than 65536" },
		{ "r[1-1000]n[1-1000],a", "more than 1000000" },
		{ "[0-65535][0-65535][0-65535][0-65535]", "more than 1000000" },
	};

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(cases); i++) {
		struct ibs_error err = { "" };

		ibs_hostlist_expand(cases[i / 2][0], i % 2, never, NULL, &err);
		if (!strstr(err.text, cases[i / 2][1]))
			fail_msg("%s: %s", cases[i / 2][0], err.text);
	}
	assert_int_equal(ibs_hostlist_count("r[1-1000]n[1-1000]", 0, NULL),
			 IBS_MAX_HOSTLIST_NAMES);
}

TEST(a_name_may_fill_its_buffer_and_no_more)
{
	char list[300], expected[300];

	snprintf(list, sizeof(list), "%0252d[100]", 0);
	snprintf(expected, sizeof(expected), "%0252d100|", 0);
	assert_names(list, IBS_HOSTLIST_SLURM, expected);
	snprintf(list, sizeof(list), "%0252d[999-1000]", 0);
	assert_int_equal(ibs_hostlist_count(list, IBS_HOSTLIST_SLURM, NULL),
			 -EINVAL);
}

/* Writes a bracket to @list, and returns how many @numbers it stands for. */
static unsigned draw_bracket(uint64_t *seed, struct text *list,
			     char numbers[][16])
{
	unsigned count = 0;

	for (unsigned left = 1 + unit_random(seed) % 3; left--;) {
		unsigned first = unit_random(seed) % 110;
		unsigned last = first + unit_random(seed) % 4;
		int width = (int)(unit_random(seed) % 5);

		APPEND(list, "%c%0*u", count ? ',' : '[', width, first);
		if (last > first)
			APPEND(list, "-%0*u", width, last);
		while (first <= last)
			snprintf(numbers[count++], 16, "%0*u", width, first++);
	}
	APPEND(list, "]");
	return count;
}

TEST(a_list_gives_the_names_that_it_was_made_of)
{
	static struct text list, names;
	uint64_t seed = 1;

	for (int round = 0; round < 1000; round++) {
		list.used = names.used = 0;
		for (unsigned left = 1 + unit_random(&seed) % 3; left--;) {
			char racks[12][16], nodes[12][16];

			APPEND(&list, "r");

			unsigned rows = draw_bracket(&seed, &list, racks);

			APPEND(&list, "-n");

			unsigned row = draw_bracket(&seed, &list, nodes);

			APPEND(&list, ".ib%s", left ? "," : "");
			for (unsigned i = 0; i < rows * row; i++)
				APPEND(&names, "r%s-n%s.ib|", racks[i / row],
				       nodes[i % row]);
		}
		assert_names(list.bytes, round % 2, names.bytes);
	}
}

static int count_name(void *context, const char *name)
{
	assert_in_range(strlen(name), 1, IBS_HOSTLIST_NAME_SIZE - 1);
	++*(int *)context;
	return 0;
}

TEST(any_text_is_refused_or_gives_as_many_names_as_were_counted)
{
	static const char *const pieces[] = {
		"[", "]", "[1-3]", "-", ",", " ", "0", "7", "a", "\\", "*", "!"
	};
	uint64_t seed = 2;

	for (int round = 0; round < 50000; round++) {
		static struct text list;
		int names = 0;

		list.used = 0;
		for (unsigned left = 1 + unit_random(&seed) % 9; left--;)
			APPEND(&list, "%s",
			       pieces[unit_random(&seed) %
				      IBS_ARRAY_SIZE(pieces)]);

		int rc = ibs_hostlist_expand(list.bytes, round % 2, count_name,
					     &names, NULL);

		assert_int_equal(
			ibs_hostlist_count(list.bytes, round % 2, NULL),
			rc ? rc : names);
	}
}

TEST(names_that_count_up_are_written_as_ranges)
{
	static const char *const cases[][6] = {
		{ "a", "a" },
		{ "n[08-10,12]", "n08", "n09", "n10", "n12" },
		{ "n[9-10,011]", "n9", "n10", "n011" },
		{ "n,n[1-2],n1a,m3", "n", "n1", "n2", "n1a", "m3" },
		{ "r1n[1-2],r2n3", "r1n1", "r1n2", "r2n3" },
		{ "n1234567890,n1234567891", "n1234567890", "n1234567891" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		char text[64];
		FILE *stream = fmemopen(text, sizeof(text), "w");
		size_t count = 1;

		while (count < 5 && cases[i][count + 1])
			count++;
		ibs_hostlist_write(stream, &cases[i][1], count);
		fclose(stream);
		assert_string_equal(text, cases[i][0]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_expand_as_in_slurm),
		cmocka_unit_test(
			patterns_keep_their_blanks_classes_and_escapes),
		cmocka_unit_test(
			a_bad_list_names_its_fault_and_is_not_expanded),
		cmocka_unit_test(names_that_count_up_are_written_as_ranges),
		cmocka_unit_test(a_name_may_fill_its_buffer_and_no_more),
		cmocka_unit_test(a_list_gives_the_names_that_it_was_made_of),
		cmocka_unit_test(
			any_text_is_refused_or_gives_as_many_names_as_were_counted),
	};

	return cmocka_run_group_tests_name("hostlist", tests, NULL, NULL);
}
