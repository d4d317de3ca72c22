/* ibsweep routes: the verdict on the forwarding tables. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../verdict.h"

struct routes_options {
	bool json;
	double interval_s;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct routes_options) },
	{ IBS_PACE_OPTION(struct routes_options) },
	{ NULL },
};

static const struct ibs_route_totals *totals_of(const struct ibs_view *view)
{
	const struct ibs_fabric *fabric =
		view->report ? view->report->fabric : NULL;

	return fabric && fabric->routes->verdict.totals.read_ns ?
		       &fabric->routes->verdict.totals :
		       NULL;
}

static const char *model_note(const struct ibs_options *options)
{
	return options->paths == IBS_PATHS_STATIC ?
		       "" :
		       "This is the static route of each pair. Further paths "
		       "of adaptive routing are in tables that are not public.";
}

static void print_totals(const struct ibs_route_totals *totals)
{
	static const char *const credits[] = {
		[IBS_CYCLES_UNKNOWN] = "unknown",
		[IBS_NO_CYCLE] = "none",
		[IBS_CYCLES_SEPARATED] = "none found: service levels break the "
					 "cycles that were tried",
		[IBS_CYCLE_IN_ONE_LANE] = "at least one",
	};
	bool is_partial =
		totals->unchecked && totals->credit != IBS_CYCLE_IN_ONE_LANE;

	printf("\nPairs checked   %" PRIu64 "\n", totals->checked);
	if (totals->unchecked)
		printf("Not checked     %" PRIu64 "\n", totals->unchecked);
	printf("No route        %" PRIu64 "\n", totals->missing);
	printf("In a loop       %" PRIu64 "\n", totals->looping);
	printf("Credit loops    %s\n",
	       credits[is_partial ? IBS_CYCLES_UNKNOWN : totals->credit]);
	if (totals->max_hops)
		printf("Longest route   %u links\n", totals->max_hops);
}

static void print_text(const struct ibs_view *view, enum ibs_status status,
		       const struct ibs_error *reason)
{
	const struct ibs_route_totals *totals = totals_of(view);

	if (!ibs_print_status(status, reason) && totals) {
		struct ibs_finding_counts counts =
			ibs_count_route_findings(view->report);

		ibs_print_finding_counts(&counts);
		printf(" in the tables of %u switch%s\n", totals->switches,
		       totals->switches == 1 ? "" : "es");
	}
	if (totals)
		print_totals(totals);
	for (uint32_t i = 0; view->report && i < view->report->findings.count;
	     i++)
		if (ibs_kind_is_of_routes(view->report->findings.items[i].kind))
			ibs_print_finding(&view->report->findings.items[i]);
	if (totals)
		ibs_print_note(model_note(view->report->options));
}

static int put_totals(void *context, const struct ibs_record *record)
{
	if (!strcmp(record->def->name, "ib_routes"))
		ibs_json_record(context, record);
	return 0;
}

static int put_finding(void *context, const struct ibs_record *record)
{
	const char *kind = record->tags[IBS_TAG_KIND];

	if (!kind || !ibs_kind_is_of_routes(ibs_kind_parse(kind, strlen(kind))))
		return 0;
	return ibs_json_finding(context, record);
}

static void print_json(const struct ibs_view *view, enum ibs_status status,
		       const struct ibs_error *reason)
{
	struct ibs_json json = { 0 };

	ibs_json_open(&json, NULL, '{');
	ibs_json_text(&json, "status", ibs_status_name(status));
	ibs_json_text(&json, "message", reason->text);
	ibs_json_text(&json, "paths", "static");
	if (view->report)
		ibs_walk(view->ibs, put_totals, &json);
	ibs_json_open(&json, "findings", '[');
	if (view->report)
		ibs_walk(view->ibs, put_finding, &json);
	ibs_json_close(&json, ']');
	ibs_json_close(&json, '}');
}

static enum ibs_status run(const struct ibs_call *given, const void *values)
{
	const struct routes_options *own = values;
	struct ibs_view view = { .awaits_routes = true };
	struct ibs_call call = *given;
	struct ibs_error reason = { "" };

	call.options.routes = true;

	int rc = ibs_view_connect(&view, &call, &reason);

	if (!rc)
		rc = ibs_view_watch(&view, 2, own->interval_s, &reason);

	enum ibs_status status = ibs_routes_verdict(view.report, rc, &reason);

	if (!ibs_interrupted())
		(own->json ? print_json : print_text)(&view, status, &reason);
	ibs_view_close(&view);
	return status;
}

const struct ibs_command ibs_routes_command = {
	.name = "routes",
	.summary = "Check that every host can reach every other",
	.own = own_options,
	.own_size = sizeof(struct routes_options),
	.run = run,
};
