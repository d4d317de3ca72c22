/* What changed between two fabrics: nodes, then cables, then link modes. */
#include "inspect.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/node_match.h"

struct diff {
	const struct ibs_fabric *old, *new;
	void (*visit)(void *context, const struct ibs_change *change);
	void *context;
	struct ibs_cabling cabling;
	bool *told[2]; /* by side and port: the cable has had its change */
};

static void report(const struct diff *diff, const char *kind, bool of_link,
		   uint32_t old, uint32_t new)
{
	diff->visit(diff->context,
		    &(struct ibs_change){ kind, of_link, { old, new } });
}

/* The planes of a cable give one change, and links within a chassis none. */
static void report_link(const struct diff *diff, const char *kind, uint32_t old,
			uint32_t new)
{
	enum ibs_side side = new == IBS_NONE ? IBS_OLD : IBS_NEW;
	const struct ibs_fabric *fabric =
		side == IBS_OLD ? diff->old : diff->new;
	uint32_t port = side == IBS_OLD ? old : new;
	uint32_t cable = ibs_cable_of(fabric->planes, port);

	if (ibs_is_inner(fabric->planes, port) ||
	    (ibs_is_plane(fabric->planes, port) && diff->told[side][cable]))
		return;
	diff->told[side][cable] = true;
	diff->told[side][fabric->graph->ports[cable].peer] = true;
	report(diff, kind, true, old, new);
}

/*
 * Whether @node, which has no counterpart, goes without saying: it is built
 * into an ASIC, or its whole chassis has none and another ASIC stands for that.
 */
static bool is_implied(const struct ibs_fabric *fabric,
		       const uint32_t *counterparts, uint32_t node)
{
	const struct ibs_planes *planes = fabric->planes;
	const struct ibs_graph *graph = fabric->graph;

	for (unsigned i = 0; planes && planes->nodes[node].inner &&
			     i < graph->nodes[node].port_count;
	     i++) {
		uint32_t peer =
			graph->ports[graph->nodes[node].first_port + i].peer;

		if (peer != IBS_NONE)
			return counterparts[graph->ports[peer].node] ==
			       IBS_NONE;
	}
	IBS_FOR_ASICS (asic, planes, node)
		if (counterparts[asic] != IBS_NONE)
			return false;
	return ibs_chassis_of(planes, node) != node;
}

static bool is_renamed(const struct diff *diff, uint32_t node)
{
	uint32_t now = diff->cabling.found_node[node];

	/* A sheet has its own names for switches that have none. */
	if (diff->old->plan.sheet || diff->new->plan.sheet)
		return false;
	return now != IBS_NONE &&
	       diff->new->graph->nodes[now].guid ==
		       diff->old->graph->nodes[node].guid &&strcmp(
			       diff->old->nodes[node].name,
			       diff->new->nodes[now].name) != 0;
}

static bool is_first_renamed(const struct diff *diff, uint32_t node)
{
	IBS_FOR_ASICS (asic, diff->old->planes, node)
		if (is_renamed(diff, asic))
			return asic == node;
	return false;
}

static void report_nodes(const struct diff *diff)
{
	const struct ibs_graph *old = diff->old->graph, *new = diff->new->graph;

	for (uint32_t n = 0; n < old->node_count; n++) {
		uint32_t now = diff->cabling.found_node[n];

		if (now == IBS_NONE &&
		    !is_implied(diff->old, diff->cabling.found_node, n))
			report(diff, "node_removed", false, n, IBS_NONE);
		else if (is_first_renamed(diff, n))
			report(diff, "node_renamed", false, n, now);
	}
	for (uint32_t n = 0; n < new->node_count; n++)
		if (diff->cabling.expected_node[n] == IBS_NONE &&
		    !is_implied(diff->new, diff->cabling.expected_node, n))
			report(diff, "node_added", false, IBS_NONE, n);
}

static bool modes_differ(struct ibs_mode a, struct ibs_mode b)
{
	return (a.width && b.width && a.width != b.width) ||
	       (a.speed && b.speed && a.speed != b.speed);
}

static void report_modes(const struct diff *diff)
{
	const struct ibs_graph *old = diff->old->graph, *new = diff->new->graph;
	const uint32_t *nodes = diff->cabling.found_node;

	for (uint32_t port = 0; port < old->port_count; port++) {
		uint32_t now = ibs_matched_port(new, nodes, old, port);
		uint32_t far = ibs_matched_port(new, nodes, old,
						old->ports[port].peer);

		if (now != IBS_NONE && far != IBS_NONE &&
		    new->ports[now].peer == far &&ibs_graph_leads(old, port) &&
		    modes_differ(old->ports[port].link.mode,
				 new->ports[now].link.mode))
			report_link(diff, "link_changed", port, now);
	}
}

/*
 * If the link at @port of @side has no counterpart but another plane of its
 * cable has, the cable has only changed. Returns whether that is so.
 */
static bool report_plane(const struct diff *diff, enum ibs_side side,
			 uint32_t port)
{
	bool old = side == IBS_OLD;
	const struct ibs_fabric *own = old ? diff->old : diff->new;
	const struct ibs_graph *other = (old ? diff->new : diff->old)->graph;
	const uint32_t *nodes =
		old ? diff->cabling.found_node : diff->cabling.expected_node;
	uint32_t ends[] = { port, own->graph->ports[port].peer };

	IBS_FOR_PLANES (plane, own->planes, port) {
		uint32_t twin =
			ibs_matched_port(other, nodes, own->graph, plane);
		uint32_t far = ibs_matched_port(other, nodes, own->graph,
						own->graph->ports[plane].peer);

		if (twin == IBS_NONE || far == IBS_NONE ||
		    other->ports[twin].peer != far)
			continue;
		/* An ASIC that came or went is one change for all its cables.
		 */
		if (nodes[own->graph->ports[ends[0]].node] != IBS_NONE &&
		    nodes[own->graph->ports[ends[1]].node] != IBS_NONE)
			report_link(diff, "link_changed", old ? plane : twin,
				    old ? twin : plane);
		return true;
	}
	return false;
}

static void report_cables(const struct diff *diff)
{
	static const char *const kinds[] = {
		[IBS_CABLE_MISSING] = "link_removed",
		[IBS_CABLE_MOVED] = "link_moved",
		[IBS_CABLE_EXTRA] = "link_added",
		[IBS_NODE_SWAPPED] = "node_replaced",
	};

	for (uint32_t i = 0; i < diff->cabling.count; i++) {
		const struct ibs_difference *d = &diff->cabling.differences[i];

		if (ibs_difference_is_inner(diff->new->planes, diff->new->graph,
					    diff->old->graph, &diff->cabling,
					    d) ||
		    (d->type == IBS_CABLE_MISSING &&
		     report_plane(diff, IBS_OLD, d->expected)) ||
		    (d->type == IBS_CABLE_EXTRA &&
		     report_plane(diff, IBS_NEW, d->found)))
			continue;
		if (d->type == IBS_NODE_SWAPPED)
			report(diff, kinds[d->type], false, d->expected,
			       d->found);
		else
			report_link(diff, kinds[d->type], d->expected,
				    d->found);
	}
}

int ibs_fabric_diff(const struct ibs_fabric *old, const struct ibs_fabric *new,
		    void (*visit)(void *context,
				  const struct ibs_change *change),
		    void *context)
{
	struct diff diff = { old, new, visit, context };
	int rc = ibs_cabling_compare(old->graph, new->graph, &diff.cabling);

	diff.told[IBS_OLD] =
		ibs_array_create(old->graph->port_count, sizeof(bool));
	diff.told[IBS_NEW] =
		ibs_array_create(new->graph->port_count, sizeof(bool));
	if (!diff.told[IBS_OLD] || !diff.told[IBS_NEW])
		rc = -ENOMEM;
	if (!rc) {
		report_nodes(&diff);
		report_cables(&diff);
		report_modes(&diff);
	}
	free(diff.told[IBS_OLD]);
	free(diff.told[IBS_NEW]);
	ibs_cabling_release(&diff.cabling);
	return rc;
}
