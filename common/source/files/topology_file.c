#include "source/files/topology_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "source/files/ports_report.h"
#include "source/files/topology_cables.h"
#include "source/files/topology_line.h"

#define GUID "0x%016" PRIx64

struct reader {
	struct ibs_lines lines;
	struct ibs_error *err;
	struct ibs_graph *graph;
	struct ibs_listed_cables cables;

	/* The next node's key=value lines so far; the first is line @head. */
	struct ibs_node next;
	uint64_t next_port_guid;
	unsigned head;

	uint64_t origin_guid, origin_port_guid;
	bool wrapped; /* some lines had to be joined */
};

#define fail_at(reader, line, ...) \
	ibs_lines_fail(&(reader)->lines, line, (reader)->err, __VA_ARGS__)
#define fail(reader, ...) fail_at(reader, (reader)->lines.number, __VA_ARGS__)

/*
 * For the chips of a director, ibdiagnet writes switchguid=SYSTEM(NODE), where
 * ibnetdiscover has NODE(PORT).
 */
static bool is_announced_as_chip(const struct reader *reader,
				 const struct ibs_topology_line *line)
{
	const struct ibs_node *node = &reader->next;

	return line->node_type == IBS_SWITCH &&
	       reader->next_port_guid == line->guid &&
	       (!node->system_guid || node->system_guid == node->guid);
}

static int take_node(struct reader *reader,
		     const struct ibs_topology_line *line)
{
	struct ibs_graph *graph = reader->graph;
	struct ibs_node *node = &reader->next;
	struct ibs_error why;

	if (node->guid != line->guid && is_announced_as_chip(reader, line))
		node->system_guid = node->guid;
	else if (node->guid && node->guid != line->guid)
		return fail(reader,
			    "this is node " GUID ", but the lines above "
			    "announce " GUID "; make them agree",
			    line->guid, node->guid);
	if (ibs_graph_find(graph, line->guid) != IBS_NONE)
		return fail(reader,
			    "node " GUID " appears twice; keep one run of "
			    "ibnetdiscover in the file",
			    line->guid);
	if (line->number > IBS_MAX_NODE_PORTS)
		return fail(reader, "a node has at most %d ports, not %u",
			    IBS_MAX_NODE_PORTS, line->number);
	node->guid = line->guid;
	node->type = (uint8_t)line->node_type;
	node->port_count = (uint8_t)line->number;
	if (line->name)
		ibs_text_clean(node->description, sizeof(node->description),
			       line->name, line->name_length);

	int index = ibs_graph_add_node(graph, node, &why);

	if (index == -ENOMEM)
		return ibs_fail_memory(reader->err);
	if (index < 0)
		return fail(reader, "%s", why.text);
	for (uint32_t port = graph->nodes[index].first_port;
	     node->type == IBS_SWITCH && port < graph->port_count; port++) {
		graph->ports[port].address = line->address;
		graph->ports[port].address.port_guid =
			reader->next_port_guid ? reader->next_port_guid :
						 line->guid;
	}
	*node = (struct ibs_node){ 0 };
	reader->next_port_guid = 0;
	reader->head = 0;
	return 0;
}

static int take_port(struct reader *reader,
		     const struct ibs_topology_line *line)
{
	struct ibs_graph *graph = reader->graph;

	if (!graph->node_count || reader->head)
		return fail(reader, "a port with no Switch, Ca or Rt line "
				    "above it: " IBS_CUT_SHORT);

	const struct ibs_node *node = &graph->nodes[graph->node_count - 1];
	uint32_t port =
		ibs_graph_port(graph, graph->node_count - 1, line->number);

	if (port == IBS_NONE)
		return fail(reader, "node " GUID " has ports 1 to %u, not %u",
			    node->guid, node->port_count, line->number);
	if (node->type != IBS_SWITCH)
		graph->ports[port].address = line->address;
	reader->cables.unfinished = !reader->lines.ended;
	return ibs_listed_cables_add(
		&reader->cables,
		(struct ibs_listed_end){ line->guid, port, line->peer_number,
					 reader->lines.number,
					 line->node_type },
		line->mode);
}

/* Parses the current line, with those that were broken off it. */
static int read_line(struct reader *reader, struct ibs_topology_line *line)
{
	struct ibs_lines *lines = &reader->lines;
	char next[sizeof(lines->text)];

	ibs_topology_line_parse(lines->text, line);
	if (!ibs_topology_line_may_go_on(line) ||
	    !ibs_lines_peek(lines, next) ||
	    !ibs_topology_line_may_end_in(line, next))
		return 0;
	if (ibs_lines_join(lines, &ibs_topology_syntax)) {
		reader->wrapped = true;
		ibs_topology_line_parse(lines->text, line);
	} else if (!line->is_whole && ibs_topology_line_goes_on(line, next)) {
		return fail(reader, "this line seems to go on in the next, but "
				    "the two do not fit: " IBS_WRAPPED);
	}
	return 0;
}

static int take_line(struct reader *reader)
{
	struct ibs_topology_line line;
	int rc = read_line(reader, &line);

	if (rc)
		return rc;
	switch (line.type) {
	case IBS_LINE_OTHER:
	case IBS_LINE_STUB:
		return 0;
	case IBS_LINE_BROKEN:
		return fail(reader,
			    "cannot read this line; a node reads Switch 36 "
			    "\"S-GUID\", and a port [1] \"H-GUID\"[1]");
	case IBS_LINE_ORIGIN:
		reader->origin_guid = line.guid;
		reader->origin_port_guid = line.value;
		return 0;
	case IBS_LINE_BY_PORT:
		reader->graph->by_port_guid = true;
		return 0;
	case IBS_LINE_NODE:
		return take_node(reader, &line);
	case IBS_LINE_PORT:
		return take_port(reader, &line);
	case IBS_LINE_VENDOR:
		reader->next.vendor_id = (uint32_t)line.value;
		break;
	case IBS_LINE_DEVICE:
		reader->next.device_id = (uint16_t)line.value;
		break;
	case IBS_LINE_SYSTEM:
		reader->next.system_guid = line.value;
		break;
	case IBS_LINE_GUID:
		reader->next.guid = line.guid;
		reader->next_port_guid = line.value;
		break;
	}
	if (!reader->head)
		reader->head = reader->lines.number;
	return 0;
}

static void find_local_port(const struct reader *reader)
{
	struct ibs_graph *graph = reader->graph;
	uint32_t node = ibs_graph_find(graph, reader->origin_guid);
	uint32_t port;

	for (unsigned number = 1;
	     (port = ibs_graph_port(graph, node, number)) != IBS_NONE; number++)
		if (graph->ports[port].peer != IBS_NONE &&
		    (graph->local_port == IBS_NONE ||
		     graph->ports[port].address.port_guid ==
			     reader->origin_port_guid))
			graph->local_port = port;
}

static int take_copy(struct reader *reader, struct ibs_copied_name *names)
{
	struct ibs_topology_line line;
	int rc = read_line(reader, &line);

	if (rc || !line.name ||
	    (line.type == IBS_LINE_PORT && !line.name_length))
		return rc;

	uint32_t node = ibs_graph_find(reader->graph, line.guid);

	if (node == IBS_NONE ||
	    ibs_name_add_copy(&names[node], line.name, line.name_length,
			      reader->lines.number))
		return 0;
	return fail(reader,
		    "the name of node " GUID " differs from that on "
		    "line %u: " IBS_WRAPPED,
		    line.guid, names[node].line);
}

/* A name is also on the line of each port that leads to its node. */
static int mend_names(struct reader *reader)
{
	struct ibs_graph *graph = reader->graph;
	struct ibs_copied_name *names =
		ibs_array_create(graph->node_count, sizeof(*names));
	int rc = names ? 0 : ibs_fail_memory(reader->err);

	ibs_lines_rewind(&reader->lines);
	while (!rc && ibs_lines_next(&reader->lines, NULL) > 0)
		rc = take_copy(reader, names);
	for (uint32_t n = 0; !rc && n < graph->node_count; n++) {
		rc = ibs_name_require_certain(&names[n], &reader->lines,
					      reader->err);
		ibs_graph_describe(graph, n, names[n].text);
	}
	free(names);
	return rc;
}

static int take_lines(struct reader *reader)
{
	int rc;

	while ((rc = ibs_lines_next(&reader->lines, reader->err)) > 0) {
		rc = take_line(reader);
		if (rc)
			return rc;
	}
	if (rc)
		return rc;
	if (reader->head)
		return fail_at(reader, reader->head,
			       "no node follows this line: " IBS_CUT_SHORT);
	if (!reader->graph->node_count) {
		ibs_lines_rewind(&reader->lines);
		return ibs_ports_report_read(&reader->lines, &reader->cables);
	}
	rc = ibs_listed_cables_connect(&reader->cables);
	find_local_port(reader);
	return !rc && reader->wrapped ? mend_names(reader) : rc;
}

int ibs_topology_parse(const char *name, const void *bytes, size_t size,
		       struct ibs_graph **graph, struct ibs_error *err)
{
	struct reader reader = { .err = err };
	int rc = ibs_lines_begin(&reader.lines, name, bytes, size, err);

	if (rc)
		return rc;
	reader.graph = ibs_graph_create();
	reader.cables =
		(struct ibs_listed_cables){ &reader.lines, err, reader.graph };
	rc = reader.graph ? take_lines(&reader) : ibs_fail_memory(err);
	if (!rc && !reader.graph->node_count)
		rc = ibs_fail(err, EINVAL,
			      "%s describes no node; give it the output of "
			      "ibnetdiscover, ibnetdiscover -p or ibsweep "
			      "topology --save; or CSV with "
			      "the columns node, port, peer and peer_port",
			      name);
	ibs_lines_end(&reader.lines);
	ibs_listed_cables_release(&reader.cables);
	if (rc)
		ibs_graph_destroy(reader.graph);
	else
		*graph = reader.graph;
	return rc;
}
