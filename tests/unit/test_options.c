#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/link.h"
#include "options/argv.h"
#include "source/mad/port_name.h"
#include "unit.h"

static struct ibs_options options;
static struct ibs_error err;

static int set_up(void **state)
{
	(void)state;
	return ibs_options_init(&options, &err);
}

static int tear_down(void **state)
{
	(void)state;
	ibs_options_release(&options);
	return 0;
}

/* Returns how many of the words went to the option, or an error. */
static int take(const char *first, const char *second)
{
	char *argv[] = { (char *)first, (char *)second, NULL };
	const struct ibs_option_set sets[] = { { ibs_option_table, &options },
					       { NULL } };
	struct ibs_operands operands = { .most = second ? 1 : 0 };
	int rc = ibs_argv_parse(sets, argv, &operands, &err);

	return rc ? rc : 1 + (second && !operands.count);
}

TEST(defaults_read_the_host_and_change_nothing)
{
	assert_int_equal(options.source, IBS_SOURCE_HOST);
	assert_int_equal(options.detail, IBS_DETAIL_STANDARD);
	assert_false(options.clear_counters);
	assert_string_equal(options.fabric, "default");
	assert_true(options.forget_s == 7 * 86400);
}

TEST(every_key_is_its_name_without_dashes)
{
	for (const struct ibs_option *o = ibs_option_table; o->name; o++) {
		char joined[64] = "";

		for (size_t i = 0, n = 0; o->name[i]; i++)
			if (o->name[i] != '-')
				joined[n++] = o->name[i];
		assert_ptr_equal(ibs_option_find(joined), o);
	}
}

TEST(command_lines_take_both_forms)
{
	assert_int_equal(take("--window", "32"), 2);
	assert_int_equal(options.window, 32);
	assert_int_equal(take("--source=FABRIC", "x"), 1);
	assert_int_equal(options.source, IBS_SOURCE_FABRIC);
	assert_int_equal(take("--clear-counters", "x"), 1);
	assert_true(options.clear_counters);
	assert_int_equal(take("--clear-counters=no", NULL), 1);
	assert_false(options.clear_counters);
	assert_int_equal(take("--mad-timeout", "250ms"), 2);
	assert_true(options.mad_timeout_s == 0.25);
}

TEST(speeds_stand_in_the_order_of_their_enum)
{
	for (int speed = IBS_SDR; speed < IBS_SPEED_COUNT; speed++) {
		assert_int_equal(take("--expect-speed", ibs_speed_name(speed)),
				 2);
		assert_int_equal(options.expect_speed, speed);
	}
}

TEST(errors_name_the_option_and_what_it_allows)
{
	static const char *const cases[][3] = {
		{ "--smp-window", "5",
		  "--smp-window cannot be \"5\": give a "
		  "whole number from 1 to 4" },
		{ "--window", "1.5", "whole number" },
		{ "--window", "8s", "whole number" },
		{ "--hold", "nan", "0 to 86400 seconds" },
		{ "--detail", "most", "one of summary|standard|full" },
		{ "--detial", "full", "did you mean --detail?" },
		{ "--fabric", "--detail", "--fabric needs a value" },
		{ "--device", "mlx5_0:x", "such as mlx5_0 or mlx5_0:1" },
		{ "--expect-width", "3", "1, 2, 4, 8 or 12" },
		{ "--mute", "leaf01", "@NODE" },
		{ "--root", "spine", "node GUID" },
		{ "fabric", NULL, "is not an option" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		assert_int_equal(take(cases[i][0], cases[i][1]), -EINVAL);
		if (!strstr(err.text, cases[i][2]))
			fail_msg("%s", err.text);
	}
	assert_int_equal(ibs_options_set(&options, "NodeNameMp", "x", &err),
			 -EINVAL);
	assert_non_null(strstr(err.text, "did you mean NodeNameMap?"));
}

struct own {
	char *output;
	int limit;
	bool json, help;
};

static const struct ibs_option own_table[] = {
	{ IBS_OWN_OPTION("output", TEXT, struct own, output), "FILE",
	  .letter = 'o' },
	{ IBS_OWN_OPTION("limit", INTEGER, struct own, limit), "N", "10",
	  .max = 99 },
	{ IBS_OWN_OPTION("json", FLAG, struct own, json) },
	{ IBS_OWN_OPTION("help", FLAG, struct own, help), .final = true },
	{ NULL },
};

static struct own own;
static struct ibs_operands operands;

/* Parses the words of @line, with room for one operand. */
static int parse_line(const char *line)
{
	static char text[128], *argv[16];
	struct ibs_settings given = { 0 };
	const struct ibs_option_set sets[] = {
		{ own_table, &own, &given, .once = true },
		{ ibs_option_table, &options },
		{ NULL },
	};
	char *rest = text;

	snprintf(text, sizeof(text), "%s", line);
	for (char **word = argv; (*word = strsep(&rest, " "));)
		word++;
	ibs_values_release(own_table, &own);
	own = (struct own){ 0 };
	operands = (struct ibs_operands){ .most = 1 };
	assert_int_equal(ibs_values_init(own_table, &own, &err), 0);

	int rc = ibs_argv_parse(sets, argv, &operands, &err);

	free(given.items);
	return rc;
}

TEST(each_option_goes_to_the_set_that_knows_it)
{
	assert_int_equal(parse_line("-o map --window 7 - --JSON --json"), 0);
	assert_string_equal(own.output, "map");
	assert_true(own.json);
	assert_int_equal(own.limit, 10);
	assert_int_equal(options.window, 7);
	assert_int_equal(operands.count, 1);
	assert_string_equal(operands.words[0], "-");
}

TEST(help_ends_the_command_line)
{
	assert_int_equal(parse_line("--help --nonsense"), 0);
	assert_true(own.help);
	assert_int_equal(parse_line("--nonsense --help"), -EINVAL);
	assert_false(own.help);
}

TEST(a_stray_word_is_pointed_out)
{
	assert_int_equal(parse_line("old new"), -EINVAL);
	assert_string_equal(*operands.stray, "new");
	assert_int_equal(parse_line("--csv=1"), -EINVAL);
	assert_string_equal(*operands.stray, "--csv=1");
	assert_int_equal(parse_line("--limit 1 --limit 2"), -EINVAL);
	assert_string_equal(err.text, "give --limit only once");
	assert_null(operands.stray);
	assert_int_equal(parse_line("--json=true"), -EINVAL);
	assert_string_equal(err.text, "--json takes no value");
}

TEST(a_device_may_be_a_port_guid_in_any_usual_form)
{
	static const char *const forms[] = {
		"0x0002c90300a1b2c3",
		"0X2C90300A1B2C3",
		"0002c90300a1b2c3",
		"2c90300a1b2c3",
		"0002:c903:00a1:b2c3",
		"00:02:c9:03:00:a1:b2:c3",
		"fe80::2:c903:a1:b2c3",
		"fe80:0000:0000:0000:0002:c903:00a1:b2c3",
	};
	static const char *const bad[] = {
		"0002:c903:00a1",	"0002:c903:00a1:b2cg",
		"0002:c903:00a1:b2c3:", "0002:c90:300a1:b2c3",
		"0000:0000:0000:0000",	"::",
	};
	struct ibs_port_wish wish;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(forms); i++) {
		assert_int_equal(take("--device", forms[i]), 2);
		assert_int_equal(ibs_port_wish_parse(forms[i], &wish, &err), 0);
		assert_int_equal(wish.guid, 0x0002c90300a1b2c3);
		assert_int_equal(wish.name.port, -1);
	}
	for (size_t i = 0; i < IBS_ARRAY_SIZE(bad); i++)
		assert_int_equal(take("--device", bad[i]), -EINVAL);
	assert_int_equal(ibs_port_wish_parse("cafe:2", &wish, &err), 0);
	assert_string_equal(wish.name.device, "cafe");
	assert_int_equal(wish.name.port, 2);
}

TEST(any_guid_survives_being_written_in_groups)
{
	uint64_t guid = 1;

	for (int i = 0; i < 1000; i++) {
		struct ibs_port_wish wish;
		char text[32];

		guid = guid * UINT64_C(6364136223846793005) + 1;
		snprintf(text, sizeof(text), "%04x:%04x:%04x:%04x",
			 (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
			 (uint16_t)(guid >> 16), (uint16_t)guid);
		assert_int_equal(ibs_port_wish_parse(text, &wish, &err), 0);
		assert_int_equal(wish.guid, guid);
	}
}

static void keep_line(void *context, enum ibs_log_level level, const char *line)
{
	char *log = context;

	assert_int_equal(level, IBS_LOG_WARNING);
	snprintf(log + strlen(log), 200, "%s\n", line);
}

TEST(a_second_name_replaces_the_first_with_a_warning)
{
	char line[] = "--device=a --mkey-file=x --device=b --mkey-file=y "
		      "--fabric=same --fabric=same --hold=1 --hold=2 "
		      "--include=a --include=b --stock-names --stock-names";
	char *argv[16] = { 0 }, *rest = line;
	struct ibs_settings given = { 0 };
	const struct ibs_option_set sets[] = {
		{ ibs_option_table, &options, &given }, { NULL }
	};
	char log[2000] = "";

	for (int i = 0; rest; i++)
		argv[i] = strsep(&rest, " ");
	assert_int_equal(ibs_argv_parse(sets, argv, NULL, &err), 0);
	ibs_settings_warn_replaced(&given,
				   &(struct ibs_hooks){ keep_line, NULL, log });
	free(given.items);
	assert_string_equal(options.device, "b");
	assert_string_equal(
		log, "--device is given more than once, so \"b\" replaces "
		     "\"a\": run one instance for each fabric\n"
		     "--mkey-file is given more than once, so \"y\" replaces "
		     "\"x\": remove one of them\n");
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		CASE(defaults_read_the_host_and_change_nothing),
		CASE(every_key_is_its_name_without_dashes),
		CASE(command_lines_take_both_forms),
		CASE(speeds_stand_in_the_order_of_their_enum),
		CASE(errors_name_the_option_and_what_it_allows),
		CASE(each_option_goes_to_the_set_that_knows_it),
		CASE(help_ends_the_command_line),
		CASE(a_stray_word_is_pointed_out),
		CASE(a_device_may_be_a_port_guid_in_any_usual_form),
		CASE(any_guid_survives_being_written_in_groups),
		CASE(a_second_name_replaces_the_first_with_a_warning),
	};

	return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
