#include "collect/schedule_watch.h"

#include <stdlib.h>

#include "collect/watched_files.h"
#include "source/files/text_file.h"
#include "source/jobs/slurm.h"

/* Jobs outlive a controller that restarts, so their list does too. */
#define KEPT_MINUTES 5
/* Nodes seldom get another host, and sinfo lists them all. */
#define PERIODS_PER_SINFO 20
#define WAIT_STEP_MS 2

static void name_bad_lines(struct ibs_schedule_watch *watch,
			   const struct ibs_bad_lines *bad)
{
	const struct ibs_hooks *hooks = watch->context->hooks;

	if (bad->print == watch->bad_print)
		return;
	watch->bad_print = bad->print;
	for (unsigned i = 0; i < IBS_MIN(bad->count, IBS_MAX_BAD_LINES_NAMED);
	     i++)
		ibs_log(hooks, IBS_LOG_WARNING, "%s; this job is left out",
			bad->named[i].text);
	if (bad->count > IBS_MAX_BAD_LINES_NAMED)
		ibs_log(hooks, IBS_LOG_WARNING,
			"%u lines of jobs are left out in all", bad->count);
}

static void replace(struct ibs_schedule *schedule, struct ibs_job_list *old,
		    const struct ibs_job_list *list)
{
	ibs_job_list_release(old);
	*old = *list;
	schedule->version++;
}

static void take_jobs(struct ibs_schedule_watch *watch,
		      const struct ibs_job_list *list,
		      const struct ibs_bad_lines *bad)
{
	name_bad_lines(watch, bad);
	replace(&watch->schedule, &watch->schedule.jobs, list);
	watch->has_list = true;
	*watch->schedule.trouble.text = '\0';
}

/* `squeue > FILE` empties the file first: a @growing one gives -EAGAIN. */
static int load_file(struct ibs_schedule_watch *watch, bool growing,
		     struct ibs_error *err)
{
	const char *path = watch->context->options->jobs_file;
	struct ibs_job_list list = { 0 };
	struct ibs_bad_lines bad;
	struct ibs_file file;
	int rc = ibs_file_load(path, &file, err);

	if (!rc && growing && (!file.size || file.bytes[file.size - 1] != '\n'))
		rc = -EAGAIN;
	if (!rc)
		rc = ibs_job_text_parse(IBS_JOBS_FILE, path, file.bytes,
					file.size, &list, &bad, err);
	free(file.bytes);
	if (rc)
		return rc;
	take_jobs(watch, &list, &bad);
	watch->schedule.listed_ns = watch->stamp.st_mtim.tv_sec * IBS_NS_PER_S +
				    watch->stamp.st_mtim.tv_nsec -
				    ibs_epoch_ns(watch->context);
	return 0;
}

static void poll_file(struct ibs_schedule_watch *watch)
{
	const struct ibs_context *context = watch->context;
	bool changed = ibs_file_has_changed(context->options->jobs_file,
					    &watch->stamp);

	if (!changed && !watch->retry)
		return;

	int rc = load_file(watch,
			   changed && !watch->waited &&
				   ibs_file_is_fresh(&watch->stamp, context),
			   &watch->schedule.trouble);

	watch->retry = rc && rc != -EINVAL && rc != -EFBIG;
	watch->waited = rc == -EAGAIN;
}

/* Returns whether @list has been filled. */
static bool run_query(struct ibs_slurm_query *query, enum ibs_job_text form,
		      struct ibs_job_list *list, struct ibs_bad_lines *bad)
{
	const struct ibs_context *context = query->child.context;
	int64_t now_ns = ibs_time_ns(context);
	struct ibs_error why = { "" };
	int rc;

	if (query->child.active) {
		rc = ibs_slurm_collect(&query->child, form, list, bad, &why);
		if (query->child.active)
			return false;
	} else {
		if (now_ns < query->due_ns)
			return false;
		query->due_ns =
			now_ns + ibs_ns(context->options->slurm_period_s);
		rc = ibs_slurm_start(&query->child, form, &why);
		if (!rc)
			return false;
	}
	query->tried = true;
	query->failure = why;
	return !rc;
}

static void poll_slurm(struct ibs_schedule_watch *watch)
{
	struct ibs_schedule *schedule = &watch->schedule;
	struct ibs_job_list jobs = { 0 }, aliases = { 0 };
	struct ibs_bad_lines bad;

	if (run_query(&watch->squeue, IBS_SQUEUE_OUTPUT, &jobs, &bad)) {
		take_jobs(watch, &jobs, &bad);
		schedule->listed_ns = watch->squeue.child.started_ns;
	}
	schedule->trouble = watch->squeue.failure;
	if (run_query(&watch->sinfo, IBS_SINFO_OUTPUT, &aliases, &bad)) {
		replace(schedule, &schedule->aliases, &aliases);
		watch->sinfo.due_ns +=
			(PERIODS_PER_SINFO - 1) *
			ibs_ns(watch->context->options->slurm_period_s);
	}
}

static bool is_first_answer_due(const struct ibs_schedule_watch *watch)
{
	return watch->context->options->slurm &&
	       (!watch->squeue.tried || !watch->sinfo.tried);
}

/* One message for the whole outage, however its causes take turns. */
static void tell_trouble(struct ibs_schedule_watch *watch, int64_t now_ns)
{
	const struct ibs_context *context = watch->context;
	const char *trouble = watch->schedule.trouble.text;

	if (!*trouble && watch->failing_ns)
		ibs_log(context->hooks, IBS_LOG_INFO,
			"the jobs can be listed again");
	if (*trouble && !watch->failing_ns && watch->has_list)
		ibs_log(context->hooks, IBS_LOG_WARNING,
			"%s; the last list of jobs stays for %d minutes",
			trouble, KEPT_MINUTES);
	else if (*trouble && !watch->failing_ns)
		ibs_log(context->hooks, IBS_LOG_WARNING,
			"%s; the jobs are unknown meanwhile", trouble);
	if (!*trouble)
		watch->failing_ns = 0;
	else if (!watch->failing_ns)
		watch->failing_ns = now_ns;
}

/* That is news only if squeue works. */
static void tell_sinfo_trouble(struct ibs_schedule_watch *watch)
{
	const struct ibs_slurm_query *sinfo = &watch->sinfo;

	if (!*sinfo->failure.text) {
		watch->sinfo_told = false;
	} else if (!watch->sinfo_told && !watch->failing_ns &&
		   !sinfo->child.active && !watch->squeue.child.active) {
		watch->sinfo_told = true;
		ibs_log(watch->context->hooks, IBS_LOG_WARNING,
			"%s; a node whose host has another name may stay "
			"unmapped",
			sinfo->failure.text);
	}
}

void ibs_schedule_watch_poll(struct ibs_schedule_watch *watch)
{
	const struct ibs_context *context = watch->context;

	if (!context)
		return;
	if (context->options->slurm)
		poll_slurm(watch);
	else
		poll_file(watch);

	int64_t now_ns = ibs_time_ns(context);

	tell_trouble(watch, now_ns);
	tell_sinfo_trouble(watch);
	watch->schedule.known =
		watch->has_list && !is_first_answer_due(watch) &&
		(!watch->failing_ns ||
		 now_ns - watch->failing_ns < IBS_NS_PER_S * 60 * KEPT_MINUTES);
}

void ibs_schedule_watch_ask(struct ibs_schedule_watch *watch)
{
	if (watch->context && watch->context->options->slurm)
		ibs_schedule_watch_poll(watch);
}

int ibs_schedule_watch_await(struct ibs_schedule_watch *watch)
{
	while (watch->context && is_first_answer_due(watch)) {
		if (ibs_should_stop(watch->context->hooks))
			return -ECANCELED;
		ibs_sleep_ms(watch->context, WAIT_STEP_MS);
		ibs_schedule_watch_poll(watch);
	}
	return 0;
}

int ibs_schedule_watch_open(struct ibs_schedule_watch *watch,
			    const struct ibs_context *context,
			    struct ibs_error *err)
{
	const struct ibs_options *options = context->options;

	if (options->slurm && options->jobs_file)
		return ibs_fail(
			err, EINVAL, "jobs come from one place: remove %s",
			options->in_collectd ? "Slurm or JobsFile" :
					       "--slurm or --jobs-file");
	if ((!options->slurm && !options->jobs_file) ||
	    !ibs_has_source(options, false))
		return 0;
	watch->context = context;
	watch->squeue.child = (struct ibs_child){ context, "squeue command" };
	watch->sinfo.child = (struct ibs_child){ context, "sinfo command" };
	if (options->slurm)
		return 0;
	ibs_file_has_changed(options->jobs_file, &watch->stamp);

	int rc = load_file(watch, false, err);

	if (rc == -ENOENT && err)
		ibs_error_set(err, "%s; an empty file will do", err->text);
	return rc;
}

void ibs_schedule_watch_close(struct ibs_schedule_watch *watch)
{
	if (!watch->context)
		return;
	ibs_child_abort(&watch->squeue.child);
	ibs_child_abort(&watch->sinfo.child);
	ibs_job_list_release(&watch->schedule.jobs);
	ibs_job_list_release(&watch->schedule.aliases);
}
