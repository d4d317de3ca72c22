/*
 * Accounts for a counter that is read at both widths. Either register may miss
 * counts: the narrow one fills up, the wide one may be dead, and each can be
 * cleared alone. Neither invents any, so the total follows whichever is ahead,
 * and what one has shown first is not counted again when the other shows it.
 */
#ifndef IBS_LEDGER_BOTH_WIDTHS_H
#define IBS_LEDGER_BOTH_WIDTHS_H

#include "model/end.h"

struct ibs_rise {
	uint64_t count; /* since the last reading */
	bool exact;	/* if not, it is a lower bound */
	bool saturated;
};

/* Adds @counter from the reading and the narrow copy of @end to its tally. */
struct ibs_rise ibs_both_widths_update(struct ibs_end *end,
				       enum ibs_counter counter,
				       bool wide_sound);

#endif
