#include "analysis/topology/missing_links.h"

#include <string.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/chassis.h"

static bool is_long_down(const struct ibs_fabric *fabric, uint32_t port,
			 int64_t limit_ns)
{
	const struct ibs_port *own = &fabric->graph->ports[port];
	int64_t down_ns = fabric->ports[port]->down_ns;

	return own->peer != IBS_NONE && own->origin != IBS_EXPECTED &&
	       down_ns && down_ns < limit_ns;
}

bool ibs_link_forgotten(const struct ibs_fabric *fabric, uint32_t port,
			int64_t limit_ns)
{
	/* A cable is still there while any of its planes is. */
	IBS_FOR_PLANES (plane, fabric->planes, port)
		if (!is_long_down(fabric, plane, limit_ns))
			return false;
	return true;
}

/* One end of a cable of another graph, and its node in ours if it is there. */
struct loan {
	uint32_t port, node;
};

static bool is_free(const struct ibs_graph *graph, const struct ibs_graph *from,
		    struct loan end)
{
	uint32_t port =
		ibs_graph_port(graph, end.node, from->ports[end.port].number);

	return end.node == IBS_NONE ||
	       (port != IBS_NONE && graph->ports[port].peer == IBS_NONE);
}

static int borrow_node(struct ibs_graph *graph, const struct ibs_graph *from,
		       uint32_t from_port, enum ibs_origin origin)
{
	struct ibs_node node = *ibs_graph_node_of(from, from_port);
	uint32_t index = ibs_graph_find(graph, node.guid);

	node.origin = origin;
	return index != IBS_NONE ? (int)index :
				   ibs_graph_add_node(graph, &node, NULL);
}

/* The port GUID that the planes of a host share, or 0. */
static uint64_t shared_guid(const struct ibs_graph *graph, uint32_t node)
{
	uint32_t first = graph->nodes[node].first_port;

	for (uint32_t i = 0; i < graph->nodes[node].port_count; i++)
		if (graph->ports[first + i].peer != IBS_NONE &&
		    ibs_port_shares_guid(graph, first + i))
			return graph->ports[first + i].address.port_guid;
	return 0;
}

static int borrow_cable(struct ibs_graph *graph, const struct ibs_graph *from,
			const struct loan ends[2], enum ibs_origin origin)
{
	uint32_t ports[2];

	if (!is_free(graph, from, ends[0]) || !is_free(graph, from, ends[1]))
		return 0;
	for (int i = 0; i < 2; i++) {
		int node =
			ends[i].node != IBS_NONE ?
				(int)ends[i].node :
				borrow_node(graph, from, ends[i].port, origin);

		/* A graph that is full goes without its memories. */
		if (node < 0)
			return node == -ENOMEM ? node : 0;
		ports[i] = ibs_graph_port(graph, node,
					  from->ports[ends[i].port].number);
	}
	if (ibs_graph_connect(graph, ports[0], ports[1]))
		return 0;
	for (int i = 0; i < 2; i++) {
		struct ibs_port *port = &graph->ports[ports[i]];

		port->origin = origin;
		/* It shows which ports of a host are planes of one. */
		if (!port->address.port_guid &&
		    ibs_graph_node_of(from, ends[i].port)->guid ==
			    ibs_graph_node_of(graph, ports[i])->guid)
			port->address.port_guid =
				from->ports[ends[i].port].address.port_guid;
		if (!port->address.port_guid)
			port->address.port_guid =
				shared_guid(graph, port->node);
		/* The shape counts a cable at the rate that it should have. */
		if (!ibs_mode_rate_bps(port->link.mode))
			port->link.mode = from->ports[ends[i].port].link.mode;
	}
	return 0;
}

/* Node @index of @old, or its replacement, in @graph; or IBS_NONE. */
static uint32_t node_now(const struct ibs_graph *graph,
			 const struct ibs_graph *old,
			 const struct ibs_cabling *match, uint32_t index)
{
	return match->found_node[index] != IBS_NONE ?
		       match->found_node[index] :
		       ibs_graph_find(graph, old->nodes[index].guid);
}

static bool has_cable(const struct ibs_graph *plan, const struct ibs_graph *old,
		      uint32_t port)
{
	uint32_t near = ibs_graph_same_port(plan, old, port);
	uint32_t far = ibs_graph_same_port(plan, old, old->ports[port].peer);

	return near != IBS_NONE && far != IBS_NONE &&
	       plan->ports[near].peer == far;
}

static bool has_lost_row(const struct ibs_fabric *before, uint32_t port,
			 const struct ibs_plan_fit *sheet)
{
	return sheet && sheet->graph && !sheet->refused &&
	       before->plan.lines[port] && !sheet->lines[port];
}

/* What a plan has stays remembered too: the next run may be without it. */
static bool is_overdue(const struct ibs_fabric *before, uint32_t port,
		       struct ibs_forgetting forgetting)
{
	const struct ibs_graph *old = before->graph;

	if ((forgetting.new_plan &&
	     !has_cable(forgetting.new_plan, old, port)) ||
	    has_lost_row(before, port, forgetting.new_sheet))
		forgetting.limit_ns = forgetting.now_ns;
	return ibs_link_forgotten(before, port, forgetting.limit_ns) ||
	       ibs_link_forgotten(before, old->ports[port].peer,
				  forgetting.limit_ns);
}

/* Gives @node the cables that node @index of @before had. */
static int recall_node(struct ibs_graph *graph, uint32_t node,
		       const struct ibs_fabric *before, uint32_t index,
		       const struct ibs_cabling *match,
		       struct ibs_forgetting forgetting)
{
	const struct ibs_graph *old = before->graph;
	const struct ibs_node *was = &old->nodes[index];
	int rc = 0;

	/* A lost reply must not rename a node. */
	if (!graph->nodes[node].description[0] &&
	    graph->nodes[node].guid == was->guid)
		memcpy(graph->nodes[node].description, was->description,
		       sizeof(was->description));
	for (uint32_t i = 0; i < was->port_count && !rc; i++) {
		uint32_t port = was->first_port + i,
			 peer = old->ports[port].peer;

		if (peer == IBS_NONE ||
		    old->ports[port].origin == IBS_EXPECTED ||
		    is_overdue(before, port, forgetting))
			continue;

		struct loan ends[2] = {
			{ port, node },
			{ peer,
			  node_now(graph, old, match, old->ports[peer].node) },
		};

		rc = borrow_cable(graph, old, ends, IBS_REMEMBERED);
	}
	return rc;
}

int ibs_add_remembered_links(struct ibs_graph *graph,
			     const struct ibs_fabric *before,
			     const struct ibs_cabling *match,
			     struct ibs_forgetting forgetting)
{
	uint32_t found_count = graph->node_count;
	int rc = 0;

	/* Recalled nodes are appended, and so get their own turn. */
	for (uint32_t node = 0; node < graph->node_count && !rc; node++) {
		uint32_t index =
			node < found_count ?
				match->expected_node[node] :
				ibs_graph_find(before->graph,
					       graph->nodes[node].guid);

		if (index != IBS_NONE)
			rc = recall_node(graph, node, before, index, match,
					 forgetting);
	}
	return rc;
}

int ibs_add_expected_links(struct ibs_graph *graph,
			   const struct ibs_graph *expected,
			   struct ibs_cabling *cabling)
{
	int rc = ibs_cabling_compare(expected, graph, cabling);
	bool added = false;

	for (uint32_t i = 0; !rc && i < cabling->count; i++) {
		if (cabling->differences[i].type != IBS_CABLE_MISSING)
			continue;

		uint32_t port = cabling->differences[i].expected;
		uint32_t peer = expected->ports[port].peer;
		struct loan ends[2] = {
			{ port,
			  cabling->found_node[expected->ports[port].node] },
			{ peer,
			  cabling->found_node[expected->ports[peer].node] },
		};

		rc = borrow_cable(graph, expected, ends, IBS_EXPECTED);
		added = true;
	}
	if (rc || !added)
		return rc;
	ibs_cabling_release(cabling);
	return ibs_cabling_compare(expected, graph, cabling);
}
