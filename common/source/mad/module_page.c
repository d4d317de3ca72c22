/* Page 3 of PDDR: a module's label, readings and alarm limits. */
#include "source/mad/registers.h"

#include <math.h>

#define FIELD(offset, size) ((unsigned)ibs_register_field(data, offset, size))

/* No light at all, as NVIDIA's tools give it. */
#define DARK_DBM (-40)

enum module_type {
	TYPE_UNKNOWN,
	TYPE_ACTIVE_CABLE,
	TYPE_TRANSCEIVER,
	TYPE_PASSIVE,
	TYPE_UNPLUGGED,
};

/* The bit says whether it is measured; the high limit precedes the low. */
static const struct {
	uint8_t bit, at, limits_at;
	bool by_lane;
} layouts[IBS_GAUGE_COUNT] = {
	[IBS_TEMPERATURE] = { 0, 0x54, 0x88 },
	[IBS_VOLTAGE] = { 1, 0x56, 0x8c },
	[IBS_TX_POWER] = { 2, 0x68, 0x94, true },
	[IBS_RX_POWER] = { 3, 0x58, 0x90, true },
	[IBS_BIAS] = { 4, 0x78, 0x98, true },
};

/* The forms that follow CMIS, and not the older SFF-8636. */
static bool is_cmis(const uint8_t *data)
{
	unsigned form = FIELD(0x0e, 1);

	return (form >= 5 && form <= 8) || form == 10;
}

static enum ibs_media media_of(const uint8_t *data)
{
	unsigned technology = FIELD(0x08, 1) >> (is_cmis(data) ? 0 : 4);
	enum module_type type = FIELD(0x0c, 1) >> 4;

	if (type == TYPE_UNPLUGGED)
		return IBS_UNPLUGGED;
	if (technology >= 0x0c && technology <= 0x0f)
		return IBS_ACTIVE_COPPER;
	if (type == TYPE_PASSIVE || technology == 0x0a || technology == 0x0b)
		return IBS_COPPER;
	if (type == TYPE_TRANSCEIVER)
		return IBS_TRANSCEIVER;
	return type == TYPE_ACTIVE_CABLE && technology <= 9 ?
		       IBS_ACTIVE_OPTICAL :
		       IBS_MEDIA_UNKNOWN;
}

static uint16_t length_dm_of(const uint8_t *data)
{
	static const unsigned factors[] = { 1, 10, 100, 1000 };
	unsigned length = FIELD(0x0d, 1);

	return (uint16_t)(is_cmis(data) ?
				  (length & 0x3f) * factors[length >> 6] :
				  length * 10);
}

static double value_at(const uint8_t *data, enum ibs_gauge gauge, int offset,
		       bool microwatts)
{
	unsigned raw = FIELD(offset, 2);

	if (gauge == IBS_TEMPERATURE)
		return (int16_t)raw / 256.0;
	if (gauge == IBS_VOLTAGE)
		return raw / 1e4;
	if (gauge == IBS_BIAS)
		return (raw << (is_cmis(data) ? FIELD(0xa2, 1) >> 2 & 3 : 0)) *
		       0.002;
	if (!microwatts)
		return (int16_t)raw;
	return raw ? 10 * log10(raw / 1e3) : DARK_DBM;
}

static int16_t steps_at(const uint8_t *data, enum ibs_gauge gauge, int offset,
			bool microwatts)
{
	double steps = value_at(data, gauge, offset, microwatts) *
		       ibs_gauge_defs[gauge].steps;

	return (int16_t)lround(fmax(fmin(steps, INT16_MAX), -INT16_MAX));
}

static struct ibs_gauge_reading read_gauge(const uint8_t *data,
					   enum ibs_gauge gauge,
					   const struct ibs_lane_map *map,
					   bool microwatts)
{
	int at = layouts[gauge].at, limits_at = layouts[gauge].limits_at;
	const uint8_t *lanes = gauge == IBS_RX_POWER ? map->rx : map->tx;
	struct ibs_gauge_reading reading = {
		.values = { INT16_MAX, INT16_MIN },
		.limits = { steps_at(data, gauge, limits_at + 2, microwatts),
			    steps_at(data, gauge, limits_at, microwatts) },
	};

	for (int i = 0; i < (layouts[gauge].by_lane ? map->count : 1); i++) {
		uint8_t lane = layouts[gauge].by_lane ? lanes[i] : 0;
		int16_t value =
			steps_at(data, gauge, at + 2 * lane, microwatts);

		if (!i || value < reading.values[IBS_LOW]) {
			reading.values[IBS_LOW] = value;
			reading.lanes[IBS_LOW] = lane;
		}
		if (value > reading.values[IBS_HIGH]) {
			reading.values[IBS_HIGH] = value;
			reading.lanes[IBS_HIGH] = lane;
		}
	}
	return reading;
}

/* What a module gives for all lanes if it has no such sensor. */
static bool is_blank(enum ibs_gauge gauge,
		     const struct ibs_gauge_reading *reading)
{
	bool is_light = gauge == IBS_TX_POWER || gauge == IBS_RX_POWER;

	return reading->values[IBS_LOW] == reading->values[IBS_HIGH] &&
	       reading->values[IBS_HIGH] ==
		       (is_light ? DARK_DBM * ibs_gauge_defs[gauge].steps : 0);
}

static bool is_measured(const uint8_t *data, const struct ibs_module *module,
			enum ibs_gauge gauge)
{
	const struct ibs_gauge_reading *reading = &module->gauges[gauge];
	unsigned mask = FIELD(0xa6, 1) & 0x1f;
	bool by_lane = layouts[gauge].by_lane;
	bool blank = is_blank(gauge, reading);

	if (by_lane ? !ibs_media_is_optical(module->media) ||
			      reading->values[IBS_LOW] >
				      reading->values[IBS_HIGH] :
		      blank || module->media == IBS_UNPLUGGED)
		return false;
	if (mask)
		return mask & IBS_BIT(layouts[gauge].bit);
	/* Old firmware does not say. No link is up with no light at all. */
	return reading->limits[IBS_LOW] < reading->limits[IBS_HIGH] &&
	       !(blank && module->link_up);
}

void ibs_register_module(const uint8_t *data,
			 const struct ibs_firmware_features *features,
			 const struct ibs_lane_map *lanes,
			 struct ibs_module *module)
{
	/* If firmware gives dBm all the same, its negative limit shows it. */
	bool microwatts =
		features->microwatts && FIELD(0x90, 2) >= FIELD(0x92, 2);

	*module = (struct ibs_module){ .media = media_of(data),
				       .link_up = module->link_up };
	if (module->media == IBS_UNPLUGGED)
		return;
	IBS_REGISTER_TEXT(module->vendor, data, 0x1c);
	IBS_REGISTER_TEXT(module->part, data, 0x2c);
	IBS_REGISTER_TEXT(module->serial, data, 0x44);
	if (module->media != IBS_TRANSCEIVER)
		module->length_dm = length_dm_of(data);
	for (int gauge = 0; gauge < IBS_GAUGE_COUNT; gauge++) {
		module->gauges[gauge] =
			read_gauge(data, gauge, lanes, microwatts);
		if (is_measured(data, module, gauge))
			module->measured |= IBS_BIT(gauge);
	}
}
