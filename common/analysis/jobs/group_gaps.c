#include "analysis/jobs/group_gaps.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/findings/message.h"
#include "base/array.h"
#include "model/description.h"

/* Hosts */

/* In a tie it is the larger number: a link is more easily lost than gained. */
static unsigned usual_links(const struct ibs_group *group, const uint8_t *links)
{
	uint32_t hosts[UINT8_MAX + 1] = { 0 };
	unsigned usual = 0;

	for (uint32_t i = 0; i < group->port_count; i++)
		if (group->ports[i].port == group->ports[i].host)
			hosts[links[group->ports[i].host]]++;
	for (unsigned count = 1; count <= UINT8_MAX; count++)
		if (hosts[count] >= hosts[usual])
			usual = count;
	return usual;
}

static void name_host(struct ibs_roll *roll, const struct ibs_fabric *fabric,
		      uint32_t port)
{
	struct ibs_host_name host = ibs_host_name(
		fabric->nodes[fabric->graph->ports[port].node].name);

	ibs_roll_add(roll,
		     ibs_phrase("%.*s", (int)host.length, host.text).text);
}

int ibs_group_find_short_hosts(const struct ibs_group *group,
			       const struct ibs_site *site,
			       struct ibs_error *text)
{
	const struct ibs_fabric *fabric = site->fabric;
	uint8_t *links = ibs_array_create(fabric->graph->port_count, 1);
	struct ibs_roll hosts = { "" };

	if (!links)
		return -ENOMEM;
	for (uint32_t i = 0; i < group->port_count; i++) {
		const struct ibs_group_port *own = &group->ports[i];

		links[own->host] +=
			links[own->host] < UINT8_MAX &&
			ibs_counts_as_link(fabric->planes, fabric->graph,
					   own->port);
	}

	unsigned usual = usual_links(group, links);

	for (uint32_t i = 0; i < group->port_count; i++) {
		const struct ibs_group_port *own = &group->ports[i];

		if (own->port == own->host && links[own->host] < usual)
			name_host(&hosts, fabric, own->port);
	}
	free(links);
	if (hosts.count)
		ibs_error_set(text,
			      "%s %s fewer than the %u links that are usual "
			      "among these hosts: a link that was already "
			      "down, or a card without its host's name, was "
			      "not checked.",
			      ibs_phrase_roll(&hosts).text,
			      hosts.count == 1 ? "has" : "have", usual);
	return 0;
}

/* Switches */

/* Leaves are cabled alike, so the others tell what a port number is for. */
static bool is_meant_for_host(const struct ibs_distances *distances,
			      uint32_t port)
{
	const struct ibs_graph *graph = distances->fabric->graph;
	int votes = 0;

	if (distances->leaf_of[ibs_switch_at(distances, port)] == IBS_NONE)
		return false;
	for (uint32_t leaf = 0; leaf < distances->leaf_count; leaf++) {
		uint32_t same =
			ibs_graph_port(graph, ibs_leaf_node(distances, leaf),
				       graph->ports[port].number);

		if (same != IBS_NONE && graph->ports[same].peer != IBS_NONE)
			votes += ibs_graph_on_switch(graph,
						     graph->ports[same].peer) ?
					 -1 :
					 1;
	}
	return votes > 0;
}

/* The switch port of @finding, if its neighbour never said what it is. */
static uint32_t find_dead_end(const struct ibs_distances *distances,
			      const struct ibs_finding *finding)
{
	const struct ibs_graph *graph = distances->fabric->graph;
	const struct ibs_place *place = &finding->subject.place;

	if (finding->kind != IBS_NODE_UNREACHABLE || !finding->active ||
	    finding->muted || finding->subject.local || !place->port)
		return IBS_NONE;

	uint32_t port = ibs_graph_port(
		graph, ibs_graph_find(graph, place->guid), place->port);

	if (port == IBS_NONE || graph->ports[port].peer != IBS_NONE ||
	    !ibs_graph_on_switch(graph, port) ||
	    is_meant_for_host(distances, port))
		return IBS_NONE;
	return port;
}

static const uint8_t *hops_from(const struct ibs_distances *distances,
				uint32_t port)
{
	return ibs_distances_from(distances, 0, ibs_switch_at(distances, port));
}

/*
 * Whether a switch between @port and another dead end would be on a shortest
 * path. @nearest has the hops from each leaf of the group to any dead end.
 */
static bool may_bridge(const struct ibs_group *group,
		       const struct ibs_distances *distances,
		       const uint8_t *nearest, uint32_t port)
{
	const uint8_t *here = hops_from(distances, port);

	for (uint32_t from = 0; from < group->leaf_count; from++) {
		uint32_t leaf = group->leaves[from].leaf;
		const uint8_t *direct = ibs_distances_from(
			distances, 0, distances->leaves[leaf]);

		/* If a farther one would do, so would the nearest. */
		if (here[leaf] != nearest[from])
			continue;
		for (uint32_t to = 0; to < group->leaf_count; to++)
			if (here[leaf] + 2 + nearest[to] <=
			    direct[group->leaves[to].leaf])
				return true;
	}
	return false;
}

int ibs_group_find_hidden_switch(const struct ibs_group *group,
				 const struct ibs_site *site,
				 const struct ibs_finding_list *findings,
				 struct ibs_error *text)
{
	const struct ibs_distances *distances = &site->distances;
	struct ibs_roll ends = { "" };

	if (!ibs_group_spans_leaves(group))
		return 0;

	uint8_t *nearest = ibs_array_create(group->leaf_count, 1);

	if (!nearest)
		return -ENOMEM;
	memset(nearest, IBS_OUT_OF_REACH, group->leaf_count);
	for (uint32_t i = 0; i < findings->count; i++) {
		uint32_t port = find_dead_end(distances, &findings->items[i]);

		for (uint32_t n = 0; port != IBS_NONE && n < group->leaf_count;
		     n++)
			nearest[n] =
				IBS_MIN(nearest[n],
					hops_from(distances,
						  port)[group->leaves[n].leaf]);
	}
	for (uint32_t i = 0; i < findings->count; i++) {
		const struct ibs_finding *finding = &findings->items[i];
		uint32_t port = find_dead_end(distances, finding);

		if (port != IBS_NONE &&
		    may_bridge(group, distances, nearest, port))
			ibs_roll_add(
				&ends,
				ibs_phrase_place(&finding->subject.place).text);
	}
	free(nearest);
	if (ends.count)
		ibs_error_set(text,
			      "%s may lead to a switch on their paths that "
			      "does not answer: check the whole fabric, or "
			      "give --expected-topology",
			      ibs_phrase_roll(&ends).text);
	return 0;
}
