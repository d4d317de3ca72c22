/* What --health reports. */
#include "chassis.h"
#include "health.h"

#define PHY "ib_phy node=leaf01 port=5"
#define CABLE "ib_cable node=leaf01 port=5"

LOGIC_TEST(nothing_is_asked_without_the_option)
{
	optical_tree();
	start("--detail full");
	run_for(SETTLED_S);
	assert_int_equal(fake_register_requests("leaf01"), 0);
	assert_has(one("ib_collector"), "!health_ports_read");
}

LOGIC_TEST(rates_are_of_the_window_and_not_of_the_lifetime)
{
	optical_tree();
	fake_do("wait 2592000");
	watch_health("");
	assert_near(await(PHY), "raw_ber", 4e-9, 1e-11);
	fake_do("ber " TRUNK " 2e-7 3e-13 0");
	run_for(1500);

	const struct record *phy = await(PHY);

	assert_near(phy, "raw_ber", 2e-7, 1e-9);
	assert_near(phy, "effective_ber", 3e-13, 1e-14);
	assert_near(phy, "window_seconds", 3 * 294, 10);
	assert_has(phy, "symbol_ber=0 symbol_errors=0 fec=rs_544_514_plr "
			"peer=spine01 peer_port=1 !lane0_raw_ber");
	assert_near(await("ib_phy node=spine01 port=1"), "raw_ber", 4e-9,
		    1e-11);
	assert_findings(NONE);
}

LOGIC_TEST(a_rate_from_too_few_bits_is_left_out)
{
	optical_tree();
	start("--health --health-period 1");
	SWEEP_UNTIL(count(PHY));
	assert_has(one(PHY), "raw_errors !raw_ber !effective_ber !symbol_ber");
	SWEEP_UNTIL(count(PHY " raw_ber"));
	assert_has(one(PHY), "!effective_ber !symbol_ber");
	sweeps(5, 1);
	assert_has(one(PHY), "effective_ber=0 !symbol_ber");
	sweeps(120, 1);
	assert_has(one(PHY), "symbol_ber=0");
}

LOGIC_TEST(a_clear_gives_no_rate_and_loses_no_total)
{
	optical_tree();
	fake_do("bit-errors " TRUNK " 50 0");
	watch_health("");
	await(PHY " effective_errors=50");
	run_for(100);
	fake_do("clear-phy " TRUNK);
	fake_do("bit-errors " TRUNK " 70 0");
	assert_has(await(PHY), "!raw_ber !window_seconds effective_errors=120");
	assert_has(await(PHY), "effective_ber=0 effective_errors=120");
}

LOGIC_TEST(errors_of_a_link_that_trains_make_no_rate)
{
	optical_tree();
	watch_health("");
	fake_do("unlink " TRUNK);
	fake_do("bit-errors " TRUNK " 900000 5000");
	fake_do("down-reason " TRUNK " 2");
	fake_do("relink " TRUNK);
	run_for(10);
	assert_has(one(PHY),
		   "!raw_ber link_down_reason=high_ber symbol_errors=5000");
	run_for(1000);
	assert_has(await(PHY), "effective_ber=0 symbol_ber=0");
	assert_raised(NONE);
}

LOGIC_TEST(full_detail_has_each_lane)
{
	optical_tree();
	fake_do("design leaf01:2 2 NDR");
	fake_do("ber " TRUNK " 1e-7 0 0 2");
	watch_health("--detail full");

	const struct record *phy = await(PHY);

	assert_near(phy, "lane2_raw_ber", 4e-7, 1e-9);
	assert_has(phy, "lane0_raw_ber=0 lane3_raw_ber=0");
	phy = await("ib_phy node=leaf01 port=2");
	assert_near(phy, "lane1_raw_ber", 4e-9, 1e-11);
	assert_has(phy, "!lane2_raw_ber");
}

LOGIC_TEST(an_old_chip_has_no_symbol_rate_and_whole_dbm)
{
	fake_do("speed EDR");
	managed_tree();
	fake_do("old-chip leaf01");
	fake_do("module " TRUNK " aoc");
	fake_do("qsfp " TRUNK);
	fake_do("light " TRUNK " rx 1 -3");
	fake_do("ber " TRUNK " 1e-9 2e-12 0");
	watch_health("");
	run_for(600);
	assert_near(await(PHY), "effective_ber", 2e-12, 1e-13);
	assert_has(one(PHY), "!symbol_ber !symbol_errors");
	assert_has(one(CABLE),
		   "media=active_optical rx_power_min_dbm=-3 rx_margin_db=3");
}

LOGIC_TEST(optics_are_those_of_the_lanes_in_use)
{
	optical_tree();
	fake_do("module leaf01:6 transceiver");
	fake_do("twin " TRUNK " leaf01:6");
	fake_do("unlink " TRUNK);
	fake_do("light leaf01:6 rx 3 -2.5");
	fake_do("light leaf01:6 tx 0 2.25");
	fake_do("bias leaf01:6 1 9.5");
	watch_health("");

	const struct record *cable = await("ib_cable node=leaf01 port=6");

	assert_near(cable, "rx_power_min_dbm", -2.5, 0.011);
	assert_near(cable, "voltage_v", 3.3, 1e-9);
	assert_near(cable, "tx_power_max_dbm", 2.25, 0.011);
	assert_has(cable,
		   "media=transceiver rx_power_max_dbm=0 tx_power_min_dbm=1 "
		   "bias_max_ma=9.5 temperature_c=61 !length_m");
	assert_raised(NONE);
}

LOGIC_TEST(the_dark_lanes_of_a_narrow_link_are_not_its_own)
{
	optical_tree();
	fake_do("design " TRUNK " 2 NDR");
	fake_do("design leaf01:6 2 NDR");
	watch_health("");
	assert_has(await(CABLE), "rx_power_min_dbm=0");
	assert_raised(NONE);
}

LOGIC_TEST(copper_has_no_optics)
{
	optical_tree();
	fake_do("module leaf01:2 copper DAC-17");
	fake_do("qsfp node0002");
	watch_health("");
	for (int end = 0; end < 2; end++)
		assert_has(await(end ? "ib_cable node=node0002" :
				       "ib_cable node=leaf01 port=2"),
			   "media=copper serial=DAC-17 length_m=2 vendor part "
			   "!temperature_c "
			   "!voltage_v !rx_power_min_dbm !tx_power_max_dbm "
			   "!bias_max_ma");
}

LOGIC_TEST(a_cables_strings_are_cleaned)
{
	optical_tree();
	fake_do("module-text " TRUNK " vendor \033[2Ja\"b,c\xff");
	fake_do("module-text " TRUNK " serial 0123456789abcdef");
	watch_health("");
	assert_string_equal(text(await(CABLE), "vendor"), "?[2Ja\"b,c?");
	assert_has(one(CABLE), "serial=0123456789abcdef");
}

LOGIC_TEST(a_device_tells_its_firmware_and_sensors)
{
	optical_tree();
	fake_do("heat leaf02 61.5");
	fake_do("device-serial leaf02 MT2201X00017");
	fake_do("supply leaf02 2 absent");
	fake_do("uptime leaf02 5000");

	int64_t since_ns = fake_now_ns();

	watch_health("");

	const struct record *device = await("ib_device node=leaf02");

	assert_has(device, "temperature_c=61.5 temperature_limit_c=105 "
			   "firmware=31.2012.1024 board "
			   "serial=MT2201X00017 fan_min_rpm=6100 fans_failed=0 "
			   "supplies=1 supplies_failed=0");
	assert_in_range(integer(device, "uptime_seconds") -
				(time_of(device) - since_ns) / IBS_NS_PER_S,
			4999, 5001);
	assert_has(await("ib_device node=node0003"),
		   "firmware=28.40.1000 temperature_c=50 !fan_min_rpm "
		   "!fans_failed !supplies_failed");
	assert_raised(NONE);
}

LOGIC_TEST(what_a_device_refuses_is_left_out)
{
	optical_tree();
	watch_health("");
	fake_do("register leaf01 MTMP refused");
	fake_do("register leaf01 MSPS refused");
	fake_do("register leaf01 PPCNT refused");
	assert_has(await("ib_device node=leaf01"),
		   "!temperature_c !supplies_failed fans_failed=0");
	run_for(300);
	assert_has(await(PHY), "!raw_ber !raw_errors fec");
}

LOGIC_TEST(the_second_port_of_a_card_is_not_given_the_values_of_the_first)
{
	fake_do("node hca a");
	fake_do("node switch s 8");
	fake_do("node hca b 2");
	fake_do("cable a s:1");
	fake_do("cable b:1 s:2");
	fake_do("cable b:2 s:3");
	fake_do("sm a master");
	fake_do("ber b:1 3e-4 0 0");
	watch_health("--mute sm_no_standby");
	assert_findings("ber_high warning b:1");
	assert_has(one("ib_collector"),
		   "health_ports_read=5 health_ports_missed=0");
}

LOGIC_TEST(a_summary_has_only_switches_and_ports_with_a_finding)
{
	unsigned ports = 0, devices = 0;

	optical_tree();
	fake_do("light " TRUNK " rx 0 -9");
	watch_health("--detail summary");
	for (int i = 0; i < 30; i++) {
		run_for(10);
		assert_int_equal(count("ib_cable"),
				 count(CABLE) +
					 count("ib_cable node=spine01 port=1"));
		ports += count("ib_cable");
		devices += count("ib_device");
	}
	assert_true(ports > 0);
	assert_int_equal(devices, 4);
}

LOGIC_TEST(a_cable_of_planes_is_one_finding_and_one_replacement)
{
	build_chassis_tree(4, 0);
	watch_health("");
	assert_raised(NONE);
	each_plane("ber leaf1/U#:3 4e-5 0 0");
	run_for(900);
	assert_int_equal(count_in(ACTIVE, ""), 1);
	assert_count_in(ACTIVE, "ber_high warning", 1);
	each_plane("unlink leaf1/U#:3");
	each_plane("module leaf1/U#:3 copper NEW");
	each_plane("relink leaf1/U#:3");
	run_for(100);
	assert_count_in(RAISED, "cable_replaced", 1);
	assert_findings(NONE);
}
