/* How far each switch is from each leaf, which is any switch with a host. */
#ifndef IBS_JOBS_DISTANCES_H
#define IBS_JOBS_DISTANCES_H

#include "analysis/topology/switch_graph.h"
#include "model/fabric.h"

/* They last until a link changes. A chassis of planes is one switch. */
struct ibs_distances {
	const struct ibs_fabric *fabric;
	struct ibs_switch_graph switches;
	uint32_t leaf_count;
	uint32_t *leaves;  /* each one's number as a switch */
	uint32_t *leaf_of; /* by that number; or IBS_NONE */
	/* Over all cables; and, unless that is the same, over active links. */
	uint8_t *hops[2];
	unsigned view_count;
};

/* Returns 0 or -ENOMEM; release @self either way. */
int ibs_distances_init(struct ibs_distances *self,
		       const struct ibs_fabric *fabric);
void ibs_distances_release(struct ibs_distances *self);

/* From the switch @s to each leaf, or IBS_OUT_OF_REACH. */
static inline const uint8_t *ibs_distances_from(
	const struct ibs_distances *self, unsigned view, uint32_t s)
{
	return self->hops[view] + (size_t)s * self->leaf_count;
}

/* The number of the switch that has @port, or IBS_NONE. */
static inline uint32_t ibs_switch_at(const struct ibs_distances *self,
				     uint32_t port)
{
	return self->switches.switch_of[self->fabric->graph->ports[port].node];
}

/* The leaf that the cabled @port of a card leads to, or IBS_NONE. */
static inline uint32_t ibs_leaf_behind(const struct ibs_distances *self,
				       uint32_t port)
{
	uint32_t s = ibs_switch_at(self, self->fabric->graph->ports[port].peer);

	return s == IBS_NONE ? IBS_NONE : self->leaf_of[s];
}

/* The graph's index of @leaf. */
static inline uint32_t ibs_leaf_node(const struct ibs_distances *self,
				     uint32_t leaf)
{
	return self->switches.node[self->leaves[leaf]];
}

#endif
