/*
 * NVIDIA's registers: every request, every decoder on a buffer of exactly a
 * reply's size, and a series of replies through the bit error rates.
 */
#include <math.h>
#include <string.h>

#include "fuzz.h"
#include "model/link_codes.h"
#include "source/probes/survey_registers.h"

#define DATA_SIZE 224
#define MODULE_LANES 8
#define MAX_READINGS 64

#define CHECK_TEXT(array)                                 \
	do {                                              \
		REQUIRE(memchr(array, 0, sizeof(array))); \
		fuzz_check_text(array);                   \
	} while (0)

/* The registers and bits are spelled out, so as not to trust the encoder's. */
static void check_requests(unsigned index,
			   const struct ibs_firmware_features *features)
{
	for (int query = 0; query < IBS_QUERY_COUNT; query++) {
		struct ibs_request request = { 0 };
		uint8_t data[DATA_SIZE] = { 0 };
		const uint8_t *fields = data + 4;

		ibs_query_ask(&request, query, index, features);
		ibs_query_encode(&request, data);
		REQUIRE(!request.is_set &&
			(int)ibs_query_of(&request) == query);
		REQUIRE(request.attribute == 0x17 || request.attribute == 0x51);
		REQUIRE(!memcmp(data, "\0\0\0", 4)); /* the first block */
		/* PPCNT's clr, MTMP's mtr, and PDDR's latched flags. */
		REQUIRE(request.modifier != 0x5008 || !(fields[4] & 0x80));
		REQUIRE(request.modifier != 0x900a || !(fields[8] & 0x40));
		REQUIRE(request.modifier != 0x5031 || fields[7] != 9);
	}
}

static void decode_device(const uint8_t *data)
{
	struct ibs_device device;

	/* A string that is not ended must not meet a lucky zero. */
	memset(&device, 1, sizeof(device));
	ibs_register_general(data, &device);
	ibs_register_features(data, &device.features);
	ibs_register_label(data, &device);
	ibs_register_temperature(data, &device);
	CHECK_TEXT(device.board);
	CHECK_TEXT(device.serial);
	CHECK_TEXT(device.part);
	REQUIRE(device.temperature / IBS_STEPS_PER_DEGREE >= -55 &&
		device.temperature / IBS_STEPS_PER_DEGREE <= 200);
}

static void decode_enclosure(const uint8_t *data)
{
	struct ibs_enclosure enclosure = {
		.fans = ibs_register_fan_list(data),
		.fans_slow = ibs_register_slow_fans(data),
		.alarms_read = true,
	};
	uint16_t failed;

	enclosure.fans_read = enclosure.fans;
	for (int fan = 0; fan < IBS_MAX_FANS; fan++)
		enclosure.rpm[fan] = ibs_register_fan_rpm(data + 2 * fan);
	ibs_fans_failed(&enclosure, &failed);
	REQUIRE(!(failed & ~enclosure.fans));

	int slowest = ibs_slowest_fan(&enclosure);

	REQUIRE(slowest == -1 || enclosure.fans >> slowest & 1);
	ibs_register_supplies(data, &enclosure);
	REQUIRE(!(enclosure.supplies >> IBS_MAX_SUPPLIES));
	REQUIRE(!(enclosure.supplies_good & ~enclosure.supplies));
}

static void decode_port(const uint8_t *data, struct ibs_lane_map *map)
{
	const char *reason =
		ibs_down_reason_name(ibs_register_down_reason(data));

	fuzz_check_text(reason ? reason : "");
	fuzz_check_text(ibs_fec_name(ibs_register_fec(data)));
	REQUIRE(ibs_link_trouble_of(ibs_register_trouble(data)) <=
		IBS_MODULE_OVER_BUDGET);
	REQUIRE(ibs_register_port_number(data) < 1024);
	ibs_register_lanes(data, map);
	REQUIRE(map->count <= IBS_PORT_LANES);
	for (int lane = 0; lane < map->count; lane++)
		REQUIRE(map->tx[lane] < MODULE_LANES &&
			map->rx[lane] < MODULE_LANES);
}

static void check_gauge(const struct ibs_module *module, enum ibs_gauge gauge,
			const struct ibs_lane_map *map)
{
	const uint8_t *named = module->gauges[gauge].lanes;
	const uint8_t *used = gauge == IBS_RX_POWER ? map->rx : map->tx;
	double low = ibs_module_value(module, gauge, IBS_LOW);
	double high = ibs_module_value(module, gauge, IBS_HIGH);

	REQUIRE(isfinite(low) && isfinite(high) && low <= high);
	if (gauge == IBS_TEMPERATURE || gauge == IBS_VOLTAGE)
		return;
	REQUIRE(ibs_media_is_optical(module->media));
	/* A twin's lanes must never be blamed on this port. */
	REQUIRE(memchr(used, named[IBS_LOW], map->count));
	REQUIRE(memchr(used, named[IBS_HIGH], map->count));
}

static void decode_module(const uint8_t *data,
			  const struct ibs_firmware_features *features,
			  const struct ibs_lane_map *map, bool link_up)
{
	struct ibs_module module = { .link_up = link_up };

	ibs_register_module(data, features, map, &module);
	CHECK_TEXT(module.vendor);
	CHECK_TEXT(module.part);
	CHECK_TEXT(module.serial);
	REQUIRE(module.media < IBS_MEDIA_COUNT);
	REQUIRE(module.media != IBS_UNPLUGGED || !module.measured);
	for (int gauge = 0; gauge < IBS_GAUGE_COUNT; gauge++)
		if (module.measured & IBS_BIT(gauge))
			check_gauge(&module, gauge, map);
	REQUIRE(!(ibs_module_faults(&module, UINT16_MAX) &
		  ~ibs_module_judged(&module)));
}

static void take_notes(const uint8_t *data, struct ibs_register_facts facts)
{
	for (int query = 0; query < IBS_QUERY_COUNT; query++) {
		struct ibs_survey_topic topic = { 0 };
		struct ibs_register_facts own = facts;

		ibs_survey_note_register(&topic, &own, query, data);
		for (uint32_t i = 0; i < topic.line_count; i++)
			CHECK_TEXT(topic.lines[i].values[0].text);
	}
}

/* Random counters would hardly ever follow from the last, so they grow. */
static void grow(uint8_t *data, int offset, uint64_t by)
{
	uint64_t value = ibs_register_field(data, offset, 8) + by;

	for (int i = 7; i >= 0; i--, value >>= 8)
		data[IBS_REGISTER_START + offset + i] = (uint8_t)value;
}

static uint64_t any_amount(struct fuzz_input *input)
{
	uint64_t digits = fuzz_byte(input);

	return digits << fuzz_byte(input) % 64;
}

/* Returns the milliseconds that pass. */
static int64_t let_count(struct fuzz_input *input, uint8_t *data, uint8_t how)
{
	static const int errors[] = { 0x18, 0x28, 0x30, 0x38, 0x60, 0x84 };
	int64_t ms = INT64_C(1) << fuzz_byte(input) % 28;

	if (how & 1)
		memset(data, 0, DATA_SIZE);
	grow(data, 0x08, how & 2 ? any_amount(input) : (uint64_t)ms);
	grow(data, 0x10, how & 4 ? any_amount(input) : ms * 425000000ULL);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(errors); i++)
		grow(data, errors[i], any_amount(input));
	return ms;
}

static bool is_rate(double rate)
{
	return isnan(rate) || (rate >= 0 && rate <= 1);
}

static void count_errors(struct fuzz_input *input, uint8_t *data,
			 struct ibs_firmware_features features,
			 enum ibs_speed speed)
{
	double window_s = ldexp(0.1, fuzz_byte(input) % 23);
	struct ibs_lane_ber lanes = { 0 };
	struct ibs_ber ber = { 0 };
	int64_t now_ns = 0;

	for (int n = 0; n < MAX_READINGS && input->size; n++) {
		uint8_t how = fuzz_byte(input);
		struct ibs_ber before = ber;
		struct ibs_phy_reading reading;

		now_ns += let_count(input, data, how) * IBS_NS_PER_MS;
		if (how & 8)
			ibs_ber_interrupt(&ber);
		features.effective_errors ^= how >> 4 & 1;
		ibs_register_bit_errors(data, &features, speed, &reading);
		reading.counters.read_ns = now_ns;

		double bits = ibs_ber_add(&ber, &reading, window_s);
		struct ibs_ber_window window = ibs_ber_window(&ber, window_s);

		REQUIRE(bits >= 0 && window.sum.seconds >= 0);
		REQUIRE(isfinite(window.sum.seconds));
		for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++) {
			REQUIRE(is_rate(ibs_ber_rate(&window, kind)));
			REQUIRE(ber.totals[kind] >= before.totals[kind]);
			REQUIRE(ber.totals[kind] <= INT64_MAX);
		}
		ibs_lane_ber_add(&lanes, &reading, bits, 1 + (how >> 6));
		for (int lane = 0; lane < IBS_PORT_LANES; lane++)
			REQUIRE(is_rate(lanes.rates[lane]));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fuzz_input input = { data, size };
	uint8_t flags = fuzz_byte(&input), reply[DATA_SIZE];
	struct ibs_register_facts facts = {
		.device.features = { true, flags & 1, flags & 2, flags & 4 },
		.port.mode = { 4, (flags >> 4) % IBS_SPEED_COUNT },
	};
	const struct ibs_firmware_features *features = &facts.device.features;

	check_requests(fuzz_byte(&input), features);
	fuzz_take(&input, reply, sizeof(reply));
	decode_device(reply);
	decode_enclosure(reply);
	decode_port(reply, &facts.port.lanes);

	fuzz_take(&input, reply, sizeof(reply));
	decode_module(reply, features, &facts.port.lanes, flags & 8);
	take_notes(reply, facts);

	fuzz_take(&input, reply, sizeof(reply));
	count_errors(&input, reply, *features, facts.port.mode.speed);
	return 0;
}
