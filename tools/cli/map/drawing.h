/* A map: boxes of switches with their HCAs, and bundles of links between. */
#ifndef IBS_DRAWING_H
#define IBS_DRAWING_H

#include <stdio.h>

#include "../view.h"

/* In the order of the choices of --fold. */
enum ibs_fold {
	IBS_FOLD_AUTO,
	IBS_FOLD_NONE,
	IBS_FOLD_PODS,
	IBS_FOLD_ALIKE,
	IBS_FOLD_TIERS,
};

/* A group of links, summed up. */
struct ibs_strand {
	uint32_t links, down;
	double load; /* the busiest direction of any; NAN if unknown */
	enum ibs_severity worst;
};

struct ibs_box {
	uint32_t first, last; /* nodes, in the order of their names */
	uint32_t switches;
	uint32_t groups; /* pods or planes that look alike */
	uint32_t hcas, routers;
	struct ibs_strand outside, inside; /* the links to those, and within */
	enum ibs_severity worst;
	unsigned row;	/* from 1 at the bottom; 0 where dot places the boxes */
	double column;	/* from 0 */
	uint32_t place; /* in its row, from 0 */
};

struct ibs_bundle {
	uint32_t boxes[2];
	struct ibs_strand strand;
};

struct ibs_drawing {
	const struct ibs_view *view;
	struct ibs_switches *switches;
	uint32_t *by_name; /* the switches in the order of their names */
	uint32_t *box_of;  /* by switch */
	struct ibs_box *boxes;
	struct ibs_bundle *bundles;
	uint32_t box_count, bundle_count, bundle_capacity;
	unsigned rows, columns; /* 0 where dot places the boxes */
	bool grid;		/* of a torus, with links along its lines */
	bool crossbar;		/* straight lines would be a tangle */
};

/* Adds the cable at @port, with all its planes. */
void ibs_strand_add(struct ibs_strand *strand, const struct ibs_view *view,
		    uint32_t port);

void ibs_drawing_init(struct ibs_drawing *drawing, const struct ibs_view *view);
void ibs_drawing_release(struct ibs_drawing *drawing);

/* Starts again: switches with equal @keys share a box. Adds up the links. */
void ibs_drawing_gather(struct ibs_drawing *drawing, const uint64_t *keys);

/* Gathers and places the boxes, folding as far as @fold or the size asks. */
void ibs_drawing_arrange(struct ibs_drawing *drawing, enum ibs_fold fold);

void ibs_drawing_write(const struct ibs_drawing *drawing, FILE *to);

/* The part of that for a crossbar: its boxes and lines. */
void ibs_crossbar_write(const struct ibs_drawing *drawing, FILE *to);

#endif
