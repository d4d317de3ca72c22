/* What changed between two fabrics: nodes, then cables, then link modes. */
#include "inspect.h"

#include <string.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/node_match.h"

struct diff {
	const struct ibs_fabric *old, *new;
	void (*visit)(void *context, const struct ibs_change *change);
	void *context;
	struct ibs_cabling cabling;
};

static void report(const struct diff *diff, const char *kind, bool of_link,
		   uint32_t old, uint32_t new)
{
	diff->visit(diff->context,
		    &(struct ibs_change){ kind, of_link, { old, new } });
}

static void report_nodes(const struct diff *diff)
{
	const struct ibs_graph *old = diff->old->graph, *new = diff->new->graph;

	for (uint32_t n = 0; n < old->node_count; n++) {
		uint32_t now = diff->cabling.found_node[n];

		if (now == IBS_NONE)
			report(diff, "node_removed", false, n, IBS_NONE);
		else if (new->nodes[now].guid == old->nodes[n].guid &&
			 strcmp(diff->old->nodes[n].name,
				diff->new->nodes[now].name) != 0)
			report(diff, "node_renamed", false, n, now);
	}
	for (uint32_t n = 0; n < new->node_count; n++)
		if (diff->cabling.expected_node[n] == IBS_NONE)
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
			report(diff, "link_changed", true, port, now);
	}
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

		report(diff, kinds[d->type], d->type != IBS_NODE_SWAPPED,
		       d->expected, d->found);
	}
}

int ibs_fabric_diff(const struct ibs_fabric *old, const struct ibs_fabric *new,
		    void (*visit)(void *context,
				  const struct ibs_change *change),
		    void *context)
{
	struct diff diff = { old, new, visit, context };
	int rc = ibs_cabling_compare(old->graph, new->graph, &diff.cabling);

	if (!rc) {
		report_nodes(&diff);
		report_cables(&diff);
		report_modes(&diff);
	}
	ibs_cabling_release(&diff.cabling);
	return rc;
}
