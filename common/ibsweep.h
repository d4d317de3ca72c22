/*
 * The collection core, as a frontend sees it: set options, open, then sweep
 * and walk at each interval, and close.
 *
 * The core is a guest in its process. It installs no signal handler, never
 * prints or exits, and has no state outside its handle. A handle may be used by
 * one thread at a time.
 *
 * Cards are read on a thread that has all signals blocked and calls no hook. It
 * starts with the first use of the handle, so do any fork() that keeps the
 * handle before then. State is written on another such thread. One that waits
 * for a hung card or disk outlives ibs_close(), so a shared object that holds
 * the core must be linked with -z nodelete.
 */
#ifndef IBSWEEP_H
#define IBSWEEP_H

#include "base/clock.h"
#include "base/digits.h"
#include "base/error.h"
#include "base/hooks.h"
#include "model/backend.h"
#include "model/finding.h"
#include "model/host.h"
#include "model/report.h"
#include "options/argv.h"
#include "options/help.h"
#include "options/parse.h"
#include "output/prometheus/board.h"
#include "output/record.h"

struct ibs;

/*
 * Reads the files that @options name, and fails if one is bad. Touches no
 * device, so it may come before a fork. @options must outlive the handle;
 * @hooks is copied and may be NULL. A NULL @backend is the real system.
 */
int ibs_open(struct ibs **ibs, const struct ibs_options *options,
	     const struct ibs_hooks *hooks, const struct ibs_backend *backend,
	     struct ibs_error *err);

/*
 * Starts the first discovery and waits for it, for @timeout_ms or, if that is
 * negative, until it ends. Returns 0 once there is something to sweep, -EAGAIN
 * while the discovery goes on, -ECANCELED if the stop hook asked, or why the
 * fabric cannot be swept. Optional: a sweep that has no graph yet first waits
 * for one, for up to the sweep time-out, and only then starts its deadline.
 * A negative @timeout_ms also waits for Slurm, within its own time limit.
 */
int ibs_prepare(struct ibs *ibs, int timeout_ms, struct ibs_error *err);

/*
 * Reads every source once. Returns -ECANCELED if the stop hook asked; then
 * there is nothing to walk. Any other error says why a source gave nothing:
 * the rest can be walked, and the next sweep tries again.
 *
 * Both calls log their errors themselves, once for as long as the cause lasts.
 */
int ibs_sweep(struct ibs *ibs, struct ibs_error *err);

/* Visits the records of the latest sweep; ib_collector is always the last. */
int ibs_walk(const struct ibs *ibs, ibs_visitor *visit, void *context);

/*
 * Says that the findings and events of the latest sweep, which come first in
 * the walk, are on their way. Only then may they be saved as reported. This can
 * take a while, but waits for no disk. A visitor may call it.
 */
void ibs_delivered(struct ibs *ibs);

/* The latest sweep, for those who need the graph: see model/report.h. */
const struct ibs_report *ibs_report(const struct ibs *ibs);

/* Saves the state. Takes less than a second. Accepts NULL. */
void ibs_close(struct ibs *ibs);

#endif
