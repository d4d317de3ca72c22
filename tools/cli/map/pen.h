/* What all maps write alike, in Graphviz's language. Distances are in points.
 */
#ifndef IBS_PEN_H
#define IBS_PEN_H

#include "drawing.h"

#define IBS_LETTER_WIDTH 7.5
#define IBS_POINTS_PER_INCH 72.0

/* Ends a line of the legend, and begins the next. */
#define IBS_LEGEND_LINE "</td></tr>\n\t\t<tr><td align=\"left\">"

/* Of a node in the map of one switch or host. */
enum ibs_role {
	IBS_NOT_DRAWN,
	IBS_NEIGHBOUR,
	IBS_CHOSEN,
};

/* Opens the graph. Unless its boxes will be @placed, dot places them. */
void ibs_pen_begin(FILE *to, bool placed);

/* At most @length bytes, safe in a quoted string and in an HTML label. */
void ibs_pen_text(FILE *to, const char *text, size_t length);
double ibs_pen_width(const char *text);

/* By its findings, or else by its load. */
const char *ibs_pen_colour(const struct ibs_strand *strand);

/*
 * These begin a box or a line, to which the caller adds attributes and "];".
 * Names are wrapped at @letters; with 0, all that a box says is one line.
 */
void ibs_pen_box(FILE *to, const struct ibs_drawing *drawing, uint32_t index,
		 size_t letters);
void ibs_pen_bundle(FILE *to, const struct ibs_bundle *bundle,
		    const char *colour, double width, bool dashed);

/* Of that one line. */
double ibs_pen_box_width(const struct ibs_drawing *drawing, uint32_t index);

/* Adds the colours of a box with a finding. */
void ibs_pen_tint(FILE *to, enum ibs_severity worst);

/* Adds the path of a line that runs across to @corner_x, then up or down. */
void ibs_pen_corner(FILE *to, double x, double y, double corner_x,
		    double end_y);

/*
 * The end of a live map's legend has its colours, how it shows a link that is
 * @down, and the findings: with @roles, by node, only those of what is drawn.
 */
void ibs_pen_begin_legend(FILE *to);
void ibs_pen_end_legend(FILE *to, const struct ibs_view *view,
			const uint8_t *roles, const char *down);

#endif
