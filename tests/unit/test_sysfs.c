#include "unit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/ledger/driver_counters.h"
#include "base/text.h"
#include "source/sysfs/value.h"

TEST(any_number_is_read_back_in_both_bases)
{
	uint64_t seed = 4, number;
	char text[32];

	for (int i = 0; i < 2000; i++) {
		uint64_t wanted = i ? unit_random(&seed) >> i % 64 : UINT64_MAX;

		snprintf(text, sizeof(text), i & 64 ? "0x%" PRIx64 : "%" PRIu64,
			 wanted);
		assert_int_equal(ibs_sysfs_parse_number(text, &number), 0);
		assert_int_equal(number, wanted);
	}
}

TEST(what_is_no_whole_number_is_refused)
{
	static const char *const texts[] = {
		"",
		"N/A (no PMA)",
		"-1",
		"+1",
		"1 2",
		"1e3",
		"0x",
		"ff",
		"18446744073709551616",
		"0x10000000000000000",
	};
	uint64_t number = 7;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(texts); i++)
		assert_int_equal(ibs_sysfs_parse_number(texts[i], &number),
				 -EINVAL);
	assert_int_equal(number, 7);
}

TEST(a_real_is_the_nearest_double_and_only_decimal)
{
	static const char *const refused[] = { "",	".",   "-",   " 1",
					       "0x10",	"inf", "nan", "1e",
					       "1e999", "1,5" };
	uint64_t seed = 5;
	char text[32];
	double value;

	for (int i = 0; i < 2000; i++) {
		double wanted =
			(double)unit_random(&seed) / (i & 1 ? 1e30 : -7);

		snprintf(text, sizeof(text), "%.17g", wanted);
		assert_int_equal(ibs_text_parse_real(text, &value, NULL), 0);
		assert_true(value == wanted);
	}
	for (size_t i = 0; i < IBS_ARRAY_SIZE(refused); i++)
		assert_int_equal(ibs_text_parse_real(refused[i], &value, NULL),
				 -EINVAL);
}

TEST(a_state_is_the_number_before_its_name)
{
	uint8_t code;

	assert_int_equal(ibs_sysfs_parse_code("4: ACTIVE", &code), 0);
	assert_int_equal(code, 4);
	assert_int_equal(ibs_sysfs_parse_code("11: <unknown>", &code), 0);
	assert_int_equal(code, 11);
	assert_int_equal(ibs_sysfs_parse_code("ACTIVE", &code), -EINVAL);
	assert_int_equal(ibs_sysfs_parse_code("260: DOWN", &code), -EINVAL);
}

TEST(a_rate_keeps_its_fraction_and_doubts_an_odd_width)
{
	struct ibs_mode mode;
	double gbps;

	assert_int_equal(ibs_sysfs_parse_rate("2.5 Gb/sec (1X)", &gbps, &mode),
			 0);
	assert_true(gbps == 2.5 && mode.width == 1 && mode.speed == IBS_SDR);
	assert_int_equal(
		ibs_sysfs_parse_rate("75 Gb/sec (3X EDR)", &gbps, &mode), 0);
	assert_true(gbps == 75 && !mode.width && !mode.speed);
	assert_int_equal(ibs_sysfs_parse_rate("1e99 Gb/sec", &gbps, &mode),
			 -EINVAL);
	assert_int_equal(ibs_sysfs_parse_rate("-10 Gb/sec", &gbps, &mode),
			 -EINVAL);
	assert_int_equal(ibs_sysfs_parse_rate("10 Mb/sec", &gbps, &mode),
			 -EINVAL);
}

TEST(a_guid_has_exactly_four_groups)
{
	uint64_t guid;

	assert_int_equal(
		ibs_sysfs_parse_groups("0a7f:BC12:45ef:d23b", &guid, 1), 0);
	assert_int_equal(guid, UINT64_C(0x0a7fbc1245efd23b));
	assert_int_equal(ibs_sysfs_parse_groups("0a7f:bc12:45ef", &guid, 1),
			 -EINVAL);
	assert_int_equal(
		ibs_sysfs_parse_groups("0a7f-bc12-45ef-d23b", &guid, 1),
		-EINVAL);
}

TEST(pcie_rates_follow_each_generations_coding)
{
	static const struct {
		const char *speed, *width;
		int64_t bps;
	} cases[] = {
		{ "2.5 GT/s PCIe", "1", 2000000000 },
		{ "5 GT/s", "8", 32000000000 },
		{ "8.0 GT/s PCIe", "16", 126030769230 },
		{ "32.0 GT/s PCIe", "16", 504123076923 },
		{ "64.0 GT/s PCIe", "16", 1024000000000 },
		{ "Unknown speed", "16", 0 },
		{ "8.0 GT/s PCIe", "0", 0 },
		{ "8.0 GT/s PCIe", "63", 0 },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		unsigned width;
		double gts;

		assert_int_equal(
			ibs_sysfs_parse_pcie_speed(cases[i].speed, &gts), 0);
		assert_int_equal(
			ibs_sysfs_parse_pcie_width(cases[i].width, &width), 0);
		assert_int_equal(ibs_pcie_bps(gts, width), cases[i].bps);
	}
}

static uint64_t fold(struct ibs_counter_file *entry, uint64_t raw)
{
	struct ibs_counter_folder folder = { entry, 1 };

	entry->present = true;
	entry->raw = raw;
	ibs_driver_counters_update(&folder);
	return entry->tally.total;
}

TEST(a_driver_counter_that_falls_makes_no_jump)
{
	static const uint64_t cases[][2][3] = {
		/* A wrap, a reset, a sag and a false zero. */
		{ { UINT32_MAX - 5, 10, 30 },
		  { UINT32_MAX - 5, UINT32_MAX + 5ULL, UINT32_MAX + 25ULL } },
		{ { 1000, 10, 30 }, { 1000, 1010, 1030 } },
		{ { 1000, 990, 1005 }, { 1000, 1000, 1005 } },
		{ { 1000, 0, 1005 }, { 1000, 1000, 1005 } },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		struct ibs_counter_file entry = { 0 };

		for (int step = 0; step < 3; step++)
			assert_int_equal(fold(&entry, cases[i][0][step]),
					 cases[i][1][step]);
	}
}

TEST(a_driver_total_never_falls_nor_passes_the_truth)
{
	struct ibs_counter_file entry = { 0 };
	uint64_t seed = 9, truth = 0, last = 0;
	uint32_t counter = 0;

	for (int i = 0; i < 20000; i++) {
		uint64_t rise = unit_random(&seed) % 100000000;

		if (unit_random(&seed) % 200 == 0)
			counter = 0;
		counter += (uint32_t)rise;
		truth += rise;

		uint64_t total = fold(&entry, counter);

		assert_in_range(total, last, truth);
		last = total;
	}
	assert_true(last > truth / 100 * 97);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_number_is_read_back_in_both_bases),
		cmocka_unit_test(what_is_no_whole_number_is_refused),
		cmocka_unit_test(a_real_is_the_nearest_double_and_only_decimal),
		cmocka_unit_test(a_state_is_the_number_before_its_name),
		cmocka_unit_test(
			a_rate_keeps_its_fraction_and_doubts_an_odd_width),
		cmocka_unit_test(a_guid_has_exactly_four_groups),
		cmocka_unit_test(pcie_rates_follow_each_generations_coding),
		cmocka_unit_test(a_driver_counter_that_falls_makes_no_jump),
		cmocka_unit_test(
			a_driver_total_never_falls_nor_passes_the_truth),
	};

	return cmocka_run_group_tests_name("sysfs", tests, NULL, NULL);
}
