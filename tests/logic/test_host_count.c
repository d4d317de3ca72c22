/* With --expect-ports, one fault pages once, and a boot not at all. */
#include "two_cards.h"

#define TWO_PORTS HOST "--expect-ports 2 "
#define MISSING "ports_missing warning"

static void set_present(const char *name, bool present)
{
	char here[64];

	snprintf(here, sizeof(here), "sys/class/infiniband/%s", name);
	assert_int_equal(present ? rename(name, here) : rename(here, name), 0);
}

LOGIC_TEST(a_host_that_boots_has_time_for_its_driver)
{
	for (int loads = 0; loads < 2; loads++, new_world()) {
		watch_two_cards(TWO_PORTS);
		stop_agent();
		change_boot_id(HOST_STATE);
		set_present("mlx5_0", false);
		set_present("mlx5_1", false);
		start_with_state(TWO_PORTS);
		pass(50, 10);
		set_present("mlx5_0", true);
		pass(50, 10);
		assert_raised(NONE);
		if (loads)
			set_present("mlx5_1", true);
		pass(60, 10);
		assert_notified(loads ? NONE : "raised " MISSING);
	}
}

LOGIC_TEST(a_card_that_is_back_has_time_for_its_link)
{
	for (int trains = 0; trains < 2; trains++, new_world()) {
		watch_two_cards(TWO_PORTS);
		set_up("mlx5_1", false);
		set_present("mlx5_1", false);
		pass(30, 10);
		set_present("mlx5_1", true);
		pass(50, 10);
		start_with_state(TWO_PORTS);
		pass(50, 10);
		assert_findings(MISSING);
		set_up("mlx5_1", trains);
		pass(120, 10);
		assert_findings(trains ? NONE : DOWN);
		assert_notified(trains ? "cleared " MISSING : "raised " DOWN);
	}
}

LOGIC_TEST(a_port_that_is_counted_on_is_not_forgotten)
{
	watch_two_cards(TWO_PORTS "--forget 1h");
	set_up("mlx5_1", false);
	pass(7200, 60);
	assert_findings(DOWN);
	assert_notified("raised " DOWN);
}

LOGIC_TEST(a_restart_does_not_end_the_wait_after_a_boot)
{
	watch_two_cards(TWO_PORTS);
	stop_agent();
	change_boot_id(HOST_STATE);
	set_present("mlx5_1", false);
	start_with_state(TWO_PORTS);
	pass(20, 10);
	start_with_state(TWO_PORTS);
	pass(80, 10);
	assert_raised(NONE);
	pass(40, 10);
	assert_notified("raised " MISSING);
}

LOGIC_TEST(a_card_that_gets_its_name_back_has_time_for_its_link)
{
	watch_two_cards(TWO_PORTS);
	set_up("mlx5_0", false);
	set_present("mlx5_0", false);
	fake_do("rename-card mlx5_1 mlx5_0");
	pass(300, 10);
	fake_do("rename-card mlx5_0 mlx5_1");
	set_present("mlx5_0", true);
	pass(100, 10);
	assert_notified("raised " MISSING);
}

LOGIC_TEST(a_spare_that_is_down_does_not_hide_a_lost_card)
{
	const char *options = TWO_PORTS "--mute @mlx5_2";

	for (int removed = 0; removed < 2; removed++, new_world()) {
		add_card("mlx5_2", 3, 0);
		watch_two_cards(options);
		set_up("mlx5_2", false);
		pass(60, 10);
		if (removed)
			set_present("mlx5_2", false);
		pass(60, 10);
		assert_raised(NONE);
		set_present("mlx5_1", false);
		start_with_state(options);
		pass(10, 10);
		assert_notified("raised " MISSING);
	}
}

LOGIC_TEST(a_spare_is_forgotten_while_another_port_is_down)
{
	add_card("mlx5_2", 3, 0);
	watch_two_cards(TWO_PORTS "--forget 1h");
	set_up("mlx5_2", false);
	pass(60, 10);
	set_up("mlx5_1", false);
	pass(7200, 60);
	assert_findings(DOWN);
}
