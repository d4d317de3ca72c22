#include "model/port_details.h"

const struct ibs_attribute_def ibs_attribute_defs[IBS_ATTRIBUTE_COUNT] = {
	[IBS_ATTRIBUTE_RCV_ERRORS] = { IBS_CELL_RCV_ERRORS, 6, 16 },
	[IBS_ATTRIBUTE_DISCARDS] = { IBS_CELL_DISCARDS, 4, 16 },
	[IBS_ATTRIBUTE_VL_WAIT] = { IBS_CELL_VL_WAIT, IBS_VLS, 16 },
	[IBS_ATTRIBUTE_XMIT_SL] = { IBS_CELL_XMIT_SL, IBS_SLS, 32 },
	[IBS_ATTRIBUTE_RCV_SL] = { IBS_CELL_RCV_SL, IBS_SLS, 32 },
	[IBS_ATTRIBUTE_NOTICES] = { IBS_CELL_NOTICES, 2, 32 },
	[IBS_ATTRIBUTE_FEC_PLAIN] = { IBS_CELL_LANE_CORRECTED,
				      2 * IBS_MAX_LANES, 32 },
	[IBS_ATTRIBUTE_FEC_RS] = { IBS_CELL_RS_CORRECTED, 3, 32 },
};

/* Its bit in OptionMask, by the headers of NVIDIA's ibdiagnet. */
static unsigned option_bit(unsigned cell)
{
	if (cell < IBS_CELL_VL_WAIT)
		return 6 + cell;
	if (cell < IBS_CELL_XMIT_SL)
		return 23;
	if (cell < IBS_CELL_RCV_SL)
		return 55;
	if (cell < IBS_CELL_NOTICES)
		return 56;
	return 49 + cell - IBS_CELL_NOTICES;
}

/*
 * Only the bits of the error and discard details have been held against
 * hardware, so any other counter is believed once it is seen to count. FEC's
 * bit is not used: Quantum-2 leaves it out, though NDR always has FEC.
 */
bool ibs_details_lack(const struct ibs_details *details, unsigned cell)
{
	if (!details->option_mask || cell >= IBS_CELL_LANE_CORRECTED ||
	    details->option_mask >> option_bit(cell) & 1)
		return false;

	uint64_t total = details->tallies[cell].total;

	return cell < IBS_CELL_VL_WAIT || !total ||
	       total == (cell < IBS_CELL_XMIT_SL ? UINT16_MAX : UINT32_MAX);
}
