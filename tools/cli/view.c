#include "view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"

static void mark(struct ibs_view *view, const struct ibs_finding *finding,
		 const struct ibs_place *place)
{
	const struct ibs_graph *graph = view->fabric->graph;
	uint32_t node = ibs_graph_find(graph, place->guid);
	uint32_t port = ibs_graph_port(graph, node, place->port);

	if (node == IBS_NONE || !place->name[0])
		return;

	struct ibs_marks *marks = port == IBS_NONE ? &view->node_marks[node] :
						     &view->port_marks[port];

	marks->kinds[finding->kind / CHAR_BIT] |= 1U
						  << finding->kind % CHAR_BIT;
	if (!finding->muted)
		marks->worst = IBS_MAX(marks->worst, finding->severity);
}

static void mark_findings(struct ibs_view *view)
{
	free(view->port_marks);
	free(view->node_marks);
	view->port_marks = view->node_marks = NULL;
	if (!view->fabric)
		return;
	view->port_marks = ibs_must_allocate(view->fabric->graph->port_count,
					     sizeof(struct ibs_marks));
	view->node_marks = ibs_must_allocate(view->fabric->graph->node_count,
					     sizeof(struct ibs_marks));
	for (uint32_t i = 0; view->report && i < view->report->findings.count;
	     i++) {
		const struct ibs_finding *finding =
			&view->report->findings.items[i];

		if (!finding->active || finding->subject.local ||
		    !ibs_kind_has_state(finding->kind))
			continue;

		struct ibs_place places[2 * IBS_MAX_PLANES];
		unsigned count = ibs_fabric_places(view->fabric,
						   &finding->subject, places);

		while (count--)
			mark(view, finding, &places[count]);
	}
}

/* Reads the topology at @path, or standard input for "-". */
static int load(struct ibs_view *view, const struct ibs_call *call,
		const char *path, struct ibs_error *err)
{
	if (call->options.expected_topology)
		return ibs_fail(err, EINVAL,
				"--expected-topology is for the live fabric; "
				"compare two files with ibsweep diff");

	int rc = ibs_saved_open(&view->saved, path, &call->options, err);

	if (rc)
		return rc;
	rc = view->compares ?
		     0 :
		     ibs_plan_check(ibs_saved_fabric(view->saved), err);
	if (rc)
		return rc;
	view->fabric = ibs_saved_fabric(view->saved);
	mark_findings(view);
	return 0;
}

/* Errors are returned as well as logged, and the commands report those. */
static void log_line(void *context, enum ibs_log_level level, const char *line)
{
	struct ibs_view *view = context;

	if (view->debug || (level == IBS_LOG_WARNING && !view->quiet)) {
		ibs_progress_wipe(&view->progress);
		ibs_complain("%s", line);
	}
}

static bool tick(void *context)
{
	struct ibs_view *view = context;

	ibs_progress_tick(&view->progress);
	return ibs_interrupted() ||
	       (view->meanwhile && view->meanwhile(view->context));
}

int ibs_view_connect(struct ibs_view *view, const struct ibs_call *call,
		     struct ibs_error *err)
{
	struct ibs_hooks hooks = { log_line, tick, view };

	view->debug = call->debug;

	int rc = ibs_open(&view->ibs, &call->options, &hooks, NULL, err);

	if (rc)
		return rc;
	ibs_interrupt_hold();
	ibs_progress_begin(&view->progress, "discovering the fabric");
	rc = ibs_prepare(view->ibs, -1, err);
	ibs_progress_end(&view->progress);
	return rc;
}

static void note_state(struct ibs_view *view)
{
	struct ibs_error raw;

	ibs_state_note(view->report, &raw);
	ibs_text_clean(view->state_note.text, sizeof(raw.text), raw.text,
		       sizeof(raw.text));
	if (*raw.text && !view->keeps_note)
		ibs_complain("%s", raw.text);
}

int ibs_view_sweep(struct ibs_view *view, struct ibs_error *err)
{
	int rc = ibs_sweep(view->ibs, err);

	view->sweeps++;
	view->report = rc == -ECANCELED ? NULL : ibs_report(view->ibs);
	if (view->sweeps == 1 && view->report && view->report->fabric &&
	    ibs_plan_check(view->report->fabric, err)) {
		view->report = NULL;
		rc = -EINVAL;
	}
	view->fabric = view->report ? view->report->fabric : NULL;
	if (view->report && view->sweeps == 1)
		note_state(view);
	if (view->report && view->swept)
		view->swept(view->context, view->report);
	if (view->report)
		ibs_delivered(view->ibs);
	mark_findings(view);
	return rc;
}

/* It gives up if nothing has come of the sweeps for some time. */
static bool health_is_unfinished(struct ibs_view *view)
{
	const double patience_s = 30;
	struct ibs_progress *progress = &view->progress;

	if (!view->awaits_health || !view->report->options->health)
		return false;

	double done = ibs_health_progress(view->report);

	if (!progress->task)
		ibs_progress_begin(progress, "reading cables and sensors");
	ibs_progress_reach(progress, done);
	return done < 1 &&
	       ibs_seconds(ibs_now_ns() - progress->advanced_ns) <
		       patience_s + ibs_health_look_s(view->report->options);
}

static bool routes_are_unfinished(struct ibs_view *view)
{
	static const char *const tasks[] = { "reading forwarding tables",
					     "confirming the routes" };

	if (!view->awaits_routes || !ibs_routes_are_unfinished(view->report))
		return false;

	double done = ibs_routes_progress(view->fabric);

	if (view->progress.task != tasks[done >= 1]) {
		ibs_progress_wipe(&view->progress);
		ibs_progress_begin(&view->progress, tasks[done >= 1]);
	}
	if (done < 1)
		ibs_progress_reach(&view->progress, done);
	return true;
}

static bool goes_on(struct ibs_view *view)
{
	return health_is_unfinished(view) || routes_are_unfinished(view) ||
	       (view->wants_more &&
		view->wants_more(view->report, view->sweeps));
}

bool ibs_view_pause(const struct ibs_view *view, double interval_s)
{
	int64_t due_ns = view->report->started_ns + ibs_ns(interval_s);
	int64_t left_ns;

	while ((left_ns = due_ns - ibs_now_ns()) > 0 && !ibs_interrupted())
		usleep(IBS_MIN(left_ns / 1000, IBS_STOP_POLL_MS * 1000L));
	return !ibs_interrupted();
}

int ibs_view_watch(struct ibs_view *view, int count, double interval_s,
		   struct ibs_error *err)
{
	int rc = ibs_view_sweep(view, err);

	while (view->report && (--count > 0 || (!rc && goes_on(view))) &&
	       ibs_view_pause(view, interval_s))
		rc = ibs_view_sweep(view, err);
	ibs_progress_end(&view->progress);
	if (ibs_interrupted())
		ibs_view_close(view);
	ibs_interrupt_obey();
	return rc;
}

bool ibs_view_open(struct ibs_view *view, const struct ibs_call *call,
		   const char *path, int sweeps, double interval_s)
{
	struct ibs_error err;
	int rc = path ? load(view, call, path, &err) :
			ibs_view_connect(view, call, &err);

	if (!rc && !path)
		rc = ibs_view_watch(view, sweeps, interval_s, &err);
	if (rc && !ibs_interrupted())
		ibs_complain("%s", err.text);
	if (!view->fabric)
		ibs_view_close(view);
	return view->fabric;
}

void ibs_view_close(struct ibs_view *view)
{
	ibs_close(view->ibs);
	ibs_saved_close(view->saved);
	free(view->port_marks);
	free(view->node_marks);
	memset(view, 0, sizeof(*view));
}

char *ibs_subject_text(char to[IBS_SUBJECT_SIZE],
		       const struct ibs_subject *subject)
{
	const struct ibs_place *ends[] = { &subject->place, &subject->peer };
	size_t used = 0;

	snprintf(to, IBS_SUBJECT_SIZE,
		 subject->local ? "this host" : "the fabric");
	for (int i = 0; i < 2 && ends[i]->name[0]; i++) {
		used += snprintf(to + used, IBS_SUBJECT_SIZE - used, "%s%s",
				 i ? " <-> " : "", ends[i]->name);
		if (ends[i]->port)
			used += snprintf(
				to + used, IBS_SUBJECT_SIZE - used, " port %s",
				ibs_port_text(ends[i]->port, ends[i]->label)
					.text);
	}
	return to;
}
