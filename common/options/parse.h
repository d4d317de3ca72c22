/* Tables of options, and how a text becomes the value of one. */
#ifndef IBS_OPTIONS_PARSE_H
#define IBS_OPTIONS_PARSE_H

#include <stddef.h>

#include "base/error.h"
#include "base/hooks.h"
#include "model/options.h"

enum ibs_option_type {
	IBS_OPTION_FLAG, /* true or false; a command line needs no value */
	IBS_OPTION_CHOICE,
	IBS_OPTION_INTEGER,
	IBS_OPTION_REAL,
	IBS_OPTION_SECONDS, /* a real, with an optional ms, s, m, h or d */
	IBS_OPTION_TEXT,
	IBS_OPTION_LIST, /* text; each use adds to it */
};

/* A row of a table. A table ends with a row whose name is NULL. */
struct ibs_option {
	const char *name; /* on a command line, without the dashes */
	/* In collectd.conf. A flag that has no key takes no value. */
	const char *key;
	const char *section; /* a heading for adjacent rows, or NULL */
	enum ibs_option_type type;
	char letter; /* of its short form, such as -o; or 0 */
	bool final;  /* like --help: the rest of the command line is ignored */
	size_t offset;	      /* in the struct of values */
	const char *argument; /* "FILE"; for a choice, its words between '|' */
	const char *preset;   /* the default as one would type it, or NULL */
	const char *help;
	double min, max;
	/* A further test of the value, or NULL. */
	int (*check)(const char *value, struct ibs_error *err);
	size_t given; /* the offset of a bool that tells it was set; 0: none */
};

/*
 * Begins a row for one program's own option, which is kept in @member of
 * @owner: a bool for FLAG, an int for CHOICE and INTEGER, a double for REAL and
 * SECONDS, a char * for TEXT and a struct ibs_strings for LIST.
 */
#define IBS_OWN_OPTION(name, type, owner, member) \
	name, NULL, NULL, IBS_OPTION_##type, .offset = offsetof(owner, member)

/* The time between sweeps. Each program has its own default and help. */
#define IBS_INTERVAL_OPTION(owner, member, preset, help)                    \
	"interval", "Interval", NULL, IBS_OPTION_SECONDS,                   \
		.offset = offsetof(owner, member), "SECONDS", preset, help, \
		0.01, 86400

/* The options that all programs share; its values are a struct ibs_options. */
extern const struct ibs_option ibs_option_table[];

/*
 * Gives the zeroed @values the defaults of @table. Release them afterwards,
 * also after a failure.
 */
int ibs_values_init(const struct ibs_option *table, void *values,
		    struct ibs_error *err);
void ibs_values_release(const struct ibs_option *table, void *values);

/* Finds an option by its name or its key, in any letter case, or gives NULL. */
const struct ibs_option *ibs_option_find_in(const struct ibs_option *table,
					    const char *name);

/*
 * Sets @option in @values. A NULL @value turns a flag on. The error says what
 * the option allows, and calls it @typed, as the user did.
 */
int ibs_option_set(const struct ibs_option *option, void *values,
		   const char *typed, const char *value, struct ibs_error *err);

/*
 * Warns that the @second value of @option has replaced the @first, if it names
 * something: whoever gives two devices or files expects both to be used.
 */
void ibs_option_warn_replaced(const struct ibs_option *option, bool by_key,
			      const char *first, const char *second,
			      const struct ibs_hooks *hooks);

/* Fails for the unknown option or key @typed, and suggests a shared one. */
int ibs_option_unknown(const char *typed, struct ibs_error *err);

/* The same four, for ibs_option_table. */
int ibs_options_init(struct ibs_options *options, struct ibs_error *err);
void ibs_options_release(struct ibs_options *options);
const struct ibs_option *ibs_option_find(const char *name);
int ibs_options_set(struct ibs_options *options, const char *name,
		    const char *value, struct ibs_error *err);

/* Whether the value of @option is a file or a folder. */
bool ibs_option_names_path(const struct ibs_option *option);

/* Says what @option allows, such as "a number from 1 to 4". Returns @to. */
char *ibs_option_allows(const struct ibs_option *option, char *to, size_t size);

#endif
