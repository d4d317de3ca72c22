/* The bytes of a MAD. The model uses no codec of libibmad's, so that the stock
 * tools check it rather than agree with themselves. */
#ifndef MODEL_MAD_H
#define MODEL_MAD_H

#include <rdma/ib_user_mad.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	MAD_SIZE = 256,
	MAD_HEADER_SIZE = 24,
	SMP_DATA_SIZE = 64
};

/* Offsets. */
enum {
	MAD_CLASS = 1,
	MAD_VERSION = 2,
	MAD_METHOD = 3,
	MAD_STATUS = 4,
	MAD_HOP_COUNT = 7,
	MAD_TID_HIGH = 8,
	MAD_TID_LOW = 12,
	MAD_ATTRIBUTE = 16,
	MAD_MODIFIER = 20,
	MAD_M_KEY = 24,
	MAD_DATA = 64,
	MAD_PATH = 128,
};

enum {
	CLASS_SMP = 0x01,
	CLASS_PMA = 0x04,
	CLASS_VENDOR = 0x0a,
	CLASS_CC = 0x21,
	CLASS_DR = 0x81
};
enum {
	METHOD_GET = 0x01,
	METHOD_SET = 0x02,
	METHOD_REPRESS = 0x07
};
enum {
	METHOD_RESPONSE = 0x80,
	METHOD_GET_RESPONSE = 0x81
};
enum {
	ATTR_CLASS_PORT_INFO = 0x01,
	ATTR_NODE_INFO = 0x11
};

enum {
	STATUS_BUSY = 0x01,
	STATUS_REDIRECT = 0x02,
	STATUS_BAD_VERSION = 0x04,
	STATUS_UNSUPPORTED = 0x0c,
	STATUS_BAD_FIELD = 0x1c,
	STATUS_RETURNING = 0x8000, /* directed route */
};

#define GSI_QKEY 0x80010000U
#define REDIRECT_QKEY 0x00011234U

/* What a umad device reads and writes. */
struct packet {
	struct ib_user_mad_hdr header;
	uint8_t mad[MAD_SIZE];
};

static inline uint64_t get_be(const uint8_t *at, unsigned bytes)
{
	uint64_t value = 0;

	for (unsigned i = 0; i < bytes; i++)
		value = value << 8 | at[i];
	return value;
}

static inline void put_be(uint8_t *at, unsigned bytes, uint64_t value)
{
	for (; bytes; value >>= 8)
		at[--bytes] = (uint8_t)value;
}

static inline bool is_smp_class(unsigned class)
{
	return class == CLASS_SMP || class == CLASS_DR;
}

static inline unsigned mad_attribute(const uint8_t *mad)
{
	return (unsigned)get_be(mad + MAD_ATTRIBUTE, 2);
}

#endif
