#include "analysis/topology/kept_names.h"

#include <string.h>

#include "model/description.h"

const char *ibs_kept_description(const struct ibs_node *node,
				 const struct ibs_graph *old)
{
	enum ibs_naming naming = ibs_naming_of(node->description);
	uint32_t was = old && naming != IBS_NAMING_OWN ?
			       ibs_graph_find(old, node->guid) :
			       IBS_NONE;

	if (was != IBS_NONE &&
	    ibs_naming_of(old->nodes[was].description) > naming)
		return old->nodes[was].description;
	return node->description;
}

void ibs_keep_names(struct ibs_fabric *fabric, const struct ibs_graph *old)
{
	for (uint32_t i = 0; i < fabric->graph->node_count; i++) {
		struct ibs_node *node = &fabric->graph->nodes[i];

		if (ibs_naming_of(node->description) == IBS_NAMING_OWN)
			continue;
		memmove(node->description, ibs_kept_description(node, old),
			sizeof(node->description));
		if (node->type == IBS_HCA)
			fabric->nodes[i].nameless = fabric->has_nameless = true;
	}
}
