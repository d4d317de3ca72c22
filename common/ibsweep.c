#include "ibsweep.h"

#include <stdlib.h>

#include "analysis/rules/judge.h"
#include "analysis/track/track.h"
#include "collect/fabric.h"
#include "collect/host.h"
#include "collect/system_backend.h"
#include "output/emit.h"

struct ibs {
	struct ibs_hooks hooks;
	struct ibs_context context;
	struct ibs_host_collector *host;
	struct ibs_fabric_collector *fabric;
	struct ibs_judge judge;
	struct ibs_latch memory_trouble;
	struct ibs_report report;
};

/* The source is easily forgotten, as the programs' defaults differ. */
static void tell_idle_options(const struct ibs_options *o,
			      const struct ibs_hooks *hooks)
{
	const struct {
		const char *name;
		bool given, of_fabric;
	} uses[] = {
		{ "device", o->device != NULL, true },
		{ "node-name-map", o->node_name_map != NULL, true },
		{ "expected-topology", o->expected_topology != NULL, true },
		{ "root", o->roots.count > 0, true },
		{ "mkey-file", o->mkey_file != NULL, true },
		{ "clear-counters", o->clear_counters, true },
		{ "include", o->include.count > 0, false },
		{ "exclude", o->exclude.count > 0, false },
		{ "expect-up", o->expect_up.count > 0, false },
		{ "stock-names", o->stock_names, false },
	};
	bool on_host = o->source == IBS_SOURCE_HOST;

	if (o->source == IBS_SOURCE_ALL)
		return;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(uses); i++)
		if (uses[i].given && uses[i].of_fabric == on_host)
			ibs_log(hooks, IBS_LOG_WARNING,
				"%s%s has no effect unless the source is %s or "
				"all",
				o->in_collectd ? "" : "--",
				o->in_collectd ?
					ibs_option_find(uses[i].name)->key :
					uses[i].name,
				on_host ? "fabric" : "host");
}

int ibs_open(struct ibs **ibs, const struct ibs_options *options,
	     const struct ibs_hooks *hooks, const struct ibs_backend *backend,
	     struct ibs_error *err)
{
	struct ibs *self = calloc(1, sizeof(*self));
	int rc = 0;

	*ibs = NULL;
	if (!self)
		return ibs_fail_memory(err);
	if (hooks)
		self->hooks = *hooks;
	self->context =
		(struct ibs_context){ options, &self->hooks,
				      backend ? backend : &ibs_system_backend };
	self->report.options = options;
	rc = ibs_judge_init(&self->judge, options, err);
	tell_idle_options(options, &self->hooks);
	if (!rc && options->source != IBS_SOURCE_FABRIC)
		rc = ibs_host_collector_open(&self->host, &self->context, err);
	if (!rc && options->source != IBS_SOURCE_HOST)
		rc = ibs_fabric_collector_open(&self->fabric, &self->context,
					       err);
	if (rc)
		ibs_close(self);
	else
		*ibs = self;
	return rc;
}

int ibs_prepare(struct ibs *ibs, int timeout_ms, struct ibs_error *err)
{
	/* A new graph would replace the one that the last report borrows. */
	if (!ibs->fabric || ibs->report.fabric)
		return 0;
	return ibs_fabric_collector_prepare(ibs->fabric, timeout_ms, err);
}

int ibs_sweep(struct ibs *ibs, struct ibs_error *err)
{
	struct ibs_report *report = &ibs->report;
	struct ibs_fabric *fabric = NULL;
	int host_rc = 0, fabric_rc = 0;

	*report =
		(struct ibs_report){ .options = report->options,
				     .started_ns = ibs_time_ns(&ibs->context) };
	if (ibs->host)
		host_rc = ibs_host_collector_sweep(ibs->host, report, err);
	if (ibs->fabric && host_rc != -ECANCELED)
		fabric_rc = ibs_fabric_collector_sweep(ibs->fabric, &fabric,
						       &report->effort, err);
	if (host_rc == -ECANCELED || fabric_rc == -ECANCELED)
		return -ECANCELED;

	struct ibs_facts facts = { report->options, ibs_time_ns(&ibs->context),
				   report->effort, fabric, report->host };
	const char *reason = NULL;
	int rc = 0;

	if (fabric)
		rc |= ibs_track_fabric(fabric, facts.options, facts.now_ns,
				       &reason);
	if (reason)
		fabric->wants_discovery = true;
	if (report->host)
		rc |= ibs_track_host((struct ibs_host *)report->host,
				     facts.options, facts.now_ns);
	if (ibs_judge_sweep(&ibs->judge, &facts, report) || rc)
		ibs_log_once(&ibs->hooks, &ibs->memory_trouble, IBS_LOG_ERROR,
			     "out of memory: some findings are missing");
	else
		ibs_latch_reset(&ibs->memory_trouble);
	report->finished_ns = ibs_time_ns(&ibs->context);
	report->epoch_offset_ns = ibs_epoch_ns(&ibs->context);
	return fabric_rc ? fabric_rc : host_rc;
}

int ibs_walk(const struct ibs *ibs, ibs_visitor *visit, void *context)
{
	return ibs_report_walk(&ibs->report, visit, context);
}

const struct ibs_report *ibs_report(const struct ibs *ibs)
{
	return &ibs->report;
}

void ibs_close(struct ibs *ibs)
{
	if (!ibs)
		return;
	ibs_fabric_collector_close(ibs->fabric);
	ibs_host_collector_close(ibs->host);
	ibs_judge_release(&ibs->judge);
	free(ibs);
}
