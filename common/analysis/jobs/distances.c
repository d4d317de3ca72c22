#include "analysis/jobs/distances.h"

#include <stdlib.h>

#include "base/array.h"

/* Eight thousand leaves, which no subnet has. The host agent comes first. */
#define MAX_BYTES ((size_t)64 << 20)

static int measure(struct ibs_distances *self)
{
	size_t bytes = (size_t)self->switches.count * self->leaf_count;
	uint8_t *hops = bytes > MAX_BYTES ? NULL : ibs_array_create(bytes, 1);

	if (!hops)
		return -ENOMEM;
	ibs_switch_graph_tabulate(&self->switches, self->leaves,
				  self->leaf_count, hops);
	self->hops[self->view_count++] = hops;
	return 0;
}

static bool is_active(const void *context, uint32_t port)
{
	return ibs_fabric_cable_state(context, port) == IBS_STATE_ACTIVE;
}

int ibs_distances_init(struct ibs_distances *self,
		       const struct ibs_fabric *fabric)
{
	struct ibs_switch_graph *switches = &self->switches;

	*self = (struct ibs_distances){ fabric };
	if (ibs_switch_graph_init(switches, fabric->graph, fabric->planes))
		return -ENOMEM;
	self->leaves = ibs_array_create(switches->count, sizeof(uint32_t));
	self->leaf_of = ibs_array_create(switches->count, sizeof(uint32_t));
	if (!self->leaves || !self->leaf_of)
		return -ENOMEM;
	for (uint32_t s = 0; s < switches->count; s++) {
		self->leaf_of[s] =
			switches->hosts[s] ? self->leaf_count : IBS_NONE;
		if (switches->hosts[s])
			self->leaves[self->leaf_count++] = s;
	}

	uint32_t neighbours = switches->first[switches->count];

	if (measure(self))
		return -ENOMEM;
	ibs_switch_graph_keep(switches, fabric->graph, fabric->planes,
			      is_active, fabric);
	return switches->first[switches->count] == neighbours ? 0 :
								measure(self);
}

void ibs_distances_release(struct ibs_distances *self)
{
	ibs_switch_graph_release(&self->switches);
	free(self->leaves);
	free(self->leaf_of);
	free(self->hops[0]);
	free(self->hops[1]);
	*self = (struct ibs_distances){ 0 };
}
