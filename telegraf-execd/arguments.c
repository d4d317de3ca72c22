#include "arguments.h"

#include <stdio.h>
#include <stdlib.h>

#define OWN(name, type, member) \
	IBS_OWN_OPTION(name, type, struct ibs_arguments, member)

static const struct ibs_option own_options[] = {
	{ IBS_INTERVAL_OPTION(
		struct ibs_arguments, interval_s, NULL,
		"Also sweep at startup and then at this interval.") },
	{ OWN("once", FLAG, once),
	  .help = "Wait for discovery, sweep once and exit, with status 1 if a "
		  "source failed." },
	{ OWN("format", CHOICE, format), "records|prometheus|both", "records",
	  "Write the records, their metrics for outputs.prometheus_client, or "
	  "both." },
	{ OWN("debug", FLAG, debug), .help = "Log debug lines too." },
	{ OWN("help", FLAG, help), .letter = 'h', .final = true },
	{ OWN("version", FLAG, version), .final = true },
	{ NULL },
};

int ibs_arguments_parse(struct ibs_arguments *arguments, char *const *argv,
			const struct ibs_hooks *hooks, struct ibs_error *err)
{
	struct ibs_settings given = { 0 };
	const struct ibs_option_set sets[] = {
		{ own_options, arguments },
		{ ibs_option_table, &arguments->options, &given },
		{ NULL },
	};

	*arguments = (struct ibs_arguments){ 0 };

	int rc = ibs_options_init(&arguments->options, err);

	if (!rc)
		rc = ibs_argv_parse(sets, argv, NULL, err);
	if (!rc)
		ibs_settings_warn_replaced(&given, hooks);
	free(given.items);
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
	      "Exits at end of input, SIGTERM or SIGINT.\n"
	      "\n",
	      stdout);
	ibs_options_write_help(stdout, own_options);
	puts("  --help, --version");
	ibs_options_write_help(stdout, ibs_option_table);
}
