/*
 * Link memory. A discovery shows only what answers, and a partial one looks
 * like a whole one, so cables that it lacks are put into its graph.
 */
#ifndef IBS_TOPOLOGY_MISSING_LINKS_H
#define IBS_TOPOLOGY_MISSING_LINKS_H

#include "model/fabric.h"

/* Whether the cable at @port has been down since before @limit_ns. */
bool ibs_link_forgotten(const struct ibs_fabric *fabric, uint32_t port,
			int64_t limit_ns);

/* Which cables that are down are overdue. */
struct ibs_forgetting {
	int64_t now_ns;
	int64_t limit_ns; /* those that have been since before this */
	const struct ibs_graph *new_plan; /* and all that it lacks; or NULL */
	/* And those whose rows a new sheet lacks, by its fit to the old graph.
	 */
	const struct ibs_plan_fit *new_sheet;
};

/*
 * Adds to @graph each cable of @before whose ends are both still free, that is
 * not overdue, and that still leads somewhere. A node that replaces another, by
 * the @match of replacements.h, takes over its cables. Returns 0 or -ENOMEM.
 */
int ibs_add_remembered_links(struct ibs_graph *graph,
			     const struct ibs_fabric *before,
			     const struct ibs_cabling *match,
			     struct ibs_forgetting forgetting);

/* Likewise adds what @expected has, and compares the two into @cabling. */
int ibs_add_expected_links(struct ibs_graph *graph,
			   const struct ibs_graph *expected,
			   struct ibs_cabling *cabling);

#endif
