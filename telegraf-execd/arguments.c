#include "arguments.h"

#include <stdio.h>
#include <string.h>

#define OWN(name, type, member) \
	IBS_OWN_OPTION(name, type, struct ibs_arguments, member)

static const struct ibs_option own_options[] = {
	{ IBS_INTERVAL_OPTION(struct ibs_arguments, interval_s, NULL,
			      "Also sweep at once and then this often.") },
	{ OWN("once", FLAG, once),
	  .help = "Wait for discovery, sweep and leave; with status 1 if a "
		  "source failed." },
	{ OWN("debug", FLAG, debug), .help = "Log debug lines too." },
	{ OWN("help", FLAG, help), .letter = 'h', .final = true },
	{ OWN("version", FLAG, version), .final = true },
	{ NULL },
};

static int refuse(const struct ibs_option *option, const char *value,
		  struct ibs_error *err)
{
	char allowed[64];

	return ibs_fail(err, EINVAL, "--%s cannot be \"%.40s\": give %s",
			option->name, value ? value : "",
			ibs_option_allows(option, allowed, sizeof(allowed)));
}

/* A flag of this program with a value counts as an unknown option. */
static int refuse_flag_values(char *const *argv, struct ibs_error *err)
{
	for (; *argv; argv++) {
		const struct ibs_option *o = ibs_argv_find(own_options, *argv);
		char typed[16];

		if (o && o->type == IBS_OPTION_FLAG && strchr(*argv, '=')) {
			snprintf(typed, sizeof(typed), "--%s", o->name);
			return ibs_option_unknown(typed, err);
		}
		if (o && o->final)
			break;
	}
	return 0;
}

int ibs_arguments_parse(struct ibs_arguments *arguments, char *const *argv,
			struct ibs_error *err)
{
	const struct ibs_option_set sets[] = {
		{ own_options, arguments, .refuse = refuse },
		{ ibs_option_table, &arguments->options },
		{ NULL },
	};

	*arguments = (struct ibs_arguments){ 0 };

	int rc = ibs_options_init(&arguments->options, err);

	if (!rc)
		rc = refuse_flag_values(argv, err);
	if (!rc)
		rc = ibs_argv_parse(sets, argv, NULL, err);
	if (rc)
		return rc;
	if (arguments->once && arguments->interval_s != 0)
		return ibs_fail(err, EINVAL,
				"give --once or --interval, not both");
	return 0;
}

void ibs_arguments_print_help(void)
{
	fputs("Usage: ibsweep-execd [OPTION]...\n"
	      "Report InfiniBand ports as line protocol, for Telegraf's "
	      "inputs.execd.\n"
	      "Sweeps at each newline on standard input, and at SIGHUP, "
	      "SIGUSR1 or SIGUSR2.\n"
	      "Leaves at end of input, SIGTERM or SIGINT.\n"
	      "\n",
	      stdout);
	ibs_options_write_help(stdout, own_options);
	puts("  --help, --version");
	ibs_options_write_help(stdout, ibs_option_table);
}
