/* The rules on a cable of several planes: one fault gives one finding. */
#include "analysis/rules/link_context.h"

#include <stdio.h>
#include <string.h>

#include "analysis/track/link.h"

/* A sweep can fall between the planes of a cable that goes or comes. */
#define SETTLED_SWEEPS 2

/* Planes that another finding explains are in none of these. */
struct tally {
	const struct ibs_link_context *active[IBS_MAX_PLANES];
	const struct ibs_link_context *lost[IBS_MAX_PLANES];
	unsigned active_count, lost_count, unknown_count;
	const struct ibs_link_context *flapping, *inactive, *unknown, *blind;
};

static const struct ibs_end_track *track_of(const struct ibs_link_context *link)
{
	return &link->ends[0]->track;
}

static void add_plane(struct tally *tally, const struct ibs_link_context *link)
{
	if (link->ours && link->fabric->local_port_inactive)
		tally->blind = link;
	if (link->explained)
		return;
	if (!link->state || link->starting) {
		tally->unknown = link;
		tally->unknown_count++;
		return;
	}
	if (track_of(link)->flaps >
	    (tally->flapping ? track_of(tally->flapping)->flaps : 0))
		tally->flapping = link;
	if (link->state == IBS_STATE_ACTIVE)
		tally->active[tally->active_count++] = link;
	else
		tally->lost[tally->lost_count++] = link;
	if (link->state != IBS_STATE_ACTIVE && link->state != IBS_STATE_DOWN &&
	    !tally->inactive)
		tally->inactive = link;
}

/* Whether it has been in its state for long enough to mean something. */
static bool has_settled(const struct ibs_link_context *link, bool with_grace)
{
	const struct ibs_end_track *track = track_of(link);

	if (with_grace &&
	    ibs_seconds_in_state(link->ends[0], link->facts->now_ns) <
		    link->facts->options->init_grace_s)
		return false;
	return track->state_sweeps >= SETTLED_SWEEPS ||
	       (!track->state_since_ns && link->state != IBS_STATE_INIT &&
		link->state != IBS_STATE_ARMED);
}

static bool has_outage(const struct ibs_fabric *fabric, uint32_t port)
{
	IBS_FOR_ASICS (asic, fabric->planes, fabric->graph->ports[port].node)
		if (fabric->nodes[asic].track.outage)
			return true;
	return false;
}

/* Planes that were never seen. An expected topology overrules that guess. */
static unsigned count_lacking(const struct ibs_link_context *link)
{
	const struct ibs_fabric *fabric = link->fabric;
	unsigned lacking = fabric->planes->ports[link->ports[0]].lacking;

	if (!lacking || ibs_mode_rate_bps(link->expected_mode) ||
	    has_outage(fabric, link->ports[0]) ||
	    has_outage(fabric, link->ports[1]))
		return 0;
	return lacking;
}

static bool has_plane_on(const struct ibs_fabric *fabric, uint32_t port,
			 uint32_t asic)
{
	IBS_FOR_PLANES (plane, fabric->planes, port)
		if (fabric->graph->ports[plane].node == asic)
			return true;
	return false;
}

static void append(char to[IBS_MESSAGE_SIZE], struct ibs_phrase phrase)
{
	size_t used = strlen(to);

	snprintf(to + used, IBS_MESSAGE_SIZE - used, "%s%s", used ? ", " : "",
		 phrase.text);
}

/* "plane 3 is down at leaf1/U3 port 5", and so on for each. */
static void name_losses(char to[IBS_MESSAGE_SIZE], const struct tally *tally,
			unsigned lacking)
{
	const struct ibs_fabric *fabric = tally->active[0]->fabric;
	const struct ibs_planes *planes = fabric->planes;
	uint32_t port = tally->active[0]->ports[0];
	unsigned named = 0;

	for (unsigned i = 0; i < tally->lost_count; i++) {
		const struct ibs_link_context *link = tally->lost[i];
		struct ibs_subject at =
			ibs_subject_port(fabric, link->ports[0]);

		append(to,
		       ibs_phrase("plane %u is %s%s at %s",
				  planes->ports[link->ports[0]].number,
				  link->state == IBS_STATE_DOWN ? "down" :
								  "stuck in ",
				  link->state == IBS_STATE_DOWN ?
					  "" :
					  ibs_state_name(link->state),
				  ibs_phrase_place(&at.place).text));
	}
	if (!lacking)
		return;
	IBS_FOR_ASICS (asic, planes, fabric->graph->ports[port].node)
		named += !has_plane_on(fabric, port, asic);
	if (named != lacking) {
		append(to, ibs_phrase("%u plane%s no link", lacking,
				      lacking == 1 ? " has" : "s have"));
		return;
	}
	IBS_FOR_ASICS (asic, planes, fabric->graph->ports[port].node)
		if (!has_plane_on(fabric, port, asic))
			append(to, ibs_phrase("plane %u is down at %s",
					      planes->nodes[asic].number,
					      fabric->nodes[asic].name));
}

static void raise_degraded(const struct tally *tally, unsigned lacking)
{
	const struct ibs_link_context *link = tally->active[0];
	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_DEGRADED, IBS_WARNING, 0, link->cable_bps);
	char losses[IBS_MESSAGE_SIZE] = "";

	name_losses(losses, tally, lacking);
	ibs_store_supersede(link->store, IBS_LINK_DOWN, link->id);
	ibs_store_supersede(link->store, IBS_PORT_NOT_ACTIVE, link->id);
	ibs_store_raise(
		link->store, &claim,
		"The %s has %.0f Gb/s left, on %u of %u planes, as %s: %s.",
		ibs_phrase_link(&claim.whole).text, claim.value / 1e9,
		tally->active_count,
		link->fabric->planes->ports[link->ports[0]].count + lacking,
		losses,
		tally->inactive ? "read the subnet manager's log" :
				  "reseat the cable, and replace it if that "
				  "does not help");
}

static void judge_losses(const struct tally *tally)
{
	const struct ibs_link_context *link = tally->active[0];
	unsigned lacking = count_lacking(link);
	bool works = false, lost = false;

	for (unsigned i = 0; i < tally->active_count; i++) {
		/* The planes of a port that starts need not come up together.
		 */
		works |= has_settled(tally->active[i], true);
		lost |= lacking && has_settled(tally->active[i], true);
	}
	for (unsigned i = 0; i < tally->lost_count; i++)
		lost |= has_settled(tally->lost[i],
				    tally->lost[i]->state != IBS_STATE_DOWN);
	if (works && lost) {
		raise_degraded(tally, lacking);
		return;
	}
	if (tally->lost_count || tally->unknown || lacking)
		ibs_store_mark_unknown(link->store, IBS_LINK_DEGRADED,
				       link->id);
	if (tally->lost_count && !works)
		ibs_store_mark_group_unknown(link->store, IBS_GROUP_LINK_STATE,
					     link->id);
}

/* The counters are judged together, so that the worst plane is reported. */
static void judge_working(const struct tally *tally)
{
	struct ibs_link_context all = *tally->active[0];

	judge_losses(tally);
	/* The first to be raised wins, so warnings go first. */
	for (unsigned i = 0; i < tally->active_count; i++)
		ibs_link_judge_mode(tally->active[i], IBS_WARNING);
	all.end_count = 0;
	for (unsigned i = 0; i < tally->active_count; i++) {
		ibs_link_judge_mode(tally->active[i], IBS_INFO);
		for (unsigned end = 0; end < 2; end++) {
			all.ports[all.end_count] = tally->active[i]->ports[end];
			all.ends[all.end_count++] = tally->active[i]->ends[end];
		}
	}
	ibs_link_judge_counters(&all);
}

/* Tells each plane what the others carry. */
static void compare_planes(struct ibs_link_context *links, unsigned count)
{
	struct ibs_mode best = { 0 };
	double bps = 0;

	for (unsigned i = 0; i < count; i++) {
		const struct ibs_end *end = links[i].ends[0];

		if (links[i].state != IBS_STATE_ACTIVE)
			continue;
		bps += (double)end->rate_bps;
		if (end->rate_bps > ibs_mode_rate_bps(best))
			best = end->link.mode;
	}
	for (unsigned i = 0; i < count; i++) {
		links[i].cable_bps = bps;
		if (ibs_mode_rate_bps(best) >
		    ibs_mode_rate_bps(links[i].parallel_mode))
			links[i].parallel_mode = best;
	}
}

void ibs_cable_judge(struct ibs_link_context *links, unsigned count)
{
	struct tally tally = { 0 };

	compare_planes(links, count);
	for (unsigned i = 0; i < count; i++)
		add_plane(&tally, &links[i]);

	/* Unless some planes work, one of them speaks for the cable. */
	if (tally.blind)
		ibs_link_judge(tally.blind);
	else if (tally.flapping)
		ibs_link_judge(tally.flapping);
	else if (tally.active_count)
		judge_working(&tally);
	else if (tally.unknown && tally.unknown_count >= tally.lost_count)
		ibs_link_judge(tally.unknown);
	else if (tally.inactive)
		ibs_link_judge(tally.inactive);
	else
		ibs_link_judge(tally.lost_count ? tally.lost[0] : links);
}
