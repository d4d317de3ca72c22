#include "analysis/jobs/group_paths.h"

#include "model/routes.h"

/* A directed route has no more, so a longer walk is a loop. */
#define MAX_HOPS 64

enum answer {
	NO,
	MAYBE, /* a table on the way is unread */
	YES,
};

/* The leaves of a group that are asked about as senders. */
struct sources {
	const struct ibs_group_leaf *first, *end;
};

static struct sources all_of(const struct ibs_group *group)
{
	return (struct sources){ group->leaves,
				 group->leaf_count ?
					 group->leaves + group->leaf_count :
					 group->leaves };
}

static bool joins_switches(const struct ibs_graph *graph, uint32_t port)
{
	return ibs_graph_on_switch(graph, port) &&
	       ibs_graph_on_switch(graph, graph->ports[port].peer);
}

/* Shortest paths */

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
			   struct sources sources, uint32_t port)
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

/* The tables */

/* Where a packet is sent, and when its walk ends. */
struct walk {
	const struct ibs_fabric *fabric;
	unsigned lid;
	uint32_t goal; /* a node */
};

static enum answer arrives(struct walk walk, uint32_t node)
{
	const struct ibs_graph *graph = walk.fabric->graph;

	for (unsigned hops = 0; node != walk.goal; hops++) {
		if (hops == MAX_HOPS || graph->nodes[node].type != IBS_SWITCH)
			return NO;

		int entry = ibs_route_entry(walk.fabric, node, walk.lid);

		if (entry == IBS_ROUTE_UNKNOWN)
			return MAYBE;

		uint32_t port = ibs_graph_port(graph, node, entry);

		if (port == IBS_NONE || graph->ports[port].peer == IBS_NONE ||
		    ibs_link_down(&ibs_fabric_end(walk.fabric, port)->link))
			return NO;
		node = graph->ports[graph->ports[port].peer].node;
	}
	return YES;
}

/* From any of the @sources that has a host other than @host. */
static enum answer arrives_from(const struct ibs_site *site, struct walk walk,
				struct sources sources, uint32_t host)
{
	enum answer best = NO;

	for (const struct ibs_group_leaf *source = sources.first;
	     source != sources.end && best != YES; source++) {
		if (source->sole_host == host)
			continue;
		IBS_FOR_ASICS (asic, site->fabric->planes,
			       ibs_leaf_node(&site->distances, source->leaf)) {
			enum answer answer = arrives(walk, asic);

			best = IBS_MAX(best, answer);
		}
	}
	return best;
}

static enum answer is_in_tables(const struct ibs_group *group,
				const struct ibs_site *site,
				struct sources sources, uint32_t port)
{
	const struct ibs_fabric *fabric = site->fabric;
	const struct ibs_port *out = &fabric->graph->ports[port];
	enum answer best = NO;

	for (uint32_t i = 0; i < group->port_count && best != YES; i++) {
		const struct ibs_group_port *to = &group->ports[i];

		for (unsigned lid = to->lid; lid < to->lid_end; lid++) {
			int entry = ibs_route_entry(fabric, out->node, lid);

			if (entry == IBS_ROUTE_UNKNOWN)
				return MAYBE;
			if (entry != out->number)
				continue;

			enum answer answer = arrives_from(
				site, (struct walk){ fabric, lid, out->node },
				sources, to->host);

			best = IBS_MAX(best, answer);
		}
	}
	return best;
}

bool ibs_site_follows_tables(const struct ibs_site *site)
{
	return site->options->paths == IBS_PATHS_STATIC &&
	       ibs_routes_version(site->fabric);
}

static bool is_routed(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return ibs_fabric_link_state(fabric, port) == IBS_STATE_ACTIVE &&
	       !ibs_fabric_end(fabric, port)->track.flaps &&
	       !ibs_fabric_end(fabric, peer)->track.flaps;
}

static bool is_on_path(const struct ibs_group *group,
		       const struct ibs_site *site, struct sources sources,
		       uint32_t port)
{
	enum answer answer = MAYBE;

	if (ibs_site_follows_tables(site) && is_routed(site->fabric, port))
		answer = is_in_tables(group, site, sources, port);
	return answer == MAYBE ?
		       is_on_shortest(group, &site->distances, sources, port) :
		       answer == YES;
}

bool ibs_group_uses(const struct ibs_group *group, const struct ibs_site *site,
		    uint32_t port)
{
	const struct ibs_graph *graph = site->fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	if (joins_switches(graph, port))
		return is_on_path(group, site, all_of(group), port);
	return ibs_group_has(group, site, port) ||
	       ibs_group_has(group, site, peer);
}

bool ibs_group_uses_from(const struct ibs_group *group,
			 const struct ibs_site *site,
			 const struct ibs_group_leaf *source, uint32_t port)
{
	return is_on_path(group, site, (struct sources){ source, source + 1 },
			  port);
}

/* Whether packets for @to may come by @node on a shortest path. */
static bool may_pass(const struct ibs_group *group,
		     const struct ibs_distances *distances,
		     const struct ibs_group_port *to, uint32_t node)
{
	unsigned view = distances->view_count - 1;
	const uint8_t *here = ibs_distances_from(
		distances, view, distances->switches.switch_of[node]);
	const uint8_t *direct = ibs_distances_from(distances, view,
						   distances->leaves[to->leaf]);

	for (uint32_t i = 0; i < group->leaf_count; i++) {
		uint32_t from = group->leaves[i].leaf;

		if (group->leaves[i].sole_host != to->host &&
		    direct[from] != IBS_OUT_OF_REACH &&
		    here[from] + here[to->leaf] == direct[from])
			return true;
	}
	return false;
}

bool ibs_group_is_misrouted(const struct ibs_group *group,
			    const struct ibs_site *site, uint32_t node)
{
	const struct ibs_fabric *fabric = site->fabric;

	for (uint32_t i = 0; i < group->port_count; i++) {
		const struct ibs_group_port *to = &group->ports[i];
		uint32_t card = fabric->graph->ports[to->port].node;

		/* A host that is down rightly has no route. */
		if (to->leaf == IBS_NONE ||
		    ibs_fabric_link_state(fabric, to->port) != IBS_STATE_ACTIVE)
			continue;
		for (unsigned lid = to->lid; lid < to->lid_end; lid++) {
			enum answer sound = arrives(
				(struct walk){ fabric, lid, card }, node);

			if (sound == YES)
				continue;
			if (arrives_from(site,
					 (struct walk){ fabric, lid, node },
					 all_of(group), to->host) == YES)
				return true;
			if ((sound == MAYBE ||
			     !ibs_site_follows_tables(site)) &&
			    may_pass(group, &site->distances, to, node))
				return true;
		}
	}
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
	bool all = ibs_site_follows_tables(site);
	uint32_t count = 0, beginnings = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(ends); i++)
		if (!ibs_graph_on_switch(graph, ends[i]))
			nodes[count++] = graph->ports[ends[i]].node;
	if (count)
		return count;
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
