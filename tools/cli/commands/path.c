/* ibsweep path: the links from one host to another. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../link_list.h"
#include "../verdict.h"

struct path_options {
	bool json;
	double interval_s;
	int limit;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct path_options) },
	{ IBS_PACE_OPTION(struct path_options) },
	{ IBS_OWN_OPTION("limit", INTEGER, struct path_options, limit), "N",
	  "4",
	  "Rows for each hop: links with findings first, then the busiest.", 1,
	  1e6 },
	{ NULL },
};

#define KINDS_SIZE (IBS_KIND_COUNT * 24)

static const char *model_name(const struct ibs_view *view)
{
	return view->report->options->paths == IBS_PATHS_STATIC ? "static" :
								  "adaptive";
}

/* The findings of the link at @port, and of the node that it leads to. */
static char *list_kinds(char to[KINDS_SIZE], const struct ibs_view *view,
			uint32_t port)
{
	const struct ibs_port *ports = view->fabric->graph->ports;
	uint32_t peer = ports[port].peer;
	size_t used = 0;

	*to = '\0';
	for (int kind = 0; kind < IBS_KIND_COUNT; kind++)
		if (ibs_marks_have(&view->port_marks[port], kind) ||
		    ibs_marks_have(&view->port_marks[peer], kind) ||
		    ibs_marks_have(&view->node_marks[ports[peer].node], kind))
			used += (size_t)snprintf(to + used, KINDS_SIZE - used,
						 "%s%s", used ? "," : "",
						 ibs_kind_name(kind));
	return to;
}

static void print_json(const struct ibs_view *view,
		       const struct ibs_path_links *path)
{
	struct ibs_rows rows = { IBS_AS_JSON };
	char kinds[KINDS_SIZE];

	ibs_json_open(&rows.json, NULL, '[');
	for (uint32_t i = 0; i < path->count; i++) {
		uint32_t port = path->items[i].port;

		ibs_rows_begin(&rows);
		ibs_rows_count(&rows, "hop", path->items[i].hop);
		ibs_rows_text(&rows, "paths", model_name(view));
		ibs_link_put(&rows, view, view->report->options, port);
		ibs_rows_text(&rows, "findings", list_kinds(kinds, view, port));
		ibs_rows_end(&rows);
	}
	ibs_json_close(&rows.json, ']');
}

static double interest(const struct ibs_view *view, uint32_t port)
{
	char kinds[KINDS_SIZE];

	return (*list_kinds(kinds, view, port) ? 2 : 0) +
	       fmax(ibs_view_link(view, port).xmit_utilization, 0);
}

static int by_interest(const void *left, const void *right, void *view)
{
	const struct ibs_path_link *a = left, *b = right;

	if (a->hop != b->hop)
		return a->hop < b->hop ? -1 : 1;

	double more = interest(view, b->port) - interest(view, a->port);

	return more ? (more > 0) - (more < 0) :
		      (a->port > b->port) - (a->port < b->port);
}

static void add_row(struct ibs_table *table, const struct ibs_view *view,
		    const struct ibs_path_link *link)
{
	const struct ibs_meter *meter =
		&ibs_fabric_end(view->fabric, link->port)->meter;
	struct ibs_link_summary summary = ibs_view_link(view, link->port);
	char kinds[KINDS_SIZE];

	ibs_table_add(table, "%u", link->hop);
	ibs_link_cells(table, view, link->port);
	ibs_table_percent(table, summary.xmit_utilization);
	ibs_table_percent(
		table, meter->present ? meter->derived[IBS_STALL_RATIO] : NAN);
	ibs_table_add(table, "%s", list_kinds(kinds, view, link->port));
	ibs_table_ink(table,
		      ibs_severity_ink(view->port_marks[link->port].worst));
}

static void print_links(struct ibs_view *view, struct ibs_path_links *path,
			uint32_t limit)
{
	uint32_t in_hop = 0, widest = 0, hidden = 0;
	struct ibs_table table;

	qsort_r(path->items, path->count, sizeof(*path->items), by_interest,
		view);
	putchar('\n');
	ibs_table_begin(&table, "r" IBS_LINK_LAYOUT "rrl",
			"HOP|" IBS_LINK_HEADINGS "|LOAD|STALL|FINDINGS");
	for (uint32_t i = 0; i < path->count; i++) {
		if (i && path->items[i].hop != path->items[i - 1].hop)
			in_hop = 0;
		if (++in_hop <= limit)
			add_row(&table, view, &path->items[i]);
		hidden += in_hop > limit;
		widest = IBS_MAX(widest, in_hop);
	}
	ibs_table_end(&table);
	if (hidden)
		printf("... and %u more; --limit %u shows all.\n", hidden,
		       widest);
}

static bool touches(const struct ibs_view *view, uint32_t port,
		    const struct ibs_place *place)
{
	const struct ibs_graph *graph = view->fabric->graph;

	return place->guid == ibs_graph_node_of(graph, port)->guid &&
	       (!place->port || place->port == graph->ports[port].number);
}

static void print_findings(const struct ibs_view *view,
			   const struct ibs_path_links *path)
{
	const struct ibs_finding_list *findings = &view->report->findings;

	for (uint32_t i = 0; i < findings->count; i++) {
		const struct ibs_place *at = &findings->items[i].subject.place;
		bool on_path = false;

		for (uint32_t n = 0; n < path->count && !on_path; n++) {
			uint32_t port = path->items[n].port;

			on_path = touches(view, port, at) ||
				  touches(view,
					  view->fabric->graph->ports[port].peer,
					  at);
		}
		if (on_path)
			ibs_print_finding(&findings->items[i]);
	}
}

static void print_text(struct ibs_view *view, struct ibs_path_links *path,
		       uint32_t limit)
{
	if (path->status)
		ibs_print_status(path->status, &path->trouble);
	else
		printf("%u hop%s. ", path->hops, ibs_plural(path->hops));
	puts(view->report->options->paths == IBS_PATHS_STATIC ?
		     "Paths: static, by the forwarding tables." :
		     "Paths: adaptive, any shortest one; --paths static "
		     "follows the tables.");
	if (path->count)
		print_links(view, path, limit);
	print_findings(view, path);
}

static int look(struct ibs_view *view, const struct ibs_call *call,
		struct ibs_path_query *query, struct ibs_error *err)
{
	const struct path_options *own = call->own;
	const char *const *names = call->operands.words;
	int rc = ibs_view_connect(view, call, err);

	if (!rc)
		rc = ibs_view_sweep(view, err);
	if (!rc)
		rc = ibs_path_end_find(view->fabric, names[0], &query->from,
				       err);
	if (!rc)
		rc = ibs_path_end_find(view->fabric, names[1], &query->to, err);
	while (!rc && ibs_path_is_unfinished(query, view->report, view->sweeps))
		rc = ibs_view_pause(view, own->interval_s) ?
			     ibs_view_sweep(view, err) :
			     -ECANCELED;
	return rc;
}

static enum ibs_status run(const struct ibs_call *given, const void *values)
{
	const struct path_options *own = values;
	struct ibs_path_query query = { 0 };
	struct ibs_path_links path = { 0 };
	struct ibs_view view = { 0 };
	struct ibs_call call = *given;
	struct ibs_error err;

	call.options.routes = call.options.paths == IBS_PATHS_STATIC;
	call.options.one_route = &query.errand;

	int rc = look(&view, &call, &query, &err);

	if (!rc)
		rc = ibs_path_list(view.report, &query, &path, &err);
	if (rc && !ibs_interrupted())
		ibs_complain("%s", err.text);
	else if (!rc && own->json)
		print_json(&view, &path);
	else if (!rc)
		print_text(&view, &path, (uint32_t)own->limit);
	if (!rc && own->json && path.status)
		ibs_complain("%s", path.trouble.text);
	free(path.items);
	ibs_view_close(&view);
	return rc ? IBS_STATUS_UNKNOWN : path.status;
}

const struct ibs_command ibs_path_command = {
	.name = "path",
	.summary = "Show the links from one host to another",
	.operands = "FROM TO",
	.needs_both = "two names, GUIDs or LIDs",
	.own = own_options,
	.own_size = sizeof(struct path_options),
	.run = run,
};
