/* Findings on this host's own ports and cards. */
#include "findings.h"

#define HOST "--source host "

static void set_link(const char *port, bool up)
{
	fake_do("sysfs %s/state %s", port, up ? "4: ACTIVE" : "1: DOWN");
	fake_do("sysfs %s/phys_state %s", port,
		up ? "5: LinkUp" : "2: Polling");
}

/* The second port of mlx5_1 was never cabled. */
static void two_cards(void)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1 2");
	set_link("mlx5_1/ports/2", false);
}

static void finds_on_host(const char *fault)
{
	finds(fault);
	assert_has(the_finding(), "!fabric");
	assert_has(one("ib_collector"), "findings_warning=1");
}

LOGIC_TEST(a_port_that_was_up_and_is_down_is_reported)
{
	const char *fault = "link_down warning mlx5_1:1";

	two_cards();
	judge(HOST);
	set_link("mlx5_1/ports/1", false);
	finds_on_host(fault);
	set_link("mlx5_1/ports/1", true);
	ends_with_only(fault);
}

static void lasts(const char *fault, const char *file, const char *bad,
		  const char *good)
{
	two_cards();
	judge(HOST);
	fake_do("sysfs mlx5_1/ports/1/%s %s", file, bad);
	finds_on_host(fault);
	fake_do("sysfs mlx5_1/ports/1/%s %s", file, good);
	ends_with_only(fault);
}

LOGIC_TEST(a_port_in_init_is_not_active)
{
	lasts("port_not_active warning mlx5_1:1", "state", "2: INIT",
	      "4: ACTIVE");
}

LOGIC_TEST(a_port_that_loses_lanes_is_degraded)
{
	lasts("link_degraded warning mlx5_1:1", "rate", "50 Gb/sec (1X HDR)",
	      "200 Gb/sec (4X HDR)");
}

LOGIC_TEST(a_stuck_counter_is_reported_until_it_is_cleared)
{
	lasts("counter_saturated warning mlx5_1:1", "counters/VL15_dropped",
	      "65535", "0");
}

static void passes(const char *fault, const char *const *counters)
{
	two_cards();
	judge(HOST "--error-window 4 --flap-window 4 --critical-ber 1e-9");
	for (; *counters; counters++)
		fake_do("sysfs mlx5_0/ports/1/counters/%s", *counters);
	sweep();
	assert_findings(fault);
	ends_with_only(fault);
}

LOGIC_TEST(an_error_is_reported_at_once_and_passes)
{
	passes("link_errors warning mlx5_0:1", LIST("symbol_error 1"));
}

LOGIC_TEST(flapping_is_reported_at_once_and_passes)
{
	passes("link_flapping warning mlx5_0:1", LIST("link_downed 3"));
}

LOGIC_TEST(loss_is_reported_at_once_and_passes)
{
	passes("packet_loss warning mlx5_0:1",
	       LIST("port_xmit_packets 1000000", "port_xmit_discards 900"));
}

LOGIC_TEST(a_port_expected_up_is_down_if_never_cabled_or_vanished)
{
	const char *never_up = "link_down warning mlx5_1:2";

	two_cards();
	judge(HOST "--expect-up mlx5_*");
	finds(never_up);
	fake_do("sysfs mlx5_0");
	finds("link_down warning mlx5_0:1", never_up);
	assert_contains(text(one("ib_finding device=mlx5_0"), "message"),
			"vanished");
}

static void logs_once(const char *options, const char *line)
{
	judge(options);
	assert_logged("", 1);
	assert_logged(line, 1);
}

LOGIC_TEST(an_option_that_does_nothing_is_logged_once)
{
	two_cards();
	logs_once(HOST "--expect-up mlx5_0 --expect-up mlx5_2",
		  "W! \"mlx5_2\" is expected up but matches no port");
	logs_once(HOST "--expect-up mlx5_0 --expected-topology plan",
		  "W! --expected-topology has no effect unless the source is "
		  "fabric or all");
}

LOGIC_TEST(a_narrow_slot_that_limits_its_port_is_one_warning)
{
	two_cards();
	fake_do("sysfs mlx5_1/device/current_link_width 8");
	judge(HOST);
	finds("pcie_degraded warning mlx5_1");
	assert_says("x8 at 16 GT/s instead of x16 at 16 GT/s, "
		    "and carries 126 of");
}

LOGIC_TEST(a_slow_slot_that_carries_its_port_is_for_information)
{
	two_cards();
	fake_do("sysfs mlx5_1/ports/1/rate 100 Gb/sec (4X EDR)");
	fake_do("sysfs mlx5_1/device/current_link_speed 8.0 GT/s PCIe");
	judge(HOST);
	finds("pcie_degraded info mlx5_1");
	assert_says("x16 at 8 GT/s instead of");
}

LOGIC_TEST(a_sound_slot_that_limits_its_port_is_a_warning)
{
	two_cards();
	fake_do("sysfs mlx5_1/ports/1/rate 400 Gb/sec (4X NDR)");
	judge(HOST);
	finds("pcie_degraded warning mlx5_1");
	assert_says("252 of its port's 400 Gb/s");
}

LOGIC_TEST(a_pcie_link_is_degraded_until_it_trains_up_again)
{
	const char *fault = "pcie_degraded warning mlx5_0";

	two_cards();
	judge(HOST);
	fake_do("sysfs mlx5_0/device/current_link_width 4");
	finds(fault);
	fake_do("sysfs mlx5_0/device/current_link_width 16");
	ends_with_only(fault);
}

LOGIC_TEST(virtual_functions_do_not_repeat_their_ports_finding)
{
	two_cards();
	fake_do("card mlx5_7");
	fake_do("sysfs mlx5_7/device/physfn/vendor 0x15b3");
	judge(HOST);
	set_link("mlx5_0/ports/1", false);
	set_link("mlx5_7/ports/1", false);
	finds("link_down warning mlx5_0:1");
}

LOGIC_TEST(ethernet_is_judged_by_its_rate)
{
	two_cards();
	fake_do("sysfs mlx5_0/ports/1/link_layer Ethernet");
	fake_do("sysfs mlx5_0/ports/1/rate 100 Gb/sec (4X EDR)");
	judge(HOST "--expect-speed HDR");
	finds(NONE);
	fake_do("sysfs mlx5_0/ports/1/rate 40 Gb/sec (4X QDR)");
	finds("link_degraded warning mlx5_0:1");
}

LOGIC_TEST(a_card_that_vanishes_keeps_its_findings_until_it_returns)
{
	const char *fault = "link_down warning mlx5_1:1";

	two_cards();
	judge(HOST);
	set_link("mlx5_1/ports/1", false);
	finds_on_host(fault);
	fake_do("sysfs mlx5_1");
	sweeps(3, 3600);
	assert_findings(fault);
	assert_cleared(NONE);
	assert_has(one("ib_collector"), "ports_read=1 ports_missed=0");
	assert_int_equal(count("ib_hca"), 1);
	fake_do("card mlx5_1");
	ends_with_only(fault);
}

LOGIC_TEST(a_vanished_card_is_forgotten_in_time_and_a_virtual_one_at_once)
{
	for (int is_virtual = 0; is_virtual < 2; is_virtual++, new_world()) {
		fake_do("card mlx5_0");
		if (is_virtual)
			fake_do("sysfs mlx5_0/device/physfn/vendor 0x15b3");
		judge(HOST "--forget 100");
		set_link("mlx5_0/ports/1", false);
		finds("link_down warning mlx5_0:1");
		fake_do("sysfs mlx5_0");
		sweeps(2, 45);
		assert_int_equal(count_in(ACTIVE, ""), !is_virtual);
		sweeps(2, 45);
		assert_findings(NONE);
	}
}
