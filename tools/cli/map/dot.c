/* Writes a drawing in Graphviz's language. Distances are in points. */
#include <string.h>

#include "../format/table.h"
#include "../names.h"
#include "pen.h"

#define MAX_LABELLED_BUNDLES 16
#define CROWDED_COLUMNS 12
#define GRID_ROW_HEIGHT 125
#define PLANES_ROW_HEIGHT 200 /* room for the arcs from plane to plane */
#define HALF_BOX_HEIGHT 17.0
#define ROWS (IBS_MAX_TIERS + 1)

struct pen {
	const struct ibs_drawing *drawing;
	FILE *to;
	size_t letters; /* in a line of a name */
	double column_width, row_height;
	/* By row, unless it is a grid. */
	uint32_t bundles_above[ROWS];
	double label_heights[ROWS]; /* as shares of the way up */
};

static void put_box(const struct pen *pen, uint32_t index)
{
	const struct ibs_box *box = &pen->drawing->boxes[index];

	ibs_pen_box(pen->to, pen->drawing, index, pen->letters);
	if (box->row)
		fprintf(pen->to, ", pos=\"%.0f,%.0f\"",
			box->column * pen->column_width,
			box->row * pen->row_height);
	fputs("];\n", pen->to);
}

/* A link that would pass through other boxes bends round them. */
static void put_path(const struct pen *pen, const struct ibs_box *a,
		     const struct ibs_box *b, bool labelled)
{
	int rise = (b->row > a->row) - (b->row < a->row);
	/* From just inside a box's edge, to stay clear of those beside it. */
	double edge = pen->drawing->grid ? 0 : rise * HALF_BOX_HEIGHT;
	double x = a->column * pen->column_width;
	double y = a->row * pen->row_height + edge;
	double dx = b->column * pen->column_width - x;
	double dy = b->row * pen->row_height - edge - y;
	double across = fabs(dx) / pen->column_width;
	double up = fabs(dy) / pen->row_height;
	double bend_x = 0, bend_y = 0;

	if (up < 0.5 && across > 1.5)
		bend_y = fmin(pen->row_height, PLANES_ROW_HEIGHT) *
			 (1.25 - 1.3 / sqrt(across + 1));
	if (across < 0.01 && up > 1.5)
		bend_x = pen->column_width * (0.5 + 0.07 * sqrt(up));

	double reach = bend_x + bend_y > 0 ? 0.1 : 0.33;

	fprintf(pen->to, ", pos=\"%.0f,%.0f %.0f,%.0f %.0f,%.0f %.0f,%.0f\"", x,
		y, x + reach * dx + bend_x, y + reach * dy + bend_y,
		x + (1 - reach) * dx + bend_x, y + (1 - reach) * dy + bend_y,
		x + dx, y + dy);

	double height = pen->label_heights[IBS_MIN(a->row, b->row) % ROWS];
	double share = pen->drawing->grid || up < 0.5 ? 0.5 :
		       dy > 0			      ? height :
							1 - height;

	if (labelled)
		fprintf(pen->to, ", lp=\"%.0f,%.0f\"",
			x + share * dx + 0.75 * bend_x,
			y + share * dy + 0.75 * bend_y);
}

/* Whether few enough lines join the rows of @a and @b to give each a label. */
static bool has_room(const struct pen *pen, const struct ibs_box *a,
		     const struct ibs_box *b)
{
	const struct ibs_drawing *drawing = pen->drawing;
	uint32_t count = a->row && !drawing->grid ?
				 pen->bundles_above[IBS_MIN(a->row, b->row)] :
				 drawing->bundle_count;

	return count <= MAX_LABELLED_BUNDLES;
}

static void put_bundle(const struct pen *pen, const struct ibs_bundle *bundle)
{
	const struct ibs_drawing *drawing = pen->drawing;
	const struct ibs_strand *strand = &bundle->strand;
	const struct ibs_box *a = &drawing->boxes[bundle->boxes[0]];
	const struct ibs_box *b = &drawing->boxes[bundle->boxes[1]];
	bool few = drawing->bundle_count <= MAX_LABELLED_BUNDLES;
	bool labelled = has_room(pen, a, b) && strand->links > 1;
	double width =
		(few ? 1.2 : 0.8) + (few ? 0.5 : 0.3) * log2(strand->links);
	FILE *to = pen->to;

	ibs_pen_bundle(to, bundle, ibs_pen_colour(strand),
		       width + (strand->worst ? 1.5 : 0), strand->down);
	if (labelled) {
		fprintf(to,
			", label=<<table border=\"0\" cellpadding=\"0\" "
			"bgcolor=\"white\"><tr><td>%u",
			strand->links);
		if (strand->down)
			fprintf(to, "<br/>%u down", strand->down);
		fputs("</td></tr></table>>", to);
	}
	if (a->row)
		put_path(pen, a, b, labelled);
	fputs("];\n", to);
}

static void put_line_key(const struct ibs_drawing *drawing, FILE *to)
{
	uint32_t least = UINT32_MAX, most = 0;

	if (drawing->crossbar) {
		fputs("." IBS_LEGEND_LINE "A number is the links between the "
		      "two boxes whose lines meet there; framed, it is below "
		      "the usual",
		      to);
		return;
	}
	for (uint32_t i = 0; i < drawing->bundle_count; i++) {
		least = IBS_MIN(least, drawing->bundles[i].strand.links);
		most = IBS_MAX(most, drawing->bundles[i].strand.links);
	}
	if (least < most)
		fprintf(to, "; a line is %u to %u links, thicker for more",
			least, most);
	else if (most)
		fprintf(to, "; a line is %u link%s", most, ibs_plural(most));
}

static void put_legend(const struct ibs_drawing *drawing, FILE *to)
{
	const struct ibs_view *view = drawing->view;
	const struct ibs_fabric *fabric = view->fabric;
	char text[IBS_DIMENSIONS_TEXT_SIZE];

	ibs_pen_begin_legend(to);
	fprintf(to, "<b>%s%s%s</b>  switches: %u, HCAs: %u, links: %u",
		ibs_form_name(fabric->shape.form),
		fabric->shape.dimension_count ? " " : "",
		ibs_shape_dimensions(text, &fabric->shape),
		fabric->totals.nodes[IBS_SWITCH], fabric->totals.nodes[IBS_HCA],
		fabric->totals.links);
	fputs(IBS_LEGEND_LINE "Legend: a box holds switches and their HCAs",
	      to);
	put_line_key(drawing, to);
	fputc('.', to);
	ibs_pen_end_legend(to, view, NULL,
			   drawing->crossbar ? "1/2: one of two links is up" :
					       "dashed: a link is down");
}

/* The least distance, in columns, between the lines above @row at @height. */
static double clearance(const struct ibs_drawing *drawing, unsigned row,
			double height)
{
	double at[MAX_LABELLED_BUNDLES], least = 1;
	unsigned count = 0;

	for (uint32_t i = 0;
	     i < drawing->bundle_count && count < MAX_LABELLED_BUNDLES; i++) {
		const uint32_t *ends = drawing->bundles[i].boxes;
		bool falls = drawing->boxes[ends[0]].row != row;
		const struct ibs_box *low = &drawing->boxes[ends[falls]];
		const struct ibs_box *high = &drawing->boxes[ends[!falls]];

		if (low->row != row || high->row <= row)
			continue;
		at[count] = low->column + height * (high->column - low->column);
		for (unsigned j = 0; j < count; j++)
			least = fmin(least, fabs(at[j] - at[count]));
		count++;
	}
	return least;
}

/* Labels go where the lines are furthest apart, and not half-way up. */
static double label_height(const struct ibs_drawing *drawing, unsigned row)
{
	double best = 0.36;

	for (int percent = 44; percent >= 24; percent--)
		if (clearance(drawing, row, percent / 100.0) >
		    clearance(drawing, row, best) + 1e-6)
			best = percent / 100.0;
	return best;
}

static struct pen choose_pen(const struct ibs_drawing *drawing, FILE *to)
{
	size_t most = drawing->columns > CROWDED_COLUMNS ? 10 : 18;
	struct pen pen = { drawing, to, .letters = 9 };

	for (uint32_t b = 0; b < drawing->box_count; b++) {
		const struct ibs_box *box = &drawing->boxes[b];
		const struct ibs_fabric_node *node =
			&drawing->view->fabric->nodes[box->first];
		char name[IBS_NAME_SIZE];
		size_t length = strlen(ibs_short_name(name, node->name));

		if (box->switches > 1 || box->inside.links)
			length = IBS_MAX(length, 13);
		pen.letters = IBS_MAX(pen.letters, IBS_MIN(length, most));
	}
	for (uint32_t i = 0; !drawing->grid && i < drawing->bundle_count; i++) {
		const uint32_t *ends = drawing->bundles[i].boxes;

		pen.bundles_above[IBS_MIN(drawing->boxes[ends[0]].row,
					  drawing->boxes[ends[1]].row)]++;
	}
	for (unsigned row = 1; row < ROWS; row++)
		pen.label_heights[row] = label_height(drawing, row);
	pen.column_width = (double)pen.letters * IBS_LETTER_WIDTH +
			   (drawing->columns > CROWDED_COLUMNS ? 14 : 50);
	pen.row_height = fmax(170, drawing->columns * pen.column_width / 7);
	if (drawing->grid) {
		bool planes = drawing->columns >
			      drawing->view->fabric->shape.dimensions[0];

		pen.row_height = planes ? PLANES_ROW_HEIGHT : GRID_ROW_HEIGHT;
		pen.column_width = fmax(pen.column_width, planes ? 110 : 150);
	}
	return pen;
}

static void put_boxes_and_lines(const struct ibs_drawing *drawing, FILE *to)
{
	struct pen pen = choose_pen(drawing, to);

	for (uint32_t b = 0; b < drawing->box_count; b++)
		put_box(&pen, b);
	/* What is wrong is drawn last, on top. */
	for (unsigned worst = 0; worst < IBS_SEVERITY_COUNT; worst++)
		for (uint32_t i = 0; i < drawing->bundle_count; i++)
			if (drawing->bundles[i].strand.worst == worst)
				put_bundle(&pen, &drawing->bundles[i]);
}

void ibs_drawing_write(const struct ibs_drawing *drawing, FILE *to)
{
	ibs_pen_begin(to, drawing->rows);
	put_legend(drawing, to);
	if (drawing->crossbar)
		ibs_crossbar_write(drawing, to);
	else
		put_boxes_and_lines(drawing, to);
	fputs("}\n", to);
}
