#include "analysis/ledger/driver_counters.h"

static void add_reading(struct ibs_counter_file *entry)
{
	struct ibs_tally *tally = &entry->tally;
	uint64_t raw = entry->raw, last = tally->last_raw;

	tally->last_raw = raw;
	if (!entry->primed) {
		tally->total = raw;
		entry->primed = true;
	} else if (raw < last) {
		/* A wrap or a reset starts near zero; a sag does not. */
		entry->fell_from = last;
		entry->credited = raw < last / 2 ? raw : 0;
		tally->total += entry->credited;
	} else if (entry->fell_from && raw >= entry->fell_from) {
		/* Straight back to where it was: the low reading was false. */
		uint64_t rise = raw - entry->fell_from;

		tally->total += rise - IBS_MIN(rise, entry->credited);
		entry->fell_from = 0;
	} else {
		tally->total += raw - last;
		entry->fell_from = 0;
	}
}

void ibs_driver_counters_update(struct ibs_counter_folder *folder)
{
	for (uint32_t i = 0; i < folder->count; i++) {
		struct ibs_counter_file *entry = &folder->files[i];

		entry->sound =
			entry->present && !ibs_count_is_negative(entry->raw);
		if (entry->sound)
			add_reading(entry);
	}
}
