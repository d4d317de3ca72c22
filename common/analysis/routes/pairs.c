#include "analysis/routes/pairs.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* What becomes of one LID's packets at one switch. All zero: not yet seen. */
struct ibs_route_fate {
	uint32_t culprit; /* the switch whose entry breaks the route */
	uint32_t blamed;  /* the one that has the finding */
	uint8_t end;	  /* enum ibs_route_end */
	uint8_t out, hops;
	bool seen;
};

struct ibs_switch_note {
	uint32_t faults[2];  /* 1 + the index of route_missing and route_loop */
	uint32_t counted[2]; /* 1 + the destination that each had last */
	uint32_t broke_lid;  /* the last LID that it was a culprit for */
	uint32_t distance;
	uint32_t stacked, queued; /* places in two lists, not of this switch */
};

int ibs_route_faults_add(struct ibs_route_faults *faults,
			 const struct ibs_route_fault *fault)
{
	if (ibs_array_reserve(faults->items, faults->capacity,
			      faults->count + 1))
		return -ENOMEM;
	faults->items[faults->count++] = *fault;
	return 0;
}

int ibs_pair_check_begin(struct ibs_pair_check *check)
{
	const struct ibs_route_map *map = check->map;
	size_t count = map->switch_count + 1;

	if (ibs_array_reserve(check->fates, check->fate_capacity,
			      count << map->max_lmc) ||
	    ibs_array_reserve(check->notes, check->note_capacity, count))
		return -ENOMEM;
	memset(check->notes, 0, count * sizeof(*check->notes));
	check->next = check->faults->count = 0;
	check->measured_from = IBS_NONE;
	check->totals = (struct ibs_route_totals){
		.unchecked = ibs_map_pairs_left_out(map),
	};
	return ibs_turn_graph_begin(check->turns, map);
}

void ibs_pair_check_release(struct ibs_pair_check *check)
{
	free(check->fates);
	free(check->notes);
}

static void measure_from(struct ibs_pair_check *check, uint32_t home,
			 int64_t *steps)
{
	const struct ibs_route_map *map = check->map;
	struct ibs_switch_note *notes = check->notes;
	uint32_t count = 1;

	if (check->measured_from == home)
		return;
	check->measured_from = notes[0].queued = home;
	*steps -= map->link_count;
	for (uint32_t at = 0; at < map->switch_count; at++)
		notes[at].distance = at == home ? 0 : IBS_NONE;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t at = notes[i].queued;

		for (unsigned n = 1; n <= map->switches[at].port_count; n++) {
			uint32_t to =
				map->links[ibs_map_link_of(map, at, n)].to;

			if (to == IBS_NONE || notes[to].distance != IBS_NONE)
				continue;
			notes[to].distance = notes[at].distance + 1;
			notes[count++].queued = to;
		}
	}
}

/*
 * The loop is the end of the stack, from @first on. Its switch that is nearest
 * to the destination sends packets no nearer, so that entry is the wrong one.
 */
static uint32_t loop_culprit(const struct ibs_pair_check *check, uint32_t first,
			     uint32_t depth)
{
	const struct ibs_switch_note *notes = check->notes;
	const struct ibs_map_switch *switches = check->map->switches;
	uint32_t best = first, at;

	while ((at = notes[--depth].stacked) != first)
		if (notes[at].distance < notes[best].distance ||
		    (notes[at].distance == notes[best].distance &&
		     switches[at].guid < switches[best].guid))
			best = at;
	return best;
}

/* Gives a fate to each switch on the route from @at. */
static void follow(struct ibs_pair_check *check, struct ibs_route_fate *fates,
		   uint32_t at, const struct ibs_map_destination *to,
		   unsigned lid, int64_t *steps)
{
	const struct ibs_route_map *map = check->map;
	bool of_hosts = to->is_host && map->switches[at].hosts;
	uint32_t depth = 0;

	while (!fates[at].seen) {
		int out = ibs_map_entry(map, at, lid);

		fates[at] = (struct ibs_route_fate){
			.culprit = at,
			.end = ibs_map_step(map, at, out, to),
			.out = (uint8_t)out,
			.seen = true,
		};
		if (fates[at].end != IBS_ROUTE_GOES_ON)
			break;
		check->notes[depth++].stacked = at;
		at = map->links[ibs_map_link_of(map, at, (unsigned)out)].to;
	}

	struct ibs_route_fate last = fates[at];

	if (last.end == IBS_ROUTE_GOES_ON) {
		measure_from(check, to->home, steps);
		last.culprit = loop_culprit(check, at, depth);
		last.end = IBS_ROUTE_CIRCLES;
	}
	while (depth--) {
		uint32_t before = check->notes[depth].stacked;
		struct ibs_route_fate *fate = &fates[before];

		if (last.end == IBS_ROUTE_ARRIVES && last.hops && of_hosts)
			ibs_turn_add(check->turns,
				     ibs_map_link_of(map, before, fate->out),
				     last.out);
		fate->culprit = last.culprit;
		fate->end = last.end;
		fate->hops = (uint8_t)IBS_MIN(last.hops + 1, UINT8_MAX);
		last = *fate;
	}
}

/* How many hosts send from the switch @at to @to. */
static uint32_t senders(const struct ibs_route_map *map, uint32_t at,
			const struct ibs_map_destination *to)
{
	return to->is_host ? map->switches[at].hosts - (at == to->home) : 0;
}

/* Our requests go to a hidden node, and its replies come to us. */
static bool carries_our_mads(const struct ibs_route_map *map, uint32_t at,
			     const struct ibs_map_destination *to)
{
	return to->is_host ? to->is_own && map->switches[at].has_hidden :
			     at == map->own_switch;
}

static bool is_source(const struct ibs_route_map *map, uint32_t at,
		      const struct ibs_map_destination *to)
{
	return senders(map, at, to) || carries_our_mads(map, at, to);
}

/*
 * How many switches lack @lid, if nobody beyond its own switch reaches it. With
 * several, the manager has left the node out: that is one fault.
 */
static uint32_t count_culprits(struct ibs_pair_check *check,
			       const struct ibs_route_fate *fates,
			       const struct ibs_map_destination *to,
			       unsigned lid)
{
	uint32_t count = 0;

	for (uint32_t at = 0; at < check->map->switch_count; at++) {
		const struct ibs_route_fate *fate = &fates[at];

		if (!is_source(check->map, at, to))
			continue;
		if (fate->end == IBS_ROUTE_ARRIVES && at != to->home)
			return 1;
		if (!ibs_route_is_broken(fate->end) ||
		    fate->end == IBS_ROUTE_CIRCLES)
			continue;
		count += check->notes[fate->culprit].broke_lid != lid;
		check->notes[fate->culprit].broke_lid = lid;
	}
	return count;
}

/* Whether the fault of @fates[at] has cut this pair at an earlier LID. */
static bool is_counted(const struct ibs_pair_check *check,
		       const struct ibs_route_fate *fates, uint32_t at)
{
	for (const struct ibs_route_fate *earlier = check->fates;
	     earlier < fates; earlier += check->map->switch_count)
		if (ibs_route_is_broken(earlier[at].end) &&
		    earlier[at].blamed == fates[at].blamed &&
		    (earlier[at].end == IBS_ROUTE_CIRCLES) ==
			    (fates[at].end == IBS_ROUTE_CIRCLES))
			return true;
	return false;
}

static int blame(struct ibs_pair_check *check, struct ibs_route_fate *fates,
		 uint32_t at, unsigned lid, uint32_t culprits)
{
	const struct ibs_route_map *map = check->map;
	const struct ibs_map_destination *to = &map->destinations[check->next];
	struct ibs_route_fate *fate = &fates[at];
	bool loops = fate->end == IBS_ROUTE_CIRCLES;

	fate->blamed = !loops && culprits > 1 ? to->home : fate->culprit;

	struct ibs_switch_note *note = &check->notes[fate->blamed];

	if (!note->faults[loops]) {
		struct ibs_route_fault fault = {
			.kind = loops ? IBS_ROUTE_LOOP : IBS_ROUTE_MISSING,
			.guid = map->switches[fate->blamed].guid,
			.out = fates[fate->culprit].out,
			.example = { map->switches[at].guid,
				     map->switches[fate->culprit].guid,
				     to->guid, (uint16_t)lid, to->port,
				     fate->end },
			.culprits = loops ? 1 : culprits,
		};

		if (ibs_route_faults_add(check->faults, &fault))
			return -ENOMEM;
		note->faults[loops] = check->faults->count;
	}

	struct ibs_route_fault *fault =
		&check->faults->items[note->faults[loops] - 1];

	fault->destinations += note->counted[loops] != check->next + 1;
	note->counted[loops] = check->next + 1;
	if (!is_counted(check, fates, at))
		fault->pairs += senders(map, at, to);
	return 0;
}

static int check_lid(struct ibs_pair_check *check, unsigned lid, int64_t *steps)
{
	const struct ibs_route_map *map = check->map;
	const struct ibs_map_destination *to = &map->destinations[check->next];
	struct ibs_route_fate *fates =
		check->fates + (size_t)(lid - to->lid) * map->switch_count;
	bool broken = false;
	int rc = 0;

	memset(fates, 0, map->switch_count * sizeof(*fates));
	*steps -= map->switch_count;
	/* Hosts come first, so that each of their turns is noted. */
	for (uint32_t at = 0; at < map->switch_count; at++) {
		if (!senders(map, at, to))
			continue;
		follow(check, fates, at, to, lid, steps);
		broken |= ibs_route_is_broken(fates[at].end);
	}
	for (uint32_t at = 0;
	     (to->is_own || !to->is_host) && at < map->switch_count; at++) {
		if (!carries_our_mads(map, at, to))
			continue;
		follow(check, fates, at, to, lid, steps);
		broken |= ibs_route_is_broken(fates[at].end);
	}
	if (!broken)
		return 0;
	*steps -= 2 * (int64_t)map->switch_count;

	uint32_t culprits = count_culprits(check, fates, to, lid);

	for (uint32_t at = 0; at < map->switch_count && !rc; at++)
		if (is_source(map, at, to) &&
		    ibs_route_is_broken(fates[at].end))
			rc = blame(check, fates, at, lid, culprits);
	return rc;
}

/* With an LMC, a pair fares as the worst of its routes. */
static void count_pairs(struct ibs_pair_check *check,
			const struct ibs_map_destination *to)
{
	const struct ibs_route_map *map = check->map;
	struct ibs_route_totals *totals = &check->totals;
	size_t lids = ibs_map_end_lid(to) - to->lid;

	for (uint32_t at = 0; at < map->switch_count; at++) {
		uint32_t pairs = senders(map, at, to);
		enum ibs_route_end worst = IBS_ROUTE_ARRIVES;

		for (size_t i = 0; pairs && i < lids; i++) {
			const struct ibs_route_fate *fate =
				&check->fates[i * map->switch_count + at];

			worst = IBS_MAX(worst, fate->end);
			if (fate->end == IBS_ROUTE_ARRIVES)
				totals->max_hops = IBS_MAX(totals->max_hops,
							   fate->hops + 2U);
		}
		if (worst == IBS_ROUTE_UNREAD || worst == IBS_ROUTE_BLOCKED)
			totals->unchecked += pairs;
		else
			totals->checked += pairs;
		if (worst == IBS_ROUTE_CIRCLES)
			totals->looping += pairs;
		else if (ibs_route_is_broken(worst))
			totals->missing += pairs;
	}
}

int ibs_pair_check_run(struct ibs_pair_check *check, int64_t *steps)
{
	for (; check->next < check->map->destination_count; check->next++) {
		const struct ibs_map_destination *to =
			&check->map->destinations[check->next];

		if (*steps <= 0)
			return -EAGAIN;
		for (unsigned lid = to->lid; lid < ibs_map_end_lid(to); lid++)
			if (check_lid(check, lid, steps))
				return -ENOMEM;
		count_pairs(check, to);
	}
	return 0;
}
