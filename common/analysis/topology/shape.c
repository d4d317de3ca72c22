#include "analysis/topology/shape.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/topology/diameter.h"
#include "analysis/topology/hung.h"
#include "analysis/topology/planes.h"
#include "analysis/topology/torus.h"
#include "base/array.h"
#include "base/text.h"

/* In bits per second; NAN once a link of unknown mode is among them. */
struct capacity {
	double down, up;
};

static double cable_bps(const struct ibs_graph *graph, uint32_t port)
{
	const struct ibs_port *end = &graph->ports[port];
	int64_t bps = ibs_mode_rate_bps(end->link.mode);

	if (!bps)
		bps = ibs_mode_rate_bps(graph->ports[end->peer].link.mode);
	return bps ? (double)bps : NAN;
}

static void add_capacity(struct capacity *capacity,
			 const struct ibs_graph *graph,
			 const struct ibs_planes *planes,
			 const struct ibs_shape *shape, uint32_t n)
{
	const struct ibs_node *node = &graph->nodes[n];

	for (uint32_t port = node->first_port;
	     port < node->first_port + node->port_count; port++) {
		uint32_t peer = graph->ports[port].peer;

		if (peer == IBS_NONE || ibs_is_inner(planes, port) ||
		    ibs_graph_node_of(graph, peer)->type == IBS_SHARP)
			continue;

		const struct ibs_node_shape *far =
			&shape->nodes[graph->ports[peer].node];

		/* The figures are those of the tree as it was designed. */
		if (far->hung)
			continue;
		if (far->tier < shape->nodes[n].tier)
			capacity->down += cable_bps(graph, port);
		else if (far->tier > shape->nodes[n].tier)
			capacity->up += cable_bps(graph, port);
	}
}

static double ratio(struct capacity capacity)
{
	return capacity.up > 0 ? capacity.down / capacity.up : NAN;
}

static void weigh_tiers(const struct ibs_graph *graph,
			const struct ibs_planes *planes,
			struct ibs_shape *shape)
{
	struct capacity sums[IBS_MAX_TIERS] = { 0 };
	bool all_known = true;

	for (uint32_t n = 0; n < graph->node_count; n++) {
		struct ibs_node_shape *node = &shape->nodes[n];

		if (!node->tier || ibs_chassis_of(planes, n) != n)
			continue;

		struct capacity own = { 0, 0 };

		IBS_FOR_ASICS (asic, planes, n)
			add_capacity(&own, graph, planes, shape, asic);
		shape->tiers[node->tier - 1].switches++;
		sums[node->tier - 1].down += own.down;
		sums[node->tier - 1].up += own.up;
		node->oversubscription = ratio(own);
		all_known &= own.up == 0 || !isnan(node->oversubscription);
		shape->oversubscription =
			fmax(shape->oversubscription, node->oversubscription);
	}
	if (!all_known)
		shape->oversubscription = NAN;
	for (unsigned i = 0; i < shape->tier_count; i++)
		shape->tiers[i].oversubscription = ratio(sums[i]);
}

/* Returns how many of @names are switches of @graph. */
static uint32_t find_roots(const struct ibs_graph *graph,
			   const struct ibs_switch_graph *switches,
			   const struct ibs_strings *names, uint32_t *roots)
{
	uint32_t count = 0;

	for (uint32_t i = 0; names && i < names->count; i++) {
		uint64_t guid;

		if (ibs_text_parse_guid(names->items[i], &guid))
			continue;

		uint32_t node = ibs_graph_find(graph, guid);

		if (node != IBS_NONE && switches->switch_of[node] != IBS_NONE)
			roots[count++] = switches->switch_of[node];
	}
	return count;
}

static int classify(const struct ibs_graph *graph,
		    const struct ibs_planes *planes,
		    struct ibs_switch_graph *switches, const uint32_t *roots,
		    uint32_t root_count, uint8_t *tiers,
		    struct ibs_shape *shape)
{
	int tier_count =
		ibs_tree_find_with_hung(switches, roots, root_count, tiers);

	if (tier_count < 0)
		return tier_count;
	/* Two leaves under two spines are a ring as well: the hosts decide. */
	if (tier_count == 0 || (tier_count > 2 && !root_count)) {
		int found = ibs_torus_find(switches, shape);

		if (found || !tier_count)
			return IBS_MIN(found, 0);
	}
	shape->form = IBS_FAT_TREE;
	shape->tier_count = (unsigned)tier_count;
	for (uint32_t s = 0; s < switches->count; s++) {
		shape->hung += !tiers[s];
		IBS_FOR_ASICS (asic, planes, switches->node[s]) {
			shape->nodes[asic].tier = tiers[s];
			shape->nodes[asic].hung = !tiers[s];
		}
	}
	weigh_tiers(graph, planes, shape);
	return 0;
}

static int find_shape(const struct ibs_graph *graph,
		      const struct ibs_planes *planes,
		      const struct ibs_strings *roots, struct ibs_shape *shape)
{
	struct ibs_switch_graph switches;
	int rc = ibs_switch_graph_init(&switches, graph, planes);
	uint8_t *tiers = ibs_array_create(switches.count, sizeof(*tiers));
	uint32_t *tops =
		ibs_array_create(roots ? roots->count : 0, sizeof(*tops));

	*shape = (struct ibs_shape){
		.form = switches.count == 1 ? IBS_SINGLE_SWITCH : IBS_IRREGULAR,
		.diameter = -1,
		.oversubscription = NAN,
		.nodes = ibs_array_create(graph->node_count,
					  sizeof(*shape->nodes)),
	};
	if (!tiers || !tops || !shape->nodes)
		rc = -ENOMEM;
	if (!rc) {
		for (uint32_t n = 0; n < graph->node_count; n++)
			shape->nodes[n].oversubscription = NAN;
		for (unsigned i = 0; i < IBS_MAX_TIERS; i++)
			shape->tiers[i].oversubscription = NAN;
		rc = classify(graph, planes, &switches, tops,
			      find_roots(graph, &switches, roots, tops), tiers,
			      shape);
	}
	if (!rc && !shape->dimension_count)
		rc = ibs_diameter_find(&switches, &shape->diameter);
	if (rc)
		ibs_shape_release(shape);
	free(tops);
	free(tiers);
	ibs_switch_graph_release(&switches);
	return rc;
}

int ibs_shape_find(const struct ibs_graph *graph,
		   const struct ibs_strings *roots, struct ibs_shape *shape)
{
	struct ibs_planes *planes;
	int rc = ibs_planes_find(graph, &planes);

	*shape = (struct ibs_shape){ 0 };
	if (!rc)
		rc = find_shape(graph, planes, roots, shape);
	for (uint32_t n = 0; !rc && planes && n < graph->node_count; n++)
		shape->nodes[n] = shape->nodes[ibs_chassis_of(planes, n)];
	ibs_planes_destroy(planes);
	return rc;
}
