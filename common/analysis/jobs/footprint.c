#include "analysis/jobs/footprint.h"

#include "analysis/track/congestion.h"

static void begin(struct ibs_footprint *self)
{
	self->whole_subnet = false;
	self->table = IBS_NONE;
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

/* A kind that is not named here bears on the links or nodes of its subject. */
void ibs_footprint_of(struct ibs_footprint *self, const struct ibs_site *site,
		      const struct ibs_finding *finding)
{
	const struct ibs_graph *graph = site->fabric->graph;
	const struct ibs_subject *subject = &finding->subject;
	struct ibs_place places[2 * IBS_MAX_PLANES];

	begin(self);
	if (subject->local) {
		add_link(self, graph, graph->local_port);
		return;
	}
	/* Its subject is only where the manager happens to run. */
	if (ibs_kind_defs[finding->kind].group == IBS_GROUP_MANAGER) {
		self->whole_subnet = finding->kind != IBS_SM_NO_STANDBY;
		return;
	}

	unsigned count = ibs_fabric_places(site->fabric, subject, places);

	for (unsigned i = 0; i < count; i++)
		add_place(self, graph, &places[i]);
	if (finding->kind == IBS_CONGESTION_ROOT)
		add_jam(self, site, &subject->place);
	if (finding->kind == IBS_SLOW_RECEIVER)
		add_jam(self, site, &subject->peer);
}

bool ibs_footprint_touches(const struct ibs_footprint *self,
			   const struct ibs_site *site,
			   const struct ibs_group *group)
{
	for (uint32_t i = 0; i < self->count; i++)
		if (ibs_group_uses(group, site, self->ports[i]))
			return true;
	return self->table != IBS_NONE &&
	       ibs_group_is_misrouted(group, site, self->table);
}
