#include "state/graph_state.h"

#include <stdlib.h>

#include "analysis/topology/planes.h"
#include "base/array.h"

#define OWNER struct ibs_node
static const struct ibs_member node_members[] = {
	IBS_GUID("guid", guid),
	IBS_GUID("system", system_guid),
	IBS_UP_TO("type", type, IBS_NODE_TYPE_COUNT - 1),
	IBS_NUMBER("ports", port_count),
	IBS_NUMBER("vendor", vendor_id),
	IBS_NUMBER("device", device_id),
	IBS_NUMBER("revision", revision),
	IBS_UP_TO("origin", origin, IBS_EXPECTED),
	IBS_STRING("description", description),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_port
static const struct ibs_member port_members[] = {
	IBS_UP_TO("origin", origin, IBS_EXPECTED),
	IBS_UP_TO("state", link.state, IBS_STATE_ACTIVE),
	IBS_UP_TO("width", link.mode.width, 12),
	IBS_UP_TO("speed", link.mode.speed, IBS_SPEED_COUNT - 1),
	{ NULL },
};

/* It shows which ports of a host are planes of one. */
static const struct ibs_member host_port_members[] = {
	IBS_GUID("guid", address.port_guid),
	{ NULL },
};
#undef OWNER

static void save_number(struct ibs_state_writer *writer, const char *key,
			uint64_t number)
{
	ibs_state_add_key(writer, key);
	ibs_state_add_number(writer, number);
}

void ibs_port_line_save(struct ibs_state_writer *writer, const char *record,
			const struct ibs_graph *graph, uint32_t port)
{
	ibs_state_add_record(writer, record);
	save_number(writer, "node", graph->ports[port].node);
	save_number(writer, "port", graph->ports[port].number);
}

static uint32_t port_named(struct ibs_state_reader *reader,
			   const struct ibs_graph *graph, const char *node_key,
			   const char *port_key)
{
	uint32_t port = ibs_graph_port(
		graph, (uint32_t)ibs_state_number(reader, node_key, UINT32_MAX),
		(unsigned)ibs_state_number(reader, port_key, UINT32_MAX));

	if (port == IBS_NONE)
		ibs_state_reject(reader, "names a port that is not there");
	return port;
}

uint32_t ibs_port_of_line(struct ibs_state_reader *reader,
			  const struct ibs_graph *graph)
{
	return port_named(reader, graph, "node", "port");
}

static void save_port(struct ibs_state_writer *writer,
		      const struct ibs_graph *graph,
		      const struct ibs_planes *planes, uint32_t index)
{
	const struct ibs_port *port = &graph->ports[index];

	if (port->peer == IBS_NONE && !ibs_link_up(&port->link) &&
	    index != graph->local_port)
		return;
	ibs_port_line_save(writer, "port", graph, index);
	if (port->peer < index) {
		save_number(writer, "peer", graph->ports[port->peer].node);
		save_number(writer, "peer_port",
			    graph->ports[port->peer].number);
	}
	if (index == graph->local_port)
		save_number(writer, "local", 1);
	if (ibs_is_plane(planes, index) && ibs_cable_of(planes, index) == index)
		save_number(writer, "first_plane", 1);
	ibs_members_save(writer, port_members, port);
	if (!ibs_graph_on_switch(graph, index))
		ibs_members_save(writer, host_port_members, port);
}

void ibs_graph_save(struct ibs_state_writer *writer,
		    const struct ibs_graph *graph,
		    const struct ibs_planes *planes)
{
	for (uint32_t node = 0; node < graph->node_count; node++) {
		ibs_line_save(writer, "node", node_members,
			      &graph->nodes[node]);
		if (ibs_is_asic(planes, node) &&
		    ibs_chassis_of(planes, node) == node)
			save_number(writer, "first_plane", 1);
	}
	for (uint32_t port = 0; port < graph->port_count; port++)
		save_port(writer, graph, planes, port);
}

static void restore_node(struct ibs_state_reader *reader,
			 struct ibs_graph *graph)
{
	struct ibs_node node = { 0 };

	ibs_members_restore(reader, node_members, &node);

	int rc = ibs_graph_add_node(graph, &node, NULL);

	if (rc == -ENOMEM)
		ibs_state_starve(reader);
	else if (rc < 0)
		ibs_state_reject(reader, "has an impossible node");
}

static void restore_port(struct ibs_state_reader *reader,
			 struct ibs_graph *graph)
{
	uint32_t port = ibs_port_of_line(reader, graph);

	if (port == IBS_NONE)
		return;
	ibs_members_restore(reader, port_members, &graph->ports[port]);
	ibs_members_restore(reader, host_port_members, &graph->ports[port]);
	if (ibs_state_number(reader, "local", 1))
		graph->local_port = port;
	if (ibs_state_value(reader, "peer") &&
	    ibs_graph_connect(graph, port,
			      port_named(reader, graph, "peer", "peer_port")))
		ibs_state_reject(reader, "has an impossible cable");
}

struct ibs_graph *ibs_graph_restore(struct ibs_state_reader *reader)
{
	struct ibs_graph *graph = ibs_graph_create();

	if (!graph) {
		ibs_state_starve(reader);
		return NULL;
	}
	for (ibs_state_rewind(reader); ibs_state_next(reader);) {
		if (ibs_state_is(reader, "node"))
			restore_node(reader, graph);
		else if (ibs_state_is(reader, "port"))
			restore_port(reader, graph);
	}
	if (graph->node_count && graph->local_port == IBS_NONE)
		ibs_state_reject(reader, "ends a graph that has no local port");
	if (!reader->rc && graph->node_count)
		return graph;
	ibs_graph_destroy(graph);
	return NULL;
}

static void find_firsts(struct ibs_state_reader *reader,
			const struct ibs_graph *graph,
			struct ibs_planes *firsts)
{
	uint32_t node = 0;

	for (ibs_state_rewind(reader); ibs_state_next(reader);) {
		bool is_node = ibs_state_is(reader, "node");

		node += is_node;
		if ((!is_node && !ibs_state_is(reader, "port")) ||
		    !ibs_state_value(reader, "first_plane"))
			continue;

		uint32_t at =
			is_node ? node - 1 : ibs_port_of_line(reader, graph);

		(is_node ? firsts->nodes : firsts->ports)[at] =
			(struct ibs_plane_member){ .first = at, .number = 1 };
	}
}

void ibs_planes_restore(struct ibs_state_reader *reader,
			const struct ibs_graph *graph,
			struct ibs_planes *planes)
{
	if (!planes)
		return;

	struct ibs_planes firsts = {
		ibs_array_create(graph->node_count, sizeof(*firsts.nodes)),
		ibs_array_create(graph->port_count, sizeof(*firsts.ports)),
	};

	if (firsts.nodes && firsts.ports) {
		find_firsts(reader, graph, &firsts);
		ibs_planes_keep_firsts(planes, graph, &firsts, graph);
	} else {
		ibs_state_starve(reader);
	}
	free(firsts.nodes);
	free(firsts.ports);
}
