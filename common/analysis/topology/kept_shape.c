#include "analysis/topology/kept_shape.h"

#include <math.h>

#include "analysis/topology/shape.h"

/* Against an expected topology, a failure is drift and not a new shape. */
int ibs_shape_renew(struct ibs_fabric *next, const struct ibs_fabric *before,
		    const struct ibs_options *options)
{
	const struct ibs_graph *graph =
		next->expected ? next->expected : next->graph;

	next->shape_print = ibs_graph_fingerprint(graph);
	if (before->graph && before->shape_print == next->shape_print)
		return 0;

	int rc = ibs_shape_find(graph, &options->roots, &next->shape);

	for (uint32_t i = 0; i < graph->node_count && !rc; i++)
		if (graph->nodes[i].type == IBS_SWITCH)
			rc = ibs_index_put(&next->shape_nodes,
					   graph->nodes[i].guid, i);
	return rc;
}

void ibs_shape_take_over(struct ibs_fabric *next, struct ibs_fabric *before)
{
	if (before->graph && before->shape_print == next->shape_print) {
		next->shape = before->shape;
		next->shape_nodes = before->shape_nodes;
		before->shape = (struct ibs_shape){ 0 };
		before->shape_nodes = (struct ibs_index){ 0 };
	}
	for (uint32_t i = 0; i < next->graph->node_count; i++) {
		uint64_t guid = next->graph->nodes[i].guid;

		if (next->expected &&
		    next->cabling.expected_node[i] != IBS_NONE)
			guid = next->expected
				       ->nodes[next->cabling.expected_node[i]]
				       .guid;

		uint32_t place = ibs_index_get(&next->shape_nodes, guid);

		next->nodes[i].oversubscription = NAN;
		if (place == IBS_NONE)
			continue;
		next->nodes[i].tier = next->shape.nodes[place].tier;
		next->nodes[i].hung = next->shape.nodes[place].hung;
		next->nodes[i].oversubscription =
			next->shape.nodes[place].oversubscription;
	}
}
