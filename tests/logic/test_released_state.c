/*
 * The state files in tests/released/state must open, whole, in every release.
 * They were saved in the world of live_rich_past(), so change neither.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

static const char *const paths[] = { FABRIC_STATE, HOST_STATE };
static char *released;

/* Tests run in a folder of their own. */
__attribute__((constructor)) static void find_released(void)
{
	static char folder[PATH_MAX];
	const char *top = getenv("srcdir");

	released = realpath(top ? top : ".", folder);
}

static char *read_released(const char *path)
{
	char whole[2 * PATH_MAX];

	snprintf(whole, sizeof(whole), "%s/tests/released/%s", released, path);

	char *text = read_file(whole);

	if (!text)
		fail_msg("no %s; run this in the source folder, or set srcdir",
			 whole);
	return text;
}

/* Leaves the fabric as it was then, and those files in the state folder. */
static void go_back(void)
{
	build_rich_world();
	live_rich_past();
	stop_agent();
	for (size_t i = 0; i < IBS_ARRAY_SIZE(paths); i++) {
		char *text = read_released(paths[i]);

		write_file(paths[i], text, strlen(text));
		free(text);
	}
}

LOGIC_TEST(findings_and_totals_of_version_1_go_on)
{
	go_back();
	fake_do("add leaf01:4 rcv_errors=2");
	start_with_state(RICH_OPTIONS);
	sweeps(5, 1);
	assert_logged("W! ", 0);
	assert_count_in(RAISED, "", 0);
	assert_cleared(NONE);
	assert_findings("link_down warning mlx5_1:1",
			"link_errors warning mlx5_0:1",
			"link_down critical leaf 100% = \"two\":5",
			"link_down warning leaf 100% = \"two\":2",
			"link_degraded warning leaf01:6",
			"link_errors warning leaf01:4",
			"link_errors warning node0003:1");
	assert_int_equal(count("ib_finding since=1700001007"), 7);
	assert_has(port_at("leaf01:4"), "rcv_errors=7");
	assert_has(one("ib_hca device=mlx5_0"), "symbol_errors=3");
}

/* Times move on, and are the keys that end in "_age" or hold a colon. */
static size_t lasting_length(const char *word)
{
	size_t length = strcspn(word, " \n"), key = strcspn(word, "= \n");
	bool is_time =
		(key >= 4 && !strncmp(word + key - 4, "_age", 4)) ||
		(memchr(word, ':', length) && strncmp(word, "counts=", 7) != 0);

	return is_time ? key : length;
}

static const char *next_word(const char *word)
{
	word += strcspn(word, " \n");
	return word + !!*word;
}

/* An agent that never sees the fabric writes back what it has read. */
LOGIC_TEST(no_word_of_version_1_is_lost)
{
	go_back();
	fake_do("device gone");
	start_with_state(RICH_OPTIONS);
	sweep();
	stop_agent();

	char *old = read_released(FABRIC_STATE), *new = read_file(FABRIC_STATE);
	const char *end = strstr(old, "\nchecksum "), *at = new;

	assert_contains(new, "collector_blind");
	for (const char *word = strstr(old, "\nnode ") + 1; word < end;
	     word = next_word(word)) {
		size_t length = lasting_length(word);

		while (*at && (lasting_length(at) != length ||
			       strncmp(at, word, length) != 0))
			at = next_word(at);
		if (!*at)
			fail_msg("lost at: %.80s", word);
		at = next_word(at);
	}
	free(old);
	free(new);
}
