/* Values that no link could have counted are unknown. */
#include "ports.h"

#define MINUS_40 "0xffffffffffffffd8"
#define LEAP "0x10000000000000"
#define FILES "mlx5_0/ports/1/"

LOGIC_TEST(an_impossible_value_beside_a_full_counter_is_saturation)
{
	build_managed_tree();
	fake_do("connectx7 node0006");
	fake_do("set node0006 rcv_errors=65535");
	fake_do("set-wide node0006 rcv_errors=" MINUS_40);
	start(DEFAULTS);
	sweeps(2, 1);
	assert_has(port_at("node0006"), "rcv_errors=65535 saturated=1");
	assert_int_equal(count_in(RAISED, "counter_saturated"), 1);
	assert_int_equal(count_in(RAISED, ""), 1);
}

LOGIC_TEST(the_narrow_counter_serves_while_the_wide_one_wraps)
{
	FOR_CASES (place, "node0006", "leaf02:5") {
		build_managed_tree();
		fake_do("connectx7 node0006");
		fake_do("set %s rcv_errors=3", *place);
		fake_do("set-wide %s rcv_errors=" MINUS_40, *place);
		start(DEFAULTS);
		for (int round = 0; round < 8; round++) {
			sweep();
			assert_has(port_at(*place), "rcv_errors=%d saturated=0",
				   3 + 15 * round);
			fake_do("add %s rcv_errors=15", *place);
		}
	}
}

LOGIC_TEST(a_passing_error_value_raises_nothing)
{
	FOR_CASES (value, MINUS_40, LEAP, "0xffffffffffffffff") {
		build_managed_tree();
		fake_do("set leaf02:5 rcv_errors=9 link_downs=2 xmit_wait=7");
		start(DEFAULTS);
		sweeps(2, 1);
		fake_do("set-wide leaf02:5 rcv_errors=%s link_downs=%s "
			"xmit_wait=%s",
			*value, *value, *value);
		sweep();
		assert_false(has(port_at("leaf02:5"), "rcv_errors") &&
			     !has(port_at("leaf02:5"), "rcv_errors=9"));
		sweeps(45, 1);
		assert_has(port_at("leaf02:5"),
			   "rcv_errors=9 link_downs=2 xmit_wait=7");
		fake_do("set leaf02:5 rcv_errors=9 link_downs=2 xmit_wait=7");
		sweeps(2, 1);
		assert_has(port_at("leaf02:5"),
			   "rcv_errors=9 link_downs=2 xmit_wait=7");
		assert_raised(NONE);
	}
}

LOGIC_TEST(traffic_goes_on_from_its_last_sound_reading)
{
	build_managed_tree();
	fake_do("set leaf02 xmit_data=1000");
	start(DEFAULTS);
	sweep();
	fake_do("set leaf02 xmit_data=" MINUS_40);
	for (int round = 0; round < 10; round++) {
		sweeps(1, 20);
		assert_has(port_at("leaf02"),
			   "!xmit_bytes !xmit_bps rcv_bps=0");
		fake_do("add leaf02 xmit_data=1");
	}
	fake_do("set leaf02 xmit_data=1500");
	sweep();
	assert_has(port_at("leaf02"), "xmit_bytes=6000 !xmit_bps");
	fake_do("add leaf02 xmit_data=5");
	sweep();
	assert_near(port_at("leaf02"), "xmit_bps", 160, 2);
}

LOGIC_TEST(a_jump_of_errors_that_lasts_becomes_the_new_origin)
{
	fake_do("card mlx5_0");
	fake_do("sysfs " FILES "counters/port_rcv_errors 100000");
	start("--source host");
	sweep();
	fake_do("sysfs " FILES "counters/port_rcv_errors %lld", 1LL << 56);
	sweeps(12, 60);
	assert_raised(NONE);
	fake_do("sysfs " FILES "counters/port_rcv_errors %lld",
		(1LL << 56) + 5);
	sweep();
	assert_has(one("ib_hca"), "rcv_errors=100005");
}

static void write_files(const char *value)
{
	fake_do("sysfs " FILES "counters/port_rcv_errors %s", value);
	fake_do("sysfs " FILES "counters/port_xmit_packets %s", value);
	fake_do("sysfs " FILES "hw_counters/out_of_buffer %s", value);
}

LOGIC_TEST(this_hosts_files_can_be_impossible_too)
{
	fake_do("card mlx5_0");
	write_files("7");
	start("--source host");
	sweep();
	write_files("18446744073709551576");
	sweeps(2, 1);
	assert_has(one("ib_hca"), "!rcv_errors !xmit_packets");
	assert_int_equal(count("ib_hca_hw"), 0);
	write_files("7");
	sweep();
	assert_has(one("ib_hca"), "rcv_errors=7 xmit_packets=7");
	assert_int_equal(integer(one("ib_hca_hw"), "out_of_buffer"), 7);
	assert_raised(NONE);
}

LOGIC_TEST(an_impossible_file_does_not_make_a_counter_wide)
{
	fake_do("card mlx5_0");
	write_files("18446744073709551576");
	start("--source host");
	sweep();
	write_files("65535");
	sweep();
	assert_has(one("ib_hca"), "rcv_errors=65535 saturated=1");
}
