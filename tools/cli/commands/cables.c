/* ibsweep cables: the inventory, with optics and bit error rates. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../link_list.h"
#include "../ranking.h"

struct cables_options {
	char *node;
	bool json, csv;
	double interval_s;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct cables_options) },
	{ IBS_CSV_OPTION(struct cables_options) },
	{ IBS_OWN_OPTION("node", TEXT, struct cables_options, node), "NODE",
	  NULL,
	  "Cables of a node: its GUID, a part of its name, or a shell "
	  "pattern." },
	{ IBS_PACE_OPTION(struct cables_options) },
	{ NULL },
};

struct cable {
	uint32_t port;			   /* the end that is shown first */
	const struct ibs_finding *finding; /* its worst, or NULL */
	double nearness;
};

struct inventory {
	struct ibs_view view;
	struct cable *cables;
	uint32_t count;
	struct ibs_record ends[2]; /* of the cable that is being written */
};

/* Of the planes at one end of a cable, the one with the most errors. */
static uint32_t worst_plane(const struct ibs_view *view, uint32_t port)
{
	uint32_t worst = ibs_cable_of(view->fabric->planes, port);

	IBS_FOR_PLANES (plane, view->fabric->planes, port)
		if (ibs_ber_nearness(view->report, plane) >
		    ibs_ber_nearness(view->report, worst))
			worst = plane;
	return worst;
}

static uint32_t end_of(const struct ibs_view *view, const struct cable *cable,
		       int end)
{
	return worst_plane(view,
			   end ? view->fabric->graph->ports[cable->port].peer :
				 cable->port);
}

static bool is_of_cable(enum ibs_kind kind)
{
	enum ibs_kind_group group = ibs_kind_defs[kind].group;

	return (group == IBS_GROUP_LINK_STATE ||
		group == IBS_GROUP_LINK_QUALITY) &&
	       kind != IBS_PACKET_LOSS && kind != IBS_COUNTER_SATURATED;
}

/* By port; the caller frees it. The findings come worst first. */
static const struct ibs_finding **index_findings(const struct ibs_view *view)
{
	const struct ibs_graph *graph = view->fabric->graph;
	const struct ibs_finding **worst = ibs_must_allocate(
		graph->port_count, sizeof(const struct ibs_finding *));

	for (uint32_t i = view->report->findings.count; i--;) {
		const struct ibs_finding *finding =
			&view->report->findings.items[i];
		const struct ibs_place *place = &finding->subject.place;
		uint32_t port = ibs_graph_port(
			graph, ibs_graph_find(graph, place->guid), place->port);

		if (!ibs_finding_shown(finding) ||
		    !is_of_cable(finding->kind) || port == IBS_NONE ||
		    graph->ports[port].peer == IBS_NONE)
			continue;
		worst[port] = worst[graph->ports[port].peer] = finding;
	}
	return worst;
}

static int rank_of(const struct cable *cable)
{
	return cable->finding ? (int)cable->finding->severity + 1 : 0;
}

static int worst_first(const void *left, const void *right, void *view)
{
	const struct cable *a = left, *b = right;

	if (rank_of(a) != rank_of(b))
		return rank_of(b) - rank_of(a);
	if (a->nearness != b->nearness)
		return a->nearness < b->nearness ? 1 : -1;
	return ibs_links_by_name(&a->port, &b->port, view);
}

/* Links within a switch are no cables. */
static bool is_cable(const struct ibs_view *view, uint32_t port)
{
	const struct ibs_fabric *fabric = view->fabric;
	const struct ibs_graph *graph = fabric->graph;

	return ibs_view_leads(view, port) &&
	       ibs_counts_as_link(fabric->planes, graph, port) &&
	       !ibs_is_inner(fabric->planes, port) &&
	       ibs_graph_node_of(graph, graph->ports[port].peer)->type !=
		       IBS_SHARP;
}

static void take_stock(struct inventory *self, const char *node)
{
	struct ibs_view *view = &self->view;
	uint32_t port_count = view->fabric->graph->port_count;
	const struct ibs_finding **findings = index_findings(view);

	self->cables = ibs_must_allocate(port_count, sizeof(*self->cables));
	for (uint32_t i = 0; i < port_count; i++) {
		uint32_t port = is_cable(view, i) ?
					ibs_link_first_end(view, node, i) :
					IBS_NONE;

		if (port == IBS_NONE)
			continue;

		struct cable *cable = &self->cables[self->count++];

		*cable = (struct cable){ port, findings[port] };
		for (int end = 0; end < 2; end++)
			cable->nearness = fmax(
				cable->nearness,
				ibs_ber_nearness(view->report,
						 end_of(view, cable, end)));
	}
	free(findings);
	qsort_r(self->cables, self->count, sizeof(*self->cables), worst_first,
		view);
}

static void describe(struct inventory *self, const struct cable *cable)
{
	for (int end = 0; end < 2; end++)
		ibs_cable_describe(&self->ends[end], self->view.report,
				   end_of(&self->view, cable, end));
}

/* Both ends' text, or one if it is the same. */
static void add_text(struct ibs_table *table, const struct ibs_record ends[2],
		     const char *field)
{
	const struct ibs_value *a = ibs_record_find(&ends[0], field);
	const struct ibs_value *b = ibs_record_find(&ends[1], field);

	if (a && b && strcmp(a->text, b->text) != 0)
		ibs_table_add(table, "%s,%s", a->text, b->text);
	else
		ibs_table_add(table, "%s", a ? a->text : b ? b->text : "-");
}

/* That of the end which @worse chooses; NAN if neither has one. */
static double worse_of(const struct ibs_record ends[2], const char *field,
		       double (*worse)(double, double))
{
	const struct ibs_value *a = ibs_record_find(&ends[0], field);
	const struct ibs_value *b = ibs_record_find(&ends[1], field);

	return worse(a ? a->real : NAN, b ? b->real : NAN);
}

static void add_reading(struct ibs_table *table, double value, int decimals)
{
	if (isnan(value))
		ibs_table_add(table, "-");
	else
		ibs_table_add(table, "%.*f", decimals, value);
}

static void add_rate(struct ibs_table *table, double rate)
{
	if (rate > 0)
		ibs_table_add(table, "%.1e", rate);
	else
		add_reading(table, rate, 0);
}

static void print_table(struct inventory *self)
{
	const struct ibs_record *ends = self->ends;
	struct ibs_table table;

	ibs_table_begin(
		&table, IBS_RANKED_LAYOUT "llrrrrrl",
		IBS_RANKED_HEADINGS
		"|MEDIA|SERIAL|°C|RX dBm|RAW BER|EFFECTIVE|SYMBOL|FINDING");
	for (const struct cable *cable = self->cables;
	     cable < self->cables + self->count; cable++) {
		describe(self, cable);
		ibs_ranked_cells(&table, &self->view,
				 &(struct ibs_ranked){ .port = cable->port });
		add_text(&table, ends, "media");
		add_text(&table, ends, "serial");
		add_reading(&table, worse_of(ends, "temperature_c", fmax), 0);
		add_reading(&table, worse_of(ends, "rx_power_min_dbm", fmin),
			    1);
		add_rate(&table, worse_of(ends, "raw_ber", fmax));
		add_rate(&table, worse_of(ends, "effective_ber", fmax));
		add_rate(&table, worse_of(ends, "symbol_ber", fmax));
		ibs_table_add(&table, "%s",
			      cable->finding ?
				      ibs_kind_name(cable->finding->kind) :
				      "-");
		if (cable->finding)
			ibs_table_ink(
				&table,
				ibs_severity_ink(cable->finding->severity));
	}
	ibs_table_end(&table);
}

static void put_end(struct ibs_rows *rows, const char *prefix,
		    const struct ibs_record *end, enum ibs_detail detail)
{
	const struct ibs_field *field;
	char key[64];

	for (unsigned i = 0; (field = ibs_cable_field(i)); i++) {
		const struct ibs_value *value =
			ibs_record_find(end, field->name);

		if (field->detail > detail)
			continue;
		snprintf(key, sizeof(key), "%s%s", prefix, field->name);
		if (field->type == IBS_TEXT)
			ibs_rows_text(rows, key, value ? value->text : NULL);
		else if (field->type == IBS_REAL)
			ibs_rows_real(rows, key, value ? value->real : NAN);
		else
			ibs_rows_count(rows, key, value ? value->integer : -1);
	}
}

static void put_row(struct ibs_rows *rows, struct inventory *self,
		    const struct cable *cable)
{
	const struct ibs_finding *finding = cable->finding;
	unsigned state =
		ibs_cable_summarize(self->view.fabric, cable->port).state;
	enum ibs_detail detail = self->view.report->options->detail;

	describe(self, cable);
	ibs_rows_begin(rows);
	ibs_link_put_ends(rows, &self->view, cable->port);
	ibs_rows_count(rows, "up", state ? state > IBS_STATE_DOWN : -1);
	put_end(rows, "", &self->ends[0], detail);
	put_end(rows, "peer_", &self->ends[1], detail);
	ibs_rows_text(rows, "finding",
		      finding ? ibs_kind_name(finding->kind) : NULL);
	ibs_rows_text(rows, "message", finding ? finding->message : NULL);
	ibs_rows_end(rows);
}

static void print_rows(struct inventory *self, bool json)
{
	struct ibs_rows rows = { json ? IBS_AS_JSON : IBS_AS_CSV_HEADER };

	if (json)
		ibs_json_open(&rows.json, NULL, '[');
	else
		put_row(&rows, self, &self->cables[0]);
	for (uint32_t i = 0; i < self->count; i++)
		put_row(&rows, self, &self->cables[i]);
	if (json)
		ibs_json_close(&rows.json, ']');
}

static int check_options(const void *values, struct ibs_error *err)
{
	const struct cables_options *own = values;

	return ibs_rows_check(own->json, own->csv, err);
}

static enum ibs_status show(struct inventory *self,
			    const struct cables_options *own)
{
	struct ibs_error note;
	bool any_read = ibs_health_was_read(self->view.report, &note);

	take_stock(self, own->node);
	if (!self->count && own->node)
		return ibs_complain("no cabled node matches \"%s\"", own->node);
	if (!self->count)
		return ibs_complain("the fabric has no cables");
	if (own->json || own->csv)
		print_rows(self, own->json);
	else
		print_table(self);
	fflush(stdout);
	if (*note.text)
		ibs_complain("%s", note.text);
	return any_read ? IBS_STATUS_OK : IBS_STATUS_UNKNOWN;
}

static enum ibs_status run(const struct ibs_call *given, const void *values)
{
	const struct cables_options *own = values;
	struct inventory self = { .view.awaits_health = true };
	enum ibs_status status = IBS_STATUS_UNKNOWN;
	struct ibs_call call = *given;

	call.options.health = true;
	call.options.health_node = own->node;
	if (ibs_view_open(&self.view, &call, NULL, 1, own->interval_s))
		status = show(&self, own);
	free(self.cables);
	ibs_view_close(&self.view);
	return status;
}

const struct ibs_command ibs_cables_command = {
	.name = "cables",
	.summary = "List the cables with their light and bit error rates",
	.check = check_options,
	.own = own_options,
	.own_size = sizeof(struct cables_options),
	.run = run,
};
