/* The overall form of a fabric. */
#ifndef IBS_MODEL_SHAPE_H
#define IBS_MODEL_SHAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IBS_MAX_TIERS 8
#define IBS_MAX_DIMENSIONS 16

enum ibs_form {
	IBS_IRREGULAR,
	IBS_SINGLE_SWITCH,
	IBS_FAT_TREE,
	IBS_TORUS,
	IBS_HYPERCUBE,
};

/* Oversubscription is down capacity / up capacity; NAN where there is none. */
struct ibs_tier {
	uint32_t switches;
	double oversubscription;
};

struct ibs_node_shape {
	uint8_t tier; /* 1: a leaf; 0: not a switch of a tree, or hung */
	bool hung;    /* below the leaves */
	/* Its coordinates in a torus or hypercube; the first runs fastest. */
	uint32_t place;
	double oversubscription;
};

struct ibs_shape {
	enum ibs_form form;
	int diameter;		 /* switch-to-switch hops; -1: unknown */
	double oversubscription; /* the worst switch's */
	unsigned tier_count;	 /* 0 unless a tree */
	struct ibs_tier tiers[IBS_MAX_TIERS];	 /* the leaves first */
	uint32_t hung;				 /* switches below the leaves */
	unsigned dimension_count;		 /* torus and hypercube */
	unsigned dimensions[IBS_MAX_DIMENSIONS]; /* the longest first */
	struct ibs_node_shape *nodes;		 /* one per node of the graph */
};

/* "fat_tree" and so on. */
const char *ibs_form_name(enum ibs_form form);

#define IBS_DIMENSIONS_TEXT_SIZE ((size_t)IBS_MAX_DIMENSIONS * 12)

/* Writes "6x4x3", or "" if @shape has no dimensions, and returns @to. */
char *ibs_shape_dimensions(char to[IBS_DIMENSIONS_TEXT_SIZE],
			   const struct ibs_shape *shape);

/* Frees the nodes. A zeroed shape may be released. */
void ibs_shape_release(struct ibs_shape *shape);

#endif
