/* A command's command line and its help, both from the tables of options. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static const struct ibs_option call_options[] = {
	{ IBS_OWN_OPTION("debug", FLAG, struct ibs_call, debug),
	  .help = "Log each step on standard error." },
	{ IBS_OWN_OPTION("help", FLAG, struct ibs_call, help),
	  .help = "Show this help.", .letter = 'h', .final = true },
	{ NULL },
};

/* Replaces the parser's error if more can be said about the stray @word. */
static void explain_stray(const struct ibs_command *command,
			  const struct ibs_command *const *all,
			  const char *word, struct ibs_error *err)
{
	if (!ibs_argv_is_option(word) && command->any_number)
		ibs_error_set(err, "%s takes at most %d arguments",
			      command->name, IBS_MAX_OPERANDS);
	else if (!ibs_argv_is_option(word))
		ibs_error_set(err, "%s does not take the argument \"%.60s\"%s",
			      command->name, word,
			      ibs_option_find_in(command->own, "from") ?
				      "; a saved topology goes after --from" :
				      "");
	for (; *all; all++) {
		const struct ibs_option *other =
			ibs_argv_find((*all)->own, word);

		if (other)
			ibs_error_set(err, "%s does not take --%s",
				      command->name, other->name);
	}
}

/* The parser may have stopped before it came to the option. */
bool ibs_is_anonymous(const struct ibs_command *command, char *const *argv)
{
	for (; command->anonymous && *argv; argv++)
		if (!strncmp(*argv, command->anonymous,
			     strlen(command->anonymous)))
			return true;
	return false;
}

static int check_call(struct ibs_call *call, const struct ibs_command *command,
		      struct ibs_error *err)
{
	if (command->is_agent && command->is_agent(call->own))
		call->options.in_command = false;
	if (call->options.clear_counters && call->options.in_command)
		return ibs_fail(err, EINVAL,
				"this command never clears a counter: remove "
				"--clear-counters");
	if (call->options.source == IBS_SOURCE_HOST && !command->on_host)
		return ibs_fail(
			err, EINVAL,
			"%s works only on the fabric: remove --source host",
			command->name);
	if (command->needs_both && call->operands.count < 2)
		return ibs_fail(err, EINVAL, "%s needs %s: ibsweep %s %s",
				command->name, command->needs_both,
				command->name, command->operands);
	if (command->operands && !command->any_number && !call->operands.count)
		return ibs_fail(err, EINVAL, "%s needs a file: ibsweep %s %s",
				command->name, command->name,
				command->operands);
	if (command->settle && command->settle(&call->options, call->own, err))
		return -EINVAL;
	return command->check ? command->check(call->own, err) : 0;
}

int ibs_call_parse(struct ibs_call *call, const struct ibs_command *command,
		   const struct ibs_command *const *all, char *const *argv,
		   struct ibs_error *err)
{
	*call = (struct ibs_call){
		.operands.most = command->any_number ? IBS_MAX_OPERANDS :
				 command->operands   ? 2 :
						       0,
		.own = calloc(1, command->own_size),
	};
	if (!call->own)
		return ibs_fail_memory(err);

	const struct ibs_option_set sets[] = {
		{ command->own, call->own, &call->own_settings, .once = true },
		{ call_options, call },
		{ ibs_option_table, &call->options, &call->settings },
		{ NULL },
	};
	int rc = ibs_options_init(&call->options, err);

	call->options.source = IBS_SOURCE_FABRIC;
	call->options.in_command = true;
	if (!rc)
		rc = ibs_values_init(command->own, call->own, err);
	if (!rc)
		rc = ibs_argv_parse(sets, argv, &call->operands, err);
	if (call->operands.stray)
		explain_stray(command, all, *call->operands.stray, err);
	if (rc && ibs_is_anonymous(command, argv))
		ibs_error_set(
			err,
			"an option is wrong: run this without %s to see which",
			command->anonymous);
	return rc || call->help ? rc : check_call(call, command, err);
}

void ibs_call_release(struct ibs_call *call, const struct ibs_command *command)
{
	if (call->own)
		ibs_values_release(command->own, call->own);
	ibs_options_release(&call->options);
	free(call->own);
	free(call->settings.items);
	free(call->own_settings.items);
}

void ibs_command_print_help(const struct ibs_command *command)
{
	printf("Usage: ibsweep %s [OPTION]...%s%s\n%s.\n\n", command->name,
	       command->operands ? " " : "",
	       command->operands ? command->operands : "", command->summary);
	ibs_options_write_help(stdout, command->own);
	ibs_options_write_help(stdout, call_options);
	printf("\nThe other options are shared with the agents. Here --source "
	       "defaults to fabric,\nand %s.\n",
	       command->is_agent ?
		       "only an agent clears counters or saves state" :
		       "counters are never cleared");
	ibs_options_write_help(stdout, ibs_option_table);
}
