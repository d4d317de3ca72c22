/*
 * Big-endian fields at known places. mad_get_field() takes ten times as long,
 * which shows for the fields that each port has in each sweep.
 */
#ifndef IBS_MAD_BYTES_H
#define IBS_MAD_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t ibs_get16(const uint8_t *at)
{
	return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t ibs_get32(const uint8_t *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return be32toh(value);
}

static inline uint64_t ibs_get64(const uint8_t *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return be64toh(value);
}

static inline void ibs_put16(uint8_t *at, uint16_t value)
{
	value = htobe16(value);
	memcpy(at, &value, sizeof(value));
}

static inline void ibs_put32(uint8_t *at, uint32_t value)
{
	value = htobe32(value);
	memcpy(at, &value, sizeof(value));
}

#endif
