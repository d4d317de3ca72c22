#include <math.h>

#include "analysis/ledger/ledger.h"
#include "unit.h"

#define HDR_BPS 200000000000

static void read_at(struct ibs_end *end, double seconds,
		    enum ibs_counter counter, uint64_t raw, bool wide)
{
	end->reading.present = 0;
	end->reading.traffic_ns = end->reading.errors_ns = ibs_ns(seconds);
	ibs_reading_set(&end->reading, counter, raw, wide);
	ibs_ledger_update(end, 8);
}

TEST(rates_begin_with_the_second_reading)
{
	struct ibs_end end = { .rate_bps = HDR_BPS };

	read_at(&end, 1, IBS_XMIT_DATA, 1000, true);
	assert_int_equal(end.meter.tallies[IBS_XMIT_DATA].total, 1000);
	assert_true(isnan(end.meter.derived[IBS_XMIT_BPS]));
	read_at(&end, 3, IBS_XMIT_DATA, 1000 + HDR_BPS / 32, true);
	assert_true(end.meter.derived[IBS_XMIT_BPS] == 100e9);
	assert_true(end.meter.derived[IBS_XMIT_UTILIZATION] == 0.5);
	assert_true(isnan(end.meter.derived[IBS_RCV_BPS]));
}

TEST(a_missed_sweep_lengthens_the_interval)
{
	struct ibs_end end = { .rate_bps = HDR_BPS };

	read_at(&end, 1, IBS_XMIT_DATA, 0, true);
	read_at(&end, 2, IBS_RCV_ERRORS, 0, false);
	assert_true(isnan(end.meter.derived[IBS_XMIT_BPS]));
	read_at(&end, 5, IBS_XMIT_DATA, 4, true);
	assert_true(end.meter.derived[IBS_XMIT_BPS] == 32);
}

TEST(a_clear_is_no_wrap_and_gives_no_rate)
{
	struct ibs_end end = { .rate_bps = HDR_BPS };

	read_at(&end, 1, IBS_XMIT_DATA, 1000000, false);
	read_at(&end, 2, IBS_XMIT_DATA, 10, false);
	assert_int_equal(end.meter.tallies[IBS_XMIT_DATA].total, 1000010);
	assert_true(isnan(end.meter.derived[IBS_XMIT_BPS]));
}

TEST(a_stuck_counter_is_flagged_and_gives_no_rate_of_zero)
{
	struct ibs_end end = { .rate_bps = HDR_BPS };

	read_at(&end, 1, IBS_XMIT_WAIT, UINT32_MAX, false);
	read_at(&end, 2, IBS_XMIT_WAIT, UINT32_MAX, false);
	assert_int_equal(end.meter.saturated, IBS_BIT(IBS_XMIT_WAIT));
	assert_true(isnan(end.meter.derived[IBS_STALL_RATIO]));
}

TEST(more_than_the_link_can_carry_is_doubted_and_gives_no_rate)
{
	struct ibs_end end = { .rate_bps = HDR_BPS };

	read_at(&end, 1, IBS_XMIT_DATA, 0, true);
	end.reading.traffic_ns = ibs_ns(2);
	ibs_reading_set(&end.reading, IBS_XMIT_DATA, HDR_BPS / 32, true);
	assert_true(ibs_end_plausible(&end));
	ibs_reading_set(&end.reading, IBS_XMIT_DATA, HDR_BPS / 16, true);
	assert_false(ibs_end_plausible(&end));
	ibs_ledger_update(&end, 0);
	assert_true(isnan(end.meter.derived[IBS_XMIT_BPS]));
}

TEST(a_counter_that_becomes_wide_does_not_jump)
{
	struct ibs_end end = { 0 };

	read_at(&end, 1, IBS_RCV_ERRORS, 5, false);
	read_at(&end, 2, IBS_RCV_ERRORS, 900000, true);
	read_at(&end, 3, IBS_RCV_ERRORS, 900002, true);
	assert_int_equal(end.meter.tallies[IBS_RCV_ERRORS].total, 7);
}

TEST(our_own_clear_counts_nothing_twice)
{
	for (int obeyed = 0; obeyed < 2; obeyed++) {
		struct ibs_end end = { 0 };
		struct ibs_reading after = { 0 };

		read_at(&end, 1, IBS_RCV_ERRORS, 60000, false);
		ibs_reading_set(&after, IBS_RCV_ERRORS, obeyed ? 0 : 60000,
				false);
		ibs_ledger_cleared(&end, &after, IBS_BIT(IBS_RCV_ERRORS));
		read_at(&end, 2, IBS_RCV_ERRORS, 60001, false);
		assert_int_equal(end.meter.tallies[IBS_RCV_ERRORS].total,
				 obeyed ? 120001 : 60001);
	}
}

/* Against a counter that sticks at its limit and is cleared now and then. */
TEST(waiting_is_timed_from_our_own_clear)
{
	const uint64_t half_stalled = HDR_BPS / 8 / 8 / 2; /* ticks a second */
	struct ibs_end end = { .rate_bps = HDR_BPS };
	struct ibs_reading after = { .errors_ns = ibs_ns(2) };

	read_at(&end, 1, IBS_XMIT_WAIT, UINT32_MAX - 1, false);
	ibs_reading_set(&after, IBS_XMIT_WAIT, 0, false);
	ibs_ledger_cleared(&end, &after, IBS_BIT(IBS_XMIT_WAIT));
	for (int seconds = 1; seconds <= 2; seconds++) {
		read_at(&end, 2 + seconds, IBS_XMIT_WAIT,
			seconds * half_stalled, false);
		assert_true(end.meter.derived[IBS_STALL_RATIO] == 0.5);
	}
}

TEST(totals_never_fall_and_never_exceed_the_truth)
{
	for (uint64_t seed = 1; seed <= 200; seed++) {
		uint64_t random = seed, truth = 0, raw = 0, before = 0;
		enum ibs_counter counter =
			IBS_FIRST_ERROR +
			seed % (IBS_COUNTER_COUNT - IBS_FIRST_ERROR);
		uint64_t limit = ibs_counter_limit(ibs_narrow_bits[counter]);
		struct ibs_end end = { .rate_bps = HDR_BPS };
		bool lossless = true;

		for (int sweep = 1; sweep <= 100; sweep++) {
			uint64_t events =
				unit_random(&random) % (limit / 20 + 2);
			bool cleared = unit_random(&random) % 25 == 0;

			truth += events;
			raw = IBS_MIN((cleared ? 0 : raw) + events, limit);
			lossless &= !cleared && raw < limit;
			read_at(&end, sweep, counter, raw, false);

			uint64_t total = end.meter.tallies[counter].total;
			double stall = end.meter.derived[IBS_STALL_RATIO];

			assert_in_range(total, lossless ? truth : before,
					truth);
			assert_int_equal(!!end.meter.saturated, raw == limit);
			assert_false(stall < 0 || stall > 1);
			before = total;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rates_begin_with_the_second_reading),
		cmocka_unit_test(a_missed_sweep_lengthens_the_interval),
		cmocka_unit_test(a_clear_is_no_wrap_and_gives_no_rate),
		cmocka_unit_test(
			a_stuck_counter_is_flagged_and_gives_no_rate_of_zero),
		cmocka_unit_test(
			more_than_the_link_can_carry_is_doubted_and_gives_no_rate),
		cmocka_unit_test(a_counter_that_becomes_wide_does_not_jump),
		cmocka_unit_test(our_own_clear_counts_nothing_twice),
		cmocka_unit_test(waiting_is_timed_from_our_own_clear),
		cmocka_unit_test(totals_never_fall_and_never_exceed_the_truth),
	};

	return cmocka_run_group_tests_name("ledger", tests, NULL, NULL);
}
