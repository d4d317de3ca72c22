#define LOGIC_KEEP_CALLER
#include "harness.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MAX_TESTS = 1024,
	MAX_ENTRIES = 4096,
	MAX_WORDS = 64,
	LINE_SIZE = 1024,
};

/* A tag or a field. */
struct item {
	const char *key;
	char *text;
};

struct record {
	struct record *next;
	const char *name;
	int64_t time_ns;
	unsigned count, field_count;
	struct item items[];
};

struct entries {
	char *lines[MAX_ENTRIES];
	unsigned count;
};

/* The last value of each total of one port. */
struct totals {
	char port[64];
	struct {
		const struct ibs_field *field;
		int64_t value;
	} seen[IBS_MAX_VALUES];
};

static struct {
	struct ibs_options options;
	struct ibs *ibs;
	struct ibs_error err;
	struct record *records, **end;
	struct entries lists[LIST_COUNT];
	void *totals;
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

/* Declares @to and fills it from the caller's "@format, ...". */
#define FORMAT(to, format)                       \
	char to[LINE_SIZE];                      \
	va_list args;                            \
	va_start(args, format);                  \
	vsnprintf(to, sizeof(to), format, args); \
	va_end(args)

/* Failing */

void called_from(const char *file, int line)
{
	caller_file = file;
	caller_line = line;
}

static void print_record(const struct record *record)
{
	fprintf(stderr, "  %s", record->name);
	for (unsigned i = 0; i < record->count; i++)
		fprintf(stderr, " %s=%s", record->items[i].key,
			record->items[i].text);
	fputc('\n', stderr);
}

static void print_list(enum list list)
{
	fprintf(stderr, "%s:\n", list_names[list]);
	for (unsigned i = 0; i < core.lists[list].count; i++)
		fprintf(stderr, "  %s\n", core.lists[list].lines[i]);
}

static _Noreturn IBS_PRINTF(1, 2) void fail_test(const char *format, ...)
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

/* Queries */

static const char *lookup(const struct record *record, const char *key,
			  size_t length)
{
	for (unsigned i = 0; i < record->count; i++)
		if (!strncmp(record->items[i].key, key, length) &&
		    !record->items[i].key[length])
			return record->items[i].text;
	return NULL;
}

static bool is_word(const char *word, const char *at, size_t length)
{
	return !strncmp(word, at, length) && !word[length];
}

/* A misspelt name would be absent for ever, and so prove nothing. */
static void require_known(const char *key, size_t length)
{
	if (is_word("notification", key, length))
		return;
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (is_word(ibs_tag_defs[tag].name, key, length))
			return;
	for (size_t d = 0; ibs_record_defs[d]; d++) {
		const struct ibs_field_group *groups =
			ibs_record_defs[d]->groups;

		if (is_word(ibs_record_defs[d]->name, key, length))
			return;
		for (int g = 0; g < IBS_MAX_GROUPS; g++)
			for (size_t f = 0; f < groups[g].count; f++)
				if (is_word(groups[g].fields[f].name, key,
					    length))
					return;
	}
	fail_test("no record, tag or field is called %.*s", (int)length, key);
}

static void require_all_known(const char *terms)
{
	for (; *(terms += strspn(terms, " !")); terms += strcspn(terms, " "))
		require_known(terms, strcspn(terms, " ="));
}

/* The first term that @record does not meet, or NULL. */
static const char *unmet(const struct record *record, const char *terms)
{
	for (; *(terms += strspn(terms, " ")); terms += strcspn(terms, " ")) {
		bool absent = *terms == '!';
		const char *key = terms + absent;
		const char *end = key + strcspn(key, " =");
		const char *value = lookup(record, key, (size_t)(end - key));
		bool holds = value &&
			     (*end != '=' ||
			      is_word(value, end + 1, strcspn(end + 1, " ")));

		if (holds == absent)
			return terms;
	}
	return NULL;
}

static const struct record *next_match(const struct record *record,
				       const char *query)
{
	size_t length = strcspn(query, " ");

	while (record && (!is_word(record->name, query, length) ||
			  unmet(record, query + length)))
		record = record->next;
	return record;
}

unsigned count(const char *query, ...)
{
	unsigned found = 0;

	FORMAT(line, query);
	require_all_known(line);
	for (const struct record *r = core.records; (r = next_match(r, line));
	     r = r->next)
		found++;
	return found;
}

const struct record *nth(unsigned index, const char *query, ...)
{
	FORMAT(line, query);
	require_all_known(line);

	const struct record *record = next_match(core.records, line);

	while (record && index--)
		record = next_match(record->next, line);
	return record;
}

const struct record *one(const char *query, ...)
{
	FORMAT(line, query);

	unsigned found = count("%s", line);
	int shown = (int)(found ? strlen(line) : strcspn(line, " "));

	if (found == 1)
		return next_match(core.records, line);
	for (unsigned i = 0; i < 40 && nth(i, "%.*s", shown, line); i++)
		print_record(nth(i, "%.*s", shown, line));
	fail_test("%u records match \"%s\"", found, line);
}

const struct record *port_at(const char *place)
{
	const char *colon = strchr(place, ':');

	return one("ib_port node=%.*s port=%s", (int)strcspn(place, ":"), place,
		   colon ? colon + 1 : "1");
}

unsigned count_all(void)
{
	unsigned found = 0;

	for (const struct record *r = core.records; r; r = r->next)
		found++;
	return found;
}

const struct record *match_after(const struct record *record, const char *query)
{
	return next_match(record->next, query);
}

unsigned tags_in(const struct record *record)
{
	return record->count - record->field_count;
}

unsigned fields_in(const struct record *record)
{
	return record->field_count;
}

int64_t time_of(const struct record *record)
{
	return record->time_ns - FAKE_EPOCH_NS;
}

const char *text_or_null(const struct record *record, const char *key)
{
	return lookup(record, key, strlen(key));
}

bool has(const struct record *record, const char *terms, ...)
{
	FORMAT(line, terms);
	require_all_known(line);
	return !unmet(record, line);
}

void assert_has(const struct record *record, const char *terms, ...)
{
	FORMAT(line, terms);
	require_all_known(line);

	const char *term = unmet(record, line);

	if (!term)
		return;
	print_record(record);
	fail_test("expected %.*s", (int)strcspn(term, " "), term);
}

const char *text(const struct record *record, const char *key)
{
	const char *value = lookup(record, key, strlen(key));

	if (value)
		return value;
	print_record(record);
	fail_test("expected %s", key);
}

int64_t integer(const struct record *record, const char *key)
{
	char *end;
	int64_t value = strtoll(text(record, key), &end, 10);

	if (*end)
		fail_test("%s=%s is no integer", key, text(record, key));
	return value;
}

double real(const struct record *record, const char *key)
{
	char *end;
	double value = strtod(text(record, key), &end);

	if (*end)
		fail_test("%s=%s is no number", key, text(record, key));
	return value;
}

void assert_near(const struct record *record, const char *key, double value,
		 double margin)
{
	if (fabs(real(record, key) - value) <= margin)
		return;
	print_record(record);
	fail_test("expected %s within %g of %g", key, margin, value);
}

void assert_contains(const char *whole, const char *part)
{
	if (!strstr(whole, part))
		fail_test("\"%s\" lacks \"%s\"", whole, part);
}

/* Keeping a sweep */

static char *text_of(const struct ibs_value *value)
{
	char number[32];

	if (value->field->type == IBS_TEXT)
		return strdup(value->text);
	if (value->field->type == IBS_REAL)
		snprintf(number, sizeof(number), "%.17g", value->real);
	else if (value->field->type == IBS_UNSIGNED)
		snprintf(number, sizeof(number), "%" PRIu64, value->raw);
	else
		snprintf(number, sizeof(number), "%" PRId64, value->integer);
	return strdup(number);
}

static void note_finding(const struct ibs_record *from,
			 const struct record *record)
{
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
	if (!unmet(record, "active=1"))
		append(ACTIVE, "%s", line);
}

static int compare_ports(const void *a, const void *b)
{
	return strcmp(a, b);
}

static struct totals *totals_of(const struct ibs_record *port)
{
	struct totals *fresh = calloc(1, sizeof(*fresh));

	snprintf(fresh->port, sizeof(fresh->port), "%s:%s",
		 port->tags[IBS_TAG_NODE_GUID], port->tags[IBS_TAG_PORT]);

	struct totals *kept =
		*(struct totals **)tsearch(fresh, &core.totals, compare_ports);

	if (kept != fresh)
		free(fresh);
	return kept;
}

static bool is_sane(const struct ibs_record *port, struct totals *totals,
		    const struct ibs_value *value)
{
	const char *name = value->field->name;

	if (value->field->type == IBS_TOTAL) {
		unsigned i = 0;

		while (totals->seen[i].field &&
		       totals->seen[i].field != value->field)
			i++;

		int64_t before = totals->seen[i].value;

		totals->seen[i].field = value->field;
		totals->seen[i].value = value->integer;
		/* A total may wrap at 2^63. */
		return value->integer >= before ||
		       before - value->integer > INT64_MAX / 2;
	}
	if (value->field->type != IBS_REAL)
		return true;
	if (strstr(name, "_ratio") || strstr(name, "_utilization"))
		return value->real >= 0 && value->real <= 1;
	if (!strstr(name, "_bps"))
		return true;

	const struct ibs_value *rate = ibs_record_find(port, "rate_bps");

	return value->real >= 0 &&
	       value->real <= (rate ? (double)rate->integer : 1e13);
}

static void check_port(const struct ibs_record *port)
{
	struct totals *totals = totals_of(port);

	for (unsigned i = 0; i < port->count; i++)
		if (!is_sane(port, totals, &port->values[i]))
			snprintf(core.insane, sizeof(core.insane),
				 "%s of %s:%s fell or is impossible",
				 port->values[i].field->name,
				 port->tags[IBS_TAG_NODE],
				 port->tags[IBS_TAG_PORT]);
}

static int keep_record(void *context, const struct ibs_record *from)
{
	struct record *record =
		calloc(1, sizeof(*record) + (IBS_TAG_COUNT + from->count) *
						    sizeof(struct item));

	(void)context;
	record->name = from->notify_only ? "notification" : from->def->name;
	record->time_ns = from->time_ns;
	record->field_count = from->count;
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (from->tags[tag])
			record->items[record->count++] =
				(struct item){ ibs_tag_defs[tag].name,
					       strdup(from->tags[tag]) };
	for (unsigned i = 0; i < from->count; i++)
		record->items[record->count++] =
			(struct item){ from->values[i].field->name,
				       text_of(&from->values[i]) };
	*core.end = record;
	core.end = &record->next;
	if (verbose)
		print_record(record);
	if (from->tags[IBS_TAG_KIND])
		note_finding(from, record);
	if (!strcmp(record->name, "ib_port"))
		check_port(from);
	return 0;
}

static void forget_sweep(void)
{
	while (core.records) {
		struct record *record = core.records;

		core.records = record->next;
		for (unsigned i = 0; i < record->count; i++)
			free(record->items[i].text);
		free(record);
	}
	core.end = &core.records;
	empty(ACTIVE);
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
	forget_sweep();
	for (int list = 0; list < LIST_COUNT; list++)
		empty(list);
	tdestroy(core.totals, free);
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
		forget_sweep();
		core.sweeps++;
		if (verbose)
			fprintf(stderr, "sweep %u\n", core.sweeps);
		core.err.text[0] = '\0';
		rc = ibs_sweep(core.ibs, &core.err);
		ibs_walk(core.ibs, keep_record, NULL);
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
