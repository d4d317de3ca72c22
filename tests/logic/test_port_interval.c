/* --port-interval: when a port is written. */
#include "port_interval.h"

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

LOGIC_TEST(a_card_with_a_new_name_or_rate_is_written_at_once)
{
	add_card("mlx5_0", 1, 0);
	set_ethernet("mlx5_0");
	fake_do("sysfs mlx5_0/ports/1/rate 40 Gb/sec (4X QDR)");
	start(HOST MINUTE);
	sweep();
	pass(5);
	fake_do("sysfs mlx5_0/ports/1/rate 100 Gb/sec (4X EDR)");
	assert_int_equal(await("ib_hca rate_bps=100000000000"), 1);
	fake_do("rename-card mlx5_0 ibp1s0");
	assert_int_equal(await("ib_hca device=ibp1s0"), 1);
}

/* As the collectd plugin does. */
static void limit_room(uint32_t ports)
{
	((struct ibs_options *)last_report()->options)->port_room = ports;
}

LOGIC_TEST(a_flood_of_errors_keeps_to_the_room_and_a_pulled_cable_goes_first)
{
	unsigned with_errors = 0;

	watch("");
	limit_room(8);
	for (int leaf = 1; leaf <= 6; leaf++)
		for (int port = 1; port <= 9; port++)
			fake_do("add leaf%d:%d vl15_dropped=1", leaf, port);
	fake_do("unlink spine3:6");
	tick(1);
	assert_int_equal(count("ib_port up=0"), 2);
	for (int second = 0; second < 10; second++, tick(1)) {
		assert_in_range(count("ib_port"), second < 6 ? 8 : 1, 8);
		with_errors += count("ib_port vl15_dropped=1");
	}
	assert_in_range(with_errors, 54, 54 + 20);
	assert_in_range(count("ib_port"), 1, 3);
}
