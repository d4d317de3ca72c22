/* ibsweep doctor: tries each thing that collection needs, in order. */
#include <stdio.h>
#include <stdlib.h>

#include "../console.h"
#include "../format/json.h"
#include "snippets.h"
#include "survey.h"

struct doctor_options {
	bool json, survey;
};

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct doctor_options) },
	{ IBS_OWN_OPTION("survey", FLAG, struct doctor_options, survey),
	  .help = "Instead, list what each kind of device answers, for a bug "
		  "report. It has no names, GUIDs or keys." },
	{ NULL },
};

#define INDENT 22

static const char *const status_names[] = { "ok", "warning", "critical" };

struct doctor {
	const struct ibs_call *call;
	struct ibs_call stateless; /* for its sweeps, which must save nothing */
	bool as_json;
	struct ibs_view view;
	struct ibs_json json;
	enum ibs_status worst;
};

static void tell(void *context, const char *step, enum ibs_status status,
		 const char *text)
{
	static const char *const words[] = { "ok", "warn", "FAIL" };
	struct doctor *doctor = context;

	doctor->worst = IBS_MAX(doctor->worst, status);
	if (ibs_interrupted())
		return;
	if (doctor->as_json) {
		ibs_json_open(&doctor->json, NULL, '{');
		ibs_json_text(&doctor->json, "check", step);
		ibs_json_text(&doctor->json, "status", status_names[status]);
		ibs_json_text(&doctor->json, "message", text);
		ibs_json_close(&doctor->json, '}');
	} else {
		ibs_paint(ibs_status_ink(status), "%-6s", words[status]);
		printf("%-*s", INDENT - 6, step);
		ibs_print_wrapped(INDENT, text);
		fflush(stdout);
	}
}

/* Returns whether collection works. */
static bool examine(struct doctor *doctor)
{
	const struct ibs_options *options = &doctor->call->options;
	const struct ibs_doctor checks = { tell, doctor };
	struct ibs_view *view = &doctor->view;
	struct ibs_error err;
	char text[sizeof(err.text)];
	bool sound = ibs_doctor_try_files(&checks, options);

	ibs_doctor_try_selinux(&checks, options);
	if (options->source != IBS_SOURCE_HOST)
		sound &= ibs_doctor_try_host(&checks, options);
	if (!sound)
		return false;
	doctor->stateless = *doctor->call;
	doctor->stateless.options.state_dir = NULL;
	if (ibs_view_connect(view, &doctor->stateless, &err)) {
		ibs_text_clean(text, sizeof(text), err.text, sizeof(text));
		tell(doctor, view->ibs ? "discovery" : "files",
		     IBS_STATUS_CRITICAL, text);
		return false;
	}

	view->wants_more = ibs_doctor_wants_more;

	/* The second sweep is like all later ones, and need not wait. */
	int rc = ibs_view_watch(view, 2, 0.1, &err);

	return ibs_doctor_examine(&checks, view->report, rc ? &err : NULL);
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct doctor_options *own = values;
	struct doctor doctor = { .call = call,
				 .as_json = own->json,
				 .view.quiet = true };
	struct ibs_snippets snippets = { 0 };
	struct ibs_json *json = &doctor.json;

	if (own->survey)
		return ibs_survey_run(call, own->json);
	if (own->json) {
		ibs_json_open(json, NULL, '{');
		ibs_json_open(json, "checks", '[');
	}
	if (examine(&doctor))
		snippets = ibs_snippets_make(&doctor.view, call);
	if (own->json) {
		ibs_json_close(json, ']');
		ibs_json_text(json, "status", status_names[doctor.worst]);
		ibs_json_lines(json, "telegraf", snippets.telegraf);
		ibs_json_lines(json, "collectd", snippets.collectd);
		ibs_json_close(json, '}');
	} else if (snippets.telegraf) {
		printf("\n%s\n%s", snippets.telegraf, snippets.collectd);
	}
	free(snippets.telegraf);
	free(snippets.collectd);
	ibs_view_close(&doctor.view);
	return doctor.worst;
}

const struct ibs_command ibs_doctor_command = {
	.name = "doctor",
	.summary = "Test what collection needs, and suggest a configuration",
	.on_host = true,
	.own = own_options,
	.own_size = sizeof(struct doctor_options),
	.anonymous = "--survey",
	.run = run,
};
