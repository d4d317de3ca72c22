#include "analysis/ledger/both_widths.h"

#include "analysis/ledger/ledger.h"

/* One counter of one end, in one sweep. */
struct pair {
	struct ibs_tally *tally;
	struct ibs_narrow_counter *narrow;
	uint64_t wide; /* if it is not sound, the last that was */
	bool wide_sound, narrow_full, narrow_is_newer;
	bool narrow_primed, was_failing;
};

static uint64_t beyond(uint64_t count, uint64_t part)
{
	return count - IBS_MIN(count, part);
}

static uint64_t rise_from(uint64_t last, uint64_t raw)
{
	return raw < last ? raw : raw - last;
}

/* What the two registers have counted so far, or in this sweep. */
static int64_t lead_of(const struct pair *pair, uint64_t narrow, uint64_t wide)
{
	int64_t lead = (int64_t)narrow - (int64_t)wide;

	/* The register that was read last has nothing to catch up on. */
	return pair->narrow_is_newer ? IBS_MAX(lead, 0) : lead;
}

/* What happened before the first reading is no news. */
static void begin(const struct pair *pair, bool primed)
{
	struct ibs_narrow_counter *narrow = pair->narrow;
	struct ibs_tally *tally = pair->tally;

	tally->last_raw = pair->wide_sound ? pair->wide : 0;
	tally->total = IBS_MAX(primed ? tally->total : tally->last_raw,
			       (uint64_t)narrow->raw);
	/* Beside a full register, any wide count is a sign of life. */
	narrow->lead = pair->narrow_full && tally->last_raw ?
			       0 :
			       lead_of(pair, narrow->raw, tally->last_raw);
}

/* Returns how much of the total's rise is news. */
static uint64_t follow(const struct pair *pair)
{
	struct ibs_narrow_counter *narrow = pair->narrow;
	struct ibs_tally *tally = pair->tally;
	uint64_t wide_owes = (uint64_t)IBS_MAX(narrow->lead, 0);
	uint64_t narrow_owes = (uint64_t)IBS_MAX(-narrow->lead, 0);
	uint64_t wide_rise = rise_from(tally->last_raw, pair->wide);
	/* Too small to be its debt, and the full register cannot show it. */
	bool wide_is_news = pair->narrow_full && narrow->last == narrow->raw &&
			    wide_rise < wide_owes;
	uint64_t by_wide =
		wide_is_news ? wide_rise : beyond(wide_rise, wide_owes);
	uint64_t by_narrow =
		pair->narrow_primed ?
			beyond(rise_from(narrow->last, narrow->raw),
			       narrow_owes) :
			beyond(narrow->raw, tally->total);
	uint64_t rise = IBS_MAX(by_wide, by_narrow);

	/* A wide register that moves has shown all that it ever will. */
	narrow->lead = pair->wide == tally->last_raw ?
			       (int64_t)(wide_owes + by_narrow) :
			       lead_of(pair, by_narrow, by_wide);
	tally->last_raw = pair->wide;
	tally->total += rise;
	/* One that comes back to life may bring counts of any age. */
	return pair->was_failing && !wide_is_news ? by_narrow : rise;
}

struct ibs_rise ibs_both_widths_update(struct ibs_end *end,
				       enum ibs_counter counter,
				       bool wide_sound)
{
	struct ibs_narrow_copy *copy = end->narrow;
	struct ibs_narrow_counter *narrow =
		&copy->counters[counter - IBS_FIRST_ERROR];
	struct ibs_tally *tally = &end->meter.tallies[counter];
	uint32_t bit = IBS_BIT(counter);
	uint64_t last_wide = tally->last_raw;
	struct pair pair = {
		.tally = tally,
		.narrow = narrow,
		.wide = wide_sound ? end->reading.raw[counter] : last_wide,
		.wide_sound = wide_sound,
		.narrow_full = narrow->raw ==
			       ibs_counter_limit(ibs_narrow_bits[counter]),
		.narrow_is_newer = copy->is_newer,
		.narrow_primed = copy->primed & bit,
		.was_failing = copy->wide_fails & bit,
	};
	bool continued = ibs_end_comparable(end) & bit;
	bool moved = continued && pair.wide != last_wide;
	bool owed = continued && narrow->lead > 0;
	struct ibs_rise rise = { 0 };

	if (continued)
		rise.count = follow(&pair);
	else
		begin(&pair, end->meter.primed & bit);

	/* A count between the two replies puts it behind for only a sweep. */
	bool fails = !wide_sound ||
		     (narrow->lead > 0 && !moved && (owed || !pair.wide));
	bool wide_exact = !fails && !pair.was_failing && pair.wide >= last_wide;
	bool narrow_exact = pair.narrow_primed && !pair.narrow_full &&
			    narrow->raw >= narrow->last;

	rise.exact = continued && (wide_exact || narrow_exact);
	rise.saturated = fails && pair.narrow_full;
	/* The wait becomes a rate, and the clock is that of the wide reply. */
	if (counter == IBS_XMIT_WAIT && moved && wide_exact)
		rise.count = pair.wide - last_wide;
	narrow->last = narrow->raw;
	copy->primed |= bit;
	copy->wide_fails = (copy->wide_fails & ~bit) | (fails ? bit : 0);
	return rise;
}
