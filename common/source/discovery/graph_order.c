#include "source/discovery/graph_order.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static int compare_nodes(const void *a, const void *b)
{
	const struct ibs_node *x = a, *y = b;

	if ((x->type == IBS_SWITCH) != (y->type == IBS_SWITCH))
		return x->type == IBS_SWITCH ? -1 : 1;
	return (x->guid > y->guid) - (x->guid < y->guid);
}

static int copy_nodes(struct ibs_graph *to, const struct ibs_graph *from)
{
	struct ibs_node *nodes =
		ibs_array_create(from->node_count, sizeof(*nodes));
	int rc = 0;

	if (!nodes)
		return -ENOMEM;
	memcpy(nodes, from->nodes, from->node_count * sizeof(*nodes));
	qsort(nodes, from->node_count, sizeof(*nodes), compare_nodes);
	for (uint32_t i = 0; i < from->node_count && rc >= 0; i++)
		rc = ibs_graph_add_node(to, &nodes[i], NULL);
	free(nodes);
	return rc < 0 ? rc : 0;
}

int ibs_graph_order(struct ibs_graph **graph)
{
	struct ibs_graph *from = *graph, *to = ibs_graph_create();

	if (!to || copy_nodes(to, from)) {
		ibs_graph_destroy(to);
		return -ENOMEM;
	}
	for (uint32_t i = 0; i < from->port_count; i++) {
		struct ibs_port *port =
			&to->ports[ibs_graph_same_port(to, from, i)];

		port->address = from->ports[i].address;
		port->link = from->ports[i].link;
		port->peer = ibs_graph_same_port(to, from, from->ports[i].peer);
	}
	to->local_port = ibs_graph_same_port(to, from, from->local_port);
	to->lacks = from->lacks;
	ibs_graph_destroy(from);
	*graph = to;
	return 0;
}
