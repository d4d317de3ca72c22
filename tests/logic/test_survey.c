/* doctor --survey, up to the printing. */
#include "ports.h"
#include "survey.h"

#define WIDE_COUNTERS 0x1d
#define SAMPLES_CONTROL 0x10
#define VL_WAIT 0x1c

static bool is_perf(const uint8_t *mad, unsigned attribute)
{
	return mad[MAD_CLASS] == CLASS_PMA && mad_attribute(mad) == attribute;
}

LOGIC_TEST(an_agent_never_surveys)
{
	fake_do(SMALL_TREE);
	start("--detail full");
	sweeps(3, 1);
	assert_null(
		ibs_fabric_side_table(last_report()->fabric, IBS_SURVEY_PROBE));
	assert_int_not_equal(try_start("--survey"), 0);
}

static unsigned vendor_requests;

static int count_vendor_requests(const struct ibs_route *route,
				 const uint8_t *mad)
{
	vendor_requests += route->lid == fake_port("node0003")->lid &&
			   mad_attribute(mad) >= 0xff00;
	return 0;
}

LOGIC_TEST(the_survey_tells_kinds_apart_and_respects_their_vendors)
{
	fake_do(SMALL_TREE);
	fake_node("node0002")->revision = 0xa1;
	fake_node("node0003")->vendor_id = 0x1175;
	fake_do("device-id node0004 0x1021");
	vendor_requests = 0;
	fake_taps.request = count_vendor_requests;
	take_survey();
	assert_int_equal(survey.kind_count, 5);
	assert_int_equal(SWITCHES->devices, 4);
	assert_int_equal(SWITCHES->ports, 24);
	assert_int_equal(HCAS->devices, 5);
	assert_int_equal(survey.kinds[2].revision, 0xa1);
	assert_int_equal(survey.kinds[3].vendor_id, 0x1175);
	assert_int_equal(survey.kinds[4].device_id, 0x1021);
	assert_int_equal(topic(HCAS, "MlnxExtPortInfo")->answered, 5);
	assert_int_equal(topic(&survey.kinds[3], "PortInfo")->answered, 1);
	assert_int_equal(vendor_requests, 0);
}

LOGIC_TEST(the_survey_has_masks_times_and_fec_modes)
{
	fake_do(SMALL_TREE);
	fake_do("service all 0.002");
	fake_do("capabilities leaf02 " NO_IETF);
	fake_do("response-time node0002 19");
	fake_do("fec leaf01:5 4");
	fake_do("set leaf01:5 fec_corrected_blocks=9");
	take_survey();

	const struct ibs_survey_topic *info = topic(SWITCHES, "ClassPortInfo");

	assert_int_equal(seen(info, "capability_mask", "0x5300"), 3);
	assert_int_equal(seen(info, "capability_mask", "0x1400"), 1);
	assert_int_equal(seen(info, "capability_mask2", "0x0000002"), 3);
	assert_int_equal(seen(info, "response_time", "18 = 1.07 s"), 4);
	assert_int_equal(
		seen(topic(SWITCHES, "PortInfo"), "capability_mask2", "0x1c02"),
		4);
	assert_int_equal(
		seen(topic(HCAS, "PortInfo"), "response_time", "19 = 2.15 s"),
		1);
	assert_int_equal(
		seen(topic(SWITCHES, "PortInfoExtended"), "fec_mode", "4"), 2);
	assert_int_equal(seen(topic(SWITCHES, "PortExtendedSpeedsCounters"),
			      "layout", "mode 4, vendor's 0: RS"),
			 1);
	assert_in_range(HCAS->perf_times.least_ns, ibs_ns(0.002),
			ibs_ns(0.003));
}

LOGIC_TEST(the_survey_shows_a_counter_that_the_option_mask_lacks)
{
	fake_do(SMALL_TREE);
	fake_do("connectx7 node0001");
	fake_do("set node0001 mtu_discards=1 hoq_discards=1");
	take_survey();

	const struct ibs_survey_topic *details =
		topic(HCAS, "PortXmitDiscardDetails");

	assert_int_equal(
		seen(details, "above_zero", "option bit 13, which is set"), 1);
	assert_int_equal(
		seen(details, "above_zero", "option bit 15, which is NOT set"),
		1);
}

LOGIC_TEST(the_survey_says_how_a_wide_counter_differs)
{
	static const struct {
		const char *wide;
		enum ibs_agreement expected;
		bool disagrees;
	} cases[] = {
		{ "1000", IBS_WIDE_AGREES, false },
		{ "1001", IBS_WIDE_HIGHER, false },
		{ "999", IBS_WIDE_LOWER, true },
		{ "0", IBS_WIDE_ZERO, true },
		{ "0xffffffffffffffd8", IBS_WIDE_IMPOSSIBLE, true },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		fake_do(SMALL_TREE);
		fake_do("set leaf01:2 rcv_errors=1000");
		fake_do("set-wide leaf01:2 rcv_errors=%s", cases[i].wide);
		take_survey();

		const uint32_t *ports = SWITCHES->agreement[IBS_RCV_ERRORS];

		assert_int_equal(ports[cases[i].expected], 1);
		assert_int_equal(ports[IBS_BOTH_ZERO], 23);
		assert_int_equal(SWITCHES->ports_disagreeing,
				 cases[i].disagrees);
	}
}

static int clear_meanwhile(const struct ibs_route *route, const uint8_t *mad)
{
	if (is_perf(mad, WIDE_COUNTERS) && survey.counted &&
	    route->lid == fake_port("node0004")->lid)
		fake_do("reboot node0004");
	return 0;
}

LOGIC_TEST(counting_a_limit_and_a_clear_are_no_disagreement)
{
	fake_do(SMALL_TREE);
	for (unsigned i = 1; i <= 4; i++)
		fake_do("capabilities node%04u " WIDE_ERRORS, i);
	fake_do("service all 0.01");
	fake_do("rate node0002 symbol_errors=1000");
	fake_do("set node0003 symbol_errors=70000");
	fake_do("set node0004 symbol_errors=5");
	fake_taps.request = clear_meanwhile;
	take_survey();

	const uint32_t *ports = HCAS->agreement[IBS_SYMBOL_ERRORS];

	assert_int_equal(ports[IBS_WIDE_AGREES], 1);
	assert_int_equal(ports[IBS_NARROW_AT_LIMIT], 1);
	assert_int_equal(ports[IBS_NARROW_FELL], 1);
	/* The other four hosts do not claim wide error counters. */
	assert_int_equal(ports[IBS_BOTH_ZERO], 1);
	assert_int_equal(HCAS->ports_compared, 8);
	assert_int_equal(HCAS->ports_disagreeing, 0);
}

LOGIC_TEST(the_survey_finds_14_hosts_in_256)
{
	fake_do("tree 256 32");
	for (unsigned i = 1; i <= 256; i++)
		fake_do("connectx7 node%04u", i);
	for (unsigned i = 0; i < 14; i++)
		fake_do("set node%04u symbol_errors=23817", 3 + 19 * i);
	take_survey();
	assert_int_equal(HCAS->ports_compared, 256);
	assert_int_equal(HCAS->ports_disagreeing, 14);
	assert_int_equal(HCAS->agreement[IBS_SYMBOL_ERRORS][IBS_WIDE_ZERO], 14);
	assert_int_equal(HCAS->sampled_fully, 64);
	assert_int_equal(seen(topic(HCAS, "PortSamplesControl"), "option_mask",
			      "0x01a6000010cc33c0"),
			 64);
	assert_int_equal(
		seen(topic(HCAS, "PortInfo"), "response_time", "16 = 268 ms"),
		64);
}

LOGIC_TEST(the_survey_of_a_large_fabric_is_a_sample)
{
	fake_do("tree 960 64");
	take_survey();
	assert_true(SWITCHES->ports > 2800);
	assert_in_range(SWITCHES->ports_compared, 1900, 2200);
	assert_int_equal(SWITCHES->responding, SWITCHES->devices);
	assert_int_equal(SWITCHES->sampled_fully, 4);
	assert_in_range(world->stats.pma[VL_WAIT], 100, 64 + 4 * 64);
	assert_int_equal(topic(SWITCHES, "SwitchCongestionSetting")->answered,
			 1);
	assert_in_range(world->stats.peak_mads, 1, 64);
}

static int ignore_vl_wait(struct ibs_datagram *datagram)
{
	datagram->expired |= is_perf(datagram->mad, VL_WAIT);
	return 0;
}

LOGIC_TEST(the_survey_tells_refused_from_ignored)
{
	fake_do(SMALL_TREE);
	fake_do("unsupported node0002 0x15");
	fake_taps.reply = ignore_vl_wait;
	take_survey();
	assert_int_equal(topic(HCAS, "PortRcvErrorDetails")->refused, 1);
	assert_int_equal(topic(HCAS, "PortRcvErrorDetails")->answered, 7);
	assert_int_equal(topic(HCAS, "PortVLXmitWaitCounters")->ignored, 8);
	assert_in_range(topic(SWITCHES, "PortVLXmitWaitCounters")->ignored, 4,
			12);
	assert_int_equal(topic(SWITCHES, "PortRcvDataSL")->answered, 24);
}

static int silence_midway(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route;
	if (survey.counted && is_perf(mad, SAMPLES_CONTROL))
		fake_do("silence leaf02");
	return 0;
}

LOGIC_TEST(a_silent_device_costs_the_survey_only_itself)
{
	fake_do(SMALL_TREE);
	fake_do("silence node0002 pma");
	fake_taps.request = silence_midway;
	take_survey();
	assert_int_equal(HCAS->devices, 8);
	assert_int_equal(HCAS->responding, 7);
	assert_int_equal(topic(HCAS, "PortRcvDataSL")->answered, 7);
	assert_int_equal(topic(SWITCHES, "PortRcvDataSL")->answered, 16);
	assert_true(survey_took_s < 20);
}

LOGIC_TEST(the_survey_reaches_planes_by_directed_routes)
{
	build_planar_tree();
	fake_do("node hca cx8 2");
	fake_do("planes cx8");
	fake_do("cable cx8:1 spine01:8");
	fake_do("cable cx8:2 spine02:8");
	fake_do("system spine02 spine01");
	take_survey();
	assert_int_equal(topic(SWITCHES, "PortInfo")->answered, 4);
	assert_int_equal(topic(HCAS, "PortInfo")->answered, 10);
	assert_int_equal(seen(&HCAS->cabling, "planes",
			      "2 on ports 1-2, to one port number"),
			 1);
	assert_int_equal(seen(&SWITCHES->cabling, "switches_in_system", "2"),
			 2);
}

LOGIC_TEST(the_survey_counts_what_it_has_no_room_for)
{
	fake_do("tree 64 16");
	for (unsigned i = 1; i <= 40; i++)
		fake_do("device-id node%04u %u", i + 24, i);
	for (unsigned i = 1; i <= 24; i++)
		fake_do("response-time node%04u %u", i, i);
	take_survey();
	assert_int_equal(survey.kind_count, IBS_SURVEY_KINDS);
	assert_int_equal(survey.other_devices, 42 - IBS_SURVEY_KINDS);
	assert_int_equal(topic(HCAS, "PortInfo")->lines[2].others,
			 24 - IBS_SURVEY_VALUES);
}
