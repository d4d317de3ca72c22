/* The state folder: when its files are written, and what can go wrong. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hosts.h"
#include "ports.h"
#include "state.h"

#define UPLINK_DOWN "link_down critical leaf02:5"

/* Returns the text of a state that knows of a pulled uplink. */
static char *save_a_fault(void)
{
	managed_tree();
	start_with_state("");
	settle();
	fake_do("unlink leaf02:5");
	finds(UPLINK_DOWN);
	stop_agent();
	return read_file(FABRIC_STATE);
}

static void assert_file(const char *pattern, const char *expected)
{
	char *text = read_only_file(pattern);

	assert_string_equal(text, expected);
	free(text);
}

/* Starts on a file that is of no use, and leaves a good one beside it. */
static void assert_set_aside(const char *label, const char *reason)
{
	char *bad = read_file(FABRIC_STATE), pattern[64];

	snprintf(pattern, sizeof(pattern), FABRIC_STATE ".%s-*", label);
	start_with_state("");
	sweeps(3, 30);
	assert_has(one("ib_collector"), "ports_missed=0");
	assert_findings(NONE);
	assert_cleared(NONE);
	assert_logged("W! ", 1);
	assert_logged(reason, 1);
	start_with_state("");
	sweeps(3, 30);
	assert_logged("W! ", 0);
	assert_file(pattern, bad);
	stop_agent();
	free(bad);
}

LOGIC_TEST(a_damaged_file_is_set_aside_with_one_message)
{
	FOR_CASES (reason, "is empty", "cut short", "checksum is wrong",
		   "does not begin like", "impossible number",
		   "port that is not there") {
		char *text = save_a_fault();
		size_t length = strlen(text);

		if (strstr(*reason, "empty") || strstr(*reason, "short"))
			length = strstr(*reason, "empty") ? 0 : length / 2;
		else if (strstr(*reason, "checksum") ||
			 strstr(*reason, "begin"))
			text[strstr(*reason, "begin") ? 0 : length / 2] ^= 1;
		else if (strstr(*reason, "number"))
			strstr(text, " lid=")[5] = 'x';
		else
			strstr(text, "end node=0 port=1")[16] = '0';
		write_file(FABRIC_STATE, text, length);
		if (strstr(*reason, "number") || strstr(*reason, "port"))
			write_sealed(FABRIC_STATE, text);
		free(text);
		assert_set_aside("damaged", *reason);
	}
}

LOGIC_TEST(a_newer_file_is_set_aside_and_not_taken_for_damaged)
{
	free(save_a_fault());
	fake_do("file " FABRIC_STATE " ibsweep-state 2|{}");
	assert_set_aside("newer", "version 2, from a newer ibsweep");
}

LOGIC_TEST(lines_keys_and_kinds_of_a_later_release_are_skipped)
{
	char *text = save_a_fault(), *later;
	char *rest = strstr(text, "\nfinding ");

	assert_true(asprintf(&later,
			     "%.*s\ncable serial=X\nfinding kind=novel active=1"
			     "\nfinding jobs=1,2%s",
			     (int)(rest - text), text,
			     rest + strlen("\nfinding")) > 0);
	write_sealed(FABRIC_STATE, later);
	start_with_state("");
	finds(UPLINK_DOWN);
	assert_logged("W! ", 0);
	free(later);
	free(text);
}

LOGIC_TEST(the_state_of_another_subnet_is_not_applied)
{
	char *text = save_a_fault();

	/* Our own card, and one other node, have been moved there. */
	new_world();
	managed_tree();
	for (int i = 2; i <= 8; i++)
		if (i != 5)
			fake_do("guid node%04d 0xaa0%d0", i, i);
	for (int i = 1; i <= 2; i++) {
		fake_do("guid leaf%02d 0xbb0%d0", i, i);
		fake_do("guid spine%02d 0xcc0%d0", i, i);
	}
	assert_int_equal(mkdir("state", 0755), 0);
	write_file(FABRIC_STATE, text, strlen(text));
	free(text);
	assert_set_aside("other-subnet", "of another subnet");
}

LOGIC_TEST(the_state_of_the_other_source_is_not_applied)
{
	char *text = save_a_fault();

	add_card("mlx5_0", 1, 0);
	write_file(HOST_STATE, text, strlen(text));
	start_with_state(HOST "--expect-up mlx5_0");
	sweep();
	assert_findings(NONE);
	assert_logged("of the fabric source, not the host", 1);
	assert_file(HOST_STATE ".other-source-*", text);
	free(text);

	set_up("mlx5_0", false);
	finds("link_down warning mlx5_0:1");
	stop_agent();
	assert_int_equal(rename(HOST_STATE, FABRIC_STATE), 0);
	assert_set_aside("other-source", "of the host source, not the fabric");
}

LOGIC_TEST(an_island_of_the_same_subnet_is_no_other)
{
	free(save_a_fault());
	for (int port = 2; port <= 8; port++)
		fake_do("unlink leaf01:%d", port);
	start_with_state("");
	settle();
	assert_logged("W! ", 0);
	assert_has(one("ib_fabric"), "links=16");
}

LOGIC_TEST(a_second_instance_leaves_the_state_alone)
{
	char *text = save_a_fault();
	int first = open(FABRIC_STATE ".lock", O_RDWR);

	assert_int_equal(flock(first, LOCK_EX | LOCK_NB), 0);
	start_with_state("");
	sweeps(3, 60);
	assert_logged("another instance is using " FABRIC_STATE, 1);
	assert_has(one("ib_collector"), "ports_missed=0");
	/* Nor while the first one restarts. */
	close(first);
	sweeps(3, 60);
	stop_agent();
	assert_file(FABRIC_STATE, text);

	start_with_state("--fabric ../rail/1");
	sweep();
	assert_logged("W! ", 0);
	assert_int_equal(count_files("state/fabric-..%2Frail%2F1.state"), 1);
	assert_file(FABRIC_STATE, text);
	free(text);
}

LOGIC_TEST(a_full_disk_costs_one_message_and_not_the_old_state)
{
	struct rlimit before;

	free(save_a_fault());

	assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
	start_with_state("--rediscover 1d");
	sweep();

	char *text = read_file(FABRIC_STATE);

	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, before.rlim_max });
	sweeps(10, 60);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_findings(UPLINK_DOWN);
	assert_logged("W! cannot write " FABRIC_STATE, 1);
	assert_file("state/*.state", text);
	assert_int_equal(count_files("state/*.new"), 0);
	sweeps(1, 60);
	assert_logged("the state is saved again", 1);
	free(text);
}

LOGIC_TEST(a_folder_that_comes_late_keeps_what_it_held)
{
	char *text = save_a_fault();

	assert_int_equal(rename("state", "disk"), 0);
	fake_do("file state in the way");
	start_with_state("");
	sweeps(5, 60);
	assert_logged("W! ", 1);
	assert_has(one("ib_collector"), "ports_missed=0");
	fake_do("remove state");
	assert_int_equal(rename("disk", "state"), 0);
	sweeps(2, 60);
	assert_file(FABRIC_STATE ".unread-*", text);
	free(text);

	fake_do("remove state");
	sweeps(2, 60);
	assert_int_equal(count_files(FABRIC_STATE), 1);
}

static struct {
	void *(*run)(void *data);
	void *data;
	unsigned count;
	int64_t last_ns, longest_ns;
} writes;

static bool keep_write(void *(*run)(void *data), void *data)
{
	writes.run = run;
	writes.data = data;
	writes.count++;
	return true;
}

LOGIC_TEST(a_disk_that_hangs_holds_up_neither_sweeps_nor_the_exit)
{
	managed_tree();
	writes.count = 0;
	fake_taps.task = keep_write;
	start_with_state("");
	sweeps(20, 10);
	assert_int_equal(writes.count, 1);
	assert_logged("a write to the state folder hangs", 1);

	int64_t before_ns = fake_now_ns();

	stop_agent();
	assert_in_range(fake_now_ns() - before_ns, 0, IBS_NS_PER_S);
	writes.run(writes.data);
	assert_int_equal(count_files(FABRIC_STATE), 1);
}

static bool count_write(void *(*run)(void *data), void *data)
{
	(void)run, (void)data;
	if (writes.count++)
		writes.longest_ns = IBS_MAX(writes.longest_ns,
					    fake_now_ns() - writes.last_ns);
	writes.last_ns = fake_now_ns();
	return false;
}

LOGIC_TEST(it_is_saved_each_minute_and_after_each_event)
{
	static const int intervals[] = { 1, 10, 29, 30, 45 };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(intervals); i++, new_world()) {
		managed_tree();
		start_with_state("");
		sweeps(3, intervals[i]);
		memset(&writes, 0, sizeof(writes));
		fake_taps.task = count_write;
		sweeps(300 / intervals[i], intervals[i]);
		assert_in_range(writes.longest_ns, 1, 60 * IBS_NS_PER_S);
		assert_in_range(writes.count, 4, 11);

		unsigned before = writes.count;

		fake_do("unlink leaf02:5");
		sweep();
		assert_int_equal(writes.count, before + 1);
	}
}

/* Neither the agent's exit nor its next start may take them for announced. */
LOGIC_TEST(events_that_were_never_written_are_raised_again)
{
	FOR_CASES (program, "agent", "command") {
		struct ibs_options options;
		struct ibs *ibs;

		managed_tree();
		start_with_state("");
		settle();
		stop_agent();
		fake_do("unlink leaf02:5");
		assert_int_equal(ibs_options_init(&options, NULL), 0);
		options.source = IBS_SOURCE_FABRIC;
		options.state_dir = strdup("state");
		options.in_command = **program == 'c';
		assert_int_equal(
			ibs_open(&ibs, &options, NULL, &fake_backend, NULL), 0);
		assert_int_equal(ibs_sweep(ibs, NULL), 0);
		assert_int_equal(
			ibs_report(ibs)->all_findings.by_severity[IBS_CRITICAL],
			1);
		if (options.in_command)
			ibs_delivered(ibs);
		ibs_close(ibs);
		ibs_options_release(&options);
		start_with_state("");
		settle();
		assert_notified("raised " UPLINK_DOWN);
	}
}

/* Ages move on, and are the keys that end in "_age" or hold a colon. */
static char *without_ages(char *text)
{
	char *to = text;

	for (char *word, *rest = strstr(text, "\nnode ");
	     (word = strsep(&rest, " \n"));) {
		size_t length = strcspn(word, "=");
		bool window =
			strchr(word, ':') && strncmp(word, "counts=", 7) != 0;

		if (!window && !strstr(word, "_age=") &&
		    !strstr(word, "fnv1a="))
			length = strlen(word);
		memmove(to, word, length);
		to += length;
	}
	*to = '\0';
	return text;
}

/* An agent that never sees the fabric writes back what it has read. */
LOGIC_TEST(all_that_is_saved_is_restored)
{
	build_rich_world();
	live_rich_past();
	stop_agent();

	char *first = read_file(FABRIC_STATE);

	fake_do("device gone");
	start_with_state(RICH_OPTIONS);
	sweep();
	stop_agent();

	char *second = read_file(FABRIC_STATE);

	for (const char *const *record = LIST(
		     "\nfinding ", "\nmanager ", "\nwidths ", "\nnarrow ",
		     "\ndoubt ", "\nhistory ", "\nerror_trend ", "\ndetails ");
	     *record; record++)
		assert_contains(first, *record);
	assert_contains(second, "collector_blind");
	assert_string_equal(without_ages(first), without_ages(second));
	free(first);
	free(second);
}

static void spoil(char *text, uint64_t *seed)
{
	static const char bytes[] = "0123456789999 \n=,:-%x";
	size_t length =
		strlen(text) - strlen("checksum fnv1a=0x0123456789abcdef\n");

	for (unsigned changes = 1 + unit_random(seed) % 4; changes--;) {
		char *at = text + unit_random(seed) % length;
		char *value = strchr(at, '=') + 1;

		*(unit_random(seed) % 4 && value < text + length ? value : at) =
			bytes[unit_random(seed) % (sizeof(bytes) - 1)];
	}
}

/* With a right checksum, so that they get as far as the parser and the rules.
 */
LOGIC_TEST(no_file_stops_collection)
{
	const char *paths[] = { FABRIC_STATE, HOST_STATE };
	unsigned refused = 0, rounds = 100;
	uint64_t seed = 1;

	build_rich_world();
	live_rich_past();
	stop_agent();

	char *texts[] = { read_file(paths[0]), read_file(paths[1]) };

	for (unsigned round = 0; round < rounds; round++) {
		for (int i = 0; i < 2; i++) {
			char *text = strdup(texts[i]);

			spoil(text, &seed);
			write_sealed(paths[i], text);
			free(text);
		}
		start_with_state(RICH_OPTIONS);
		sweeps(2, 1);
		assert_true(count("ib_port rcv_errors") >= 28);
		assert_int_equal(count("ib_hca"), 2);
		refused += count_in(LOGGED, "starting without the state");
		stop_agent();
	}
	assert_in_range(refused, rounds / 10, 2 * rounds - rounds / 10);
	free(texts[0]);
	free(texts[1]);
}
