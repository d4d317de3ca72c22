#include "analysis/topology/port_guids.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static uint64_t key_of(const struct ibs_graph *graph, uint32_t port,
		       uint64_t guid)
{
	return ibs_index_key(guid, ibs_graph_on_switch(graph, port) ?
					   0 :
					   graph->ports[port].number);
}

/*
 * A port that is not cabled shows no GUID. That of a switch or a recent card is
 * the node's, and older cards count up from there.
 */
static int index_guesses(struct ibs_index *owners,
			 const struct ibs_graph *graph, uint32_t port)
{
	const struct ibs_port *own = &graph->ports[port];
	uint64_t guid = graph->nodes[own->node].guid;

	if (ibs_index_put(owners, key_of(graph, port, guid), own->node))
		return -ENOMEM;
	if (ibs_graph_on_switch(graph, port))
		return 0;
	return ibs_index_put(owners, key_of(graph, port, guid + own->number),
			     own->node);
}

/* What is known is put in last, and so replaces a guess. */
static int index_ports(struct ibs_index *owners, const struct ibs_graph *graph)
{
	int rc = 0;

	for (int known = 0; known < 2; known++) {
		for (uint32_t port = 0; !rc && port < graph->port_count;
		     port++) {
			const struct ibs_port *own = &graph->ports[port];
			uint64_t guid = own->address.port_guid;

			if (graph->nodes[own->node].origin == IBS_EXPECTED ||
			    known != (guid != 0))
				continue;
			rc = known ? ibs_index_put(owners,
						   key_of(graph, port, guid),
						   own->node) :
				     index_guesses(owners, graph, port);
		}
	}
	return rc;
}

static uint32_t owner_of(const struct ibs_index *owners,
			 const struct ibs_graph *graph,
			 const struct ibs_node *node)
{
	uint32_t owner = IBS_NONE;

	for (uint32_t i = 0; owner == IBS_NONE && i < node->port_count; i++) {
		uint32_t port = node->first_port + i;
		uint64_t guid = graph->ports[port].address.port_guid;

		if (guid)
			owner = ibs_index_get(owners,
					      key_of(graph, port, guid));
	}
	return owner;
}

static bool has_port_guid(const struct ibs_graph *graph,
			  const struct ibs_node *node)
{
	for (uint32_t i = 0; i < node->port_count; i++)
		if (graph->ports[node->first_port + i].address.port_guid ==
		    node->guid)
			return true;
	return false;
}

/*
 * The GUID for a @node that @other lacks. In ibsim, that of its port can be
 * another card's own, and the node's is then the one below.
 */
static uint64_t stand_in(const struct ibs_graph *graph,
			 const struct ibs_node *node,
			 const struct ibs_graph *other,
			 const struct ibs_index *taken)
{
	uint32_t namesake = ibs_graph_find(other, node->guid);
	uint64_t guid = node->guid;

	if (namesake != IBS_NONE &&
	    other->nodes[namesake].origin != IBS_EXPECTED &&
	    has_port_guid(graph, node))
		guid--;
	while (ibs_index_get(taken, guid) != IBS_NONE)
		guid = ibs_index_key(guid, 1);
	return guid;
}

/* Fills @nodes, a copy of those of @graph, and @by_guid for them. */
static int identify(const struct ibs_graph *graph,
		    const struct ibs_graph *other, struct ibs_node *nodes,
		    struct ibs_index *by_guid)
{
	struct ibs_index owners = { 0 };
	struct ibs_index chassis = {
		0
	}; /* from an old system GUID to a node */
	int rc = index_ports(&owners, other);

	for (uint32_t n = 0; !rc && n < graph->node_count; n++) {
		uint32_t owner = owner_of(&owners, graph, &graph->nodes[n]);

		nodes[n] = graph->nodes[n];
		if (owner == IBS_NONE ||
		    ibs_index_get(by_guid, other->nodes[owner].guid) !=
			    IBS_NONE)
			continue;

		const struct ibs_node *real = &other->nodes[owner];

		if ((real->type == IBS_SWITCH) != (nodes[n].type == IBS_SWITCH))
			continue;
		nodes[n].guid = real->guid;
		if (real->system_guid)
			nodes[n].system_guid = real->system_guid;
		nodes[n].vendor_id = real->vendor_id;
		nodes[n].device_id = real->device_id;
		nodes[n].type = real->type;
		rc = ibs_index_put(by_guid, real->guid, n);
		if (!rc && graph->nodes[n].system_guid)
			rc = ibs_index_put(&chassis,
					   graph->nodes[n].system_guid, n);
	}
	for (uint32_t n = 0; !rc && n < graph->node_count; n++) {
		if (ibs_index_get(by_guid, nodes[n].guid) == n)
			continue;

		uint32_t sibling =
			ibs_index_get(&chassis, nodes[n].system_guid);

		if (sibling != IBS_NONE)
			nodes[n].system_guid = nodes[sibling].system_guid;
		nodes[n].guid = stand_in(graph, &nodes[n], other, by_guid);
		rc = ibs_index_put(by_guid, nodes[n].guid, n);
	}
	ibs_index_release(&owners);
	ibs_index_release(&chassis);
	return rc;
}

int ibs_graph_learn_guids(struct ibs_graph *graph,
			  const struct ibs_graph *other)
{
	if (!graph || !other || !graph->by_port_guid)
		return 0;

	struct ibs_node *nodes =
		ibs_array_create(graph->node_count, sizeof(*nodes));
	struct ibs_index by_guid = { 0 };
	int rc = nodes ? identify(graph, other, nodes, &by_guid) : -ENOMEM;

	if (rc) {
		ibs_index_release(&by_guid);
	} else {
		memcpy(graph->nodes, nodes, graph->node_count * sizeof(*nodes));
		ibs_index_release(&graph->by_guid);
		graph->by_guid = by_guid;
	}
	free(nodes);
	return rc;
}
