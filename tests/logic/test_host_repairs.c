/* Once a host is repaired or set up differently, its old alarms close. */
#include "two_cards.h"

static void replace_card(void)
{
	stop_agent();
	fake_do("remove sys/class/infiniband/mlx5_1");
	fake_do("remove sys/devices/pci0000:00/0000:00:02.0");
	add_card("mlx5_1", 2, 0);
	fake_do("wait 1800");
	start_with_state(HOST);
}

static void assert_all_clear(unsigned alarms)
{
	pass(LINGER_S + 120, 10);
	assert_findings(NONE);
	assert_int_equal(count("ib_alarm"), 0);
	assert_count_in(NOTIFIED, "cleared", alarms);
}

LOGIC_TEST(the_alarms_of_a_replaced_card_close_and_hide_no_later_fault)
{
	for (const char *const *fault = LIST(
		     "ports/1/counters/symbol_error 500",
		     "ports/1/state 1: DOWN", "device/current_link_width 4");
	     *fault; fault++, new_world()) {
		watch_two_cards(HOST);
		fake_do("sysfs mlx5_1/%s", *fault);
		pass(60, 10);
		assert_int_equal(count("ib_alarm open=1"), 1);
		replace_card();
		assert_all_clear(1);
		set_up("mlx5_1", false);
		pass(60, 10);
		assert_count_in(NOTIFIED, "raised " DOWN, 1);
	}
}

LOGIC_TEST(a_new_card_in_place_of_the_only_one_starts_with_no_alarm)
{
	for (int is_down = 0; is_down < 2; is_down++, new_world()) {
		add_card("mlx5_1", 2, 0);
		start_with_state(HOST "--expect-up mlx5_1");
		set_up("mlx5_1", false);
		pass(60, 10);
		assert_notified("raised " DOWN);
		replace_card();
		set_up("mlx5_1", !is_down);
		start_with_state(HOST "--expect-up mlx5_1");
		pass(30, 10);
		assert_notified(is_down ? "raised " DOWN : "cleared " DOWN);
		assert_int_equal(count("ib_alarm"), is_down);
	}
}

LOGIC_TEST(a_port_that_is_no_longer_expected_up_gets_its_all_clear)
{
	for (int is_virtual = 0; is_virtual < 2; is_virtual++, new_world()) {
		add_card("mlx5_0", 1, 0);
		add_card("mlx5_1", 2, 0);
		if (is_virtual)
			fake_do("sysfs mlx5_1/device/physfn/vendor 0x15b3");
		set_up("mlx5_1", false);
		start_with_state(HOST "--expect-up mlx5_1");
		pass(60, 10);
		assert_notified("raised " DOWN);
		start_with_state(HOST "--expect-up mlx5_0");
		assert_all_clear(1);
	}
}

LOGIC_TEST(a_port_that_stays_down_is_forgotten_unless_it_is_expected_up)
{
	add_card("mlx5_2", 3, 0);
	watch_two_cards(HOST "--forget 1h --expect-up mlx5_0");
	set_up("mlx5_0", false);
	set_up("mlx5_1", false);
	pass(3500, 10);
	assert_findings("link_down warning mlx5_0:1", DOWN);
	pass(LINGER_S + 300, 10);
	assert_findings("link_down warning mlx5_0:1");
	assert_count_in(NOTIFIED, "cleared " DOWN, 1);

	fake_do("sysfs mlx5_1/ports/1/rate 50 Gb/sec (1X HDR)");
	set_up("mlx5_1", true);
	pass(60, 10);
	assert_findings("link_down warning mlx5_0:1",
			"link_degraded warning mlx5_1:1");
}

LOGIC_TEST(a_host_with_no_other_port_forgets_none)
{
	add_card("mlx5_1", 2, 0);
	watch(HOST "--forget 1h");
	set_up("mlx5_1", false);
	pass(7200, 60);
	assert_findings(DOWN);
	assert_cleared(NONE);
}

LOGIC_TEST(a_finding_is_not_held_for_a_port_that_is_now_left_out)
{
	watch_two_cards(HOST);
	set_up("mlx5_1", false);
	pass(60, 10);
	start_with_state(HOST "--include mlx5_0");
	sweep();
	assert_findings(NONE);
	assert_all_clear(1);
}

LOGIC_TEST(a_port_that_changes_its_link_layer_has_no_best_rate_yet)
{
	watch_two_cards(HOST);
	stop_agent();
	set_ethernet("mlx5_1");
	fake_do("sysfs mlx5_1/ports/1/rate 100 Gb/sec (4X EDR)");
	set_up("mlx5_1", false);
	start_with_state(HOST);
	sweep();
	start_with_state(HOST);
	set_up("mlx5_1", true);
	pass(90, 10);
	assert_raised(NONE);
	start_with_state(HOST);
	fake_do("sysfs mlx5_1/ports/1/rate 50 Gb/sec (2X EDR)");
	pass(60, 10);
	assert_findings("link_degraded warning mlx5_1:1");
}
