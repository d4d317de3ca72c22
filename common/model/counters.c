#include "model/counters.h"

#define NARROW_BITS(id, bits, ...) [id] = (bits),

const uint8_t ibs_narrow_bits[IBS_COUNTER_COUNT] = { IBS_COUNTERS(
	NARROW_BITS) };

/* On some devices, clearing a narrow data counter clears the wide one too. */
uint32_t ibs_counters_to_clear(const struct ibs_meter *meter)
{
	uint32_t narrow = meter->present & ~meter->wide & ~IBS_TRAFFIC_COUNTERS;
	uint32_t full = 0;

	for (; narrow; narrow &= narrow - 1) {
		int counter = __builtin_ctz(narrow);

		if (meter->tallies[counter].last_raw >=
		    UINT64_C(3) << (ibs_narrow_bits[counter] - 2))
			full |= IBS_BIT(counter);
	}
	return full;
}
