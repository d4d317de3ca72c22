#include "source/files/topology_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "source/files/text_file.h"
#include "source/files/topology_line.h"

#define GUID "0x%016" PRIx64
#define CUT_SHORT "the file is cut short or has lost lines; save it again"

/* The peer that a port's line names; its node may come later in the file. */
struct claim {
	uint64_t guid;
	uint32_t port, number;
	unsigned line;
	enum ibs_node_type type;
};

struct reader {
	struct ibs_lines lines;
	struct ibs_error *err;
	struct ibs_graph *graph;
	struct claim *claims;
	uint32_t claim_count, claim_capacity;
	struct ibs_index claim_of_port;

	/* The next node's key=value lines so far; the first is line @head. */
	struct ibs_node next;
	uint64_t next_port_guid;
	unsigned head;

	uint64_t origin_guid, origin_port_guid;
	bool unfinished; /* the last line is a port's, and has no ending */
};

#define fail_at(reader, line, ...) \
	ibs_lines_fail(&(reader)->lines, line, (reader)->err, __VA_ARGS__)
#define fail(reader, ...) fail_at(reader, (reader)->lines.number, __VA_ARGS__)

static int take_node(struct reader *reader,
		     const struct ibs_topology_line *line)
{
	struct ibs_graph *graph = reader->graph;
	struct ibs_node *node = &reader->next;
	struct ibs_error why;

	if (node->guid && node->guid != line->guid)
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
	memcpy(node->description, line->description, sizeof(node->description));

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
				    "above it: " CUT_SHORT);

	const struct ibs_node *node = &graph->nodes[graph->node_count - 1];
	uint32_t port =
		ibs_graph_port(graph, graph->node_count - 1, line->number);

	if (port == IBS_NONE)
		return fail(reader, "node " GUID " has ports 1 to %u, not %u",
			    node->guid, node->port_count, line->number);

	uint32_t earlier = ibs_index_get(&reader->claim_of_port, port);

	if (earlier != IBS_NONE)
		return fail(reader, "port %u is on line %u too; remove one",
			    line->number, reader->claims[earlier].line);
	if (ibs_array_reserve(reader->claims, reader->claim_capacity,
			      reader->claim_count + 1) ||
	    ibs_index_put(&reader->claim_of_port, port, reader->claim_count))
		return ibs_fail_memory(reader->err);
	reader->claims[reader->claim_count++] = (struct claim){
		.guid = line->guid,
		.port = port,
		.number = line->peer_number,
		.line = reader->lines.number,
		.type = line->node_type,
	};
	if (node->type != IBS_SWITCH)
		graph->ports[port].address = line->address;
	graph->ports[port].link = (struct ibs_link){
		.state = IBS_STATE_ACTIVE,
		.phys_state = IBS_PHYS_LINK_UP,
		.mode = line->mode,
	};
	reader->unfinished = !reader->lines.ended;
	return 0;
}

static int take_line(struct reader *reader)
{
	struct ibs_topology_line line;

	ibs_topology_line_parse(reader->lines.text, &line);
	switch (line.type) {
	case IBS_LINE_OTHER:
		return 0;
	case IBS_LINE_BROKEN:
		return fail(reader,
			    "cannot read this line; a node reads Switch 36 "
			    "\"S-GUID\", and a port [1] \"H-GUID\"[1]");
	case IBS_LINE_ORIGIN:
		reader->origin_guid = line.guid;
		reader->origin_port_guid = line.value;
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

/* Only some devices can be asked about FDR10; the others call it QDR. */
static bool speeds_agree(uint8_t a, uint8_t b)
{
	return !a || !b || a == b ||
	       (IBS_MIN(a, b) == IBS_QDR && IBS_MAX(a, b) == IBS_FDR10);
}

/* @later is the second of a cable's two lines. */
static int join_modes(struct reader *reader, const struct claim *earlier,
		      const struct claim *later)
{
	struct ibs_mode *a = &reader->graph->ports[earlier->port].link.mode;
	struct ibs_mode *b = &reader->graph->ports[later->port].link.mode;
	char here[IBS_MODE_TEXT_SIZE], there[IBS_MODE_TEXT_SIZE];

	if (reader->unfinished && a->speed && a->speed != b->speed &&
	    later == &reader->claims[reader->claim_count - 1])
		return fail_at(reader, later->line,
			       "the line breaks off: " CUT_SHORT);
	if ((a->width && b->width && a->width != b->width) ||
	    !speeds_agree(a->speed, b->speed))
		return fail_at(reader, later->line,
			       "this link is %s here and %s on line %u; make "
			       "both ends agree",
			       ibs_mode_text(here, *b),
			       ibs_mode_text(there, *a), earlier->line);
	a->width = b->width = IBS_MAX(a->width, b->width);
	a->speed = b->speed = IBS_MAX(a->speed, b->speed);
	return 0;
}

/* Every cable is listed from both ends, which reveals any lost line. */
static int settle(struct reader *reader, const struct claim *claim)
{
	struct ibs_graph *graph = reader->graph;
	uint32_t node = ibs_graph_find(graph, claim->guid);
	uint32_t peer = ibs_graph_port(graph, node, claim->number);
	uint32_t index = ibs_index_get(&reader->claim_of_port, peer);

	if (node == IBS_NONE)
		return fail_at(reader, claim->line,
			       "the cable leads to node " GUID
			       ", which is not described: " CUT_SHORT,
			       claim->guid);
	if (index == IBS_NONE)
		return fail_at(reader, claim->line,
			       "the cable leads to port %u of node " GUID
			       ", which is not listed there: " CUT_SHORT,
			       claim->number, claim->guid);
	if (peer == claim->port)
		return fail_at(reader, claim->line,
			       "a port cannot be cabled to itself");
	if ((claim->type == IBS_SWITCH) != ibs_graph_on_switch(graph, peer))
		return fail_at(reader, claim->line,
			       "node " GUID " is described as another kind of "
			       "node; make both agree",
			       claim->guid);

	const struct claim *back = &reader->claims[index];

	if (back->guid != ibs_graph_node_of(graph, claim->port)->guid ||
	    back->number != graph->ports[claim->port].number)
		return fail_at(reader, claim->line,
			       "the cable leads to port %u of node " GUID
			       ", which line %u cables elsewhere; make both "
			       "ends agree",
			       claim->number, claim->guid, back->line);
	if (back < claim)
		return 0;
	ibs_graph_connect(graph, claim->port, peer);
	return join_modes(reader, claim, back);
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
			       "no node follows this line: " CUT_SHORT);
	if (!reader->graph->node_count)
		return ibs_fail(reader->err, EINVAL,
				"%s describes no node; give it the output of "
				"ibnetdiscover with no list option (-l, -p), "
				"or of ibsweep topology --save; or CSV with "
				"the columns node, port, peer and peer_port",
				reader->lines.name);
	if (!reader->claim_count)
		return fail(reader, "no cable is listed: " CUT_SHORT);
	for (uint32_t i = 0; !rc && i < reader->claim_count; i++)
		rc = settle(reader, &reader->claims[i]);
	find_local_port(reader);
	return rc;
}

int ibs_topology_parse(const char *name, const void *bytes, size_t size,
		       struct ibs_graph **graph, struct ibs_error *err)
{
	struct reader reader = { .err = err };
	int rc = ibs_lines_begin(&reader.lines, name, bytes, size, err);

	if (rc)
		return rc;
	reader.graph = ibs_graph_create();
	rc = reader.graph ? take_lines(&reader) : ibs_fail_memory(err);
	ibs_lines_end(&reader.lines);
	free(reader.claims);
	ibs_index_release(&reader.claim_of_port);
	if (rc)
		ibs_graph_destroy(reader.graph);
	else
		*graph = reader.graph;
	return rc;
}

int ibs_topology_read(const char *name, int fd, struct ibs_graph **graph,
		      struct ibs_error *err)
{
	struct ibs_file file;
	int rc = ibs_file_read(name, fd, &file, err);

	if (!rc)
		rc = ibs_topology_parse(name, file.bytes, file.size, graph,
					err);
	free(file.bytes);
	return rc;
}

int ibs_topology_load(const char *path, struct ibs_graph **graph,
		      struct ibs_error *err)
{
	struct ibs_file file;
	int rc = ibs_file_load(path, &file, err);

	if (!rc)
		rc = ibs_topology_parse(path, file.bytes, file.size, graph,
					err);
	free(file.bytes);
	return rc;
}
