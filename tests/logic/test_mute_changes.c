/* The mute file as it is edited, lost and spoilt, and as its lines expire. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mutes.h"
#include "ports.h"

#define OTHER_DOWN "link_down warning leaf02:3"

static const double paces_s[] = { 1, 10, 30, 60, 0 };

static void judge_down_host(const char *mutes)
{
	new_world();
	managed_tree();
	write_mutes(mutes);
	judge(MUTE_FILE);
	fake_do("unlink node0006");
	settle();
}

/* As the next sweep, after @pace_s, will see it. */
static void set_age(double pace_s, double age_s)
{
	int64_t ns = FAKE_EPOCH_NS + fake_now_ns() + ibs_ns(pace_s - age_s);
	struct timespec time = { ns / IBS_NS_PER_S, ns % IBS_NS_PER_S };

	assert_int_equal(utimensat(AT_FDCWD, "mutes",
				   (struct timespec[]){ time, time }, 0),
			 0);
}

LOGIC_TEST(muting_and_unmuting_clear_nothing_and_page_nobody_again)
{
	for (const double *pace = paces_s; *pace; pace++) {
		judge_down_host("");

		int64_t since = integer(the_finding(), "since");

		fake_do("file mutes @node0006");
		sweeps(1, *pace);
		assert_findings(NONE);
		assert_mutes(1, 0);
		assert_logged("I! read mutes again: 1 mute", 1);
		write_mutes("");
		sweeps(*pace < 5 ? 6 : 2, *pace);
		assert_findings(HOST_DOWN);
		assert_int_equal(integer(the_finding(), "since"), since);
		assert_cleared(NONE);
		assert_notified("raised " HOST_DOWN);
		assert_logged("read mutes again", 2);
	}
}

LOGIC_TEST(what_was_raised_is_cleared_when_it_ends_though_muted)
{
	judge_down_host("");
	write_mutes("@node0006\n");
	settle();
	assert_cleared(NONE);
	fake_do("relink node0006");
	ends_with_only(HOST_DOWN);
}

LOGIC_TEST(what_began_and_ended_while_muted_is_never_told)
{
	judge_down_host("@node0006\n");
	fake_do("relink node0006");
	settle();
	write_mutes("");
	sweeps(10, 1);
	ends_with_only(NONE);
	assert_notified(NONE);
}

LOGIC_TEST(a_fault_that_outlives_its_line_pages_once)
{
	judge_down_host("@node0006\n");
	fake_do("file mutes @node0007");
	finds(HOST_DOWN);
	assert_notified("raised " HOST_DOWN);
}

/* The fake's clock starts near 2023-11-14T22:13:20Z. */
LOGIC_TEST(a_line_ends_at_its_time_though_the_file_is_not_touched)
{
	const int64_t end_ns = INT64_C(1700092800) * IBS_NS_PER_S;

	judge_down_host("@node0006 until=2023-11-16T01:00+01:00 # new cable\n"
			"@gone until=2023-11-16T00:00Z\n"
			"@node0006 until=2020-01-01\n");
	fake_wait_ns(end_ns - FAKE_EPOCH_NS - fake_now_ns() - ibs_ns(1.5));
	sweep();
	assert_mutes(1, 1);
	assert_raised(NONE);
	sweep();
	assert_mutes(0, 0);
	assert_notified("raised " HOST_DOWN);
}

LOGIC_TEST(a_restart_keeps_a_muted_fault_quiet_until_its_line_is_gone)
{
	managed_tree();
	write_mutes("@node0006\n");
	start_with_state(MUTE_FILE);
	settle();
	fake_do("unlink node0006");
	settle();
	start_with_state(MUTE_FILE);
	settle();
	assert_mutes(1, 0);
	assert_raised(NONE);
	stop_agent();
	write_mutes("");
	start_with_state(MUTE_FILE);
	settle();
	assert_notified("raised " HOST_DOWN);
}

LOGIC_TEST(a_file_that_cannot_be_read_stays_in_force_and_is_told_once)
{
	FOR_CASES (words, "No such file", "not a regular file", "compressed",
		   "larger than 16 MiB") {
		judge_down_host("@node0006\n");
		if (strstr(*words, "file"))
			fake_do("remove mutes");
		if (strstr(*words, "regular"))
			assert_int_equal(mkfifo("mutes", 0600), 0);
		if (strstr(*words, "compressed"))
			write_mutes("\x1f\x8b\x08\n");
		if (strstr(*words, "larger"))
			assert_int_equal(truncate("mutes", (16 << 20) + 1), 0);
		sweeps(10, 10);
		assert_mutes(1, 0);
		assert_logged("W! ", 1);
		assert_logged(*words, 1);
		assert_logged("the previous version stays in force", 1);
		fake_do("file mutes # none");
		finds(HOST_DOWN);
	}
}

LOGIC_TEST(a_missing_file_is_an_error_at_the_start)
{
	managed_tree();
	assert_int_equal(try_start(MUTE_FILE), -ENOENT);
	assert_contains(last_error(), "cannot open mutes");
	assert_contains(last_error(), "an empty file will do");
}

LOGIC_TEST(a_link_to_the_file_may_be_pointed_at_another)
{
	managed_tree();
	fake_do("file first @node0006");
	fake_do("file other @node0007");
	assert_int_equal(symlink("first", "mutes"), 0);
	judge(MUTE_FILE);
	fake_do("unlink node0006");
	fake_do("unlink node0007");
	finds(OTHER_DOWN);
	assert_int_equal(symlink("other", "link") || rename("link", "mutes"),
			 0);
	finds(HOST_DOWN);
}

/* Cut short, a line may lack its host, or cover every link. */
LOGIC_TEST(a_file_caught_half_written_neither_unmutes_nor_mutes_more)
{
	static const char whole[] = "# work\nlink_down@leaf02:2\n";

	for (const double *pace = paces_s; *pace; pace++) {
		judge_down_host(whole);
		fake_do("unlink node0007");
		finds(OTHER_DOWN);
		for (size_t length = 0; length < strlen(whole); length++) {
			write_file("mutes", whole, length);
			set_age(*pace, 0.01);
			sweeps(1, *pace);
			assert_findings(OTHER_DOWN);
			write_mutes(whole);
			sweeps(1, *pace);
			assert_findings(OTHER_DOWN);
		}
		assert_raised(OTHER_DOWN);
		assert_logged("W! ", 0);
	}
}

LOGIC_TEST(a_last_line_needs_no_line_ending)
{
	for (int fresh = 0; fresh < 2; fresh++) {
		judge_down_host("");
		write_mutes("@node0006");
		set_age(10, fresh ? 0.01 : 3);
		sweeps(1 + fresh, 10);
		assert_mutes(1, 0);
	}
}

LOGIC_TEST(a_file_that_is_written_before_every_sweep_is_still_read)
{
	judge_down_host("");
	for (int i = 0; i < 2; i++) {
		write_mutes(i ? "@node0006 # 10" : "@node0006 # 9");
		set_age(1, 0.01);
		sweep();
	}
	assert_mutes(1, 0);
}

LOGIC_TEST(a_bad_line_is_named_and_costs_only_itself)
{
	char *text;

	assert_true(asprintf(&text,
			     "Mutes for November\n@node0007 until=soon\n"
			     "@node[0-999999999]\n@node0007%9000s\n@node0006\n",
			     "") > 0);
	judge_down_host(text);
	free(text);
	fake_do("unlink node0007");
	finds(OTHER_DOWN);
	assert_mutes(1, 0);
	assert_logged("W! ", 4);
	assert_logged("; this line mutes nothing", 4);
	assert_logged("mutes:1: \"Mutes for November\" is no kind", 1);
	assert_logged("mutes:2: \"soon\" is no date", 1);
	assert_logged("mutes:3: a range holds more than 65536", 1);
	assert_logged("mutes:4: the line is longer than 8192", 1);
}
