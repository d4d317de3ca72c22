/* ibsweep links: one row per link. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../link_list.h"

struct links_options {
	char *from, *node;
	bool json, csv, down, degraded, errors;
	double interval_s;
};

static const struct ibs_option own_options[] = {
	{ IBS_FROM_OPTION(struct links_options) },
	{ IBS_JSON_OPTION(struct links_options) },
	{ IBS_CSV_OPTION(struct links_options) },
	{ IBS_OWN_OPTION("down", FLAG, struct links_options, down),
	  .help = "Links that are down or not active." },
	{ IBS_OWN_OPTION("degraded", FLAG, struct links_options, degraded),
	  .help = "Links that are narrower or slower than they should be." },
	{ IBS_OWN_OPTION("errors", FLAG, struct links_options, errors),
	  .help = "Links with an error counter above 0." },
	{ IBS_OWN_OPTION("node", TEXT, struct links_options, node), "NODE",
	  NULL,
	  "Links of a node: its GUID, a part of its name, or a shell "
	  "pattern." },
	{ IBS_PACE_OPTION(struct links_options) },
	{ NULL },
};

/* --down, --degraded and --errors each add links to the list. */
static bool has_wanted_trouble(const struct ibs_view *view,
			       const struct ibs_call *call, uint32_t port)
{
	const struct ibs_fabric *fabric = view->fabric;
	const struct links_options *own = call->own;
	double errors =
		ibs_end_total(ibs_fabric_end(fabric, port),
			      IBS_ERROR_COUNTERS) +
		ibs_end_total(
			ibs_fabric_end(fabric, fabric->graph->ports[port].peer),
			IBS_ERROR_COUNTERS);

	if (own->down && ibs_view_link(view, port).state != IBS_STATE_ACTIVE)
		return true;
	if (own->degraded && ibs_link_degraded(view, &call->options, port) > 0)
		return true;
	if (own->errors)
		return errors > 0;
	return !own->down && !own->degraded;
}

/* Returns how many, or IBS_NONE if --node names nothing. */
static uint32_t choose(struct ibs_view *view, const struct ibs_call *call,
		       uint32_t *chosen)
{
	const struct links_options *own = call->own;
	const char *node = own->node;
	uint32_t count = 0;
	bool named = !node;

	for (uint32_t i = 0; i < view->fabric->graph->port_count; i++) {
		uint32_t port = ibs_view_leads(view, i) ?
					ibs_link_first_end(view, node, i) :
					IBS_NONE;

		named |= port != IBS_NONE;
		if (port != IBS_NONE && has_wanted_trouble(view, call, port))
			chosen[count++] = port;
	}
	qsort_r(chosen, count, sizeof(*chosen), ibs_links_by_name, view);
	return named ? count : IBS_NONE;
}

static void add_row(struct ibs_table *table, const struct ibs_view *view,
		    const struct ibs_call *call, uint32_t port)
{
	uint32_t peer = view->fabric->graph->ports[port].peer;
	unsigned state = ibs_view_link(view, port).state;

	ibs_link_cells(table, view, port);
	if (!view->report)
		return;

	bool active = state == IBS_STATE_ACTIVE;
	bool slow = active && ibs_link_degraded(view, &call->options, port) > 0;

	ibs_table_add(table, "%s", slow ? "Degraded" : ibs_state_name(state));
	if (slow || !active)
		ibs_table_ink(table, slow ? IBS_INK_YELLOW : IBS_INK_RED);
	ibs_table_percent(table, ibs_view_link(view, port).xmit_utilization);
	ibs_table_percent(table, ibs_view_link(view, peer).xmit_utilization);
	ibs_errors_cell(table, ibs_fabric_end(view->fabric, port),
			ibs_fabric_end(view->fabric, peer), IBS_ERROR_COUNTERS);
}

static void print_table(const struct ibs_view *view,
			const struct ibs_call *call, const uint32_t *ports,
			uint32_t count)
{
	struct ibs_table table;

	ibs_table_begin(&table,
			view->report ? IBS_LINK_LAYOUT "lrrl" : IBS_LINK_LAYOUT,
			IBS_LINK_HEADINGS "|STATE|OUT|IN|ERRORS");
	for (uint32_t i = 0; i < count; i++)
		add_row(&table, view, call, ports[i]);
	ibs_table_end(&table);
}

static void put_row(struct ibs_rows *rows, const struct ibs_view *view,
		    const struct ibs_call *call, uint32_t port)
{
	ibs_rows_begin(rows);
	ibs_link_put(rows, view, &call->options, port);
	ibs_link_put_labels(rows, view, port);
	ibs_rows_end(rows);
}

static void print_rows(const struct ibs_view *view, const struct ibs_call *call,
		       const uint32_t *ports, uint32_t count)
{
	const struct links_options *own = call->own;
	bool json = own->json;
	struct ibs_rows rows = { json ? IBS_AS_JSON : IBS_AS_CSV_HEADER };

	if (json)
		ibs_json_open(&rows.json, NULL, '[');
	/* Any link can supply the header. */
	for (uint32_t port = 0; rows.form == IBS_AS_CSV_HEADER &&
				port < view->fabric->graph->port_count;
	     port++)
		if (ibs_view_leads(view, port))
			put_row(&rows, view, call, port);
	for (uint32_t i = 0; i < count; i++)
		put_row(&rows, view, call, ports[i]);
	if (json)
		ibs_json_close(&rows.json, ']');
}

/* An empty list from a file would wrongly suggest a healthy fabric. */
static const char *what_a_file_lacks(const struct ibs_call *call)
{
	const struct links_options *own = call->own;

	if (own->errors)
		return "a saved topology has no counters: remove --errors";
	if (own->down)
		return "a saved topology lists only links that are up: use "
		       "ibsweep diff to find missing ones";
	if (own->degraded && !call->options.expect_width &&
	    !call->options.expect_speed)
		return "a saved topology has no expected widths or speeds: "
		       "add --expect-width or --expect-speed";
	return NULL;
}

static int check_options(const void *values, struct ibs_error *err)
{
	const struct links_options *own = values;

	return ibs_rows_check(own->json, own->csv, err);
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct links_options *own = values;
	const char *from = own->from;
	enum ibs_status status = IBS_STATUS_OK;
	struct ibs_view view = { 0 };

	if (from && what_a_file_lacks(call))
		return ibs_complain("%s", what_a_file_lacks(call));
	if (!ibs_view_open(&view, call, from, 2, own->interval_s))
		return IBS_STATUS_UNKNOWN;

	uint32_t *ports = ibs_must_allocate(view.fabric->graph->port_count,
					    sizeof(*ports));
	uint32_t count = choose(&view, call, ports);

	if (count == IBS_NONE)
		status = ibs_complain("no cabled node matches \"%s\"",
				      own->node);
	else if (own->json || own->csv)
		print_rows(&view, call, ports, count);
	else
		print_table(&view, call, ports, count);
	free(ports);
	ibs_view_close(&view);
	return status;
}

const struct ibs_command ibs_links_command = {
	.name = "links",
	.summary = "List the links with their rate, errors and load",
	.check = check_options,
	.own = own_options,
	.own_size = sizeof(struct links_options),
	.run = run,
};
