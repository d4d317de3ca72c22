#include "options/parse.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"

#define NAME_SIZE 64
#define MAX_TEXT 4095
#define MAX_LIST 10000

static void *member(void *values, const struct ibs_option *option)
{
	return (char *)values + option->offset;
}

const struct ibs_option *ibs_option_find_in(const struct ibs_option *table,
					    const char *name)
{
	for (const struct ibs_option *o = table; o->name; o++)
		if (!strcasecmp(name, o->name) ||
		    (o->key && !strcasecmp(name, o->key)))
			return o;
	return NULL;
}

const struct ibs_option *ibs_option_find(const char *name)
{
	return ibs_option_find_in(ibs_option_table, name);
}

bool ibs_option_names_path(const struct ibs_option *option)
{
	return option->argument && (!strcmp(option->argument, "FILE") ||
				    !strcmp(option->argument, "DIR"));
}

/* Levenshtein's distance. @known is shorter than NAME_SIZE. */
static size_t distance(const char *typed, const char *known)
{
	size_t length = strlen(known), row[NAME_SIZE];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; typed[i] && i < NAME_SIZE; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced =
				diagonal + (tolower((unsigned char)typed[i]) !=
					    known[j - 1]);

			diagonal = row[j];
			row[j] = IBS_MIN(replaced,
					 IBS_MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

/* The entry whose name is nearest to a mistyped @name, or NULL. */
static const struct ibs_option *find_nearest(const char *name)
{
	const struct ibs_option *nearest = NULL;
	size_t least = strlen(name) > 8 ? 5 : 3;

	for (const struct ibs_option *o = ibs_option_table; o->name; o++) {
		size_t edits = distance(name, o->name);

		if (edits < least) {
			least = edits;
			nearest = o;
		}
	}
	return nearest;
}

char *ibs_option_allows(const struct ibs_option *option, char *to, size_t size)
{
	switch (option->type) {
	case IBS_OPTION_FLAG:
		snprintf(to, size, "true or false");
		break;
	case IBS_OPTION_CHOICE:
		snprintf(to, size, "one of %s", option->argument);
		break;
	case IBS_OPTION_INTEGER:
		snprintf(to, size, "a whole number from %.0f to %.0f",
			 option->min, option->max);
		break;
	case IBS_OPTION_REAL:
		snprintf(to, size, "a number from %.10g to %.10g", option->min,
			 option->max);
		break;
	case IBS_OPTION_SECONDS:
		snprintf(to, size, "%.10g to %.10g seconds", option->min,
			 option->max);
		break;
	case IBS_OPTION_TEXT:
	case IBS_OPTION_LIST:
		snprintf(to, size, "%s", option->argument);
		break;
	}
	return to;
}

/* The position of @word among the @words between '|', or -1. */
static int choose(const char *words, const char *word)
{
	for (int position = 0;; position++) {
		size_t length = strcspn(words, "|");

		if (strlen(word) == length && !strncasecmp(words, word, length))
			return position;
		if (!words[length])
			return -1;
		words += length + 1;
	}
}

static bool parse_number(const struct ibs_option *option, const char *text,
			 double *number)
{
	static const double units[] = { 1, 0.001, 1, 60, 3600, 86400 };
	const char *rest;

	if (ibs_text_parse_real(text, number, &rest))
		return false;

	int unit = choose("|ms|s|m|h|d", rest);

	if (unit < 0 || (unit && option->type != IBS_OPTION_SECONDS))
		return false;
	*number *= units[unit];
	if (option->type == IBS_OPTION_INTEGER && *number != floor(*number))
		return false;
	return *number >= option->min && *number <= option->max;
}

/* *@number becomes the number, the seconds, a choice's index, or 0 or 1. */
static bool parse(const struct ibs_option *option, const char *text,
		  double *number)
{
	int position;

	switch (option->type) {
	case IBS_OPTION_FLAG:
		position = choose("false|true|no|yes|off|on|0|1", text);
		*number = position % 2;
		return position >= 0;
	case IBS_OPTION_CHOICE:
		position = choose(option->argument, text);
		*number = position;
		return position >= 0;
	case IBS_OPTION_INTEGER:
	case IBS_OPTION_REAL:
	case IBS_OPTION_SECONDS:
		return parse_number(option, text, number);
	case IBS_OPTION_TEXT:
	case IBS_OPTION_LIST:
		break;
	}
	return *text && strlen(text) <= MAX_TEXT;
}

static int append(struct ibs_strings *list, const char *text,
		  struct ibs_error *err)
{
	if (list->count >= MAX_LIST)
		return ibs_fail(err, E2BIG,
				"it is given more than %d times; use patterns",
				MAX_LIST);
	if (ibs_array_reserve(list->items, list->capacity, list->count + 1))
		return ibs_fail_memory(err);
	list->items[list->count] = strdup(text);
	if (!list->items[list->count])
		return ibs_fail_memory(err);
	list->count++;
	return 0;
}

static int replace(char **string, const char *text, struct ibs_error *err)
{
	char *copy = strdup(text);

	if (!copy)
		return ibs_fail_memory(err);
	free(*string);
	*string = copy;
	return 0;
}

static int store(void *values, const struct ibs_option *option,
		 const char *text, struct ibs_error *err)
{
	void *place = member(values, option);
	char allowed[128];
	double number = 0;

	if (!parse(option, text, &number))
		return ibs_fail(
			err, EINVAL, "give %s",
			ibs_option_allows(option, allowed, sizeof(allowed)));
	if (option->check && option->check(text, err))
		return -EINVAL;

	switch (option->type) {
	case IBS_OPTION_FLAG:
		*(bool *)place = number != 0;
		break;
	case IBS_OPTION_CHOICE:
	case IBS_OPTION_INTEGER:
		*(int *)place = (int)number;
		break;
	case IBS_OPTION_REAL:
	case IBS_OPTION_SECONDS:
		*(double *)place = number;
		break;
	case IBS_OPTION_TEXT:
		return replace(place, text, err);
	case IBS_OPTION_LIST:
		return append(place, text, err);
	}
	return 0;
}

int ibs_option_unknown(const char *typed, struct ibs_error *err)
{
	bool dashed = !strncmp(typed, "--", 2);
	const struct ibs_option *nearest =
		find_nearest(typed + (dashed ? 2 : 0));
	char shown[80];

	ibs_text_clean(shown, sizeof(shown), typed, sizeof(shown));
	if (!nearest)
		return ibs_fail(err, EINVAL,
				"unknown option %s; %s lists them all", shown,
				dashed ? "--help" : "ibsweep-execd --help");
	return ibs_fail(err, EINVAL, "unknown option %s; did you mean %s%s?",
			shown, dashed ? "--" : "",
			dashed ? nearest->name : nearest->key);
}

int ibs_option_set(const struct ibs_option *option, void *values,
		   const char *typed, const char *value, struct ibs_error *err)
{
	struct ibs_error why;
	char shown[80];

	if (!value && option->type != IBS_OPTION_FLAG)
		return ibs_fail(
			err, EINVAL, "%s needs a value: give %s", typed,
			ibs_option_allows(option, shown, sizeof(shown)));
	if (!value)
		value = "true";

	int rc = store(values, option, value, &why);

	if (!rc && option->given)
		*(bool *)((char *)values + option->given) = true;
	if (!rc)
		return 0;
	ibs_text_clean(shown, sizeof(shown), value, sizeof(shown));
	return ibs_fail(err, -rc, "%s cannot be \"%s\": %s", typed, shown,
			why.text);
}

void ibs_option_warn_replaced(const struct ibs_option *option, bool by_key,
			      const char *first, const char *second,
			      const struct ibs_hooks *hooks)
{
	bool per_rail = !strcmp(option->name, "device") ||
			!strcmp(option->name, "fabric");

	if (option->type == IBS_OPTION_TEXT && strcmp(first, second) != 0)
		ibs_log(hooks, IBS_LOG_WARNING,
			"%s%s is given more than once, so \"%.200s\" replaces "
			"\"%.200s\": %s",
			by_key ? "" : "--", by_key ? option->key : option->name,
			second, first,
			per_rail ? "run one instance for each fabric" :
				   "remove one of them");
}

int ibs_options_set(struct ibs_options *options, const char *name,
		    const char *value, struct ibs_error *err)
{
	const struct ibs_option *option = ibs_option_find(name);

	return option ? ibs_option_set(option, options, name, value, err) :
			ibs_option_unknown(name, err);
}

int ibs_values_init(const struct ibs_option *table, void *values,
		    struct ibs_error *err)
{
	for (const struct ibs_option *o = table; o->name; o++) {
		int rc = o->preset ? store(values, o, o->preset, err) : 0;

		if (rc)
			return rc;
	}
	return 0;
}

void ibs_values_release(const struct ibs_option *table, void *values)
{
	for (const struct ibs_option *o = table; o->name; o++) {
		if (o->type == IBS_OPTION_TEXT)
			free(*(char **)member(values, o));
		if (o->type != IBS_OPTION_LIST)
			continue;

		struct ibs_strings *list = member(values, o);

		for (uint32_t i = 0; i < list->count; i++)
			free(list->items[i]);
		free(list->items);
	}
}

int ibs_options_init(struct ibs_options *options, struct ibs_error *err)
{
	*options = (struct ibs_options){ 0 };
	return ibs_values_init(ibs_option_table, options, err);
}

void ibs_options_release(struct ibs_options *options)
{
	ibs_values_release(ibs_option_table, options);
	*options = (struct ibs_options){ 0 };
}
