#include "survey.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../console.h"
#include "../format/json.h"
#include "../view.h"

#define INDENT 30
#define WIDTH 79

static const struct {
	const char *key, *words;
} agreements[IBS_AGREEMENT_COUNT] = {
	[IBS_WIDE_AGREES] = { "agree", "agree" },
	[IBS_WIDE_HIGHER] = { "wide_higher", "wide is higher" },
	[IBS_NARROW_AT_LIMIT] = { "narrow_at_limit", "narrow at its limit" },
	[IBS_NARROW_FELL] = { "narrow_fell", "narrow fell meanwhile" },
	[IBS_BOTH_ZERO] = { "both_zero", "both 0" },
	[IBS_WIDE_ZERO] = { "wide_zero", "WIDE IS 0" },
	[IBS_WIDE_LOWER] = { "wide_lower", "WIDE IS LOWER" },
	[IBS_WIDE_IMPOSSIBLE] = { "wide_impossible", "WIDE IS IMPOSSIBLE" },
};

static double ms_of(int64_t ns)
{
	return (double)ns / IBS_NS_PER_MS;
}

static uint32_t ports_with(const struct ibs_survey_kind *kind, int counter)
{
	uint32_t ports = 0;

	for (int i = 0; i < IBS_AGREEMENT_COUNT; i++)
		ports += kind->agreement[counter][i];
	return ports;
}

/* Text. It is pasted, so it is wrapped at one width, terminal or not. */

struct row {
	int column;
	bool has_items;
};

static struct row begin_row(int indent, const char *label)
{
	return (struct row){ printf("%*s%-*s ", indent, "", INDENT - indent - 1,
				    label) };
}

IBS_PRINTF(2, 3)
static void add_item(struct row *row, const char *format, ...)
{
	char text[128];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (row->has_items && row->column + 2 + (int)strlen(text) >= WIDTH)
		row->column = printf(";\n%*s", INDENT, "") - 2;
	else if (row->has_items)
		row->column += printf("; ");
	row->column += printf("%s", text);
	row->has_items = true;
}

static void add_count(struct row *row, const char *what, uint32_t count)
{
	if (count)
		add_item(row, "%s (%u)", what, count);
}

static void print_times(int indent, const char *label,
			const struct ibs_survey_times *times)
{
	if (!times->count)
		return;
	begin_row(indent, label);
	printf("%.3f to %.3f ms, mean %.3f ms\n", ms_of(times->least_ns),
	       ms_of(times->most_ns), ms_of(times->total_ns) / times->count);
}

static void print_topic(const struct ibs_survey_topic *topic)
{
	if (!topic->name)
		return;
	if (topic->answered || topic->refused || topic->ignored) {
		struct row row = begin_row(2, topic->name);

		add_count(&row, "answered", topic->answered);
		add_count(&row, "refused", topic->refused);
		add_count(&row, "ignored", topic->ignored);
		putchar('\n');
	} else {
		printf("  %s\n", topic->name);
	}
	for (uint32_t i = 0; i < topic->line_count; i++) {
		const struct ibs_survey_line *line = &topic->lines[i];
		struct row row = begin_row(4, line->key);

		for (uint32_t j = 0; j < line->value_count; j++)
			add_count(&row, line->values[j].text,
				  line->values[j].count);
		add_count(&row, "others", line->others);
		putchar('\n');
	}
	print_times(4, "measured response", &topic->times);
}

static void print_agreement(const struct ibs_survey_kind *kind)
{
	struct row row = begin_row(2, "narrow and wide counters");
	bool idle[IBS_COUNTER_COUNT], any_idle = false;

	if (!kind->ports_compared) {
		puts("no port offers and answers both");
		return;
	}
	if (kind->ports_disagreeing)
		printf("DISAGREE on %u of", kind->ports_disagreeing);
	else
		printf("no disagreement on");
	printf(" %u port%s\n", kind->ports_compared,
	       ibs_plural(kind->ports_compared));
	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		uint32_t ports = ports_with(kind, i);

		idle[i] = ports && ports == kind->agreement[i][IBS_BOTH_ZERO];
		any_idle |= idle[i];
		if (!ports || idle[i])
			continue;
		row = begin_row(4, ibs_counter_field_name(i));
		for (int j = 0; j < IBS_AGREEMENT_COUNT; j++)
			add_count(&row, agreements[j].words,
				  kind->agreement[i][j]);
		putchar('\n');
	}
	if (!ports_with(kind, IBS_FIRST_ERROR)) {
		begin_row(4, "errors");
		puts("not compared: no wide ones are offered");
	}
	if (!any_idle)
		return;
	row = begin_row(4, "always 0, so not proven");
	for (int i = 0; i < IBS_COUNTER_COUNT; i++)
		if (idle[i])
			add_item(&row, "%s", ibs_counter_field_name(i));
	putchar('\n');
}

static void print_registers(const struct ibs_survey_kind *kind)
{
	if (!kind->sampled_for_registers)
		return;
	begin_row(2, "registers for --health");
	printf("asked of %u device%s\n", kind->sampled_for_registers,
	       ibs_plural(kind->sampled_for_registers));
	for (int i = 0; i < IBS_SURVEY_REGISTERS; i++)
		print_topic(&kind->registers[i]);
}

static void print_kind(const struct ibs_survey_kind *kind)
{
	putchar('\n');
	ibs_paint(IBS_INK_BOLD,
		  "%s: vendor 0x%06x, device 0x%04x, revision 0x%x",
		  ibs_node_type_name(kind->type), kind->vendor_id,
		  kind->device_id, kind->revision);
	putchar('\n');
	begin_row(2, "devices");
	printf("%u, with %u cabled port%s; %u silent\n", kind->devices,
	       kind->ports, ibs_plural(kind->ports),
	       kind->devices - kind->responding);
	if (!kind->sampled)
		return;
	begin_row(2, "sample");
	printf("%u for counters, %u for all attributes\n", kind->sampled,
	       kind->sampled_fully);
	print_topic(&kind->cabling);
	for (int i = 0; i < IBS_SURVEY_TOPICS; i++)
		print_topic(&kind->attributes[i]);
	print_times(2, "measured SMP response", &kind->smp_times);
	print_times(2, "measured PerfMgt response", &kind->perf_times);
	print_agreement(kind);
	print_registers(kind);
}

static void print_text(const struct ibs_survey *survey,
		       const struct ibs_report *report)
{
	printf("ibsweep " IBS_VERSION " survey: %u requests in %.2f s, with "
	       "--mad-timeout %g\n"
	       "Brackets say on how many ports, devices or requests.\n",
	       report->effort.mads,
	       ibs_seconds(report->finished_ns - report->started_ns),
	       report->options->mad_timeout_s);
	if (report->effort.cut_short)
		puts("Incomplete: it ran out of time. Raise --sweep-timeout.");
	for (uint32_t i = 0; i < survey->kind_count; i++)
		print_kind(&survey->kinds[i]);
	if (survey->other_devices)
		printf("\nDevices of further kinds, not asked: %u\n",
		       survey->other_devices);
}

/* JSON */

static void put_lines(struct ibs_json *json,
		      const struct ibs_survey_topic *topic)
{
	for (uint32_t i = 0; i < topic->line_count; i++) {
		const struct ibs_survey_line *line = &topic->lines[i];

		ibs_json_open(json, line->key, '{');
		for (uint32_t j = 0; j < line->value_count; j++)
			ibs_json_integer(json, line->values[j].text,
					 line->values[j].count);
		if (line->others)
			ibs_json_integer(json, "others", line->others);
		ibs_json_close(json, '}');
	}
}

static void put_times(struct ibs_json *json, const char *key,
		      const struct ibs_survey_times *times)
{
	if (!times->count)
		return;
	ibs_json_open(json, key, '{');
	ibs_json_real(json, "min", ms_of(times->least_ns));
	ibs_json_real(json, "mean", ms_of(times->total_ns / times->count));
	ibs_json_real(json, "max", ms_of(times->most_ns));
	ibs_json_close(json, '}');
}

static void put_topics(struct ibs_json *json, const char *key,
		       const struct ibs_survey_topic *topics, int count)
{
	ibs_json_open(json, key, '{');
	for (int i = 0; i < count; i++) {
		const struct ibs_survey_topic *topic = &topics[i];

		if (!topic->name)
			continue;
		ibs_json_open(json, topic->name, '{');
		ibs_json_integer(json, "answered", topic->answered);
		ibs_json_integer(json, "refused", topic->refused);
		ibs_json_integer(json, "ignored", topic->ignored);
		put_lines(json, topic);
		put_times(json, "response_ms", &topic->times);
		ibs_json_close(json, '}');
	}
	ibs_json_close(json, '}');
}

static void put_agreement(struct ibs_json *json,
			  const struct ibs_survey_kind *kind)
{
	ibs_json_integer(json, "ports_compared", kind->ports_compared);
	ibs_json_integer(json, "ports_disagreeing", kind->ports_disagreeing);
	ibs_json_open(json, "counters", '{');
	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		if (!ports_with(kind, i))
			continue;
		ibs_json_open(json, ibs_counter_field_name(i), '{');
		for (int j = 0; j < IBS_AGREEMENT_COUNT; j++)
			if (kind->agreement[i][j])
				ibs_json_integer(json, agreements[j].key,
						 kind->agreement[i][j]);
		ibs_json_close(json, '}');
	}
	ibs_json_close(json, '}');
}

static void put_id(struct ibs_json *json, const char *key, int digits,
		   uint32_t id)
{
	char text[16];

	snprintf(text, sizeof(text), "0x%0*x", digits, id);
	ibs_json_text(json, key, text);
}

static void put_kind(struct ibs_json *json, const struct ibs_survey_kind *kind)
{
	ibs_json_open(json, NULL, '{');
	ibs_json_text(json, "node_type", ibs_node_type_name(kind->type));
	put_id(json, "vendor_id", 6, kind->vendor_id);
	put_id(json, "device_id", 4, kind->device_id);
	put_id(json, "revision", 1, kind->revision);
	ibs_json_integer(json, "devices", kind->devices);
	ibs_json_integer(json, "ports", kind->ports);
	ibs_json_integer(json, "silent", kind->devices - kind->responding);
	ibs_json_integer(json, "sampled", kind->sampled);
	ibs_json_integer(json, "sampled_fully", kind->sampled_fully);
	ibs_json_open(json, "cabling", '{');
	put_lines(json, &kind->cabling);
	ibs_json_close(json, '}');
	put_topics(json, "attributes", kind->attributes, IBS_SURVEY_TOPICS);
	put_times(json, "smp_response_ms", &kind->smp_times);
	put_times(json, "perf_response_ms", &kind->perf_times);
	put_agreement(json, kind);
	ibs_json_integer(json, "sampled_for_registers",
			 kind->sampled_for_registers);
	put_topics(json, "registers", kind->registers, IBS_SURVEY_REGISTERS);
	ibs_json_close(json, '}');
}

/* With a @failure there is no @report. */
static void print_json(const struct ibs_survey *survey,
		       const struct ibs_report *report, const char *failure)
{
	struct ibs_json json = { 0 };

	ibs_json_open(&json, NULL, '{');
	ibs_json_text(&json, "version", IBS_VERSION);
	ibs_json_text(&json, "status",
		      failure		       ? "critical" :
		      report->effort.cut_short ? "warning" :
						 "ok");
	ibs_json_text(&json, "message", failure);
	if (!failure) {
		ibs_json_real(&json, "mad_timeout_s",
			      report->options->mad_timeout_s);
		ibs_json_integer(&json, "other_devices", survey->other_devices);
	}
	ibs_json_open(&json, "kinds", '[');
	for (uint32_t i = 0; i < survey->kind_count && !failure; i++)
		put_kind(&json, &survey->kinds[i]);
	ibs_json_close(&json, ']');
	ibs_json_close(&json, '}');
}

/* The core's own errors name files, devices and nodes, so none is shown. */
#define ASK_DOCTOR ": run ibsweep doctor without --survey to see why"

/* Returns what failed, or NULL. */
static const char *sweep(struct ibs_view *view, const struct ibs_call *call)
{
	struct ibs_error err;

	if (ibs_view_connect(view, call, &err))
		return view->ibs ?
			       "the fabric cannot be discovered" ASK_DOCTOR :
			       "an option or its file is bad" ASK_DOCTOR;
	if (ibs_view_watch(view, 1, 0, &err))
		return "the fabric cannot be swept" ASK_DOCTOR;
	return NULL;
}

enum ibs_status ibs_survey_run(const struct ibs_call *call, bool as_json)
{
	if (call->options.source == IBS_SOURCE_HOST)
		return ibs_complain(
			"--survey asks the devices with MADs, which "
			"the host source never sends: remove "
			"--source host");
	if (call->debug)
		return ibs_complain("the log has names, and a survey must have "
				    "none: remove --debug");

	struct ibs_survey *survey = ibs_must_allocate(1, sizeof(*survey));
	struct ibs_call own_call = *call;
	struct ibs_view view = { .quiet = true };
	enum ibs_status status = IBS_STATUS_CRITICAL;

	ibs_survey_begin(survey, &own_call.options);

	const char *failure = sweep(&view, &own_call);

	if (!failure) {
		ibs_survey_end(survey, view.fabric);
		status = view.report->effort.cut_short ? IBS_STATUS_WARNING :
							 IBS_STATUS_OK;
	}
	if (as_json && !ibs_interrupted())
		print_json(survey, view.report, failure);
	else if (!failure)
		print_text(survey, view.report);
	else if (!ibs_interrupted())
		ibs_complain("%s", failure);
	ibs_view_close(&view);
	free(survey);
	return status;
}
