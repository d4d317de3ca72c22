#include "collect/keeper.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/fabric.h"
#include "state/finding_state.h"

/* Leaves a few seconds of the minute for the disk. */
#define LONGEST_UNSAVED_NS (55 * IBS_NS_PER_S)
#define LOCK_POLL_MS 20
/* An agent whose file is older has stopped. */
#define ABANDONED_NS (600 * IBS_NS_PER_S)

/* News is saved at once, as far as this wear of the disk allows. */
static const double bytes_per_s[] = {
	[IBS_NEWS_CHANGES] = 64e3,
	[IBS_NEWS_EVENTS] = 4e6,
};

static int64_t unix_ns(const struct ibs_context *context)
{
	return ibs_time_ns(context) + ibs_epoch_ns(context);
}

static int name_file(const struct ibs_keeper *keeper, bool of_command,
		     struct ibs_state_file *file, struct ibs_error *err)
{
	return ibs_state_file_init(file, keeper->context->options,
				   keeper->input->local, of_command, err);
}

enum use {
	RESTORE,
	VET, /* only to know whether it may be written over */
};

static void apply(struct ibs_keeper *keeper, struct ibs_state_reader *reader)
{
	keeper->input->restore(keeper->self, reader);
	if (reader->rc)
		return;
	ibs_findings_restore(reader, keeper->store, keeper->input->local);
	keeper->gap_ns = reader->now_ns - reader->saved_ns;
	keeper->booted_ns = reader->booted ? reader->now_ns : 0;
}

static int use_text(struct ibs_keeper *keeper, enum use use, char *text,
		    size_t length, struct ibs_error *err)
{
	struct ibs_state_reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		return ibs_fail_memory(err);
	reader->options = keeper->context->options;
	reader->now_ns = ibs_time_ns(keeper->context);
	reader->local = keeper->input->local;
	reader->boot_id = keeper->boot_id;
	/* All or nothing: the findings are checked first, and taken last. */
	if (!ibs_state_open(reader, text, length,
			    ibs_epoch_ns(keeper->context)))
		ibs_findings_restore(reader, NULL, keeper->input->local);
	if (!reader->rc && use == RESTORE)
		apply(keeper, reader);

	int rc = reader->rc;

	*err = reader->why;
	free(reader);
	return rc;
}

/* Tells why @file is of no use, and keeps it from being written over. */
static void disown(struct ibs_keeper *keeper, struct ibs_state_file *file,
		   const char *label, const char *why)
{
	struct ibs_error fate = { "" };

	if (file == &keeper->job->file) {
		ibs_state_file_disown(file, label, unix_ns(keeper->context));
		ibs_error_set(&fate, "; it is kept as %s",
			      strrchr(file->aside, '/') + 1);
		/* Each save tries again, and tells what is in the way. */
		if (ibs_state_file_set_aside(file, NULL))
			ibs_error_set(&fate, "; it stays there for now");
	}
	ibs_log(keeper->context->hooks, IBS_LOG_WARNING,
		"starting without the state in %s, as %s%s", file->path, why,
		fate.text);
}

static void use_file(struct ibs_keeper *keeper, enum use use,
		     struct ibs_state_file *file)
{
	struct ibs_error why;
	size_t length;
	char *text;
	int rc = ibs_state_file_read(file, &text, &length, &why);

	if (!rc && text)
		rc = use_text(keeper, use, text, length, &why);
	if (rc)
		disown(keeper, file,
		       rc == -EPROTO	  ? "newer" :
		       rc == -EMEDIUMTYPE ? "other-source" :
		       rc == -EBADMSG	  ? "damaged" :
					    "unread",
		       why.text);
	if (!rc && text && use == RESTORE) {
		keeper->origin = file == &keeper->job->file ? IBS_OWN_STATE :
							      IBS_AGENTS_STATE;
		ibs_log(keeper->context->hooks, IBS_LOG_DEBUG, "restored %s",
			file->path);
	}
	free(text);
}

/*
 * The command has a file of its own, as an agent would take its findings for
 * announced. But an agent's file that is newer knows more, and is only read.
 * If that agent has stopped, the command goes on from there in its own file, or
 * else each run would find the same news.
 */
static void restore_for_command(struct ibs_keeper *keeper)
{
	struct ibs_state_file *own = &keeper->job->file, agents;
	bool follow = !name_file(keeper, false, &agents, NULL) &&
		      ibs_state_file_time(&agents) > ibs_state_file_time(own);
	bool writes = !follow && ibs_state_file_lock(own, NULL) != -EWOULDBLOCK;

	use_file(keeper, RESTORE, follow ? &agents : own);
	if (follow && keeper->gap_ns > ABANDONED_NS &&
	    !ibs_state_file_lock(own, NULL)) {
		use_file(keeper, VET, own);
		writes = true;
	}
	if (!writes)
		ibs_keeper_release(keeper);
}

/* The instance before this one may still be saving. */
static int await_lock(struct ibs_keeper *keeper, int64_t deadline_ns,
		      struct ibs_error *err)
{
	const struct ibs_context *context = keeper->context;
	int rc;

	while ((rc = ibs_state_file_lock(&keeper->job->file, err)) ==
		       -EWOULDBLOCK &&
	       ibs_time_ns(context) < deadline_ns &&
	       !ibs_should_stop(context->hooks))
		ibs_sleep_ms(context, LOCK_POLL_MS);
	/* Any other trouble may pass, and each save tries again. */
	return rc == -EWOULDBLOCK ? rc : 0;
}

void ibs_keeper_restore(struct ibs_keeper *keeper, int64_t deadline_ns)
{
	const struct ibs_backend *backend = keeper->context->backend;
	bool in_command = keeper->context->options->in_command;
	struct ibs_error why;

	backend->boot_id(backend->self, keeper->boot_id);
	keeper->job = ibs_state_job_create();

	int rc = keeper->job ? name_file(keeper, in_command, &keeper->job->file,
					 &why) :
			       ibs_fail_memory(&why);

	if (!rc && !in_command)
		rc = await_lock(keeper, deadline_ns, &why);
	if (rc) {
		ibs_log(keeper->context->hooks, IBS_LOG_WARNING,
			"this instance keeps no state, as %s%s", why.text,
			rc == -EWOULDBLOCK ?
				": give each its own state folder" :
				"");
		ibs_keeper_release(keeper);
	} else if (in_command) {
		restore_for_command(keeper);
	} else {
		use_file(keeper, RESTORE, &keeper->job->file);
	}
}

void ibs_keeper_verify(struct ibs_keeper *keeper)
{
	if (!keeper->origin || !keeper->input->refuses_state ||
	    !keeper->input->refuses_state(keeper->self))
		return;
	keeper->must_disown = keeper->job && keeper->origin == IBS_OWN_STATE;
	keeper->origin = IBS_NO_STATE;
	ibs_store_drop(keeper->store, keeper->input->local);
	ibs_log(keeper->context->hooks, IBS_LOG_WARNING,
		"starting without the state in %s, as it %s%s",
		keeper->context->options->state_dir,
		keeper->input->local ? "shares no card with this host" :
				       "is of another subnet",
		keeper->must_disown ? "; the next save sets its file aside" :
				      "");
}

void ibs_keeper_note(struct ibs_keeper *keeper, struct ibs_report *report)
{
	bool local = keeper->input && keeper->input->local;

	if (keeper->origin)
		*(local ? &report->host_restored : &report->fabric_restored) =
			true;
	if (!keeper->job)
		return;

	uint32_t link_changes =
		report->fabric && !local ? report->fabric->link_changes : 0;
	enum ibs_news news = IBS_NEWS_TRAFFIC;

	if (report->effort.counters_changed ||
	    link_changes != keeper->link_changes)
		news = IBS_NEWS_CHANGES;
	for (uint32_t i = 0; i < report->findings.count; i++) {
		const struct ibs_finding *finding = &report->findings.items[i];

		if (finding->subject.local == local &&
		    (finding->changed || finding->notify))
			news = IBS_NEWS_EVENTS;
	}
	keeper->news = IBS_MAX(keeper->news, news);
	keeper->undelivered = news == IBS_NEWS_EVENTS;
	keeper->link_changes = link_changes;
	keeper->interval_ns =
		keeper->swept_ns ? report->started_ns - keeper->swept_ns : 0;
	keeper->swept_ns = report->started_ns;
}

static void report_outcome(struct ibs_keeper *keeper, int rc, const char *why)
{
	const struct ibs_hooks *hooks = keeper->context->hooks;
	struct ibs_error line;

	if (rc) {
		ibs_error_set(&line,
			      "%s; collection goes on, but no state is saved "
			      "until that is put right",
			      why);
		ibs_log_once(hooks, &keeper->trouble, IBS_LOG_WARNING,
			     line.text);
	} else if (ibs_latch_reset(&keeper->trouble)) {
		ibs_log(hooks, IBS_LOG_INFO, "the state is saved again");
	}
}

/* Returns whether no write is under way. */
static bool collect_outcome(struct ibs_keeper *keeper)
{
	if (ibs_state_job_is_busy(keeper->job))
		return false;
	if (keeper->unreported)
		report_outcome(keeper, keeper->job->rc, keeper->job->why.text);
	keeper->unreported = false;
	return true;
}

static void save(struct ibs_keeper *keeper)
{
	const struct ibs_context *context = keeper->context;
	struct ibs_state_writer writer = { context->options,
					   ibs_time_ns(context),
					   keeper->input->local,
					   keeper->boot_id };

	ibs_keeper_verify(keeper);
	if (keeper->must_disown)
		ibs_state_file_disown(&keeper->job->file,
				      keeper->input->local ? "other-host" :
							     "other-subnet",
				      unix_ns(context));
	keeper->must_disown = false;
	keeper->saved_ns = writer.now_ns;
	keeper->news = IBS_NO_NEWS;

	/* Growing it would copy it. */
	ibs_array_reserve(writer.text, writer.capacity,
			  keeper->size + keeper->size / 16);
	ibs_state_begin(&writer, ibs_epoch_ns(context));
	ibs_findings_save(&writer, keeper->store, keeper->input->local);
	keeper->input->save(keeper->self, &writer);
	if (ibs_state_finish(&writer)) {
		free(writer.text);
		ibs_log_once(context->hooks, &keeper->trouble, IBS_LOG_WARNING,
			     "out of memory: the state is not saved");
		return;
	}
	keeper->size = writer.length;
	keeper->unreported = true;
	ibs_state_job_start(keeper->job, context->backend, writer.text,
			    writer.length);
	collect_outcome(keeper);
}

static bool is_due(const struct ibs_keeper *keeper)
{
	int64_t age_ns = ibs_time_ns(keeper->context) - keeper->saved_ns;

	if (!keeper->news)
		return false;
	if (!keeper->saved_ns ||
	    age_ns + keeper->interval_ns > LONGEST_UNSAVED_NS)
		return true;
	return keeper->news > IBS_NEWS_TRAFFIC &&
	       ibs_seconds(age_ns) * bytes_per_s[keeper->news] >= keeper->size;
}

void ibs_keeper_delivered(struct ibs_keeper *keeper)
{
	keeper->undelivered = false;
	if (!keeper->job)
		return;
	if (collect_outcome(keeper)) {
		if (is_due(keeper))
			save(keeper);
	} else if (ibs_time_ns(keeper->context) - keeper->saved_ns >
		   LONGEST_UNSAVED_NS) {
		report_outcome(keeper, -ETIME,
			       "a write to the state folder hangs");
	}
}

/* To raise an event again is better than to take it for delivered. */
bool ibs_keeper_finish(struct ibs_keeper *keeper)
{
	if (!keeper->job)
		return true;
	if (collect_outcome(keeper) && keeper->news && !keeper->undelivered)
		save(keeper);
	return collect_outcome(keeper) &&
	       (!keeper->news || keeper->undelivered);
}

void ibs_keeper_release(struct ibs_keeper *keeper)
{
	ibs_state_job_destroy(keeper->job);
	keeper->job = NULL;
}
