/* What doctor --survey asks and notes of NVIDIA's registers. */
#include <string.h>

#include "ports.h"
#include "survey.h"

#define REGISTER 36 /* its first byte in a MAD */
#define PPCNT 0x5008

#define assert_seen(kind, name, key, value, times) \
	assert_int_equal(seen(topic(kind, name), key, value), times)

/* So few that all are asked. Each host is at a quarter of its own. */
static void one_switch(void)
{
	fake_do("speed NDR");
	fake_do("node switch hub 12");
	fake_do("device-id hub 0xd2f0");
	for (int i = 1; i <= 4; i++) {
		fake_do("node hca host%d", i);
		fake_do("cable host%d hub:%d", i, 3 * i - 2);
	}
	fake_do("route");
}

static bool is_vendor(const uint8_t *mad)
{
	return mad[MAD_CLASS] == 0x0a;
}

LOGIC_TEST(the_survey_has_firmware_features_and_times)
{
	one_switch();
	fake_do("old-chip host2");
	fake_do("register-time hub 0.02");
	take_survey();
	assert_seen(HCAS, "GeneralInfo", "access_register", "yes", 4);
	assert_seen(HCAS, "GeneralInfo", "technology", "4", 3);
	assert_seen(HCAS, "GeneralInfo", "technology", "2", 1);
	assert_seen(HCAS, "GeneralInfo", "firmware", "28.40.1000", 4);
	assert_seen(SWITCHES, "GeneralInfo", "capability_mask", "0x0d1d01f6",
		    1);
	assert_seen(HCAS, "PCAM", "has", "bit 43, PDDR", 4);
	assert_seen(HCAS, "PCAM", "has", "bit 66, microwatts", 3);
	assert_seen(HCAS, "PCAM", "lacks", "bit 54, effective errors", 1);
	assert_in_range(topic(SWITCHES, "PDDR module")->times.least_ns,
			ibs_ns(0.02), ibs_ns(0.021));
}

LOGIC_TEST(the_survey_has_the_sensors_of_switches_alone)
{
	one_switch();
	fake_do("heat hub 68");
	fake_do("supply hub 2 failed");
	fake_do("fan hub 1 1200");
	take_survey();
	assert_seen(SWITCHES, "MTMP", "celsius", "about 70", 1);
	assert_seen(SWITCHES, "MFCR", "tachometers", "0x007e", 1);
	assert_seen(SWITCHES, "FORE", "too_slow", "0x0002", 1);
	assert_seen(SWITCHES, "MFSM", "rpm", "about 1000", 1);
	assert_seen(SWITCHES, "MSPS", "nibbles", "fitted 5, power 1, fan 2", 1);
	assert_int_equal(topic(SWITCHES, "MSPS")->lines[0].value_count, 2);
	assert_null(topic(HCAS, "MSPS")->name);
	assert_null(topic(HCAS, "PLIB")->name);
}

LOGIC_TEST(the_survey_has_the_codes_of_links_and_modules)
{
	one_switch();
	fake_do("module hub:4 transceiver");
	fake_do("light hub:4 rx 2 -9");
	fake_do("phy-fec hub:7 7");
	fake_do("down-reason hub:10 23");
	take_survey();
	assert_seen(SWITCHES, "PPCNT", "gigabits_a_second", "425 at 4X NDR", 4);
	assert_seen(SWITCHES, "PPCNT", "own_raw_ber",
		    "fits the sum of the lanes", 4);
	assert_seen(SWITCHES, "PPCNT", "lanes_with_errors", "0x0f at 4X NDR",
		    4);
	assert_seen(SWITCHES, "PPCNT", "bits_moments_later", "more", 4);
	assert_seen(SWITCHES, "PMLP", "lanes", "4 at 4X NDR: tx 0123, rx 0123",
		    4);
	assert_seen(SWITCHES, "PDDR module", "media",
		    "transceiver: form 8, type 2, tech 0x00", 1);
	assert_seen(SWITCHES, "PDDR module", "measured_mask",
		    "transceiver: 0x1f", 1);
	assert_seen(SWITCHES, "PDDR module", "measured_mask", "copper: 0x00",
		    3);
	assert_seen(SWITCHES, "PDDR module", "weakest_rx_dbm", "about -9", 1);
	assert_seen(SWITCHES, "PDDR module", "within_limits", "NO", 1);
	assert_seen(SWITCHES, "PDDR operation", "fec",
		    "7 = rs_544_514 at 4X NDR", 1);
	assert_seen(SWITCHES, "PDDR link down", "reason", "23", 1);
}

/* As firmware would that counts only the bits of packets, and seldom. */
static int count_few_bits(struct ibs_datagram *datagram)
{
	if (is_vendor(datagram->mad) &&
	    get_be(datagram->mad + MAD_MODIFIER, 4) == PPCNT) {
		put_be(datagram->mad + REGISTER + 0x08, 8, 1000);
		put_be(datagram->mad + REGISTER + 0x10, 8, 7000000000);
	}
	return 0;
}

LOGIC_TEST(the_survey_shows_bits_that_do_not_run_at_line_rate)
{
	one_switch();
	fake_taps.reply = count_few_bits;
	take_survey();
	assert_seen(HCAS, "PPCNT", "gigabits_a_second", "7 at 4X NDR", 4);
	assert_seen(HCAS, "PPCNT", "own_raw_ber",
		    "DIFFERS from the sum of the lanes", 4);
	assert_seen(HCAS, "PPCNT", "bits_moments_later", "the same", 4);
}

LOGIC_TEST(the_survey_stops_at_a_general_info_that_promises_nothing)
{
	one_switch();
	fake_do("vs-key hub 7");
	fake_do("registers host1 silent");
	fake_do("registers host2 unsupported");
	fake_do("registers host3 incapable");
	fake_do("registers host4 busy");
	take_survey();
	assert_int_equal(topic(SWITCHES, "GeneralInfo")->ignored, 1);
	assert_int_equal(topic(HCAS, "GeneralInfo")->ignored, 1);
	assert_seen(HCAS, "GeneralInfo", "refused_as", "status 0x000c", 1);
	assert_seen(HCAS, "GeneralInfo", "refused_as", "status 0x0001", 1);
	assert_seen(HCAS, "GeneralInfo", "access_register", "no", 1);
	for (const char *const *node =
		     (const char *const[]){ "hub", "host1", "host2", "host3",
					    "host4", NULL };
	     *node; node++)
		assert_int_equal(fake_register_requests(*node), 1);
}

LOGIC_TEST(the_survey_tells_which_register_is_refused_or_ignored)
{
	one_switch();
	fake_do("register hub MSPS refused");
	fake_do("register hub PPCNT silent");
	take_survey();
	assert_seen(SWITCHES, "MSPS", "refused_as", "status 0x0014", 1);
	assert_int_equal(topic(SWITCHES, "PPCNT")->ignored, 1);
	assert_int_equal(topic(SWITCHES, "PDDR module")->answered, 4);
}

LOGIC_TEST(the_survey_leaves_a_device_that_keeps_ignoring_it)
{
	one_switch();
	fake_do("register hub PCAM silent");
	fake_do("register hub MSGI silent");
	fake_do("register hub MFCR silent");
	take_survey();
	assert_int_equal(topic(SWITCHES, "MTMP")->answered, 1);
	assert_int_equal(fake_register_requests("hub"), 5);
}

LOGIC_TEST(the_survey_asks_no_registers_of_other_vendors_or_sharp_nodes)
{
	one_switch();
	fake_do("vendor host2 0x1175");
	fake_do("node sharp adder");
	fake_do("cable adder hub:12");
	fake_do("route");
	take_survey();
	assert_int_equal(first_kind(IBS_SHARP)->responding, 1);
	assert_int_equal(fake_register_requests("adder"), 0);
	assert_int_equal(fake_register_requests("host2"), 0);
	assert_int_equal(topic(HCAS, "GeneralInfo")->answered, 3);
}

static bool awaited[IBS_MAX_LID + 1];
static uint16_t lids[1 << 8]; /* by the TID's last byte */
static unsigned requests;

static int see_request(const struct ibs_route *route, const uint8_t *mad)
{
	if (!is_vendor(mad))
		return 0;
	assert_false(awaited[route->lid]);
	awaited[route->lid] = true;
	lids[mad[MAD_TID_LOW + 3]] = route->lid;
	requests++;
	return 0;
}

static int see_reply(struct ibs_datagram *datagram)
{
	if (is_vendor(datagram->mad))
		awaited[lids[datagram->mad[MAD_TID_LOW + 3]]] = false;
	return 0;
}

LOGIC_TEST(the_survey_reads_few_registers_and_one_at_a_time)
{
	fake_do("tree 256 32");
	requests = 0;
	fake_taps.request = see_request;
	fake_taps.reply = see_reply;
	take_survey();
	assert_int_equal(topic(HCAS, "PMLP")->answered, 4);
	assert_int_equal(topic(SWITCHES, "PMLP")->answered, 16);
	assert_in_range(requests, 200, 300);
}

LOGIC_TEST(the_survey_keeps_no_text_of_a_device)
{
	one_switch();
	fake_do("device-serial hub SECRET");
	fake_do("module-text hub:1 serial SECRET");
	fake_do("module-text hub:1 part SECRET");
	fake_do("module-text hub:1 vendor SECRET");
	take_survey();
	assert_seen(SWITCHES, "MSGI", "serial", "given", 1);
	assert_seen(SWITCHES, "PDDR module", "serial", "given", 4);
	assert_null(memmem(&survey, sizeof(survey), "SECRET", 6));
}
