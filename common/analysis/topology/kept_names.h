/* A node that boots shows a stand-in at first, which must not rename it. */
#ifndef IBS_TOPOLOGY_KEPT_NAMES_H
#define IBS_TOPOLOGY_KEPT_NAMES_H

#include "model/fabric.h"

/* That of @node, or a better one that it had in @old, which may be NULL. */
const char *ibs_kept_description(const struct ibs_node *node,
				 const struct ibs_graph *old);

/*
 * Gives each node that shows a stand-in the better description that it had in
 * @old, which may be NULL, and marks the hosts among them as nameless.
 */
void ibs_keep_names(struct ibs_fabric *fabric, const struct ibs_graph *old);

#endif
