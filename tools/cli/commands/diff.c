/* ibsweep diff: what changed between two topologies. */
#include <stdio.h>
#include <string.h>

#include "../format/json.h"
#include "../format/table.h"
#include "../view.h"

struct diff_options {
	bool json;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct diff_options) },
	{ NULL },
};

struct diff {
	struct ibs_view views[2];
	const struct ibs_graph *graphs[2];
	bool as_json;
	struct ibs_json json;
	struct ibs_table table;
	uint32_t count;
};

static void put_side(struct diff *diff, const struct ibs_change *change,
		     enum ibs_side side)
{
	const struct ibs_view *view = &diff->views[side];
	const struct ibs_graph *graph = diff->graphs[side];
	struct ibs_json *json = &diff->json;
	uint32_t at = change->at[side];
	uint32_t node = change->of_link ? graph->ports[at].node : at;

	ibs_json_open(json, side == IBS_OLD ? "old" : "new", '{');
	ibs_json_text(json, "node", view->fabric->nodes[node].name);
	ibs_json_guid(json, "node_guid", graph->nodes[node].guid);
	ibs_json_text(json, "node_type",
		      ibs_node_type_name(graph->nodes[node].type));
	if (change->of_link) {
		const struct ibs_port *port = &graph->ports[at];
		struct ibs_mode mode =
			ibs_cable_mode(view->fabric->planes, graph, at);

		ibs_json_integer(json, "port", port->number);
		ibs_json_text(json, "peer", ibs_view_name_at(view, port->peer));
		ibs_json_guid(json, "peer_guid",
			      ibs_graph_node_of(graph, port->peer)->guid);
		ibs_json_integer(json, "peer_port",
				 graph->ports[port->peer].number);
		if (mode.width)
			ibs_json_integer(json, "width", mode.width);
		ibs_json_text(json, "speed", ibs_speed_name(mode.speed));
	}
	ibs_json_close(json, '}');
}

static void add_side(struct diff *diff, const struct ibs_change *change,
		     enum ibs_side side)
{
	const struct ibs_view *view = &diff->views[side];
	const struct ibs_graph *graph = diff->graphs[side];
	uint32_t at = change->at[side];
	char text[IBS_GUID_TEXT_SIZE];

	if (at == IBS_NONE) {
		ibs_table_add(&diff->table, "-");
	} else if (change->of_link) {
		uint32_t peer = graph->ports[at].peer;
		bool has_mode = !ibs_saved_is_sheet(view->saved);

		ibs_mode_text(text,
			      ibs_cable_mode(view->fabric->planes, graph, at));
		ibs_table_add(&diff->table,
			      has_mode ? "%s port %s (%s)" : "%s port %s",
			      ibs_view_name_at(view, peer),
			      ibs_view_port_at(view, peer).text, text);
	} else if (ibs_guid_is_known(graph->nodes[at].guid)) {
		ibs_table_add(&diff->table, "%s (%s)",
			      view->fabric->nodes[at].name,
			      ibs_text_guid(text, graph->nodes[at].guid));
	} else {
		ibs_table_add(&diff->table, "%s", view->fabric->nodes[at].name);
	}
}

static void report(void *context, const struct ibs_change *change)
{
	struct diff *diff = context;
	uint32_t old = change->at[IBS_OLD], new = change->at[IBS_NEW];
	enum ibs_side side = new == IBS_NONE ? IBS_OLD : IBS_NEW;
	const struct ibs_graph *graph = diff->graphs[side];
	uint32_t at = change->at[side];

	diff->count++;
	if (diff->as_json) {
		ibs_json_open(&diff->json, NULL, '{');
		ibs_json_text(&diff->json, "change", change->kind);
		for (int i = IBS_OLD; i <= IBS_NEW; i++)
			if (change->at[i] != IBS_NONE)
				put_side(diff, change, i);
		ibs_json_close(&diff->json, '}');
		return;
	}
	if (diff->count == 1)
		ibs_table_begin(&diff->table, "lnnn", "CHANGE|AT|OLD|NEW");
	ibs_table_add(&diff->table, "%s", change->kind);
	ibs_table_ink(&diff->table, old == IBS_NONE ? IBS_INK_GREEN :
				    new == IBS_NONE ? IBS_INK_RED :
						      IBS_INK_YELLOW);
	if (change->of_link)
		ibs_table_add(&diff->table, "%s port %s",
			      ibs_view_name_at(&diff->views[side], at),
			      ibs_view_port_at(&diff->views[side], at).text);
	else
		ibs_table_add(&diff->table, "%s",
			      ibs_node_type_name(graph->nodes[at].type));
	add_side(diff, change, IBS_OLD);
	add_side(diff, change, IBS_NEW);
}

static void compare(struct diff *diff)
{
	for (int side = IBS_OLD; side <= IBS_NEW; side++)
		diff->graphs[side] = diff->views[side].fabric->graph;
	if (diff->as_json)
		ibs_json_open(&diff->json, NULL, '[');
	ibs_must(ibs_fabric_diff(diff->views[IBS_OLD].fabric,
				 diff->views[IBS_NEW].fabric, report, diff));
	if (diff->as_json)
		ibs_json_close(&diff->json, ']');
	else if (diff->count)
		ibs_table_end(&diff->table);
	else
		puts("No differences.");
}

/* What a discovery lost would be listed as removed. */
static bool is_whole(const struct ibs_fabric *fabric)
{
	struct ibs_error err;
	int rc = ibs_discovery_check(fabric, &err);

	if (rc)
		ibs_complain("%s", err.text);
	return rc != -EAGAIN;
}

static enum ibs_status tell_mismatch(struct diff *diff, const char *why)
{
	if (diff->as_json) {
		ibs_json_open(&diff->json, NULL, '[');
		ibs_json_open(&diff->json, NULL, '{');
		ibs_json_text(&diff->json, "change", "plan_mismatch");
		ibs_json_text(&diff->json, "message", why);
		ibs_json_close(&diff->json, '}');
		ibs_json_close(&diff->json, ']');
	} else {
		printf("plan_mismatch: the plan is not used, as %s.\n", why);
	}
	return IBS_STATUS_WARNING;
}

/* Two sheets are compared as they stand: neither knows more of the nodes. */
static enum ibs_status align_and_compare(struct diff *diff,
					 const struct ibs_options *options)
{
	struct ibs_view *views = diff->views;
	struct ibs_error err;

	for (int side = IBS_OLD; side <= IBS_NEW; side++) {
		const struct ibs_plan_fit *plan = &views[side].fabric->plan;

		if (!ibs_saved_is_sheet(views[!side].saved))
			ibs_must(ibs_saved_align(views[side].saved,
						 views[!side].fabric, options));
		if (ibs_plan_check(views[side].fabric, &err))
			return ibs_complain("%s", err.text);
		if (plan->foreign)
			return tell_mismatch(diff, plan->trouble.text);
		if (plan->unverified)
			ibs_complain("%s", plan->note.text);
	}
	compare(diff);
	return diff->count ? IBS_STATUS_WARNING : IBS_STATUS_OK;
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct diff_options *own = values;
	struct diff diff = { .views = { { .compares = true },
					{ .compares = true } },
			     .as_json = own->json };
	enum ibs_status status = IBS_STATUS_UNKNOWN;
	struct ibs_call stateless = *call;

	/* Links that are only remembered would pass for being there. */
	stateless.options.state_dir = NULL;
	if (call->options.expected_topology)
		return ibs_complain("diff takes its topologies as arguments: "
				    "remove --expected-topology");
	if (ibs_view_open(&diff.views[IBS_OLD], call,
			  call->operands.words[IBS_OLD], 1, 0) &&
	    ibs_view_open(&diff.views[IBS_NEW], &stateless,
			  call->operands.words[IBS_NEW], 1, 0) &&
	    is_whole(diff.views[IBS_NEW].fabric))
		status = align_and_compare(&diff, &call->options);
	ibs_view_close(&diff.views[IBS_OLD]);
	ibs_view_close(&diff.views[IBS_NEW]);
	return status;
}

const struct ibs_command ibs_diff_command = {
	.name = "diff",
	.summary =
		"Compare a plan or saved topology with another, or the fabric",
	.operands = "OLD [NEW]",
	.own = own_options,
	.own_size = sizeof(struct diff_options),
	.run = run,
};
