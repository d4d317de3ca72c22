/*
 * Draws each card or chip as a tall box, with a level line for each cable, so
 * that no line crosses another and each has room for its two ports.
 */
#include <string.h>

#include "../format/table.h"
#include "../names.h"
#include "neighbours.h"
#include "pen.h"

#define ROW_HEIGHT 22
#define LEAST_ROWS 2 /* of a hub, for its text */
#define MARGIN 18.0
#define SMALL 0.8 /* the width of a letter on a line, to one in a box */
#define TALLEST_COLUMN 1500 /* unless there are many */
#define STOCK_LETTERS 16    /* "MT4129 ConnectX7" */
#define TEXT_SIZE (IBS_NAME_SIZE + 64)

struct sheet {
	const struct ibs_neighbours *map;
	const struct ibs_fabric *fabric;
	FILE *to;
	double hub_width, line_widths[2], box_widths[2]; /* by hand */
	double x, y; /* the middle of the top of the next hub */
};

static const char *far_name(char to[TEXT_SIZE], const struct sheet *self,
			    const struct ibs_spoke *spoke)
{
	const struct ibs_graph *graph = self->fabric->graph;
	char guid[IBS_GUID_TEXT_SIZE];
	int bytes;

	if (spoke->far == IBS_NONE)
		return "nothing";
	if (spoke->far == graph->ports[spoke->port].node)
		return "itself";

	const struct ibs_fabric_node *node = &self->fabric->nodes[spoke->far];

	if (!node->ambiguous || node->name == node->guid_text)
		return ibs_short_name(to, node->name);
	ibs_table_measure(node->name,
			  strstr(node->name, " Technologies") ? STOCK_LETTERS :
								UINT_MAX,
			  &bytes);
	snprintf(to, TEXT_SIZE, "%.*s  %s", bytes, node->name,
		 ibs_text_guid(guid, graph->nodes[spoke->far].guid));
	return to;
}

/* What sets this link apart, such as "1X HDR  41%  link_degraded". */
static const char *remark(char to[TEXT_SIZE], const struct sheet *self,
			  const struct ibs_spoke *spoke)
{
	const struct ibs_marks *marks = self->map->view->port_marks;
	uint32_t peer = self->fabric->graph->ports[spoke->port].peer;
	char mode[IBS_MODE_TEXT_SIZE] = "", load[IBS_UNITS_SIZE] = "";
	const char *kind = spoke->strand.down ? "down" : "";

	if (spoke->mode.width &&
	    !ibs_spoke_has_mode(spoke, self->map->usual_mode))
		ibs_mode_text(mode, spoke->mode);
	if (spoke->strand.load >= 0.005)
		snprintf(load, sizeof(load), "%.0f%%",
			 100 * spoke->strand.load);
	for (int k = IBS_KIND_COUNT; spoke->strand.worst && k--;)
		if (ibs_marks_have(&marks[spoke->port], k) ||
		    (peer != IBS_NONE && ibs_marks_have(&marks[peer], k)))
			kind = ibs_kind_name(k);
	snprintf(to, TEXT_SIZE, "%s%s%s%s%s", mode, *mode && *load ? "  " : "",
		 load, *kind && (*mode || *load) ? "  " : "", kind);
	return to;
}

static struct ibs_port_text port_text(const struct sheet *self,
				      const struct ibs_spoke *spoke, bool far)
{
	const struct ibs_graph *graph = self->fabric->graph;
	uint32_t port = far ? graph->ports[spoke->port].peer : spoke->port;

	return port == IBS_NONE ? (struct ibs_port_text){ "" } :
				  ibs_graph_port_text(graph, port);
}

static double small_width(const char *text)
{
	return SMALL * ibs_pen_width(text) + MARGIN / 2;
}

static const char *hub_name(char to[IBS_NAME_SIZE], const struct sheet *self,
			    const struct ibs_hub *hub)
{
	return ibs_short_name(to, self->fabric->nodes[hub->node].name);
}

static void measure(struct sheet *self)
{
	const struct ibs_neighbours *map = self->map;
	char text[TEXT_SIZE];

	self->hub_width =
		IBS_GUID_TEXT_SIZE * IBS_LETTER_WIDTH * SMALL + MARGIN;
	for (uint32_t i = 0; i < map->hub_count; i++)
		self->hub_width = fmax(
			self->hub_width,
			ibs_pen_width(hub_name(text, self, &map->hubs[i])) +
				MARGIN);
	for (uint32_t i = 0; i < map->spoke_count; i++) {
		const struct ibs_spoke *spoke = &map->spokes[i];
		double *box = &self->box_widths[spoke->hand];
		double *line = &self->line_widths[spoke->hand];
		double ports =
			fmax(small_width(port_text(self, spoke, false).text),
			     small_width(port_text(self, spoke, true).text));

		*box = fmax(*box,
			    0.9 * ibs_pen_width(far_name(text, self, spoke)) +
				    MARGIN);
		*line = fmax(*line,
			     2 * ports +
				     small_width(remark(text, self, spoke)) +
				     MARGIN);
	}
}

static uint32_t rows_of(const struct ibs_hub *hub)
{
	return IBS_MAX(IBS_MAX(hub->counts[IBS_LEFT], hub->counts[IBS_RIGHT]),
		       LEAST_ROWS + !!hub->inner);
}

/* Ends a box that takes @rows, downwards from @top. */
static void end_box(const struct sheet *self, uint32_t node, double x,
		    double top, double width, uint32_t rows)
{
	fputs(">, tooltip=\"", self->to);
	ibs_pen_text(self->to,
		     node == IBS_NONE ? " " : self->fabric->nodes[node].name,
		     SIZE_MAX);
	fputc('"', self->to);
	if (node != IBS_NONE)
		ibs_pen_tint(self->to,
			     ibs_chassis_worst(self->map->view, node));
	fprintf(self->to,
		", fixedsize=shape, width=%.2f, height=%.2f, "
		"pos=\"%.0f,%.0f\"];\n",
		width / IBS_POINTS_PER_INCH,
		(rows * ROW_HEIGHT - 3) / IBS_POINTS_PER_INCH, x,
		top - rows * ROW_HEIGHT / 2.0);
}

/* Adds a text that stands on a line. */
static void put_caption(FILE *to, const char *name, const char *place,
			const char *text, double x, double y)
{
	if (*text)
		fprintf(to, ", %s=\"%s\", %s=\"%.0f,%.0f\"", name, text, place,
			x, y + 8);
}

static void put_line(const struct sheet *self, const struct ibs_hub *hub,
		     const struct ibs_spoke *spoke, uint32_t box, double y)
{
	const struct ibs_strand *strand = &spoke->strand;
	double way = spoke->hand == IBS_LEFT ? -1 : 1;
	double from = self->x + way * self->hub_width / 2;
	double end = from + way * self->line_widths[spoke->hand];
	struct ibs_port_text near = port_text(self, spoke, false);
	struct ibs_port_text far = port_text(self, spoke, true);
	char text[TEXT_SIZE];
	FILE *to = self->to;

	fprintf(to, "\thub%u -- far%u [color=\"%s\", penwidth=%.1f%s",
		hub->node, box, ibs_pen_colour(strand), strand->worst ? 3 : 1.5,
		strand->down ? ", style=dashed" : "");
	put_caption(to, "taillabel", "tail_lp", near.text,
		    from + way * small_width(near.text) / 2, y);
	put_caption(to, "headlabel", "head_lp", far.text,
		    end - way * small_width(far.text) / 2, y);
	put_caption(to, "label", "lp", remark(text, self, spoke),
		    (from + end) / 2, y);
	fputs(", tooltip=\" \"", to);
	ibs_pen_corner(to, from, y, end, y);
	fputs("];\n", to);
}

/* Cables to one neighbour are side by side, and share its box. */
static void put_hand(const struct sheet *self, const struct ibs_hub *hub,
		     enum ibs_hand hand)
{
	const struct ibs_spoke *spokes = self->map->spokes;
	uint32_t first = hub->first + (hand ? hub->counts[IBS_LEFT] : 0);
	uint32_t end = first + hub->counts[hand], next;
	double top =
		self->y - (rows_of(hub) - hub->counts[hand]) * ROW_HEIGHT / 2.0;
	double away = self->hub_width / 2 + self->line_widths[hand] +
		      self->box_widths[hand] / 2;
	char name[TEXT_SIZE];

	for (uint32_t i = first; i < end; i = next) {
		for (next = i; next < end && spokes[next].far == spokes[i].far;)
			next++;
		fprintf(self->to, "\tfar%u [label=<", i);
		ibs_pen_text(self->to, far_name(name, self, &spokes[i]),
			     SIZE_MAX);
		end_box(self, spokes[i].far, self->x + (hand ? away : -away),
			top, self->box_widths[hand], next - i);
		for (uint32_t j = i; j < next; j++) {
			put_line(self, hub, &spokes[j], i,
				 top - ROW_HEIGHT / 2.0 - 2);
			top -= ROW_HEIGHT;
		}
	}
}

static void put_hub(const struct sheet *self, const struct ibs_hub *hub)
{
	char name[IBS_NAME_SIZE], guid[IBS_GUID_TEXT_SIZE];

	fprintf(self->to, "\thub%u [label=<<b>", hub->node);
	ibs_pen_text(self->to, hub_name(name, self, hub), SIZE_MAX);
	fprintf(self->to, "</b><br/><font point-size=\"9\">%s</font>",
		ibs_text_guid(guid,
			      self->fabric->graph->nodes[hub->node].guid));
	if (hub->inner)
		fprintf(self->to, "<br/>%u inner link%s", hub->inner,
			ibs_plural(hub->inner));
	end_box(self, hub->node, self->x, self->y, self->hub_width,
		rows_of(hub));
	put_hand(self, hub, IBS_LEFT);
	put_hand(self, hub, IBS_RIGHT);
}

static void put_legend(const struct ibs_neighbours *map, FILE *to)
{
	char mode[IBS_MODE_TEXT_SIZE];

	ibs_pen_begin_legend(to);
	fputs("Above each end of a line: its port (and label).", to);
	if (map->usual_mode.width)
		fprintf(to, IBS_LEGEND_LINE "Links are %s, unless marked.",
			ibs_mode_text(mode, map->usual_mode));
	ibs_pen_end_legend(to, map->view, map->roles,
			   "dashed: down; 41%: load");
}

void ibs_neighbours_write(const struct ibs_neighbours *map, FILE *to)
{
	struct sheet self = { map, map->view->fabric, to };
	double height = 0;

	measure(&self);
	for (uint32_t i = 0; i < map->hub_count; i++)
		height += rows_of(&map->hubs[i]) * ROW_HEIGHT + MARGIN;

	double width = self.hub_width + self.line_widths[0] +
		       self.line_widths[1] + self.box_widths[0] +
		       self.box_widths[1] + 2 * MARGIN;
	/* The chips of a director fill a square. */
	double tallest = fmax(TALLEST_COLUMN, sqrt(height * width));

	ibs_pen_begin(to, true);
	put_legend(map, to);
	for (uint32_t i = 0; i < map->hub_count; i++) {
		if (-self.y > tallest) {
			self.x += width;
			self.y = 0;
		}
		put_hub(&self, &map->hubs[i]);
		self.y -= rows_of(&map->hubs[i]) * ROW_HEIGHT + MARGIN;
	}
	fputs("}\n", to);
}
