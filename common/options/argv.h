/* The one parser of command lines. */
#ifndef IBS_OPTIONS_ARGV_H
#define IBS_OPTIONS_ARGV_H

#include "options/parse.h"

#define IBS_MAX_OPERANDS 64

/* An option as it was given. The value is borrowed from the command line. */
struct ibs_setting {
	const struct ibs_option *option;
	const char *value; /* NULL for a flag alone */
};

/* Zero-initialise. The caller frees the items. */
struct ibs_settings {
	struct ibs_setting *items;
	uint32_t count, capacity;
};

/* A table and where its values go. A list of sets ends with a NULL table. */
struct ibs_option_set {
	const struct ibs_option *table;
	void *values;
	struct ibs_settings *given; /* receives each option in turn, or NULL */
	bool once; /* a second value for an option is an error; needs @given */
};

/* The words that are not options. Set @most, and zero the rest. */
struct ibs_operands {
	unsigned most, count;
	const char *words[IBS_MAX_OPERANDS];
	/* After a failure: the unknown option or surplus operand, or NULL. */
	char *const *stray;
};

/*
 * Reads the NULL-ended @argv: "--name value", "--name=value", "--flag", short
 * forms and operands. The first set that knows an option gets it. @operands may
 * be NULL if there are none.
 */
int ibs_argv_parse(const struct ibs_option_set *sets, char *const *argv,
		   struct ibs_operands *operands, struct ibs_error *err);

/* The option of @table that @word names, with or without a value; or NULL. */
const struct ibs_option *ibs_argv_find(const struct ibs_option *table,
				       const char *word);

/* Whether @word has the form of an option. A lone "-" is an operand. */
static inline bool ibs_argv_is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

/* Calls ibs_option_warn_replaced() for each that was @given again. */
void ibs_settings_warn_replaced(const struct ibs_settings *given,
				const struct ibs_hooks *hooks);

/* Whether the option called @name is among @given. */
bool ibs_settings_have(const struct ibs_settings *given, const char *name);

#endif
