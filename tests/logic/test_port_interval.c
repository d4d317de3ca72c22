/* --port-interval: when a port is written, and with what. */
#include "field_fabric.h"
#include "hosts.h"

#define MINUTE "--port-interval 60"
#define PORTS 108
#define HDR_BPS 200e9
#define WATCHED "ib_port node=leaf2 port=7"

/* Sweeps end on whole seconds, however long the last one took. */
static void tick(double seconds)
{
	const struct ibs_report *report = last_report();

	sweeps(1, seconds - ibs_seconds(fake_now_ns() - report->started_ns));
}

/* Returns how many sweeps it took. */
static unsigned await(const char *query)
{
	for (unsigned taken = 1; taken < 200; taken++) {
		tick(1);
		if (count("%s", query))
			return taken;
	}
	give_up(query);
	return 0;
}

static void pass(unsigned seconds)
{
	while (seconds--)
		tick(1);
}

static void watch(const char *options)
{
	six_leaves();
	fake_do("traffic leaf2:7 20e9");
	start(MINUTE " %s", options);
	sweep();
	pass(60);
	await(WATCHED);
}

LOGIC_TEST(the_first_sweep_writes_all_and_then_ports_take_even_turns)
{
	six_leaves();
	start(MINUTE);
	sweep();
	assert_int_equal(
		count("ib_port xmit_bytes !xmit_bps !stall_ratio_peak"), PORTS);
	for (int minute = 0; minute < 3; minute++) {
		unsigned written = 0;

		for (int second = 0; second < 60; second++) {
			tick(1);
			assert_in_range(count("ib_port"), 1, 3);
			assert_int_equal(count("ib_node"), 9);
			assert_has(one("ib_collector"), "ports_read=%d", PORTS);
			written += count("ib_port xmit_utilization_peak");
		}
		assert_in_range(written, PORTS - 1, PORTS + 1);
	}
	await(WATCHED);
	assert_int_equal(await(WATCHED), 60);
}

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

LOGIC_TEST(errors_are_written_at_once_and_do_not_move_the_turn)
{
	watch("--error-threshold 1000");
	pass(19);
	fake_do("add leaf2:7 rcv_errors=3");
	tick(1);
	assert_has(one(WATCHED), "rcv_errors=3");
	assert_near(one(WATCHED), "xmit_bps", 20e9, 1e7);
	fake_do("traffic leaf2:7 50e9");
	assert_int_equal(await(WATCHED), 40);
	assert_near(one(WATCHED), "xmit_bps", 50e9, 1e7);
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

LOGIC_TEST(a_pulled_cable_is_written_at_once_at_both_ends_and_so_is_its_return)
{
	watch("");
	pass(5);
	fake_do("unlink leaf2:7");
	tick(1);
	assert_findings("link_down critical spine1:2");
	assert_has(one(WATCHED), "up=0 xmit_utilization_peak");
	assert_has(port_at("spine1:2"), "up=0");
	pass(20);
	assert_int_equal(count(WATCHED), 0);
	fake_do("relink leaf2:7");
	tick(1);
	assert_has(one(WATCHED), "up=1");
}

LOGIC_TEST(a_link_that_retrains_narrower_is_written_at_once)
{
	watch("");
	fake_do("train leaf2:7 2 HDR");
	assert_in_range(await(WATCHED), 1, 3);
	assert_has(one(WATCHED), "width=2");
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

LOGIC_TEST(our_own_pulled_cable_does_not_write_the_whole_fabric)
{
	unsigned most = 0;

	watch("");
	fake_do("unlink n1");
	for (int i = 0; i < 20; i++) {
		if (i == 10)
			fake_do("relink n1");
		tick(1);
		most = IBS_MAX(most, count("ib_port"));
	}
	assert_in_range(most, 2, 6);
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

LOGIC_TEST(a_new_graph_keeps_turns_and_sums_and_a_new_host_is_written_at_once)
{
	watch("--rediscover 5 --rediscover-min 0");
	fake_do("traffic leaf2:7 100e9");
	tick(1);
	fake_do("traffic leaf2:7 20e9");
	fake_do("node hca late");
	fake_do("cable leaf1:10 late:1");

	unsigned taken = await("ib_port node=late");

	assert_in_range(taken, 1, 10);
	assert_in_range(count("ib_port"), 2, 5);
	assert_int_equal(1 + taken + await(WATCHED), 60);
	assert_near(one(WATCHED), "xmit_utilization_peak", 0.5, 0.01);
}

LOGIC_TEST(a_late_sweep_does_not_bunch_the_turns_for_good)
{
	watch("");
	tick(45);
	assert_in_range(count("ib_port"), 80, PORTS);
	for (int i = 0; i < 120; i++) {
		tick(1);
		assert_in_range(count("ib_port"), 0, 3);
	}
}

LOGIC_TEST(sweeps_as_far_apart_as_the_interval_write_every_port)
{
	uint64_t seed = 1;
	double lateness = 0;

	six_leaves();
	start("--port-interval 10");
	sweep();
	for (int i = 0; i < 100; i++) {
		double next = (double)(unit_random(&seed) % 1000) / 1000;

		tick(10 - lateness + next);
		lateness = next;
		assert_int_equal(count("ib_port"), PORTS);
	}
}

LOGIC_TEST(summary_detail_writes_a_finding_when_it_comes_and_goes_and_in_turn)
{
	six_leaves();
	start(MINUTE " --detail summary --hold 100 --error-window 10");
	sweep();
	for (int i = 0; i < 70; i++, tick(1))
		assert_int_equal(count("ib_port"), 0);
	fake_do("add leaf2:7 rcv_errors=3");
	tick(1);
	assert_int_equal(count("ib_port"), 2);
	assert_in_range(await(WATCHED), 1, 60);
	while (count("ib_finding active=1"))
		tick(1);
	tick(1);
	assert_int_equal(count("ib_port"), 2);
	for (int i = 0; i < 70; i++) {
		tick(1);
		assert_int_equal(count("ib_port"), 0);
	}
}

LOGIC_TEST(full_detail_has_each_ports_further_counters_once_an_interval)
{
	unsigned further = 0, all = 0;

	fake_do("tree 288 24");
	start(MINUTE " --detail full");
	sweep();
	pass(60);
	for (int i = 0; i < 120; i++) {
		tick(1);
		further += count("ib_port vl0_xmit_wait xmit_bps");
		all += count("ib_port");
	}
	assert_in_range(further, 2 * 1152 - 20, 2 * 1152 + 20);
	assert_in_range(all, further + 1, 2 * further);
}

LOGIC_TEST(a_hosts_own_ports_take_turns_too)
{
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", 2, 0);
	fake_do("sysfs mlx5_1/ports/1/hw_counters/out_of_buffer 1");
	start(HOST MINUTE);
	sweep();
	assert_int_equal(count("ib_hca"), 2);
	assert_int_equal(await("ib_hca device=mlx5_0"), 30);
	assert_int_equal(count("ib_hca_hw device=mlx5_1"), 0);
	fake_do("sysfs mlx5_1/ports/1/counters/port_xmit_data %.0f",
		0.25 * real(one("ib_hca"), "rate_bps") / 32);
	assert_int_equal(await("ib_hca_hw device=mlx5_1"), 30);
	assert_near(one("ib_hca"), "xmit_utilization_peak", 0.25, 0.001);
	assert_near(one("ib_hca"), "xmit_utilization", 0.25 / 60, 1e-4);
	set_up("mlx5_1", false);
	tick(1);
	assert_has(one("ib_hca"), "device=mlx5_1 up=0");
}

/* A run with the option against the same run without. */

#define RUN_SWEEPS 400

struct row {
	bool written;
	double xmit_bytes, xmit_bps, utilization, stall, errors;
	int64_t time_ns;
	unsigned findings;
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

		*row = (struct row){ port, .findings = count("ib_finding") };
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
