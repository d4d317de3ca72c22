#include "collect/job_stage.h"

#include <stdlib.h>

#include "analysis/jobs/job_load.h"

/* A cloud never runs out of new names. */
#define MAX_TOLD 100000

static void tell_unmapped(struct ibs_job_stage *self)
{
	const struct ibs_placement *placement = &self->placement;
	struct ibs_roll news = { "" };
	struct ibs_error line;

	for (uint32_t i = 0; i < placement->jobs.hosts_unmapped; i++) {
		const char *name = ibs_job_list_host(&self->watch.schedule.jobs,
						     placement->unmapped[i]);
		uint64_t key = ibs_text_hash(name);

		if (self->told.count < MAX_TOLD &&
		    ibs_index_get(&self->told, key) == IBS_NONE &&
		    !ibs_index_put(&self->told, key, 0))
			ibs_roll_add(&news, name);
	}
	if (!news.count)
		return;
	ibs_unmapped_describe(&news, &line);
	ibs_log(self->watch.context->hooks, IBS_LOG_WARNING,
		"of the hosts that run jobs, %s", line.text);
}

/* Whose they are is unknown, so no job can count them as unmapped. */
static void tell_nameless(struct ibs_job_stage *self)
{
	uint32_t count = self->placement.site.hosts.nameless;

	if (!count || self->nameless_told)
		return;
	self->nameless_told = true;
	ibs_log(self->watch.context->hooks, IBS_LOG_WARNING,
		"jobs and their rates leave out %u card%s for lack of a host's "
		"name: run rdma-ndd there, or give a node name map",
		count, ibs_plural(count));
}

int ibs_job_stage_open(struct ibs_job_stage *self,
		       const struct ibs_context *context, struct ibs_error *err)
{
	const struct ibs_options *options = context->options;
	int rc = ibs_schedule_watch_open(&self->watch, context, err);

	if (!rc && self->watch.context && !options->routes &&
	    options->paths == IBS_PATHS_STATIC)
		ibs_log(context->hooks, IBS_LOG_WARNING,
			"static paths need the forwarding tables, so jobs take "
			"any shortest path: add %s",
			options->in_collectd ? "Routes true" : "--routes");
	return rc;
}

int ibs_job_stage_place(struct ibs_job_stage *self, struct ibs_facts *facts)
{
	ibs_schedule_watch_poll(&self->watch);
	if (!self->watch.schedule.known || !facts->fabric)
		return 0;

	int rc = ibs_placement_update(&self->placement, &self->watch.schedule,
				      facts->fabric, facts->options);

	if (rc < 0)
		return rc;
	/* The command asks about certain hosts, or shows no job at all. */
	if (rc && !facts->options->in_command) {
		tell_unmapped(self);
		tell_nameless(self);
	}
	ibs_jobs_measure(&self->placement);
	facts->placement = &self->placement;
	return 0;
}

int ibs_job_stage_publish(struct ibs_job_stage *self,
			  const struct ibs_facts *facts,
			  struct ibs_report *report)
{
	if (!self->watch.context)
		return 0;

	int rc = ibs_mention_jobs(&self->mentions,
				  facts->placement ? &self->placement : NULL,
				  &report->findings);

	report->schedule = &self->watch.schedule;
	if (facts->placement && !rc)
		report->jobs = &self->placement.jobs;
	return rc;
}

void ibs_job_stage_release(struct ibs_job_stage *self)
{
	ibs_schedule_watch_close(&self->watch);
	ibs_placement_release(&self->placement);
	ibs_index_release(&self->told);
	free(self->mentions.text);
}
