#include "options/argv.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define TYPED_SIZE 66

static bool is_long(const char *word)
{
	return !strncmp(word, "--", 2);
}

/* The "--name" of "--name=value". Returns @to. */
static char *without_value(char to[TYPED_SIZE], const char *word)
{
	snprintf(to, TYPED_SIZE, "%.*s", (int)strcspn(word, "="), word);
	return to;
}

const struct ibs_option *ibs_argv_find(const struct ibs_option *table,
				       const char *word)
{
	char typed[TYPED_SIZE];

	if (is_long(word))
		return ibs_option_find_in(table,
					  without_value(typed, word) + 2);
	if (!ibs_argv_is_option(word) || word[2])
		return NULL;
	for (const struct ibs_option *o = table; o->name; o++)
		if (o->letter == word[1])
			return o;
	return NULL;
}

bool ibs_settings_have(const struct ibs_settings *given, const char *name)
{
	for (uint32_t i = 0; i < given->count; i++)
		if (!strcmp(given->items[i].option->name, name))
			return true;
	return false;
}

void ibs_settings_warn_replaced(const struct ibs_settings *given,
				const struct ibs_hooks *hooks)
{
	const struct ibs_setting *items = given->items;

	for (uint32_t i = 0; i < given->count; i++) {
		uint32_t next = i + 1;

		while (next < given->count &&
		       items[next].option != items[i].option)
			next++;
		if (next < given->count)
			ibs_option_warn_replaced(items[i].option, false,
						 items[i].value,
						 items[next].value, hooks);
	}
}

static int note(struct ibs_settings *given, struct ibs_setting setting,
		struct ibs_error *err)
{
	if (ibs_array_reserve(given->items, given->capacity, given->count + 1))
		return ibs_fail_memory(err);
	given->items[given->count++] = setting;
	return 0;
}

/* Returns how many words it took, or an error. */
static int take_option(const struct ibs_option_set *set,
		       const struct ibs_option *option, char *const *argv,
		       struct ibs_error *err)
{
	const char *equals = strchr(argv[0], '=');
	const char *value = equals && !option->final ? equals + 1 : NULL;
	bool is_flag = option->type == IBS_OPTION_FLAG;
	bool takes_next = !equals && !is_flag;
	char typed[TYPED_SIZE];

	/* The next option is not a value: "--save --json" names no file. */
	if (takes_next && argv[1] && !is_long(argv[1]))
		value = argv[1];
	if (is_flag && value && !option->key)
		return ibs_fail(err, EINVAL, "--%s takes no value",
				option->name);
	if (!is_flag && set->once &&
	    ibs_settings_have(set->given, option->name))
		return ibs_fail(err, EINVAL, "give --%s only once",
				option->name);

	int rc = ibs_option_set(option, set->values,
				without_value(typed, argv[0]), value, err);

	if (!rc && set->given)
		rc = note(set->given, (struct ibs_setting){ option, value },
			  err);
	return rc ? rc : 1 + takes_next;
}

/* Takes a word that no set knows. Returns 1, or an error. */
static int take_operand(struct ibs_operands *operands, char *const *argv,
			struct ibs_error *err)
{
	char shown[TYPED_SIZE];

	if (operands && !ibs_argv_is_option(*argv) &&
	    operands->count < IBS_MIN(operands->most, IBS_MAX_OPERANDS)) {
		operands->words[operands->count++] = *argv;
		return 1;
	}
	if (operands)
		operands->stray = argv;
	if (is_long(*argv))
		return ibs_option_unknown(without_value(shown, *argv), err);
	ibs_text_clean(shown, sizeof(shown), *argv, sizeof(shown));
	return ibs_fail(err, EINVAL,
			"\"%s\" is not an option; --help lists them all",
			shown);
}

int ibs_argv_parse(const struct ibs_option_set *sets, char *const *argv,
		   struct ibs_operands *operands, struct ibs_error *err)
{
	while (*argv) {
		const struct ibs_option_set *set = sets;
		const struct ibs_option *option = NULL;

		while (set->table &&
		       !(option = ibs_argv_find(set->table, *argv)))
			set++;

		int taken = option ? take_option(set, option, argv, err) :
				     take_operand(operands, argv, err);

		if (taken < 0)
			return taken;
		if (option && option->final)
			break;
		argv += taken;
	}
	return 0;
}
