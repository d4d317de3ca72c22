#include "view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/ledger/totals.h"
#include "analysis/topology/shape.h"
#include "base/clock.h"
#include "console.h"
#include "source/files/name_map.h"
#include "source/files/topology_file.h"

/* Progress begins after a second; a log gets a line every ten. */
#define PROGRESS_S 1
#define LOGGED_PROGRESS_S 10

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

	marks->kinds |= IBS_BIT(finding->kind);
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
		mark(view, finding, &finding->subject.place);
		mark(view, finding, &finding->subject.peer);
	}
}

/* Gives a file's graph what the core would have worked out for a live one. */
static void furnish(struct ibs_fabric *fabric, const struct ibs_strings *roots)
{
	const struct ibs_graph *graph = fabric->graph;

	fabric->nodes =
		ibs_must_allocate(graph->node_count, sizeof(*fabric->nodes));
	fabric->ports = ibs_must_allocate(graph->port_count, sizeof(void *));
	ibs_must(ibs_shape_find(graph, roots, &fabric->shape));
	for (uint32_t n = 0; n < graph->node_count; n++) {
		fabric->nodes[n].tier = fabric->shape.nodes[n].tier;
		fabric->nodes[n].oversubscription =
			fabric->shape.nodes[n].oversubscription;
		fabric->totals.nodes[graph->nodes[n].type]++;
		ibs_must(ibs_index_put(&fabric->shape_nodes,
				       graph->nodes[n].guid, n));
	}
	for (uint32_t port = 0; port < graph->port_count; port++)
		fabric->totals.links += graph->ports[port].peer < port;
}

/* A person may give a pipe, as in --from <(ssh host ibnetdiscover). */
static int read_topology(const char *path, struct ibs_graph **graph,
			 struct ibs_error *err)
{
	if (!strcmp(path, "-"))
		return ibs_topology_read("standard input", STDIN_FILENO, graph,
					 err);

	FILE *file = fopen(path, "re");

	if (!file)
		return ibs_fail_errno(err, errno, "cannot open %s", path);

	int rc = ibs_topology_read(path, fileno(file), graph, err);

	fclose(file);
	return rc;
}

/* Reads the topology at @path, or standard input for "-". */
static int load(struct ibs_view *view, const struct ibs_call *call,
		const char *path, struct ibs_error *err)
{
	const char *names = call->options.node_name_map;

	if (call->options.expected_topology)
		return ibs_fail(err, EINVAL,
				"--expected-topology is for the live fabric; "
				"compare two files with ibsweep diff");

	int rc = read_topology(path, &view->saved.graph, err);

	if (!rc && names)
		rc = ibs_name_map_load(names, &view->files.names, err);
	if (rc)
		return rc;
	furnish(&view->saved, &call->options.roots);
	ibs_fabric_files_name(&view->files, &view->saved);
	view->fabric = &view->saved;
	mark_findings(view);
	return 0;
}

static void wipe_progress(struct ibs_view *view)
{
	if (view->progress_shown)
		fprintf(stderr, "\r%60s\r", "");
	view->progress_shown = false;
}

/* Errors are returned as well as logged, and the commands report those. */
static void log_line(void *context, enum ibs_log_level level, const char *line)
{
	struct ibs_view *view = context;

	if (view->debug || (level == IBS_LOG_WARNING && !view->quiet)) {
		wipe_progress(view);
		ibs_complain("%s", line);
	}
}

static bool tick(void *context)
{
	struct ibs_view *view = context;
	int64_t now_ns = ibs_now_ns();

	if (view->discovery_ns && now_ns >= view->progress_ns) {
		bool live = isatty(STDERR_FILENO);

		fprintf(stderr, "%sibsweep: discovering the fabric, %.0f s%s",
			live ? "\r" : "",
			ibs_seconds(now_ns - view->discovery_ns),
			live ? "" : "\n");
		view->progress_shown = live;
		view->progress_ns =
			now_ns + ibs_ns(live ? PROGRESS_S : LOGGED_PROGRESS_S);
	}
	return ibs_interrupted();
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
	view->discovery_ns = ibs_now_ns();
	view->progress_ns = view->discovery_ns + ibs_ns(PROGRESS_S);
	rc = ibs_prepare(view->ibs, -1, err);
	view->discovery_ns = 0;
	wipe_progress(view);
	return rc;
}

int ibs_view_sweep(struct ibs_view *view, struct ibs_error *err)
{
	int rc = ibs_sweep(view->ibs, err);

	view->report = rc == -ECANCELED ? NULL : ibs_report(view->ibs);
	view->fabric = view->report ? view->report->fabric : NULL;
	mark_findings(view);
	return rc;
}

int ibs_view_watch(struct ibs_view *view, int count, double interval_s,
		   struct ibs_error *err)
{
	int rc = ibs_view_sweep(view, err);

	while (--count && view->report) {
		int64_t due_ns = view->report->started_ns + ibs_ns(interval_s);
		int64_t left_ns;

		while ((left_ns = due_ns - ibs_now_ns()) > 0 &&
		       !ibs_interrupted())
			usleep(IBS_MIN(left_ns / 1000,
				       IBS_STOP_POLL_MS * 1000L));
		if (ibs_interrupted())
			break;
		rc = ibs_view_sweep(view, err);
	}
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
	ibs_graph_destroy(view->saved.graph);
	ibs_shape_release(&view->saved.shape);
	ibs_index_release(&view->saved.shape_nodes);
	ibs_fabric_files_release(&view->files);
	free(view->saved.nodes);
	free(view->saved.ports);
	free(view->port_marks);
	free(view->node_marks);
	*view = (struct ibs_view){ 0 };
}

unsigned ibs_view_state(const struct ibs_view *view, uint32_t port)
{
	const struct ibs_fabric *fabric = view->fabric;

	if (!fabric->ports[port])
		return fabric->graph->ports[port].link.state;

	unsigned state = ibs_fabric_link_state(fabric, port);

	return fabric->ports[port]->track.stale && state != IBS_STATE_DOWN ?
		       0 :
		       state;
}

struct ibs_mode ibs_view_mode(const struct ibs_view *view, uint32_t port)
{
	const struct ibs_end *end = ibs_fabric_end(view->fabric, port);

	if (ibs_view_state(view, port) <= IBS_STATE_DOWN)
		return (struct ibs_mode){ 0 };
	return end ? end->link.mode :
		     view->fabric->graph->ports[port].link.mode;
}

double ibs_view_xmit_bps(const struct ibs_view *view, uint32_t port)
{
	if (!view->report || ibs_view_state(view, port) <= IBS_STATE_DOWN)
		return NAN;
	return ibs_port_xmit_bps(view->fabric, port);
}

double ibs_view_load_of(const struct ibs_view *view, uint32_t port)
{
	const struct ibs_end *end = ibs_fabric_end(view->fabric, port);

	if (!end || ibs_view_state(view, port) <= IBS_STATE_DOWN)
		return NAN;

	double load = end->meter.derived[IBS_XMIT_UTILIZATION];

	end = ibs_fabric_end(view->fabric,
			     view->fabric->graph->ports[port].peer);
	return isnan(load) && end ? end->meter.derived[IBS_RCV_UTILIZATION] :
				    load;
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
			used += snprintf(to + used, IBS_SUBJECT_SIZE - used,
					 " port %u", ends[i]->port);
	}
	return to;
}
