/* --detail summary, standard and full. */
#include "ports.h"

#define EVERY_SWEEP "--detail full --detail-sweeps 1"

/* Each further field, and the counter that it shows. */
static const struct {
	const char *field, *counter;
} details[] = {
	{ "xmit_unicast_packets", "xmit_unicast" },
	{ "rcv_unicast_packets", "rcv_unicast" },
	{ "xmit_multicast_packets", "xmit_multicast" },
	{ "rcv_multicast_packets", "rcv_multicast" },
	{ "rcv_local_physical_errors", "local_physical_errors" },
	{ "rcv_malformed_packets", "malformed_packets" },
	{ "rcv_buffer_overrun_errors", "buffer_overrun_errors" },
	{ "rcv_dlid_mapping_errors", "dlid_mapping_errors" },
	{ "rcv_vl_mapping_errors", "vl_mapping_errors" },
	{ "rcv_looping_errors", "looping_errors" },
	{ "xmit_inactive_discards", "inactive_discards" },
	{ "xmit_mtu_discards", "mtu_discards" },
	{ "xmit_lifetime_discards", "lifetime_discards" },
	{ "xmit_hoq_discards", "hoq_discards" },
	{ "rcv_fecn", "rcv_fecn" },
	{ "rcv_becn", "rcv_becn" },
	{ "fec_corrected_blocks", "fec_corrected_blocks" },
	{ "fec_uncorrected_blocks", "fec_uncorrectable_blocks" },
	{ "fec_corrected_symbols", "fec_corrected_symbols" },
};

enum {
	LANES = 16,
	ALL_DETAILS = IBS_ARRAY_SIZE(details) + (size_t)3 * LANES,
};

static unsigned details_in(const struct record *port)
{
	unsigned found = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(details); i++)
		found += has(port, "%s", details[i].field);
	for (int n = 0; n < LANES; n++)
		found += has(port, "vl%d_xmit_wait", n) +
			 has(port, "sl%d_xmit_bytes", n) +
			 has(port, "sl%d_rcv_bytes", n);
	return found;
}

LOGIC_TEST(summary_has_only_the_ports_with_a_finding)
{
	fake_do(SMALL_TREE);
	watch("--detail summary");
	sweep();
	assert_int_equal(count("ib_port"), 0);
	assert_int_equal(count("ib_node"), 4);
	assert_has(one("ib_collector"), "ports_read=32");
	fake_do("add node0006 rcv_errors=3");
	sweep();
	assert_has(port_at("node0006"), "rcv_errors=3");
	assert_int_equal(count("ib_port"), 1 + count("ib_port node=leaf02"));
}

LOGIC_TEST(standard_neither_shows_nor_asks_for_details)
{
	fake_do(SMALL_TREE);
	set_distinct(fake_port("leaf02"));
	watch();
	sweeps(2, 1);
	assert_int_equal(details_in(port_at("leaf02")), 0);
	for (int id = 0; id < 256; id++) {
		if (id != 0x01 && id != 0x10 && id != 0x12 && id != 0x1d)
			assert_int_equal(world->stats.pma[id], 0);
		assert_int_equal(world->stats.cc[id], 0);
	}
}

LOGIC_TEST(full_gives_every_further_counter)
{
	FOR_CASES (node, "leaf02", "node0005") {
		fake_do(SMALL_TREE);
		set_distinct(fake_port(*node));
		watch(EVERY_SWEEP);
		SWEEP_UNTIL(has(port_at(*node), "fec_corrected_blocks"));

		const struct record *port = port_at(*node);

		for (size_t i = 0; i < IBS_ARRAY_SIZE(details); i++)
			assert_has(port, "%s=%d", details[i].field,
				   (int)fake_total(*node, details[i].counter));
		for (int n = 0; n < LANES; n++)
			assert_has(port,
				   "vl%d_xmit_wait=%d sl%d_xmit_bytes=%d "
				   "sl%d_rcv_bytes=%d",
				   n, C_VL_WAIT + n + 1, n,
				   4 * (C_SL_XMIT + n + 1), n,
				   4 * (C_SL_RCV + n + 1));
	}
}

LOGIC_TEST(the_plain_fec_layout_is_summed_over_the_lanes)
{
	fake_do(SMALL_TREE);
	fake_do("fec leaf02:1 1");
	fake_do("set leaf02:1 lane0_corrected=10 lane3_corrected=5 "
		"lane1_uncorrectable=2 fec_corrected_blocks=999");
	watch(EVERY_SWEEP);
	SWEEP_UNTIL(has(port_at("leaf02"), "fec_corrected_blocks"));
	assert_has(port_at("leaf02"), "fec_corrected_blocks=15 "
				      "fec_uncorrected_blocks=2 "
				      "!fec_corrected_symbols");
}

LOGIC_TEST(an_unknown_fec_layout_is_not_guessed)
{
	fake_do(SMALL_TREE);
	fake_do("fec leaf02:1 9");
	set_distinct(fake_port("leaf02"));
	watch(EVERY_SWEEP);
	SWEEP_UNTIL(has(port_at("leaf01"), "fec_corrected_blocks"));
	sweep();
	assert_has(port_at("leaf02"), "!fec_corrected_blocks");
}

LOGIC_TEST(the_vendors_fec_modes_are_read_where_the_reply_bears_them_out)
{
	/* The second has no PortInfoExtended to tell its mode. */
	FOR_CASES (line, "route", "patch leaf02:0 61 2 0") {
		fake_do(SMALL_TREE);
		fake_do("fec leaf02:1 14");
		fake_do("%s", *line);
		fake_do("set leaf02:1 lane0_corrected=70 "
			"fec_corrected_blocks=9 fec_uncorrectable_blocks=2 "
			"fec_corrected_symbols=70");
		watch(EVERY_SWEEP);
		sweep();
		assert_has(port_at("leaf02"), "fec_corrected_blocks=9 "
					      "fec_uncorrected_blocks=2 "
					      "fec_corrected_symbols=70");
	}
}

static int lose_option_masks(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route;
	return mad[MAD_CLASS] == CLASS_PMA && mad_attribute(mad) == 0x10 ?
		       -EIO :
		       0;
}

LOGIC_TEST(what_a_device_says_it_lacks_is_not_written)
{
	fake_do(SMALL_TREE);
	fake_do("connectx7 node0006");
	fake_do("option-mask leaf02 0x01800000008cf7fc");
	fake_do("set node0006 looping_errors=65535 hoq_discards=3");
	fake_do("set leaf02:2 rcv_fecn=4");
	watch(EVERY_SWEEP);
	fake_taps.request = lose_option_masks;
	sweep();
	assert_has(port_at("node0006"), "!rcv_looping_errors");
	fake_taps.request = NULL;
	sweeps(3, 1);
	assert_has(port_at("node0006"),
		   "!rcv_vl_mapping_errors !rcv_looping_errors "
		   "!xmit_lifetime_discards !xmit_hoq_discards "
		   "rcv_dlid_mapping_errors=0 xmit_mtu_discards=0 rcv_fecn=0 "
		   "vl0_xmit_wait=0 sl0_rcv_bytes=0 details_saturated=0");
	assert_has(port_at("leaf02:1"),
		   "!rcv_looping_errors !rcv_fecn rcv_vl_mapping_errors=0 "
		   "xmit_hoq_discards=0 fec_corrected_blocks=0");
	assert_has(port_at("leaf02:2"), "rcv_fecn=4");
	assert_int_equal(world->stats.pma[0x10], SMALL_TREE_PORTS);
}

LOGIC_TEST(a_device_that_states_no_options_is_taken_at_its_answers)
{
	for (int ignored = 0; ignored < 2; ignored++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("unsupported leaf02 0x10");
		watch(EVERY_SWEEP);
		fake_taps.request = ignored ? lose_option_masks : NULL;
		sweeps(ignored ? 3 : 1, 1);
		assert_int_equal(count("ib_port rcv_looping_errors=0"),
				 SMALL_TREE_PORTS);
	}
}

LOGIC_TEST(the_bit_error_rate_before_fec_is_estimated)
{
	for (int mode = 1; mode <= 2; mode++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("fec leaf02:1 %d", mode);
		fake_do("rate leaf02:1 %s=2e5",
			mode == 2 ? "fec_corrected_symbols" :
				    "lane2_corrected");
		watch(EVERY_SWEEP);
		SWEEP_UNTIL(has(port_at("leaf02"), "fec_corrected_blocks"));
		sweep();
		/* 4X HDR carries 200 Gb/s of data, in 212.5 on the wire. */
		assert_near(port_at("leaf02"), "pre_fec_ber", 1e-6, 0.07e-6);
	}
}

LOGIC_TEST(details_are_spread_while_main_counters_keep_pace)
{
	bool detailed[FAKE_MAX_PORTS] = { false };
	unsigned ports = 0;

	fake_do("tree 648 36");
	start("--detail full --detail-sweeps 8 --sweep-timeout 60");
	sweep();
	for (int i = 0; i < 8; i++) {
		sweep();
		assert_int_equal(count(PORTS_READ), cabled_ports());
		assert_in_range(count("ib_port rcv_fecn"), 0,
				cabled_ports() / 4);
		FOR_EACH (port, "ib_port rcv_fecn")
			detailed[port_of(port) - fake->ports] = true;
	}
	for (int i = 0; i < FAKE_MAX_PORTS; i++)
		ports += detailed[i];
	assert_int_equal(ports, cabled_ports());
}

LOGIC_TEST(an_unsupported_attribute_is_asked_for_once)
{
	fake_do(SMALL_TREE);
	for (unsigned i = 0; i < fake->node_count; i++)
		fake_do("unsupported %s 0x36", fake->nodes[i].name);
	watch(EVERY_SWEEP);
	SWEEP_UNTIL(has(port_at("leaf02"), "rcv_fecn"));
	world->stats.pma[0x36] = world->stats.pma[0x37] = 0;
	sweep();
	assert_int_equal(world->stats.pma[0x36], 0);
	assert_int_equal(world->stats.pma[0x37], SMALL_TREE_PORTS);
}

LOGIC_TEST(what_one_port_refuses_the_others_still_give)
{
	fake_do(SMALL_TREE);
	fake_do("unsupported leaf02:1 0x15 0x1f");
	fake_do("fec leaf02:2 0xffff");
	for (int n = 1; n <= 3; n++)
		fake_do("set leaf02:%d looping_errors=4 lane0_corrected=70 "
			"fec_corrected_blocks=9",
			n);
	watch(EVERY_SWEEP);
	for (int i = 0; i < 2; i++) {
		sweep();
		assert_has(port_at("leaf02:1"),
			   "!rcv_looping_errors !fec_corrected_blocks");
		assert_has(port_at("leaf02:2"),
			   "rcv_looping_errors=4 !fec_corrected_blocks");
		assert_has(port_at("leaf02:3"),
			   "rcv_looping_errors=4 fec_corrected_blocks=9");
	}
}

LOGIC_TEST(full_tells_where_congestion_control_is_on)
{
	fake_do(SMALL_TREE);
	fake_do("congestion-control spine01 15");
	watch(EVERY_SWEEP);
	SWEEP_UNTIL(count("ib_node congestion_control") == 4);
	assert_has(one("ib_node congestion_control=1"), "node=spine01");
	assert_int_equal(count("ib_node congestion_control=0"), 3);
}

static bool every_port_has_every_detail(void)
{
	FOR_EACH (port, "ib_port")
		if (details_in(port) != ALL_DETAILS)
			return false;
	return count("ib_port") == SMALL_TREE_PORTS;
}

LOGIC_TEST(a_spell_of_loss_does_not_end_the_details)
{
	fake_do(SMALL_TREE);
	for (unsigned i = 0; i < fake->port_count; i++)
		set_distinct(&fake->ports[i]);
	watch(EVERY_SWEEP " --mad-timeout 0.01 --mad-retries 0");
	SWEEP_UNTIL(every_port_has_every_detail());
	fake_do("loss 0.3");
	sweeps(3, 1);
	assert_false(every_port_has_every_detail());
	fake_do("loss 0");
	SWEEP_UNTIL(every_port_has_every_detail());
}

static int lose_congestion_requests(const struct ibs_route *route,
				    const uint8_t *mad)
{
	(void)route;
	return mad[MAD_CLASS] == CLASS_CC ? -EIO : 0;
}

LOGIC_TEST(congestion_control_is_left_out_once_it_goes_unanswered)
{
	fake_do(SMALL_TREE);
	fake_do("congestion-control spine01 15");
	watch(EVERY_SWEEP " --rediscover 2");
	SWEEP_UNTIL(count("ib_node congestion_control") == 4);
	fake_taps.request = lose_congestion_requests;
	sweeps(5, 1);
	assert_int_equal(count("ib_node congestion_control"), 0);

	/* A key may protect it, so only a return from silence reopens it. */
	fake_taps.request = NULL;
	fake_do("silence spine01");
	sweeps(3, 1);
	fake_do("revive spine01");
	sweeps(5, 1);
	assert_has(one("ib_node congestion_control"),
		   "node=spine01 congestion_control=1");
}

LOGIC_TEST(details_that_overrun_resume_where_they_stopped)
{
	bool detailed[FAKE_MAX_PORTS] = { false };
	unsigned ports = 0, overruns = 0;

	fake_do(SMALL_TREE);
	fake_do("service all 0.005");
	watch(EVERY_SWEEP " --sweep-timeout 0.3");
	for (int i = 0; i < 8; i++) {
		sweep();
		overruns += last_report()->effort.cut_short;
		FOR_EACH (record, "ib_port fec_corrected_blocks") {
			bool *seen = &detailed[port_of(record) - fake->ports];

			ports += !*seen;
			*seen = true;
		}
	}
	assert_true(overruns > 0);
	assert_int_equal(ports, SMALL_TREE_PORTS);
}

LOGIC_TEST(a_switch_that_drops_smps_does_not_delay_the_details)
{
	fake_do(SMALL_TREE);
	watch(EVERY_SWEEP " --sweep-timeout 3");
	sweep();
	fake_do("silence leaf02 lid-smps");
	sweeps(2, 1);
	assert_false(last_report()->effort.cut_short);
	assert_has(port_at("leaf02:8"), "rcv_fecn !fec_corrected_blocks");
}
