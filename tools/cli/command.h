/* The commands of ibsweep, and what a command line gives them. */
#ifndef IBS_COMMAND_H
#define IBS_COMMAND_H

#include "ibsweep.h"

/* Exit codes, as Nagios has them. Any failure of any command is UNKNOWN. */
enum ibs_status {
	IBS_STATUS_OK,
	IBS_STATUS_WARNING,
	IBS_STATUS_CRITICAL,
	IBS_STATUS_UNKNOWN,
};

/* The options that only this program has. */
enum ibs_flag {
	IBS_FLAG_FROM,
	IBS_FLAG_JSON,
	IBS_FLAG_CSV,
	IBS_FLAG_DOWN,
	IBS_FLAG_DEGRADED,
	IBS_FLAG_ERRORS,
	IBS_FLAG_NODE,
	IBS_FLAG_SAVE,
	IBS_FLAG_OUTPUT,
	IBS_FLAG_FOLD,
	IBS_FLAG_INTERVAL,
	IBS_FLAG_SWEEPS,
	IBS_FLAG_COUNT,
	IBS_FLAG_LIMIT,
	IBS_FLAG_DEBUG,
	IBS_FLAG_HELP,
	IBS_FLAG_END,
};

struct ibs_call {
	struct ibs_options options;
	const char *texts[IBS_FLAG_END]; /* NULL unless it was given */
	double numbers[IBS_FLAG_END];	 /* or the default; a choice's index */
	const char *operands[IBS_MAX_OPERANDS];
	unsigned operand_count;
	struct ibs_settings settings;
};

struct ibs_command {
	const char *name, *operands, *summary;
	enum ibs_status (*run)(struct ibs_call *call);
	uint32_t flags; /* IBS_BIT() of those that it takes */
	bool on_host;	/* it also works with --source host */
};

/* Fills in @call from the words after the command's name. */
int ibs_call_parse(struct ibs_call *call, const struct ibs_command *command,
		   char *const *argv, struct ibs_error *err);
/* Also after a failure. */
void ibs_call_release(struct ibs_call *call);

void ibs_command_print_help(const struct ibs_command *command);

enum ibs_status ibs_run_check(struct ibs_call *call);
enum ibs_status ibs_run_links(struct ibs_call *call);
enum ibs_status ibs_run_top(struct ibs_call *call);
enum ibs_status ibs_run_topology(struct ibs_call *call);
enum ibs_status ibs_run_diff(struct ibs_call *call);
enum ibs_status ibs_run_map(struct ibs_call *call);
enum ibs_status ibs_run_doctor(struct ibs_call *call);

#endif
