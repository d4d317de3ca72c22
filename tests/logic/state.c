#define LOGIC_KEEP_CALLER
#include "state.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hosts.h"

void start_with_state(const char *options)
{
	start("--state-dir state %s", options);
}

/* A core that never sweeps touches nothing. */
void stop_agent(void)
{
	start(" ");
}

void kill_agent(void)
{
	const char *paths[] = { FABRIC_STATE, HOST_STATE };
	char *texts[] = { read_file(paths[0]), read_file(paths[1]) };

	stop_agent();
	for (int i = 0; i < 2; i++) {
		if (texts[i])
			write_file(paths[i], texts[i], strlen(texts[i]));
		free(texts[i]);
	}
}

char *read_file(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0)
		*text = '\0';
	fclose(file);
	return text;
}

void write_file(const char *path, const char *text, size_t length)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(text, 1, length, file), length);
	assert_int_equal(fclose(file), 0);
}

void write_sealed(const char *path, const char *text)
{
	const char *end = strstr(text, "checksum fnv1a=");
	char *body = strndup(text, end ? (size_t)(end - text) : SIZE_MAX),
	     *whole;
	int length = asprintf(&whole, "%schecksum fnv1a=0x%016" PRIx64 "\n",
			      body, ibs_text_hash(body));

	assert_true(length > 0);
	write_file(path, whole, length);
	free(whole);
	free(body);
}

void move_saved_time(const char *path, const char *key, int seconds)
{
	char *text = read_file(path), *at = strstr(text, key), *rest, *moved;

	assert_non_null(at);
	at += strlen(key) + 1;

	long long ms = strtoll(at, &rest, 10) + seconds * 1000LL;

	assert_true(asprintf(&moved, "%.*s%lld%s", (int)(at - text), text, ms,
			     rest) > 0);
	write_sealed(path, moved);
	free(moved);
	free(text);
}

static void spoil_boot_id(const char *path, size_t offset)
{
	char *text = read_file(path), *at = strstr(text, " boot_id=");

	assert_non_null(at);
	at[offset] = 'x';
	write_sealed(path, text);
	free(text);
}

void change_boot_id(const char *path)
{
	spoil_boot_id(path, strlen(" boot_id="));
}

/* Readers skip a key that they do not know. */
void remove_boot_id(const char *path)
{
	spoil_boot_id(path, strlen(" "));
}

unsigned count_files(const char *pattern)
{
	glob_t found;
	unsigned count = glob(pattern, 0, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return count;
}

char *read_only_file(const char *pattern)
{
	glob_t found;

	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	assert_int_equal(found.gl_pathc, 1);

	char *text = read_file(found.gl_pathv[0]);

	globfree(&found);
	return text;
}

void build_rich_world(void)
{
	managed_tree();
	fake_do("describe leaf02 leaf 100%% = \"two\"");
	fake_do("connectx7 node0003");
	fake_do("capabilities spine02 0x5300 0x2");
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", 2, 0);
}

void live_rich_past(void)
{
	start_with_state(RICH_OPTIONS);
	fake_do("traffic leaf01:2 1e9");
	fake_do("sysfs mlx5_0/ports/1/hw_counters/out_of_buffer 70");
	settle();
	fake_do("add node0003 symbol_errors=9");
	fake_do("add leaf01:4 rcv_errors=5");
	fake_do("set-wide spine02:1 rcv_errors=18446744073709551576");
	fake_do("sysfs mlx5_0/ports/1/counters/symbol_error 3");
	fake_do("train leaf01:6 1 HDR");
	fake_do("unlink leaf02:5");
	fake_do("unlink leaf02:2");
	set_up("mlx5_1", false);
	settle();
	fake_do("clear leaf01:4 both rcv_errors");
	fake_do("sysfs mlx5_0/ports/1/counters/symbol_error 0");
	fake_do("sysfs mlx5_0/ports/1/hw_counters/out_of_buffer 1");
	sweeps(10, 1);
}
