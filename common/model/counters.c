#include "model/counters.h"

#define NARROW_BITS(id, bits, ...) [id] = (bits),

const uint8_t ibs_narrow_bits[IBS_COUNTER_COUNT] = { IBS_COUNTERS(
	NARROW_BITS) };
