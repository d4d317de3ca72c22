#include "source/files/topology_cables.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"

#define GUID "0x%016" PRIx64

#define fail_at(cables, line, ...) \
	ibs_lines_fail((cables)->lines, line, (cables)->err, __VA_ARGS__)

int ibs_listed_cables_add(struct ibs_listed_cables *cables,
			  struct ibs_listed_end end, struct ibs_mode mode)
{
	struct ibs_port *port = &cables->graph->ports[end.port];
	uint32_t earlier = ibs_index_get(&cables->by_port, end.port);

	if (earlier != IBS_NONE)
		return fail_at(cables, end.line,
			       "port %u is on line %u too; remove one",
			       port->number, cables->ends[earlier].line);
	if (ibs_array_reserve(cables->ends, cables->capacity,
			      cables->count + 1) ||
	    ibs_index_put(&cables->by_port, end.port, cables->count))
		return ibs_fail_memory(cables->err);
	cables->ends[cables->count++] = end;
	port->link = (struct ibs_link){
		.state = IBS_STATE_ACTIVE,
		.phys_state = IBS_PHYS_LINK_UP,
		.mode = mode,
	};
	return 0;
}

/* Only some devices can be asked about FDR10; the others call it QDR. */
static bool speeds_agree(uint8_t a, uint8_t b)
{
	return !a || !b || a == b ||
	       (IBS_MIN(a, b) == IBS_QDR && IBS_MAX(a, b) == IBS_FDR10);
}

/* @later is the second of a cable's two lines. */
static int join_modes(struct ibs_listed_cables *cables,
		      const struct ibs_listed_end *earlier,
		      const struct ibs_listed_end *later)
{
	struct ibs_mode *a = &cables->graph->ports[earlier->port].link.mode;
	struct ibs_mode *b = &cables->graph->ports[later->port].link.mode;
	char here[IBS_MODE_TEXT_SIZE], there[IBS_MODE_TEXT_SIZE];

	if (cables->unfinished && a->speed && a->speed != b->speed &&
	    later == &cables->ends[cables->count - 1])
		return fail_at(cables, later->line,
			       "the line breaks off: " IBS_CUT_SHORT);
	if ((a->width && b->width && a->width != b->width) ||
	    !speeds_agree(a->speed, b->speed))
		return fail_at(cables, later->line,
			       "this link is %s here and %s on line %u; make "
			       "both ends agree",
			       ibs_mode_text(here, *b),
			       ibs_mode_text(there, *a), earlier->line);
	a->width = b->width = IBS_MAX(a->width, b->width);
	a->speed = b->speed = IBS_MAX(a->speed, b->speed);
	return 0;
}

/* Every cable is listed from both ends, which reveals any lost line. */
static int settle(struct ibs_listed_cables *cables,
		  const struct ibs_listed_end *end)
{
	struct ibs_graph *graph = cables->graph;
	uint32_t node = ibs_graph_find(graph, end->guid);
	uint32_t peer = ibs_graph_port(graph, node, end->peer_number);
	uint32_t index = ibs_index_get(&cables->by_port, peer);

	if (node == IBS_NONE)
		return fail_at(cables, end->line,
			       "the cable leads to node " GUID
			       ", which is not described: " IBS_CUT_SHORT,
			       end->guid);
	if (index == IBS_NONE)
		return fail_at(cables, end->line,
			       "the cable leads to port %u of node " GUID
			       ", which is not listed there: " IBS_CUT_SHORT,
			       end->peer_number, end->guid);
	if (peer == end->port)
		return fail_at(cables, end->line,
			       "a port cannot be cabled to itself");
	if ((end->peer_type == IBS_SWITCH) != ibs_graph_on_switch(graph, peer))
		return fail_at(cables, end->line,
			       "node " GUID " is described as another kind of "
			       "node; make both agree",
			       end->guid);

	const struct ibs_listed_end *back = &cables->ends[index];

	if (back->guid != ibs_graph_node_of(graph, end->port)->guid ||
	    back->peer_number != graph->ports[end->port].number)
		return fail_at(cables, end->line,
			       "the cable leads to port %u of node " GUID
			       ", which line %u cables elsewhere; make both "
			       "ends agree",
			       end->peer_number, end->guid, back->line);
	if (back < end)
		return 0;
	ibs_graph_connect(graph, end->port, peer);
	return join_modes(cables, end, back);
}

int ibs_listed_cables_connect(struct ibs_listed_cables *cables)
{
	int rc = 0;

	if (!cables->count)
		return fail_at(cables, cables->lines->number,
			       "no cable is listed: " IBS_CUT_SHORT);
	for (uint32_t i = 0; !rc && i < cables->count; i++)
		rc = settle(cables, &cables->ends[i]);
	return rc;
}

void ibs_listed_cables_release(struct ibs_listed_cables *cables)
{
	free(cables->ends);
	ibs_index_release(&cables->by_port);
}
