/* The ports of a sweep, from either source, in order of some measure. */
#ifndef IBS_RANKING_H
#define IBS_RANKING_H

#include "format/json.h"
#include "format/table.h"
#include "view.h"

struct ibs_ranked {
	const struct ibs_end *end;
	const struct ibs_hca *hca; /* NULL for a port of the fabric */
	uint32_t port;		   /* in the graph, or among the host's */
	double score;
};

/* The caller frees the items. */
struct ibs_ranking {
	struct ibs_ranked *items;
	uint32_t count, capacity;
};

/* The ports whose @score is above 0, the highest first. */
struct ibs_ranking ibs_rank(const struct ibs_view *view,
			    double (*score)(const struct ibs_view *view,
					    const struct ibs_ranked *port));

#define IBS_RANKED_LAYOUT "nrnr"
#define IBS_RANKED_HEADINGS "NODE|PORT|PEER|PORT"

/* Adds those four cells. */
void ibs_ranked_cells(struct ibs_table *table, const struct ibs_view *view,
		      const struct ibs_ranked *port);

/* Adds an object like ib_port, or for a local @hca like ib_hca. */
void ibs_port_json(struct ibs_json *json, const struct ibs_report *report,
		   const struct ibs_hca *hca, uint32_t port);

/* The first @limit as an array of those. */
void ibs_ranking_json(struct ibs_json *json, const char *key,
		      const struct ibs_view *view,
		      const struct ibs_ranking *ranking, uint32_t limit);

/* The sum of those of @counters that were read in this sweep. */
double ibs_end_total(const struct ibs_end *end, uint32_t counters);

/*
 * Adds a cell such as "symbol_errors=5 link_downs=255+" for @counters, summed
 * over @end and @other, which may be NULL. A '+' marks one that is stuck.
 */
void ibs_errors_cell(struct ibs_table *table, const struct ibs_end *end,
		     const struct ibs_end *other, uint32_t counters);

#define IBS_ERRORS_TEXT_SIZE ((size_t)IBS_COUNTER_COUNT * 64)

/* The text of that cell, which may be in @to. */
const char *ibs_errors_text(char to[IBS_ERRORS_TEXT_SIZE],
			    const struct ibs_end *end,
			    const struct ibs_end *other, uint32_t counters);

#endif
