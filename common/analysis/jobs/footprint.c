#include "analysis/jobs/footprint.h"

#include "analysis/jobs/group_routes.h"
#include "analysis/track/congestion.h"

static void begin(struct ibs_footprint *self)
{
	self->extent = IBS_AT_PORTS;
	self->count = 0;
}

static void add(struct ibs_footprint *self, uint32_t port)
{
	if (port != IBS_NONE && self->count < IBS_MAX_FOOTPRINT)
		self->ports[self->count++] = port;
}

/* Both ends of a link are usually named, one after the other. */
static void add_link(struct ibs_footprint *self, const struct ibs_graph *graph,
		     uint32_t port)
{
	if (port == IBS_NONE || graph->ports[port].peer == IBS_NONE ||
	    (self->count && self->ports[self->count - 1] == port))
		return;
	add(self, port);
	add(self, graph->ports[port].peer);
}

/* Whatever passes a switch, or is for a card, comes in by one of its links. */
static void add_place(struct ibs_footprint *self, const struct ibs_graph *graph,
		      const struct ibs_place *place)
{
	uint32_t n = ibs_graph_find(graph, place->guid);

	if (n == IBS_NONE || !place->name[0])
		return;

	const struct ibs_node *node = &graph->nodes[n];

	if (place->port && node->type == IBS_SWITCH)
		add_link(self, graph, ibs_graph_port(graph, n, place->port));
	else
		for (unsigned i = 0; i < node->port_count; i++)
			add(self, graph->ports[node->first_port + i].peer);
}

static void add_stalled_feeders(struct ibs_footprint *self,
				const struct ibs_site *site, uint32_t egress)
{
	const struct ibs_port *ports = site->fabric->graph->ports;
	struct ibs_crossing crossing;

	ibs_crossing_survey(&crossing, site->fabric, site->options,
			    ports[egress].node);
	for (unsigned in = 0; in < crossing.node->port_count; in++)
		if (ibs_waits_for_egress(&crossing, in,
					 egress - crossing.node->first_port))
			add(self, ports[crossing.node->first_port + in].peer);
}

void ibs_footprint_of_jam(struct ibs_footprint *self,
			  const struct ibs_site *site, uint32_t egress)
{
	begin(self);
	add(self, egress);
	add_stalled_feeders(self, site, egress);
}

static void add_jam(struct ibs_footprint *self, const struct ibs_site *site,
		    const struct ibs_place *place)
{
	const struct ibs_graph *graph = site->fabric->graph;
	uint32_t egress = ibs_graph_port(
		graph, ibs_graph_find(graph, place->guid), place->port);

	if (egress == IBS_NONE || !ibs_graph_on_switch(graph, egress))
		return;
	IBS_FOR_PLANES (plane, site->fabric->planes, egress)
		if (graph->ports[plane].peer != IBS_NONE)
			add_stalled_feeders(self, site, plane);
}

static void add_subject(struct ibs_footprint *self, const struct ibs_site *site,
			const struct ibs_subject *subject)
{
	struct ibs_place places[2 * IBS_MAX_PLANES];
	unsigned count = ibs_fabric_places(site->fabric, subject, places);

	for (unsigned i = 0; i < count; i++)
		add_place(self, site->fabric->graph, &places[i]);
}

static void add_uplinks(struct ibs_footprint *self,
			const struct ibs_fabric *fabric, uint32_t node)
{
	const struct ibs_port *ports = fabric->graph->ports;

	for (unsigned n = 0; n < fabric->graph->nodes[node].port_count; n++) {
		uint32_t port = fabric->graph->nodes[node].first_port + n;

		if (ports[port].peer != IBS_NONE &&
		    fabric->nodes[ports[ports[port].peer].node].tier >
			    fabric->nodes[node].tier)
			add(self, port);
	}
}

void ibs_footprint_of(struct ibs_footprint *self, const struct ibs_site *site,
		      const struct ibs_finding *finding)
{
	const struct ibs_graph *graph = site->fabric->graph;
	const struct ibs_subject *subject = &finding->subject;

	begin(self);
	if (subject->local) {
		add_link(self, graph, graph->local_port);
		return;
	}
	self->node = ibs_graph_find(graph, subject->place.guid);
	switch (finding->kind) {
	/* The subject of these is only where a manager happens to run. */
	case IBS_SM_NO_STANDBY:
		break;
	case IBS_SM_MISSING:
	case IBS_SM_MULTIPLE_MASTERS:
	case IBS_SM_STALLED:
		self->extent = IBS_AT_JOB_START;
		break;
	case IBS_ROUTE_MISSING:
	case IBS_ROUTE_LOOP:
		if (self->node != IBS_NONE && site->fabric->routes)
			self->extent = IBS_AT_TABLE;
		break;
	/* It names one cycle of maybe many, and a deadlock spreads. */
	case IBS_CREDIT_LOOP:
		self->extent = IBS_BETWEEN_LEAVES;
		break;
	case IBS_ROUTE_IMBALANCE:
		if (self->node != IBS_NONE)
			add_uplinks(self, site->fabric, self->node);
		break;
	case IBS_CONGESTION_ROOT:
		add_subject(self, site, subject);
		add_jam(self, site, &subject->place);
		break;
	case IBS_SLOW_RECEIVER:
		add_subject(self, site, subject);
		add_jam(self, site, &subject->peer);
		break;
	default:
		add_subject(self, site, subject);
	}
}

bool ibs_footprint_touches(const struct ibs_footprint *self,
			   const struct ibs_site *site,
			   const struct ibs_group *group)
{
	if (self->extent == IBS_AT_TABLE)
		return ibs_group_is_misrouted(group, site, self->node);
	if (self->extent == IBS_BETWEEN_LEAVES)
		return ibs_group_spans_leaves(group);
	for (uint32_t i = 0; i < self->count; i++)
		if (ibs_group_uses(group, site, self->ports[i]))
			return true;
	return false;
}
