#include "analysis/topology/kept_names.h"

#include <string.h>

#include "model/description.h"

void ibs_keep_names(struct ibs_fabric *fabric, const struct ibs_graph *old)
{
	for (uint32_t i = 0; i < fabric->graph->node_count; i++) {
		struct ibs_node *node = &fabric->graph->nodes[i];
		enum ibs_naming naming = ibs_naming_of(node->description);

		if (naming == IBS_NAMING_OWN)
			continue;

		uint32_t was = old ? ibs_graph_find(old, node->guid) : IBS_NONE;

		if (was != IBS_NONE &&
		    ibs_naming_of(old->nodes[was].description) > naming)
			memcpy(node->description, old->nodes[was].description,
			       sizeof(node->description));
		if (node->type == IBS_HCA)
			fabric->nodes[i].nameless = fabric->has_nameless = true;
	}
}
