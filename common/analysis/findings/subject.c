#include "analysis/findings/subject.h"

struct ibs_subject ibs_subject_node(const struct ibs_fabric *fabric,
				    uint32_t node)
{
	return (struct ibs_subject){ .place = ibs_fabric_place(fabric, node,
							       0) };
}

struct ibs_subject ibs_subject_port(const struct ibs_fabric *fabric,
				    uint32_t port)
{
	const struct ibs_port *ports = fabric->graph->ports,
			      *own = &ports[port];
	struct ibs_subject subject = {
		.place = ibs_fabric_place(fabric, own->node, own->number)
	};

	if (own->peer != IBS_NONE)
		subject.peer = ibs_fabric_place(fabric, ports[own->peer].node,
						ports[own->peer].number);
	return subject;
}

struct ibs_subject ibs_subject_target(const struct ibs_fabric *fabric,
				      const struct ibs_target *target)
{
	return ibs_graph_on_switch(fabric->graph, target->first_port) ?
		       ibs_subject_node(fabric, target->node) :
		       ibs_subject_port(fabric, target->first_port);
}

static bool is_at(const struct ibs_place *place, struct ibs_finding_id id)
{
	return place->guid == id.owner && place->port == id.port;
}

bool ibs_subject_is_own_link(const struct ibs_fabric *fabric,
			     const struct ibs_subject *subject)
{
	if (!fabric || fabric->graph->local_port == IBS_NONE)
		return false;

	struct ibs_finding_id own = ibs_id_of_port(
		fabric->graph,
		ibs_cable_of(fabric->planes, fabric->graph->local_port));

	return is_at(&subject->place, own) || is_at(&subject->peer, own);
}

bool ibs_subject_is_own_switch(const struct ibs_fabric *fabric,
			       const struct ibs_subject *subject)
{
	if (!fabric || fabric->graph->local_port == IBS_NONE)
		return false;

	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[graph->local_port].peer;

	if (peer == IBS_NONE)
		return false;
	IBS_FOR_ASICS (asic, fabric->planes, graph->ports[peer].node)
		if (graph->nodes[asic].guid == subject->place.guid)
			return true;
	return false;
}

struct ibs_finding_id ibs_id_of_port(const struct ibs_graph *graph,
				     uint32_t port)
{
	return (struct ibs_finding_id){ ibs_graph_node_of(graph, port)->guid,
					graph->ports[port].number };
}

struct ibs_finding_id ibs_id_of_target(const struct ibs_graph *graph,
				       const struct ibs_target *target)
{
	struct ibs_finding_id id = ibs_id_of_port(graph, target->first_port);

	if (ibs_graph_on_switch(graph, target->first_port))
		id.port = 0;
	return id;
}

struct ibs_finding_id ibs_id_of_link(const struct ibs_graph *graph,
				     uint32_t port)
{
	return ibs_id_of_port(graph, ibs_graph_leads(graph, port) ?
					     port :
					     graph->ports[port].peer);
}

struct ibs_subject ibs_subject_cable(const struct ibs_fabric *fabric,
				     uint32_t port)
{
	struct ibs_subject subject = { 0 };

	if (ibs_is_plane(fabric->planes, port)) {
		subject = ibs_subject_port(fabric,
					   ibs_cable_of(fabric->planes, port));
		subject.all_planes = true;
	}
	return subject;
}

struct ibs_subject ibs_subject_chassis(const struct ibs_fabric *fabric,
				       uint32_t node)
{
	struct ibs_subject subject = { 0 };

	if (ibs_is_asic(fabric->planes, node)) {
		subject = ibs_subject_node(
			fabric, ibs_chassis_of(fabric->planes, node));
		subject.all_planes = true;
	}
	return subject;
}
