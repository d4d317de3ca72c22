/* Bit error rates against exact sums, through clears, gaps and wraps. */
#include <math.h>

#include "model/ber.h"
#include "unit.h"

#define NDR_BPS UINT64_C(425000000000)
#define WINDOW_S 900
#define ALL_KINDS 7

struct port {
	struct ibs_ber ber;
	struct ibs_phy_reading now;
};

static void count(struct port *port, unsigned seconds, uint64_t raw,
		  uint64_t effective)
{
	struct ibs_phy_counters *counters = &port->now.counters;

	counters->read_ns += seconds * IBS_NS_PER_S;
	counters->clock_ms += seconds * UINT64_C(1000);
	counters->bits += seconds * NDR_BPS;
	counters->errors[IBS_BER_RAW] += raw;
	counters->errors[IBS_BER_EFFECTIVE] += effective;
}

static struct ibs_ber_window read_port(struct port *port)
{
	port->now.kinds = ALL_KINDS;
	ibs_ber_add(&port->ber, &port->now, WINDOW_S);
	return ibs_ber_window(&port->ber, WINDOW_S);
}

static struct port settled_port(void)
{
	struct port port = { 0 };

	for (int i = 0; i < 5; i++) {
		count(&port, 300, 1275000, 0);
		read_port(&port);
	}
	return port;
}

static void assert_rate(struct ibs_ber_window window, enum ibs_ber_kind kind,
			double rate)
{
	assert_true(fabs(ibs_ber_rate(&window, kind) - rate) <= rate * 1e-4);
}

TEST(the_window_is_the_sum_of_the_latest_readings)
{
	for (uint64_t seed = 1; seed <= 200; seed++) {
		uint64_t random = seed, errors[64], total = 0;
		unsigned seconds[64], longest = 1 + unit_random(&random) % 400,
				      watched_s = 0;
		struct port port = { 0 };

		count(&port, 1, 0, 0);
		read_port(&port);
		for (int n = 0; n < 64; n++) {
			seconds[n] = 1 + unit_random(&random) % longest;
			errors[n] = unit_random(&random) % 1000000;
			total += errors[n];
			watched_s += seconds[n];
			count(&port, seconds[n], errors[n], 0);

			struct ibs_ber_window window = read_port(&port);
			double span_s = 0, sum = 0;

			for (int back = n;
			     back >= 0 && span_s < window.sum.seconds; back--) {
				span_s += seconds[back];
				sum += (double)errors[back];
			}
			assert_true(span_s == window.sum.seconds);
			assert_true(span_s >=
					    fmin(watched_s, 0.75 * WINDOW_S) &&
				    span_s <= 1.5 * WINDOW_S);
			assert_rate(window, IBS_BER_RAW,
				    sum / span_s / NDR_BPS);
			assert_int_equal(port.ber.totals[IBS_BER_RAW], total);
		}
	}
}

TEST(a_clear_that_the_counts_hide_shows_in_the_clock)
{
	struct port port = { 0 };

	count(&port, 20, 10, 0);
	read_port(&port);
	port.now.counters =
		(struct ibs_phy_counters){ .read_ns = 200 * IBS_NS_PER_S };
	count(&port, 120, 500, 0);
	assert_true(read_port(&port).sum.seconds == 0);
	assert_int_equal(port.ber.totals[IBS_BER_RAW], 510);
}

TEST(bits_that_wrap_or_stick_give_no_rate)
{
	struct port port = settled_port();

	port.now.counters.bits = port.ber.last.bits = UINT64_MAX - NDR_BPS;
	count(&port, 300, 1275000, 0);
	assert_true(read_port(&port).sum.seconds == 0);
	count(&port, 300, 1275000, 0);
	assert_rate(read_port(&port), IBS_BER_RAW, 1e-8);
	assert_int_equal(port.ber.totals[IBS_BER_RAW], 7 * 1275000);

	port.ber.last.bits = UINT64_MAX - NDR_BPS;
	count(&port, 300, 1275000, 0);
	port.now.counters.bits = UINT64_MAX;
	assert_true(read_port(&port).sum.seconds == 0);
}

TEST(one_impossible_reading_is_no_rate_and_no_total)
{
	struct port port = settled_port();
	uint64_t real = port.now.counters.errors[IBS_BER_RAW];

	count(&port, 300, UINT64_C(1) << 60, 0);
	assert_true(read_port(&port).sum.seconds == 0);
	port.now.counters.errors[IBS_BER_RAW] = real;
	count(&port, 300, 0, 0);
	assert_true(read_port(&port).sum.seconds == 0);
	assert_int_equal(port.ber.totals[IBS_BER_RAW], real);
}

TEST(a_long_gap_does_not_water_down_what_follows)
{
	struct port port = settled_port();

	count(&port, 86400, 0, 0);
	assert_true(read_port(&port).sum.seconds == 86400);
	count(&port, 300, 0, 12750);
	assert_rate(read_port(&port), IBS_BER_EFFECTIVE, 1e-10);
}

TEST(counters_that_are_not_yet_updated_change_nothing)
{
	struct port port = settled_port();

	port.now.counters.read_ns += IBS_NS_PER_S / 2;
	assert_rate(read_port(&port), IBS_BER_RAW, 1e-8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_window_is_the_sum_of_the_latest_readings),
		cmocka_unit_test(
			a_clear_that_the_counts_hide_shows_in_the_clock),
		cmocka_unit_test(bits_that_wrap_or_stick_give_no_rate),
		cmocka_unit_test(
			one_impossible_reading_is_no_rate_and_no_total),
		cmocka_unit_test(a_long_gap_does_not_water_down_what_follows),
		cmocka_unit_test(
			counters_that_are_not_yet_updated_change_nothing),
	};

	return cmocka_run_group_tests_name("ber", tests, NULL, NULL);
}
