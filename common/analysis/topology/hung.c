/*
 * Such a switch can keep a tree from being recognised. So all that might be one
 * are taken off first, and those that prove to be on a spine are put back.
 */
#include "analysis/topology/hung.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/topology/tree.h"
#include "base/array.h"

/* A second one is for redundancy. */
#define MAX_PARENTS 2

struct pruner {
	struct ibs_switch_graph *all, rest;
	uint32_t *place;	/* in the rest; IBS_NONE once it is taken off */
	uint32_t *parent;	/* of one that is */
	uint32_t *order, taken; /* in which they were */
	uint32_t *roots;	/* in the rest */
	uint8_t *tiers;		/* likewise */
};

static bool are_neighbours(const struct ibs_switch_graph *all, uint32_t a,
			   uint32_t b)
{
	for (uint32_t i = all->first[a]; i < all->first[a + 1]; i++)
		if (all->neighbours[i] == b)
			return true;
	return false;
}

/* Lists the neighbours that @s has left, and returns 0 if they are too many. */
static unsigned find_parents(const struct pruner *self, uint32_t s,
			     uint32_t parents[MAX_PARENTS])
{
	const struct ibs_switch_graph *all = self->all;
	unsigned count = 0;

	for (uint32_t i = all->first[s]; i < all->first[s + 1]; i++) {
		if (self->place[all->neighbours[i]] == IBS_NONE)
			continue;
		if (count == MAX_PARENTS)
			return 0;
		parents[count++] = all->neighbours[i];
	}
	return count;
}

/* Whether another switch joins the @parents of @s, and as many more. */
static bool is_outdone(const struct pruner *self, uint32_t s,
		       const uint32_t *parents, unsigned count)
{
	const struct ibs_switch_graph *all = self->all;

	for (uint32_t i = all->first[*parents]; i < all->first[*parents + 1];
	     i++) {
		uint32_t other = all->neighbours[i];

		if (other != s && self->place[other] != IBS_NONE &&
		    ibs_switch_graph_degree(all, other) >= 2 * count &&
		    (count == 1 || are_neighbours(all, other, parents[1])))
			return true;
	}
	return false;
}

static uint32_t count_neighbours_with_hosts(const struct ibs_switch_graph *all,
					    uint32_t s)
{
	uint32_t count = 0;

	for (uint32_t i = all->first[s]; i < all->first[s + 1]; i++)
		count += all->hosts[all->neighbours[i]] > 0;
	return count;
}

/* An idle leaf is on a spine that has others. */
static bool may_be_leaf(const struct ibs_switch_graph *all, uint32_t s)
{
	for (uint32_t i = all->first[s];
	     !all->hosts[s] && i < all->first[s + 1]; i++)
		if (count_neighbours_with_hosts(all, all->neighbours[i]) > 1)
			return true;
	return all->hosts[s];
}

/* The leaf that @s hangs on, or IBS_NONE. With no @tiers, that is a guess. */
static uint32_t hangs_on(const struct pruner *self, uint32_t s,
			 const uint8_t *tiers)
{
	uint32_t parents[MAX_PARENTS];
	unsigned count =
		self->all->hosts[s] ? find_parents(self, s, parents) : 0;

	if (!count || !is_outdone(self, s, parents, count))
		return IBS_NONE;
	for (unsigned i = 0; i < count; i++)
		if (tiers ? tiers[parents[i]] != 1 :
			    !may_be_leaf(self->all, parents[i]))
			return IBS_NONE;
	return *parents;
}

static bool is_among(const uint32_t *roots, uint32_t count, uint32_t s)
{
	for (uint32_t i = 0; i < count; i++)
		if (roots[i] == s)
			return true;
	return false;
}

/* Returns whether some were taken off, with less than half of the hosts. */
static bool prune(struct pruner *self, const uint32_t *roots,
		  uint32_t root_count)
{
	uint32_t hosts = 0, lost = 0;

	for (uint32_t first = 0; first < self->all->count; first++) {
		hosts += self->all->hosts[first];
		/* Its parent may in turn hang on another. */
		for (uint32_t s = first; self->place[s] != IBS_NONE;
		     s = self->parent[s]) {
			self->parent[s] = hangs_on(self, s, NULL);
			if (self->parent[s] == IBS_NONE ||
			    is_among(roots, root_count, s))
				break;
			self->place[s] = IBS_NONE;
			self->order[self->taken++] = s;
			lost += self->all->hosts[s];
		}
	}
	return lost && 2 * lost < hosts;
}

static void copy_rest(struct pruner *self)
{
	const struct ibs_switch_graph *all = self->all;
	struct ibs_switch_graph *rest = &self->rest;
	uint32_t used = 0;

	rest->count = 0;
	for (uint32_t s = 0; s < all->count; s++)
		if (self->place[s] != IBS_NONE)
			self->place[s] = rest->count++;
	for (uint32_t s = 0; s < all->count; s++) {
		if (self->place[s] == IBS_NONE)
			continue;
		for (uint32_t i = all->first[s]; i < all->first[s + 1]; i++)
			if (self->place[all->neighbours[i]] != IBS_NONE)
				rest->neighbours[used++] =
					self->place[all->neighbours[i]];
		rest->hosts[self->place[s]] = all->hosts[s];
		rest->first[self->place[s] + 1] = used;
	}
}

static int find_in_rest(struct pruner *self, const uint32_t *roots,
			uint32_t root_count, uint8_t *tiers)
{
	copy_rest(self);
	for (uint32_t i = 0; i < root_count; i++)
		self->roots[i] = self->place[roots[i]];

	int count = ibs_tree_find(&self->rest, self->roots, root_count,
				  self->tiers);

	for (uint32_t s = 0; count > 0 && s < self->all->count; s++)
		if (self->place[s] != IBS_NONE)
			tiers[s] = self->tiers[self->place[s]];
	for (uint32_t i = self->taken; count > 0 && i--;) {
		uint32_t s = self->order[i];
		uint8_t above = tiers[self->parent[s]];

		tiers[s] = above ? above - 1 : 0;
		if (tiers[s])
			self->place[s] = 0;
	}
	return count;
}

static int find(struct pruner *self, const uint32_t *roots, uint32_t root_count,
		uint8_t *tiers)
{
	int count = prune(self, roots, root_count) ?
			    find_in_rest(self, roots, root_count, tiers) :
			    0;

	if (!count) {
		memset(self->place, 0, self->all->count * sizeof(*self->place));
		count = ibs_tree_find(self->all, roots, root_count, tiers);
	}
	/* If the guesses were wrong, the tiers tell. */
	for (uint32_t s = 0; count > 0 && s < self->all->count; s++) {
		if (tiers[s] == 2 && hangs_on(self, s, tiers) != IBS_NONE &&
		    !is_among(roots, root_count, s)) {
			tiers[s] = 0;
			self->place[s] = IBS_NONE;
		}
	}
	return count;
}

int ibs_tree_find_with_hung(struct ibs_switch_graph *switches,
			    const uint32_t *roots, uint32_t root_count,
			    uint8_t *tiers)
{
	size_t count = switches->count;
	struct pruner self = {
		.all = switches,
		.rest = *switches, /* for the scratch */
		.place = ibs_array_create(count, sizeof(uint32_t)),
		.parent = ibs_array_create(count, sizeof(uint32_t)),
		.order = ibs_array_create(count, sizeof(uint32_t)),
		.roots = ibs_array_create(root_count, sizeof(uint32_t)),
		.tiers = ibs_array_create(count, sizeof(uint8_t)),
	};
	int rc = -ENOMEM;

	self.rest.hosts = ibs_array_create(count, sizeof(uint32_t));
	self.rest.first = ibs_array_create(count + 1, sizeof(uint32_t));
	self.rest.neighbours =
		ibs_array_create(switches->first[count], sizeof(uint32_t));
	if (self.place && self.parent && self.order && self.roots &&
	    self.tiers && self.rest.hosts && self.rest.first &&
	    self.rest.neighbours)
		rc = find(&self, roots, root_count, tiers);
	free(self.place);
	free(self.parent);
	free(self.order);
	free(self.roots);
	free(self.tiers);
	free(self.rest.hosts);
	free(self.rest.first);
	free(self.rest.neighbours);
	return rc;
}
