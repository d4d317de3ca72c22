/* ibsweep export: Prometheus's text, once, or in a file that is kept fresh. */
#include <stdio.h>
#include <string.h>

#include "../console.h"
#include "../format/textfile.h"
#include "../view.h"

#define ONCE_INTERVAL_S 1
#define AGENT_INTERVAL_S 10
/* The file of an agent that has missed this many sweeps is removed. */
#define MISSED_SWEEPS 3

struct export_options {
	char *textfile;
	double interval_s; /* 0 if it is not given */
};

static const struct ibs_option own_options[] = {
	{ IBS_OWN_OPTION("textfile", TEXT, struct export_options, textfile),
	  "FILE", NULL,
	  "Keep running as an agent, and replace this file after every sweep. "
	  "node_exporter reads it if its name ends in .prom." },
	{ IBS_INTERVAL_OPTION(struct export_options, interval_s, NULL,
			      "Time between sweeps: by default 10 with "
			      "--textfile, else 1.") },
	{ NULL },
};

static bool is_agent(const void *values)
{
	const struct export_options *own = values;

	return own->textfile;
}

static int check(const void *values, struct ibs_error *err)
{
	const struct export_options *own = values;
	const char *ending =
		own->textfile ? strrchr(own->textfile, '.') : ".prom";

	if (!ending || strcmp(ending, ".prom") != 0)
		return ibs_fail(err, EINVAL,
				"node_exporter reads only *.prom: give "
				"--textfile such a name");
	return 0;
}

/* A single look must give what an agent spreads over many sweeps. */
static int settle(struct ibs_options *options, const void *own,
		  struct ibs_error *err)
{
	(void)err;
	if (!is_agent(own)) {
		options->detail_sweeps = 1;
		options->port_interval_s = 0;
	}
	return 0;
}

static void take_sweep(void *context, const struct ibs_report *report)
{
	ibs_must(ibs_board_update(context, report));
}

static enum ibs_status print_once(const struct ibs_call *call,
				  double interval_s)
{
	struct ibs_board board = { 0 };
	struct ibs_view view = { .awaits_health = true,
				 .awaits_routes = true,
				 .swept = take_sweep,
				 .context = &board };
	struct ibs_error err;
	int rc = ibs_view_connect(&view, call, &err);

	if (!rc)
		rc = ibs_view_watch(&view, 2, interval_s, &err);
	if (view.report)
		ibs_board_write_text(&board, ibs_print_line, stdout);
	if (rc && !ibs_interrupted())
		ibs_complain("%s", err.text);
	ibs_view_close(&view);
	ibs_board_release(&board);
	return rc ? IBS_STATUS_UNKNOWN : IBS_STATUS_OK;
}

struct agent {
	struct ibs_view view; /* only its core and its report */
	struct ibs_hooks hooks;
	struct ibs_board board;
	struct ibs_textfile file;
	struct ibs_latch trouble;
};

static void log_line(void *context, enum ibs_log_level level, const char *line)
{
	const struct ibs_view *view = context;

	if (level != IBS_LOG_DEBUG || view->debug)
		ibs_complain("%s", line);
}

static bool should_stop(void *context)
{
	(void)context;
	return ibs_interrupted();
}

static void publish(struct agent *agent)
{
	struct ibs_error err;
	int starved = ibs_board_update(&agent->board, agent->view.report);
	int rc = ibs_textfile_replace(&agent->file, &agent->board, &err);

	if (!rc && starved)
		rc = ibs_fail(&err, ENOMEM,
			      "out of memory: some metrics are missing");
	if (rc) {
		ibs_log_once(&agent->hooks, &agent->trouble, IBS_LOG_ERROR,
			     err.text);
		return;
	}
	ibs_delivered(agent->view.ibs);
	if (ibs_latch_reset(&agent->trouble))
		ibs_log(&agent->hooks, IBS_LOG_INFO, "%s is written again",
			agent->file.path);
}

/* The core logs why a source fails, and tries it again at each sweep. */
static void serve(struct agent *agent, double interval_s)
{
	struct ibs_view *view = &agent->view;
	struct ibs_error err;

	ibs_prepare(view->ibs, 0, &err);
	while (ibs_sweep(view->ibs, &err) != -ECANCELED) {
		view->report = ibs_report(view->ibs);
		publish(agent);
		if (!ibs_view_pause(view, interval_s))
			break;
	}
}

static enum ibs_status run_agent(const struct ibs_call *call, const char *path,
				 double interval_s)
{
	double life_s =
		MISSED_SWEEPS * (interval_s + call->options.sweep_timeout_s);
	struct agent agent = { .view.debug = call->debug,
			       .hooks = { log_line, should_stop,
					  &agent.view } };
	struct ibs_error err;

	ibs_interrupt_hold();

	int rc = ibs_open(&agent.view.ibs, &call->options, &agent.hooks, NULL,
			  &err);

	if (!rc)
		rc = ibs_textfile_open(&agent.file, path, life_s, &err);
	if (!rc) {
		serve(&agent, interval_s);
		ibs_textfile_close(&agent.file);
	}
	ibs_view_close(&agent.view);
	ibs_board_release(&agent.board);
	return rc ? ibs_complain("%s", err.text) : IBS_STATUS_OK;
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct export_options *own = values;
	bool given = own->interval_s > 0;

	if (own->textfile)
		return run_agent(call, own->textfile,
				 given ? own->interval_s : AGENT_INTERVAL_S);
	return print_once(call, given ? own->interval_s : ONCE_INTERVAL_S);
}

const struct ibs_command ibs_export_command = {
	.name = "export",
	.summary = "Write metrics for Prometheus",
	.on_host = true,
	.own = own_options,
	.own_size = sizeof(struct export_options),
	.is_agent = is_agent,
	.check = check,
	.settle = settle,
	.run = run,
};
