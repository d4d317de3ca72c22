#define LOGIC_KEEP_CALLER
#include "harness.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness_parts.h"

enum {
	MAX_TESTS = 2048,
	MAX_ENTRIES = 4096,
	MAX_WORDS = 64,
};

struct entries {
	char *lines[MAX_ENTRIES];
	unsigned count;
};

static struct {
	struct ibs_options options;
	struct ibs *ibs;
	struct ibs_error err;
	struct entries lists[LIST_COUNT];
	char insane[LINE_SIZE];
	unsigned sweeps;
} core;

static const char *const list_names[LIST_COUNT] = {
	"active findings", "raised", "cleared", "notifications", "log",
};

static struct CMUnitTest tests[MAX_TESTS];
static void (*bodies[MAX_TESTS])(void);
static char names[MAX_TESTS][160];
static unsigned test_count;
static const char *caller_file;
static int caller_line;
static bool verbose, sets_allowed;

/* Failing */

void called_from(const char *file, int line)
{
	caller_file = file;
	caller_line = line;
}

static void print_list(enum list list)
{
	fprintf(stderr, "%s:\n", list_names[list]);
	for (unsigned i = 0; i < core.lists[list].count; i++)
		fprintf(stderr, "  %s\n", core.lists[list].lines[i]);
}

void fail_test(const char *format, ...)
{
	FORMAT(why, format);
	for (int list = 0; list < LIST_COUNT; list++)
		if (core.lists[list].count)
			print_list(list);
	fprintf(stderr, "after %u sweeps: %s\n", core.sweeps, why);
	_fail(caller_file, caller_line);
	abort();
}

void give_up(const char *condition)
{
	fail_test("still waiting for %s", condition);
}

/* Lists */

static IBS_PRINTF(2, 3) void append(enum list list, const char *format, ...)
{
	struct entries *entries = &core.lists[list];

	FORMAT(line, format);
	if (entries->count == MAX_ENTRIES)
		die("too many findings, events or log lines");
	entries->lines[entries->count++] = strdup(line);
}

static void empty(enum list list)
{
	while (core.lists[list].count)
		free(core.lists[list].lines[--core.lists[list].count]);
}

bool list_is(enum list list, const char *const *expected)
{
	const struct entries *entries = &core.lists[list];
	bool taken[MAX_ENTRIES] = { false };
	unsigned found = 0;

	for (; expected[found]; found++) {
		unsigned i = 0;

		while (i < entries->count &&
		       (taken[i] ||
			strcmp(entries->lines[i], expected[found]) != 0))
			i++;
		if (i == entries->count)
			return false;
		taken[i] = true;
	}
	return found == entries->count;
}

void assert_list(enum list list, const char *const *expected)
{
	if (list_is(list, expected))
		return;
	for (unsigned i = 0; nth(i, "ib_finding"); i++)
		print_record(nth(i, "ib_finding"));
	fprintf(stderr, "expected:%s\n", *expected ? "" : " none");
	for (; *expected; expected++)
		fprintf(stderr, "  %s\n", *expected);
	fail_test("the list \"%s\" is not as expected", list_names[list]);
}

unsigned count_in(enum list list, const char *part)
{
	unsigned found = 0;

	for (unsigned i = 0; i < core.lists[list].count; i++)
		found += strstr(core.lists[list].lines[i], part) != NULL;
	return found;
}

void assert_count_in(enum list list, const char *part, unsigned expected)
{
	if (count_in(list, part) != expected)
		fail_test("the list \"%s\" has \"%s\" %u times, not %u",
			  list_names[list], part, count_in(list, part),
			  expected);
}

/* Noting a sweep */

static void note_finding(const struct ibs_record *from)
{
	const struct ibs_value *active = ibs_record_find(from, "active");
	const char *const *tags = from->tags;
	const char *place =
		tags[IBS_TAG_NODE] ? tags[IBS_TAG_NODE] : tags[IBS_TAG_DEVICE];
	const char *port = tags[IBS_TAG_PORT], *action = tags[IBS_TAG_ACTION];
	char line[LINE_SIZE];

	snprintf(line, sizeof(line), "%s %s%s%s%s%s", tags[IBS_TAG_KIND],
		 tags[IBS_TAG_SEVERITY], place ? " " : "", place ? place : "",
		 port ? ":" : "", port ? port : "");
	if (action && !from->notify_only)
		append(strcmp(action, "raised") ? CLEARED : RAISED, "%s", line);
	if (action && from->notify)
		append(NOTIFIED, "%s %s", action, line);
	if (active && active->integer == 1)
		append(ACTIVE, "%s", line);
}

static int note_record(void *context, const struct ibs_record *record)
{
	(void)context;
	if (record->tags[IBS_TAG_KIND])
		note_finding(record);
	if (!core.insane[0])
		check_sanity(record, core.insane, sizeof(core.insane));
	return 0;
}

/* Running */

static void keep_log(void *context, enum ibs_log_level level, const char *line)
{
	(void)context;
	if (verbose)
		fprintf(stderr, "  %c! %s\n", "EWID"[level], line);
	if (level != IBS_LOG_DEBUG)
		append(LOGGED, "%c! %s", "EWID"[level], line);
}

static void stop(void)
{
	ibs_close(core.ibs);
	ibs_options_release(&core.options);
	offer_records(NULL);
	for (int list = 0; list < LIST_COUNT; list++)
		empty(list);
	forget_totals();
	memset(&core, 0, sizeof(core));
}

int try_start(const char *options, ...)
{
	static const struct ibs_hooks hooks = { .log = keep_log };
	const struct ibs_option_set sets[] = {
		{ ibs_option_table, &core.options }, { NULL }
	};
	char *words[MAX_WORDS + 1] = { NULL }, line[2 * LINE_SIZE],
				*rest = line;

	FORMAT(given, options);
	snprintf(line, sizeof(line), "--source fabric --sysfs-root sys %s",
		 given);
	for (int i = 0; i < MAX_WORDS; i++)
		words[i] = strtok_r(NULL, " ", &rest);
	stop();

	int rc = ibs_options_init(&core.options, &core.err);

	if (!rc)
		rc = ibs_argv_parse(sets, words, NULL, &core.err);
	return rc < 0 ? rc :
			ibs_open(&core.ibs, &core.options, &hooks,
				 &fake_backend, &core.err);
}

void start(const char *options, ...)
{
	FORMAT(given, options);
	if (try_start("%s", given))
		fail_test("%s", core.err.text);
}

int sweeps(unsigned count, double seconds)
{
	int rc = 0;

	if (!core.ibs)
		fail_test("the core is not started");
	while (count--) {
		fake_wait_ns(ibs_ns(seconds));
		empty(ACTIVE);
		core.sweeps++;
		if (verbose)
			fprintf(stderr, "sweep %u\n", core.sweeps);
		core.err.text[0] = '\0';
		rc = ibs_sweep(core.ibs, &core.err);
		offer_records(core.ibs);
		if (verbose)
			print_records();
		ibs_walk(core.ibs, note_record, NULL);
		ibs_delivered(core.ibs);
		if (core.insane[0])
			fail_test("%s", core.insane);
	}
	return rc;
}

int sweep(void)
{
	return sweeps(1, 1);
}

const struct ibs_report *last_report(void)
{
	return ibs_report(core.ibs);
}

const char *last_error(void)
{
	return core.err.text;
}

/* The program */

void allow_sets(void)
{
	sets_allowed = true;
}

static void assert_harmless(void)
{
	if (!sets_allowed)
		assert_int_equal(world->stats.sets, 0);
	assert_int_equal(world->stats.misaddressed, 0);
	assert_in_range(world->stats.peak_smps, 0, 4);
	assert_in_range(world->stats.peak_registers, 0, 1);
}

static int end_world(void **state)
{
	(void)state;
	stop();
	fake_end();
	return 0;
}

void new_world(void)
{
	assert_harmless();
	end_world(NULL);
	fake_begin();
}

static void run_body(void **state)
{
	sets_allowed = false;
	fake_begin();
	(*(void (**)(void))(*state))();
	assert_harmless();
}

void add_test(const char *file, const char *name, void (*run)(void))
{
	const char *subject = strrchr(file, '/') + strlen("/test_");
	unsigned i = test_count++;

	if (i == MAX_TESTS)
		die("too many tests; raise MAX_TESTS");
	snprintf(names[i], sizeof(names[i]), "%.*s/%s",
		 (int)strcspn(subject, "."), subject, name);
	bodies[i] = run;
	tests[i] = (struct CMUnitTest){ names[i], run_body, NULL, end_world,
					&bodies[i] };
}

/* An argument is a pattern for the tests to run, such as "links*". */
int main(int argc, char **argv)
{
	unsigned chosen = 0;

	verbose = getenv("IBSWEEP_VERBOSE");
	for (unsigned i = 0; i < test_count; i++)
		if (argc < 2 || !fnmatch(argv[1], names[i], 0))
			tests[chosen++] = tests[i];
	if (!chosen)
		die("no test has such a name");
	return _cmocka_run_group_tests("logic", tests, chosen, NULL, NULL) != 0;
}
