/*
 * A tree in which nearly every leaf meets every spine, drawn like a wiring
 * diagram: a column for each spine, a row for each leaf below and each core
 * above, and where they meet the number of links.
 */
#include <stdlib.h>
#include <string.h>

#include "../console.h"
#include "../names.h"
#include "pen.h"

#define SPINES 2 /* the row of the drawing that makes the columns */
#define ROW_HEIGHT 24
#define BOX_HEIGHT 20
#define CELL_HEIGHT 16
#define TEXT_HEIGHT 13
#define MOST_LETTERS 12
#define GRID_COLOUR "#ccd2d8"
#define UNMEASURED_COLOUR "#dde2e7"

struct crossbar {
	const struct ibs_drawing *drawing;
	FILE *to;
	size_t letters; /* in a line of a spine's name */
	double column_width, side_width, spine_height;
	uint32_t usual[2]; /* links in a bundle: below the spines, and above */
	double (*reached)[2]; /* by box: how far its lines have been drawn */
};

struct point {
	double x, y;
};

/* The middle of a spine, or the right edge of any other box. */
static struct point point_of(const struct crossbar *self,
			     const struct ibs_box *box)
{
	double away = self->spine_height / 2 + (box->place + 0.8) * ROW_HEIGHT;

	if (box->row == SPINES)
		return (struct point){ (box->place + 0.5) *
				       self->column_width };
	return (struct point){ 0, box->row < SPINES ? -away : away };
}

/* The end of @bundle that is a spine if @spine is set, and else the other. */
static const struct ibs_box *end_of(const struct ibs_drawing *drawing,
				    const struct ibs_bundle *bundle, bool spine)
{
	bool second = drawing->boxes[bundle->boxes[1]].row == SPINES;

	return &drawing->boxes[bundle->boxes[second == spine]];
}

static bool is_cell(const struct ibs_drawing *drawing,
		    const struct ibs_bundle *bundle)
{
	return end_of(drawing, bundle, true)->row == SPINES &&
	       end_of(drawing, bundle, false)->row != SPINES;
}

/* Only between single switches, and only if most of their bundles have it. */
static uint32_t usual_links(const struct ibs_drawing *drawing, bool above)
{
	uint32_t counts[IBS_MAX_NODE_PORTS + 1] = { 0 }, total = 0;

	for (uint32_t i = 0; i < drawing->bundle_count; i++) {
		const struct ibs_bundle *bundle = &drawing->bundles[i];
		const struct ibs_box *side = end_of(drawing, bundle, false);

		if (!is_cell(drawing, bundle) || (side->row > SPINES) != above)
			continue;
		if (side->switches * end_of(drawing, bundle, true)->switches >
		    1)
			return 0;
		counts[IBS_MIN(bundle->strand.links, IBS_MAX_NODE_PORTS)]++;
		total++;
	}
	for (uint32_t links = 1; links <= IBS_MAX_NODE_PORTS; links++)
		if (2 * counts[links] > total)
			return links;
	return 0;
}

static void measure(struct crossbar *self)
{
	const struct ibs_drawing *drawing = self->drawing;
	size_t lines = 1;

	for (uint32_t b = 0; b < drawing->box_count; b++) {
		const struct ibs_box *box = &drawing->boxes[b];
		char name[IBS_NAME_SIZE];
		size_t length = strlen(ibs_short_name(
			name, drawing->view->fabric->nodes[box->first].name));
		double width = ibs_pen_box_width(drawing, b);

		if (box->row != SPINES) {
			self->side_width = fmax(self->side_width, width);
			continue;
		}
		if (box->switches > 1 || box->outside.links ||
		    box->inside.links)
			length = IBS_MAX(length + 3, 10);
		self->letters =
			IBS_MAX(self->letters, IBS_MIN(length, MOST_LETTERS));
		/* Lines are broken early, so they are not full. */
		lines = IBS_MAX(lines,
				1 + (size_t)(width / IBS_LETTER_WIDTH / 8));
	}
	self->column_width = (double)self->letters * IBS_LETTER_WIDTH + 16;
	self->spine_height = (double)lines * TEXT_HEIGHT + 10;
	self->usual[0] = usual_links(drawing, false);
	self->usual[1] = usual_links(drawing, true);
}

static void put_box(const struct crossbar *self, uint32_t index)
{
	const struct ibs_box *box = &self->drawing->boxes[index];
	struct point at = point_of(self, box);
	bool spine = box->row == SPINES;
	double width = spine ? self->column_width - 6 : self->side_width;

	ibs_pen_box(self->to, self->drawing, index, spine ? self->letters : 0);
	fprintf(self->to,
		", fixedsize=shape, width=%.2f, height=%.2f, "
		"pos=\"%.0f,%.0f\"];\n",
		width / IBS_POINTS_PER_INCH,
		(spine ? self->spine_height : BOX_HEIGHT) / IBS_POINTS_PER_INCH,
		spine ? at.x : -width / 2, at.y);
}

static int cell_width(const struct ibs_strand *strand)
{
	if (strand->worst || strand->down)
		return 44;
	return strand->links < 100 ? 20 : 32;
}

static void put_number(const struct crossbar *self,
		       const struct ibs_strand *strand, bool few,
		       struct point at)
{
	const char *colour = self->drawing->view->report ?
				     ibs_pen_colour(strand) :
				     UNMEASURED_COLOUR;
	bool plain = few && !strand->worst && !(strand->load >= 0.1);
	bool dark = strand->worst || strand->load >= 0.5;

	fprintf(self->to,
		", lp=\"%.0f,%.0f\", label=<<table border=\"%d\" "
		"cellborder=\"0\" cellspacing=\"0\" cellpadding=\"2\" "
		"color=\"black\" bgcolor=\"%s\"><tr><td width=\"%d\">"
		"<font color=\"%s\">",
		at.x, at.y, few, plain ? "white" : colour, cell_width(strand),
		dark ? "white" : "black");
	if (strand->down)
		fprintf(self->to, "%u/", strand->links - strand->down);
	fprintf(self->to, "%u</font></td></tr></table>>];\n", strand->links);
}

/*
 * Graphviz draws lines in an order of its own, so none may pass through another
 * cell. Each goes only as far as the last cell of its row and of its column.
 */
static void put_cell(const struct crossbar *self,
		     const struct ibs_bundle *bundle)
{
	const struct ibs_box *boxes = self->drawing->boxes;
	const struct ibs_box *side = end_of(self->drawing, bundle, false);
	const struct ibs_box *spine = end_of(self->drawing, bundle, true);
	struct point at = { point_of(self, spine).x, point_of(self, side).y };
	bool above = side->row > SPINES;
	double *x = self->reached[side - boxes];
	double *y = &self->reached[spine - boxes][above];

	ibs_pen_bundle(self->to, bundle, GRID_COLOUR, 1, false);
	ibs_pen_corner(self->to, *x, at.y, at.x, *y);
	put_number(self, &bundle->strand,
		   bundle->strand.links < self->usual[above], at);
	*x = at.x + cell_width(&bundle->strand) / 2.0;
	*y = at.y + (above ? CELL_HEIGHT : -CELL_HEIGHT) / 2.0;
}

/* A link that has no cell bends over the spines, or left of the others. */
static void put_arc(const struct crossbar *self,
		    const struct ibs_bundle *bundle)
{
	const struct ibs_box *boxes = self->drawing->boxes;
	const struct ibs_strand *strand = &bundle->strand;
	struct point a = point_of(self, &boxes[bundle->boxes[0]]);
	struct point b = point_of(self, &boxes[bundle->boxes[1]]);
	double reach = 16 + 3 * sqrt(fabs(a.x - b.x) + fabs(a.y - b.y));
	struct point bend = { 0, 0 };

	if (boxes[bundle->boxes[0]].row == SPINES) {
		a.y = b.y = self->spine_height / 2;
		bend.y = reach;
	} else {
		a.x = b.x = -self->side_width;
		bend.x = -reach;
	}
	ibs_pen_bundle(self->to, bundle, ibs_pen_colour(strand), 1.5,
		       strand->down);
	fprintf(self->to, ", pos=\"%.0f,%.0f %.0f,%.0f %.0f,%.0f %.0f,%.0f\"",
		a.x, a.y, a.x + bend.x, a.y + bend.y, b.x + bend.x,
		b.y + bend.y, b.x, b.y);
	put_number(self, strand, false,
		   (struct point){ (a.x + b.x) / 2 + 0.75 * bend.x,
				   (a.y + b.y) / 2 + 0.75 * bend.y });
}

static int nearest_first(const void *a, const void *b, void *context)
{
	const struct crossbar *self = context;
	const struct ibs_bundle *bundles[] = { a, b };
	uint32_t reach[2];

	for (int i = 0; i < 2; i++)
		reach[i] = end_of(self->drawing, bundles[i], false)->place +
			   end_of(self->drawing, bundles[i], true)->place;
	if (reach[0] != reach[1])
		return reach[0] < reach[1] ? -1 : 1;
	return memcmp(bundles[0]->boxes, bundles[1]->boxes,
		      sizeof(bundles[0]->boxes));
}

void ibs_crossbar_write(const struct ibs_drawing *drawing, FILE *to)
{
	struct crossbar self = { drawing, to, .letters = 6 };
	uint32_t count = drawing->bundle_count;
	struct ibs_bundle *bundles = ibs_must_allocate(count, sizeof(*bundles));

	measure(&self);
	self.reached =
		ibs_must_allocate(drawing->box_count, sizeof(*self.reached));
	memcpy(bundles, drawing->bundles, count * sizeof(*bundles));
	qsort_r(bundles, count, sizeof(*bundles), nearest_first, &self);
	for (uint32_t b = 0; b < drawing->box_count; b++)
		put_box(&self, b);
	for (uint32_t i = 0; i < count; i++)
		if (is_cell(drawing, &bundles[i]))
			put_cell(&self, &bundles[i]);
	for (uint32_t i = 0; i < count; i++)
		if (!is_cell(drawing, &bundles[i]))
			put_arc(&self, &bundles[i]);
	free(self.reached);
	free(bundles);
}
