#include "analysis/jobs/group_paths.h"

#include "analysis/jobs/group_routes.h"

static bool joins_switches(const struct ibs_graph *graph, uint32_t port)
{
	return ibs_graph_on_switch(graph, port) &&
	       ibs_graph_on_switch(graph, graph->ports[port].peer);
}

/* The hops to each leaf from the two ends of a link. */
struct link_hops {
	const uint8_t *near, *far;
};

static struct link_hops hops_at(const struct ibs_distances *distances,
				unsigned view, uint32_t port)
{
	uint32_t peer = distances->fabric->graph->ports[port].peer;

	return (struct link_hops){
		ibs_distances_from(distances, view,
				   ibs_switch_at(distances, port)),
		ibs_distances_from(distances, view,
				   ibs_switch_at(distances, peer)),
	};
}

/* A link that the view lacks may even be a short cut. */
static bool is_on_way_from(const struct ibs_group *group,
			   const struct ibs_group_leaf *source,
			   const uint8_t *direct, struct link_hops link)
{
	for (uint32_t i = 0; i < group->leaf_count; i++) {
		const struct ibs_group_leaf *goal = &group->leaves[i];

		if (link.far[goal->leaf] < link.near[goal->leaf] &&
		    link.near[source->leaf] + 1 + link.far[goal->leaf] <=
			    direct[goal->leaf] &&
		    (source->sole_host == IBS_NONE ||
		     source->sole_host != goal->sole_host))
			return true;
	}
	return false;
}

static bool is_on_shortest(const struct ibs_group *group,
			   const struct ibs_distances *distances,
			   struct ibs_sources sources, uint32_t port)
{
	for (unsigned view = 0; view < distances->view_count; view++) {
		struct link_hops link = hops_at(distances, view, port);

		for (const struct ibs_group_leaf *source = sources.first;
		     source != sources.end; source++)
			if (link.near[source->leaf] < link.far[source->leaf] &&
			    is_on_way_from(
				    group, source,
				    ibs_distances_from(
					    distances, view,
					    distances->leaves[source->leaf]),
				    link))
				return true;
	}
	return false;
}

static bool is_routed(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return ibs_fabric_link_state(fabric, port) == IBS_STATE_ACTIVE &&
	       !ibs_fabric_end(fabric, port)->track.flaps &&
	       !ibs_fabric_end(fabric, peer)->track.flaps;
}

static bool is_on_path(const struct ibs_group *group,
		       const struct ibs_site *site, struct ibs_sources sources,
		       uint32_t port)
{
	enum ibs_answer answer = IBS_MAYBE;

	if (ibs_site_follows_tables(site) && is_routed(site->fabric, port))
		answer = ibs_tables_lead_over(group, site, sources, port);
	return answer == IBS_MAYBE ?
		       is_on_shortest(group, &site->distances, sources, port) :
		       answer == IBS_YES;
}

bool ibs_group_uses(const struct ibs_group *group, const struct ibs_site *site,
		    uint32_t port)
{
	const struct ibs_graph *graph = site->fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	if (joins_switches(graph, port))
		return is_on_path(group, site, ibs_all_sources(group), port);
	return ibs_group_has(group, site, port) ||
	       ibs_group_has(group, site, peer);
}

bool ibs_group_uses_from(const struct ibs_group *group,
			 const struct ibs_site *site,
			 const struct ibs_group_leaf *source, uint32_t port)
{
	return is_on_path(group, site,
			  (struct ibs_sources){ source, source + 1 }, port);
}

bool ibs_group_is_before(const struct ibs_group *group,
			 const struct ibs_site *site, uint32_t port)
{
	const struct ibs_distances *distances = &site->distances;

	if (!joins_switches(site->fabric->graph, port))
		return true;

	struct link_hops link =
		hops_at(distances, distances->view_count - 1, port);

	for (uint32_t i = 0; i < group->leaf_count; i++)
		if (link.near[group->leaves[i].leaf] <
		    link.far[group->leaves[i].leaf])
			return true;
	return false;
}

/* Whether paths over the link may begin at @leaf or, if not @begin, end. */
static bool is_end(const struct link_hops *links, unsigned view_count,
		   uint32_t leaf, bool begin)
{
	for (unsigned view = 0; view < view_count; view++)
		if (begin ? links[view].near[leaf] < links[view].far[leaf] :
			    links[view].near[leaf] > links[view].far[leaf])
			return true;
	return false;
}

uint32_t ibs_site_ends_of(const struct ibs_site *site, uint32_t port,
			  uint32_t *nodes)
{
	const struct ibs_distances *distances = &site->distances;
	const struct ibs_graph *graph = site->fabric->graph;
	const uint32_t ends[] = { port, graph->ports[port].peer };
	struct link_hops links[IBS_ARRAY_SIZE(distances->hops)] = { { 0 } };
	uint32_t count = 0, beginnings = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ends); i++)
		if (!ibs_graph_on_switch(graph, ends[i]))
			nodes[count++] = graph->ports[ends[i]].node;
	if (count)
		return count;

	bool all =
		ibs_site_follows_tables(site) && is_routed(site->fabric, port);
	uint32_t goals =
		all ? ibs_tables_list_goals(site, port, nodes) : IBS_NONE;

	/* What no other switch has passed on comes from this one's own hosts.
	 */
	if (goals != IBS_NONE) {
		nodes[goals] = graph->ports[port].node;
		return goals + 1;
	}
	for (unsigned view = 0; view < distances->view_count; view++)
		links[view] = hops_at(distances, view, port);
	for (uint32_t leaf = 0; leaf < distances->leaf_count; leaf++)
		beginnings += is_end(links, distances->view_count, leaf, true);
	/* In a tree, one side of a link has far fewer leaves than the other. */
	for (uint32_t leaf = 0; leaf < distances->leaf_count; leaf++)
		if (all || is_end(links, distances->view_count, leaf,
				  beginnings <= distances->leaf_count / 2))
			nodes[count++] = ibs_leaf_node(distances, leaf);
	return count;
}
