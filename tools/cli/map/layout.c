/*
 * Folds and places the boxes of a map. Left to itself, dot takes minutes over
 * a large tree and makes a tangle of a torus.
 */
#include <stdlib.h>
#include <string.h>

#include "../console.h"
#include "drawing.h"

/* The limits of a readable map. */
#define MAX_SWITCHES_IN_ROW 40
#define MAX_GROUPS_IN_ROW 20
#define MAX_BUNDLES 700
#define MAX_LOOSE_SWITCHES 80
#define MAX_GRID_SWITCHES 128
/* More crossings than this are a tangle, which a crossbar of this size is not.
 */
#define MAX_CROSSINGS 250
#define MAX_CROSSBAR_COLUMNS 40
#define MAX_CROSSBAR_BOXES 170
/* Up to this many groups in a row stay apart, and one is cut into so many. */
#define FEW_GROUPS 12
#define SLICES 8
/* In columns, between the planes of a torus that are drawn side by side. */
#define PLANE_GAP 0.6

#define ROW_KEY(row, key) ((uint64_t)(key) << 4 | (row))

/* Each array is by switch. */
struct layout {
	struct ibs_drawing *drawing;
	const struct ibs_switches *switches;
	uint64_t *keys;
	uint32_t *row;
	uint32_t *pod;	    /* its first switch's rank by name */
	uint64_t *likeness; /* equal for pods of equal make-up */
	uint32_t *seen, *queue;
	uint32_t pods_in[IBS_MAX_TIERS + 1], switches_in[IBS_MAX_TIERS + 1];
};

/* With no tiers, the rows count the hops from the hosts. */
static void find_rows(struct layout *layout)
{
	struct ibs_drawing *drawing = layout->drawing;
	const struct ibs_fabric *fabric = drawing->view->fabric;
	const struct ibs_switches *switches = drawing->switches;

	for (uint32_t s = 0; s < switches->count; s++) {
		uint32_t hops =
			switches->hops[s] == IBS_NONE ? 0 : switches->hops[s];
		uint32_t row = fabric->nodes[switches->node[s]].tier;

		layout->row[s] = row ? row : IBS_MIN(hops + 1, IBS_MAX_TIERS);
		layout->switches_in[layout->row[s]]++;
		drawing->rows = IBS_MAX(drawing->rows, layout->row[s]);
	}
}

static bool is_troubled(const struct layout *layout, uint32_t s)
{
	const struct ibs_box *box =
		&layout->drawing->boxes[layout->drawing->box_of[s]];

	return box->worst || box->outside.worst;
}

/*
 * A pod is a connected part of a row and the rows below; for leaves, with their
 * spines. The top row has planes: parts connected through the row below.
 */
static void find_pod(struct layout *layout, uint32_t rank)
{
	const struct ibs_switches *switches = layout->switches;
	uint32_t start = layout->drawing->by_name[rank];
	uint32_t row = layout->row[start], high = IBS_MAX(row, 2);
	uint32_t low = row == layout->drawing->rows ? row - 1 : 1;
	uint32_t count = 1;
	uint64_t likeness = 0;
	bool troubled = false;

	layout->queue[0] = start;
	layout->seen[start] = rank + 1;
	for (uint32_t head = 0; head < count; head++) {
		uint32_t s = layout->queue[head];

		likeness += UINT64_C(1) << 7 * (layout->row[s] - 1);
		troubled |= is_troubled(layout, s);
		for (uint32_t i = switches->first[s];
		     i < switches->first[s + 1]; i++) {
			uint32_t other = switches->neighbours[i];

			if (layout->seen[other] == rank + 1 ||
			    layout->row[other] < low ||
			    layout->row[other] > high)
				continue;
			layout->seen[other] = rank + 1;
			layout->queue[count++] = other;
		}
	}
	layout->pods_in[row]++;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t s = layout->queue[i];

		if (layout->row[s] != row)
			continue;
		layout->pod[s] = rank;
		/* A pod with a finding is like no other. */
		layout->likeness[s] = troubled ? ~(uint64_t)rank : likeness;
	}
}

static void choose_keys(struct layout *layout, enum ibs_fold fold)
{
	uint32_t passed[IBS_MAX_TIERS + 1] = { 0 };

	for (uint32_t i = 0; i < layout->switches->count; i++) {
		uint32_t s = layout->drawing->by_name[i], row = layout->row[s];
		uint64_t key = layout->pod[s];

		if (fold == IBS_FOLD_NONE)
			key = s;
		else if (fold == IBS_FOLD_TIERS)
			key = 0;
		else if (layout->pods_in[row] == 1)
			key = passed[row]++ * SLICES / layout->switches_in[row];
		else if (fold == IBS_FOLD_ALIKE &&
			 layout->pods_in[row] > FEW_GROUPS)
			key = layout->likeness[s];
		layout->keys[s] = ROW_KEY(row, key);
	}
}

/* Returns whether the result is readable. */
static bool gather_rows(struct layout *layout, enum ibs_fold fold)
{
	struct ibs_drawing *drawing = layout->drawing;
	uint32_t boxes_in[IBS_MAX_TIERS + 1] = { 0 };

	choose_keys(layout, fold);
	ibs_drawing_gather(drawing, layout->keys);
	drawing->columns = 0;
	for (uint32_t i = 0; i < layout->switches->count; i++) {
		uint32_t s = drawing->by_name[i];
		struct ibs_box *box = &drawing->boxes[drawing->box_of[s]];

		box->groups += layout->pod[s] == i;
		if (box->row)
			continue;
		box->row = layout->row[s];
		box->column = layout->pod[s];
		boxes_in[box->row]++;
		drawing->columns =
			IBS_MAX(drawing->columns, boxes_in[box->row]);
	}
	return drawing->bundle_count <= MAX_BUNDLES &&
	       drawing->columns <= (fold == IBS_FOLD_NONE ?
					    MAX_SWITCHES_IN_ROW :
					    MAX_GROUPS_IN_ROW);
}

static int leftmost_first(const void *a, const void *b, void *context)
{
	const struct ibs_box *boxes = context;
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

	/* Means that differ by rounding alone are equal. */
	if (fabs(boxes[x].column - boxes[y].column) > 1e-6)
		return boxes[x].column < boxes[y].column ? -1 : 1;
	return (x > y) - (x < y);
}

/*
 * Leaves are placed pod by pod, and the others over the middle of those below.
 * In a row that is all one pod, the names decide.
 */
static void place_row(struct layout *layout, unsigned row)
{
	struct ibs_drawing *drawing = layout->drawing;
	struct ibs_box *boxes = drawing->boxes;
	uint32_t *below = layout->seen, *order = layout->queue, count = 0;

	memset(below, 0, drawing->box_count * sizeof(*below));
	for (uint32_t i = 0;
	     layout->pods_in[row] > 1 && i < 2 * drawing->bundle_count; i++) {
		uint32_t upper = drawing->bundles[i / 2].boxes[i % 2];
		uint32_t lower = drawing->bundles[i / 2].boxes[1 - i % 2];

		if (boxes[upper].row == row && boxes[lower].row < row)
			boxes[upper].column +=
				(boxes[lower].column - boxes[upper].column) /
				++below[upper];
	}
	for (uint32_t b = 0; b < drawing->box_count; b++)
		if (boxes[b].row == row)
			order[count++] = b;
	qsort_r(order, count, sizeof(*order), leftmost_first, boxes);
	for (uint32_t i = 0; i < count; i++) {
		boxes[order[i]].place = i;
		boxes[order[i]].column =
			(i + 0.5) * drawing->columns / count - 0.5;
	}
}

static bool lines_cross(const struct ibs_box *boxes, const uint32_t *a,
			const uint32_t *b)
{
	bool turned = boxes[a[0]].row != boxes[b[0]].row;
	const struct ibs_box *x = &boxes[b[turned]], *y = &boxes[b[!turned]];

	return x->row == boxes[a[0]].row && y->row == boxes[a[1]].row &&
	       (x->column - boxes[a[0]].column) *
			       (y->column - boxes[a[1]].column) <
		       0;
}

/* Its columns are the second row, which most lines must have one end in. */
static bool wants_crossbar(const struct ibs_drawing *drawing)
{
	const struct ibs_bundle *bundles = drawing->bundles;
	const struct ibs_box *boxes = drawing->boxes;
	uint32_t columns = 0, fitting = 0, crossings = 0;

	for (uint32_t b = 0; b < drawing->box_count; b++)
		columns += boxes[b].row == 2;
	if (drawing->rows > 3 || columns > MAX_CROSSBAR_COLUMNS ||
	    drawing->box_count > MAX_CROSSBAR_BOXES)
		return false;
	for (uint32_t i = 0; i < drawing->bundle_count; i++) {
		fitting += (boxes[bundles[i].boxes[0]].row == 2) !=
			   (boxes[bundles[i].boxes[1]].row == 2);
		for (uint32_t j = 0; j < i && crossings <= MAX_CROSSINGS; j++)
			crossings += lines_cross(boxes, bundles[i].boxes,
						 bundles[j].boxes);
	}
	return crossings > MAX_CROSSINGS &&
	       fitting > drawing->bundle_count * 3 / 4;
}

static void arrange_rows(struct layout *layout, enum ibs_fold fold)
{
	uint32_t count = layout->switches->count;

	find_rows(layout);
	memset(layout->pod, 0xff, count * sizeof(*layout->pod));
	for (uint32_t rank = 0; rank < count; rank++)
		if (layout->pod[layout->drawing->by_name[rank]] == IBS_NONE)
			find_pod(layout, rank);

	enum ibs_fold tried = IBS_MAX(fold, IBS_FOLD_NONE);

	while (!gather_rows(layout, tried) && fold == IBS_FOLD_AUTO &&
	       tried < IBS_FOLD_TIERS)
		tried++;
	for (unsigned row = 1; row <= layout->drawing->rows; row++)
		place_row(layout, row);
	layout->drawing->crossbar = wants_crossbar(layout->drawing);
}

/*
 * Dimensions run across and up in turn, so every link lies on a line of the
 * grid. Those that would take it past @most boxes stay inside the boxes.
 * Returns false if a switch is not part of the lattice, which was expected.
 */
static bool arrange_grid(struct layout *layout, uint32_t most)
{
	struct ibs_drawing *drawing = layout->drawing;
	const struct ibs_fabric *fabric = drawing->view->fabric;
	const struct ibs_shape *shape = &fabric->shape;
	uint32_t size[2] = { 1, 1 };

	for (uint32_t s = 0; s < layout->switches->count; s++) {
		uint64_t guid =
			fabric->graph->nodes[layout->switches->node[s]].guid;
		uint32_t n = ibs_index_get(&fabric->shape_nodes, guid);
		uint32_t at[2] = { 0, 0 };

		if (n == IBS_NONE)
			return false;
		size[0] = size[1] = 1;
		for (uint32_t i = 0, place = shape->nodes[n].place;
		     i < shape->dimension_count; i++) {
			uint32_t length = shape->dimensions[i];

			if (i >= 2 && size[0] * size[1] * length > most)
				break;
			at[i % 2] += place % length * size[i % 2];
			size[i % 2] *= length;
			place /= length;
		}
		layout->keys[s] = (uint64_t)at[1] << 32 | at[0];
	}
	ibs_drawing_gather(drawing, layout->keys);
	for (uint32_t s = 0; s < layout->switches->count; s++) {
		struct ibs_box *box = &drawing->boxes[drawing->box_of[s]];
		uint32_t column = (uint32_t)layout->keys[s];
		uint32_t plane = column / shape->dimensions[0];

		box->column = column + PLANE_GAP * plane;
		box->row = (unsigned)(layout->keys[s] >> 32) + 1;
	}
	drawing->columns = size[0];
	drawing->rows = size[1];
	drawing->grid = true;
	return true;
}

static void arrange(struct layout *layout, enum ibs_fold fold)
{
	const struct ibs_shape *shape = &layout->drawing->view->fabric->shape;
	uint32_t count = layout->switches->count;
	uint32_t most = fold == IBS_FOLD_NONE ? count :
			fold == IBS_FOLD_AUTO ? MAX_GRID_SWITCHES :
						0;

	if (shape->dimension_count && arrange_grid(layout, most))
		return;
	for (uint32_t s = 0; s < count; s++)
		layout->keys[s] = s;
	ibs_drawing_gather(layout->drawing, layout->keys);
	if (shape->tier_count || count > MAX_LOOSE_SWITCHES ||
	    fold > IBS_FOLD_NONE)
		arrange_rows(layout, fold);
}

void ibs_drawing_arrange(struct ibs_drawing *drawing, enum ibs_fold fold)
{
	size_t count = drawing->switches->count;
	uint64_t *wide = ibs_must_allocate(2 * count, sizeof(*wide));
	uint32_t *narrow = ibs_must_allocate(4 * count, sizeof(*narrow));
	struct layout layout = {
		.drawing = drawing,
		.switches = drawing->switches,
		.keys = wide,
		.likeness = wide + count,
		.row = narrow,
		.pod = narrow + count,
		.seen = narrow + 2 * count,
		.queue = narrow + 3 * count,
	};

	arrange(&layout, fold);
	free(wide);
	free(narrow);
}
