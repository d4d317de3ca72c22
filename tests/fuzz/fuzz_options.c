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
	int rc = ibs_arguments_parse(&arguments, argv, &err);

	if (rc)
		fuzz_check_error(rc, &err);
	else
		REQUIRE(arguments.interval_s == 0 ||
			(arguments.interval_s >= 0.01 && !arguments.once));
	ibs_options_release(&arguments.options);
}

static void check_command(char *const *argv, const char *operands)
{
	const struct ibs_command command = {
		.name = "any",
		.operands = operands,
		.flags = operands ? IBS_BIT(IBS_FLAG_JSON) : UINT32_MAX,
	};
	struct ibs_error err = { "" };
	struct ibs_call call;
	int rc = ibs_call_parse(&call, &command, argv, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
	} else if (!call.texts[IBS_FLAG_HELP]) {
		REQUIRE(!call.options.clear_counters);
		REQUIRE(!operands == !call.operand_count);
		REQUIRE(call.numbers[IBS_FLAG_INTERVAL] >= 0.01);
	}
	ibs_call_release(&call);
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
	ibs_muted(&options.mute, &finding);
	REQUIRE(ibs_device_selected(&options, "mlx5_0") ||
		!ibs_port_selected(&options, "mlx5_0", 1));
	ibs_options_release(&options);
	check_execd(argv);
	check_command(argv, NULL);
	check_command(argv, "FILE");
	while (count)
		free(argv[--count]);
	return 0;
}
