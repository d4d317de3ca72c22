/* Devices whose 64-bit error counters disagree with PortCounters. */
#include <inttypes.h>
#include <string.h>

#include "ports.h"

enum {
	PORT_COUNTERS = 0x12,
	EXTENDED = 0x1d,
	ROUND_SWEEPS = 40,
};

#define CARD "node0006"

static void watch_connectx7(const char *counters, const char *options)
{
	build_managed_tree();
	fake_do("connectx7 " CARD);
	fake_do("set " CARD " %s", counters);
	start("%s", options);
	sweeps(2, 1);
}

LOGIC_TEST(a_first_error_that_only_port_counters_holds_is_reported_at_once)
{
	FOR_CASES (id, "0x1021", "0x1023", "0x7777") {
		build_managed_tree();
		fake_do("connectx7 " CARD);
		fake_do("device-id " CARD " %s", *id);
		start(DEFAULTS);
		sweeps(5, 1);
		fake_do("add " CARD " symbol_errors=1");
		sweep();
		assert_has(port_at(CARD), "symbol_errors=1");
		assert_int_equal(count_in(ACTIVE, "link_errors"), 1);
		fake_do("add " CARD " link_downs=1");
		sweep();
		assert_has(port_at(CARD), "symbol_errors=1 link_downs=1");
	}
}

LOGIC_TEST(errors_from_before_the_start_are_shown_and_raise_nothing)
{
	watch_connectx7("symbol_errors=23817 link_downs=55 rcv_errors=70000",
			DEFAULTS);
	assert_has(port_at(CARD), "symbol_errors=23817 link_downs=55 "
				  "rcv_errors=70000 saturated=0");
	assert_raised(NONE);
}

LOGIC_TEST(a_wide_counter_that_stops_is_noticed_at_once)
{
	watch_connectx7("rcv_errors=1000", DEFAULTS);
	fake_do("clear " CARD " narrow rcv_errors");
	sweep();
	fake_do("add " CARD " rcv_errors=1");
	fake_do("set-wide " CARD " rcv_errors=1000");
	sweep();
	assert_has(port_at(CARD), "rcv_errors=1001");
}

LOGIC_TEST(a_wide_counter_that_comes_to_life_counts_nothing_twice)
{
	FOR_CASES (errors, "symbol_errors=500", "symbol_errors=90000") {
		watch_connectx7(*errors, "--mute counter_saturated");
		fake_do("dead-wide " CARD);
		sweeps(2, 1);
		assert_has(port_at(CARD), "%s saturated=0", *errors);
		assert_raised(NONE);
	}
}

LOGIC_TEST(a_full_narrow_counter_matters_only_beside_a_dead_wide_one)
{
	watch_connectx7("rcv_errors=70000", DEFAULTS);
	assert_findings(NONE);
	fake_do("clear " CARD " wide rcv_errors");
	sweeps(3, 1);
	assert_has(port_at(CARD), "rcv_errors=70000 saturated=0");
	fake_do("add " CARD " symbol_errors=70000");
	sweep();
	assert_has(port_at(CARD), "symbol_errors=65535 saturated=1");
	assert_int_equal(count_in(ACTIVE, "link_errors critical"), 1);
	sweeps(6, 60);
	assert_int_equal(count_in(ACTIVE, "counter_saturated"), 1);
}

LOGIC_TEST(clearing_takes_only_what_has_no_live_wide_counter)
{
	allow_sets();
	watch_connectx7("symbol_errors=70000 rcv_errors=70000",
			"--clear-counters");
	assert_int_equal(world->stats.sets, 1);
	assert_int_equal(fake_counter(fake_port(CARD), "rcv_errors")->cleared,
			 0);
	assert_raised(NONE);
	for (int round = 1; round <= 3; round++) {
		fake_do("add " CARD " symbol_errors=60000");
		sweep();
		assert_has(port_at(CARD), "symbol_errors=%d saturated=0",
			   65535 + round * 60000);
	}
}

LOGIC_TEST(a_dead_wide_wait_counter_still_gives_the_stall_ratio)
{
	build_managed_tree();
	fake_do("dead-wide leaf02 xmit_wait");
	fake_do("rate leaf02:5 xmit_wait=312500000");
	start(DEFAULTS);
	sweeps(3, 1);
	assert_near(port_at("leaf02:5"), "stall_ratio", 0.1, 0.001);
}

LOGIC_TEST(switches_are_checked_at_the_start_and_then_in_turn)
{
	build_managed_tree();
	start(DEFAULTS);
	sweep();
	assert_int_equal(world->stats.pma[PORT_COUNTERS], SMALL_TREE_PORTS);
	world->stats = (struct stats){ 0 };
	sweeps(ROUND_SWEEPS, 1);
	/* Each of 8 hosts in every sweep, and each of 24 switch ports once. */
	assert_int_equal(world->stats.pma[PORT_COUNTERS],
			 8 * ROUND_SWEEPS + 24);
}

LOGIC_TEST(a_switch_that_fails_is_read_both_ways_from_then_on)
{
	build_managed_tree();
	fake_do("dead-wide leaf02 symbol_errors");
	start(DEFAULTS);
	sweep();
	fake_do("add leaf02:1 symbol_errors=7");
	sweeps(ROUND_SWEEPS, 1);
	assert_has(port_at("leaf02:1"), "symbol_errors=7");
	assert_int_equal(count_in(RAISED, "link_errors"), 1);
	for (int n = 2; n <= 8; n++) {
		char place[16];

		snprintf(place, sizeof(place), "leaf02:%d", n);
		fake_do("add %s symbol_errors=1", place);
		sweep();
		assert_has(port_at(place), "symbol_errors=1");
	}
}

LOGIC_TEST(a_clear_of_a_switchs_wide_counters_counts_nothing_twice)
{
	build_managed_tree();
	fake_do("set leaf02 symbol_errors=100");
	start(DEFAULTS);
	sweep();
	fake_do("clear leaf02 wide symbol_errors");
	sweeps(2 * ROUND_SWEEPS, 1);
	assert_has(port_at("leaf02"), "symbol_errors=100");
	assert_raised(NONE);
}

/* What befalls the requests to one port. */
static struct {
	const char *place;
	unsigned lost;	  /* the attribute that gets no reply, or 0 */
	unsigned between; /* errors that arrive after the first reply */
	uint8_t tid[4];
} way;

static int lose_request(const struct ibs_route *route, const uint8_t *mad)
{
	struct fake_port *port = fake_port(way.place);

	if (mad[MAD_CLASS] != CLASS_PMA ||
	    route->lid != fake_addressed(port)->lid ||
	    mad[MAD_DATA + 1] != port->number)
		return 0;
	if (mad_attribute(mad) == way.lost)
		return -EIO;
	if (mad_attribute(mad) == EXTENDED)
		memcpy(way.tid, mad + MAD_TID_LOW, sizeof(way.tid));
	return 0;
}

static void add_errors(unsigned errors)
{
	fake_do("add %s symbol_errors=%u rcv_errors=%u", way.place, errors,
		errors);
}

static int add_between(struct ibs_datagram *datagram)
{
	if (!memcmp(way.tid, datagram->mad + MAD_TID_LOW, sizeof(way.tid)))
		add_errors(way.between);
	return 0;
}

static void tap(const char *place)
{
	memset(&way, 0, sizeof(way));
	way.place = place;
	fake_taps.request = lose_request;
	fake_taps.reply = add_between;
}

LOGIC_TEST(old_errors_are_no_news_after_a_lost_first_reply)
{
	FOR_CASES (place, CARD, "leaf02:5") {
		build_managed_tree();
		fake_do("connectx7 " CARD);
		fake_do("dead-wide leaf02 symbol_errors");
		fake_do("set %s symbol_errors=23817", *place);
		tap(*place);
		way.lost = PORT_COUNTERS;
		start(DEFAULTS);
		sweep();
		assert_has(port_at(*place), "!symbol_errors xmit_bytes");
		way.lost = 0;
		sweep();
		assert_has(port_at(*place), "symbol_errors=23817");
		assert_raised(NONE);
	}
}

LOGIC_TEST(a_card_that_refuses_port_counters_gives_its_wide_ones)
{
	build_managed_tree();
	fake_do("connectx7 " CARD);
	fake_do("unsupported " CARD " %d", PORT_COUNTERS);
	fake_do("set " CARD " rcv_errors=70000");
	start(DEFAULTS);
	sweep();
	assert_has(port_at(CARD), "rcv_errors=70000");
}

/*
 * Symbol errors are dead at 64 bits, and receive errors alive. A clear or a
 * reboot takes what was not yet read, so those follow a calm sweep; and one
 * follows them, since a register that has risen again hides its fall.
 */
static void disturb(uint64_t *random, uint64_t *before_reboots)
{
	static const char *const widths[] = { "narrow", "wide", "both" };
	unsigned choice = unit_random(random) % 4;

	way.lost = way.between = 0;
	sweeps(2, 1);
	if (choice < 3) {
		fake_do("clear %s %s symbol_errors rcv_errors", way.place,
			widths[choice]);
	} else {
		*before_reboots += fake_total(way.place, "rcv_errors");
		fake_do("reboot %s", way.place);
	}
}

static void follow_the_truth(uint64_t seed)
{
	static const char *const names[] = { "symbol_errors", "rcv_errors" };
	static const unsigned losses[8] = { PORT_COUNTERS, EXTENDED };
	uint64_t random = seed, before_reboots = 0;

	for (int round = 0; round < 60; round++) {
		if (unit_random(&random) % 6 == 0) {
			disturb(&random, &before_reboots);
		} else {
			add_errors(unit_random(&random) % 3 * 100);
			way.between = unit_random(&random) % 3;
			way.lost = losses[unit_random(&random) % 8];
		}
		sweep();

		const struct record *port = port_at(way.place);
		int64_t truth = (int64_t)(before_reboots +
					  fake_total(way.place, "rcv_errors"));

		for (size_t i = 0; i < IBS_ARRAY_SIZE(names); i++)
			if (!way.lost || has(port, "%s", names[i]))
				assert_has(port, "%s=%" PRId64 " saturated=0",
					   names[i], truth);
	}
}

LOGIC_TEST(totals_are_the_true_counts_whatever_befalls_the_two_widths)
{
	for (uint64_t seed = 1; seed <= 30; seed++, new_world()) {
		build_managed_tree();
		fake_do("connectx7 " CARD);
		fake_do("dead-wide leaf02 symbol_errors");
		/* The switch fails its first check, on another port. */
		fake_do("set leaf02:1 symbol_errors=1");
		tap(seed % 2 ? CARD : "leaf02:5");
		start(DEFAULTS);
		sweep();
		follow_the_truth(seed);
		assert_int_equal(count_in(RAISED, "counter_saturated"), 0);
		assert_int_equal(count_in(RAISED, "link_flapping"), 0);
	}
}

LOGIC_TEST(a_wide_counter_that_is_behind_a_full_one_still_gives_news)
{
	FOR_CASES (place, CARD, "leaf02:5") {
		build_managed_tree();
		fake_do("connectx7 " CARD);
		fake_do("set %s rcv_errors=70000", *place);
		fake_do("clear %s wide rcv_errors", *place);
		start(DEFAULTS);
		sweeps(3, 1);
		fake_do("add %s rcv_errors=5000", *place);
		sweep();
		assert_has(port_at(*place), "rcv_errors=70535 saturated=0");
		assert_int_equal(count_in(ACTIVE, "link_errors critical"), 1);
	}
}

LOGIC_TEST(a_switch_port_with_an_impossible_value_is_cross_checked_at_once)
{
	FOR_CASES (place, "leaf02:5", "leaf02:6") {
		build_managed_tree();
		start(DEFAULTS);
		sweeps(3, 1);
		fake_do("set-wide %s rcv_errors=0xffffffffffffff00", *place);
		sweeps(2, 1);
		fake_do("add %s rcv_errors=3", *place);
		sweep();
		assert_has(port_at(*place), "rcv_errors=3");
	}
}
