/* ibsweep diff: what changed between two topologies. */
#include <stdio.h>
#include <string.h>

#include "../format/json.h"
#include "../format/table.h"
#include "../view.h"
#include "analysis/topology/cabling.h"
#include "analysis/topology/node_match.h"

struct diff_options {
	bool json;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct diff_options) },
	{ NULL },
};

enum side {
	OLD,
	NEW
};

struct diff {
	struct ibs_view views[2];
	const struct ibs_graph *graphs[2];
	struct ibs_cabling cabling;
	bool as_json;
	struct ibs_json json;
	struct ibs_table table;
	uint32_t count;
};

/* Of a node or a link: its index on either side, or IBS_NONE. */
struct change {
	const char *kind;
	bool of_link;
	uint32_t at[2];
};

static void put_side(struct diff *diff, const struct change *change,
		     enum side side)
{
	const struct ibs_view *view = &diff->views[side];
	const struct ibs_graph *graph = diff->graphs[side];
	struct ibs_json *json = &diff->json;
	uint32_t at = change->at[side];
	uint32_t node = change->of_link ? graph->ports[at].node : at;

	ibs_json_open(json, side == OLD ? "old" : "new", '{');
	ibs_json_text(json, "node", view->fabric->nodes[node].name);
	ibs_json_guid(json, "node_guid", graph->nodes[node].guid);
	ibs_json_text(json, "node_type",
		      ibs_node_type_name(graph->nodes[node].type));
	if (change->of_link) {
		const struct ibs_port *port = &graph->ports[at];

		ibs_json_integer(json, "port", port->number);
		ibs_json_text(json, "peer", ibs_view_name_at(view, port->peer));
		ibs_json_guid(json, "peer_guid",
			      ibs_graph_node_of(graph, port->peer)->guid);
		ibs_json_integer(json, "peer_port",
				 graph->ports[port->peer].number);
		if (port->link.mode.width)
			ibs_json_integer(json, "width", port->link.mode.width);
		ibs_json_text(json, "speed",
			      ibs_speed_name(port->link.mode.speed));
	}
	ibs_json_close(json, '}');
}

static void add_side(struct diff *diff, const struct change *change,
		     enum side side)
{
	const struct ibs_view *view = &diff->views[side];
	const struct ibs_graph *graph = diff->graphs[side];
	uint32_t at = change->at[side];
	char text[IBS_GUID_TEXT_SIZE];

	if (at == IBS_NONE) {
		ibs_table_add(&diff->table, "-");
	} else if (change->of_link) {
		uint32_t peer = graph->ports[at].peer;

		ibs_table_add(&diff->table, "%s port %u (%s)",
			      ibs_view_name_at(view, peer),
			      graph->ports[peer].number,
			      ibs_mode_text(text, graph->ports[at].link.mode));
	} else {
		ibs_table_add(&diff->table, "%s (%s)",
			      view->fabric->nodes[at].name,
			      ibs_text_guid(text, graph->nodes[at].guid));
	}
}

static void report(struct diff *diff, const char *kind, bool of_link,
		   uint32_t old, uint32_t new)
{
	struct change change = { kind, of_link, { old, new } };
	enum side side = new == IBS_NONE ? OLD : NEW;
	const struct ibs_graph *graph = diff->graphs[side];
	uint32_t at = change.at[side];

	diff->count++;
	if (diff->as_json) {
		ibs_json_open(&diff->json, NULL, '{');
		ibs_json_text(&diff->json, "change", kind);
		for (int i = OLD; i <= NEW; i++)
			if (change.at[i] != IBS_NONE)
				put_side(diff, &change, i);
		ibs_json_close(&diff->json, '}');
		return;
	}
	if (diff->count == 1)
		ibs_table_begin(&diff->table, "lnnn", "CHANGE|AT|OLD|NEW");
	ibs_table_add(&diff->table, "%s", kind);
	ibs_table_ink(&diff->table, old == IBS_NONE ? IBS_INK_GREEN :
				    new == IBS_NONE ? IBS_INK_RED :
						      IBS_INK_YELLOW);
	if (of_link)
		ibs_table_add(&diff->table, "%s port %u",
			      ibs_view_name_at(&diff->views[side], at),
			      graph->ports[at].number);
	else
		ibs_table_add(&diff->table, "%s",
			      ibs_node_type_name(graph->nodes[at].type));
	add_side(diff, &change, OLD);
	add_side(diff, &change, NEW);
}

static void report_nodes(struct diff *diff)
{
	const struct ibs_graph *old = diff->graphs[OLD],
			       *new = diff->graphs[NEW];

	for (uint32_t n = 0; n < old->node_count; n++) {
		uint32_t now = diff->cabling.found_node[n];

		if (now == IBS_NONE)
			report(diff, "node_removed", false, n, IBS_NONE);
		else if (new->nodes[now].guid == old->nodes[n].guid &&
			 strcmp(diff->views[OLD].fabric->nodes[n].name,
				diff->views[NEW].fabric->nodes[now].name) != 0)
			report(diff, "node_renamed", false, n, now);
	}
	for (uint32_t n = 0; n < new->node_count; n++)
		if (diff->cabling.expected_node[n] == IBS_NONE)
			report(diff, "node_added", false, IBS_NONE, n);
}

static bool modes_differ(struct ibs_mode a, struct ibs_mode b)
{
	return (a.width && b.width && a.width != b.width) ||
	       (a.speed && b.speed && a.speed != b.speed);
}

static void report_modes(struct diff *diff)
{
	const struct ibs_graph *old = diff->graphs[OLD],
			       *new = diff->graphs[NEW];
	const uint32_t *nodes = diff->cabling.found_node;

	for (uint32_t port = 0; port < old->port_count; port++) {
		uint32_t now = ibs_matched_port(new, nodes, old, port);
		uint32_t far = ibs_matched_port(new, nodes, old,
						old->ports[port].peer);

		if (now != IBS_NONE && far != IBS_NONE &&
		    new->ports[now].peer == far &&ibs_graph_leads(old, port) &&
		    modes_differ(old->ports[port].link.mode,
				 new->ports[now].link.mode))
			report(diff, "link_changed", true, port, now);
	}
}

static void compare(struct diff *diff)
{
	static const char *const kinds[] = {
		[IBS_CABLE_MISSING] = "link_removed",
		[IBS_CABLE_MOVED] = "link_moved",
		[IBS_CABLE_EXTRA] = "link_added",
		[IBS_NODE_SWAPPED] = "node_replaced",
	};

	for (int side = OLD; side <= NEW; side++)
		diff->graphs[side] = diff->views[side].fabric->graph;
	ibs_must(ibs_cabling_compare(diff->graphs[OLD], diff->graphs[NEW],
				     &diff->cabling));
	if (diff->as_json)
		ibs_json_open(&diff->json, NULL, '[');
	report_nodes(diff);
	for (uint32_t i = 0; i < diff->cabling.count; i++) {
		const struct ibs_difference *d = &diff->cabling.differences[i];

		report(diff, kinds[d->type], d->type != IBS_NODE_SWAPPED,
		       d->expected, d->found);
	}
	report_modes(diff);
	if (diff->as_json)
		ibs_json_close(&diff->json, ']');
	else if (diff->count)
		ibs_table_end(&diff->table);
	else
		puts("No differences.");
	ibs_cabling_release(&diff->cabling);
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct diff_options *own = values;
	struct diff diff = { .as_json = own->json };
	enum ibs_status status = IBS_STATUS_UNKNOWN;

	if (call->options.expected_topology)
		return ibs_complain("diff takes its topologies as operands: "
				    "leave out --expected-topology");
	if (ibs_view_open(&diff.views[OLD], call, call->operands.words[OLD], 1,
			  0) &&
	    ibs_view_open(&diff.views[NEW], call, call->operands.words[NEW], 1,
			  0)) {
		compare(&diff);
		status = diff.count ? IBS_STATUS_WARNING : IBS_STATUS_OK;
	}
	ibs_view_close(&diff.views[OLD]);
	ibs_view_close(&diff.views[NEW]);
	return status;
}

const struct ibs_command ibs_diff_command = {
	.name = "diff",
	.summary = "Compare a saved topology with another, or with the fabric",
	.operands = "OLD [NEW]",
	.own = own_options,
	.own_size = sizeof(struct diff_options),
	.run = run,
};
