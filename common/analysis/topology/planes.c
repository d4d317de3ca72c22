/*
 * Only the vendor's HierarchyInfo states which links are one cable, and a dump
 * lacks it. So the links between two neighbours are matched by port number if
 * the fabric bears that out, and otherwise by their order on each ASIC.
 */
#include "analysis/topology/planes.h"

#include <stdlib.h>

#include "analysis/topology/chassis.h"
#include "base/array.h"

struct finder {
	const struct ibs_graph *graph;
	struct ibs_planes *planes;
	int votes; /* above 0: a cable has one port number on all ASICs */
};

typedef void bundle_visitor(struct finder *finder, struct ibs_outlet *bundle,
			    unsigned size);

/* Visits the links between each chassis and each of its neighbours, once. */
static void visit_bundles(struct finder *finder, bundle_visitor *visit)
{
	const struct ibs_plane_member *nodes = finder->planes->nodes;
	struct ibs_outlets outlets;

	for (uint32_t n = 0; n < finder->graph->node_count; n++) {
		if (nodes[n].first != n || !nodes[n].number)
			continue;
		ibs_outlets_list(&outlets, finder->graph, nodes, n);
		for (unsigned at = 0, size; at < outlets.count; at += size) {
			uint32_t far = outlets.items[at].far;

			size = ibs_outlets_bundle(&outlets, at);
			if (!nodes[far].number ||
			    finder->graph->nodes[far].system_guid >
				    finder->graph->nodes[n].system_guid)
				visit(finder, &outlets.items[at], size);
		}
	}
}

/* These two give each link a cable, and return how many cables that makes. */
static unsigned match_by_number(struct ibs_outlet *bundle, unsigned size)
{
	unsigned cables = 0;

	for (unsigned i = 0; i < size; i++) {
		cables += !i || bundle[i].number != bundle[i - 1].number;
		bundle[i].cable = (uint8_t)(cables - 1);
	}
	return cables;
}

static unsigned match_by_order(struct ibs_outlet *bundle, unsigned size)
{
	unsigned seen[IBS_MAX_PLANES] = { 0 }, cables = 0;

	for (unsigned i = 0; i < size; i++) {
		bundle[i].cable = (uint8_t)seen[bundle[i].asic]++;
		cables = IBS_MAX(cables, seen[bundle[i].asic]);
	}
	return cables;
}

static void vote(struct finder *finder, struct ibs_outlet *bundle,
		 unsigned size)
{
	unsigned cables = match_by_order(bundle, size);

	if (cables < size)
		finder->votes +=
			match_by_number(bundle, size) == cables ? 1 : -1;
}

/* Makes a cable of the links at @ports, which are in the order of @numbers. */
static void join(struct finder *finder, const uint32_t *ports,
		 const uint8_t *numbers, unsigned count)
{
	const struct ibs_port *all = finder->graph->ports;
	struct ibs_planes *planes = finder->planes;

	for (unsigned i = 0; i < count; i++) {
		bool last = i + 1 == count;

		planes->ports[ports[i]] = (struct ibs_plane_member){
			ports[0], last ? IBS_NONE : ports[i + 1],
			(uint8_t)count, numbers[i]
		};
		planes->ports[all[ports[i]].peer] = (struct ibs_plane_member){
			all[ports[0]].peer,
			last ? IBS_NONE : all[ports[i + 1]].peer,
			(uint8_t)count, numbers[i]
		};
	}
	planes->most = IBS_MAX(planes->most, count);
}

static void join_cable(struct finder *finder, const struct ibs_outlet *bundle,
		       unsigned size, unsigned cable)
{
	const struct ibs_port *all = finder->graph->ports;
	uint32_t ports[IBS_MAX_PLANES];
	uint8_t numbers[IBS_MAX_PLANES];
	unsigned count = 0;

	for (unsigned asic = 0; asic < IBS_MAX_PLANES; asic++)
		for (unsigned i = 0; i < size; i++) {
			uint32_t port = bundle[i].port;

			if (bundle[i].cable != cable || bundle[i].asic != asic)
				continue;
			numbers[count] =
				finder->planes->nodes[all[port].node].number;
			ports[count++] = port;
		}
	/* A slower link by itself is an older device's whole cable. */
	if (count > 1 || (count && all[ports[0]].link.mode.speed >= IBS_XDR))
		join(finder, ports, numbers, count);
}

static void join_bundle(struct finder *finder, struct ibs_outlet *bundle,
			unsigned size)
{
	bool to_host = finder->graph->nodes[bundle->far].type != IBS_SWITCH;
	unsigned cables = match_by_order(bundle, size);

	if (finder->votes >= 0 && !(to_host && cables == 1))
		cables = match_by_number(bundle, size);
	for (unsigned cable = 0; cable < cables; cable++)
		join_cable(finder, bundle, size, cable);
}

/* A switch of one ASIC can take all the planes of a host's port. */
static void join_by_guid(struct finder *finder, uint32_t first)
{
	const struct ibs_graph *graph = finder->graph;
	const struct ibs_port *own = &graph->ports[first];
	const struct ibs_node *node = &graph->nodes[own->node];
	uint32_t ports[IBS_MAX_PLANES];
	uint8_t numbers[IBS_MAX_PLANES];
	unsigned count = 0;

	for (uint32_t port = first; count < IBS_MAX_PLANES &&
				    port < node->first_port + node->port_count;
	     port++) {
		const struct ibs_port *other = &graph->ports[port];

		if (other->peer == IBS_NONE ||
		    finder->planes->ports[port].count > 1 ||
		    other->address.port_guid != own->address.port_guid ||
		    graph->ports[other->peer].node !=
			    graph->ports[own->peer].node)
			continue;
		numbers[count] = other->number;
		ports[count++] = port;
	}
	if (count > 1)
		join(finder, ports, numbers, count);
}

/* How many planes the cable at @port of an ASIC has room for. */
static unsigned room_of(const struct finder *finder, uint32_t port)
{
	const struct ibs_graph *graph = finder->graph;
	const struct ibs_planes *planes = finder->planes;
	uint32_t far = graph->ports[graph->ports[port].peer].node;
	const struct ibs_plane_member *here =
		&planes->nodes[graph->ports[port].node];
	const struct ibs_plane_member *there = &planes->nodes[far];
	const struct ibs_node *node = &graph->nodes[far];
	unsigned room = planes->ports[port].count;

	/* Each of two chassis may lack another ASIC. */
	if (there->number)
		return IBS_MIN(here->count, there->count) -
		       (here->lacking && there->lacking);
	for (unsigned i = 0; node->type == IBS_HCA && i < node->port_count; i++)
		room += graph->ports[node->first_port + i].peer == IBS_NONE;
	return IBS_MIN(room, here->count);
}

static void mark_asic_port(struct finder *finder, uint32_t port)
{
	const struct ibs_port *all = finder->graph->ports;
	struct ibs_planes *planes = finder->planes;
	struct ibs_plane_member *own = &planes->ports[port];
	uint32_t peer = all[port].peer, far = all[peer].node;

	if (planes->nodes[far].inner ||
	    (far != all[port].node &&
	     planes->nodes[far].first == planes->nodes[all[port].node].first))
		own->inner = planes->ports[peer].inner = true;
	if (!own->number)
		return;

	/* A fabric may use fewer planes than its switches have. */
	unsigned room = IBS_MIN(room_of(finder, port), planes->most);

	if (room > own->count)
		own->lacking = planes->ports[peer].lacking =
			(uint8_t)(room - own->count);
}

static void find_cables(struct finder *finder)
{
	const struct ibs_graph *graph = finder->graph;
	struct ibs_planes *planes = finder->planes;

	for (uint32_t port = 0; port < graph->port_count; port++)
		planes->ports[port] =
			(struct ibs_plane_member){ port, IBS_NONE, 1 };
	visit_bundles(finder, vote);
	visit_bundles(finder, join_bundle);
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (graph->ports[port].peer != IBS_NONE &&
		    planes->ports[port].count == 1 &&
		    ibs_port_shares_guid(graph, port))
			join_by_guid(finder, port);
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (graph->ports[port].peer != IBS_NONE &&
		    ibs_is_asic(planes, graph->ports[port].node))
			mark_asic_port(finder, port);
}

static bool has_host_with_planes(const struct ibs_graph *graph)
{
	for (uint32_t n = 0; n < graph->node_count; n++) {
		const struct ibs_node *node = &graph->nodes[n];

		for (unsigned i = 1;
		     node->type == IBS_HCA && i < node->port_count; i++)
			if (ibs_port_shares_guid(graph, node->first_port + i))
				return true;
	}
	return false;
}

int ibs_planes_find(const struct ibs_graph *graph, struct ibs_planes **planes)
{
	struct ibs_planes *self = calloc(1, sizeof(*self));
	int rc = -ENOMEM;

	*planes = NULL;
	if (!self)
		return rc;
	self->nodes = ibs_array_create(graph->node_count, sizeof(*self->nodes));
	if (self->nodes)
		rc = ibs_chassis_find(graph, self->nodes);
	if (rc > 0 || (!rc && has_host_with_planes(graph))) {
		self->ports = ibs_array_create(graph->port_count,
					       sizeof(*self->ports));
		rc = self->ports ? 0 : -ENOMEM;
	}
	if (self->ports)
		find_cables(&(struct finder){ graph, self });
	if (self->most > 1)
		*planes = self;
	else
		ibs_planes_destroy(self);
	return rc;
}

static void put_first(struct ibs_plane_member *members, uint32_t chosen)
{
	uint32_t first = members[chosen].first, before = first;

	if (first == chosen)
		return;
	while (members[before].next != chosen)
		before = members[before].next;
	members[before].next = members[chosen].next;
	members[chosen].next = first;
	for (uint32_t at = chosen; at != IBS_NONE; at = members[at].next)
		members[at].first = chosen;
}

void ibs_planes_keep_firsts(struct ibs_planes *planes,
			    const struct ibs_graph *graph,
			    const struct ibs_planes *old_planes,
			    const struct ibs_graph *old_graph)
{
	if (!planes || !old_planes)
		return;
	for (uint32_t old = 0; old < old_graph->node_count; old++) {
		uint32_t node =
			ibs_graph_find(graph, old_graph->nodes[old].guid);

		if (ibs_is_asic(old_planes, old) &&
		    ibs_chassis_of(old_planes, old) == old && node != IBS_NONE)
			put_first(planes->nodes, node);
	}
	for (uint32_t old = 0; old < old_graph->port_count; old++) {
		if (!ibs_is_plane(old_planes, old) ||
		    ibs_cable_of(old_planes, old) != old)
			continue;

		uint32_t port = ibs_graph_same_port(graph, old_graph, old);

		if (port == IBS_NONE || !ibs_is_plane(planes, port))
			continue;
		put_first(planes->ports, port);
		put_first(planes->ports, graph->ports[port].peer);
	}
}
