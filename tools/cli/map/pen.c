#include "pen.h"

#include <stdlib.h>
#include <string.h>

#include "../format/table.h"
#include "../names.h"

#define MAX_LISTED_FINDINGS 10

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

/* In an HTML label, \N is still a macro. */
void ibs_pen_text(FILE *to, const char *text, size_t length)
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

double ibs_pen_width(const char *text)
{
	int bytes;

	return IBS_LETTER_WIDTH * ibs_table_measure(text, UINT_MAX, &bytes);
}

const char *ibs_pen_colour(const struct ibs_strand *strand)
{
	size_t step = IBS_ARRAY_SIZE(loads) - 1;

	if (strand->worst)
		return lines[strand->worst];
	while (step && !(strand->load >= loads[step].from))
		step--;
	return loads[step].colour;
}

void ibs_pen_tint(FILE *to, enum ibs_severity worst)
{
	if (worst)
		fprintf(to, ", color=\"%s\", fillcolor=\"%s\", penwidth=2",
			lines[worst], fills[worst]);
}

void ibs_pen_begin(FILE *to, bool placed)
{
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
		placed ? "layout=nop2" :
			 "layout=neato; overlap=false; sep=\"+16\"",
		lines[IBS_INFO], fills[IBS_INFO]);
}

void ibs_pen_corner(FILE *to, double x, double y, double corner_x, double end_y)
{
	fprintf(to, ", pos=\"%.0f,%.0f", x, y);
	for (int i = 1; i <= 3; i++)
		fprintf(to, " %.0f,%.0f", x + (corner_x - x) * i / 3, y);
	for (int i = 1; i <= 3 && end_y != y; i++)
		fprintf(to, " %.0f,%.0f", corner_x, y + (end_y - y) * i / 3);
	fputc('"', to);
}

/* What a box says, and how. */
struct wording {
	FILE *to;
	const struct ibs_fabric *fabric;
	size_t letters;
	const char *gap; /* between its parts */
};

/* Breaks after punctuation if it can, and else between characters. */
static void put_name(const struct wording *self, uint32_t node)
{
	char name[IBS_NAME_SIZE];
	const char *at = ibs_short_name(name, self->fabric->nodes[node].name);
	size_t left = strlen(at), letters = self->letters;

	while (letters && left > letters) {
		size_t take = letters;

		while (take > letters / 3 && !strchr(" -_:;/.", at[take - 1]))
			take--;
		if (take == letters / 3)
			take = letters;
		while ((at[take] & 0xc0) == 0x80)
			take--;
		ibs_pen_text(self->to, at, take);
		fputs("<br/>", self->to);
		at += take;
		left -= take;
	}
	ibs_pen_text(self->to, at, left);
}

static void put_switch(const struct wording *self, uint32_t node)
{
	fputs("<b>", self->to);
	put_name(self, node);
	fputs("</b>", self->to);
	/* The end of a GUID is enough to tell it from its namesakes. */
	if (self->fabric->nodes[node].ambiguous)
		fprintf(self->to, "%s...%06x", self->gap,
			(unsigned)self->fabric->graph->nodes[node].guid &
				0xffffff);
}

static void put_switches(const struct wording *self, const struct ibs_box *box)
{
	unsigned tier = self->fabric->nodes[box->first].tier;
	bool top = tier > 2 && tier == self->fabric->shape.tier_count;

	fprintf(self->to, "<b>%u %s</b>%s", box->switches,
		top	  ? "cores" :
		tier > 1  ? "spines" :
		tier == 1 ? "leaves" :
			    "switches",
		self->gap);
	if (box->groups > 1)
		fprintf(self->to, "in %u %s%s", box->groups,
			top ? "planes" : "pods", self->gap);
	fputs("<font point-size=\"9\">", self->to);
	put_name(self, box->first);
	fputs(self->letters ? " to<br/>" : " to ", self->to);
	put_name(self, box->last);
	fputs("</font>", self->to);
}

static void put_count(const struct wording *self, uint32_t count,
		      const char *what)
{
	if (count)
		fprintf(self->to, "%s%u %s%s", self->gap, count, what,
			ibs_plural(count));
}

static void put_down(const struct wording *self, const struct ibs_strand *links)
{
	if (links->down)
		fprintf(self->to, "%s%u down", self->gap, links->down);
}

static void put_words(FILE *to, const struct ibs_drawing *drawing,
		      const struct ibs_box *box, size_t letters)
{
	struct wording self = { to, drawing->view->fabric, letters,
				letters ? "<br/>" : "   " };
	struct ibs_strand traffic = { .load = box->outside.load };

	if (box->switches > 1)
		put_switches(&self, box);
	else
		put_switch(&self, box->first);
	put_count(&self, box->hcas, "HCA");
	put_count(&self, box->routers, "router");
	put_down(&self, &box->outside);
	if (traffic.load >= loads[1].from)
		fprintf(to, "%s<font color=\"%s\"><b>peak %.0f%%</b></font>",
			self.gap, ibs_pen_colour(&traffic), 100 * traffic.load);
	put_count(&self, box->inside.links,
		  box->switches > 1 ? "inner link" : "loopback");
	put_down(&self, &box->inside);
}

double ibs_pen_box_width(const struct ibs_drawing *drawing, uint32_t index)
{
	char *text = NULL;
	size_t size = 0, kept = 0;
	FILE *to = open_memstream(&text, &size);
	bool in_tag = false;

	ibs_must(!to);
	put_words(to, drawing, &drawing->boxes[index], 0);
	ibs_must(fclose(to));
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '<' || text[i] == '>')
			in_tag = text[i] == '<';
		else if (!in_tag)
			text[kept++] = text[i];
	}
	text[kept] = '\0';

	double width = ibs_pen_width(text);

	free(text);
	return width;
}

void ibs_pen_box(FILE *to, const struct ibs_drawing *drawing, uint32_t index,
		 size_t letters)
{
	const struct ibs_box *box = &drawing->boxes[index];
	enum ibs_severity worst = IBS_MAX(box->worst, box->outside.worst);

	fprintf(to, "\tbox%u [label=<", index);
	put_words(to, drawing, box, letters);
	fputs(">, tooltip=\"", to);
	ibs_pen_text(to, drawing->view->fabric->nodes[box->first].name,
		     SIZE_MAX);
	fprintf(to, "%s\"", box->switches > 1 ? " and others" : "");
	ibs_pen_tint(to, IBS_MAX(worst, box->inside.worst));
}

void ibs_pen_bundle(FILE *to, const struct ibs_bundle *bundle,
		    const char *colour, double width, bool dashed)
{
	const struct ibs_strand *strand = &bundle->strand;

	fprintf(to, "\tbox%u -- box%u [color=\"%s\", penwidth=%.1f%s",
		bundle->boxes[0], bundle->boxes[1], colour, width,
		dashed ? ", style=dashed" : "");
	fprintf(to, ", tooltip=\"%u link%s", strand->links,
		ibs_plural(strand->links));
	if (strand->down)
		fprintf(to, ", %u down", strand->down);
	if (!isnan(strand->load))
		fprintf(to, ", peak %.0f%%", 100 * strand->load);
	fputc('"', to);
}

void ibs_pen_begin_legend(FILE *to)
{
	fputs("\tlabel=<<table border=\"0\" cellpadding=\"2\">\n"
	      "\t\t<tr><td align=\"left\"> " IBS_LEGEND_LINE,
	      to);
}

static void put_key(FILE *to, const char *colour, const char *words)
{
	fprintf(to, "<font color=\"%s\">&#9632;</font> %s  ", colour, words);
}

static bool is_drawn(const struct ibs_graph *graph, const uint8_t *roles,
		     const struct ibs_place *place)
{
	uint32_t node = ibs_graph_find(graph, place->guid);

	return place->name[0] && node != IBS_NONE &&
	       roles[node] >= (place->port ? IBS_CHOSEN : IBS_NEIGHBOUR);
}

static void put_findings(FILE *to, const struct ibs_view *view,
			 const uint8_t *roles)
{
	const struct ibs_finding_list *findings = &view->report->findings;
	const struct ibs_graph *graph = view->fabric->graph;
	uint32_t count = 0;

	for (uint32_t i = 0; i < findings->count; i++) {
		const struct ibs_finding *finding = &findings->items[i];
		const struct ibs_subject *subject = &finding->subject;
		char text[IBS_SUBJECT_SIZE];

		if (!ibs_finding_shown(finding) ||
		    (roles ? !is_drawn(graph, roles, &subject->place) &&
				     !is_drawn(graph, roles, &subject->peer) :
			     !finding->severity) ||
		    count++ >= MAX_LISTED_FINDINGS)
			continue;
		fputs(IBS_LEGEND_LINE, to);
		put_key(to, lines[finding->severity],
			ibs_kind_name(finding->kind));
		ibs_pen_text(to, ibs_subject_text(text, subject), SIZE_MAX);
	}
	if (count > MAX_LISTED_FINDINGS)
		fprintf(to, IBS_LEGEND_LINE "and %u more: see ibsweep check",
			count - MAX_LISTED_FINDINGS);
}

void ibs_pen_end_legend(FILE *to, const struct ibs_view *view,
			const uint8_t *roles, const char *down)
{
	if (view->report) {
		fputs(IBS_LEGEND_LINE "Peak load:  ", to);
		for (size_t i = 0; i < IBS_ARRAY_SIZE(loads); i++)
			put_key(to, loads[i].colour, loads[i].words);
		fputs(IBS_LEGEND_LINE "Findings:  ", to);
		put_key(to, lines[IBS_WARNING], "warning");
		put_key(to, lines[IBS_CRITICAL], "critical");
		fprintf(to, "%s" IBS_LEGEND_LINE " ", down);
		put_findings(to, view, roles);
	}
	fputs("</td></tr>\n\t</table>>;\n", to);
}
