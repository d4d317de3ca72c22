/* Writes a drawing in Graphviz's language. Distances are in points. */
#include <string.h>

#include "../format/table.h"
#include "drawing.h"

#define MAX_LABELLED_BUNDLES 16
#define MAX_LISTED_FINDINGS 10
#define CROWDED_COLUMNS 12
#define LETTER_WIDTH 7.5
#define GRID_ROW_HEIGHT 125
#define PLANES_ROW_HEIGHT 200 /* room for the arcs from plane to plane */
#define HALF_BOX_HEIGHT 17.0

static const struct {
	double from;
	const char *colour, *words;
} loads[] = {
	{ 0, "#a8b0b8", "under 10%" },
	{ 0.1, "#74b3e0", "from 10%" },
	{ 0.5, "#2b7bc4", "from 50%" },
	{ 0.9, "#3f1d8f", "from 90%" },
};

static const char *const lines[IBS_SEVERITY_COUNT] = { "#4a5560", "#e08a00",
						       "#d11f1f" };
static const char *const fills[IBS_SEVERITY_COUNT] = { "#f2f5f8", "#ffe3ad",
						       "#ffc4c4" };

struct pen {
	const struct ibs_drawing *drawing;
	FILE *to;
	size_t letters; /* in a line of a name */
	double column_width, row_height;
	uint32_t bundles_above[IBS_MAX_TIERS + 1]; /* by row, unless a grid */
};

/* Safe in a quoted string and in an HTML label, where \N is still a macro. */
static void put_text(FILE *to, const char *text, size_t length)
{
	for (size_t i = 0; i < length && text[i]; i++) {
		if (strchr("&<>\"'[]", text[i]))
			fprintf(to, "&#%d;", text[i]);
		else if (text[i] == '\\')
			fputs("\\\\", to);
		else
			fputc(text[i], to);
	}
}

/* Of "MF0;leaf7:MQM8700/U1", a managed switch's own form, only "leaf7". */
static const char *short_name(const char *name, size_t *length)
{
	const char *model = strrchr(name, ':');

	*length = strlen(name);
	if (strncmp(name, "MF0;", 4) != 0 || !model || model <= name + 4 ||
	    strchr(model, '/') != strrchr(model, '/'))
		return name;
	*length = (size_t)(model - name) - 4;
	return name + 4;
}

/* Breaks after punctuation if it can, and else between characters. */
static void put_name(const struct pen *pen, uint32_t node)
{
	size_t left;
	const char *at =
		short_name(pen->drawing->view->fabric->nodes[node].name, &left);

	while (left > pen->letters) {
		size_t take = pen->letters;

		while (take > pen->letters / 3 &&
		       !strchr(" -_:;/.", at[take - 1]))
			take--;
		if (take == pen->letters / 3)
			take = pen->letters;
		while ((at[take] & 0xc0) == 0x80)
			take--;
		put_text(pen->to, at, take);
		fputs("<br/>", pen->to);
		at += take;
		left -= take;
	}
	put_text(pen->to, at, left);
}

static const char *colour_of(const struct ibs_strand *strand)
{
	size_t step = IBS_ARRAY_SIZE(loads) - 1;

	if (strand->worst)
		return lines[strand->worst];
	while (step && !(strand->load >= loads[step].from))
		step--;
	return loads[step].colour;
}

static void put_switches(const struct pen *pen, const struct ibs_box *box)
{
	const struct ibs_fabric *fabric = pen->drawing->view->fabric;
	unsigned tier = fabric->nodes[box->first].tier;
	bool top = tier > 2 && tier == fabric->shape.tier_count;

	fprintf(pen->to, "<b>%u %s</b><br/>", box->switches,
		top	  ? "cores" :
		tier > 1  ? "spines" :
		tier == 1 ? "leaves" :
			    "switches");
	if (box->groups > 1)
		fprintf(pen->to, "in %u %s<br/>", box->groups,
			top ? "planes" : "pods");
	fputs("<font point-size=\"9\">", pen->to);
	put_name(pen, box->first);
	fputs(" to<br/>", pen->to);
	put_name(pen, box->last);
	fputs("</font>", pen->to);
}

static void put_hosts(FILE *to, const struct ibs_strand *hosts)
{
	struct ibs_strand traffic = { .load = hosts->load };

	fprintf(to, "<br/>%u host%s", hosts->links, ibs_plural(hosts->links));
	if (hosts->down)
		fprintf(to, "<br/>%u down", hosts->down);
	if (hosts->load >= loads[1].from)
		fprintf(to, "<br/><font color=\"%s\"><b>peak %.0f%%</b></font>",
			colour_of(&traffic), 100 * hosts->load);
}

static void put_box(const struct pen *pen, uint32_t index)
{
	const struct ibs_box *box = &pen->drawing->boxes[index];
	const char *name = pen->drawing->view->fabric->nodes[box->first].name;
	enum ibs_severity worst = IBS_MAX(box->worst, box->hosts.worst);
	FILE *to = pen->to;

	worst = IBS_MAX(worst, box->inside.worst);
	fprintf(to, "\tbox%u [label=<", index);
	if (box->switches > 1) {
		put_switches(pen, box);
	} else {
		fputs("<b>", to);
		put_name(pen, box->first);
		fputs("</b>", to);
	}
	if (box->hosts.links)
		put_hosts(to, &box->hosts);
	if (box->inside.links)
		fprintf(to, "<br/>%u inner link%s", box->inside.links,
			ibs_plural(box->inside.links));
	fputs(">, tooltip=\"", to);
	put_text(to, name, SIZE_MAX);
	fprintf(to, "%s\"", box->switches > 1 ? " and others" : "");
	if (worst)
		fprintf(to, ", color=\"%s\", fillcolor=\"%s\", penwidth=2",
			lines[worst], fills[worst]);
	if (box->row)
		fprintf(to, ", pos=\"%.0f,%.0f\"",
			box->column * pen->column_width,
			box->row * pen->row_height);
	fputs("];\n", to);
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

	/* Links cross half-way up, so their labels go lower. */
	double share = pen->drawing->grid || up < 0.5 ? 0.5 :
		       dy > 0			      ? 0.36 :
							0.64;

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

	fprintf(to, "\tbox%u -- box%u [color=\"%s\", penwidth=%.1f%s",
		bundle->boxes[0], bundle->boxes[1], colour_of(strand),
		width + (strand->worst ? 1.5 : 0),
		strand->down ? ", style=dashed" : "");
	fprintf(to, ", tooltip=\"%u link%s", strand->links,
		ibs_plural(strand->links));
	if (strand->down)
		fprintf(to, ", %u down", strand->down);
	if (!isnan(strand->load))
		fprintf(to, ", peak %.0f%%", 100 * strand->load);
	fputc('"', to);
	if (labelled)
		fprintf(to,
			", label=<<table border=\"0\" cellpadding=\"0\" "
			"bgcolor=\"white\"><tr><td>%u</td></tr></table>>",
			strand->links);
	if (a->row)
		put_path(pen, a, b, labelled);
	fputs("];\n", to);
}

#define ROW "\t\t<tr><td align=\"left\">"
#define ROW_END "</td></tr>\n"

static void put_key(FILE *to, const char *colour, const char *words)
{
	fprintf(to, "<font color=\"%s\">&#9632;</font> %s  ", colour, words);
}

static void put_findings(FILE *to, const struct ibs_finding_list *findings)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < findings->count; i++) {
		const struct ibs_finding *finding = &findings->items[i];
		char subject[IBS_SUBJECT_SIZE];

		if (!ibs_finding_shown(finding) || !finding->severity ||
		    count++ >= MAX_LISTED_FINDINGS)
			continue;
		fputs(ROW, to);
		put_key(to, lines[finding->severity],
			ibs_kind_name(finding->kind));
		put_text(to, ibs_subject_text(subject, &finding->subject),
			 SIZE_MAX);
		fputs(ROW_END, to);
	}
	if (count > MAX_LISTED_FINDINGS)
		fprintf(to, ROW "and %u more: see ibsweep check" ROW_END,
			count - MAX_LISTED_FINDINGS);
}

static void put_line_key(const struct ibs_drawing *drawing, FILE *to)
{
	uint32_t least = UINT32_MAX, most = 0;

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

	fprintf(to,
		"\tlabel=<<table border=\"0\" cellpadding=\"2\">\n" ROW
		" " ROW_END ROW
		"<b>%s%s%s</b>  switches: %u, HCAs: %u, links: %u",
		ibs_form_name(fabric->shape.form),
		fabric->shape.dimension_count ? " " : "",
		ibs_shape_dimensions(text, &fabric->shape),
		fabric->totals.nodes[IBS_SWITCH], fabric->totals.nodes[IBS_HCA],
		fabric->totals.links);
	fputs(ROW_END ROW "Legend: a box holds switches and their hosts", to);
	put_line_key(drawing, to);
	fputs("." ROW_END, to);
	if (view->report) {
		fputs(ROW "Peak load:  ", to);
		for (size_t i = 0; i < IBS_ARRAY_SIZE(loads); i++)
			put_key(to, loads[i].colour, loads[i].words);
		fputs(ROW_END ROW "Findings:  ", to);
		put_key(to, lines[IBS_WARNING], "warning");
		put_key(to, lines[IBS_CRITICAL], "critical");
		fputs("dashed: a link is down" ROW_END ROW " " ROW_END, to);
		put_findings(to, &view->report->findings);
	}
	fputs("\t</table>>;\n", to);
}

static struct pen choose_pen(const struct ibs_drawing *drawing, FILE *to)
{
	size_t most = drawing->columns > CROWDED_COLUMNS ? 10 : 18;
	struct pen pen = { drawing, to, .letters = 9 };

	for (uint32_t b = 0; b < drawing->box_count; b++) {
		const struct ibs_box *box = &drawing->boxes[b];
		size_t length;

		short_name(drawing->view->fabric->nodes[box->first].name,
			   &length);
		if (box->switches > 1 || box->inside.links)
			length = IBS_MAX(length, 13);
		pen.letters = IBS_MAX(pen.letters, IBS_MIN(length, most));
	}
	for (uint32_t i = 0; !drawing->grid && i < drawing->bundle_count; i++) {
		const uint32_t *ends = drawing->bundles[i].boxes;

		pen.bundles_above[IBS_MIN(drawing->boxes[ends[0]].row,
					  drawing->boxes[ends[1]].row)]++;
	}
	pen.column_width = (double)pen.letters * LETTER_WIDTH +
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

void ibs_drawing_write(const struct ibs_drawing *drawing, FILE *to)
{
	struct pen pen = choose_pen(drawing, to);

	/* nop2 is neato -n2, which draws boxes and lines where it is told. */
	fprintf(to,
		"graph fabric {\n"
		"\t%s;\n"
		"\toutputorder=edgesfirst; pad=0.2; tooltip=\" \";\n"
		"\tfontname=Helvetica; fontsize=12; labelloc=b;\n"
		"\tnode [shape=box, style=\"rounded,filled\", color=\"%s\", "
		"fillcolor=\"%s\", fontname=Helvetica, fontsize=11, "
		"margin=\"0.07,0.05\"];\n"
		"\tedge [fontname=Helvetica, fontsize=10, len=2];\n",
		drawing->rows ? "layout=nop2" :
				"layout=neato; overlap=false; sep=\"+16\"",
		lines[IBS_INFO], fills[IBS_INFO]);
	put_legend(drawing, to);
	for (uint32_t b = 0; b < drawing->box_count; b++)
		put_box(&pen, b);
	/* What is wrong is drawn last, on top. */
	for (unsigned worst = 0; worst < IBS_SEVERITY_COUNT; worst++)
		for (uint32_t i = 0; i < drawing->bundle_count; i++)
			if (drawing->bundles[i].strand.worst == worst)
				put_bundle(&pen, &drawing->bundles[i]);
	fputs("}\n", to);
}
