/* A command line, one word to a line: for the core, and for each program. */
#include <string.h>

#include "../../telegraf-execd/arguments.h"
#include "../../tools/cli/command.h"
#include "analysis/findings/mute.h"
#include "fuzz.h"
#include "model/host.h"
#include "options/parse.h"

#define MAX_WORDS 16

static void check_ranges(const struct ibs_options *options)
{
	for (const struct ibs_option *o = ibs_option_table; o->name; o++) {
		const void *member = (const char *)options + o->offset;
		double value = o->min;

		if (o->type == IBS_OPTION_INTEGER)
			value = *(const int *)member;
		if (o->type == IBS_OPTION_REAL || o->type == IBS_OPTION_SECONDS)
			value = *(const double *)member;
		REQUIRE(value >= o->min && value <= o->max);
	}
	REQUIRE(options->source >= 0 && options->source <= IBS_SOURCE_ALL);
	REQUIRE(options->detail >= 0 && options->detail <= IBS_DETAIL_FULL);
	fuzz_check_text(options->fabric);
}

static void check_execd(char *const *argv)
{
	struct ibs_arguments arguments;
	struct ibs_error err = { "" };
	int rc = ibs_arguments_parse(&arguments, argv, NULL, &err);

	if (rc)
		fuzz_check_error(rc, &err);
	else
		REQUIRE(arguments.interval_s == 0 ||
			(arguments.interval_s >= 0.01 && !arguments.once));
	ibs_options_release(&arguments.options);
}

struct own {
	char *from;
	bool json;
	double interval_s;
	int sweeps, limit;
};

static const struct ibs_option many[] = {
	{ IBS_FROM_OPTION(struct own), .letter = 'o' },
	{ IBS_JSON_OPTION(struct own) },
	{ IBS_PACE_OPTION(struct own) },
	{ IBS_SWEEPS_OPTION(struct own) },
	{ IBS_LIMIT_OPTION(struct own) },
	{ NULL },
};
static const struct ibs_option few[] = {
	{ IBS_PACE_OPTION(struct own) },
	{ NULL },
};
static const struct ibs_command plain = {
	.name = "plain",
	.own = many,
	.own_size = sizeof(struct own),
};
static const struct ibs_command with_files = {
	.name = "with_files",
	.operands = "FILE",
	.own = few,
	.own_size = sizeof(struct own),
};

static void check_command(char *const *argv, const struct ibs_command *command)
{
	static const struct ibs_command *const all[] = { &plain, &with_files,
							 NULL };
	struct ibs_error err = { "" };
	struct ibs_call call;
	int rc = ibs_call_parse(&call, command, all, argv, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
	} else if (!call.help) {
		REQUIRE(!call.options.clear_counters);
		REQUIRE(!command->operands == !call.operands.count);
		REQUIRE(((struct own *)call.own)->interval_s >= 0.01);
	}
	ibs_call_release(&call, command);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct ibs_finding finding = {
		.subject.place = { .guid = 0x10, .port = 1, .name = "leaf01" },
	};
	struct fuzz_input input = { data, size };
	char *argv[MAX_WORDS + 1] = { 0 }, word[2048];
	struct ibs_options options;
	const struct ibs_option_set sets[] = { { ibs_option_table, &options },
					       { NULL } };
	struct ibs_mutes mutes = { 0 };
	int count = 0;

	while (count < MAX_WORDS && fuzz_line(&input, word, sizeof(word)))
		argv[count++] = strdup(word);
	REQUIRE(!ibs_options_init(&options, NULL));
	/* From each word on, so that one mistake does not hide the rest. */
	for (int at = 0; at < count; at++) {
		struct ibs_error err = { "" };
		int rc = ibs_argv_parse(sets, argv + at, NULL, &err);

		if (rc)
			fuzz_check_error(rc, &err);
	}
	check_ranges(&options);
	REQUIRE(!ibs_mutes_add_options(&mutes, &options.mute, NULL));
	ibs_muted(&mutes, &finding);
	ibs_mutes_release(&mutes);
	REQUIRE(ibs_device_selected(&options, "mlx5_0") ||
		!ibs_port_selected(&options, "mlx5_0", 1));
	ibs_options_release(&options);
	check_execd(argv);
	check_command(argv, &plain);
	check_command(argv, &with_files);
	while (count)
		free(argv[--count]);
	return 0;
}
