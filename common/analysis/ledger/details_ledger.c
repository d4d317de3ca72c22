#include "analysis/ledger/details_ledger.h"

#include <math.h>

#include "analysis/ledger/ledger.h"
#include "model/port_details.h"

/* How much FEC's cells rose; NAN where that is unknown. */
struct fec_rise {
	double corrections, lost_blocks;
};

static struct fec_rise add_attribute(struct ibs_details *details,
				     enum ibs_detail_attribute which)
{
	const struct ibs_attribute_def *def = &ibs_attribute_defs[which];
	bool primed = details->primed & IBS_BIT(which);
	struct fec_rise fec = { primed ? 0 : NAN, primed ? 0 : NAN };

	for (unsigned i = 0; i < def->cell_count; i++) {
		unsigned cell = def->first_cell + i;
		uint64_t rise;
		bool exact =
			ibs_tally_update(&details->tallies[cell],
					 details->raw[cell], def->bits, &rise);

		details->saturated +=
			details->raw[cell] == ibs_counter_limit(def->bits) &&
			!ibs_details_lack(details, cell);
		if (cell == IBS_CELL_RS_SYMBOLS ||
		    (cell >= IBS_CELL_LANE_CORRECTED &&
		     cell < IBS_CELL_LANE_UNCORRECTED))
			fec.corrections += exact ? (double)rise : NAN;
		else if (cell >= IBS_CELL_LANE_UNCORRECTED &&
			 cell != IBS_CELL_RS_CORRECTED)
			fec.lost_blocks += exact ? (double)rise : NAN;
	}
	details->primed |= IBS_BIT(which);
	return fec;
}

static void add_details(struct ibs_details *details, int64_t rate_bps)
{
	details->present = details->read;
	details->read = details->saturated = 0;
	details->corrections = details->lost_blocks = NAN;
	details->fec_seconds = details->pre_fec_ber = NAN;
	for (uint32_t left = details->present; left; left &= left - 1) {
		enum ibs_detail_attribute which = __builtin_ctz(left);
		struct fec_rise fec = add_attribute(details, which);

		if (which < IBS_ATTRIBUTE_FEC_PLAIN)
			continue;
		/* The last reading of the other layout is now out of date. */
		details->primed &= ~IBS_BIT(IBS_ATTRIBUTE_FEC_PLAIN +
					    IBS_ATTRIBUTE_FEC_RS - which);
		details->corrections = fec.corrections;
		details->lost_blocks = fec.lost_blocks;
		details->fec_seconds =
			ibs_seconds(details->fec_ns - details->last_fec_ns);
		details->last_fec_ns = details->fec_ns;
		if (rate_bps &&
		    fec.corrections / details->fec_seconds <= (double)rate_bps)
			details->pre_fec_ber = fec.corrections /
					       details->fec_seconds /
					       (double)rate_bps;
	}
}

void ibs_details_ledger_update(struct ibs_fabric *fabric)
{
	const struct ibs_side_table *table =
		ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE);

	for (uint32_t i = 0; table && i < table->port_count; i++) {
		struct ibs_details *details = ibs_side_port(table, i);

		if (details && fabric->ports[i])
			add_details(details, fabric->ports[i]->end.rate_bps);
	}
}
