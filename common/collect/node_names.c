#include "collect/node_names.h"

void ibs_name_nodes(struct ibs_fabric *fabric, const struct ibs_name_map *map)
{
	for (uint32_t i = 0; i < fabric->graph->node_count; i++) {
		const struct ibs_node *node = &fabric->graph->nodes[i];
		const char *name = ibs_name_map_find(map, node->guid);

		if (!name || !*name)
			name = node->description;
		if (!*name)
			name = ibs_text_guid(fabric->nodes[i].guid_text,
					     node->guid);
		fabric->nodes[i].name = name;
	}
}
