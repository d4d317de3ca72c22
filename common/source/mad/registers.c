#include "source/mad/registers.h"

#include <assert.h>

#define GENERAL_INFO 0x17
#define ACCESS_REGISTER 0x51

enum register_id {
	PMLP = 0x5002,
	PPCNT = 0x5008,
	PLIB = 0x500a,
	PDDR = 0x5031,
	PCAM = 0x507f,
	MFCR = 0x9001,
	MFSM = 0x9003,
	FORE = 0x9007,
	MTMP = 0x900a,
	MSPS = 0x900d,
	MSGI = 0x9021,
};

/* Where a request has its index, and the one other byte that it sets. */
static const struct {
	uint16_t id;
	uint8_t index_at, page_at, page;
} queries[IBS_QUERY_COUNT] = {
	[IBS_QUERY_FEATURES] = { PCAM },
	[IBS_QUERY_LABEL] = { MSGI },
	[IBS_QUERY_TEMPERATURE] = { MTMP }, /* sensor 0 is the ASIC */
	[IBS_QUERY_FAN_LIST] = { MFCR },
	[IBS_QUERY_FAN_ALARMS] = { FORE },
	[IBS_QUERY_FAN_SPEED] = { MFSM, 0 },
	[IBS_QUERY_SUPPLIES] = { MSPS },
	[IBS_QUERY_PORT_NUMBER] = { PLIB, 1 },
	[IBS_QUERY_BIT_ERRORS] = { PPCNT, 1, 3, 0x16 },
	[IBS_QUERY_LANES] = { PMLP, 1 },
	[IBS_QUERY_MODULE] = { PDDR, 1, 7, 3 },
	[IBS_QUERY_FEC] = { PDDR, 1, 7, 0 },
	[IBS_QUERY_TROUBLE] = { PDDR, 1, 7, 1 },
	[IBS_QUERY_DOWN_REASON] = { PDDR, 1, 7, 6 },
};

static_assert(IBS_QUERY_COUNT <= IBS_MAX_QUERIES,
	      "a node counts the refusals of each");

#define IN_MICROWATTS IBS_BIT(16)

void ibs_query_ask(struct ibs_request *request, enum ibs_query query,
		   unsigned index, const struct ibs_firmware_features *features)
{
	request->mad_class = IBS_CLASS_VENDOR;
	request->attribute =
		query == IBS_QUERY_GENERAL ? GENERAL_INFO : ACCESS_REGISTER;
	request->modifier = queries[query].id;
	request->argument = query | (index & 0xff) << 8;
	if (query == IBS_QUERY_MODULE && features->microwatts)
		request->argument |= IN_MICROWATTS;
}

void ibs_query_encode(const struct ibs_request *request, uint8_t *payload)
{
	uint8_t *fields = payload + IBS_REGISTER_START;
	enum ibs_query query = ibs_query_of(request);

	fields[queries[query].page_at] = queries[query].page;
	fields[queries[query].index_at] = (uint8_t)ibs_query_index(request);
	if (request->argument & IN_MICROWATTS)
		fields[4] = 0x20; /* module_info_ext */
}

unsigned ibs_last_local_port(const struct ibs_node *node)
{
	switch (node->device_id) {
	case 0xcb20: /* Switch-IB */
	case 0xcf08: /* Switch-IB 2 */
		return IBS_MAX(36, node->port_count);
	case 0xd2f0: /* Quantum */
		return IBS_MAX(82, node->port_count);
	case 0xd2f2: /* Quantum-2 */
		return IBS_MAX(130, node->port_count);
	case 0xd2f4: /* Quantum-3 */
		return IBS_MAX(148, node->port_count);
	default:
		return UINT8_MAX;
	}
}

#define FIELD(offset, size) ibs_register_field(data, offset, size)

/* It is laid out like MGIR, but has no block number in front. */
void ibs_register_general(const uint8_t *data, struct ibs_device *device)
{
	const int at = -IBS_REGISTER_START;
	const unsigned technology_16_nm = 3;

	device->features.recent_chip =
		FIELD(at + 0x06, 1) >> 3 >= technology_16_nm;
	device->features.registers = FIELD(at + 0x80, 4) & IBS_BIT(20);
	device->uptime_s = (uint32_t)FIELD(at + 0x1c, 4);
	IBS_REGISTER_TEXT(device->board, data, at + 0x30);
	/* Recent devices leave the short form 0, and old ones the long. */
	for (int i = 0; i < 3; i++)
		device->firmware[i] =
			(uint32_t)(FIELD(at + 0x44, 4) ?
					   FIELD(at + 0x44 + 4 * i, 4) :
					   FIELD(at + 0x21 + i, 1));
}

static bool has_feature(const uint8_t *data, int number)
{
	return FIELD(0x37 - number / 8, 1) >> number % 8 & 1;
}

void ibs_register_features(const uint8_t *data,
			   struct ibs_firmware_features *features)
{
	features->effective_errors = has_feature(data, 54);
	features->microwatts = has_feature(data, 66);
}

void ibs_register_label(const uint8_t *data, struct ibs_device *device)
{
	IBS_REGISTER_TEXT(device->serial, data, 0x00);
	IBS_REGISTER_TEXT(device->part, data, 0x20);
}

void ibs_register_temperature(const uint8_t *data, struct ibs_device *device)
{
	/* No silicon works beyond these. */
	const int coldest = -55 * 8, hottest = 200 * 8;
	int16_t now = (int16_t)FIELD(0x06, 2);

	device->temperature =
		(int16_t)(now < coldest || now > hottest ? 0 : now);
	device->hot_from = (int16_t)FIELD(0x0e, 2);
	device->hot_until = (int16_t)FIELD(0x12, 2);
}

uint16_t ibs_register_fan_list(const uint8_t *data)
{
	return (uint16_t)FIELD(4, 2);
}

uint16_t ibs_register_slow_fans(const uint8_t *data)
{
	return (uint16_t)FIELD(0, 2);
}

uint16_t ibs_register_fan_rpm(const uint8_t *data)
{
	return (uint16_t)FIELD(6, 2);
}

/*
 * NVIDIA gives no layout: these are the signs of a good supply that ibswinfo
 * found. One that has failed may look absent, so none is ever struck off.
 */
void ibs_register_supplies(const uint8_t *data, struct ibs_enclosure *enclosure)
{
	enclosure->supplies_good = 0;
	for (int i = 0; i < IBS_MAX_SUPPLIES; i++) {
		if (FIELD(0x50 * i, 1) >> 4 != 5)
			continue;
		enclosure->supplies |= IBS_BIT(i);
		if (FIELD(0x50 * i + 3, 1) >> 4 == 1)
			enclosure->supplies_good |= IBS_BIT(i);
	}
}

unsigned ibs_register_port_number(const uint8_t *data)
{
	return FIELD(2, 2) & 0x3ff;
}

void ibs_register_bit_errors(const uint8_t *data,
			     const struct ibs_firmware_features *features,
			     enum ibs_speed speed,
			     struct ibs_phy_reading *reading)
{
	uint64_t *errors = reading->counters.errors;

	*reading = (struct ibs_phy_reading){
		.counters = { FIELD(0x08, 8), FIELD(0x10, 8) },
		.kinds = IBS_BIT(IBS_BER_RAW),
	};
	for (int lane = 0; lane < 8; lane++)
		errors[IBS_BER_RAW] += FIELD(0x28 + 8 * lane, 8);
	for (int lane = 0; lane < IBS_PORT_LANES; lane++)
		reading->lane_errors[lane] = FIELD(0x28 + 8 * lane, 8);

	/* Chips before HDR have one counter for what FEC leaves. */
	if (!features->recent_chip && speed < IBS_HDR) {
		errors[IBS_BER_EFFECTIVE] = FIELD(0x18, 8);
		reading->kinds |= IBS_BIT(IBS_BER_EFFECTIVE);
		return;
	}
	errors[IBS_BER_SYMBOL] = FIELD(0x18, 8);
	reading->kinds |= IBS_BIT(IBS_BER_SYMBOL);
	if (features->effective_errors) {
		errors[IBS_BER_EFFECTIVE] = FIELD(0x84, 8);
		reading->kinds |= IBS_BIT(IBS_BER_EFFECTIVE);
	}
}

void ibs_register_lanes(const uint8_t *data, struct ibs_lane_map *map)
{
	const unsigned module_lanes = 8;
	bool rx_apart = FIELD(0, 1) >> 7;

	map->count = (uint8_t)IBS_MIN(FIELD(3, 1), IBS_PORT_LANES);
	map->module = (uint8_t)FIELD(7, 1);
	for (int lane = 0; lane < map->count; lane++) {
		map->tx[lane] = FIELD(5 + 4 * lane, 1) & 0xf;
		map->rx[lane] =
			rx_apart ? FIELD(4 + 4 * lane, 1) & 0xf : map->tx[lane];
		if (map->tx[lane] >= module_lanes ||
		    map->rx[lane] >= module_lanes)
			map->count = 0;
	}
}

unsigned ibs_register_fec(const uint8_t *data)
{
	return (unsigned)FIELD(0x24, 2);
}

unsigned ibs_register_trouble(const uint8_t *data)
{
	return (unsigned)FIELD(0x0e, 2);
}

/* Only the port's own: the far end's reason is in the far end's record. */
unsigned ibs_register_down_reason(const uint8_t *data)
{
	return (unsigned)FIELD(0x0f, 1);
}
