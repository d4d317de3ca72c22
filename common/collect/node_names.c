#include "collect/node_names.h"

#include "model/description.h"

/* Without memory for the index, only messages are the poorer. */
static void find_namesakes(struct ibs_fabric *fabric)
{
	struct ibs_index firsts = { 0 };

	for (uint32_t i = 0; i < fabric->graph->node_count; i++) {
		struct ibs_fabric_node *node = &fabric->nodes[i];
		uint64_t key = ibs_text_hash(node->name);
		uint32_t first = ibs_index_get(&firsts, key);

		node->ambiguous = ibs_naming_of(node->name) != IBS_NAMING_OWN;
		if (first == IBS_NONE)
			ibs_index_put(&firsts, key, i);
		else
			node->ambiguous = fabric->nodes[first].ambiguous = true;
	}
	ibs_index_release(&firsts);
}

void ibs_name_nodes(struct ibs_fabric *fabric, const struct ibs_name_map *map)
{
	for (uint32_t i = 0; i < fabric->graph->node_count; i++) {
		const struct ibs_node *node = &fabric->graph->nodes[i];
		const char *name = ibs_name_map_find(map, node->guid);

		if (name && *name)
			fabric->nodes[i].nameless = false;
		else
			name = node->description;
		if (!*name)
			name = ibs_text_guid(fabric->nodes[i].guid_text,
					     node->guid);
		fabric->nodes[i].name = name;
	}
	find_namesakes(fabric);
	fabric->renamed = false;
}
