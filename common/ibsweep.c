#include "ibsweep.h"

#include <stdlib.h>

#include "analysis/rules/judge.h"
#include "analysis/track/digests.h"
#include "collect/job_stage.h"
#include "collect/keeper.h"
#include "collect/mute_watch.h"
#include "collect/system_backend.h"
#include "output/table.h"

/* For a state file's lock at start-up, and for the last save. */
#define LOCK_WAIT_NS (2 * IBS_NS_PER_S)
#define SAVE_WAIT_NS (800 * IBS_NS_PER_MS)

struct ibs {
	struct ibs_hooks hooks;
	struct ibs_context context;
	struct ibs_readers readers;
	void *inputs[IBS_MAX_INPUTS]; /* as in ibs_inputs; NULL: not enabled */
	struct ibs_judge judge;
	struct ibs_mute_watch mute_watch;
	struct ibs_job_stage jobs;
	struct ibs_digests digests;
	struct ibs_keeper keepers[IBS_MAX_INPUTS]; /* likewise */
	bool restored;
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
		{ "vs-key-file", o->vs_key_file != NULL, true },
		{ "health", o->health, true },
		{ "routes", o->routes, true },
		{ "clear-counters", o->clear_counters, true },
		{ "slurm", o->slurm, true },
		{ "jobs-file", o->jobs_file != NULL, true },
		{ "include", o->include.count > 0, false },
		{ "exclude", o->exclude.count > 0, false },
		{ "expect-up", o->expect_up.count > 0, false },
		{ "expect-ports", o->expect_ports > 0, false },
		{ "expect-rate", o->expect_rate_gbps > 0, false },
		{ "stock-names", o->stock_names, false },
		{ "latency-peers", o->latency_peers != NULL, false },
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

	*ibs = NULL;
	if (!self)
		return ibs_fail_memory(err);
	if (hooks)
		self->hooks = *hooks;
	self->context =
		(struct ibs_context){ options, &self->hooks,
				      backend ? backend : &ibs_system_backend,
				      &self->readers };
	self->report.options = options;
	tell_idle_options(options, &self->hooks);

	int rc = ibs_judge_init(&self->judge, options, err);

	if (!rc)
		rc = ibs_mute_watch_open(&self->mute_watch,
					 &self->judge.store.mutes,
					 &self->context, err);
	if (!rc)
		rc = ibs_job_stage_open(&self->jobs, &self->context, err);
	for (int i = 0; ibs_inputs[i] && !rc; i++)
		if (ibs_inputs[i]->enabled(options))
			rc = ibs_inputs[i]->open(&self->inputs[i],
						 &self->context, err);
	if (rc)
		ibs_close(self);
	else
		*ibs = self;
	return rc;
}

/* Not in ibs_open(), which an agent also calls just to test its settings. */
static void restore_once(struct ibs *ibs)
{
	if (ibs->restored || !ibs->context.options->state_dir)
		return;

	int64_t deadline_ns = ibs_time_ns(&ibs->context) + LOCK_WAIT_NS;

	ibs->restored = true;
	for (int i = 0; ibs_inputs[i]; i++) {
		if (!ibs->inputs[i])
			continue;
		ibs->keepers[i] =
			(struct ibs_keeper){ &ibs->context, ibs_inputs[i],
					     ibs->inputs[i],
					     &ibs->judge.store };
		ibs_keeper_restore(&ibs->keepers[i], deadline_ns);
	}
}

int ibs_prepare(struct ibs *ibs, int timeout_ms, struct ibs_error *err)
{
	int rc = 0;

	restore_once(ibs);

	/* A new graph would replace the one that the last report borrows. */
	if (ibs->report.fabric)
		return 0;
	ibs_schedule_watch_ask(&ibs->jobs.watch);
	for (int i = 0; ibs_inputs[i] && !rc; i++)
		if (ibs->inputs[i] && ibs_inputs[i]->prepare)
			rc = ibs_inputs[i]->prepare(ibs->inputs[i], timeout_ms,
						    err);
	if (!rc && timeout_ms < 0 && ibs_schedule_watch_await(&ibs->jobs.watch))
		return ibs_fail(err, ECANCELED, "stopped");
	return rc;
}

/*
 * Each input gets an equal part of the time that is left. One that overruns or
 * fails costs the others little: they keep half their part of the whole.
 */
static int read_inputs(struct ibs *ibs, struct ibs_facts *facts,
		       struct ibs_error *err)
{
	int64_t whole_ns = ibs_ns(facts->options->sweep_timeout_s);
	int64_t deadline_ns = ibs->report.started_ns + whole_ns;
	int count = 0, failure = 0;

	for (int i = 0; ibs_inputs[i]; i++)
		count += ibs->inputs[i] != NULL;
	for (int i = 0, left = count; left && failure != -ECANCELED; i++) {
		if (!ibs->inputs[i])
			continue;

		int64_t part_ns =
			(deadline_ns - ibs_time_ns(&ibs->context)) / left--;
		int rc = ibs_inputs[i]->read(
			ibs->inputs[i], IBS_MAX(part_ns, whole_ns / count / 2),
			facts, err);

		failure = rc ? rc : failure;
	}
	return failure;
}

static void track_and_judge(struct ibs *ibs, struct ibs_facts *facts)
{
	bool starved = ibs_job_stage_place(&ibs->jobs, facts);

	for (int i = 0; ibs_inputs[i]; i++)
		if (ibs->inputs[i] &&
		    ibs_inputs[i]->track(ibs->inputs[i], facts->now_ns))
			starved = true;
	if (ibs_judge_sweep(&ibs->judge, facts, &ibs->report))
		starved = true;
	if (ibs_job_stage_publish(&ibs->jobs, facts, &ibs->report) || starved)
		ibs_log_once(&ibs->hooks, &ibs->memory_trouble, IBS_LOG_ERROR,
			     "out of memory: some findings are missing");
	else
		ibs_latch_reset(&ibs->memory_trouble);
}

int ibs_sweep(struct ibs *ibs, struct ibs_error *err)
{
	const struct ibs_context *context = &ibs->context;
	struct ibs_facts facts = { context->options };

	restore_once(ibs);
	ibs->report = (struct ibs_report){ .options = context->options,
					   .started_ns = ibs_time_ns(context) };
	/* Slurm can answer while the ports are read. */
	ibs_schedule_watch_ask(&ibs->jobs.watch);

	int rc = read_inputs(ibs, &facts, err);

	if (rc == -ECANCELED)
		return rc;
	facts.now_ns = ibs_time_ns(context);
	facts.epoch_offset_ns = ibs_epoch_ns(context);
	for (int i = 0; ibs_inputs[i]; i++) {
		ibs_keeper_verify(&ibs->keepers[i]);
		if (!ibs_inputs[i]->local)
			facts.booted_ns = ibs->keepers[i].booted_ns;
	}
	ibs_mute_watch_refresh(&ibs->mute_watch);
	track_and_judge(ibs, &facts);
	ibs_digests_update(&ibs->digests, &ibs->report);
	ibs_mute_watch_tell(&ibs->mute_watch);
	for (int i = 0; ibs_inputs[i]; i++)
		ibs_keeper_note(&ibs->keepers[i], &ibs->report);
	ibs->report.finished_ns = ibs_time_ns(context);
	ibs->report.epoch_offset_ns = facts.epoch_offset_ns;
	return rc;
}

int ibs_walk(const struct ibs *ibs, ibs_visitor *visit, void *context)
{
	return ibs_report_walk(&ibs->report, visit, context);
}

void ibs_delivered(struct ibs *ibs)
{
	for (int i = 0; ibs_inputs[i]; i++)
		ibs_keeper_delivered(&ibs->keepers[i]);
}

const struct ibs_report *ibs_report(const struct ibs *ibs)
{
	return &ibs->report;
}

static bool finish_saving(struct ibs *ibs)
{
	bool over = true;

	for (int i = 0; ibs_inputs[i]; i++)
		over &= ibs_keeper_finish(&ibs->keepers[i]);
	return over;
}

static void save_last(struct ibs *ibs)
{
	int64_t deadline_ns = ibs_time_ns(&ibs->context) + SAVE_WAIT_NS;

	while (!finish_saving(ibs) && ibs_time_ns(&ibs->context) < deadline_ns)
		ibs_sleep_ms(&ibs->context, 1);
	for (int i = 0; ibs_inputs[i]; i++)
		ibs_keeper_release(&ibs->keepers[i]);
}

void ibs_close(struct ibs *ibs)
{
	if (!ibs)
		return;
	if (ibs->restored)
		save_last(ibs);
	for (int i = 0; ibs_inputs[i]; i++)
		if (ibs->inputs[i])
			ibs_inputs[i]->close(ibs->inputs[i]);
	ibs->context.backend->end_jobs(ibs->context.backend->self,
				       &ibs->readers);
	ibs_job_stage_release(&ibs->jobs);
	ibs_judge_release(&ibs->judge);
	free(ibs);
}
