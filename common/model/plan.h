/* The cabling that a fabric should have, and how well that fits the fabric. */
#ifndef IBS_MODEL_PLAN_H
#define IBS_MODEL_PLAN_H

#include "model/graph.h"
#include "model/label.h"

/* A subnet of 49,151 LIDs has about 250,000 cables. */
#define IBS_MAX_SHEET_ROWS 1000000

/* What a row says of one end of a cable. Texts are offsets into the sheet's. */
struct ibs_sheet_end {
	uint64_t guid; /* 0 unless the sheet has such a column */
	uint32_t name, port;
	struct ibs_spelling spelling; /* of the port; none if that is a card */
	uint8_t type;		      /* IBS_NODE_TYPE_COUNT: not stated */
};

struct ibs_sheet_row {
	struct ibs_sheet_end ends[2];
	unsigned line;
};

/* An installer's list of cables, by names and labels. */
struct ibs_sheet {
	struct ibs_sheet_row *rows;
	uint32_t count, capacity;
	char *text; /* begins with the name of the file */
	uint32_t used, room;
};

/* The name map, for those who cannot include it. @find may be NULL. */
struct ibs_namer {
	const char *(*find)(const void *map, uint64_t guid);
	const void *map;
};

/* Either a dump, which has GUIDs, or a sheet. With neither, it is no plan. */
struct ibs_plan {
	struct ibs_graph *dump;
	struct ibs_sheet *sheet;
	struct ibs_namer namer; /* by which a sheet may name the nodes */
};

/* What came of holding a plan against one graph. */
struct ibs_plan_fit {
	/*
	 * A sheet as a graph: all nodes of the other, with the cables of the
	 * sheet and, at ports that it does not list, those that were found.
	 */
	struct ibs_graph *graph;
	const struct ibs_sheet *sheet; /* only to tell it from the next */
	unsigned *lines; /* of the sheet, by port of that; 0: not listed */

	bool foreign;		      /* it is of another fabric, and unused */
	uint32_t refused, unverified; /* rows */
	struct ibs_error trouble;     /* why it is foreign or a row refused */
	struct ibs_error note;	      /* on the unverified rows, or "" */
};

static inline bool ibs_plan_is_set(const struct ibs_plan *plan)
{
	return plan->dump || plan->sheet;
}

/* Both accept one that is all zero, and leave it so. */
void ibs_plan_release(struct ibs_plan *plan);
void ibs_plan_fit_release(struct ibs_plan_fit *fit);

#endif
