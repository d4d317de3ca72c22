/* ibsweep latency: round trips from this host to others. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../format/json.h"
#include "../format/table.h"
#include "../view.h"

#define STEP_S 0.5
#define RATE 400
/* For names and look-ups, before the time starts to count. */
#define LONGEST_START_S 30

struct latency_options {
	bool json;
	double duration_s;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct latency_options) },
	{ IBS_OWN_OPTION("duration", SECONDS, struct latency_options,
			 duration_s),
	  "SECONDS", "3", "How long to probe. Ctrl-C ends it sooner.", 0.1,
	  600 },
	{ NULL },
};

static void add_time(struct ibs_table *table, double us)
{
	char text[IBS_RTT_TEXT_SIZE];

	ibs_table_add(table, "%s", ibs_rtt_text(text, us));
}

static void add_row(struct ibs_table *table, const struct ibs_pair *pair,
		    enum ibs_status status)
{
	const struct ibs_pair_figures *figures = &pair->figures;

	ibs_table_add(table, "%s:%u", pair->name.device, pair->name.port);
	ibs_table_add(table, "%s", pair->name.peer);
	ibs_table_ink(table, status ? ibs_status_ink(status) : IBS_INK_PLAIN);
	ibs_table_add(table, "%" PRIu64, pair->probes);
	ibs_table_add(table, "%u", figures->lost);
	add_time(table, figures->idle_us);
	add_time(table, figures->p50_us);
	add_time(table, figures->p99_us);
	ibs_table_add(table, "%s",
		      isnan(figures->idle_us) ? "-" : ibs_pair_clock(pair));
}

static void explain(const struct ibs_pair *pair, enum ibs_status status)
{
	struct ibs_error line = { "" };

	if (status >= IBS_STATUS_CRITICAL)
		ibs_error_set(&line, "no answer, as %s: %s",
			      ibs_contact_cause(pair->contact),
			      ibs_contact_remedy(pair->contact));
	else if (pair->figures.hosts_busy)
		ibs_error_set(&line, "no median, as a CPU at either end is too "
				     "busy for software timestamps");
	if (line.text[0])
		ibs_complain("%s from %s:%u: %s", pair->name.peer,
			     pair->name.device, pair->name.port, line.text);
}

static void print_text(const struct ibs_report *report)
{
	const struct ibs_latency *latency = &report->host->latency;
	struct ibs_table table;

	ibs_table_begin(&table, "lnrrrrrl",
			"FROM|PEER|PROBES|LOST|IDLE|MEDIAN|99%|CLOCK");
	for (uint32_t i = 0; i < latency->count; i++)
		if (ibs_pair_is_current(latency, &latency->pairs[i]))
			add_row(&table, &latency->pairs[i],
				ibs_pair_status(&latency->pairs[i],
						report->options));
	ibs_table_end(&table);
}

static int put_pair(void *json, const struct ibs_record *record)
{
	if (strcmp(record->def->name, "ib_latency") != 0)
		return 0;
	ibs_json_open(json, NULL, '{');
	ibs_json_record(json, record);
	ibs_json_close(json, '}');
	return 0;
}

static void print_json(const struct ibs_view *view)
{
	struct ibs_json json = { 0 };

	ibs_json_open(&json, NULL, '[');
	ibs_walk(view->ibs, put_pair, &json);
	ibs_json_close(&json, ']');
}

/* The time counts from the first outcome; a silent peer may take longer. */
static int watch(struct ibs_view *view, double duration_s,
		 struct ibs_error *err)
{
	int64_t began_ns = ibs_now_ns(), first_ns = 0;
	int rc;

	if (ibs_console_is_terminal())
		ibs_progress_begin(&view->progress, "probing");
	while (!(rc = ibs_view_sweep(view, err))) {
		const struct ibs_latency *latency =
			&view->report->host->latency;
		int64_t now_ns = ibs_now_ns();
		bool probing = false;

		for (uint32_t i = 0; i < latency->count; i++)
			probing |= latency->pairs[i].count > 0;
		if (probing && !first_ns)
			first_ns = now_ns;
		if (latency->has_failed ||
		    ((!ibs_latency_is_pending(latency) ||
		      now_ns - began_ns > ibs_ns(LONGEST_START_S)) &&
		     (!probing || now_ns - first_ns >= ibs_ns(duration_s))) ||
		    !ibs_view_pause(view, STEP_S))
			break;
	}
	ibs_progress_end(&view->progress);
	return rc;
}

static enum ibs_status show(const struct ibs_view *view, bool json)
{
	const struct ibs_latency *latency = &view->report->host->latency;
	struct ibs_error reason = { "" };
	enum ibs_status status = ibs_latency_verdict(view->report, &reason);

	if (reason.text[0])
		return ibs_complain("%s", reason.text);
	if (json)
		print_json(view);
	else
		print_text(view->report);
	fflush(stdout);
	if (latency->trouble[0])
		ibs_complain("%s", latency->trouble);
	for (uint32_t i = 0; i < latency->count; i++)
		if (ibs_pair_is_current(latency, &latency->pairs[i]))
			explain(&latency->pairs[i],
				ibs_pair_status(&latency->pairs[i],
						view->report->options));
	return status;
}

static enum ibs_status run(const struct ibs_call *given, const void *values)
{
	const struct latency_options *own = values;
	struct ibs_view view = { .quiet = true, .keeps_note = true };
	struct ibs_call call = *given;
	struct ibs_options *options = &call.options;
	enum ibs_status status = IBS_STATUS_UNKNOWN;
	struct ibs_error err;

	if (!call.operands.count == !options->latency_peers)
		return ibs_complain(
			"give either peers or --latency-peers FILE: "
			"ibsweep latency gpu02-ib0");
	options->source = IBS_SOURCE_HOST;
	options->latency_targets =
		(struct ibs_strings){ (char **)call.operands.words,
				      call.operands.count };
	options->latency_window_s = own->duration_s + 2 * LONGEST_START_S;
	if (!options->latency_rate_given)
		options->latency_rate = RATE;

	int rc = ibs_view_connect(&view, &call, &err);

	if (!rc)
		rc = watch(&view, own->duration_s, &err);
	if (!rc)
		status = show(&view, own->json);
	else if (rc != -ECANCELED)
		ibs_complain("%s", err.text);
	ibs_view_close(&view);
	return status;
}

const struct ibs_command ibs_latency_command = {
	.name = "latency",
	.summary = "Measure round trips from this host to others",
	.operands = "[PEER]...",
	.any_number = true,
	.on_host = true,
	.own = own_options,
	.own_size = sizeof(struct latency_options),
	.run = run,
};
