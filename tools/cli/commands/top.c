/* ibsweep top: the findings and the ports that matter, sweep after sweep. */
#include <stdio.h>
#include <string.h>

#include "../console.h"
#include "../format/screen.h"
#include "../top/page.h"

struct top_options {
	bool json;
	double interval_s;
	int count; /* 0: until it is stopped */
	int limit;
	int sort; /* enum ibs_order */
	char *node;
};

static int check_node(const char *text, struct ibs_error *err)
{
	if (strlen(text) < IBS_FILTER_SIZE)
		return 0;
	return ibs_fail(err, EINVAL,
			"it is longer than %d bytes: use ranges or a pattern",
			IBS_FILTER_SIZE - 1);
}

static const struct ibs_option own_options[] = {
	{ IBS_JSON_OPTION(struct top_options) },
	{ IBS_PACE_OPTION(struct top_options) },
	{ IBS_OWN_OPTION("count", INTEGER, struct top_options, count), "N",
	  NULL, "Exit after this many refreshes.", 1, 1e9 },
	{ IBS_LIMIT_OPTION(struct top_options) },
	{ IBS_OWN_OPTION("sort", CHOICE, struct top_options, sort),
	  "overview|load|in|stall|errors|name", "overview",
	  "List all ports in this order. The overview has a table each by "
	  "load, stall and errors." },
	{ IBS_OWN_OPTION("node", TEXT, struct top_options, node), "PATTERN",
	  NULL,
	  "Only the links and findings of these nodes: a GUID, a name or a "
	  "part of one, a shell pattern or a host list.",
	  .check = check_node },
	{ NULL },
};

struct top {
	const struct top_options *own;
	struct ibs_view view;
	struct ibs_controls controls;
	/* The same one, unless a pause keeps an earlier one on the screen. */
	struct ibs_snapshot *latest, *shown;
	bool stale; /* the screen is */
	bool quit;
	int spoilt; /* sweeps to come whose rates cannot be trusted */
};

static void follow_latest(struct top *top)
{
	if (top->controls.paused || top->shown == top->latest)
		return;
	ibs_snapshot_destroy(top->shown);
	top->shown = top->latest;
	top->stale = true;
}

static void take_snapshot(struct top *top, double span_s, const char *trouble)
{
	if (top->latest != top->shown)
		ibs_snapshot_destroy(top->latest);
	top->latest = ibs_snapshot_create(&top->view, span_s, trouble);
	follow_latest(top);
}

static void show(struct top *top)
{
	if (top->own->json)
		ibs_page_print_json(top->shown, &top->controls,
				    top->view.report);
	else
		ibs_page_print(top->shown, &top->controls,
			       top->own->interval_s);
	fflush(stdout);
	top->stale = false;
}

/* Obeys @event and all that has come with it. It never waits for the screen. */
static void answer(struct top *top, int event)
{
	for (; event != IBS_SCREEN_DUE; event = ibs_screen_glance()) {
		top->stale = true;
		top->quit |= event == IBS_SCREEN_QUIT ||
			     (event != IBS_SCREEN_REDRAW &&
			      !ibs_controls_press(&top->controls, event));
		if (top->quit)
			return;
		follow_latest(top);
	}
	if (top->stale && ibs_screen_is_ready())
		show(top);
}

static bool during_sweep(void *context)
{
	struct top *top = context;

	answer(top, ibs_screen_glance());
	/* Requests in flight may take a while to drain. */
	if (top->quit)
		ibs_screen_leave();
	return top->quit;
}

/* Returns whether it has given something to show. */
static bool sweep(struct top *top, int *rc, struct ibs_error *err)
{
	int64_t before_ns = top->view.report->started_ns;

	ibs_screen_was_stopped();
	*rc = ibs_view_sweep(&top->view, err);
	/* SIGSTOP cannot be put off: it makes readings late, for two rates. */
	if (ibs_screen_was_stopped())
		top->spoilt = 2;
	if (top->spoilt) {
		top->spoilt--;
		return false;
	}
	if (top->view.report)
		take_snapshot(
			top,
			ibs_seconds(top->view.report->started_ns - before_ns),
			*rc ? err->text : NULL);
	return top->view.report;
}

/*
 * Returns the last sweep's result. Sweeps keep their pace whatever is typed,
 * also in a pause, so that rates and findings are right when it ends.
 */
static int watch(struct top *top, struct ibs_error *err)
{
	int64_t interval_ns = ibs_ns(top->own->interval_s);
	uint64_t count = (uint64_t)top->own->count, shown = 0;
	int rc = 0;

	answer(top, IBS_SCREEN_DUE);
	while ((!count || shown < count) && top->view.report && !top->quit &&
	       !ferror(stdout)) {
		int event = ibs_screen_wait(top->view.report->started_ns +
					    interval_ns);

		if (event == IBS_SCREEN_DUE && sweep(top, &rc, err)) {
			shown++;
			if (!ibs_screen_entered())
				show(top);
		}
		answer(top, event);
	}
	return top->quit ? 0 : rc;
}

/* The first sweep has no rates, so only a screen shows it. */
static int begin(struct top *top, const struct ibs_call *call,
		 struct ibs_error *err)
{
	const struct top_options *own = top->own;
	struct ibs_controls *controls = &top->controls;
	int rc = ibs_view_connect(&top->view, call, err);

	if (rc)
		return rc;
	ibs_screen_hold_stops();
	rc = ibs_view_sweep(&top->view, err);
	if (rc)
		return rc;
	top->spoilt = ibs_screen_was_stopped();
	take_snapshot(top, 0, NULL);
	controls->order = own->sort;
	controls->limit = (uint32_t)own->limit;
	snprintf(controls->filter, sizeof(controls->filter), "%s",
		 own->node ? own->node : "");
	if (!ibs_snapshot_filter(top->shown, controls->filter))
		return ibs_fail_no_node(controls->filter, err);
	/* With --count, the output should stay on the screen. */
	if (!own->json && !own->count)
		ibs_screen_enter();
	if (!ibs_screen_entered())
		return 0;
	if (!ibs_settings_have(&call->own_settings, "limit"))
		controls->limit = UINT32_MAX;
	top->view.quiet = true;
	top->view.meanwhile = during_sweep;
	top->view.context = top;
	return 0;
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	struct top top = { values };
	struct ibs_error err;

	/* A view is written at once, so that it does not flicker. */
	static char buffer[1 << 16];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));

	int rc = begin(&top, call, &err);

	if (!rc)
		rc = watch(&top, &err);
	top.view.meanwhile = NULL;
	ibs_screen_leave();
	if (top.latest != top.shown)
		ibs_snapshot_destroy(top.latest);
	ibs_snapshot_destroy(top.shown);
	ibs_view_close(&top.view);
	return rc && !ibs_interrupted() ? ibs_complain("%s", err.text) :
					  IBS_STATUS_OK;
}

const struct ibs_command ibs_top_command = {
	.name = "top",
	.summary = "Watch the findings, and the busy, stalled and erring ports",
	.on_host = true,
	.own = own_options,
	.own_size = sizeof(struct top_options),
	.run = run,
};
