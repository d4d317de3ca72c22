#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/jobs/job_text.h"
#include "unit.h"

static struct ibs_job_list list;
static struct ibs_bad_lines bad;
static struct ibs_error err;

static int parse(enum ibs_job_text form, const char *text, size_t size)
{
	ibs_job_list_release(&list);
	return ibs_job_text_parse(form, "jobs", text, size, &list, &bad, &err);
}

/* As "ID=HOST HOST;". */
static void assert_jobs(enum ibs_job_text form, const char *text,
			const char *expected)
{
	char found[512] = "", *at = found;

	assert_int_equal(parse(form, text, strlen(text)), 0);
	for (uint32_t row = 0; row < list.count;) {
		uint32_t end = ibs_job_list_next(&list, row);
		const char *id = ibs_job_list_id(&list, row);

		assert_int_equal(ibs_job_list_find(&list, id), row);
		at += sprintf(at, "%s=", id);
		for (; row < end; row++)
			at += sprintf(at, "%s%c", ibs_job_list_host(&list, row),
				      row + 1 < end ? ' ' : ';');
	}
	assert_string_equal(found, expected);
}

TEST(a_file_is_read_as_people_write_it)
{
	static const char *const cases[][2] = {
		{ "", "" },
		{ "10 b,a\n9 n[1-2]", "9=n1 n2;10=a b;" },
		{ "\xef\xbb\xbf  7\ta b \r\n\r\n", "7=a b;" },
		{ "# all\n7 a # one\n #8 b\n", "7=a;" },
		{ "JOBID NODELIST(REASON)\n7 a\n", "7=a;" },
		{ "7 a,a\n8 c\n7 b,a\n", "7=a b;8=c;" },
		{ "7 a\n007 b\n7.0 c\n", "007=b;7=a;7.0=c;" },
		{ "7[1].pbs a\nns/x#1 b\n", "7[1].pbs=a;ns/x#1=b;" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		assert_jobs(IBS_JOBS_FILE, cases[i][0], cases[i][1]);
		assert_int_equal(bad.count, 0);
	}
}

TEST(a_bad_line_names_its_fault_and_costs_no_other)
{
	static char too_long[9000];
	static const char *const cases[][2] = {
		{ "8", "has no hosts" },
		{ "8 n[2-1]", "runs backwards" },
		{ "8,9 n1", "no comma" },
		{ "8\\9 n1", "or backslash" },
		{ "8\xff n1", "printable" },
		{ "8 n[1-1000]x[1-501]", "more than 500000 hosts in all" },
		{ too_long + 8900, "longer than 63 bytes" },
		{ too_long, "longer than 8192 bytes" },
	};
	static char text[10000];

	memset(too_long, 'x', sizeof(too_long) - 1);
	too_long[sizeof(too_long) - 3] = ' ';
	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		snprintf(text, sizeof(text), "7 a\n%s\n9 b\n", cases[i][0]);
		assert_jobs(IBS_JOBS_FILE, text, "7=a;9=b;");
		assert_int_equal(bad.count, 1);
		assert_memory_equal(bad.named[0].text, "jobs:2: ", 8);
		assert_non_null(strstr(bad.named[0].text, cases[i][1]));
	}
}

TEST(a_bad_line_takes_the_other_lines_of_its_job_with_it)
{
	static char text[10000] = "7 a\n8 b\n 7 ";
	size_t start = strlen(text);

	assert_jobs(IBS_JOBS_FILE, "7 a\n8 b\n7 n[2-1]\n7 c\n07 d",
		    "07=d;8=b;");
	memset(text + start, 'x', 9000);
	assert_jobs(IBS_JOBS_FILE, text, "8=b;");
}

TEST(a_scattered_job_of_squeue_may_have_a_line_of_any_length)
{
	static char text[100000];
	char *at = text + sprintf(text, "7 n[1");

	for (int host = 3; host < 20000; host += 2)
		at += sprintf(at, ",%d", host);
	at = stpcpy(at, "]\n");
	assert_int_equal(parse(IBS_SQUEUE_OUTPUT, text, at - text), 0);
	assert_int_equal(list.count, 10000);
}

TEST(only_nodes_with_another_name_are_aliases)
{
	assert_jobs(IBS_SINFO_OUTPUT, "a a\nb host\nb host\n", "b=host;");
}

TEST(what_is_no_list_of_jobs_is_refused)
{
	size_t size = ((size_t)IBS_MAX_JOB_TEXT_MIB << 20) + 1;
	char *zeros = calloc(size, 1);

	assert_int_equal(parse(IBS_JOBS_FILE, zeros, size), -EFBIG);
	assert_int_equal(parse(IBS_SQUEUE_OUTPUT, zeros, 9), -EINVAL);
	assert_int_equal(parse(IBS_JOBS_FILE, "\x1f\x8b", 2), -EINVAL);
	free(zeros);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_read_as_people_write_it),
		cmocka_unit_test(a_bad_line_names_its_fault_and_costs_no_other),
		cmocka_unit_test(
			a_bad_line_takes_the_other_lines_of_its_job_with_it),
		cmocka_unit_test(
			a_scattered_job_of_squeue_may_have_a_line_of_any_length),
		cmocka_unit_test(only_nodes_with_another_name_are_aliases),
		cmocka_unit_test(what_is_no_list_of_jobs_is_refused),
	};

	return cmocka_run_group_tests_name("job_text", tests, NULL, NULL);
}
