#include "model/counters.h"

const uint8_t ibs_narrow_bits[IBS_COUNTER_COUNT] = {
	[IBS_XMIT_DATA] = 32,
	[IBS_RCV_DATA] = 32,
	[IBS_XMIT_PACKETS] = 32,
	[IBS_RCV_PACKETS] = 32,
	[IBS_SYMBOL_ERRORS] = 16,
	[IBS_LINK_RECOVERIES] = 8,
	[IBS_LINK_DOWNS] = 8,
	[IBS_RCV_ERRORS] = 16,
	[IBS_RCV_REMOTE_ERRORS] = 16,
	[IBS_RCV_RELAY_ERRORS] = 16,
	[IBS_XMIT_DISCARDS] = 16,
	[IBS_XMIT_CONSTRAINT_ERRORS] = 8,
	[IBS_RCV_CONSTRAINT_ERRORS] = 8,
	[IBS_INTEGRITY_ERRORS] = 4,
	[IBS_BUFFER_OVERRUNS] = 4,
	[IBS_VL15_DROPPED] = 16,
	[IBS_XMIT_WAIT] = 32,
};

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
