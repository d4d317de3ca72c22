#include <string.h>

#include "model/link.h"
#include "options/parse.h"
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

static int take(const char *first, const char *second)
{
	char *argv[] = { (char *)first, (char *)second, NULL };

	return ibs_options_take(&options, argv, &err);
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

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		CASE(defaults_read_the_host_and_change_nothing),
		CASE(every_key_is_its_name_without_dashes),
		CASE(command_lines_take_both_forms),
		CASE(speeds_stand_in_the_order_of_their_enum),
		CASE(errors_name_the_option_and_what_it_allows),
	};

	return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
