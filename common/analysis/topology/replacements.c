#include "analysis/topology/replacements.h"

#include <stdio.h>

#include "analysis/topology/node_match.h"
#include "base/array.h"

static unsigned count_cables(const struct ibs_graph *graph, uint32_t node,
			     enum ibs_origin up_to)
{
	const struct ibs_port *ports =
		&graph->ports[graph->nodes[node].first_port];
	unsigned count = 0;

	for (unsigned i = 0; i < graph->nodes[node].port_count; i++)
		count += ports[i].peer != IBS_NONE && ports[i].origin <= up_to;
	return count;
}

/*
 * A socket of the old node is not enough: it may only have been borrowed. The
 * new one must have most of the old one's cables or, while it is being cabled,
 * have most of its own at the same port numbers.
 */
static bool is_heir(const struct ibs_graph *found, const struct ibs_graph *old,
		    const struct ibs_cabling *match, uint32_t node)
{
	uint32_t was = match->expected_node[node];
	unsigned known = 0, taken = 0, alike = 0;

	for (unsigned i = 0; i < found->nodes[node].port_count; i++) {
		const struct ibs_port *port =
			&found->ports[found->nodes[node].first_port + i];
		uint32_t far = ibs_matched_port(old, match->expected_node,
						found, port->peer);

		/* Parts that came with it say nothing. */
		if (far == IBS_NONE ||
		    ibs_graph_node_of(found, port->peer)->type == IBS_SHARP)
			continue;
		known++;

		uint32_t near = old->ports[far].peer;

		if (near == IBS_NONE || old->ports[near].node != was ||
		    old->ports[near].origin == IBS_EXPECTED)
			continue;
		taken++;
		alike += old->ports[near].number == port->number;
	}
	return 2 * alike > known ||
	       2 * taken > count_cables(old, was, IBS_REMEMBERED);
}

static bool is_replacement(const struct ibs_graph *found,
			   const struct ibs_graph *old,
			   const struct ibs_cabling *match, uint32_t node)
{
	uint32_t was = match->expected_node[node];

	return was != IBS_NONE &&
	       old->nodes[was].guid != found->nodes[node].guid;
}

static void drop_doubtful(const struct ibs_graph *found,
			  const struct ibs_graph *old,
			  struct ibs_cabling *match, bool switches)
{
	for (uint32_t node = 0; node < found->node_count; node++) {
		if ((found->nodes[node].type == IBS_SWITCH) != switches ||
		    !is_replacement(found, old, match, node) ||
		    is_heir(found, old, match, node))
			continue;

		uint32_t was = match->expected_node[node];

		match->found_node[was] =
			ibs_graph_find(found, old->nodes[was].guid);
		match->expected_node[node] = IBS_NONE;
	}
}

int ibs_replacements_match(const struct ibs_graph *found,
			   const struct ibs_fabric *before,
			   struct ibs_cabling *match)
{
	int rc = ibs_nodes_match(before->graph, found, match);

	if (rc)
		return rc;
	/* Switches first: a card's only evidence is its switch. */
	drop_doubtful(found, before->graph, match, true);
	drop_doubtful(found, before->graph, match, false);
	return 0;
}

void ibs_replacements_join(struct ibs_graph *graph,
			   const struct ibs_fabric *before,
			   const struct ibs_cabling *match)
{
	const struct ibs_graph *old = before->graph;

	for (uint32_t was = 0; was < old->node_count; was++) {
		uint32_t heir = match->found_node[was];

		if (heir == IBS_NONE || !ibs_is_asic(before->planes, was) ||
		    !is_replacement(graph, old, match, heir))
			continue;
		IBS_FOR_ASICS (asic, before->planes, was) {
			uint32_t node =
				ibs_graph_find(graph, old->nodes[asic].guid);

			if (node != IBS_NONE &&
			    graph->nodes[node].origin != IBS_FOUND)
				graph->nodes[node].system_guid =
					graph->nodes[heir].system_guid;
		}
	}
}

/* The old node may turn up again, and the new one be replaced in its turn. */
static bool still_holds(const struct ibs_fabric *next,
			const struct ibs_replacement *replacement)
{
	const struct ibs_graph *graph = next->graph;
	uint32_t old = ibs_graph_find(graph, replacement->old_guid);

	return ibs_replacement_is_recent(replacement, next->discovered_ns) &&
	       ibs_graph_find(graph, replacement->guid) != IBS_NONE &&
	       (old == IBS_NONE || graph->nodes[old].origin != IBS_FOUND);
}

static struct ibs_replacement describe(const struct ibs_fabric *next,
				       uint32_t node,
				       const struct ibs_fabric *before,
				       uint32_t was)
{
	const struct ibs_node *new = &next->graph->nodes[node];
	const struct ibs_node *old = &before->graph->nodes[was];
	const char *name = before->nodes[was].name;
	/* The boards of a director share a system, and are replaced singly. */
	bool whole = old->system_guid != new->system_guid ||
		     ibs_is_asic(before->planes, was);
	struct ibs_replacement replacement = {
		.guid = new->guid,
		.old_guid = old->guid,
		.unit = whole &&new->system_guid ? new->system_guid : new->guid,
		.since_ns = next->discovered_ns,
		.is_part = old->type == IBS_SHARP ||
			   (old->type != IBS_SWITCH &&
			    ibs_is_inner(before->planes, old->first_port)),
	};

	/* A fabric from the state folder has not been given names. */
	snprintf(replacement.old_name, sizeof(replacement.old_name), "%s",
		 name && name != before->nodes[was].guid_text ?
			 name :
			 old->description);
	return replacement;
}

/* Notes when a switch that still lacks cables last got one more. */
static void follow_cabling(struct ibs_fabric *next,
			   struct ibs_replacement *replacement)
{
	const struct ibs_graph *graph = next->graph;
	uint32_t node = ibs_graph_find(graph, replacement->guid);

	if (graph->nodes[node].type != IBS_SWITCH)
		return;

	struct ibs_target *target = &next->targets[next->nodes[node].target];
	unsigned cables = count_cables(graph, node, IBS_FOUND);

	if (cables == count_cables(graph, node, IBS_EXPECTED))
		target->cabled_ns = 0;
	else if (cables > replacement->cables)
		target->cabled_ns = next->discovered_ns;
	replacement->cables = (uint8_t)IBS_MAX(replacement->cables, cables);
}

/* The first node of a chassis or card stands for the others. */
static int add(struct ibs_fabric *next, struct ibs_index *units,
	       struct ibs_replacement replacement)
{
	replacement.is_part |=
		ibs_index_get(units, replacement.unit) != IBS_NONE;
	follow_cabling(next, &replacement);
	if (!replacement.is_part && ibs_index_put(units, replacement.unit, 0))
		return -ENOMEM;
	return ibs_replacements_add(&next->replacements, &replacement);
}

int ibs_replacements_list(struct ibs_fabric *next,
			  const struct ibs_fabric *before,
			  const struct ibs_cabling *match, uint32_t found_count)
{
	const struct ibs_replacements *earlier = &before->replacements;
	struct ibs_index units = { 0 };
	int rc = 0;

	for (uint32_t i = 0; i < earlier->count && !rc; i++)
		if (still_holds(next, &earlier->items[i]))
			rc = add(next, &units, earlier->items[i]);
	for (uint32_t node = 0; node < found_count && !rc; node++)
		if (is_replacement(next->graph, before->graph, match, node))
			rc = add(next, &units,
				 describe(next, node, before,
					  match->expected_node[node]));
	ibs_index_release(&units);
	return rc;
}
