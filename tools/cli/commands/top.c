/* ibsweep top: the ports that matter now, sweep after sweep. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "../format/screen.h"
#include "../ranking.h"

struct top_options {
	bool json;
	double interval_s;
	int count; /* 0: until it is stopped */
	int limit;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct top_options) },
	{ IBS_PACE_OPTION(struct top_options) },
	{ IBS_OWN_OPTION("count", INTEGER, struct top_options, count), "N",
	  NULL, "Exit after this many refreshes.", 1, 1e9 },
	{ IBS_LIMIT_OPTION(struct top_options) },
	{ NULL },
};

/* A link goes down when its host restarts, which is not a port error. */
#define ERRING_COUNTERS (IBS_ERROR_COUNTERS & ~IBS_BIT(IBS_LINK_DOWNS))
#define TOP_LINES 2
#define SECTION_LINES 3

static double load(const struct ibs_view *view, const struct ibs_ranked *port)
{
	const double *derived = port->end->meter.derived;

	/* What a fabric port receives, its peer is listed as sending. */
	(void)view;
	return port->hca ? fmax(derived[IBS_XMIT_UTILIZATION],
				derived[IBS_RCV_UTILIZATION]) :
			   derived[IBS_XMIT_UTILIZATION];
}

static double stall(const struct ibs_view *view, const struct ibs_ranked *port)
{
	(void)view;
	return port->end->meter.derived[IBS_STALL_RATIO];
}

static double new_errors(const struct ibs_end *end)
{
	double sum = 0;

	for (uint32_t left = end->meter.risen & ERRING_COUNTERS; left;
	     left &= left - 1)
		sum += ibs_error_rise(&end->meter, __builtin_ctz(left));
	return sum;
}

/* One new error outranks any number of old ones. */
static double errors(const struct ibs_view *view, const struct ibs_ranked *port)
{
	double total = ibs_end_total(port->end, ERRING_COUNTERS);

	(void)view;
	return new_errors(port->end) + total / (total + 1e6);
}

static void add_traffic(struct ibs_table *table, const struct ibs_end *end)
{
	const double *derived = end->meter.derived;
	char rate[IBS_UNITS_SIZE];

	ibs_table_add(table, "%s", ibs_units_rate(rate, derived[IBS_XMIT_BPS]));
	ibs_table_percent(table, derived[IBS_XMIT_UTILIZATION]);
	ibs_table_percent(table, derived[IBS_RCV_UTILIZATION]);
	ibs_table_percent(table, derived[IBS_STALL_RATIO]);
}

static void add_errors(struct ibs_table *table, const struct ibs_end *end)
{
	ibs_table_add(table, "%.15g", new_errors(end));
	if (new_errors(end) > 0)
		ibs_table_ink(table, IBS_INK_RED);
	ibs_errors_cell(table, end, NULL, ERRING_COUNTERS);
}

#define TRAFFIC_COLUMNS \
	IBS_RANKED_LAYOUT "rrrr", IBS_RANKED_HEADINGS "|SENDING|OUT|IN|STALL"

static const struct section {
	const char *key, *title, *layout, *headings;
	double (*score)(const struct ibs_view *view,
			const struct ibs_ranked *port);
	void (*add)(struct ibs_table *table, const struct ibs_end *end);
} sections[] = {
	{ "busiest", "Busiest", TRAFFIC_COLUMNS, load, add_traffic },
	{ "stalled", "Most stalled", TRAFFIC_COLUMNS, stall, add_traffic },
	{ "erring", "Most errors", IBS_RANKED_LAYOUT "rn",
	  IBS_RANKED_HEADINGS "|NEW|TOTALS", errors, add_errors },
};

#define SECTION_COUNT IBS_ARRAY_SIZE(sections)

static void print_section(const struct ibs_view *view,
			  const struct section *section,
			  const struct ibs_ranking *ranking, uint32_t limit)
{
	struct ibs_table table;

	putchar('\n');
	ibs_paint(IBS_INK_BOLD, "%s", section->title);
	if (!ranking->count) {
		puts(": none seen");
		return;
	}
	printf(": %u of %u\n", IBS_MIN(limit, ranking->count), ranking->count);
	ibs_table_begin(&table, section->layout, section->headings);
	table.fit = ibs_console_columns();
	for (uint32_t i = 0; i < ranking->count && i < limit; i++) {
		ibs_ranked_cells(&table, view, &ranking->items[i]);
		section->add(&table, ranking->items[i].end);
	}
	ibs_table_end(&table);
}

static time_t time_of(const struct ibs_report *report)
{
	return (report->finished_ns + report->epoch_offset_ns) / IBS_NS_PER_S;
}

/* Adds to a line of *@used columns, if all of it fits the screen. */
IBS_PRINTF(2, 3)
static void add_if_room(size_t *used, const char *format, ...)
{
	char text[80];
	va_list args;

	va_start(args, format);
	*used += (size_t)vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!ibs_screen_entered() || *used <= ibs_console_columns())
		fputs(text, stdout);
}

static void print_heading(const struct ibs_view *view, const char *trouble)
{
	const struct ibs_report *report = view->report;
	const uint32_t *counts = report->all_findings.by_severity;
	time_t now = time_of(report);
	char text[IBS_UNITS_SIZE];
	struct tm local;
	size_t used = 0;

	strftime(text, sizeof(text), "%T", localtime_r(&now, &local));
	add_if_room(&used, "%s  %u ports in %.2f s", text,
		    report->effort.ports_read,
		    ibs_seconds(report->finished_ns - report->started_ns));
	if (report->effort.ports_missed)
		add_if_room(&used, ", %u missed", report->effort.ports_missed);
	if (view->fabric && !isnan(view->fabric->totals.xmit_bps))
		add_if_room(
			&used, ", hosts send %s",
			ibs_units_rate(text, view->fabric->totals.xmit_bps));
	if (ibs_screen_entered())
		add_if_room(&used, "  (q quits)");
	putchar('\n');
	if (trouble) {
		char clean[sizeof(struct ibs_error)];

		ibs_text_clean(clean, sizeof(clean), trouble, sizeof(clean));
		ibs_paint(IBS_INK_RED, "%s", clean);
	} else {
		ibs_paint(counts[IBS_CRITICAL] ? IBS_INK_RED : IBS_INK_PLAIN,
			  "%u critical", counts[IBS_CRITICAL]);
		fputs(", ", stdout);
		ibs_paint(counts[IBS_WARNING] ? IBS_INK_YELLOW : IBS_INK_PLAIN,
			  "%u warning%s", counts[IBS_WARNING],
			  ibs_plural(counts[IBS_WARNING]));
	}
	putchar('\n');
}

/* The most rows that each table may have if all are to fit the screen. */
static uint32_t fitting_limit(const struct ibs_ranking *rankings)
{
	uint32_t rows = ibs_console_rows(), limit = rows;

	for (; limit > 1; limit--) {
		uint32_t lines = TOP_LINES;

		for (size_t i = 0; i < SECTION_COUNT; i++)
			lines += SECTION_LINES - !rankings[i].count +
				 IBS_MIN(limit, rankings[i].count);
		if (lines < rows)
			break;
	}
	return limit;
}

static void show(const struct ibs_view *view, const struct ibs_call *call,
		 const char *trouble)
{
	const struct top_options *own = call->own;
	uint32_t limit = (uint32_t)own->limit;
	struct ibs_ranking rankings[SECTION_COUNT];
	struct ibs_json json = { 0 };

	for (size_t i = 0; i < SECTION_COUNT; i++)
		rankings[i] = ibs_rank(view, sections[i].score);
	if (own->json) {
		ibs_json_open(&json, NULL, '{');
		ibs_json_integer(&json, "time", time_of(view->report));
		ibs_json_text(&json, "message", trouble);
		for (size_t i = 0; i < SECTION_COUNT; i++)
			ibs_ranking_json(&json, sections[i].key, view,
					 &rankings[i], limit);
		ibs_json_close(&json, '}');
	} else {
		if (ibs_screen_entered()) {
			fputs("\033[H\033[J", stdout);
			limit = IBS_MIN(fitting_limit(rankings),
					ibs_settings_have(&call->own_settings,
							  "limit") ?
						limit :
						UINT32_MAX);
		}
		print_heading(view, trouble);
		for (size_t i = 0; i < SECTION_COUNT; i++)
			print_section(view, &sections[i], &rankings[i], limit);
		if (!ibs_screen_entered())
			putchar('\n');
	}
	for (size_t i = 0; i < SECTION_COUNT; i++)
		free(rankings[i].items);
	fflush(stdout);
}

/* Returns the last sweep's result. The first one has no rates to show. */
static int watch(struct ibs_view *view, const struct ibs_call *call,
		 struct ibs_error *err)
{
	const struct top_options *own = call->own;
	int64_t interval_ns = ibs_ns(own->interval_s);
	uint64_t count = (uint64_t)own->count, shown = 0;
	int rc = 0;

	while ((!count || shown < count) && view->report && !ferror(stdout)) {
		enum ibs_screen_event event =
			ibs_screen_wait(view->report->started_ns + interval_ns);

		if (event == IBS_SCREEN_QUIT)
			return 0;
		if (event == IBS_SCREEN_DUE) {
			rc = ibs_view_sweep(view, err);
			shown++;
		}
		if (view->report && shown)
			show(view, call, rc ? err->text : NULL);
	}
	return rc;
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct top_options *own = values;
	struct ibs_view view = { 0 };
	struct ibs_error err;

	/* A view is written at once, so that it does not flicker. */
	static char buffer[1 << 16];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));

	int rc = ibs_view_connect(&view, call, &err);

	if (!rc)
		rc = ibs_view_sweep(&view, &err);
	if (!rc) {
		/* With --count, the output should stay on the screen. */
		if (!own->json && !own->count)
			ibs_screen_enter();
		view.quiet = ibs_screen_entered();
		if (ibs_screen_entered())
			fputs("\033[HMeasuring...", stdout);
		fflush(stdout);
		rc = watch(&view, call, &err);
		ibs_screen_leave();
	}
	ibs_view_close(&view);
	return rc && !ibs_interrupted() ? ibs_complain("%s", err.text) :
					  IBS_STATUS_OK;
}

const struct ibs_command ibs_top_command = {
	.name = "top",
	.summary = "Watch the ports with the most traffic, stall and errors",
	.on_host = true,
	.own = own_options,
	.own_size = sizeof(struct top_options),
	.run = run,
};
