/*
 * Two steps along different axes close a square; two along one axis do not.
 * That gives the axes at one switch, their lengths, and from them a place for
 * every other switch. A ring of four closes a square too, so it shows as two
 * axes of length two, which is the same graph.
 */
#include "analysis/topology/torus.h"

#include <stdlib.h>

#include "base/array.h"

#define MAX_DEGREE (2 * IBS_MAX_DIMENSIONS)

struct axis {
	uint32_t step; /* the neighbour of switch 0 that lies along it */
	uint32_t length, stride;
};

struct torus {
	const struct ibs_switch_graph *switches;
	uint32_t degree;
	struct axis axes[IBS_MAX_DIMENSIONS];
	unsigned axis_count;
	/* The switch at each place; a place is a sum of strides. */
	uint32_t *at;
	bool *placed;
};

static const uint32_t *neighbours(const struct torus *torus, uint32_t s)
{
	return &torus->switches->neighbours[torus->switches->first[s]];
}

static bool adjacent(const struct torus *torus, uint32_t a, uint32_t b)
{
	for (uint32_t i = 0; i < torus->degree; i++)
		if (neighbours(torus, a)[i] == b)
			return true;
	return false;
}

/* The fourth corner of the square @a, @from, @b, or IBS_NONE. */
static uint32_t corner(const struct torus *torus, uint32_t from, uint32_t a,
		       uint32_t b)
{
	for (uint32_t i = 0; i < torus->degree; i++) {
		uint32_t s = neighbours(torus, a)[i];

		if (s != from && adjacent(torus, b, s))
			return s;
	}
	return IBS_NONE;
}

/* The switch straight on from @from through @via, or IBS_NONE. */
static uint32_t onward(const struct torus *torus, uint32_t from, uint32_t via)
{
	for (uint32_t i = 0; i < torus->degree; i++) {
		uint32_t s = neighbours(torus, via)[i];

		if (s != from && corner(torus, via, from, s) == IBS_NONE)
			return s;
	}
	return IBS_NONE;
}

/* Of the ring from switch 0 through @step; 0 if it does not come back. */
static uint32_t ring_length(const struct torus *torus, uint32_t step)
{
	uint32_t from = 0, via = step;

	for (uint32_t length = 2; length <= torus->switches->count; length++) {
		uint32_t next = onward(torus, from, via);

		if (next == IBS_NONE)
			return length == 2 ? 2 : 0;
		if (next == 0)
			return length;
		from = via;
		via = next;
	}
	return 0;
}

static bool find_axes(struct torus *torus)
{
	uint64_t places = 1;
	uint32_t links = 0;

	for (uint32_t i = 0; i < torus->degree; i++) {
		uint32_t step = neighbours(torus, 0)[i];

		/* Each ring is taken in one of its two directions. */
		if (onward(torus, step, 0) < step)
			continue;

		uint32_t length = ring_length(torus, step);

		if (!length || torus->axis_count == IBS_MAX_DIMENSIONS ||
		    places * length > torus->switches->count)
			return false;
		torus->axes[torus->axis_count++] =
			(struct axis){ step, length, (uint32_t)places };
		places *= length;
		links += length == 2 ? 1 : 2;
	}
	return places == torus->switches->count && links == torus->degree;
}

static uint32_t coordinate(const struct axis *axis, uint32_t place)
{
	return place / axis->stride % axis->length;
}

/* The switch for @place, from those at lower places; or IBS_NONE. */
static uint32_t propose(const struct torus *torus, uint32_t place)
{
	const struct axis *moved[2] = { NULL, NULL };
	const uint32_t *at = torus->at;

	for (unsigned i = 0; i < torus->axis_count; i++)
		if (coordinate(&torus->axes[i], place))
			moved[moved[0] != NULL] = &torus->axes[i];
	if (!moved[0])
		return 0;

	uint32_t back = place - moved[0]->stride;

	if (moved[1])
		return corner(torus, at[back - moved[1]->stride], at[back],
			      at[place - moved[1]->stride]);
	return back ? onward(torus, at[back - moved[0]->stride], at[back]) :
		      moved[0]->step;
}

static bool place_switches(struct torus *torus)
{
	for (uint32_t place = 0; place < torus->switches->count; place++) {
		uint32_t s = propose(torus, place);

		if (s == IBS_NONE || torus->placed[s])
			return false;
		torus->placed[s] = true;
		torus->at[place] = s;
	}
	return true;
}

/* The degrees are right, so with these links there can be no others. */
static bool links_fit(const struct torus *torus)
{
	for (uint32_t place = 0; place < torus->switches->count; place++) {
		for (unsigned i = 0; i < torus->axis_count; i++) {
			const struct axis *axis = &torus->axes[i];
			uint32_t next = place + axis->stride;

			if (coordinate(axis, place) == axis->length - 1)
				next -= axis->length * axis->stride;
			if (!adjacent(torus, torus->at[place], torus->at[next]))
				return false;
		}
	}
	return true;
}

/* A dimension is one axis, or two of length two that make a ring of four. */
struct dimension {
	const struct axis *axis, *twin;
	uint32_t length;
};

static int longest_first(const void *a, const void *b)
{
	const struct dimension *x = a, *y = b;

	return (x->length < y->length) - (x->length > y->length);
}

static uint32_t along(const struct dimension *dimension, uint32_t place)
{
	uint32_t low = coordinate(dimension->axis, place);
	uint32_t high =
		dimension->twin ? coordinate(dimension->twin, place) : 0;

	return high ? 3 - low : low;
}

/* The farthest switch is half way round every ring. */
static int diameter(const struct torus *torus)
{
	uint32_t hops = 0;

	for (unsigned i = 0; i < torus->axis_count; i++)
		hops += torus->axes[i].length / 2;
	return hops <= IBS_MAX_DIAMETER ? (int)hops : -1;
}

static void describe(const struct torus *torus, struct ibs_shape *shape)
{
	struct dimension dimensions[IBS_MAX_DIMENSIONS], *single = NULL;
	bool cube = torus->axis_count == torus->degree;
	unsigned count = 0;

	for (unsigned i = 0; i < torus->axis_count; i++) {
		const struct axis *axis = &torus->axes[i];

		if (axis->length == 2 && single) {
			*single = (struct dimension){ single->axis, axis, 4 };
			single = NULL;
			continue;
		}
		if (axis->length == 2 && !cube)
			single = &dimensions[count];
		dimensions[count++] =
			(struct dimension){ axis, NULL, axis->length };
	}
	qsort(dimensions, count, sizeof(*dimensions), longest_first);
	shape->form = cube ? IBS_HYPERCUBE : IBS_TORUS;
	shape->diameter = diameter(torus);
	shape->dimension_count = count;
	for (unsigned i = count; i--;) {
		shape->dimensions[i] = dimensions[i].length;
		for (uint32_t at = 0; at < torus->switches->count; at++) {
			uint32_t node = torus->switches->node[torus->at[at]];
			uint32_t *place = &shape->nodes[node].place;

			*place = *place * dimensions[i].length +
				 along(&dimensions[i], at);
		}
	}
}

int ibs_torus_find(const struct ibs_switch_graph *switches,
		   struct ibs_shape *shape)
{
	struct torus torus = { .switches = switches };

	if (switches->count < 3)
		return 0;
	torus.degree = ibs_switch_graph_degree(switches, 0);
	for (uint32_t s = 0; s < switches->count; s++)
		if (ibs_switch_graph_degree(switches, s) != torus.degree)
			return 0;
	if (torus.degree > MAX_DEGREE || !find_axes(&torus))
		return 0;

	int rc = -ENOMEM;

	torus.at = ibs_array_create(switches->count, sizeof(uint32_t));
	torus.placed = ibs_array_create(switches->count, sizeof(bool));
	if (torus.at && torus.placed)
		rc = place_switches(&torus) && links_fit(&torus);
	if (rc == 1)
		describe(&torus, shape);
	free(torus.at);
	free(torus.placed);
	return rc;
}
