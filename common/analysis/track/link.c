#include "analysis/track/link.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/track/damage.h"

/* What polling shows of a link. */
enum change {
	NO_LOSS,
	LEFT_ACTIVE,
	FELL,
};

/* A link that flaps may be caught in Init twice, and has not stayed there. */
static bool starts_over(const struct ibs_tracked_link *link)
{
	if (link->state == IBS_STATE_DOWN || link->state == IBS_STATE_ACTIVE)
		return false;
	for (unsigned i = 0; i < link->end_count; i++)
		if (link->ends[i]->meter.risen & IBS_BIT(IBS_LINK_DOWNS))
			return true;
	return false;
}

/* Between two commands. The next sweep may be the last, and has to count. */
static bool came_up_unseen(const struct ibs_tracked_link *link)
{
	return link->options->in_command && link->first_look &&
	       !link->first_sweep && link->state == IBS_STATE_ACTIVE;
}

static enum change track_state(const struct ibs_tracked_link *link,
			       struct ibs_end *end)
{
	unsigned state = link->state, before = end->track.last_state;

	if (state != end->track.last_state || starts_over(link)) {
		/* Nobody waits for a link that is down. */
		int64_t since_ns = ibs_wait_from(link->options,
						 link->first_look &&
							 state > IBS_STATE_DOWN,
						 link->now_ns);

		end->track.state_since_ns = link->first_sweep ? 0 : since_ns;
		end->track.state_sweeps = came_up_unseen(link) ? 1 : 0;
	}
	end->track.last_state = (uint8_t)state;
	end->track.state_sweeps =
		IBS_MIN(end->track.state_sweeps + 1, UINT8_MAX);
	end->track.was_up |= state > IBS_STATE_DOWN;
	if (before > IBS_STATE_DOWN && state == IBS_STATE_DOWN)
		return FELL;
	return before == IBS_STATE_ACTIVE && state < before ? LEFT_ACTIVE :
							      NO_LOSS;
}

/* After a clear, the count of downs can come back to what it was. */
static bool clear_may_hide_downs(const struct ibs_meter *meter)
{
	uint32_t cleared = ibs_meter_begun_again(meter);

	return cleared & IBS_BIT(IBS_LINK_DOWNS) ||
	       (cleared & IBS_ERROR_COUNTERS &&
		meter->tallies[IBS_LINK_DOWNS].last_raw);
}

/*
 * In a gap, a clear and then a boot can bring the count of downs back to what
 * it was. Only the host's traffic, which began again, tells of the boot.
 */
static bool gap_may_hide_boot(const struct ibs_tracked_link *link)
{
	bool began_again = false, has_downs = false;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_meter *meter = &link->ends[i]->meter;

		if (!(meter->errors_s > link->options->error_window_s))
			return false;
		began_again |=
			ibs_meter_begun_again(meter) & IBS_TRAFFIC_COUNTERS;
		has_downs |= meter->tallies[IBS_LINK_DOWNS].last_raw != 0;
	}
	return began_again && has_downs;
}

/* Whether the next reading will show if the link has been down meanwhile. */
static bool counts_downs(const struct ibs_meter *meter)
{
	return meter->primed & IBS_BIT(IBS_LINK_DOWNS) &&
	       meter->tallies[IBS_LINK_DOWNS].last_raw < UINT8_MAX;
}

/*
 * Pulling a cable or restarting a host makes errors and discards that say
 * nothing of the link. The far end shows them a sweep later.
 */
static bool has_bounced(const struct ibs_tracked_link *link)
{
	const uint32_t downs = IBS_BIT(IBS_LINK_DOWNS);

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];

		if ((end->meter.risen & downs) ||
		    clear_may_hide_downs(&end->meter) ||
		    (!link->state && !counts_downs(&end->meter)) ||
		    (end->track.state_since_ns && end->track.state_sweeps <= 2))
			return true;
	}
	return link->state == IBS_STATE_DOWN || gap_may_hide_boot(link);
}

/* An end that was not read at the time shows them in its next reading. */
static void track_bounce(const struct ibs_tracked_link *link)
{
	bool bounced = has_bounced(link);

	link->ends[0]->track.bounced = bounced;
	for (unsigned i = 0; i < link->end_count; i++) {
		struct ibs_end *end = link->ends[i];
		bool read = end->meter.present & IBS_ERROR_COUNTERS;

		link->ends[0]->track.bounced |=
			read && end->track.unread_bounce;
		end->track.unread_bounce =
			!read && (bounced || end->track.unread_bounce);
	}
}

struct ibs_history *ibs_end_history(struct ibs_end *end)
{
	if (!end->track.history)
		end->track.history = calloc(1, sizeof(*end->track.history));
	return end->track.history;
}

static void add_counted_downs(const struct ibs_tracked_link *link,
			      const struct ibs_meter *meter,
			      struct ibs_history *history)
{
	struct ibs_last_down *last = &history->last_down;
	double window_s = link->options->flap_window_s;
	uint32_t downs = ibs_error_rise(meter, IBS_LINK_DOWNS);

	/* Of a long gap, only a share falls into the window. */
	if (meter->errors_s > window_s)
		downs = (uint32_t)ceil(downs * window_s / meter->errors_s);
	downs -= IBS_MIN(downs, last->owed);
	if (meter->present & IBS_BIT(IBS_LINK_DOWNS))
		last->owed = 0;
	if (!downs)
		return;
	ibs_recent_add(&history->downs_counted, downs, link->now_ns, window_s);
	/* A host that is seldom up shows all its downs in one reading. */
	if (meter->errors_s > IBS_LONG_READING * window_s)
		ibs_recent_spread(&history->downs_counted,
				  fmin(meter->errors_s, window_s), window_s);
	last->counted_ns = link->now_ns;
	last->tally = IBS_MIN(last->tally + (uint64_t)downs, UINT8_MAX);
}

/* Until both ends are read after a restart, a fall may be late news of it. */
static bool owes_downs(const struct ibs_tracked_link *link)
{
	for (unsigned i = 0; i < link->end_count; i++)
		if (link->ends[i]->track.history &&
		    link->ends[i]->track.history->last_down.owed)
			return true;
	return false;
}

static int track_history(const struct ibs_tracked_link *link, unsigned side,
			 enum change change)
{
	struct ibs_end *end = link->ends[side];

	if (!end->track.history && !change &&
	    !(end->meter.risen & IBS_BIT(IBS_LINK_DOWNS)) &&
	    !ibs_end_shows_damage(end, link->details[side]))
		return 0;

	struct ibs_history *history = ibs_end_history(end);

	if (!history)
		return -ENOMEM;
	if (change)
		history->last_down.lowered_ns = link->now_ns;
	if (change == FELL && !owes_downs(link)) {
		ibs_recent_add(&history->downs_seen, 1, link->now_ns,
			       link->options->flap_window_s);
		history->last_down.seen_ns = link->now_ns;
	}
	add_counted_downs(link, &end->meter, history);
	return 0;
}

double ibs_seconds_in_state(const struct ibs_end *end, int64_t now_ns)
{
	int64_t since_ns = end->track.state_since_ns;

	return since_ns ? ibs_seconds(now_ns - since_ns) : INFINITY;
}

/*
 * Both LinkDowned counters and PortInfo polling count the same events: use the
 * largest count, not the sum.
 */
uint32_t ibs_link_flaps(const struct ibs_tracked_link *link, uint32_t excused)
{
	double window_s = link->options->flap_window_s, downs = 0;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_history *history =
			link->ends[i]->track.history;

		if (!history)
			continue;
		downs = fmax(downs, ibs_recent_sum(&history->downs_counted,
						   link->now_ns, window_s));
		downs = fmax(downs, ibs_recent_sum(&history->downs_seen,
						   link->now_ns, window_s));
	}
	downs -= excused;
	if (downs < link->options->flap_count ||
	    (link->state == IBS_STATE_DOWN &&
	     ibs_seconds_in_state(link->ends[0], link->now_ns) >
		     IBS_SETTLED_DOWN_S))
		return 0;
	return (uint32_t)fmin(downs, UINT32_MAX);
}

int ibs_track_link(const struct ibs_tracked_link *link)
{
	struct ibs_end_track *first = &link->ends[0]->track;
	enum change change = NO_LOSS;
	bool counted = false, has_history = false;
	int rc = 0;

	for (unsigned i = 0; i < link->end_count && link->state; i++) {
		enum change own = track_state(link, link->ends[i]);

		change = IBS_MAX(change, own);
	}
	track_bounce(link);
	for (unsigned i = 0; i < link->end_count; i++) {
		if (track_history(link, i, change))
			rc = -ENOMEM;
		counted |= link->ends[i]->meter.risen & IBS_BIT(IBS_LINK_DOWNS);
		has_history |= link->ends[i]->track.history != NULL;
	}
	if (has_history)
		ibs_track_damage(link, change == FELL || counted);
	first->state = (uint8_t)link->state;
	first->flaps = has_history ? ibs_link_flaps(link, 0) : 0;
	for (unsigned i = 0;
	     i < link->end_count && ibs_link_works(link->ends[0]); i++)
		ibs_count_streak(&link->ends[i]->track.stuck_sweeps,
				 link->ends[i]->meter.saturated &
					 IBS_ERROR_COUNTERS);
	return rc;
}
