/* The errors of the whole fabric, and the rises of each link. */
#include "chassis.h"
#include "state.h"

#define NO_ERRORS "symbol_errors=0 rcv_errors=0 link_downs=0 xmit_discards=0"

static void begin(void)
{
	managed_tree();
	start_with_state("");
	settle();
}

#define assert_totals(terms) assert_has(one("ib_fabric"), terms)

/* What @field of ib_link comes to in the next ten sweeps. */
static int64_t added_up(const char *field)
{
	int64_t sum = 0;

	for (int i = 0; i < 10; i++) {
		sweep();
		FOR_EACH (link, "ib_link")
			sum += integer(link, field);
	}
	return sum;
}

LOGIC_TEST(only_new_errors_count_and_a_clear_takes_none_away)
{
	managed_tree();
	fake_do("set leaf01:5 symbol_errors=900 link_downs=9 xmit_discards=90");
	start(" ");
	settle();
	assert_totals(NO_ERRORS);
	assert_int_equal(count("ib_link"), 0);

	fake_do("add leaf01:5 symbol_errors=7 xmit_discards=2");
	fake_do("add node0006 symbol_errors=10 rcv_errors=3");
	sweep();
	assert_totals("symbol_errors=17 rcv_errors=3 xmit_discards=2");
	fake_do("set leaf01:5 symbol_errors=1 link_downs=0 xmit_discards=0");
	sweeps(3, 1);
	assert_totals("symbol_errors=18 link_downs=0 xmit_discards=2");
	assert_int_equal(count("ib_link"), 0);
}

LOGIC_TEST(a_port_neither_takes_errors_away_nor_brings_old_ones)
{
	managed_tree();
	start("--forget 5");
	settle();
	fake_do("add node0006 rcv_errors=3");
	sweep();
	fake_do("unlink node0006");
	SWEEP_UNTIL(!count("ib_port node=node0006"));
	assert_totals("rcv_errors=3");

	fake_do("set node0006 rcv_errors=500");
	fake_do("relink node0006");
	SWEEP_UNTIL(count("ib_port node=node0006 rcv_errors=500"));
	assert_totals("rcv_errors=3");
	fake_do("add node0006 rcv_errors=1");
	sweep();
	assert_totals("rcv_errors=4");
}

LOGIC_TEST(the_totals_go_on_after_a_restart_with_what_the_gap_counted)
{
	begin();
	for (int round = 1; round <= 4; round++) {
		fake_do("add leaf01:5 symbol_errors=1 rcv_errors=2 "
			"link_downs=1 xmit_discards=4");
		sweep();
		(round % 2 ? kill_agent : stop_agent)();
		fake_do("add node0006 symbol_errors=10");
		fake_do("wait 60");
		start_with_state("");
		sweep();
		assert_has(one("ib_fabric"),
			   "symbol_errors=%d rcv_errors=%d link_downs=%d "
			   "xmit_discards=%d",
			   11 * round, 2 * round, round, 4 * round);
	}
}

LOGIC_TEST(a_collector_that_reads_nothing_gives_no_totals)
{
	begin();
	fake_do("add node0006 rcv_errors=3");
	sweep();
	fake_do("device gone");
	sweep();
	assert_int_equal(count("ib_fabric rcv_errors"), 0);
	assert_int_equal(count("ib_link"), 0);
	fake_do("device back");
	SWEEP_UNTIL(count("ib_fabric rcv_errors"));
	assert_totals("rcv_errors=3");
}

LOGIC_TEST(a_down_that_both_ends_count_is_one)
{
	begin();
	fake_do("add leaf01:5 link_downs=2");
	fake_do("add spine01:1 link_downs=2");
	assert_int_equal(added_up("cable_downs"), 2);
	assert_totals("link_downs=2");

	/* It fell between the readings of its two ends. */
	for (int late = 0; late < 2; late++) {
		fake_do("add %s link_downs=1", late ? "leaf01:5" : "spine01:1");
		sweep();
		fake_do("add %s link_downs=1", late ? "spine01:1" : "leaf01:5");
		assert_int_equal(added_up("link_downs"), 0);
	}
	assert_totals("link_downs=4");
}

LOGIC_TEST(the_many_downs_of_a_long_gap_count_once)
{
	begin();
	stop_agent();
	fake_do("add leaf01:5 link_downs=1000");
	fake_do("add spine01:1 link_downs=1000");
	fake_do("wait 3600");
	start_with_state("");
	assert_int_equal(added_up("cable_downs"), 1000);
	assert_totals("link_downs=1000");
}

LOGIC_TEST(a_down_that_one_end_missed_does_not_hide_the_next)
{
	begin();
	fake_do("add leaf01:5 link_downs=1");
	sweeps(3, 1);
	fake_do("add spine01:1 link_downs=1");
	sweep();
	assert_totals("link_downs=2");
}

LOGIC_TEST(a_host_that_shows_its_down_after_our_restart_adds_none)
{
	begin();
	fake_do("unlink node0006");
	sweeps(5, 1);
	assert_totals("link_downs=1");
	stop_agent();
	start_with_state("");
	sweeps(5, 1);
	fake_do("relink node0006");
	assert_int_equal(added_up("cable_downs"), 1);
	assert_has(port_at("node0006"), "link_downs=1");
	assert_totals("link_downs=1");
}

LOGIC_TEST(the_boots_of_a_host_are_no_downs_of_its_cable)
{
	begin();
	for (int boot = 0; boot < 3; boot++) {
		fake_do("add node0006 xmit_data=1000000");
		sweep();
		fake_do("unlink node0006");
		assert_int_equal(added_up("cable_downs"), 0);
		fake_do("reboot node0006");
		/* Its link may drop once more as the driver starts. */
		fake_do("set node0006 link_downs=%d", boot % 2);
		fake_do("relink node0006");
		assert_int_equal(added_up("cable_downs"), 0);
	}
	assert_totals("link_downs=3");
}

/* The cable's downs, when node0006's link drops and comes back. */
static int64_t drop_host(void)
{
	fake_do("unlink node0006");

	int64_t downs = added_up("cable_downs");

	fake_do("relink node0006");
	return downs + added_up("cable_downs");
}

LOGIC_TEST(a_boot_may_drop_the_link_again_after_the_host_was_read)
{
	begin();
	fake_do("add node0006 xmit_data=1000000");
	sweep();
	fake_do("unlink node0006");
	sweeps(5, 1);
	fake_do("reboot node0006");
	fake_do("relink node0006");
	assert_int_equal(added_up("cable_downs"), 0);
	assert_int_equal(drop_host(), 0);
	start_with_state("");
	assert_int_equal(drop_host(), 0);
	sweeps(10, 60);
	assert_int_equal(drop_host(), 1);
	assert_totals("link_downs=4");
}

LOGIC_TEST(a_clear_of_the_traffic_is_no_boot)
{
	begin();
	fake_do("add node0006 xmit_data=1000000");
	sweep();
	fake_do("set node0006 xmit_data=0");
	sweeps(3, 1);
	assert_int_equal(drop_host(), 1);
}

LOGIC_TEST(a_cable_that_has_filled_its_hosts_counter_still_counts)
{
	int64_t downs = 0;

	managed_tree();
	fake_do("capabilities node0006 0x1200 0");
	fake_do("set node0006 link_downs=254");
	start(" ");
	settle();
	for (int i = 0; i < 3; i++)
		assert_int_equal(drop_host(), 1);

	/* It need not come to rest: only the latest down waits. */
	for (int i = 0; i < 5; i++) {
		fake_do("add leaf02:2 link_downs=1");
		sweep();
		downs += integer(one("ib_link"), "cable_downs");
	}
	assert_int_equal(downs, 4);
	assert_int_equal(added_up("cable_downs"), 1);
	assert_int_equal(count("ib_link"), 0);
	assert_totals("link_downs=8");
}

LOGIC_TEST(a_cable_of_planes_goes_down_once)
{
	build_chassis_tree(4, 0);
	start(" ");
	settle();
	each_plane("unlink leaf2/U#:3");
	sweeps(5, 1);
	assert_totals("links_down=1 link_downs=1");
}

LOGIC_TEST(a_link_has_one_record_whichever_ends_count)
{
	const char *link = "ib_link node=leaf02 port=2 peer=node0006";

	begin();
	fake_do("add node0006 symbol_errors=5 link_recoveries=1");
	sweep();
	assert_has(one("%s", link), "symbol_errors=5 peer_symbol_errors=5 "
				    "link_recoveries=1 rcv_errors=0");
	assert_totals("symbol_errors=5 link_recoveries=1");
	fake_do("add node0006 rcv_errors=3");
	fake_do("add leaf02:2 rcv_errors=4 xmit_discards=6");
	sweep();
	assert_int_equal(count("ib_link"), 1);
	assert_has(one("%s", link), "rcv_errors=7 peer_rcv_errors=3 "
				    "xmit_discards=6 peer_xmit_discards=0");
}
