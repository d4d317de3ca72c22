/* The records of the last sweep as text, and queries over them. */
#define LOGIC_KEEP_CALLER
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness_parts.h"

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

/* Nobody asks about most sweeps, so the first query makes the copies. */
static const struct ibs *uncopied;
static struct record *records;

/* Copying */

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

static int copy_record(void *context, const struct ibs_record *from)
{
	struct record ***end = context;
	struct record *record =
		calloc(1, sizeof(*record) + (IBS_TAG_COUNT + from->count) *
						    sizeof(struct item));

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
	**end = record;
	*end = &record->next;
	return 0;
}

static const struct record *first_record(void)
{
	struct record **end = &records;

	if (uncopied)
		ibs_walk(uncopied, copy_record, &end);
	uncopied = NULL;
	return records;
}

void offer_records(const struct ibs *ibs)
{
	while (records) {
		struct record *record = records;

		records = record->next;
		for (unsigned i = 0; i < record->count; i++)
			free(record->items[i].text);
		free(record);
	}
	uncopied = ibs;
}

void print_record(const struct record *record)
{
	fprintf(stderr, "  %s", record->name);
	for (unsigned i = 0; i < record->count; i++)
		fprintf(stderr, " %s=%s", record->items[i].key,
			record->items[i].text);
	fputc('\n', stderr);
}

void print_records(void)
{
	for (const struct record *r = first_record(); r; r = r->next)
		print_record(r);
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
	for (const struct record *r = first_record(); (r = next_match(r, line));
	     r = r->next)
		found++;
	return found;
}

const struct record *nth(unsigned index, const char *query, ...)
{
	FORMAT(line, query);
	require_all_known(line);

	const struct record *record = next_match(first_record(), line);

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
		return next_match(first_record(), line);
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

	for (const struct record *r = first_record(); r; r = r->next)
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
