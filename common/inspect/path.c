/* The links from one port to another, by either model. */
#include "inspect.h"

#include <stdlib.h>

#include "analysis/findings/message.h"
#include "analysis/routes/passes.h"

/* A switch that answers nothing is given up long before. */
#define MOST_SWEEPS 12

static const struct ibs_target *target_at(const struct ibs_fabric *fabric,
					  const struct ibs_path_end *end)
{
	uint32_t port = ibs_graph_port(fabric->graph,
				       ibs_graph_find(fabric->graph, end->guid),
				       end->port);

	if (port == IBS_NONE || !fabric->ports[port])
		return ibs_switch_by_guid(fabric, end->guid);
	return ibs_fabric_target(fabric, port);
}

bool ibs_path_is_unfinished(struct ibs_path_query *query,
			    const struct ibs_report *report, int sweeps)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_target *from = target_at(fabric, &query->from);
	struct ibs_route_errand *errand = &query->errand;
	struct ibs_trace trace;

	/* The first sweep has no rates. */
	if (!fabric->routes || !from ||
	    fabric->routes->starved >= IBS_STARVED_SWEEPS ||
	    (sweeps >= MOST_SWEEPS && !query->broken_ns))
		return sweeps < 2;
	if (!errand->since) {
		*errand = ibs_errand_between(fabric, from, from, 1);
		errand->lid = query->to.lid;
		return true;
	}
	ibs_route_trace(fabric, errand, &trace);
	if (ibs_trace_awaits(fabric, &trace))
		return true;
	if (!ibs_route_is_broken(trace.end) || errand->since > 1)
		return false;

	/* The manager may be writing, so it is read once more. */
	if (!query->broken_ns)
		query->broken_ns = report->finished_ns;
	if (report->finished_ns - query->broken_ns >=
	    ibs_settling_ns(report->options))
		errand->since = fabric->routes->sweep + 1;
	return true;
}

static int add_link(struct ibs_path_links *path, uint32_t port, unsigned hop)
{
	if (ibs_array_reserve(path->items, path->capacity, path->count + 1))
		return -ENOMEM;
	path->items[path->count++] = (struct ibs_path_link){ port, hop };
	path->hops = hop;
	return 0;
}

static struct ibs_phrase name_of(const struct ibs_fabric *fabric, uint32_t node)
{
	struct ibs_place place = ibs_fabric_place(fabric, node, 0);

	return ibs_phrase_node(&place);
}

static void explain(const struct ibs_fabric *fabric,
		    const struct ibs_route_errand *errand,
		    const struct ibs_trace *trace, struct ibs_path_links *path)
{
	static const char *const words[] = {
		[IBS_ROUTE_BLOCKED] = "sends it over a link that is not active",
		[IBS_ROUTE_NO_ENTRY] = "has no entry for it",
		[IBS_ROUTE_UNCABLED] = "sends it to a port with no link",
		[IBS_ROUTE_WRONG_NODE] = "delivers it to another node",
		[IBS_ROUTE_CIRCLES] = "gets it back from a loop",
	};
	struct ibs_phrase at = name_of(fabric, trace->node);

	if (trace->end == IBS_ROUTE_UNREAD) {
		path->status = IBS_STATUS_UNKNOWN;
		ibs_error_set(&path->trouble,
			      "the forwarding table of %s could not be read: "
			      "run ibsweep check",
			      at.text);
	} else {
		path->status = IBS_STATUS_CRITICAL;
		ibs_error_set(&path->trouble,
			      "LID %u is not reached, as %s %s: run ibsweep "
			      "routes, and read the subnet manager's log",
			      errand->lid, at.text, words[trace->end]);
	}
}

/* Two ports may have the same LID. */
static bool ends_at(const struct ibs_fabric *fabric,
		    const struct ibs_trace *trace, const struct ibs_target *to)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t last =
		trace->count ?
			graph->ports[trace->ports[trace->count - 1]].peer :
			IBS_NONE;

	if (last != IBS_NONE && !ibs_graph_on_switch(graph, last))
		return last == to->first_port;
	return trace->node == to->node;
}

static int follow_tables(const struct ibs_fabric *fabric,
			 const struct ibs_path_query *query,
			 struct ibs_path_links *path)
{
	struct ibs_trace trace;

	ibs_route_trace(fabric, &query->errand, &trace);
	for (unsigned i = 0; i < trace.count; i++)
		if (add_link(path, trace.ports[i], path->hops + 1))
			return -ENOMEM;
	if (trace.node == IBS_NONE)
		trace.node = target_at(fabric, &query->from)->node;
	if (trace.end == IBS_ROUTE_ARRIVES &&
	    !ends_at(fabric, &trace, target_at(fabric, &query->to)))
		trace.end = IBS_ROUTE_WRONG_NODE;
	if (trace.end != IBS_ROUTE_ARRIVES)
		explain(fabric, &query->errand, &trace, path);
	return 0;
}

/* The switch that @port leads to, if it carries data; or IBS_NONE. */
static uint32_t beyond(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;

	if (ibs_route_exit(fabric, port) != IBS_ROUTE_GOES_ON ||
	    ibs_is_inner(fabric->planes, port))
		return IBS_NONE;
	return graph->ports[graph->ports[port].peer].node;
}

/* Sets @distances to 1 at @home, and so on; they stay 0 out of its reach. */
static void measure(const struct ibs_fabric *fabric, uint32_t home,
		    uint32_t *distances, uint32_t *queue)
{
	uint32_t count = 1;

	queue[0] = home;
	distances[home] = 1;
	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_node *node = &fabric->graph->nodes[queue[i]];

		for (uint32_t n = 0; n < node->port_count; n++) {
			uint32_t next = beyond(fabric, node->first_port + n);

			if (next == IBS_NONE || distances[next])
				continue;
			distances[next] = distances[queue[i]] + 1;
			queue[count++] = next;
		}
	}
}

/* Adds each link that brings a packet from @queue[0] nearer, hop by hop. */
static int add_shortest(const struct ibs_fabric *fabric,
			const uint32_t *distances, uint32_t *queue, bool *seen,
			struct ibs_path_links *path)
{
	unsigned last_hop = path->hops + distances[queue[0]] - 1;
	uint32_t count = 1;

	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_node *node = &fabric->graph->nodes[queue[i]];

		for (uint32_t n = 0; n < node->port_count; n++) {
			uint32_t next = beyond(fabric, node->first_port + n);

			if (next == IBS_NONE ||
			    distances[next] + 1 != distances[queue[i]])
				continue;
			if (add_link(path, node->first_port + n,
				     last_hop + 1 - distances[next]))
				return -ENOMEM;
			if (!seen[next])
				queue[count++] = next;
			seen[next] = true;
		}
	}
	return 0;
}

static int follow_shortest(const struct ibs_fabric *fabric,
			   const struct ibs_target *from,
			   const struct ibs_target *to,
			   struct ibs_path_links *path)
{
	uint32_t count = fabric->graph->node_count;
	uint32_t *distances = ibs_array_create(count, sizeof(*distances));
	uint32_t *queue = ibs_array_create(count, sizeof(*queue));
	bool *seen = ibs_array_create(count, sizeof(*seen));
	int rc = distances && queue && seen ? 0 : -ENOMEM;
	const struct ibs_target *home = ibs_home_switch(fabric, to);

	if (!rc) {
		measure(fabric, home->node, distances, queue);
		queue[0] = ibs_home_switch(fabric, from)->node;
		if (distances[queue[0]]) {
			rc = add_shortest(fabric, distances, queue, seen, path);
		} else {
			path->status = IBS_STATUS_CRITICAL;
			ibs_error_set(&path->trouble,
				      "no active links join their switches: "
				      "run ibsweep check");
		}
	}
	if (!rc && !path->status && home != to)
		rc = add_link(path, fabric->graph->ports[to->first_port].peer,
			      path->hops + 1);
	free(distances);
	free(queue);
	free(seen);
	return rc;
}

static bool is_cut_off(const struct ibs_fabric *fabric,
		       const struct ibs_target *target,
		       struct ibs_path_links *path)
{
	if (target->track.routable && ibs_home_switch(fabric, target))
		return false;
	path->status = IBS_STATUS_CRITICAL;
	ibs_error_set(&path->trouble,
		      "no active links lead to %s: run ibsweep check",
		      name_of(fabric, target->node).text);
	return true;
}

int ibs_path_list(const struct ibs_report *report,
		  const struct ibs_path_query *query,
		  struct ibs_path_links *path, struct ibs_error *err)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_target *from = target_at(fabric, &query->from);
	const struct ibs_target *to = target_at(fabric, &query->to);

	*path = (struct ibs_path_links){ 0 };
	if (!from || !to)
		return ibs_fail(err, ENOENT,
				"a node has left the fabric: try again");
	if (from == to)
		return ibs_fail(err, EINVAL,
				"both ends are the same port: name two");

	uint32_t peer = graph->ports[from->first_port].peer;
	bool from_host = !ibs_graph_on_switch(graph, from->first_port);
	int rc = from_host && peer != IBS_NONE ?
			 add_link(path, from->first_port, 1) :
			 0;

	/* Two cards may be cabled to each other. */
	if (rc ||
	    (from_host && peer == to->first_port &&
	     !ibs_graph_on_switch(graph, peer)) ||
	    is_cut_off(fabric, from, path) || is_cut_off(fabric, to, path))
		return rc ? ibs_fail_memory(err) : 0;
	rc = report->options->paths == IBS_PATHS_STATIC ?
		     follow_tables(fabric, query, path) :
		     follow_shortest(fabric, from, to, path);
	return rc ? ibs_fail_memory(err) : 0;
}
