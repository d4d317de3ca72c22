#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "command.h"
#include "options/help.h"

#define FLAG(name, type) name, NULL, NULL, IBS_OPTION_##type, 0

static const struct ibs_option flags[IBS_FLAG_END] = {
	[IBS_FLAG_FROM] = { FLAG("from", TEXT), "FILE", NULL,
			    "Use a saved topology (- is standard input), not "
			    "the fabric." },
	[IBS_FLAG_JSON] = { FLAG("json", FLAG), NULL, NULL, "Write JSON." },
	[IBS_FLAG_CSV] = { FLAG("csv", FLAG), NULL, NULL, "Write CSV." },
	[IBS_FLAG_DOWN] = { FLAG("down", FLAG), NULL, NULL,
			    "Links that are down or not active." },
	[IBS_FLAG_DEGRADED] = { FLAG("degraded", FLAG), NULL, NULL,
				"Links that are narrower or slower than they "
				"should be." },
	[IBS_FLAG_ERRORS] = { FLAG("errors", FLAG), NULL, NULL,
			      "Links with an error counter above 0." },
	[IBS_FLAG_NODE] = { FLAG("node", TEXT), "NODE", NULL,
			    "Links of a node: its GUID, a part of its name, or "
			    "a shell pattern." },
	[IBS_FLAG_SAVE] = { FLAG("save", TEXT), "FILE", NULL,
			    "Write the cabling as ibnetdiscover would (- is "
			    "standard output)." },
	[IBS_FLAG_OUTPUT] = { FLAG("output", TEXT), "FILE", NULL,
			      "Write there (also -o); dot draws a .svg, .png "
			      "or .pdf." },
	[IBS_FLAG_FOLD] = { FLAG("fold", CHOICE), "auto|none|pods|alike|tiers",
			    "auto", "Which switches share a box." },
	[IBS_FLAG_INTERVAL] = { FLAG("interval", SECONDS), "SECONDS", "1",
				"Time between sweeps.", 0.01, 86400 },
	[IBS_FLAG_SWEEPS] = { FLAG("sweeps", INTEGER), "N", "2",
			      "Sweeps to judge by; congestion shows from the "
			      "fourth on.",
			      2, 1e6 },
	[IBS_FLAG_COUNT] = { FLAG("count", INTEGER), "N", NULL,
			     "Stop after so many views.", 1, 1e9 },
	[IBS_FLAG_LIMIT] = { FLAG("limit", INTEGER), "N", "10",
			     "Rows in each table of ports.", 1, 1e6 },
	[IBS_FLAG_DEBUG] = { FLAG("debug", FLAG), NULL, NULL,
			     "Log each step on standard error." },
	[IBS_FLAG_HELP] = { FLAG("help", FLAG), NULL, NULL, "Show this." },
};

static bool takes(const struct ibs_command *command, enum ibs_flag flag)
{
	return flag >= IBS_FLAG_DEBUG || command->flags & IBS_BIT(flag);
}

static int set_flag(struct ibs_call *call, enum ibs_flag flag,
		    const char *value, struct ibs_error *err)
{
	const struct ibs_option *option = &flags[flag];
	double *number = &call->numbers[flag];
	char allowed[128];

	if (!value || !*value)
		return ibs_fail(err, EINVAL, "--%s needs a value: %s",
				option->name, option->argument);
	if (ibs_option_parse(option, value, number))
		return 0;
	return ibs_fail(err, EINVAL, "--%s cannot be \"%.40s\": give %s",
			option->name, value,
			ibs_option_allows(option, allowed, sizeof(allowed)));
}

static enum ibs_flag find_flag(const char *word)
{
	size_t length = strcspn(word, "=");
	int flag = 0;

	if (!strcmp(word, "-o"))
		return IBS_FLAG_OUTPUT;
	if (!strcmp(word, "-h"))
		return IBS_FLAG_HELP;
	while (flag < IBS_FLAG_END &&
	       (word[1] != '-' || strlen(flags[flag].name) != length - 2 ||
		strncasecmp(flags[flag].name, word + 2, length - 2) != 0))
		flag++;
	return flag;
}

/* Takes one of the shared options, and notes it as it was typed. */
static int take_setting(struct ibs_call *call, char *const *argv,
			struct ibs_error *err)
{
	const struct ibs_option_set sets[] = {
		{ ibs_option_table, &call->options, &call->settings },
		{ NULL },
	};
	const struct ibs_option *option =
		ibs_argv_find(ibs_option_table, *argv);
	bool takes_next = option && option->type != IBS_OPTION_FLAG &&
			  !strchr(*argv, '=');
	char *words[] = { argv[0], takes_next ? argv[1] : NULL, NULL };
	int rc = ibs_argv_parse(sets, words, NULL, err);

	return rc ? rc : 1 + takes_next;
}

/* Returns how many words it took, or an error. */
static int take_option(struct ibs_call *call, const struct ibs_command *command,
		       char *const *argv, struct ibs_error *err)
{
	enum ibs_flag flag = find_flag(argv[0]);
	const char *joined = strchr(argv[0], '=');

	if (flag == IBS_FLAG_END)
		return take_setting(call, argv, err);
	if (!takes(command, flag))
		return ibs_fail(err, EINVAL, "%s does not take --%s",
				command->name, flags[flag].name);
	if (flags[flag].type == IBS_OPTION_FLAG) {
		call->texts[flag] = "";
		return joined ? ibs_fail(err, EINVAL, "--%s takes no value",
					 flags[flag].name) :
				1;
	}
	if (call->texts[flag])
		return ibs_fail(err, EINVAL, "give --%s only once",
				flags[flag].name);
	/* The next option is no value: "--save --json" names no file. */
	if (joined)
		call->texts[flag] = joined + 1;
	else if (argv[1] && strncmp(argv[1], "--", 2) != 0)
		call->texts[flag] = argv[1];
	if (set_flag(call, flag, call->texts[flag], err))
		return -EINVAL;
	return joined ? 1 : 2;
}

static int take_operand(struct ibs_call *call,
			const struct ibs_command *command, const char *word,
			struct ibs_error *err)
{
	if (!command->operands || call->operand_count == IBS_MAX_OPERANDS)
		return ibs_fail(err, EINVAL, "%s has no use for \"%.60s\"%s",
				command->name, word,
				takes(command, IBS_FLAG_FROM) ?
					"; a saved topology goes after --from" :
					"");
	call->operands[call->operand_count++] = word;
	return 1;
}

static int check_call(const struct ibs_call *call,
		      const struct ibs_command *command, struct ibs_error *err)
{
	if (call->options.clear_counters)
		return ibs_fail(err, EINVAL,
				"this command never clears a counter: leave "
				"out --clear-counters");
	if (call->options.source == IBS_SOURCE_HOST && !command->on_host)
		return ibs_fail(err, EINVAL,
				"%s is about the fabric: leave out --source "
				"host",
				command->name);
	if (call->texts[IBS_FLAG_JSON] && call->texts[IBS_FLAG_CSV])
		return ibs_fail(err, EINVAL, "give --json or --csv, not both");
	if (command->operands && !call->operand_count)
		return ibs_fail(err, EINVAL, "%s needs a file: ibsweep %s %s",
				command->name, command->name,
				command->operands);
	return 0;
}

int ibs_call_parse(struct ibs_call *call, const struct ibs_command *command,
		   char *const *argv, struct ibs_error *err)
{
	*call = (struct ibs_call){ 0 };

	int rc = ibs_options_init(&call->options, err);

	call->options.source = IBS_SOURCE_FABRIC;
	for (int flag = 0; flag < IBS_FLAG_END; flag++)
		if (flags[flag].preset)
			set_flag(call, flag, flags[flag].preset, NULL);
	while (rc >= 0 && *argv) {
		rc = argv[0][0] == '-' && argv[0][1] ?
			     take_option(call, command, argv, err) :
			     take_operand(call, command, *argv, err);
		if (call->texts[IBS_FLAG_HELP])
			return 0;
		argv += IBS_MAX(rc, 0);
	}
	return rc < 0 ? rc : check_call(call, command, err);
}

void ibs_call_release(struct ibs_call *call)
{
	ibs_options_release(&call->options);
	free(call->settings.items);
}

void ibs_command_print_help(const struct ibs_command *command)
{
	printf("Usage: ibsweep %s [OPTION]...%s%s\n%s.\n\n", command->name,
	       command->operands ? " " : "",
	       command->operands ? command->operands : "", command->summary);
	for (int flag = 0; flag < IBS_FLAG_END; flag++) {
		const struct ibs_option *option = &flags[flag];

		if (!takes(command, flag))
			continue;
		printf("  --%s", option->name);
		if (option->argument)
			printf(" %s", option->argument);
		if (option->preset)
			printf(" (default %s)", option->preset);
		printf("\n      %s\n", option->help);
	}
	printf("\nThe other options are the agents'. Here --source is fabric "
	       "unless you set it,\nand counters are never cleared.\n");
	ibs_options_write_help(stdout, ibs_option_table);
}
