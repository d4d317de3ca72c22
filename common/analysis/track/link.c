#include "analysis/track/link.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/track/damage.h"

/* A flapping link that stays down for this long is simply down. */
#define SETTLED_DOWN_S 60

/* Returns whether the link was seen to go down. */
static bool track_state(const struct ibs_tracked_link *link,
			struct ibs_end *end)
{
	unsigned state = link->state;
	bool fell = end->track.last_state > IBS_STATE_DOWN &&
		    state == IBS_STATE_DOWN;

	if (state != end->track.last_state) {
		end->track.state_since_ns =
			link->first_sweep ? 0 : link->now_ns;
		end->track.state_sweeps = 0;
	}
	end->track.last_state = (uint8_t)state;
	end->track.state_sweeps =
		IBS_MIN(end->track.state_sweeps + 1, UINT8_MAX);
	end->track.was_up |= state > IBS_STATE_DOWN;
	return fell;
}

/*
 * Pulling a cable or restarting a host makes errors and discards that say
 * nothing of the link. The far end shows them a sweep later. A link whose state
 * is unknown may have been down.
 */
static bool has_bounced(const struct ibs_tracked_link *link)
{
	const uint32_t downs = IBS_BIT(IBS_LINK_DOWNS);

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_end *end = link->ends[i];

		if ((end->meter.risen & downs) ||
		    (end->track.state_since_ns && end->track.state_sweeps <= 2))
			return true;
	}
	return link->state <= IBS_STATE_DOWN;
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

static int track_history(const struct ibs_tracked_link *link, unsigned side,
			 bool fell)
{
	struct ibs_end *end = link->ends[side];
	uint32_t downs = ibs_error_rise(&end->meter, IBS_LINK_DOWNS);
	double window_s = link->options->flap_window_s;

	if (!end->track.history) {
		if (!fell && !downs &&
		    !ibs_end_shows_damage(end, link->details[side]))
			return 0;
		end->track.history = calloc(1, sizeof(*end->track.history));
		if (!end->track.history)
			return -ENOMEM;
	}
	if (fell)
		ibs_recent_add(&end->track.history->downs_seen, 1, link->now_ns,
			       window_s);
	if (downs)
		ibs_recent_add(&end->track.history->downs_counted, downs,
			       link->now_ns, window_s);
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
static uint32_t count_flaps(const struct ibs_tracked_link *link)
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
	if (downs < link->options->flap_count ||
	    (link->state == IBS_STATE_DOWN &&
	     ibs_seconds_in_state(link->ends[0], link->now_ns) >
		     SETTLED_DOWN_S))
		return 0;
	return (uint32_t)fmin(downs, UINT32_MAX);
}

int ibs_track_link(const struct ibs_tracked_link *link)
{
	struct ibs_end_track *first = &link->ends[0]->track;
	bool fell = false, counted = false, has_history = false;
	int rc = 0;

	for (unsigned i = 0; i < link->end_count && link->state; i++)
		fell |= track_state(link, link->ends[i]);
	track_bounce(link);
	for (unsigned i = 0; i < link->end_count; i++) {
		if (track_history(link, i, fell))
			rc = -ENOMEM;
		counted |= link->ends[i]->meter.risen & IBS_BIT(IBS_LINK_DOWNS);
		has_history |= link->ends[i]->track.history != NULL;
	}
	if (has_history)
		ibs_track_damage(link, fell || counted);
	first->state = (uint8_t)link->state;
	first->flaps = count_flaps(link);
	for (unsigned i = 0;
	     i < link->end_count && ibs_link_works(link->ends[0]); i++)
		ibs_count_streak(&link->ends[i]->track.stuck_sweeps,
				 link->ends[i]->meter.saturated &
					 IBS_ERROR_COUNTERS);
	return rc;
}
