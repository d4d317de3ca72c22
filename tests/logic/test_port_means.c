/* --port-interval: what a record holds. */
#include <stdlib.h>
#include <string.h>

#include "port_interval.h"

LOGIC_TEST(without_the_option_there_are_no_peaks)
{
	six_leaves();
	start("%s", "");
	sweeps(3, 1);
	assert_int_equal(count("ib_port xmit_bps !xmit_utilization_peak"),
			 PORTS);
}

LOGIC_TEST(a_burst_of_one_second_is_the_peak_and_a_sixtieth_of_the_mean)
{
	watch("");
	pass(10);
	fake_do("traffic leaf2:7 200e9");
	tick(1);
	fake_do("traffic leaf2:7 20e9");
	assert_int_equal(await(WATCHED), 49);

	const struct record *port = one(WATCHED);

	assert_near(port, "xmit_bps", (59 * 20e9 + 200e9) / 60, 1e7);
	assert_near(port, "xmit_utilization", 0.115, 1e-4);
	assert_near(port, "xmit_utilization_peak", 1, 0.01);
	assert_near(port, "rcv_utilization_peak", 0, 1e-4);
	await(WATCHED);
	assert_near(one(WATCHED), "xmit_utilization_peak", 0.1, 1e-4);
}

LOGIC_TEST(a_short_stall_shows_in_its_peak_and_as_backpressure)
{
	watch("");
	assert_has(one(WATCHED), "backpressured=0 stall_ratio_peak=0");
	/* A Quantum's tick is 8 bytes. */
	fake_do("add leaf2:7 xmit_wait=%.0f", 0.6 * HDR_BPS / 64);
	assert_int_equal(await(WATCHED), 60);
	assert_near(one(WATCHED), "stall_ratio", 0.01, 1e-4);
	assert_near(one(WATCHED), "stall_ratio_peak", 0.6, 0.001);
	assert_has(one(WATCHED), "backpressured=1");
	await(WATCHED);
	assert_has(one(WATCHED), "backpressured=0 stall_ratio_peak=0");
}

LOGIC_TEST(loss_is_that_of_all_packets_since_the_last_record)
{
	six_leaves();
	start(MINUTE);
	sweep();
	await(WATCHED);
	assert_has(one(WATCHED), "loss_ratio=0");
	fake_do("add leaf2:7 xmit_packets=900000");
	pass(5);
	fake_do("add leaf2:7 xmit_packets=99000 xmit_discards=1000");
	tick(1);
	assert_near(one(WATCHED), "loss_ratio", 0.001, 1e-5);
}

LOGIC_TEST(a_switch_that_falls_silent_keeps_its_last_burst)
{
	watch("");
	fake_do("traffic leaf2:7 180e9");
	tick(1);
	fake_do("silence leaf2");
	fake_do("silence spine1");
	sweep();
	assert_has(one(WATCHED), "reachable=0 !xmit_bytes");
	assert_near(one(WATCHED), "xmit_utilization_peak", 0.9, 0.01);
	assert_true(time_of(one(WATCHED)) > last_report()->started_ns);
	SWEEP_UNTIL(count(WATCHED " !xmit_bps"));
	assert_has(one(WATCHED), "!xmit_utilization_peak !backpressured");
}

LOGIC_TEST(a_port_that_is_missed_in_its_turn_shows_its_last_reading)
{
	watch("");

	int64_t bytes = integer(one(WATCHED), "xmit_bytes");
	int64_t before_ns = time_of(one(WATCHED));

	pass(59);
	fake_do("busy leaf2 1000");
	tick(1);

	const struct record *port = one(WATCHED);
	double seconds = ibs_seconds(time_of(port) - before_ns);

	assert_true(fabs(seconds - 59) < 0.01);
	assert_near(port, "xmit_bytes", (double)bytes + seconds * 20e9 / 8,
		    1e6);
	assert_near(port, "xmit_bps", 20e9, 1e7);
}

static void watch_narrow(const char *options)
{
	six_leaves();
	fake_do("capabilities leaf2 0x1200 0");
	fake_do("traffic leaf2:7 20e9");
	fake_do("set leaf2:7 xmit_wait=2000000000");
	reach_turn(options);
	pass(10);
}

LOGIC_TEST(discards_that_fill_their_counter_leave_the_loss_unknown)
{
	watch_narrow("");
	fake_do("add leaf2:7 xmit_discards=500000");
	tick(1);
	assert_has(one(WATCHED),
		   "xmit_discards=65535 !loss_ratio stall_ratio=0");
}

LOGIC_TEST(a_stall_that_fills_its_counter_is_unknown_until_the_next_record)
{
	allow_sets();
	watch_narrow("--clear-counters");
	fake_do("add leaf2:7 xmit_wait=%.0f", 0.9 * HDR_BPS / 64);
	await(WATCHED);
	assert_has(one(WATCHED),
		   "xmit_bps !stall_ratio !stall_ratio_peak !backpressured");
	await(WATCHED);
	assert_has(one(WATCHED), "stall_ratio=0 stall_ratio_peak=0");
}

LOGIC_TEST(a_foreign_clear_costs_the_means_only_its_own_sweep)
{
	watch("");
	pass(10);
	fake_do("clear leaf2:7 both xmit_data");
	assert_int_equal(await(WATCHED), 50);
	assert_near(one(WATCHED), "xmit_bps", 20e9, 1e7);
}

LOGIC_TEST(a_burst_that_ends_in_a_slower_or_dead_link_is_of_the_old_rate)
{
	const char *const faults[] = { "unlink leaf2:7",
				       "train leaf2:7 1 HDR" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++) {
		six_leaves();
		reach_turn("");
		pass(9);
		fake_do("add leaf2:7 xmit_data=%.0f link_downs=1", 180e9 / 32);
		fake_do("%s", faults[i]);
		tick(1);
		assert_near(one(WATCHED), "xmit_bps", 18e9, 1e8);
		assert_near(one(WATCHED), "xmit_utilization", 0.09, 0.001);
		assert_near(one(WATCHED), "xmit_utilization_peak", 0.9, 0.01);
	}
}

LOGIC_TEST(more_data_than_the_link_can_carry_leaves_the_mean_unknown)
{
	watch("");
	fake_do("add leaf2:7 xmit_data=%.0f", 2 * HDR_BPS / 32);
	await(WATCHED);
	assert_has(one(WATCHED), "!xmit_bps !xmit_utilization_peak rcv_bps");
}

/* Prometheus */

static int find_peak(void *context, const char *line, size_t length)
{
	char *copy = strndup(line, length);

	if (strstr(copy, "ib_port_xmit_utilization_peak{") &&
	    strstr(copy, "node=\"leaf2\"") && strstr(copy, ",port=\"7\""))
		*(double *)context = strtod(strstr(copy, "} ") + 2, NULL);
	assert_null(strstr(copy, "ib_link_"));
	free(copy);
	return 0;
}

LOGIC_TEST(each_peak_stays_in_view_for_an_interval_despite_early_records)
{
	struct ibs_board board = { 0 };
	unsigned high = 0, middle = 0;
	double peak = 0;

	watch("");
	for (int second = 0; second < 250; second++) {
		fake_do("traffic leaf2:7 %s", second == 10 ? "200e9" :
					      second == 20 ? "100e9" :
							     "20e9");
		if (second >= 10 && second < 30)
			fake_do("add leaf2:7 xmit_discards=5");
		tick(1);
		assert_int_equal(ibs_board_update(&board, last_report()), 0);
		ibs_board_write_text(&board, find_peak, &peak);
		high += peak > 0.99;
		middle += fabs(peak - 0.5) < 0.01;
	}
	ibs_board_release(&board);
	assert_in_range(high, 60, 120);
	assert_in_range(middle, 60, 120);
	assert_true(fabs(peak - 0.1) < 0.001);
}

/* A run with the option against the same run without. */

#define RUN_SWEEPS 400

struct row {
	double xmit_bytes, xmit_bps, utilization, stall, errors;
	int64_t time_ns;
	unsigned findings;
	bool written;
};

static void disturb(uint64_t *seed)
{
	uint64_t dice = unit_random(seed);

	if (dice % 3 == 0)
		fake_do("traffic leaf2:7 %ue9", (unsigned)(dice >> 8) % 190);
	if (dice % 7 == 0)
		fake_do("add leaf2:7 xmit_wait=%u",
			(unsigned)(dice >> 16) % 10000000);
	if (dice % 53 == 0)
		fake_do("add leaf2:7 symbol_errors=1");
}

static void play(uint64_t seed, bool thinned, struct row *rows)
{
	six_leaves();
	start("--rediscover 50 --port-interval %d", thinned ? 20 : 0);
	sweep();
	rows[0].time_ns = time_of(one(WATCHED));
	rows[0].xmit_bytes = real(one(WATCHED), "xmit_bytes");
	for (struct row *row = rows + 1; row < rows + RUN_SWEEPS; row++) {
		disturb(&seed);
		tick(0.5 + (double)(unit_random(&seed) % 100) / 100);

		const struct record *port = nth(0, WATCHED);

		*row = (struct row){ .written = port,
				     .findings = count("ib_finding") };
		if (!port)
			continue;
		row->time_ns = time_of(port);
		row->xmit_bytes = real(port, "xmit_bytes");
		row->xmit_bps = real(port, "xmit_bps");
		row->errors = real(port, "symbol_errors");
		row->utilization =
			real(port, thinned ? "xmit_utilization_peak" :
					     "xmit_utilization");
		row->stall = real(port,
				  thinned ? "stall_ratio_peak" : "stall_ratio");
	}
}

LOGIC_TEST(means_peaks_and_findings_agree_with_a_run_that_writes_every_sweep)
{
	static struct row plain[RUN_SWEEPS], thin[RUN_SWEEPS];

	for (uint64_t seed = 1; seed <= 3; seed++) {
		const struct row *last = thin;
		double utilization = 0, stall = 0;

		play(seed, false, plain);
		play(seed, true, thin);
		for (int i = 1; i < RUN_SWEEPS; i++) {
			const struct row *row = &thin[i];
			double seconds =
				ibs_seconds(plain[i].time_ns - last->time_ns);

			utilization = fmax(utilization, plain[i].utilization);
			stall = fmax(stall, plain[i].stall);
			assert_int_equal(row->findings, plain[i].findings);
			assert_true(seconds < 20 + 2 * 1.5);
			if (plain[i].errors > plain[i - 1].errors)
				assert_true(row->written);
			if (!row->written)
				continue;
			assert_true(row->xmit_bytes == plain[i].xmit_bytes);
			assert_true(fabs(row->utilization - utilization) <
				    1e-9);
			assert_true(fabs(row->stall - stall) < 1e-9);
			assert_true(fabs(row->xmit_bps * seconds / 8 -
					 (row->xmit_bytes - last->xmit_bytes)) <
				    1);
			last = row;
			utilization = stall = 0;
		}
	}
}
