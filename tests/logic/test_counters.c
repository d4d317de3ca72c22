/* Counters arrive exactly, by every path, and add up through faults. */
#include <inttypes.h>
#include <string.h>

#include "ports.h"

enum {
	CLASS_PORT_INFO = 0x01,
	PORT_COUNTERS = 0x12,
	EXTENDED = 0x1d,
	ERROR_COUNT = 12,
};

/* The errors come first. set_distinct() gives them 1 to 12. */
static const struct {
	const char *name;
	int distinct;
} totals[] = {
	{ "symbol_errors", 1 },
	{ "link_recoveries", 2 },
	{ "link_downs", 3 },
	{ "rcv_errors", 4 },
	{ "rcv_remote_physical_errors", 5 },
	{ "rcv_switch_relay_errors", 6 },
	{ "xmit_discards", 7 },
	{ "xmit_constraint_errors", 8 },
	{ "rcv_constraint_errors", 9 },
	{ "link_integrity_errors", 10 },
	{ "buffer_overruns", 11 },
	{ "vl15_dropped", 12 },
	{ "xmit_wait", 13 },
	{ "xmit_bytes", 4 * 15 },
	{ "rcv_bytes", 4 * 16 },
	{ "xmit_packets", 17 },
	{ "rcv_packets", 18 },
};

static void assert_only_distinct(const char *place)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(totals); i++) {
		assert_has(port_at(place), "%s=%d saturated=0", totals[i].name,
			   totals[i].distinct);
		assert_int_equal(count("ib_port %s=0", totals[i].name),
				 SMALL_TREE_PORTS - 1);
	}
}

static void set_all_errors(const char *place, uint64_t value)
{
	for (int i = 0; i < ERROR_COUNT; i++)
		fake_do("set %s %s=%" PRIu64, place, totals[i].name, value);
}

/* What has been counted since the last clear. */
static uint64_t left_in(const char *place, const char *name)
{
	const struct counter *counter = fake_counter(fake_port(place), name);

	return counter->base - counter->cleared;
}

LOGIC_TEST(every_counter_arrives_by_every_path)
{
	static const char *const kinds[] = { WIDE_ERRORS, NARROW_ERRORS,
					     NO_IETF, NARROW_DATA };

	for (int i = 0; i < 8; i++, new_world()) {
		const char *place = i % 2 ? "leaf02:6" : "node0005:1";

		fake_do(SMALL_TREE);
		fake_do("capabilities %s %s", place, kinds[i / 2]);
		set_distinct(fake_port(place));
		watch();
		for (int round = 0; round < 2; round++) {
			sweep();
			assert_only_distinct(place);
		}
		assert_int_equal(left_in(place, "symbol_errors"), 1);
	}
}

LOGIC_TEST(errors_at_the_host_end_name_the_switch_port)
{
	fake_do(SMALL_TREE);
	fake_do("set node0007 symbol_errors=5");
	watch();
	sweep();
	assert_has(port_at("node0007"),
		   "symbol_errors=5 peer=leaf02 peer_port=3");
	assert_has(port_at("leaf02:3"), "symbol_errors=0");
}

LOGIC_TEST(wide_error_counters_take_one_mad_a_port)
{
	fake_do(SMALL_TREE);
	set_all_errors("leaf02", UINT64_C(1) << 40);
	watch();
	sweep();
	for (int i = 0; i < ERROR_COUNT; i++)
		assert_has(port_at("leaf02"), "%s=1099511627776",
			   totals[i].name);
	sweep();
	world->stats = (struct stats){ 0 };
	sweep();
	/* 24 switch ports, and 8 hosts with narrow errors; maybe a check. */
	assert_int_equal(world->stats.pma[EXTENDED], 32);
	assert_in_range(world->stats.pma[PORT_COUNTERS], 8, 9);
	assert_int_equal(world->stats.pma[CLASS_PORT_INFO], 0);
	assert_int_equal(integer(one("ib_collector"), "mads"),
			 world->stats.mads);
}

LOGIC_TEST(what_a_device_lacks_is_absent)
{
	fake_do(SMALL_TREE);
	fake_do("capabilities node0002 " NO_WAIT);
	fake_do("capabilities node0003 " NO_IETF);
	fake_do("unsupported leaf02 0x15 0x1f 0x36");
	set_distinct(fake_port("leaf02"));
	watch("--detail full --detail-sweeps 1");
	SWEEP_UNTIL(has(port_at("leaf02"), "xmit_hoq_discards"));
	assert_has(port_at("node0002"), "!xmit_wait xmit_unicast_packets");
	assert_has(port_at("node0003"), "!xmit_unicast_packets");
	assert_has(port_at("leaf02"), "!rcv_looping_errors "
				      "!fec_corrected_blocks !sl0_xmit_bytes");
}

LOGIC_TEST(port_counters_serve_when_the_rest_is_refused)
{
	for (int i = 0; i < 2; i++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("unsupported leaf02 %d",
			i ? CLASS_PORT_INFO : EXTENDED);
		fake_do("set leaf02 rcv_errors=5 xmit_data=1000");
		watch();
		sweeps(2, 1);
		assert_has(port_at("leaf02"), "rcv_errors=5 xmit_bytes=4000");
	}
}

LOGIC_TEST(a_port_that_refuses_costs_its_switch_nothing)
{
	FOR_CASES (kind, WIDE_ERRORS, NARROW_ERRORS) {
		fake_do(SMALL_TREE);
		fake_do("capabilities leaf02 %s", *kind);
		fake_do("unsupported leaf02:4 %d %d", PORT_COUNTERS, EXTENDED);
		fake_do("set leaf02:8 rcv_errors=5 xmit_data=1000000000000");
		watch();
		for (int i = 0; i < 2; i++) {
			sweep();
			assert_has(port_at("leaf02:8"),
				   "rcv_errors=5 xmit_bytes=4000000000000");
			assert_has(one("ib_collector"), "ports_missed=1");
		}
	}
}

LOGIC_TEST(busy_and_redirect_replies_are_followed)
{
	fake_do(SMALL_TREE);
	fake_do("busy leaf01 2");
	fake_do("redirect leaf02 7");
	set_distinct(fake_port("leaf02"));
	watch();
	sweep();
	assert_whole_fabric();
	assert_only_distinct("leaf02");
}

/* As when an agent restarts. What goes to its old queue pair is lost. */
LOGIC_TEST(a_redirection_that_ends_is_given_up)
{
	fake_do(SMALL_TREE);
	fake_do("redirect leaf02 7");
	start("--mad-timeout 0.03");
	sweep();
	fake_do("redirect leaf02 0");
	fake_do("set leaf02 rcv_errors=5");
	SWEEP_UNTIL(has(port_at("leaf02"), "rcv_errors=5"));
	assert_true(world->stats.misaddressed > 0);
	world->stats.misaddressed = 0;
	sweep();
}

LOGIC_TEST(new_firmware_may_bring_other_counters)
{
	static const char *const cases[][3] = {
		{ NARROW_ERRORS, WIDE_ERRORS, "rcv_errors=70600 saturated=0" },
		{ WIDE_ERRORS, NARROW_ERRORS, "rcv_errors=66135 saturated=1" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("capabilities node0006 %s", cases[i][0]);
		fake_do("set node0006 rcv_errors=600 xmit_data=1000");
		watch();
		sweep();
		fake_do("unlink node0006");
		SWEEP_UNTIL(has(port_at("leaf02:2"), "up=0"));
		fake_do("reboot node0006");
		fake_do("capabilities node0006 %s", cases[i][1]);
		fake_do("relink node0006");
		SWEEP_UNTIL(has(port_at("node0006"), "rcv_errors"));
		fake_do("add node0006 rcv_errors=70000 xmit_data=1");
		sweep();
		assert_has(port_at("node0006"), "xmit_bytes=4004 %s",
			   cases[i][2]);
	}
}

LOGIC_TEST(a_device_that_is_always_busy_gives_no_numbers)
{
	fake_do(SMALL_TREE);
	watch();
	sweep();
	fake_do("busy leaf02 0xffffffff");
	sweep();
	for (size_t i = 0; i < IBS_ARRAY_SIZE(totals); i++)
		assert_has(port_at("leaf02"), "!%s", totals[i].name);
	assert_has(one("ib_collector"), "ports_read=24 ports_missed=8");
}

LOGIC_TEST(a_total_past_2_63_fits_a_signed_integer)
{
	fake_do(SMALL_TREE);
	fake_do("set leaf02 xmit_packets=0x8000000000000005 "
		"xmit_data=0x8000000000000005");
	watch();
	sweep();
	assert_has(port_at("leaf02"), "xmit_packets=5 xmit_bytes=20");
}

LOGIC_TEST(a_4x_xdr_link_is_half_used_at_400_gbit)
{
	fake_do("speed XDR");
	fake_do(SMALL_TREE);
	fake_do("traffic leaf02:5 400e9");
	start(DEFAULTS);
	sweep();
	assert_has(port_at("leaf02:5"), "!xmit_bps");
	sweeps(1, 3);
	assert_near(port_at("leaf02:5"), "xmit_utilization", 0.5, 0.001);
	assert_near(port_at("leaf02:5"), "xmit_bps", 400e9, 1e9);
	assert_near(port_at("spine01:3"), "rcv_utilization", 0.5, 0.001);
	assert_has(port_at("leaf02:5"), "rcv_bps=0");
	assert_has(port_at("spine01:3"), "xmit_bps=0");
}

LOGIC_TEST(a_record_carries_the_time_of_its_own_reading)
{
	fake_do(SMALL_TREE);
	watch();
	sweep();
	fake_do("service leaf02 0.02");

	int64_t before_ns = fake_now_ns();

	sweeps(1, 0);
	assert_int_equal(count("ib_port node=leaf02"), 8);
	FOR_EACH (port, "ib_port node=leaf02") {
		assert_in_range(time_of(port), before_ns + 1, fake_now_ns());
		FOR_EACH (other, "ib_port node=leaf02")
			assert_true(other == port ||
				    time_of(other) != time_of(port));
	}
}

LOGIC_TEST(somebody_elses_clear_is_no_wrap)
{
	FOR_CASES (node, "leaf02", "node0005") {
		fake_do(SMALL_TREE);
		fake_do("set %s xmit_data=1000000 rcv_errors=600", *node);
		watch();
		sweep();
		fake_do("set %s xmit_data=10 rcv_errors=7", *node);
		sweep();
		assert_has(port_at(*node),
			   "xmit_bytes=4000040 rcv_errors=607 !xmit_bps");
		fake_do("add %s xmit_data=5", *node);
		sweep();
		assert_has(port_at(*node), "xmit_bytes=4000060");
		assert_near(port_at(*node), "xmit_bps", 160, 2);
	}
}

LOGIC_TEST(totals_carry_on_through_a_reboot)
{
	fake_do(SMALL_TREE);
	fake_do("set leaf02 xmit_data=35000000000000 rcv_errors=600");
	watch();
	sweep();
	fake_do("unlink leaf02");
	SWEEP_UNTIL(has(port_at("spine01:3"), "up=0"));
	fake_do("reboot leaf02");
	fake_do("set leaf02 xmit_data=10 rcv_errors=1");
	fake_do("relink leaf02");
	SWEEP_UNTIL(has(port_at("leaf02"), "xmit_bytes"));
	assert_has(port_at("leaf02"),
		   "xmit_bytes=140000000000040 rcv_errors=601 !xmit_bps");
}

struct swapped {
	const char *node;
	int64_t words;
	unsigned lid;
};

/* Fails if either shows anything but its own count. */
static bool both_have_moved(const struct swapped pair[2])
{
	bool moved = true;

	for (int i = 0; i < 2; i++) {
		const struct record *port = port_at(pair[i].node);

		if (has(port, "xmit_bytes"))
			assert_int_equal(integer(port, "xmit_bytes"),
					 4 * pair[i].words);
		moved &= has(port, "xmit_bytes lid=%u", pair[i].lid);
	}
	return moved;
}

static void swap_lids(const char *a, const char *b, int64_t gap)
{
	const struct swapped pair[2] = {
		{ a, 1 << 30, fake_addressed(fake_port(b))->lid },
		{ b, (1 << 30) + gap, fake_addressed(fake_port(a))->lid },
	};

	for (int i = 0; i < 2; i++)
		fake_do("set %s xmit_data=%" PRId64, pair[i].node,
			pair[i].words);
	watch();
	sweep();
	assert_false(both_have_moved(pair));
	for (int i = 0; i < 2; i++)
		fake_do("lid %s %u", pair[i].node, pair[i].lid);
	fake_do("route");
	SWEEP_UNTIL(both_have_moved(pair));
}

LOGIC_TEST(swapped_lids_never_mix_two_nodes_counters)
{
	for (int i = 0; i < 8; i++, new_world()) {
		bool hosts = i & 1, far = i & 2, planes = i & 4;

		if (planes)
			build_planar_tree();
		else
			fake_do(SMALL_TREE);
		swap_lids(hosts ? "node0003" : "spine01",
			  hosts ? "node0006" : "spine02",
			  far ? INT64_C(1) << 44 : 1000);
	}
}

LOGIC_TEST(a_node_is_followed_to_its_new_lid)
{
	fake_do(SMALL_TREE);
	fake_do("set node0006 rcv_errors=4");
	watch();
	sweep();
	fake_do("lid node0006 99");
	fake_do("route");
	fake_do("add node0006 rcv_errors=1");
	SWEEP_UNTIL(has(port_at("node0006"), "rcv_errors"));
	assert_has(port_at("node0006"), "rcv_errors=5 lid=99");
}

LOGIC_TEST(a_stuck_counter_is_flagged_and_gives_no_rate)
{
	fake_do(SMALL_TREE);
	fake_do("capabilities leaf02 " NARROW_DATA);
	fake_do("set leaf02 xmit_wait=0x100000000 xmit_data=0x100000000");
	watch();
	sweeps(2, 1);
	assert_has(port_at("leaf02:1"),
		   "saturated=2 xmit_wait=4294967295 rcv_bps=0 "
		   "!stall_ratio !xmit_bps !xmit_utilization");
	assert_has(port_at("leaf02:2"),
		   "saturated=0 stall_ratio=0 xmit_bps=0 xmit_utilization=0");
}

LOGIC_TEST(clearing_takes_only_narrow_errors_near_their_limit)
{
	allow_sets();
	fake_do(SMALL_TREE);
	fake_do("capabilities node0002 " NARROW_DATA);
	fake_do("set node0002 symbol_errors=65000 xmit_wait=4294967287 "
		"link_integrity_errors=15 rcv_errors=3 xmit_data=4294967287 "
		"rcv_packets=4294967287");
	fake_do("set leaf02 symbol_errors=65000"); /* it has 64 bits */
	start("--clear-counters");
	for (int i = 0; i < 2; i++) {
		sweep();
		assert_has(port_at("node0002"),
			   "symbol_errors=65000 xmit_wait=4294967287 "
			   "link_integrity_errors=15 rcv_errors=3 "
			   "xmit_bytes=17179869148 rcv_packets=4294967287");
	}
	assert_int_equal(left_in("node0002", "symbol_errors"), 0);
	assert_int_equal(left_in("node0002", "xmit_wait"), 0);
	assert_int_equal(left_in("node0002", "link_integrity_errors"), 0);
	assert_int_equal(left_in("node0002", "rcv_errors"), 3);
	assert_int_equal(left_in("node0002", "xmit_data"), 4294967287);
	assert_int_equal(left_in("node0002", "rcv_packets"), 4294967287);
	assert_int_equal(left_in("leaf02", "symbol_errors"), 65000);
	assert_int_equal(world->stats.sets, 1);
	for (int round = 1; round <= 3; round++) {
		fake_do("add node0002 symbol_errors=65100");
		sweep();
		assert_has(port_at("node0002"), "symbol_errors=%d",
			   65000 + round * 65100);
	}
}

/* The latest Set, and how many took effect without the core hearing of it. */
static uint8_t last_set[MAD_SIZE];
static unsigned unconfirmed;
static uint64_t reply_seed;

static int note_set(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route;
	if (mad[MAD_METHOD] != METHOD_GET)
		memcpy(last_set, mad, MAD_SIZE);
	return 0;
}

/* The fake's own loss is of requests. */
static int lose_replies_to_sets(struct ibs_datagram *datagram)
{
	enum {
		TRANSACTION = 8
	};

	if (world->loss > 0 && !datagram->expired &&
	    !memcmp(datagram->mad + TRANSACTION, last_set + TRANSACTION, 8) &&
	    unit_random(&reply_seed) % 2) {
		*datagram = (struct ibs_datagram){ last_set, MAD_SIZE, true };
		unconfirmed++;
	}
	return 0;
}

LOGIC_TEST(a_clear_that_is_lost_or_unconfirmed_counts_nothing_twice)
{
	unsigned uncleared = 0;

	allow_sets();
	fake_taps.request = note_set;
	fake_taps.reply = lose_replies_to_sets;
	fake_do(SMALL_TREE);
	watch("--clear-counters --mad-timeout 0.005 --mad-retries 0");
	sweep();
	for (int round = 1; round <= 40; round++) {
		uint64_t sets = world->stats.sets;

		fake_do("add node0002 symbol_errors=50000");
		fake_do("loss 0.3");
		sweep();
		fake_do("loss 0");
		uncleared += world->stats.sets > sets &&
			     left_in("node0002", "symbol_errors");
		SWEEP_UNTIL(!left_in("node0002", "symbol_errors"));
		/* Only a reading shows that an unconfirmed clear took effect.
		 */
		SWEEP_UNTIL(has(port_at("node0002"), "symbol_errors"));
		assert_has(port_at("node0002"), "symbol_errors=%d",
			   round * 50000);
	}
	assert_true(uncleared > 0 && unconfirmed > 0);
}

LOGIC_TEST(nothing_is_cleared_unasked)
{
	fake_do(SMALL_TREE);
	set_all_errors("node0002", UINT64_C(1) << 32);
	watch("--detail full");
	sweeps(2, 1);
	assert_has(port_at("node0002"), "saturated=%d", ERROR_COUNT);
	assert_int_equal(world->stats.sets, 0);
}
