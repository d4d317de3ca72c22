/* ib_node, ib_sm, ib_tier and ib_fabric. */
#include "model/congestion_control.h"
#include "output/common_fields.h"
#include "output/table.h"

enum {
	NODE_REACHABLE,
	NODE_RESPONSE,
	NODE_PORTS_UP,
	NODE_PORTS_DOWN,
	NODE_BACKPRESSURED,
	NODE_XMIT,
	NODE_RCV,
	NODE_TIER,
	NODE_OVERSUBSCRIPTION,
	NODE_IMBALANCE,
	NODE_CONGESTION_CONTROL,
	NODE_FIELD_COUNT,
};

static const struct ibs_field node_fields[NODE_FIELD_COUNT] = {
	[NODE_REACHABLE] = IBS_FIELD("reachable", IBS_INTEGER, "0 or 1",
				     "Whether the switch answers."),
	[NODE_RESPONSE] = IBS_FIELD(
		"response_us", IBS_REAL, "µs",
		"The quickest management round trip of this sweep. It is not "
		"the latency that data sees."),
	[NODE_PORTS_UP] = IBS_FIELD("ports_up", IBS_INTEGER, "ports",
				    "Ports whose link is up."),
	[NODE_PORTS_DOWN] = IBS_FIELD("ports_down", IBS_INTEGER, "ports",
				      "Cabled ports whose link is down."),
	[NODE_BACKPRESSURED] =
		IBS_FIELD("ports_backpressured", IBS_INTEGER, "ports",
			  "Ports held back by congestion further on."),
	[NODE_XMIT] = IBS_FIELD("xmit_bps", IBS_REAL, "bit/s",
				"Data sent by all ports."),
	[NODE_RCV] = IBS_FIELD("rcv_bps", IBS_REAL, "bit/s",
			       "Data received by all ports."),
	[NODE_TIER] = IBS_FIELD("tier", IBS_INTEGER, "",
				"Its tier in a tree; 1 is a leaf."),
	[NODE_OVERSUBSCRIPTION] =
		IBS_FIELD("oversubscription", IBS_REAL, "ratio",
			  "Capacity down / capacity up: 4 means 4:1."),
	[NODE_IMBALANCE] = IBS_FIELD(
		"uplink_imbalance", IBS_REAL, "0 to 1",
		"Utilization of the busiest uplink, less the mean of all. It "
		"is high where static routes collide."),
	[NODE_CONGESTION_CONTROL] = IBS_FIELD_AT(
		IBS_DETAIL_FULL, "congestion_control", IBS_INTEGER, "0 or 1",
		"Whether the switch marks packets for congestion control."),
};

const struct ibs_record_def ibs_node_record = {
	.name = "ib_node",
	.help = "A switch.",
	.tags = IBS_NODE_TAGS,
	.groups = { { node_fields, NODE_FIELD_COUNT } },
};

enum {
	SM_REACHABLE,
	SM_STATE,
	SM_PRIORITY,
	SM_LID,
	SM_ACTIVITY,
	SM_COUNT
};

static const struct ibs_field sm_fields[SM_COUNT] = {
	[SM_REACHABLE] = IBS_FIELD("reachable", IBS_INTEGER, "0 or 1",
				   "Whether the subnet manager answers."),
	[SM_STATE] =
		IBS_FIELD("state", IBS_INTEGER, "code",
			  "0 inactive, 1 discovering, 2 standby, 3 master."),
	[SM_PRIORITY] = IBS_FIELD("priority", IBS_INTEGER, "0 to 15",
				  "The highest becomes master."),
	[SM_LID] = IBS_FIELD("lid", IBS_INTEGER, "", "Its port's LID."),
	[SM_ACTIVITY] = IBS_FIELD(
		"activity", IBS_INTEGER, "",
		"Its own activity count, which moves while it works. It wraps "
		"at 2^32 and starts again with the process."),
};

const struct ibs_record_def ibs_sm_record = {
	.name = "ib_sm",
	.help = "A subnet manager. One inside a switch is on port 0.",
	.tags = IBS_NODE_TAGS | IBS_BIT(IBS_TAG_PORT),
	.groups = { { sm_fields, SM_COUNT } },
};

enum {
	TIER_SWITCHES,
	TIER_OVERSUBSCRIPTION,
	TIER_UTILIZATION,
	TIER_COUNT
};

static const struct ibs_field tier_fields[TIER_COUNT] = {
	[TIER_SWITCHES] = IBS_FIELD("switches", IBS_INTEGER, "switches",
				    "Switches in this tier."),
	[TIER_OVERSUBSCRIPTION] =
		IBS_FIELD("oversubscription", IBS_REAL, "ratio",
			  "The tier's capacity down / its capacity up."),
	[TIER_UTILIZATION] =
		IBS_FIELD("uplink_utilization", IBS_REAL, "0 to 1",
			  "Data sent up / the capacity of the uplinks."),
};

const struct ibs_record_def ibs_tier_record = {
	.name = "ib_tier",
	.help = "A tier of a fat tree.",
	.tags = IBS_BIT(IBS_TAG_FABRIC) | IBS_BIT(IBS_TAG_TIER),
	.groups = { { tier_fields, TIER_COUNT } },
};

/* The node types come first. */
enum {
	LINKS = IBS_NODE_TYPE_COUNT,
	LINKS_DOWN,
	BACKPRESSURED,
	XMIT,
	SHAPE,
	DIMENSIONS,
	TIERS,
	DIAMETER,
	OVERSUBSCRIPTION,
	PLANES,
	SYMBOL_ERRORS,
	RCV_ERRORS,
	RECOVERIES,
	LINK_DOWNS,
	XMIT_DISCARDS,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[IBS_SWITCH] = IBS_FIELD(
		"switches", IBS_INTEGER, "nodes",
		"Switches, answering or not. A chassis of planes is one."),
	[IBS_HCA] = IBS_FIELD("hcas", IBS_INTEGER, "nodes",
			      "Host adapters, answering or not."),
	[IBS_ROUTER] = IBS_FIELD("routers", IBS_INTEGER, "nodes", "Routers."),
	[IBS_SHARP] = IBS_FIELD("sharp_nodes", IBS_INTEGER, "nodes",
				"SHARP aggregation nodes inside switches."),
	[LINKS] = IBS_FIELD("links", IBS_INTEGER, "links",
			    "Links, up or down. A cable of planes is one."),
	[LINKS_DOWN] = IBS_FIELD("links_down", IBS_INTEGER, "links",
				 "Links that are down."),
	[BACKPRESSURED] =
		IBS_FIELD("ports_backpressured", IBS_INTEGER, "ports",
			  "Ports held back by congestion further on."),
	[XMIT] = IBS_FIELD("xmit_bps", IBS_REAL, "bit/s",
			   "Data that HCAs and routers send into the fabric, "
			   "over the links that can be reached; absent if one "
			   "of those has no rate at either end."),
	[SHAPE] = IBS_FIELD("shape", IBS_TEXT, "",
			    "`fat_tree`, `torus`, `hypercube`, `single_switch` "
			    "or `irregular`."),
	[DIMENSIONS] =
		IBS_FIELD("dimensions", IBS_TEXT, "",
			  "Size of a torus or hypercube, such as `6x4x3`."),
	[TIERS] = IBS_FIELD("tiers", IBS_INTEGER, "tiers", "Tiers of a tree."),
	[DIAMETER] = IBS_FIELD("diameter", IBS_INTEGER, "hops",
			       "The longest of the shortest paths from switch "
			       "to switch."),
	[OVERSUBSCRIPTION] =
		IBS_FIELD("oversubscription", IBS_REAL, "ratio",
			  "Capacity down / up, at the worst switch."),
	[PLANES] = IBS_FIELD(
		"planes", IBS_INTEGER, "planes",
		"The most planes in a cable; absent if none has several."),
	[SYMBOL_ERRORS] = IBS_FIELD(
		"symbol_errors", IBS_TOTAL, "errors",
		"Symbol errors of [all "
		"ports](counters.md#links-and-the-whole-fabric), since "
		"they were first read."),
	[RCV_ERRORS] = IBS_FIELD("rcv_errors", IBS_TOTAL, "packets",
				 "Packets that arrived damaged, at all ports."),
	[RECOVERIES] =
		IBS_FIELD("link_recoveries", IBS_TOTAL, "events",
			  "Retrainings of all links, as each end counts them."),
	[LINK_DOWNS] = IBS_FIELD(
		"link_downs", IBS_TOTAL, "events",
		"Downs of all links. One that both ends count is one."),
	[XMIT_DISCARDS] = IBS_FIELD("xmit_discards", IBS_TOTAL, "packets",
				    "Packets that were dropped, at all ports."),
};

const struct ibs_record_def ibs_fabric_record = {
	.name = "ib_fabric",
	.help = "The whole fabric.",
	.tags = IBS_BIT(IBS_TAG_FABRIC),
	.groups = { { fields, FIELD_COUNT }, IBS_FINDING_COUNT_GROUP },
};

static int emit_switch(struct ibs_walk *walk, const struct ibs_target *target)
{
	const struct ibs_field *f = node_fields;
	const struct ibs_congestion_control *control = ibs_side_node(
		ibs_fabric_side_table(walk->report->fabric,
				      IBS_CONGESTION_CONTROL_PROBE),
		target->node);
	const struct ibs_fabric_node *node =
		&walk->report->fabric->nodes[target->node];
	struct ibs_record *record =
		ibs_walk_begin_node(walk, &ibs_node_record, target->node,
				    walk->report->finished_ns);

	if (target->reach != IBS_REACH_UNKNOWN &&
	    !walk->report->fabric->local_port_inactive)
		ibs_record_integer(record, &f[NODE_REACHABLE],
				   target->reach == IBS_ANSWERS);
	if (target->response_ns)
		ibs_record_real(record, &f[NODE_RESPONSE],
				(double)target->response_ns / 1000);
	if (target->reach != IBS_SILENT) {
		ibs_record_integer(record, &f[NODE_PORTS_UP], node->ports_up);
		ibs_record_integer(record, &f[NODE_PORTS_DOWN],
				   node->ports_down);
	}
	if (node->track.ports_backpressured != IBS_NONE)
		ibs_record_integer(record, &f[NODE_BACKPRESSURED],
				   node->track.ports_backpressured);
	ibs_record_real(record, &f[NODE_XMIT], node->xmit_bps);
	ibs_record_real(record, &f[NODE_RCV], node->rcv_bps);
	ibs_record_nonzero(record, &f[NODE_TIER], node->tier);
	ibs_record_real(record, &f[NODE_OVERSUBSCRIPTION],
			node->oversubscription);
	ibs_record_real(record, &f[NODE_IMBALANCE], node->uplink_imbalance);
	if (control && control->known &&
	    control->silent_ns == target->silent_ns &&
	    target->reach == IBS_ANSWERS)
		ibs_record_integer(record, &f[NODE_CONGESTION_CONTROL],
				   control->enabled);
	return ibs_walk_emit(walk);
}

static int emit_manager(struct ibs_walk *walk, const struct ibs_manager *sm)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_target *target = &fabric->targets[sm->target];

	if (!sm->answered && !sm->silent_sweeps)
		return 0;

	struct ibs_record *record = ibs_walk_begin_node(
		walk, &ibs_sm_record, target->node,
		sm->answered ? sm->read_ns : walk->report->finished_ns);

	ibs_record_tag_number(record, IBS_TAG_PORT,
			      ibs_graph_on_switch(graph, target->first_port) ?
				      0 :
				      graph->ports[target->first_port].number);
	ibs_record_integer(record, &sm_fields[SM_REACHABLE], sm->answered);
	ibs_record_nonzero(record, &sm_fields[SM_LID], target->address.lid);
	if (sm->answered) {
		ibs_record_integer(record, &sm_fields[SM_STATE], sm->state);
		ibs_record_integer(record, &sm_fields[SM_PRIORITY],
				   sm->priority);
		ibs_record_integer(record, &sm_fields[SM_ACTIVITY],
				   sm->activity);
	}
	return ibs_walk_emit(walk);
}

static int emit_tier(struct ibs_walk *walk, unsigned index)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	const struct ibs_tier *tier = &fabric->shape.tiers[index];
	struct ibs_record *record = ibs_walk_begin_fabric(
		walk, &ibs_tier_record, walk->report->finished_ns);

	ibs_record_tag_number(record, IBS_TAG_TIER, index + 1);
	ibs_record_integer(record, &tier_fields[TIER_SWITCHES], tier->switches);
	ibs_record_real(record, &tier_fields[TIER_OVERSUBSCRIPTION],
			tier->oversubscription);
	ibs_record_real(record, &tier_fields[TIER_UTILIZATION],
			fabric->totals.uplink_utilization[index]);
	return ibs_walk_emit(walk);
}

static void add_errors(struct ibs_record *record,
		       const struct ibs_fabric *fabric)
{
	const struct ibs_error_totals *totals = &fabric->error_totals;
	uint32_t read = fabric->error_news.read;

	if (read & IBS_BIT(IBS_SYMBOL_ERRORS))
		ibs_record_total(record, &fields[SYMBOL_ERRORS],
				 totals->symbol_errors);
	if (read & IBS_BIT(IBS_RCV_ERRORS))
		ibs_record_total(record, &fields[RCV_ERRORS],
				 totals->rcv_errors);
	if (read & IBS_BIT(IBS_LINK_RECOVERIES))
		ibs_record_total(record, &fields[RECOVERIES],
				 totals->link_recoveries);
	if (read & IBS_BIT(IBS_LINK_DOWNS))
		ibs_record_total(record, &fields[LINK_DOWNS],
				 totals->link_downs);
	if (read & IBS_BIT(IBS_XMIT_DISCARDS))
		ibs_record_total(record, &fields[XMIT_DISCARDS],
				 totals->xmit_discards);
}

static int emit_totals(struct ibs_walk *walk)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	const struct ibs_fabric_totals *totals = &fabric->totals;
	const struct ibs_shape *shape = &fabric->shape;
	struct ibs_record *record = ibs_walk_begin_fabric(
		walk, &ibs_fabric_record, walk->report->finished_ns);
	char dimensions[IBS_DIMENSIONS_TEXT_SIZE];

	for (int type = 0; type < IBS_NODE_TYPE_COUNT; type++)
		ibs_record_integer(record, &fields[type], totals->nodes[type]);
	ibs_record_integer(record, &fields[LINKS], totals->links);
	ibs_record_integer(record, &fields[LINKS_DOWN], totals->links_down);
	if (fabric->track.ports_backpressured != IBS_NONE)
		ibs_record_integer(record, &fields[BACKPRESSURED],
				   fabric->track.ports_backpressured);
	ibs_record_real(record, &fields[XMIT], totals->xmit_bps);

	ibs_record_text(record, &fields[SHAPE], ibs_form_name(shape->form));
	ibs_record_text(record, &fields[DIMENSIONS],
			ibs_shape_dimensions(dimensions, shape));
	ibs_record_nonzero(record, &fields[TIERS], shape->tier_count);
	if (shape->diameter >= 0)
		ibs_record_integer(record, &fields[DIAMETER], shape->diameter);
	ibs_record_real(record, &fields[OVERSUBSCRIPTION],
			shape->oversubscription);
	if (fabric->planes)
		ibs_record_integer(record, &fields[PLANES],
				   fabric->planes->most);
	add_errors(record, fabric);
	ibs_record_finding_counts(record, &walk->report->fabric_findings);
	return ibs_walk_emit(walk);
}

int ibs_walk_fabric(struct ibs_walk *walk)
{
	const struct ibs_fabric *fabric = walk->report->fabric;

	if (!fabric)
		return 0;

	int rc = emit_totals(walk);

	for (unsigned i = 0; i < fabric->shape.tier_count && !rc; i++)
		rc = emit_tier(walk, i);
	for (uint32_t i = 0; i < fabric->manager_count && !rc; i++)
		rc = emit_manager(walk, &fabric->managers[i]);
	for (uint32_t i = 0; i < fabric->target_count && !rc; i++)
		if (ibs_graph_on_switch(fabric->graph,
					fabric->targets[i].first_port) &&
		    ibs_guid_is_known(
			    fabric->graph->nodes[fabric->targets[i].node].guid))
			rc = emit_switch(walk, &fabric->targets[i]);
	return rc;
}
