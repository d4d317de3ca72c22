/* ibsweep check: the findings, and a verdict for Nagios or Slurm. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../ranking.h"
#include "../verdict.h"
#include "work_list.h"

struct check_options {
	bool json, work_list;
	double interval_s;
	int sweeps, limit;
	char *nodes, *job;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct check_options) },
	{ IBS_PACE_OPTION(struct check_options) },
	{ IBS_OWN_OPTION("sweeps", INTEGER, struct check_options, sweeps), "N",
	  "2",
	  "Number of sweeps. Unless this is given, a stalled port or lost "
	  "requests add a few.",
	  2, 1e6 },
	{ IBS_LIMIT_OPTION(struct check_options) },
	{ IBS_OWN_OPTION("nodes", TEXT, struct check_options, nodes),
	  "HOSTLIST", NULL,
	  "Judge only these hosts, such as gpu[01-16], and the paths among "
	  "them.",
	  .check = ibs_scope_check_nodes },
	{ IBS_OWN_OPTION("job", TEXT, struct check_options, job), "ID", NULL,
	  "The same for the hosts of a running job. Without --jobs-file, this "
	  "asks Slurm." },
	{ IBS_OWN_OPTION("work-list", FLAG, struct check_options, work_list),
	  .help = "Write CSV for a technician, with one row for each repair. "
		  "Add "
		  "--health for the cables' serial numbers." },
	{ NULL },
};

struct verdict {
	enum ibs_status status;
	struct ibs_error reason; /* what the findings do not say, or "" */
	/* Remarks that leave the status as it is, or "". */
	struct ibs_error congestion, loss, health, hosts, plan;
	const struct ibs_scope *scope; /* NULL: it is on everything */
};

#define PAST_COUNTERS (IBS_CABLE_COUNTERS | IBS_BIT(IBS_LINK_DOWNS))

static bool has_finding(const struct ibs_view *view,
			const struct ibs_ranked *port, enum ibs_kind kind)
{
	const struct ibs_finding_list *findings = &view->report->findings;

	if (!port->hca)
		return ibs_marks_have(&view->port_marks[port->port], kind);
	for (uint32_t i = 0; i < findings->count; i++) {
		const struct ibs_finding *finding = &findings->items[i];

		if (finding->active && finding->kind == kind &&
		    finding->subject.local &&
		    finding->id.owner == port->hca->id)
			return true;
	}
	return false;
}

/* Whether its link downs are today's fault, and not its past. */
static bool is_falling(const struct ibs_view *view,
		       const struct ibs_ranked *port)
{
	if (ibs_error_rise(&port->end->meter, IBS_LINK_DOWNS))
		return true;
	if (port->hca)
		return port->end->track.flaps ||
		       (ibs_link_down(&port->end->link) &&
			ibs_hca_is_cabled(port->hca));
	return has_finding(view, port, IBS_LINK_DOWN) ||
	       has_finding(view, port, IBS_LINK_FLAPPING);
}

/* Also if they are too few for a finding. */
static bool is_rising(const struct ibs_view *view,
		      const struct ibs_ranked *port)
{
	return port->end->meter.risen &
		       (IBS_CABLE_COUNTERS | IBS_BIT(IBS_BUFFER_OVERRUNS)) ||
	       has_finding(view, port, IBS_LINK_ERRORS) ||
	       has_finding(view, port, IBS_ERRORS_RISING) ||
	       has_finding(view, port, IBS_LINK_RETRAINING);
}

static double earlier_errors(const struct ibs_view *view,
			     const struct ibs_ranked *port)
{
	if (port->hca ? !view->report->host :
			!ibs_port_in_scope(view->report, port->port))
		return 0;
	/* Functions that are not judged repeat their physical port's errors. */
	if (is_rising(view, port) || (port->hca && !port->hca->track.judged))
		return 0;
	return ibs_end_total(port->end, is_falling(view, port) ?
						IBS_CABLE_COUNTERS :
						PAST_COUNTERS);
}

static const char *paths_name(const struct ibs_scope *scope)
{
	return scope->by_tables ? "static" : "adaptive";
}

static void print_counts(const struct ibs_view *view,
			 const struct ibs_scope *scope)
{
	const struct ibs_host *host = view->report->host;

	ibs_print_finding_counts(&view->report->all_findings);
	if (scope) {
		printf(" in %u host%s and %u link%s, by %s paths", scope->hosts,
		       ibs_plural(scope->hosts), scope->links,
		       ibs_plural(scope->links), paths_name(scope));
	} else if (view->fabric) {
		const struct ibs_fabric_totals *totals = &view->fabric->totals;
		uint32_t switches = totals->nodes[IBS_SWITCH];

		printf(" in %u switch%s, %u HCA%s and %u link%s", switches,
		       switches == 1 ? "" : "es", totals->nodes[IBS_HCA],
		       ibs_plural(totals->nodes[IBS_HCA]), totals->links,
		       ibs_plural(totals->links));
	}
	if (host)
		printf("%s on %u local port%s", view->fabric ? ", and" : "",
		       ibs_host_ports_present(host),
		       ibs_plural(ibs_host_ports_present(host)));
	putchar('\n');
}

static void print_earlier(const struct ibs_view *view,
			  const struct ibs_ranking *ranking, uint32_t limit)
{
	struct ibs_table table;

	if (!ranking->count)
		return;
	printf("\nOld errors, not rising now:\n");
	ibs_table_begin(&table, IBS_RANKED_LAYOUT "l",
			IBS_RANKED_HEADINGS "|ERRORS");
	for (uint32_t i = 0; i < ranking->count && i < limit; i++) {
		ibs_ranked_cells(&table, view, &ranking->items[i]);
		ibs_errors_cell(&table, ranking->items[i].end, NULL,
				PAST_COUNTERS);
	}
	ibs_table_end(&table);
	if (ranking->count > limit)
		printf("... and %u more; --limit %u shows all.\n",
		       ranking->count - limit, ranking->count);
}

/* Nagios and its kin drop standard error. */
static void print_unmatched(const struct ibs_report *report)
{
	uint32_t count = report ? report->mutes_unmatched : 0;
	struct ibs_error note = { "" };

	if (count)
		ibs_error_set(&note,
			      "%u mute%s no known node or port: see the "
			      "warning%s on standard error.",
			      count, count == 1 ? " matches" : "s match",
			      ibs_plural(count));
	ibs_print_note(note.text);
}

static void print_text(const struct ibs_view *view,
		       const struct verdict *verdict)
{
	const struct ibs_report *report = view->report;

	if (!ibs_print_status(verdict->status, &verdict->reason) && report)
		print_counts(view, verdict->scope);
	for (uint32_t i = 0; report && i < report->findings.count; i++)
		ibs_print_finding(&report->findings.items[i]);
	ibs_print_note(view->state_note.text);
	ibs_print_note(verdict->hosts.text);
	ibs_print_note(verdict->plan.text);
	ibs_print_note(verdict->loss.text);
	ibs_print_note(verdict->congestion.text);
	ibs_print_note(verdict->health.text);
	print_unmatched(view->report);
}

static int put_collector(void *context, const struct ibs_record *record)
{
	if (ibs_record_find(record, "sweep_seconds"))
		ibs_json_record(context, record);
	return 0;
}

static void put_notes(struct ibs_json *json, const struct ibs_view *view,
		      const struct verdict *verdict)
{
	if (view->fabric)
		ibs_json_integer(json, "congestion_checked",
				 !*verdict->congestion.text);
	if (view->fabric && ibs_mad_loss(view->fabric) > 0)
		ibs_json_real(json, "mad_loss_ratio",
			      ibs_mad_loss(view->fabric));
	if (view->fabric && view->fabric->plan.graph)
		ibs_json_integer(json, "cables_unverified",
				 view->fabric->plan.unverified);
	ibs_json_open(json, "notes", '[');
	ibs_json_text(json, NULL, view->state_note.text);
	ibs_json_text(json, NULL, verdict->hosts.text);
	ibs_json_text(json, NULL, verdict->plan.text);
	ibs_json_text(json, NULL, verdict->loss.text);
	ibs_json_text(json, NULL, verdict->congestion.text);
	ibs_json_text(json, NULL, verdict->health.text);
	ibs_json_close(json, ']');
}

static void print_json(const struct ibs_view *view,
		       const struct verdict *verdict,
		       const struct ibs_ranking *earlier)
{
	struct ibs_json json = { 0 };

	ibs_json_open(&json, NULL, '{');
	ibs_json_text(&json, "status", ibs_status_name(verdict->status));
	ibs_json_text(&json, "message", verdict->reason.text);
	if (view->report)
		ibs_walk_report(view->report, put_collector, &json);
	if (view->fabric && verdict->scope) {
		ibs_json_integer(&json, "hosts_checked", verdict->scope->hosts);
		ibs_json_integer(&json, "links_checked", verdict->scope->links);
		ibs_json_text(&json, "paths", paths_name(verdict->scope));
	}
	if (view->fabric || *view->state_note.text)
		put_notes(&json, view, verdict);
	ibs_json_open(&json, "findings", '[');
	if (view->report)
		ibs_walk_report(view->report, ibs_json_finding, &json);
	ibs_json_close(&json, ']');
	ibs_ranking_json(&json, "earlier_errors", view, earlier, UINT32_MAX);
	ibs_json_close(&json, '}');
}

static void take_notes(const struct ibs_view *view, struct verdict *verdict)
{
	struct ibs_error text;

	verdict->plan = view->fabric->plan.note;
	ibs_congestion_was_checked(view->report, view->sweeps,
				   &verdict->congestion);
	if (view->report->options->health)
		ibs_health_was_read(view->report, &verdict->health);
	if (ibs_mad_loss(view->fabric) <= 0)
		return;
	ibs_mad_loss_describe(view->fabric, &text);
	if (!strstr(verdict->reason.text, text.text))
		ibs_error_set(&verdict->loss, "From here, %s.", text.text);
}

/* A short list must not pass for a healthy fabric. */
static void print_work_list(const struct ibs_view *view,
			    const struct verdict *verdict, bool json)
{
	const char *notes[] = { verdict->reason.text, view->state_note.text,
				verdict->hosts.text, verdict->plan.text,
				verdict->health.text };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(notes); i++)
		if (*notes[i])
			ibs_complain("%s", notes[i]);
	if (view->report)
		ibs_work_list_print(view->report, json);
}

/* From here on, @view shows only what is in @scope. */
static void judge_scope(struct ibs_view *view, const struct check_options *own,
			struct ibs_scope *scope, int rc,
			struct verdict *verdict)
{
	ibs_must(ibs_scope_open(scope, view->report, own->nodes, own->job));
	view->report = &scope->report;
	verdict->scope = scope;
	verdict->hosts = scope->note;
	verdict->status = ibs_scope_verdict(scope, rc, &verdict->reason);
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct check_options *own = values;
	struct ibs_ranking earlier = { 0 };
	struct verdict verdict = { 0 };
	struct ibs_scope scope = { 0 };
	struct ibs_view view = { .keeps_note = true,
				 .awaits_health = true,
				 .awaits_routes = true };
	int rc = ibs_view_connect(&view, call, &verdict.reason);

	if (!ibs_settings_have(&call->own_settings, "sweeps"))
		view.wants_more = ibs_check_is_unfinished;
	/* Even without a fabric, this host's own ports can be checked. */
	if (!rc || (view.ibs && call->options.source == IBS_SOURCE_ALL))
		rc = ibs_view_watch(&view, own->sweeps, own->interval_s,
				    &verdict.reason);
	if (view.report && (own->nodes || own->job))
		judge_scope(&view, own, &scope, rc, &verdict);
	else
		verdict.status = ibs_verdict(view.report, rc, &verdict.reason);
	if (view.report && view.fabric)
		take_notes(&view, &verdict);
	if (view.report)
		earlier = ibs_rank(&view, earlier_errors);
	if (own->work_list && !ibs_interrupted()) {
		print_work_list(&view, &verdict, own->json);
	} else if (own->json && !ibs_interrupted()) {
		print_json(&view, &verdict, &earlier);
	} else if (!ibs_interrupted()) {
		print_text(&view, &verdict);
		print_earlier(&view, &earlier, (uint32_t)own->limit);
	}
	free(earlier.items);
	ibs_scope_close(&scope);
	ibs_view_close(&view);
	return verdict.status;
}

static int settle(struct ibs_options *options, const void *values,
		  struct ibs_error *err)
{
	const struct check_options *own = values;

	if (own->nodes && own->job)
		return ibs_fail(err, EINVAL,
				"--nodes and --job both choose the hosts: "
				"remove one");
	if ((own->nodes || own->job) && options->source == IBS_SOURCE_HOST)
		return ibs_fail(
			err, EINVAL,
			"--%s works only on the fabric: remove --source "
			"host",
			own->job ? "job" : "nodes");
	options->slurm |= own->job && !options->jobs_file;
	options->routes |=
		(own->nodes || own->job) && options->paths == IBS_PATHS_STATIC;
	return 0;
}

const struct ibs_command ibs_check_command = {
	.name = "check",
	.summary = "Report faults, where they are and how to fix them",
	.on_host = true,
	.own = own_options,
	.own_size = sizeof(struct check_options),
	.settle = settle,
	.run = run,
};
