/*
 * What the survey keeps of each register: the raw codes that the decoders rely
 * on, beside what they make of them, so that a report shows a misreading.
 */
#include "source/probes/survey_registers.h"

#include <math.h>

#include "model/link_codes.h"

struct notes {
	struct ibs_survey_topic *topic;
	struct ibs_register_facts *facts;
	const uint8_t *data;
	char mode[IBS_MODE_TEXT_SIZE];
};

#define FIELD(offset, size) \
	((unsigned)ibs_register_field(self->data, offset, size))
#define NOTE(...) ibs_survey_note(self->topic, __VA_ARGS__)

static const char *given(bool is_given)
{
	return is_given ? "given" : "not given";
}

static void note_general(const struct notes *self)
{
	const int at = -IBS_REGISTER_START;
	struct ibs_device *device = &self->facts->device;

	ibs_register_general(self->data, device);
	NOTE("access_register", device->features.registers ? "yes" : "no");
	NOTE("capability_mask", "0x%08x", FIELD(at + 0x80, 4));
	NOTE("technology", "%u", FIELD(at + 0x06, 1) >> 3);
	NOTE("firmware", "%u.%u.%04u", device->firmware[0], device->firmware[1],
	     device->firmware[2]);
	NOTE("uptime", "%s", given(device->uptime_s));
}

static void note_features(const struct notes *self)
{
	static const struct {
		int bit;
		const char *name;
	} features[] = {
		{ 0, "PPCNT group 0x16" }, { 43, "PDDR" },
		{ 51, "symbol BER" },	   { 54, "effective errors" },
		{ 66, "microwatts" },
	};

	ibs_register_features(self->data, &self->facts->device.features);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(features); i++) {
		int bit = features[i].bit;

		NOTE(FIELD(0x37 - bit / 8, 1) >> bit % 8 & 1 ? "has" : "lacks",
		     "bit %d, %s", bit, features[i].name);
	}
}

static void note_label(const struct notes *self)
{
	struct ibs_device label = { 0 };

	ibs_register_label(self->data, &label);
	NOTE("serial", "%s", given(*label.serial));
	NOTE("part", "%s", given(*label.part));
}

static void note_temperature(const struct notes *self)
{
	struct ibs_device device = { 0 };

	ibs_register_temperature(self->data, &device);
	NOTE("celsius", "about %.0f",
	     round(device.temperature / IBS_STEPS_PER_DEGREE / 10) * 10);
	NOTE("too_hot", "from %g, until %g",
	     device.hot_from / IBS_STEPS_PER_DEGREE,
	     device.hot_until / IBS_STEPS_PER_DEGREE);
}

static void note_fan_list(const struct notes *self)
{
	self->facts->fans = ibs_register_fan_list(self->data);
	NOTE("tachometers", "0x%04x", self->facts->fans);
}

static void note_fan_alarms(const struct notes *self)
{
	NOTE("too_slow", "0x%04x", ibs_register_slow_fans(self->data));
}

static void note_fan_speed(const struct notes *self)
{
	NOTE("rpm", "about %.0f",
	     round(ibs_register_fan_rpm(self->data) / 1e3) * 1e3);
}

/* We take 5 for a supply that is fitted, and 1 for one that gives power. */
static void note_supplies(const struct notes *self)
{
	for (int at = 0; at < 0x50 * IBS_MAX_SUPPLIES; at += 0x50)
		NOTE("nibbles", "fitted %x, power %x, fan %x",
		     FIELD(at, 1) >> 4, FIELD(at + 3, 1) >> 4,
		     FIELD(at + 7, 1) & 0xf);
}

/* The firmware's rate has one digit, and is over the same bits as ours. */
static const char *compare_rates(const struct notes *self,
				 const struct ibs_phy_counters *counters)
{
	unsigned magnitude = FIELD(0x6a, 1), digit = FIELD(0x6b, 1) & 0xf;
	double digits = (double)counters->errors[IBS_BER_RAW] /
			(double)counters->bits * pow(10, magnitude);

	if (!digit)
		return "not given";
	if (magnitude == UINT8_MAX)
		return counters->errors[IBS_BER_RAW] ? "0, but the lanes err" :
						       "0, as the lanes";
	return fabs(digits - digit) <= 1 ? "fits the sum of the lanes" :
					   "DIFFERS from the sum of the lanes";
}

static void note_bit_errors(const struct notes *self)
{
	struct ibs_port_facts *port = &self->facts->port;
	struct ibs_phy_reading reading;
	const struct ibs_phy_counters *counters = &reading.counters;
	unsigned erring = 0;

	ibs_register_bit_errors(self->data, &self->facts->device.features,
				port->mode.speed, &reading);
	if (port->has_bits) {
		NOTE("bits_moments_later",
		     counters->bits > port->bits  ? "more" :
		     counters->bits == port->bits ? "the same" :
						    "fewer");
		return;
	}
	port->bits = counters->bits;
	port->has_bits = true;
	if (!counters->bits || !counters->clock_ms) {
		NOTE("gigabits_a_second", "not given");
		return;
	}
	/* Since the last clear. Rates are right only if this is line rate. */
	NOTE("gigabits_a_second", "%.3g at %s",
	     (double)counters->bits / (double)counters->clock_ms / 1e6,
	     self->mode);
	NOTE("own_raw_ber", "%s", compare_rates(self, counters));
	for (int lane = 0; lane < 8; lane++)
		if (ibs_register_field(self->data, 0x28 + 8 * lane, 8))
			erring |= 1U << lane;
	NOTE("lanes_with_errors", "0x%02x at %s", erring, self->mode);
	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		if (counters->errors[kind])
			NOTE("above_zero", "%s", ibs_ber_name(kind));
}

static void note_lanes(const struct notes *self)
{
	struct ibs_port_facts *port = &self->facts->port;
	struct ibs_lane_map *map = &port->lanes;
	char tx[IBS_PORT_LANES + 1] = "-", rx[IBS_PORT_LANES + 1] = "-";

	ibs_register_lanes(self->data, map);
	for (int lane = 0; lane < map->count; lane++) {
		tx[lane] = (char)('0' + map->tx[lane]);
		rx[lane] = (char)('0' + map->rx[lane]);
	}
	NOTE("lanes", "%u at %s: tx %s, rx %s", FIELD(3, 1), self->mode, tx,
	     rx);
	map->count = IBS_MIN(map->count, port->mode.width);
}

static void note_light(const struct notes *self,
		       const struct ibs_module *module)
{
	double weakest = ibs_module_value(module, IBS_RX_POWER, IBS_LOW);

	NOTE("rx_limits", "0x%04x to 0x%04x, asked in %s", FIELD(0x92, 2),
	     FIELD(0x90, 2),
	     self->facts->device.features.microwatts ? "microwatts" : "dBm");
	if (isnan(weakest))
		NOTE("weakest_rx_dbm", "not given");
	else
		NOTE("weakest_rx_dbm", "about %ld", lround(weakest));
}

static void note_module(const struct notes *self)
{
	struct ibs_module module = { .link_up = true };

	ibs_register_module(self->data, &self->facts->device.features,
			    &self->facts->port.lanes, &module);

	const char *name = ibs_media_name(module.media);
	const char *media = name ? name : "unknown";

	NOTE("media", "%s: form %u, type %u, tech 0x%02x", media,
	     FIELD(0x0e, 1), FIELD(0x0c, 1) >> 4, FIELD(0x08, 1));
	NOTE("measured_mask", "%s: 0x%02x", media, FIELD(0xa6, 1));
	NOTE("length", "0x%02x = %g m", FIELD(0x0d, 1),
	     module.length_dm / 10.0);
	NOTE("serial", "%s", given(*module.serial));
	if (ibs_module_judged(&module))
		NOTE("within_limits",
		     ibs_module_faults(&module, 0) ? "NO" : "yes");
	if (ibs_media_is_optical(module.media))
		note_light(self, &module);
}

static void note_fec(const struct notes *self)
{
	unsigned code = ibs_register_fec(self->data);

	NOTE("fec", "%u = %s at %s", code, ibs_fec_name(code), self->mode);
}

static void note_trouble(const struct notes *self)
{
	NOTE("code", "%u", ibs_register_trouble(self->data));
}

static void note_down_reason(const struct notes *self)
{
	NOTE("reason", "%u", ibs_register_down_reason(self->data));
}

static const struct {
	const char *name;
	void (*note)(const struct notes *self); /* may be NULL */
} registers[IBS_QUERY_COUNT] = {
	[IBS_QUERY_GENERAL] = { "GeneralInfo", note_general },
	[IBS_QUERY_FEATURES] = { "PCAM", note_features },
	[IBS_QUERY_LABEL] = { "MSGI", note_label },
	[IBS_QUERY_TEMPERATURE] = { "MTMP", note_temperature },
	[IBS_QUERY_FAN_LIST] = { "MFCR", note_fan_list },
	[IBS_QUERY_FAN_ALARMS] = { "FORE", note_fan_alarms },
	[IBS_QUERY_FAN_SPEED] = { "MFSM", note_fan_speed },
	[IBS_QUERY_SUPPLIES] = { "MSPS", note_supplies },
	[IBS_QUERY_PORT_NUMBER] = { "PLIB" },
	[IBS_QUERY_BIT_ERRORS] = { "PPCNT", note_bit_errors },
	[IBS_QUERY_LANES] = { "PMLP", note_lanes },
	[IBS_QUERY_MODULE] = { "PDDR module", note_module },
	[IBS_QUERY_FEC] = { "PDDR operation", note_fec },
	[IBS_QUERY_TROUBLE] = { "PDDR trouble", note_trouble },
	[IBS_QUERY_DOWN_REASON] = { "PDDR link down", note_down_reason },
};

const char *ibs_query_name(enum ibs_query query)
{
	assert(registers[query].name);
	return registers[query].name;
}

void ibs_survey_note_register(struct ibs_survey_topic *topic,
			      struct ibs_register_facts *facts,
			      enum ibs_query query, const uint8_t *data)
{
	struct notes self = { topic, facts, data };

	ibs_mode_text(self.mode, facts->port.mode);
	if (registers[query].note)
		registers[query].note(&self);
}
