#include "model/graph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define MELLANOX 0x2c9
#define AGGREGATION_NODE 0xcf09

struct ibs_graph *ibs_graph_create(void)
{
	struct ibs_graph *graph = calloc(1, sizeof(*graph));

	if (graph)
		graph->local_port = IBS_NONE;
	return graph;
}

void ibs_graph_destroy(struct ibs_graph *graph)
{
	if (!graph)
		return;
	ibs_index_release(&graph->by_guid);
	free(graph->nodes);
	free(graph->ports);
	free(graph);
}

/* Any host can set its description, so that counts only without a device id. */
static bool is_aggregation_node(const struct ibs_node *node)
{
	if (node->type != IBS_HCA)
		return false;
	if (node->device_id)
		return node->device_id == AGGREGATION_NODE &&
		       (!node->vendor_id || node->vendor_id == MELLANOX);
	return strstr(node->description, "Aggregation Node") != NULL;
}

static int check_node(const struct ibs_graph *graph,
		      const struct ibs_node *node, struct ibs_error *err)
{
	if (graph->node_count >= IBS_MAX_NODES ||
	    graph->port_count + node->port_count > IBS_MAX_PORTS)
		return ibs_fail(err, E2BIG,
				"more than %d nodes or %d ports, which no "
				"subnet can address",
				IBS_MAX_NODES, IBS_MAX_PORTS);
	if (node->port_count < 1 || node->port_count > IBS_MAX_NODE_PORTS)
		return ibs_fail(err, EINVAL,
				"node 0x%016" PRIx64
				" has %u ports; 1 to %d are possible",
				node->guid, node->port_count,
				IBS_MAX_NODE_PORTS);
	if (node->type >= IBS_NODE_TYPE_COUNT)
		return ibs_fail(err, EINVAL,
				"node 0x%016" PRIx64 " is of no known type",
				node->guid);
	if (ibs_graph_find(graph, node->guid) != IBS_NONE)
		return ibs_fail(err, EEXIST,
				"node 0x%016" PRIx64 " appears twice",
				node->guid);
	return 0;
}

void ibs_graph_describe(struct ibs_graph *graph, uint32_t node,
			const char *description)
{
	struct ibs_node *own = &graph->nodes[node];

	ibs_text_clean(own->description, sizeof(own->description), description,
		       sizeof(own->description) - 1);
	if (is_aggregation_node(own))
		own->type = IBS_SHARP;
}

int ibs_graph_add_node(struct ibs_graph *graph, const struct ibs_node *node,
		       struct ibs_error *err)
{
	uint32_t index = graph->node_count;
	int rc = check_node(graph, node, err);

	if (rc)
		return rc;
	if (ibs_array_reserve(graph->nodes, graph->node_capacity, index + 1) ||
	    ibs_array_reserve(graph->ports, graph->port_capacity,
			      graph->port_count + node->port_count) ||
	    ibs_index_put(&graph->by_guid, node->guid, index))
		return ibs_fail_memory(err);

	struct ibs_node *added = &graph->nodes[graph->node_count++];

	*added = *node;
	added->first_port = graph->port_count;
	ibs_graph_describe(graph, index, node->description);
	for (unsigned number = 1; number <= node->port_count; number++)
		graph->ports[graph->port_count++] = (struct ibs_port){
			.node = index,
			.peer = IBS_NONE,
			.number = (uint8_t)number,
		};
	return (int)index;
}

int ibs_graph_connect(struct ibs_graph *graph, uint32_t a, uint32_t b)
{
	struct ibs_port *ports = graph->ports;

	if (a >= graph->port_count || b >= graph->port_count || a == b)
		return -EINVAL;
	if ((ports[a].peer != IBS_NONE && ports[a].peer != b) ||
	    (ports[b].peer != IBS_NONE && ports[b].peer != a))
		return -EEXIST;
	ports[a].peer = b;
	ports[b].peer = a;
	return 0;
}

uint32_t ibs_graph_find(const struct ibs_graph *graph, uint64_t guid)
{
	return ibs_index_get(&graph->by_guid, guid);
}

uint32_t ibs_graph_port(const struct ibs_graph *graph, uint32_t node,
			unsigned number)
{
	if (node >= graph->node_count || number < 1 ||
	    number > graph->nodes[node].port_count)
		return IBS_NONE;
	return graph->nodes[node].first_port + number - 1;
}

uint32_t ibs_graph_same_port(const struct ibs_graph *graph,
			     const struct ibs_graph *other, uint32_t port)
{
	if (port == IBS_NONE)
		return IBS_NONE;

	uint64_t guid = ibs_graph_node_of(other, port)->guid;

	return ibs_graph_port(graph, ibs_graph_find(graph, guid),
			      other->ports[port].number);
}

const char *ibs_node_type_name(enum ibs_node_type type)
{
	static const char *const names[IBS_NODE_TYPE_COUNT] = {
		[IBS_SWITCH] = "switch",
		[IBS_HCA] = "hca",
		[IBS_ROUTER] = "router",
		[IBS_SHARP] = "sharp",
	};

	return names[type];
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

uint64_t ibs_graph_fingerprint(const struct ibs_graph *graph)
{
	uint64_t sum = graph->node_count;

	for (uint32_t i = 0; i < graph->port_count; i++) {
		const struct ibs_port *port = &graph->ports[i];

		if (port->peer == IBS_NONE)
			continue;

		uint64_t hash =
			mix(port->number, graph->nodes[port->node].guid);

		hash = mix(hash, ibs_graph_node_of(graph, port->peer)->guid);
		sum += mix(hash, (uint64_t)ibs_mode_rate_bps(port->link.mode));
	}
	return sum;
}
