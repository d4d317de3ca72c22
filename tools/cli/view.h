/* What a command looks at: the latest sweep, or a saved topology. */
#ifndef IBS_VIEW_H
#define IBS_VIEW_H

#include <limits.h>

#include "command.h"
#include "progress.h"

/* The active findings at a port or a node. */
struct ibs_marks {
	/* A bit for each kind, muted or not. */
	uint8_t kinds[(IBS_KIND_COUNT + CHAR_BIT - 1) / CHAR_BIT];
	enum ibs_severity worst; /* of those not muted; IBS_INFO for none */
};

static inline bool ibs_marks_have(const struct ibs_marks *marks,
				  enum ibs_kind kind)
{
	return marks->kinds[kind / CHAR_BIT] & 1U << kind % CHAR_BIT;
}

/* Zero-initialise. */
struct ibs_view {
	/* NULL with --source host. From a file, it has no ends and no targets.
	 */
	const struct ibs_fabric *fabric;
	const struct ibs_report *report; /* NULL for a file */
	struct ibs_marks *port_marks, *node_marks;

	struct ibs *ibs;
	struct ibs_saved *saved;
	bool debug, quiet;
	bool compares; /* a sheet is judged only once it is aligned */
	struct ibs_progress progress;
	int sweeps; /* so far */
	/* Of the first sweep; goes to standard error unless it is kept. */
	struct ibs_error state_note;
	bool keeps_note;
	bool awaits_health; /* a watch lasts until --health has read it all */
	bool awaits_routes; /* and until --routes has a verdict */
	/* If not NULL, may prolong a watch by one sweep at a time. */
	bool (*wants_more)(const struct ibs_report *report, int sweeps);
	/* If not NULL, sees the report of every sweep. */
	void (*swept)(void *context, const struct ibs_report *report);
	/* If not NULL, is called every 50 ms of a sweep; true abandons it. */
	bool (*meanwhile)(void *context);
	void *context;
};

/* Opens the core and waits for the discovery, with progress. Holds Ctrl-C. */
int ibs_view_connect(struct ibs_view *view, const struct ibs_call *call,
		     struct ibs_error *err);

/* Sweeps once. As with ibs_sweep(), there may be a report after an error. */
int ibs_view_sweep(struct ibs_view *view, struct ibs_error *err);

/* Waits until @interval_s after the last sweep began. False after Ctrl-C. */
bool ibs_view_pause(const struct ibs_view *view, double interval_s);

/* Sweeps @count times, @interval_s apart, and then obeys Ctrl-C. */
int ibs_view_watch(struct ibs_view *view, int count, double interval_s,
		   struct ibs_error *err);

/*
 * Loads @path or, if that is NULL, connects and watches. Returns whether there
 * is a fabric to show. Prints any error.
 */
bool ibs_view_open(struct ibs_view *view, const struct ibs_call *call,
		   const char *path, int sweeps, double interval_s);

void ibs_view_close(struct ibs_view *view);

static inline struct ibs_link_summary ibs_view_link(const struct ibs_view *view,
						    uint32_t port)
{
	return ibs_link_summarize(view->fabric, port);
}

static inline const char *ibs_view_name_at(const struct ibs_view *view,
					   uint32_t port)
{
	return view->fabric->nodes[view->fabric->graph->ports[port].node].name;
}

/* Its number, and its label where that differs: "24 (1/12/2)". */
static inline struct ibs_port_text ibs_view_port_at(const struct ibs_view *view,
						    uint32_t port)
{
	return ibs_graph_port_text(view->fabric->graph, port);
}

/* Whether @port is cabled and is the end that represents its link. */
static inline bool ibs_view_leads(const struct ibs_view *view, uint32_t port)
{
	return view->fabric->graph->ports[port].peer != IBS_NONE &&
	       ibs_graph_leads(view->fabric->graph, port);
}

/* Whether @finding is active and not muted. */
static inline bool ibs_finding_shown(const struct ibs_finding *finding)
{
	return finding->active && !finding->muted &&
	       ibs_kind_has_state(finding->kind);
}

#define IBS_SUBJECT_SIZE (2 * IBS_NAME_SIZE + 96)

/* "leaf01 port 5 <-> spine01 port 1", or as much of it as there is. */
char *ibs_subject_text(char to[IBS_SUBJECT_SIZE],
		       const struct ibs_subject *subject);

#endif
