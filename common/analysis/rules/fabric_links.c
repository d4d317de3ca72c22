/* Puts each link of the fabric before the link rules, with its context. */
#include "analysis/rules/link_context.h"

#include "analysis/track/track.h"
#include "model/read_ahead.h"

/* With no master, more inactive links than this are just a symptom of that. */
#define FEW_LINKS 10

/* The port of the expected graph that corresponds to @port, or IBS_NONE. */
static uint32_t as_expected(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];

	return ibs_graph_port(fabric->expected,
			      fabric->cabling.expected_node[own->node],
			      own->number);
}

/* Of the switch that we are cabled to, only one ASIC is seen to restart. */
static bool is_starting(const struct ibs_facts *facts, uint32_t port)
{
	const struct ibs_fabric *fabric = facts->fabric;
	uint32_t node = fabric->graph->ports[port].node;

	if (ibs_being_cabled(facts, ibs_fabric_target(fabric, port)))
		return true;
	if (!ibs_is_asic(fabric->planes, node))
		return ibs_within_grace(
			facts, ibs_fabric_target(fabric, port)->track.back_ns);
	/* An ASIC that is still dead is not starting, nor are the others. */
	IBS_FOR_ASICS (asic, fabric->planes, node)
		if ((asic == node || !fabric->nodes[asic].track.outage) &&
		    ibs_within_grace(facts,
				     fabric->targets[fabric->nodes[asic].target]
					     .track.back_ns))
			return true;
	return false;
}

/* Its state is that of an earlier sweep, as no end has told it in this one. */
static bool was_overlooked(const struct ibs_link_context *link)
{
	for (unsigned i = 0; i < 2; i++)
		if (link->fabric->ports[link->ports[i]]->track.fresh &&
		    link->ends[i]->link.state == link->state)
			return false;
	return true;
}

static bool is_seen_up(const struct ibs_fabric *fabric,
		       const struct ibs_target *target)
{
	for (uint32_t n = 0; n < target->port_count; n++) {
		const struct ibs_fabric_port *port =
			fabric->ports[target->first_port + n];

		if (port && port->track.fresh &&
		    port->end.link.state == IBS_STATE_ACTIVE)
			return true;
	}
	return false;
}

/* A neighbour has lost its link to this switch, which does not say so. */
static bool may_be_going(const struct ibs_fabric *fabric,
			 const struct ibs_target *target)
{
	if (!ibs_graph_on_switch(fabric->graph, target->first_port))
		return false;
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t port = target->first_port + n;
		uint32_t peer = fabric->graph->ports[port].peer;

		if (peer != IBS_NONE &&
		    ibs_graph_on_switch(fabric->graph, peer) &&
		    fabric->ports[peer]->end.link.state <
			    fabric->ports[port]->end.link.state)
			return true;
	}
	return false;
}

/*
 * A switch that fails or returns does not show it on all its links at once: it
 * goes in mid-sweep, a reply is lost, or it has yet to be asked.
 */
static bool is_in_doubt(const struct ibs_link_context *link, uint32_t port)
{
	const struct ibs_fabric *fabric = link->fabric;
	const struct ibs_target *target = ibs_fabric_target(fabric, port);
	const struct ibs_end_track *track = &link->ends[0]->track;
	bool is_new = track->state_since_ns && track->state_sweeps == 1;

	if (is_new &&
	    (target->track.restart.likely || target->track.restart.count))
		return true;
	if (target->reach == IBS_ANSWERS)
		return is_new && may_be_going(fabric, target);
	return fabric->nodes[target->node].track.outage == IBS_OUTAGE_HUNG &&
	       (is_new || !target->silent_sweeps ||
		!is_seen_up(fabric, target));
}

/* Whether the link went with a switch that is known to keep restarting. */
static bool went_with_switch(const struct ibs_link_context *link, uint32_t port)
{
	const struct ibs_restart_track *restart =
		&ibs_fabric_target(link->fabric, port)->track.restart;
	int64_t changed_ns = link->ends[0]->track.state_since_ns;

	return link->state && restart->state == IBS_RESTARTING &&
	       restart->suspected && changed_ns &&
	       changed_ns >= restart->since_ns;
}

static void add_context(struct ibs_link_context *link)
{
	const struct ibs_fabric *fabric = link->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t port = link->ports[0], peer = link->ports[1];
	/* A sheet has no speeds. */
	uint32_t planned = fabric->expected && !fabric->plan.graph ?
				   as_expected(fabric, port) :
				   IBS_NONE;

	link->trunk = ibs_graph_on_switch(graph, peer);
	link->unconfirmed = ibs_link_is_unconfirmed(fabric, port);
	link->parallel_mode = fabric->ports[port]->track.parallel_mode;
	if (planned != IBS_NONE &&
	    fabric->expected->ports[planned].peer != IBS_NONE &&
	    fabric->expected->ports[planned].peer == as_expected(fabric, peer))
		link->expected_mode =
			fabric->expected->ports[planned].link.mode;
	if (link->state == IBS_STATE_ACTIVE)
		return;

	link->explained =
		went_with_switch(link, port) || went_with_switch(link, peer);
	for (unsigned i = 0; i < 2 && !fabric->local_port_inactive; i++) {
		const struct ibs_fabric_node *node =
			&fabric->nodes[graph->ports[link->ports[i]].node];

		link->explained |=
			node->track.outage == IBS_OUTAGE_DEAD && link->state;
		link->starting |= is_starting(link->facts, link->ports[i]) ||
				  is_in_doubt(link, link->ports[i]);
		if (node->track.outage == IBS_OUTAGE_CUT && link->trunk)
			link->cut_off = node->track.cut_off + 1;
	}

	link->starting |= !fabric->local_port_inactive && was_overlooked(link);
	link->starting |=
		link->state > IBS_STATE_DOWN && ibs_in_handover(link->facts);

	/* Our link trains after our device is back: see collector.c. */
	link->starting |= link->ours && link->facts->blind_ns &&
			  link->facts->now_ns - link->facts->blind_ns <
				  ibs_ns(link->facts->options->hold_s);

	/* A discovery also sees links behind the one that cuts them off. */
	bool behind = !fabric->local_port_inactive &&
		      ibs_fabric_target(fabric, port)->reach == IBS_SILENT &&
		      ibs_fabric_target(fabric, peer)->reach == IBS_SILENT;
	bool unmanaged = fabric->track.managers.without_master &&
			 fabric->totals.links_inactive > FEW_LINKS;

	link->explained |=
		link->state > IBS_STATE_DOWN && (behind || unmanaged);
}

static void describe_link(struct ibs_link_context *link,
			  const struct ibs_facts *facts,
			  struct ibs_finding_store *store, uint32_t port)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	*link = (struct ibs_link_context){
		.facts = facts,
		.store = store,
		.id = ibs_id_of_port(graph, port),
		.ends = { ibs_fabric_end(fabric, port),
			  ibs_fabric_end(fabric, peer) },
		.end_count = peer == IBS_NONE ? 1 : 2,
		.state = fabric->ports[port]->end.track.state,
		.fabric = fabric,
		.ports = { port, peer },
		.known = peer != IBS_NONE,
		.any_mode = ibs_link_has_any_mode(fabric, port),
		.ours = port == graph->local_port || peer == graph->local_port,
	};

	if (peer != IBS_NONE)
		add_context(link);
}

static void judge_cable(const struct ibs_facts *facts,
			struct ibs_finding_store *store, uint32_t first)
{
	const struct ibs_graph *graph = facts->fabric->graph;
	const struct ibs_planes *planes = facts->fabric->planes;
	const struct ibs_port *own = &graph->ports[first];
	unsigned built = planes->ports[first].count +
			 planes->ports[first].lacking +
			 planes->nodes[own->node].lacking +
			 planes->nodes[graph->ports[own->peer].node].lacking;
	struct ibs_link_context links[IBS_MAX_PLANES];
	unsigned count = 0;

	IBS_FOR_PLANES (port, planes, first) {
		struct ibs_link_context *link = &links[count++];

		describe_link(link, facts, store,
			      ibs_graph_leads(graph, port) ?
				      port :
				      graph->ports[port].peer);
		link->id = ibs_id_of_port(graph, first);
		link->planes = built > 2 ? IBS_MAX_PLANES : built;
	}
	ibs_cable_judge(links, count);
}

static void judge_link(const struct ibs_facts *facts,
		       struct ibs_finding_store *store, uint32_t port)
{
	const struct ibs_fabric *fabric = facts->fabric;
	struct ibs_link_context link;

	if (!ibs_counts_as_link(fabric->planes, fabric->graph, port))
		return;
	if (ibs_is_plane(fabric->planes, port)) {
		judge_cable(facts, store, port);
		return;
	}
	describe_link(&link, facts, store, port);
	ibs_link_judge(&link);
}

void ibs_judge_fabric_links(const struct ibs_facts *facts,
			    struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	for (uint32_t port = 0; port < fabric->graph->port_count; port++) {
		ibs_fabric_read_links_ahead(fabric, port);
		if (fabric->ports[port] && ibs_graph_leads(fabric->graph, port))
			judge_link(facts, store, port);
	}
}
