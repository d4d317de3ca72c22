/* What the commands that list links have in common. */
#ifndef IBS_LINK_LIST_H
#define IBS_LINK_LIST_H

#include "format/rows.h"
#include "ranking.h"

#define IBS_CSV_OPTION(owner) \
	IBS_OWN_OPTION("csv", FLAG, owner, csv), .help = "Write CSV."

/*
 * The end of the link at @port that is shown first: that of the @node, or the
 * lower switch. IBS_NONE if there is a @node, and it is at neither end.
 */
uint32_t ibs_link_first_end(const struct ibs_view *view, const char *node,
			    uint32_t port);

/* For qsort_r() of port indices. */
int ibs_links_by_name(const void *a, const void *b, void *view);

/* The names, GUIDs, types and numbers of @port and its peer. */
void ibs_link_put_ends(struct ibs_rows *rows, const struct ibs_view *view,
		       uint32_t port);

/* Their labels. */
void ibs_link_put_labels(struct ibs_rows *rows, const struct ibs_view *view,
			 uint32_t port);

/* 1, 0, or -1 for unknown. A file is compared only with the options. */
int ibs_link_degraded(const struct ibs_view *view,
		      const struct ibs_options *options, uint32_t port);

#define IBS_LINK_LAYOUT IBS_RANKED_LAYOUT "lr"
#define IBS_LINK_HEADINGS IBS_RANKED_HEADINGS "|LINK|RATE"

/* Adds those six cells. */
void ibs_link_cells(struct ibs_table *table, const struct ibs_view *view,
		    uint32_t port);

/* Its ends, state, load and errors, in the open row. */
void ibs_link_put(struct ibs_rows *rows, const struct ibs_view *view,
		  const struct ibs_options *options, uint32_t port);

#endif
