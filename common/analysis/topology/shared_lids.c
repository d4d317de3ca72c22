#include "analysis/topology/shared_lids.h"

#include <stdlib.h>

/* A LID that the subnet manager has not confirmed is only a leftover. */
static bool holds_lid(const struct ibs_fabric *fabric,
		      const struct ibs_target *target)
{
	const struct ibs_port *port = &fabric->graph->ports[target->first_port];

	/* A clash that a hung switch hides from the discovery has not ended. */
	if (port->peer != IBS_NONE &&
	    ibs_graph_node_of(fabric->graph, port->peer)->origin != IBS_FOUND &&
	    fabric->graph->nodes[port->node].origin != IBS_FOUND)
		return target->track.clash_ns;
	return port->address.lid &&
	       (ibs_graph_on_switch(fabric->graph, target->first_port) ||
		port->link.state == IBS_STATE_ACTIVE);
}

/* The LID that an unseen node had may have gone to one of the @holders. */
static void doubt_leftover_lids(struct ibs_fabric *fabric,
				const uint32_t *holders)
{
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (fabric->graph->nodes[target->node].origin != IBS_FOUND &&
		    target->address.lid <= IBS_MAX_LID &&
		    holders[target->address.lid])
			target->guid_unverified = true;
	}
}

int ibs_shared_lids_find(struct ibs_fabric *fabric)
{
	/* A target's index plus one. */
	uint32_t *holders = calloc(IBS_MAX_LID + 1, sizeof(*holders));

	if (!holders)
		return -ENOMEM;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];
		unsigned end =
			target->address.lid + (1U << target->address.lmc);

		for (unsigned lid = target->address.lid;
		     lid < end && lid <= IBS_MAX_LID &&
		     holds_lid(fabric, target);
		     lid++) {
			if (!holders[lid]) {
				holders[lid] = i + 1;
				continue;
			}

			struct ibs_target *holder =
				&fabric->targets[holders[lid] - 1];

			if (ibs_targets_are_planes(target, holder))
				continue;
			target->same_lid = holders[lid] - 1;
			if (holder->same_lid == IBS_NONE)
				holder->same_lid = i;
		}
	}
	doubt_leftover_lids(fabric, holders);
	free(holders);
	return 0;
}
