/* The commands of ibsweep, and what a command line gives them. */
#ifndef IBS_COMMAND_H
#define IBS_COMMAND_H

#include "inspect.h"

/* What every command gets from its command line. */
struct ibs_call {
	struct ibs_options options;
	struct ibs_operands operands;
	/* As they were given: the shared options, and the command's own. */
	struct ibs_settings settings, own_settings;
	bool debug, help;
	void *own; /* the values of the command's own options */
};

/* Each is defined in its file in commands/, and listed in main.c. */
struct ibs_command {
	const char *name, *summary;
	const char *operands;	/* for the usage line; NULL if it takes none */
	const char *needs_both; /* what they are, if both must be given */
	bool any_number;	/* of operands, even none */
	bool on_host;		/* it also works with --source host */
	const struct ibs_option *own; /* its options */
	size_t own_size; /* of the struct that holds their values */
	/* With this option, errors quote nothing that was given; or NULL. */
	const char *anonymous;
	/* Whether its options make it run as an agent does; may be NULL. */
	bool (*is_agent)(const void *own);
	/* Refuses options that contradict each other; may be NULL. */
	int (*check)(const void *own, struct ibs_error *err);
	/* The same for the shared options, of which it may imply some. */
	int (*settle)(struct ibs_options *options, const void *own,
		      struct ibs_error *err);
	/* Any failure of any command is IBS_STATUS_UNKNOWN. */
	enum ibs_status (*run)(const struct ibs_call *call, const void *own);
};

/* Rows for the options that several commands have. @owner is their struct. */
#define IBS_FROM_OPTION(owner)                                                \
	IBS_OWN_OPTION("from", TEXT, owner, from), "FILE", NULL,              \
		"Read a saved topology instead of the fabric (- is standard " \
		"input)."
#define IBS_JSON_OPTION(owner) \
	IBS_OWN_OPTION("json", FLAG, owner, json), .help = "Write JSON."
#define IBS_PACE_OPTION(owner) \
	IBS_INTERVAL_OPTION(owner, interval_s, "1", "Time between sweeps.")
#define IBS_SWEEPS_OPTION(owner)                                               \
	IBS_OWN_OPTION("sweeps", INTEGER, owner, sweeps), "N", "2",            \
		"Number of sweeps. Detecting congestion needs at least 4.", 2, \
		1e6
#define IBS_LIMIT_OPTION(owner)                                    \
	IBS_OWN_OPTION("limit", INTEGER, owner, limit), "N", "10", \
		"Rows in each table of ports.", 1, 1e6

/*
 * Fills in @call from the words after the command's name. The NULL-ended list
 * of @all commands serves to explain an option that belongs to another.
 */
int ibs_call_parse(struct ibs_call *call, const struct ibs_command *command,
		   const struct ibs_command *const *all, char *const *argv,
		   struct ibs_error *err);
/* Also after a failure. */
void ibs_call_release(struct ibs_call *call, const struct ibs_command *command);

/* Whether nothing that was typed may be repeated in the output. */
bool ibs_is_anonymous(const struct ibs_command *command, char *const *argv);

void ibs_command_print_help(const struct ibs_command *command);

#endif
