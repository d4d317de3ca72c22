/*
 * Counting up from the switches that have hosts goes wrong in real trees: an
 * idle leaf looks like a core, and a core with a management host like a leaf.
 * So the count up, from well-filled leaves only, serves just to find the top
 * tier, and the tiers are then counted down from there.
 */
#include "analysis/topology/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/shape.h"

/* The share of leaf pairs that must meet at or below the top tier. */
#define MEETING_SHARE 0.75
/* A leaf is well filled with a quarter of the hosts of a typical one. */
#define FILL_DIVISOR 4
/* Three tiers and more are not inferred from hosts on fewer switches. */
#define SWITCHES_PER_LEAF 10
/* No two switches of a torus or a hypercube share more neighbours. */
#define LATTICE_SHARES 2

struct tree {
	struct ibs_switch_graph *switches;
	uint32_t count;
	uint32_t *leaves, leaf_count; /* the well-filled ones */
	uint32_t *height;	      /* hops from those */
	uint32_t *depth;	      /* hops from the top tier */
	uint32_t *group;	      /* a union-find forest */
};

static uint32_t degree(const struct tree *tree, uint32_t s)
{
	return ibs_switch_graph_degree(tree->switches, s);
}

static uint32_t neighbour(const struct tree *tree, uint32_t s, uint32_t i)
{
	return tree->switches->neighbours[tree->switches->first[s] + i];
}

static void forget(const struct tree *tree, uint32_t *hops)
{
	memset(hops, 0xff, tree->count * sizeof(*hops));
}

/*
 * Links of a tree join odd tiers to even ones, and over two thirds of the
 * hosts are on the leaves' side. Returns that side as a parity of depth[], or
 * -1.
 */
static int find_leaf_side(struct tree *tree)
{
	uint32_t hosts[2] = { 0 }, switches[2] = { 0 };

	forget(tree, tree->depth);
	tree->depth[0] = 0;
	if (ibs_switch_graph_measure(tree->switches, tree->depth) == IBS_NONE)
		return -1;
	for (uint32_t s = 0; s < tree->count; s++) {
		for (uint32_t i = 0; i < degree(tree, s); i++)
			if (tree->depth[neighbour(tree, s, i)] ==
			    tree->depth[s])
				return -1;
		hosts[tree->depth[s] & 1] += tree->switches->hosts[s];
		switches[tree->depth[s] & 1]++;
	}

	int side = hosts[1] > hosts[0];

	return hosts[side] > 2 * hosts[!side] && switches[side] > 1 ? side : -1;
}

/* The typical leaf is the one that the median host is on. */
static void choose_leaves(struct tree *tree, uint32_t side)
{
	const uint32_t *hosts = tree->switches->hosts;
	uint32_t on_leaves_with[IBS_MAX_NODE_PORTS + 1] = { 0 };
	uint32_t total = 0, typical = 0;

	for (uint32_t s = 0; s < tree->count; s++) {
		if ((tree->depth[s] & 1) == side) {
			on_leaves_with[hosts[s]] += hosts[s];
			total += hosts[s];
		}
	}
	for (uint32_t below = 0; 2 * below < total;)
		below += on_leaves_with[++typical];

	forget(tree, tree->height);
	for (uint32_t s = 0; s < tree->count; s++) {
		if ((tree->depth[s] & 1) == side &&
		    hosts[s] * FILL_DIVISOR >= typical) {
			tree->leaves[tree->leaf_count++] = s;
			tree->height[s] = 0;
		}
	}
}

/* Whether a switch shares more neighbours with @s than a lattice allows. */
static bool has_sibling(const struct tree *tree, uint32_t s, uint32_t *shared)
{
	bool found = false;

	/* The second pass leaves @shared all zero again. */
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t i = 0; i < degree(tree, s); i++) {
			uint32_t via = neighbour(tree, s, i);

			for (uint32_t j = 0; j < degree(tree, via); j++) {
				uint32_t other = neighbour(tree, via, j);

				shared[other] = pass ? 0 : shared[other] + 1;
				found |= other != s &&
					 shared[other] > LATTICE_SHARES;
			}
		}
	}
	return found;
}

/*
 * A small, damaged lattice with some idle switches can pass every other test.
 * But the leaves of a tree, if they have many spines, have the same ones.
 */
static bool is_meshed(struct tree *tree)
{
	uint32_t spread = 0;

	for (uint32_t i = 0; i < tree->leaf_count; i++)
		spread += degree(tree, tree->leaves[i]) > LATTICE_SHARES;
	if (2 * spread < tree->leaf_count)
		return false;
	memset(tree->group, 0, tree->count * sizeof(*tree->group));
	for (uint32_t s = 0; s < tree->count; s++)
		if (has_sibling(tree, s, tree->group))
			return false;
	return true;
}

static uint32_t group_of(struct tree *tree, uint32_t s)
{
	while (tree->group[s] != s)
		s = tree->group[s] = tree->group[tree->group[s]];
	return s;
}

/* Groups the switches that are linked below @height; returns the number. */
static uint32_t group_below(struct tree *tree, uint32_t height)
{
	uint32_t groups = 0;

	for (uint32_t s = 0; s < tree->count; s++)
		tree->group[s] = s;
	for (uint32_t s = 0; s < tree->count; s++) {
		if (tree->height[s] >= height)
			continue;
		groups++;
		for (uint32_t i = 0; i < degree(tree, s); i++) {
			uint32_t other = neighbour(tree, s, i);

			if (other > s || tree->height[other] >= height ||
			    group_of(tree, other) == group_of(tree, s))
				continue;
			tree->group[group_of(tree, other)] = group_of(tree, s);
			groups--;
		}
	}
	return groups;
}

/* A quick proof that all leaves meet: the first switch at @top has them all. */
static bool has_common_root(struct tree *tree, uint32_t top)
{
	uint32_t root = 0;

	while (tree->height[root] != top)
		if (++root == tree->count)
			return false;
	forget(tree, tree->depth);
	tree->depth[root] = 0;
	ibs_switch_graph_measure(tree->switches, tree->depth);
	for (uint32_t i = 0; i < tree->leaf_count; i++)
		if (tree->depth[tree->leaves[i]] > top)
			return false;
	return true;
}

static bool most_leaves_meet(struct tree *tree, uint32_t top)
{
	return has_common_root(tree, top) ||
	       ibs_switch_graph_share_within(tree->switches, tree->leaves,
					     tree->leaf_count,
					     2 * top) >= MEETING_SHARE;
}

/*
 * The lowest height that joins all leaves, lets most pairs of them meet, and
 * has room beneath it for the idle switches out to @farthest. 0 if none does.
 */
static uint32_t find_top(struct tree *tree, uint32_t farthest)
{
	for (uint32_t top = IBS_MAX(1, (farthest + 1) / 2);
	     top <= farthest && top < IBS_MAX_TIERS; top++)
		if (group_below(tree, top + 1) == 1 &&
		    most_leaves_meet(tree, top))
			return top;
	return 0;
}

/* From the best evidence that a switch is of the top tier to the weakest. */
enum evidence {
	JOINS_GROUPS,
	LEADS_FURTHER,
	HAS_NO_HOSTS,
	NO_EVIDENCE,
};

static enum evidence weigh(struct tree *tree, uint32_t s)
{
	enum evidence evidence =
		tree->switches->hosts[s] ? NO_EVIDENCE : HAS_NO_HOSTS;
	uint32_t group = IBS_NONE;

	for (uint32_t i = 0; i < degree(tree, s); i++) {
		uint32_t other = neighbour(tree, s, i);

		if (tree->height[other] > tree->height[s])
			evidence = LEADS_FURTHER;
		else if (group == IBS_NONE)
			group = group_of(tree, other);
		else if (group != group_of(tree, other))
			return JOINS_GROUPS;
	}
	return evidence;
}

/* Of the switches at height @top, the others are idle ones from below. */
static void mark_roots(struct tree *tree, uint32_t top)
{
	enum evidence best = NO_EVIDENCE;

	group_below(tree, top);
	for (uint32_t s = 0; s < tree->count; s++) {
		enum evidence evidence =
			tree->height[s] == top ? weigh(tree, s) : NO_EVIDENCE;

		best = IBS_MIN(best, evidence);
	}
	forget(tree, tree->depth);
	for (uint32_t s = 0; s < tree->count; s++)
		if (tree->height[s] == top && weigh(tree, s) == best)
			tree->depth[s] = 0;
}

/* What lies beyond the leaves is an upper switch that has lost its uplinks. */
static uint8_t tier_at(uint32_t depth, uint32_t top)
{
	return (uint8_t)(1 + (depth <= top ? top - depth :
					     IBS_MIN(depth - top, top)));
}

static int infer_tiers(struct tree *tree, uint8_t *tiers)
{
	int side = find_leaf_side(tree);

	if (side < 0)
		return 0;
	choose_leaves(tree, (uint32_t)side);

	uint32_t top = find_top(
		tree, ibs_switch_graph_measure(tree->switches, tree->height));

	if (!top || is_meshed(tree) ||
	    (top > 1 && tree->leaf_count * SWITCHES_PER_LEAF < tree->count))
		return 0;
	mark_roots(tree, top);
	ibs_switch_graph_measure(tree->switches, tree->depth);
	for (uint32_t s = 0; s < tree->count; s++)
		tiers[s] = tree->height[s] < 2 ?
				   (uint8_t)(tree->height[s] + 1) :
				   tier_at(tree->depth[s], top);
	return (int)top + 1;
}

/* The leaves are at the depth that has the most hosts. */
static int count_down(struct tree *tree, const uint32_t *roots,
		      uint32_t root_count, uint8_t *tiers)
{
	uint32_t hosts[IBS_MAX_TIERS] = { 0 };

	forget(tree, tree->depth);
	for (uint32_t i = 0; i < root_count; i++)
		tree->depth[roots[i]] = 0;

	uint32_t deepest =
		ibs_switch_graph_measure(tree->switches, tree->depth);

	if (deepest == 0 || deepest == IBS_NONE)
		return 0;
	for (uint32_t s = 0; s < tree->count; s++)
		if (tree->depth[s] < IBS_MAX_TIERS)
			hosts[tree->depth[s]] += tree->switches->hosts[s];

	uint32_t top = IBS_MIN(deepest, IBS_MAX_TIERS - 1);

	for (uint32_t depth = top; depth > 0; depth--)
		if (hosts[depth] > hosts[top])
			top = depth;
	for (uint32_t s = 0; s < tree->count; s++)
		tiers[s] = tier_at(tree->depth[s], top);
	return (int)top + 1;
}

int ibs_tree_find(struct ibs_switch_graph *switches, const uint32_t *roots,
		  uint32_t root_count, uint8_t *tiers)
{
	size_t count = switches->count;

	if (count < 2)
		return 0;

	uint32_t *space = ibs_array_create(4 * count, sizeof(*space));

	if (!space)
		return -ENOMEM;

	struct tree tree = {
		.switches = switches,
		.count = switches->count,
		.leaves = space,
		.height = space + count,
		.depth = space + 2 * count,
		.group = space + 3 * count,
	};
	int rc = root_count ? count_down(&tree, roots, root_count, tiers) :
			      infer_tiers(&tree, tiers);

	free(space);
	return rc;
}
