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

/*
 * Adds to @graph each cable of @before whose ends are both still free, that is
 * not overdue, and that still leads somewhere. A node that replaces another, by
 * the @match of replacements.h, takes over its cables. Returns 0 or -ENOMEM.
 */
int ibs_add_remembered_links(struct ibs_graph *graph,
			     const struct ibs_fabric *before,
			     const struct ibs_cabling *match, int64_t limit_ns);

/* Likewise adds what @expected has, and compares the two into @cabling. */
int ibs_add_expected_links(struct ibs_graph *graph,
			   const struct ibs_graph *expected,
			   struct ibs_cabling *cabling);

#endif
