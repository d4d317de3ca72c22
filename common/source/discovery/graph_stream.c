#include "source/discovery/graph_stream.h"

#include <string.h>

/* Raise the number when a structure changes its meaning. */
#define MAGIC "ibsweep1"

struct header {
	char magic[8];
	uint32_t node_size, port_size;
	uint32_t node_count, port_count, local_port;
};

static struct header header_of(const struct ibs_graph *graph)
{
	struct header header = {
		.node_size = sizeof(struct ibs_node),
		.port_size = sizeof(struct ibs_port),
		.node_count = graph->node_count,
		.port_count = graph->port_count,
		.local_port = graph->local_port,
	};

	memcpy(header.magic, MAGIC, sizeof(header.magic));
	return header;
}

int ibs_graph_write(const struct ibs_graph *graph, FILE *stream)
{
	struct header header = header_of(graph);

	fwrite(&header, sizeof(header), 1, stream);
	fwrite(graph->nodes, sizeof(*graph->nodes), graph->node_count, stream);
	fwrite(graph->ports, sizeof(*graph->ports), graph->port_count, stream);
	/* Last, where an agent that is older than its helper does not look. */
	fwrite(&graph->lacks, sizeof(graph->lacks), 1, stream);
	return fflush(stream) || ferror(stream) ? -EIO : 0;
}

static int cut_short(struct ibs_error *err)
{
	return ibs_fail(err, EBADMSG, "its graph is cut short");
}

static int inconsistent(struct ibs_error *err)
{
	return ibs_fail(err, EBADMSG, "its graph contradicts itself");
}

static bool port_is_sound(const struct ibs_port *port, uint32_t port_count)
{
	const struct ibs_link *link = &port->link;

	return (port->peer == IBS_NONE || port->peer < port_count) &&
	       port->address.lid <= IBS_MAX_LID && port->address.lmc <= 7 &&
	       link->state <= IBS_STATE_ACTIVE && link->mode.width <= 12 &&
	       link->mode.speed < IBS_SPEED_COUNT &&
	       link->widths_enabled < IBS_BIT(13) &&
	       link->speeds_enabled < IBS_BIT(IBS_SPEED_COUNT);
}

static int read_ports(FILE *stream, struct ibs_graph *graph,
		      struct ibs_error *err)
{
	struct ibs_port *ports = graph->ports, port;

	for (uint32_t i = 0; i < graph->port_count; i++) {
		if (fread(&port, sizeof(port), 1, stream) != 1)
			return cut_short(err);
		if (!port_is_sound(&port, graph->port_count) || port.peer == i)
			return inconsistent(err);
		ports[i].address = port.address;
		ports[i].peer = port.peer;
		ports[i].link = port.link;
	}
	for (uint32_t i = 0; i < graph->port_count; i++)
		if (ports[i].peer != IBS_NONE && ports[ports[i].peer].peer != i)
			return inconsistent(err);
	return fread(&graph->lacks, sizeof(graph->lacks), 1, stream) == 1 ?
		       0 :
		       cut_short(err);
}

static int read_into(FILE *stream, struct ibs_graph *graph,
		     struct ibs_error *err)
{
	struct header header, ours = header_of(graph);
	struct ibs_node node;

	if (fread(&header, sizeof(header), 1, stream) != 1)
		return cut_short(err);
	if (memcmp(&header, &ours, offsetof(struct header, node_count)) != 0)
		return ibs_fail(err, EPROTO,
				"it is of another version; restart the agent "
				"after an upgrade");
	for (uint32_t i = 0; i < header.node_count; i++) {
		if (fread(&node, sizeof(node), 1, stream) != 1)
			return cut_short(err);
		node.origin = IBS_FOUND;

		int rc = ibs_graph_add_node(graph, &node, err);

		if (rc < 0)
			return rc;
	}
	if (graph->port_count != header.port_count ||
	    header.local_port >= header.port_count)
		return inconsistent(err);
	graph->local_port = header.local_port;
	return read_ports(stream, graph, err);
}

int ibs_graph_read(FILE *stream, struct ibs_graph **graph,
		   struct ibs_error *err)
{
	struct ibs_graph *fresh = ibs_graph_create();
	int rc = fresh ? read_into(stream, fresh, err) : ibs_fail_memory(err);

	if (rc)
		ibs_graph_destroy(fresh);
	else
		*graph = fresh;
	return rc;
}
