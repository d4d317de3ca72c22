/*
 * NVIDIA's registers, read with Gets of its vendor class. Offsets count from a
 * register's first byte, and all that is used lies in its first 220.
 *
 * A Get can write: one bit of PPCNT clears its counters, and one of MTMP resets
 * the highest temperature. So a request is zeros but for its index.
 */
#ifndef IBS_MAD_REGISTERS_H
#define IBS_MAD_REGISTERS_H

#include "model/health.h"
#include "source/mad/window.h"

/* In the order in which they are asked. */
enum ibs_query {
	/* Of a device. The first two come before all others. */
	IBS_QUERY_GENERAL,
	IBS_QUERY_FEATURES,
	IBS_QUERY_LABEL,
	IBS_QUERY_TEMPERATURE,
	IBS_QUERY_FAN_LIST,
	IBS_QUERY_FAN_ALARMS,
	IBS_QUERY_FAN_SPEED, /* by tachometer */
	IBS_QUERY_SUPPLIES,
	/* By the firmware's own number for a port, its "local port". */
	IBS_QUERY_PORT_NUMBER,
	IBS_QUERY_BIT_ERRORS,
	IBS_QUERY_LANES,
	IBS_QUERY_MODULE,
	IBS_QUERY_FEC,
	IBS_QUERY_TROUBLE,
	IBS_QUERY_DOWN_REASON,
	IBS_QUERY_COUNT,
};

/* The status of a register that the firmware lacks. */
#define IBS_STATUS_NO_REGISTER 0x14

/* An HCA is asked for this local port. */
#define IBS_HCA_LOCAL_PORT 1

/* Sets the class, attribute, modifier and argument of @request. */
void ibs_query_ask(struct ibs_request *request, enum ibs_query query,
		   unsigned index,
		   const struct ibs_firmware_features *features);

ibs_encoder ibs_query_encode;

static inline enum ibs_query ibs_query_of(const struct ibs_request *request)
{
	return request->argument & 0xff;
}

static inline unsigned ibs_query_index(const struct ibs_request *request)
{
	return request->argument >> 8 & 0xff;
}

/* The local ports of a switch go up to this, with holes. */
unsigned ibs_last_local_port(const struct ibs_node *node);

/* Each takes the data of a reply, and sets only the members that it holds. */
void ibs_register_general(const uint8_t *data, struct ibs_device *device);
void ibs_register_features(const uint8_t *data,
			   struct ibs_firmware_features *features);
void ibs_register_label(const uint8_t *data, struct ibs_device *device);
void ibs_register_temperature(const uint8_t *data, struct ibs_device *device);
uint16_t ibs_register_fan_list(const uint8_t *data);
uint16_t ibs_register_slow_fans(const uint8_t *data);
uint16_t ibs_register_fan_rpm(const uint8_t *data);
void ibs_register_supplies(const uint8_t *data,
			   struct ibs_enclosure *enclosure);

unsigned ibs_register_port_number(const uint8_t *data);
void ibs_register_bit_errors(const uint8_t *data,
			     const struct ibs_firmware_features *features,
			     enum ibs_speed speed,
			     struct ibs_phy_reading *reading);
void ibs_register_lanes(const uint8_t *data, struct ibs_lane_map *map);
unsigned ibs_register_fec(const uint8_t *data);
unsigned ibs_register_trouble(const uint8_t *data);
unsigned ibs_register_down_reason(const uint8_t *data);

/*
 * In module_page.c. @lanes are those that the link uses, and @module has its
 * link_up set.
 */
void ibs_register_module(const uint8_t *data,
			 const struct ibs_firmware_features *features,
			 const struct ibs_lane_map *lanes,
			 struct ibs_module *module);

/* A register follows four bytes that number its block. */
#define IBS_REGISTER_START 4

/* The big-endian field of @size bytes at @offset of the register in @data. */
static inline uint64_t ibs_register_field(const uint8_t *data, int offset,
					  int size)
{
	uint64_t value = 0;

	for (int i = 0; i < size; i++)
		value = value << 8 | data[IBS_REGISTER_START + offset + i];
	return value;
}

/* Strings fill their field, or are padded with blanks or NULs. */
#define IBS_REGISTER_TEXT(to, data, offset)                                  \
	ibs_text_clean(to, sizeof(to),                                       \
		       (const char *)(data) + IBS_REGISTER_START + (offset), \
		       sizeof(to) - 1)

#endif
