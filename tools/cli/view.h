/* What a command looks at: the latest sweep, or a saved topology. */
#ifndef IBS_VIEW_H
#define IBS_VIEW_H

#include "collect/watched_files.h"
#include "command.h"
#include "model/fabric.h"
#include "model/report.h"

/* The standing findings at a port or a node. */
struct ibs_marks {
	uint32_t kinds;		 /* IBS_BIT() of each, muted or not */
	enum ibs_severity worst; /* of those not muted; IBS_INFO for none */
};

/* Zero-initialise. */
struct ibs_view {
	/* NULL with --source host. A file's has no ends and no agents. */
	const struct ibs_fabric *fabric;
	const struct ibs_report *report; /* NULL for a file */
	struct ibs_marks *port_marks, *node_marks;

	struct ibs *ibs;
	struct ibs_fabric saved;
	struct ibs_fabric_files files; /* hold its names */
	bool debug, quiet, progress_shown;
	int64_t discovery_ns; /* when it began; 0 once it is over */
	int64_t progress_ns;
};

/* Opens the core and waits for the discovery, with progress. Holds Ctrl-C. */
int ibs_view_connect(struct ibs_view *view, const struct ibs_call *call,
		     struct ibs_error *err);

/* Sweeps once. As with ibs_sweep(), an error may leave something to see. */
int ibs_view_sweep(struct ibs_view *view, struct ibs_error *err);

/* Sweeps @count times, @interval_s apart, and lets go of Ctrl-C. */
int ibs_view_watch(struct ibs_view *view, int count, double interval_s,
		   struct ibs_error *err);

/*
 * Loads @path or, if that is NULL, connects and watches. Returns whether there
 * is a fabric to look at, and has said what went wrong.
 */
bool ibs_view_open(struct ibs_view *view, const struct ibs_call *call,
		   const char *path, int sweeps, double interval_s);

void ibs_view_close(struct ibs_view *view);

/* Of the link at the cabled @port; 0 if neither end answers. */
unsigned ibs_view_state(const struct ibs_view *view, uint32_t port);
struct ibs_mode ibs_view_mode(const struct ibs_view *view, uint32_t port);

/* What leaves by @port, as either end saw it; NAN if unknown. */
double ibs_view_xmit_bps(const struct ibs_view *view, uint32_t port);
double ibs_view_load_of(const struct ibs_view *view, uint32_t port);

static inline const char *ibs_view_name_at(const struct ibs_view *view,
					   uint32_t port)
{
	return view->fabric->nodes[view->fabric->graph->ports[port].node].name;
}

/* Whether @port is cabled and is the end that stands for its link. */
static inline bool ibs_view_leads(const struct ibs_view *view, uint32_t port)
{
	return view->fabric->graph->ports[port].peer != IBS_NONE &&
	       ibs_graph_leads(view->fabric->graph, port);
}

/* Whether @finding stands and is to be shown. */
static inline bool ibs_finding_shown(const struct ibs_finding *finding)
{
	return finding->active && !finding->muted &&
	       ibs_kind_has_state(finding->kind);
}

#define IBS_SUBJECT_SIZE (2 * IBS_NAME_SIZE + 48)

/* "leaf01 port 5 <-> spine01 port 1", or as much of it as there is. */
char *ibs_subject_text(char to[IBS_SUBJECT_SIZE],
		       const struct ibs_subject *subject);

#endif
