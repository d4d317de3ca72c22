/*
 * A search from every switch takes quadratic time, so we first search from a
 * few landmarks. Two switches are no further apart than the way by a landmark.
 * If some such way is within the longest distance seen so far, the pair cannot
 * raise it. Switches that lie close together are grouped, and whole groups are
 * ruled out at once. Only switches that are left in doubt are searched from:
 * next to none in a damaged torus, but all in a random graph.
 */
#include "analysis/topology/diameter.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"

#define LANDMARKS IBS_SEARCHES
/* A look at a group costs about as much as following so many links. */
#define LINKS_PER_LOOK 16

static_assert(2 * IBS_MAX_DIAMETER <= UINT8_MAX, "two ways must fit in a byte");

/* A distance from each landmark. */
struct position {
	uint8_t hops[LANDMARKS];
};

/* It is followed by its two halves, unless all its switches lie alike. */
struct group {
	struct position farthest;
	uint32_t first, count; /* in order[] */
	uint32_t end;	       /* the first group that is no part of it */
};

struct finder {
	struct ibs_switch_graph *switches;
	struct position *positions; /* by switch */
	uint32_t *order;
	struct group *groups;
	uint32_t group_count;
	uint32_t starts[IBS_SEARCHES],
		start_count; /* yet to be searched from */
	unsigned longest;
};

/* Steps of the golden ratio keep time with no ring, and with no pod. */
static void place_switches(struct finder *self)
{
	uint32_t landmarks[LANDMARKS];

	for (uint32_t i = 0; i < LANDMARKS; i++)
		landmarks[i] = (uint64_t)(i * UINT32_C(0x9e3779b9)) *
				       self->switches->count >>
			       32;
	ibs_switch_graph_tabulate(self->switches, landmarks, LANDMARKS,
				  (uint8_t *)self->positions);
	for (uint32_t s = 0; s < self->switches->count; s++)
		self->order[s] = s;
}

/* Sets @group's farthest, and returns its nearest. */
static struct position span(const struct finder *self, struct group *group)
{
	const uint32_t *members = &self->order[group->first];
	struct position low = self->positions[*members], high = low;

	for (uint32_t m = 1; m < group->count; m++) {
		const uint8_t *hops = self->positions[members[m]].hops;

		for (unsigned i = 0; i < LANDMARKS; i++) {
			low.hops[i] = IBS_MIN(low.hops[i], hops[i]);
			high.hops[i] = IBS_MAX(high.hops[i], hops[i]);
		}
	}
	group->farthest = high;
	return low;
}

/*
 * Takes the landmark that tells the switches of @group apart best, puts those
 * that are nearer to it first, and returns how many: all, if none does.
 */
static uint32_t halve(struct finder *self, struct group *group)
{
	struct position low = span(self, group);
	uint32_t *members = &self->order[group->first], near = 0;
	unsigned best = 0, widest = 0;

	for (unsigned i = 0; group->count > 1 && i < LANDMARKS; i++) {
		unsigned width = group->farthest.hops[i] - low.hops[i];

		best = width > widest ? i : best;
		widest = IBS_MAX(widest, width);
	}
	for (uint32_t m = 0; m < group->count; m++) {
		uint32_t s = members[m];

		members[m] = members[near];
		members[near] = s;
		near += self->positions[s].hops[best] <=
			low.hops[best] + widest / 2;
	}
	return near;
}

/* Each level halves one of the spans, so there are at most 8 * LANDMARKS. */
static void add_group(struct finder *self, uint32_t first, uint32_t count)
{
	struct group *group = &self->groups[self->group_count++];

	group->first = first;
	group->count = count;

	uint32_t near = halve(self, group);

	if (near < count) {
		add_group(self, first, near);
		add_group(self, first + near, count - near);
	}
	group->end = self->group_count;
}

static bool is_whole(const struct finder *self, uint32_t g)
{
	return self->groups[g].end == g + 1;
}

/* No switch of @a is further than this from one of @b. */
static unsigned bound(const struct group *a, const struct group *b)
{
	uint8_t least = UINT8_MAX;

	for (unsigned i = 0; i < LANDMARKS; i++) {
		uint8_t way = a->farthest.hops[i] + b->farthest.hops[i];

		least = IBS_MIN(least, way);
	}
	return least;
}

/*
 * Whether no switch of the whole group @g is further than the longest distance
 * from another, or from one of a later group. Gives up where a search is
 * cheaper.
 */
static bool is_ruled_out(const struct finder *self, uint32_t g)
{
	const struct ibs_switch_graph *switches = self->switches;
	const struct group *own = &self->groups[g];
	uint64_t looks = (uint64_t)switches->first[switches->count] *
			 self->longest * own->count /
			 (IBS_SEARCHES * LINKS_PER_LOOK);

	for (uint32_t other = g + (own->count == 1); other < self->group_count;
	     looks--) {
		if (!looks)
			return false;
		if (bound(own, &self->groups[other]) <= self->longest)
			other = self->groups[other].end;
		else if (is_whole(self, other++))
			return false;
	}
	return true;
}

static void search(struct finder *self)
{
	unsigned reach = ibs_switch_graph_reach(self->switches, self->starts,
						self->start_count);

	self->longest = IBS_MAX(self->longest, reach);
	self->start_count = 0;
}

static void doubt(struct finder *self, const struct group *group)
{
	for (uint32_t m = 0; m < group->count; m++) {
		self->starts[self->start_count++] =
			self->order[group->first + m];
		if (self->start_count == IBS_SEARCHES)
			search(self);
	}
}

static int find(struct finder *self)
{
	place_switches(self);
	add_group(self, 0, self->switches->count);
	for (unsigned i = 0; i < LANDMARKS; i++)
		self->longest =
			IBS_MAX(self->longest, self->groups->farthest.hops[i]);
	for (uint32_t g = 0;
	     g < self->group_count && self->longest <= IBS_MAX_DIAMETER; g++)
		if (is_whole(self, g) && !is_ruled_out(self, g))
			doubt(self, &self->groups[g]);
	if (self->start_count)
		search(self);
	return self->longest <= IBS_MAX_DIAMETER ? (int)self->longest : -1;
}

int ibs_diameter_find(struct ibs_switch_graph *switches, int *diameter)
{
	size_t count = switches->count;
	struct finder self = {
		.switches = switches,
		.positions = ibs_array_create(count, sizeof(struct position)),
		.order = ibs_array_create(count, sizeof(uint32_t)),
		.groups = ibs_array_create(2 * count, sizeof(struct group)),
	};
	int rc = self.positions && self.order && self.groups ? 0 : -ENOMEM;

	*diameter = !rc && count ? find(&self) : -1;
	free(self.positions);
	free(self.order);
	free(self.groups);
	return rc;
}
