/*
 * Turns readings into totals that never fall, and into rates. Port counters
 * stop at all-ones and do not wrap, so a decrease is a clear or a reboot.
 */
#ifndef IBS_LEDGER_LEDGER_H
#define IBS_LEDGER_LEDGER_H

#include "model/end.h"

static inline uint64_t ibs_counter_limit(unsigned bits)
{
	return UINT64_MAX >> (64 - bits);
}

/*
 * Adds @raw, from a counter of @bits (1 to 64), to a tally that has had a
 * reading before. Returns whether *@rise is exact; if not, it is a lower bound.
 */
static inline bool ibs_tally_update(struct ibs_tally *tally, uint64_t raw,
				    unsigned bits, uint64_t *rise)
{
	assert(bits >= 1 && bits <= 64);

	bool cleared = raw < tally->last_raw;

	*rise = cleared ? raw : raw - tally->last_raw;
	tally->total += *rise;
	tally->last_raw = raw;
	return !cleared && raw != ibs_counter_limit(bits);
}

/*
 * Adds the reading of @end, which may be empty, to its meter. @tick_bytes
 * is what the link could send in one tick of its wait counter; 0 is unknown.
 */
void ibs_ledger_update(struct ibs_end *end, unsigned tick_bytes);

/* Takes note of the @counters in @after, read just after we cleared them. */
void ibs_ledger_cleared(struct ibs_end *end, const struct ibs_reading *after,
			uint32_t counters);

#endif
