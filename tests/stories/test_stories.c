/*
 * Plays each NAME.story on the fake, and compares all that the core did with
 * NAME.golden. With IBSWEEP_RECORD=1 it writes that file instead. A story has
 * comments, the lines of ../fake/verbs.c, and these:
 *
 *	open OPTION...		starts the core, or starts it again
 *	sweep [COUNT [SECONDS]]	that many sweeps, that long apart; 1 and 1
 *	interrupt		the stop hook ends the next sweep at once
 */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "../fake/fake.h"
#include "../unit/unit.h"
#include "transcript.h"

#define MAX_STORIES 256

static struct ibs_options options;
static struct ibs *ibs;
static bool interrupted;

static bool should_stop(void *context)
{
	(void)context;
	return interrupted;
}

static void close_core(void)
{
	ibs_close(ibs);
	ibs = NULL;
	ibs_options_release(&options);
}

static void open_core(char *words)
{
	struct ibs_hooks hooks = { transcript_log, should_stop, NULL };
	struct ibs_error err = { "" };
	char *name;

	close_core();
	assert_int_equal(ibs_options_init(&options, &err), 0);
	options.source = IBS_SOURCE_FABRIC;
	assert_int_equal(ibs_options_set(&options, "sysfs-root", "sys", &err),
			 0);
	while ((name = strtok_r(NULL, " ", &words))) {
		const char *value = strchr(name, '=');

		name[strcspn(name, "=")] = '\0';
		if (ibs_options_set(&options, name + 2,
				    value ? value + 1 : NULL, &err))
			fail_msg("%s", err.text);
	}
	if (ibs_open(&ibs, &options, &hooks, &fake_backend, &err))
		fail_msg("%s", err.text);
}

static void sweep(char *words)
{
	long count = strtol(words, &words, 10);
	double seconds = strtod(words, NULL);

	for (long i = 0; i < IBS_MAX(count, 1); i++) {
		fake_wait_ns(ibs_ns(seconds > 0 ? seconds : 1));
		transcript_sweep(ibs);
		interrupted = false;
	}
}

static void play(FILE *story, FILE *to)
{
	char line[1024];

	fake_begin();
	transcript_begin(to);
	while (fgets(line, sizeof(line), story)) {
		line[strcspn(line, "\n")] = '\0';
		if (!*line || *line == '#')
			continue;
		if (!strncmp(line, "sweep", strlen("sweep"))) {
			sweep(line + strlen("sweep"));
			continue;
		}
		fprintf(to, "> %s\n", line);
		if (!strncmp(line, "open", strlen("open")))
			open_core(line + strlen("open"));
		else if (!strcmp(line, "interrupt"))
			interrupted = true;
		else
			fake_do("%s", line);
	}
	close_core();
	transcript_end();
	fake_end();
}

static void compare(const char *path, char *told)
{
	FILE *golden = fopen(path, "re");
	char *line = NULL;
	size_t room;

	if (!golden)
		fail_msg("%s is missing; IBSWEEP_RECORD=1 writes it", path);
	for (unsigned number = 1; told; number++) {
		const char *now = strsep(&told, "\n");
		bool more = getline(&line, &room, golden) > 0;

		line[more ? strcspn(line, "\n") : 0] = '\0';
		if (strcmp(line, now) != 0)
			fail_msg("%s:%u has\n%s\nbut the story now gives\n%s",
				 path, number, line, now);
	}
	free(line);
	fclose(golden);
}

static void test_story(void **state)
{
	const char *path = *state;
	char golden[PATH_MAX], *told = NULL;
	size_t size;
	FILE *story = fopen(path, "re"), *to = open_memstream(&told, &size);

	assert_true(story && to);
	play(story, to);
	fclose(story);
	fclose(to);
	snprintf(golden, sizeof(golden), "%.*s.golden",
		 (int)(strrchr(path, '.') - path), path);
	if (getenv("IBSWEEP_RECORD")) {
		FILE *file = fopen(golden, "we");

		assert_true(file && fputs(told, file) >= 0 && !fclose(file));
	}
	compare(golden, told);
	free(told);
}

/* An argument is a pattern for the stories to play. */
int main(int argc, char **argv)
{
	const char *top = getenv("srcdir");
	char pattern[PATH_MAX];
	glob_t stories;

	snprintf(pattern, sizeof(pattern), "%s/tests/stories/%s.story",
		 top ? top : ".", argc > 1 ? argv[1] : "*");
	if (glob(pattern, 0, NULL, &stories))
		die("no story; run it in the source folder, or set srcdir");

	static struct CMUnitTest tests[MAX_STORIES];
	static char names[MAX_STORIES][NAME_MAX];

	if (stories.gl_pathc > MAX_STORIES)
		die("too many stories; raise MAX_STORIES");
	for (size_t i = 0; i < stories.gl_pathc; i++) {
		const char *name = strrchr(stories.gl_pathv[i], '/') + 1;

		snprintf(names[i], NAME_MAX, "%.*s", (int)strcspn(name, "."),
			 name);
		tests[i] = (struct CMUnitTest){ names[i], test_story,
						.initial_state =
							stories.gl_pathv[i] };
	}

	int failed = _cmocka_run_group_tests("stories", tests, stories.gl_pathc,
					     NULL, NULL);

	globfree(&stories);
	return failed;
}
