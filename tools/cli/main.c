/* ibsweep: finds the command and runs it. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "console.h"

/* One row per command, in the order of the usage text. */
#define COMMANDS(ROW)             \
	ROW(ibs_check_command)    \
	ROW(ibs_links_command)    \
	ROW(ibs_cables_command)   \
	ROW(ibs_top_command)      \
	ROW(ibs_routes_command)   \
	ROW(ibs_path_command)     \
	ROW(ibs_latency_command)  \
	ROW(ibs_topology_command) \
	ROW(ibs_diff_command)     \
	ROW(ibs_map_command)      \
	ROW(ibs_export_command)   \
	ROW(ibs_doctor_command)

#define DECLARE(command) extern const struct ibs_command command;
#define ADDRESS(command) &(command),

COMMANDS(DECLARE)

static const struct ibs_command *const commands[] = { COMMANDS(ADDRESS) NULL };

static void print_usage(FILE *to)
{
	fputs("Usage: ibsweep COMMAND [OPTION]...\n"
	      "Read every port of an InfiniBand fabric without changing "
	      "anything.\n\n",
	      to);
	for (size_t i = 0; commands[i]; i++)
		fprintf(to, "  %-10s%s\n", commands[i]->name,
			commands[i]->summary);
	fputs("\n'ibsweep COMMAND --help' lists a command's options; "
	      "'man ibsweep' has more.\n",
	      to);
}

static const struct ibs_command *find_command(const char *name)
{
	for (size_t i = 0; name && commands[i]; i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

static void warn(void *context, enum ibs_log_level level, const char *line)
{
	(void)context, (void)level;
	ibs_complain("%s", line);
}

static enum ibs_status run(const struct ibs_command *command, char *const *argv)
{
	enum ibs_status status = IBS_STATUS_OK;
	struct ibs_error err;
	struct ibs_call call;

	if (ibs_call_parse(&call, command, commands, argv, &err)) {
		status = ibs_complain("%s", err.text);
		fprintf(stderr, "Try 'ibsweep %s --help'.\n", command->name);
	} else if (call.help) {
		ibs_command_print_help(command);
	} else {
		if (!ibs_is_anonymous(command, argv))
			ibs_settings_warn_replaced(&call.settings,
						   &(struct ibs_hooks){ warn });
		status = command->run(&call, call.own);
	}
	ibs_call_release(&call, command);
	return status;
}

static enum ibs_status dispatch(char *const *argv)
{
	const char *word = argv[0] ? argv[0] : "";
	const struct ibs_command *command = find_command(word);

	if (command)
		return run(command, argv + 1);
	if (!strcmp(word, "--version")) {
		puts("ibsweep " IBS_VERSION);
		return IBS_STATUS_OK;
	}
	if (!strcmp(word, "--help") || !strcmp(word, "-h") ||
	    !strcmp(word, "help")) {
		command = find_command(argv[1]);
		if (command)
			ibs_command_print_help(command);
		else
			print_usage(stdout);
		return IBS_STATUS_OK;
	}
	if (*word == '-')
		ibs_complain("put the command before %.40s", word);
	else if (*word)
		ibs_complain("unknown command \"%.40s\"", word);
	print_usage(stderr);
	return IBS_STATUS_UNKNOWN;
}

int main(int argc, char **argv)
{
	/* For the widths of characters: all text here is UTF-8. */
	setlocale(LC_CTYPE, "C.UTF-8");

	enum ibs_status status = dispatch(argv + (argc > 0));

	ibs_interrupt_obey();
	if (fflush(stdout) || ferror(stdout))
		return (int)ibs_complain("cannot write the output: %s",
					 strerror(errno));
	return (int)status;
}
