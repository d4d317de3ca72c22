/* Tells which nodes of a discovery have taken the place of earlier ones. */
#ifndef IBS_TOPOLOGY_REPLACEMENTS_H
#define IBS_TOPOLOGY_REPLACEMENTS_H

#include "model/fabric.h"

/*
 * Fills the two node arrays of @match, with the graph of @before as the
 * expected one. Returns 0 or -ENOMEM; release @match in either case.
 */
int ibs_replacements_match(const struct ibs_graph *found,
			   const struct ibs_fabric *before,
			   struct ibs_cabling *match);

/*
 * The ASICs of a new chassis need not start together. This puts the old ones
 * that @graph still remembers into that chassis, as parts yet to come.
 */
void ibs_replacements_join(struct ibs_graph *graph,
			   const struct ibs_fabric *before,
			   const struct ibs_cabling *match);

/*
 * Lists in @next the replacements of @before that still hold, and those that
 * @match has found among its first @found_count nodes. @next must have its
 * targets. Returns 0 or -ENOMEM.
 */
int ibs_replacements_list(struct ibs_fabric *next,
			  const struct ibs_fabric *before,
			  const struct ibs_cabling *match,
			  uint32_t found_count);

#endif
