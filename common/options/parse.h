/* The one table of options, from which every frontend takes them. */
#ifndef IBS_OPTIONS_PARSE_H
#define IBS_OPTIONS_PARSE_H

#include <stddef.h>

#include "base/error.h"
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

struct ibs_option {
	const char *name;    /* on a command line, without the dashes */
	const char *key;     /* in collectd.conf */
	const char *section; /* a heading; its options stand together */
	enum ibs_option_type type;
	size_t offset;	      /* in struct ibs_options */
	const char *argument; /* "FILE"; for a choice, its words between '|' */
	const char *preset;   /* the default as one would type it, or NULL */
	const char *help;
	double min, max;
	/* A further test of the value, or NULL. */
	int (*check)(const char *value, struct ibs_error *err);
};

/* Ends with an entry whose name is NULL. */
extern const struct ibs_option ibs_option_table[];

/* Sets the defaults. Release @options afterwards, also after a failure. */
int ibs_options_init(struct ibs_options *options, struct ibs_error *err);
void ibs_options_release(struct ibs_options *options);

/* Finds an option by its name or its key, in any letter case, or gives NULL. */
const struct ibs_option *ibs_option_find(const char *name);

/*
 * Sets the option @name, spelt as the user did but for leading dashes. A NULL
 * @value turns a flag on. The error names the option and what it allows.
 */
int ibs_options_set(struct ibs_options *options, const char *name,
		    const char *value, struct ibs_error *err);

/*
 * Takes the option at the head of the NULL-ended @argv: "--name value",
 * "--name=value" or "--flag". Returns how many words it took, or an error.
 */
int ibs_options_take(struct ibs_options *options, char *const *argv,
		     struct ibs_error *err);

/*
 * Whether @text suits @option. *@number becomes its number, its seconds, the
 * index of its choice, or 0 or 1 for a flag.
 */
bool ibs_option_parse(const struct ibs_option *option, const char *text,
		      double *number);

/* Whether the value of @option is a file or a folder. */
bool ibs_option_names_path(const struct ibs_option *option);

/* Says what @option allows, such as "a number from 1 to 4". Returns @to. */
char *ibs_option_allows(const struct ibs_option *option, char *to, size_t size);

#endif
