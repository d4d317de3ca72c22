/* --health is gentle with the fabric, and does not hold up the sweeps. */
#include "../fake/fabric.h"
#include "health.h"

static uint64_t asked(enum reg which)
{
	return world->stats.registers[which];
}

static uint64_t asked_in_all(void)
{
	uint64_t sum = 0;

	for (int which = 0; which < REG_COUNT; which++)
		sum += asked(which);
	return sum;
}

static double sweep_seconds(void)
{
	return real(one("ib_collector"), "sweep_seconds");
}

LOGIC_TEST(each_port_is_read_once_in_a_period_and_static_pages_once)
{
	for (int interval_s = 1; interval_s <= 49;
	     interval_s *= 49, new_world()) {
		unsigned phys = 0, cables = 0, devices = 0;

		optical_tree();
		watch_health("");

		uint64_t before = asked_in_all(), modules = asked(REG_PDDR);

		/* Two rounds, which are a little shorter than the period. */
		for (int s = 0; s < 588; s += interval_s) {
			sweeps(1, interval_s);
			phys += count("ib_phy");
			cables += count("ib_cable");
			devices += count("ib_device");
			if (interval_s == 1)
				assert_in_range(count("ib_phy"), 0, 2);
		}
		/* 32 ports, 2 of them optical; 8 HCAs; 4 switches of 6 fans. */
		assert_in_range(phys, 2 * 32, 2 * 32 + 1);
		assert_int_equal(cables, phys);
		assert_in_range(devices, 2 * 12, 2 * 12 + 1);
		assert_int_equal(asked(REG_PDDR) - modules, 2 * 2);
		assert_in_range(asked_in_all() - before,
				2 * (34 + 8 * 2 + 4 * 10) - 10,
				2 * (34 + 8 * 2 + 4 * 10) + 10);
	}
}

LOGIC_TEST(the_budget_holds_and_suspects_go_first)
{
	fake_do("tree 288 24");
	fake_do("sm node0001 master");
	fake_do("module leaf24:7 copper LATE");
	start("--health");
	sweeps(2, 1);

	uint64_t before = asked_in_all();
	int64_t since_ns = fake_now_ns();

	fake_do("add leaf24:7 rcv_errors=5");
	sweeps(3, 1);
	assert_contains(text(one("ib_finding kind=link_errors"), "message"),
			"(serial LATE)");
	assert_true(integer(one("ib_collector"), "health_ports_read") < 50);
	sweeps(5, 1);
	assert_in_range(asked_in_all() - before, 3500,
			500 * (fake_now_ns() - since_ns) / IBS_NS_PER_S + 1);
	SWEEP_UNTIL(count("ib_collector health_ports_missed=0"));
}

LOGIC_TEST(a_period_that_the_budget_cannot_keep_starves_nobody)
{
	unsigned seen[2] = { 0 };

	fake_do("tree 288 24");
	fake_do("sm node0001 master");
	start("--health --health-period 0.5");
	SWEEP_UNTIL(count("ib_collector health_ports_missed=0"));
	for (int i = 0; i < 15; i++) {
		sweep();
		seen[0] += count("ib_phy node=spine12 port=24");
		seen[1] += count("ib_phy node=node0288");
	}
	assert_true(seen[0] > 0 && seen[1] > 0);
}

LOGIC_TEST(slow_firmware_takes_only_a_slice_of_each_sweep)
{
	optical_tree();
	fake_do("register-time all 0.03");
	start("--health");
	for (int i = 0; i < 150; i++) {
		sweep();
		assert_true(sweep_seconds() < 0.1);
	}
	assert_has(one("ib_collector"), "health_ports_read=32");
}

LOGIC_TEST(other_vendors_and_sharp_nodes_are_never_asked)
{
	optical_tree();
	fake_do("vendor node0004 0x1175");
	fake_do("vendor spine02 0x66a");
	fake_do("node switch extra 4");
	fake_do("node sharp an");
	fake_do("unlink node0008");
	fake_do("cable leaf02:4 extra:1");
	fake_do("cable extra:4 an");
	watch_health("");
	assert_int_equal(fake_register_requests("node0004") +
				 fake_register_requests("spine02") +
				 fake_register_requests("an"),
			 0);
	assert_has(one("ib_collector"), "health_ports_missed=0");
	assert_raised(NONE);
}

LOGIC_TEST(a_device_that_refuses_or_is_silent_is_left_alone_and_raises_nothing)
{
	static const char *const ways[] = { "silent", "busy", "unsupported",
					    "incapable" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ways); i++, new_world()) {
		optical_tree();
		fake_do("registers leaf02 %s", ways[i]);
		watch_health("");
		sweeps(120, 60);
		assert_in_range(fake_register_requests("leaf02"), 1, 5);
		assert_has(one("ib_collector"),
			   "health_ports_read=24 health_ports_missed=8");
		assert_raised(NONE);
		assert_logged("W!", 0);
	}
}

LOGIC_TEST(one_register_that_is_ignored_or_refused_costs_no_other)
{
	static const char *const ways[] = { "silent", "refused" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ways); i++, new_world()) {
		optical_tree();
		fake_do("register leaf02 MSPS %s", ways[i]);
		fake_do("register leaf02 PMLP %s", ways[i]);
		watch_health("");

		sweeps(120, 60);

		uint64_t timeouts = world->stats.timeouts,
			 supplies = asked(REG_MSPS);

		assert_has(await("ib_device node=leaf02"),
			   "temperature_c !supplies");
		assert_has(await("ib_phy node=leaf02 port=8"), "raw_ber");
		assert_int_equal(world->stats.timeouts, timeouts);
		assert_in_range(asked(REG_MSPS) - supplies, 0, 2 * 3);
	}
}

LOGIC_TEST(lost_requests_only_delay_the_reading)
{
	optical_tree();
	fake_do("loss 0.03");
	watch_health("");
	run_for(3000);
	assert_has(one("ib_collector"), "health_ports_missed=0");
	assert_raised(NONE);
}

LOGIC_TEST(a_link_that_flaps_is_not_read_in_every_sweep)
{
	optical_tree();
	watch_health("");

	uint64_t before = fake_register_requests("spine01");

	for (int i = 0; i < 100; i++) {
		fake_do("unlink " TRUNK);
		fake_do("relink " TRUNK);
		sweep();
	}
	assert_in_range(fake_register_requests("spine01") - before, 20,
			21 * 6 + 20);
}

LOGIC_TEST(a_wrong_key_is_told_once_and_a_new_one_is_tried_at_once)
{
	optical_tree();
	for (unsigned i = 0; i < fake->node_count; i++)
		fake_do("vs-key %s 0x77aa", fake->nodes[i].name);
	fake_do("file key 0x1234");
	watch_health("--vs-key-file key");
	run_for(3000);
	assert_logged("W! no device answers for its cables and sensors", 1);
	assert_int_equal(world->stats.wrong_vs_keys, 3 * fake->node_count);
	assert_raised(NONE);
	fake_do("file key 0x0077aa");
	run_for(20);
	assert_has(one("ib_collector"), "health_ports_read=32");
}

LOGIC_TEST(a_port_is_missed_unless_both_its_errors_and_its_light_are_read)
{
	static const char *const registers[][2] = { { "PPCNT", "8" },
						    { "PDDR", "8" },
						    { "PMLP", "1" } };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(registers); i++, new_world()) {
		optical_tree();
		fake_do("register leaf01 %s refused", registers[i][0]);
		watch_health("");
		assert_has(one("ib_collector"), "health_ports_missed=%s",
			   registers[i][1]);
	}
}

LOGIC_TEST(a_register_that_was_silent_for_a_while_is_soon_asked_again)
{
	static const char *const registers[] = { "PCAM", "PLIB", "PMLP",
						 "MFCR" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(registers); i++, new_world()) {
		optical_tree();
		fake_do("register leaf01 %s silent", registers[i]);
		fake_do("light " TRUNK " rx all -12");
		fake_do("ber leaf01:7 4e-9 1e-8 0");
		fake_do("fan leaf01 1 0");
		start("--health");
		run_for(120);
		fake_do("register leaf01 %s answer", registers[i]);
		run_for(1500);
		assert_findings(OPTICS TRUNK, "ber_high warning leaf01:7",
				"fan_failed warning leaf01");
		assert_has(one("ib_collector"), "health_ports_missed=0");
	}
}

LOGIC_TEST(a_switch_that_restarts_with_better_firmware_is_read)
{
	optical_tree();
	fake_do("registers leaf02 incapable");
	watch_health("");
	fake_do("registers leaf02 answer");
	bounce("leaf02");
	run_for(400);
	assert_has(one("ib_collector"), "health_ports_missed=0");
}

LOGIC_TEST(a_register_that_falls_silent_does_not_hide_the_others)
{
	static const char *const registers[] = { "MFSM", "PPCNT", "PDDR" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(registers); i++, new_world()) {
		optical_tree();
		for (int port = 1; port <= 8; port++)
			fake_do("module leaf02:%d aoc", port);
		watch_health("");
		fake_do("register leaf02 %s silent", registers[i]);
		sweeps(60, 60);
		fake_do("heat leaf02 115");
		run_for(330);
		assert_findings("device_hot critical leaf02");
	}
}

LOGIC_TEST(a_minute_of_refusals_costs_no_more_than_a_few_rounds)
{
	for (unsigned delay_s = 0; delay_s < 280; delay_s += 70, new_world()) {
		optical_tree();
		watch_health("");
		run_for(delay_s);
		fake_do("registers leaf01 unsupported");
		run_for(60);
		fake_do("registers leaf01 answer");
		fake_do("ber " TRUNK " 1e-4 0 0");
		sweeps(30, 60);
		assert_findings(BER_HIGH);
	}
}
