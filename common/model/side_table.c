#include "model/side_table.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

int ibs_side_table_allocate(struct ibs_side_table *table, uint32_t port_count,
			    uint32_t node_count)
{
	if (!table->layout.port_bytes)
		port_count = 0;
	if (!table->layout.node_bytes)
		node_count = 0;
	table->ports = ibs_array_create(port_count, sizeof(*table->ports));
	table->nodes = ibs_array_create(node_count, sizeof(*table->nodes));
	table->port_count = table->ports ? port_count : 0;
	table->node_count = table->nodes ? node_count : 0;
	return table->ports && table->nodes ? 0 : -ENOMEM;
}

void ibs_side_table_release(struct ibs_side_table *table)
{
	for (uint32_t i = 0; i < table->port_count; i++)
		free(table->ports[i].entry);
	for (uint32_t i = 0; i < table->node_count; i++) {
		if (table->nodes[i].entry && table->layout.release_node)
			table->layout.release_node(table->nodes[i].entry);
		free(table->nodes[i].entry);
	}
	free(table->ports);
	free(table->nodes);
}
