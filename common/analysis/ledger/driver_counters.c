#include "analysis/ledger/driver_counters.h"

#include "analysis/ledger/doubt.h"

/* Their units are unknown, but none counts more than a link's bits. */
static bool is_sound(struct ibs_counter_file *entry, int64_t now_ns)
{
	uint64_t raw = entry->raw, last = entry->tally.last_raw;
	/* A fall, and the way back from one, are for add_reading() to judge. */
	struct ibs_step step = {
		.last = IBS_MIN(IBS_MAX(last, entry->fell_from), raw),
		.raw = raw,
		.last_ns = entry->read_ns,
		.now_ns = now_ns,
		.possible = raw <= INT64_MAX,
		.most_per_s = IBS_FASTEST_LINK_BPS,
		.slack_s = IBS_ERROR_SLACK_S,
	};

	entry->read_ns = now_ns;
	if (!entry->primed || entry->role != IBS_ROLE_COUNTER) {
		entry->doubt.raw = 0;
		return step.possible;
	}

	enum ibs_credence credence = ibs_doubt_update(&entry->doubt, &step);

	if (credence == IBS_NEW_ORIGIN) {
		entry->tally.last_raw = raw;
		entry->fell_from = 0;
	}
	return credence == IBS_SOUND;
}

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
			entry->present && is_sound(entry, folder->read_ns);
		if (entry->sound)
			add_reading(entry);
	}
}
