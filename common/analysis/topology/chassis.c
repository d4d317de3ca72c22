/*
 * A system image GUID alone does not show planes: the ASICs of a director share
 * one too, and are tiers. Planes are few, are hardly linked to each other, and
 * lead side by side to the same neighbours, each with a part of a cable.
 */
#include "analysis/topology/chassis.h"

#include <stdlib.h>
#include <string.h>

/* A Quantum-3 has two management links, and ports for no more than four. */
#define MAX_RING_LINKS 4
#define QUANTUM3_ROUTER 0xc839

/* The n of a name that ends in "/Un", or 0. */
static uint8_t unit_of(const struct ibs_node *node)
{
	const char *unit = strrchr(node->description, '/');

	if (!unit || unit[1] != 'U' || unit[2] < '1' ||
	    unit[2] > '0' + IBS_MAX_PLANES || unit[3])
		return 0;
	return (uint8_t)(unit[2] - '0');
}

static bool comes_before(const struct ibs_node *a, const struct ibs_node *b)
{
	return unit_of(a) != unit_of(b) ? unit_of(a) < unit_of(b) :
					  a->guid < b->guid;
}

static void set_alone(struct ibs_plane_member *nodes, uint32_t node)
{
	nodes[node] = (struct ibs_plane_member){ node, IBS_NONE, 1 };
}

static void disband(struct ibs_plane_member *nodes, uint32_t first)
{
	for (uint32_t node = first, next; node != IBS_NONE; node = next) {
		next = nodes[node].next;
		set_alone(nodes, node);
	}
}

/* Sorts and numbers the system whose list begins at @first, if it is small. */
static void order_system(const struct ibs_graph *graph,
			 struct ibs_plane_member *nodes, uint32_t first)
{
	uint32_t asics[IBS_MAX_PLANES];
	unsigned count = 0, units = 0;

	for (uint32_t node = first; node != IBS_NONE; node = nodes[node].next) {
		if (count == IBS_MAX_PLANES) {
			disband(nodes, first);
			return;
		}

		unsigned at = count++;

		for (; at && comes_before(&graph->nodes[node],
					  &graph->nodes[asics[at - 1]]);
		     at--)
			asics[at] = asics[at - 1];
		asics[at] = node;
		units |= IBS_BIT(unit_of(&graph->nodes[node]));
	}

	bool named = (unsigned)__builtin_popcount(units >> 1) == count;
	bool pair = units == (IBS_BIT(1) | IBS_BIT(2)) ||
		    units == (IBS_BIT(3) | IBS_BIT(4));
	/* No switch is built of three, and a Q3400 is built of four. */
	bool of_four = count > 2 || (named && !pair) ||
		       strstr(graph->nodes[first].description, ":Q3400");

	for (unsigned i = 0; i < count; i++)
		nodes[asics[i]] = (struct ibs_plane_member){
			.first = asics[0],
			.next = i + 1 < count ? asics[i + 1] : IBS_NONE,
			.count = (uint8_t)count,
			.number = named ? unit_of(&graph->nodes[asics[i]]) :
					  (uint8_t)(i + 1),
			.lacking =
				of_four ? (uint8_t)(IBS_MAX_PLANES - count) : 0,
		};
}

static int find_systems(const struct ibs_graph *graph,
			struct ibs_plane_member *nodes)
{
	struct ibs_index systems = { 0 };
	int rc = 0;

	for (uint32_t n = 0; n < graph->node_count && !rc; n++) {
		const struct ibs_node *node = &graph->nodes[n];

		set_alone(nodes, n);
		if (node->type != IBS_SWITCH || !node->system_guid)
			continue;

		uint32_t first = ibs_index_get(&systems, node->system_guid);

		if (first == IBS_NONE) {
			rc = ibs_index_put(&systems, node->system_guid, n);
			continue;
		}
		nodes[n].first = first;
		nodes[n].next = nodes[first].next;
		nodes[first].next = n;
	}
	ibs_index_release(&systems);
	for (uint32_t n = 0; n < graph->node_count && !rc; n++)
		if (nodes[n].first == n && nodes[n].next != IBS_NONE &&
		    !nodes[n].number)
			order_system(graph, nodes, n);
	return rc;
}

bool ibs_port_shares_guid(const struct ibs_graph *graph, uint32_t port)
{
	const struct ibs_node *node = ibs_graph_node_of(graph, port);
	uint64_t guid = graph->ports[port].address.port_guid;

	for (unsigned i = 0;
	     guid && node->type == IBS_HCA && i < node->port_count; i++) {
		const struct ibs_port *other =
			&graph->ports[node->first_port + i];

		if (node->first_port + i != port && other->peer != IBS_NONE &&
		    other->address.port_guid == guid)
			return true;
	}
	return false;
}

static bool is_built_in(const struct ibs_node *node,
			const struct ibs_node *asic)
{
	return node->type == IBS_SHARP ||
	       (node->type == IBS_ROUTER &&
		(node->system_guid == asic->system_guid ||
		 node->device_id == QUANTUM3_ROUTER));
}

static int by_far_end(const void *left, const void *right)
{
	const struct ibs_outlet *a = left, *b = right;

	if (a->far != b->far)
		return a->far < b->far ? -1 : 1;
	if (a->far_guid != b->far_guid)
		return a->far_guid < b->far_guid ? -1 : 1;
	return a->number != b->number ? a->number - b->number :
					a->asic - b->asic;
}

static void list_asic(struct ibs_outlets *outlets,
		      const struct ibs_graph *graph,
		      const struct ibs_plane_member *nodes, uint32_t asic,
		      uint8_t place)
{
	const struct ibs_node *node = &graph->nodes[asic];
	unsigned ring = 0;

	for (unsigned i = 0; i < node->port_count; i++) {
		const struct ibs_port *own =
			&graph->ports[node->first_port + i];

		if (own->peer == IBS_NONE)
			continue;

		const struct ibs_port *peer = &graph->ports[own->peer];
		bool shared = ibs_port_shares_guid(graph, own->peer);

		if (peer->node == asic ||
		    is_built_in(&graph->nodes[peer->node], node))
			continue;
		if (nodes[peer->node].first == nodes[asic].first)
			ring++;
		else if (own->link.mode.width >= IBS_CABLE_LANES && !shared)
			outlets->wide++;
		else
			outlets->items[outlets->count++] = (struct ibs_outlet){
				nodes[peer->node].first, node->first_port + i,
				shared ? peer->address.port_guid : 0, place,
				own->number
			};
	}
	outlets->most_ring = IBS_MAX(outlets->most_ring, ring);
}

void ibs_outlets_list(struct ibs_outlets *outlets,
		      const struct ibs_graph *graph,
		      const struct ibs_plane_member *nodes, uint32_t first)
{
	uint8_t place = 0;

	outlets->count = outlets->wide = outlets->most_ring = 0;
	for (uint32_t asic = first; asic != IBS_NONE; asic = nodes[asic].next)
		list_asic(outlets, graph, nodes, asic, place++);
	qsort(outlets->items, outlets->count, sizeof(*outlets->items),
	      by_far_end);
}

unsigned ibs_outlets_bundle(const struct ibs_outlets *outlets, unsigned start)
{
	const struct ibs_outlet *first = &outlets->items[start];
	unsigned count = 1;

	while (start + count < outlets->count &&
	       first[count].far == first->far &&
	       first[count].far_guid == first->far_guid)
		count++;
	return count;
}

/* Two lanes are a common port at HDR and NDR, and one lane is not. */
static bool looks_like_plane(const struct ibs_graph *graph,
			     const struct ibs_outlet *outlet)
{
	struct ibs_mode mode = graph->ports[outlet->port].link.mode;

	return outlet->far_guid || mode.width == 1 || mode.speed >= IBS_XDR;
}

static bool has_planes(const struct ibs_graph *graph,
		       const struct ibs_plane_member *nodes, uint32_t first)
{
	struct ibs_outlets outlets;
	unsigned abreast = 0;

	ibs_outlets_list(&outlets, graph, nodes, first);
	if (outlets.most_ring > MAX_RING_LINKS)
		return false;
	for (unsigned at = 0, size; at < outlets.count; at += size) {
		const struct ibs_outlet *bundle = &outlets.items[at];
		unsigned asics = 0;

		size = ibs_outlets_bundle(&outlets, at);
		for (unsigned i = 0; i < size; i++)
			if (looks_like_plane(graph, &bundle[i]))
				asics |= IBS_BIT(bundle[i].asic);
		/* Two could be the failing links of a card with two ports. */
		if (__builtin_popcount(asics) > 2)
			return true;
		if (__builtin_popcount(asics) == 2)
			abreast += size;
	}
	return 2 * abreast > outlets.count + outlets.wide;
}

static void mark_built_in(const struct ibs_graph *graph,
			  struct ibs_plane_member *nodes,
			  const struct ibs_node *asic)
{
	for (unsigned i = 0; i < asic->port_count; i++) {
		uint32_t peer = graph->ports[asic->first_port + i].peer;

		if (peer != IBS_NONE &&
		    is_built_in(ibs_graph_node_of(graph, peer), asic))
			nodes[graph->ports[peer].node].inner = true;
	}
}

int ibs_chassis_find(const struct ibs_graph *graph,
		     struct ibs_plane_member *nodes)
{
	int count = find_systems(graph, nodes);

	if (count)
		return count;
	/* All are judged before any is disbanded, so the order is no matter. */
	for (uint32_t n = 0; n < graph->node_count; n++)
		if (nodes[n].first == n && nodes[n].number &&
		    !has_planes(graph, nodes, n))
			nodes[n].number = 0;
	for (uint32_t n = 0; n < graph->node_count; n++) {
		if (nodes[n].first != n)
			continue;
		if (nodes[n].number)
			count++;
		else
			disband(nodes, n);
	}
	for (uint32_t n = 0; n < graph->node_count; n++)
		if (nodes[n].number)
			mark_built_in(graph, nodes, &graph->nodes[n]);
	return count;
}
