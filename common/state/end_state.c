#include "state/end_state.h"

#include <string.h>

#include "analysis/track/history.h"

#define ALL_COUNTERS (IBS_BIT(IBS_COUNTER_COUNT) - 1)

/* "7,,12:3": the total, and the last reading if that differs. */
static void save_tallies(struct ibs_state_writer *writer,
			 const struct ibs_member *member, const void *from)
{
	const struct ibs_tally *tallies = from;
	size_t count = member->size / sizeof(*tallies);

	while (!tallies[count - 1].total && !tallies[count - 1].last_raw)
		count--;
	for (size_t i = 0; i < count; i++) {
		if (i)
			ibs_state_add_char(writer, ',');
		if (tallies[i].total || tallies[i].last_raw)
			ibs_state_add_number(writer, tallies[i].total);
		if (tallies[i].last_raw == tallies[i].total)
			continue;
		ibs_state_add_char(writer, ':');
		ibs_state_add_number(writer, tallies[i].last_raw);
	}
}

/* A later release may have more counters. */
static const char *restore_tallies(struct ibs_state_reader *reader,
				   const struct ibs_member *member, void *to,
				   const char *at)
{
	struct ibs_tally *tally = to,
			 *end = tally + member->size / sizeof(*end);

	do {
		if (*at != ',')
			tally->total =
				ibs_state_take_number(reader, &at, UINT64_MAX);
		tally->last_raw =
			ibs_state_take_char(&at, ':') ?
				ibs_state_take_number(reader, &at, UINT64_MAX) :
				tally->total;
	} while (++tally < end && ibs_state_take_char(&at, ','));
	return tally == end && *at == ',' ? "" : at;
}

const struct ibs_codec ibs_tallies_codec = { save_tallies, restore_tallies };

static double window_of(const struct ibs_options *options,
			const struct ibs_member *member)
{
	return *(const double *)((const char *)options + member->detail);
}

/* "95000:2,5000:1": ages and counts, so that the window may change. */
static void save_recent(struct ibs_state_writer *writer,
			const struct ibs_member *member, const void *from)
{
	bool any = false;

	for (unsigned back = IBS_RECENT_SLOTS + 1; back--;) {
		int64_t when_ns;
		uint32_t count = ibs_recent_slot(
			from, back, window_of(writer->options, member),
			&when_ns);

		if (!count)
			continue;
		if (any)
			ibs_state_add_char(writer, ',');
		ibs_state_add_age(writer, when_ns);
		ibs_state_add_char(writer, ':');
		ibs_state_add_number(writer, count);
		any = true;
	}
}

static const char *restore_recent(struct ibs_state_reader *reader,
				  const struct ibs_member *member, void *to,
				  const char *at)
{
	double window_s = window_of(reader->options, member);

	for (bool more = *at; more; more = ibs_state_take_char(&at, ',')) {
		int64_t when_ns = ibs_state_take_age(reader, &at);

		ibs_state_take_char(&at, ':');

		uint64_t count = ibs_state_take_number(reader, &at, UINT32_MAX);

		if (reader->now_ns - when_ns < 2 * ibs_ns(window_s))
			ibs_recent_add(to, (uint32_t)count,
				       IBS_MIN(when_ns, reader->saved_ns),
				       window_s);
	}
	return at;
}

const struct ibs_codec ibs_recent_codec = { save_recent, restore_recent };

/* Not "timed": the length of a restart is known only by the wall clock. */
#define OWNER struct ibs_end
static const struct ibs_member end_members[] = {
	IBS_MEMBER("counts", ibs_tallies_codec, meter.tallies, 0),
	IBS_NUMBER("read", meter.primed),
	IBS_NUMBER("wide", meter.wide),
	IBS_TIME("traffic_age", meter.traffic_ns),
	IBS_TIME("errors_age", meter.errors_ns),
	IBS_UP_TO("best_width", track.best_mode.width, 12),
	IBS_UP_TO("best_speed", track.best_mode.speed, IBS_SPEED_COUNT - 1),
	IBS_UP_TO("last", track.last_state, IBS_STATE_ACTIVE),
	IBS_TIME("last_age", track.state_since_ns),
	IBS_NUMBER("sweeps", track.state_sweeps),
	IBS_NUMBER("stuck_sweeps", track.stuck_sweeps),
	IBS_FLAG("was_up", track.was_up),
	IBS_FLAG("bounced", track.unread_bounce),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_history
static const struct ibs_member history_members[] = {
	IBS_RECENT("rcv", damage[IBS_DAMAGE_RCV], error_window_s),
	IBS_RECENT("symbol", damage[IBS_DAMAGE_SYMBOL], error_window_s),
	IBS_RECENT("integrity", damage[IBS_DAMAGE_INTEGRITY], error_window_s),
	IBS_FLOAT("seconds", damage_s),
	IBS_RECENT("downs_counted", downs_counted, flap_window_s),
	IBS_RECENT("downs_seen", downs_seen, flap_window_s),
	IBS_RECENT("recoveries", recoveries.recent, error_window_s),
	IBS_NUMBER("recoveries_stuck", recoveries.at_limit),
	IBS_FLOAT("recoveries_seconds", recoveries.seconds),
	IBS_RECENT("overruns", overruns.recent, error_window_s),
	IBS_NUMBER("overruns_stuck", overruns.at_limit),
	IBS_FLOAT("overruns_seconds", overruns.seconds),
	IBS_RECENT("fec_blocks", fec.blocks, error_window_s),
	IBS_RECENT("fec_ms", fec.milliseconds, error_window_s),
	IBS_TIME("fec_age", fec.read_ns),
	IBS_FLAG("fec_bounced", fec.bounced),
	IBS_TIME("forgotten_age", forgotten_ns),
	IBS_FLAG("retrained_first", retrained_first),
	IBS_TIME("counted_age", last_down.counted_ns),
	IBS_TIME("seen_age", last_down.seen_ns),
	IBS_TIME("lowered_age", last_down.lowered_ns),
	IBS_TIME("excused_age", last_down.excused_ns),
	IBS_NUMBER("downs_tally", last_down.tally),
	IBS_NUMBER("downs_owed", last_down.owed),
	IBS_RECENT("restarts", restarts, flap_window_s),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_trend
const struct ibs_member ibs_trend_members[] = {
	IBS_FLOAT("count", count),
	IBS_FLOAT("seconds", seconds),
	IBS_UP_TO("periods", periods, IBS_TREND_PERIODS),
	IBS_FLOAT("rate1", rates[0]),
	IBS_FLOAT("rate2", rates[1]),
	IBS_FLOAT("rate3", rates[2]),
	IBS_FLOAT("rate4", rates[3]),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_narrow_copy
static const struct ibs_member copy_members[] = {
	IBS_NUMBER("read", primed),
	IBS_NUMBER("wide_fails", wide_fails),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_narrow_counter
static const struct ibs_member narrow_members[] = {
	IBS_NUMBER("last", last),
	IBS_SIGNED("lead", lead),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_doubt
static const struct ibs_member doubt_members[] = {
	IBS_NUMBER("value", raw),
	IBS_TIME("sound_age", sound_ns),
	{ NULL },
};
#undef OWNER

static void save_for_counter(struct ibs_state_writer *writer,
			     const char *record, unsigned counter,
			     const struct ibs_member *table, const void *owner)
{
	ibs_line_save(writer, record, table, owner);
	ibs_state_add_key(writer, "counter");
	ibs_state_add_number(writer, counter);
}

static void save_narrow(struct ibs_state_writer *writer,
			const struct ibs_narrow_copy *copy)
{
	ibs_line_save(writer, "widths", copy_members, copy);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(copy->counters); i++)
		if (copy->counters[i].last || copy->counters[i].lead)
			save_for_counter(writer, "narrow", IBS_FIRST_ERROR + i,
					 narrow_members, &copy->counters[i]);
}

static void save_trend(struct ibs_state_writer *writer, const char *record,
		       const struct ibs_trend *trend)
{
	if (trend->periods || trend->seconds > 0)
		ibs_line_save(writer, record, ibs_trend_members, trend);
}

void ibs_end_save(struct ibs_state_writer *writer, const struct ibs_end *end)
{
	const struct ibs_history *history = end->track.history;

	ibs_members_save(writer, end_members, end);
	if (end->narrow)
		save_narrow(writer, end->narrow);
	for (int i = 0; end->doubts && i < IBS_COUNTER_COUNT; i++)
		if (end->doubts[i].raw)
			save_for_counter(writer, "doubt", i, doubt_members,
					 &end->doubts[i]);
	if (!history)
		return;
	ibs_line_save(writer, "history", history_members, history);
	save_trend(writer, "error_trend", &history->errors);
	save_trend(writer, "fec_trend", &history->corrections);
}

void ibs_end_restore(struct ibs_state_reader *reader, struct ibs_end *end)
{
	ibs_members_restore(reader, end_members, end);
	end->meter.primed &= ALL_COUNTERS;
	end->meter.wide &= ALL_COUNTERS;
}

static void restore_counter(struct ibs_state_reader *reader,
			    struct ibs_end *end)
{
	uint64_t counter = ibs_state_number(reader, "counter", UINT64_MAX);

	if (counter >= IBS_COUNTER_COUNT)
		return;
	if (ibs_state_is(reader, "narrow")) {
		if (end->narrow && counter >= IBS_FIRST_ERROR)
			ibs_members_restore(
				reader, narrow_members,
				&end->narrow
					 ->counters[counter - IBS_FIRST_ERROR]);
		return;
	}
	if (!end->doubts)
		end->doubts = ibs_state_allocate(
			reader, IBS_COUNTER_COUNT * sizeof(*end->doubts));
	if (end->doubts)
		ibs_members_restore(reader, doubt_members,
				    &end->doubts[counter]);
}

static void *restore_new(struct ibs_state_reader *reader,
			 const struct ibs_member *table, size_t size)
{
	void *owner = ibs_state_allocate(reader, size);

	if (owner)
		ibs_members_restore(reader, table, owner);
	return owner;
}

void ibs_end_restore_more(struct ibs_state_reader *reader, struct ibs_end *end)
{
	struct ibs_history *history = end->track.history;

	if (ibs_state_is(reader, "widths") && !end->narrow)
		end->narrow =
			restore_new(reader, copy_members, sizeof(*end->narrow));
	else if (ibs_state_is(reader, "narrow") ||
		 ibs_state_is(reader, "doubt"))
		restore_counter(reader, end);
	else if (ibs_state_is(reader, "history") && !history)
		end->track.history =
			restore_new(reader, history_members, sizeof(*history));
	else if (ibs_state_is(reader, "error_trend") && history)
		ibs_members_restore(reader, ibs_trend_members,
				    &history->errors);
	else if (ibs_state_is(reader, "fec_trend") && history)
		ibs_members_restore(reader, ibs_trend_members,
				    &history->corrections);
}
