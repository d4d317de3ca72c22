#include "source/sysfs/reader.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/host.h"

#define TICK_NS (10 * IBS_NS_PER_MS)
#define STACK_SIZE (512 * 1024)
#define MAX_HELD 32

struct ibs_reader {
	/* The caller's. */
	pthread_t thread;
	struct ibs_reader *next;
	char device[IBS_DEVICE_NAME_SIZE];
	uint64_t stamp;

	/* The reader's. */
	jmp_buf way_out;
	int held[MAX_HELD];
	unsigned held_count;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t changed;
	const struct ibs_card_job *job; /* NULL once it is done */
	const struct ibs_context *context;
	const char *line; /* that the job waits to have logged */
	enum ibs_log_level level;
	uint64_t calls;
	bool in_call;
	bool dismissed; /* it is to end as soon as it can */
	bool ended;
	bool orphan; /* nobody will join it, so it frees itself */
};

static _Thread_local struct ibs_reader *current;

static void destroy(struct ibs_reader *reader)
{
	pthread_cond_destroy(&reader->changed);
	pthread_mutex_destroy(&reader->lock);
	free(reader);
}

/* The reader's side */

void ibs_reader_enter(void)
{
	if (!current)
		return;
	pthread_mutex_lock(&current->lock);
	current->calls++;
	current->in_call = true;
	pthread_mutex_unlock(&current->lock);
}

void ibs_reader_leave(void (*undo)(void *what), void *what)
{
	if (!current)
		return;
	pthread_mutex_lock(&current->lock);

	bool left = current->dismissed;

	current->in_call = false;
	pthread_mutex_unlock(&current->lock);
	if (left && undo)
		undo(what);
	if (left)
		longjmp(current->way_out, 1);
}

bool ibs_reader_hold(int fd)
{
	if (current && current->held_count == MAX_HELD)
		return false;
	if (current)
		current->held[current->held_count++] = fd;
	return true;
}

void ibs_reader_drop(int fd)
{
	for (unsigned i = 0; current && i < current->held_count; i++)
		if (current->held[i] == fd)
			current->held[i] = current->held[--current->held_count];
}

/* Hooks may be called only on the caller's thread. */
static void pass_line(void *self, enum ibs_log_level level, const char *line)
{
	struct ibs_reader *reader = self;

	pthread_mutex_lock(&reader->lock);
	reader->line = line;
	reader->level = level;
	pthread_cond_signal(&reader->changed);
	while (reader->line)
		pthread_cond_wait(&reader->changed, &reader->lock);
	pthread_mutex_unlock(&reader->lock);
}

static void serve(struct ibs_reader *reader)
{
	const struct ibs_hooks hooks = { .log = pass_line, .context = reader };

	for (;;) {
		pthread_mutex_lock(&reader->lock);
		while (!reader->job && !reader->dismissed)
			pthread_cond_wait(&reader->changed, &reader->lock);

		const struct ibs_card_job *job = reader->job;

		pthread_mutex_unlock(&reader->lock);
		if (!job)
			return;

		struct ibs_context context = *reader->context;

		context.hooks = &hooks;
		job->run(job->data, &context);
		pthread_mutex_lock(&reader->lock);
		reader->job = NULL;
		pthread_mutex_unlock(&reader->lock);
		pthread_cond_signal(&reader->changed);
	}
}

static void *live(void *self)
{
	current = self;
	pthread_setname_np(pthread_self(), "ibsweep-read");
	if (!setjmp(current->way_out))
		serve(current);
	while (current->held_count)
		close(current->held[--current->held_count]);
	pthread_mutex_lock(&current->lock);

	bool orphan = current->orphan;

	current->ended = true;
	pthread_mutex_unlock(&current->lock);
	if (orphan)
		destroy(current);
	return NULL;
}

/* The caller's side */

/* Signals are the agent's, so the reader is born with all of them blocked. */
static struct ibs_reader *create(void)
{
	struct ibs_reader *reader = calloc(1, sizeof(*reader));
	pthread_condattr_t clock;
	pthread_attr_t attributes;
	sigset_t all, before;

	if (!reader)
		return NULL;
	pthread_mutex_init(&reader->lock, NULL);
	pthread_condattr_init(&clock);
	pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
	pthread_cond_init(&reader->changed, &clock);
	pthread_condattr_destroy(&clock);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int code = pthread_create(&reader->thread, &attributes, live, reader);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (!code)
		return reader;
	destroy(reader);
	return NULL;
}

static void join(struct ibs_reader *reader)
{
	pthread_join(reader->thread, NULL);
	destroy(reader);
}

/* Also frees the readers whose call has come back. */
static bool is_stuck(struct ibs_readers *readers,
		     const struct ibs_card_job *job)
{
	bool stuck = false;

	for (struct ibs_reader **at = &readers->left, *reader;
	     (reader = *at);) {
		pthread_mutex_lock(&reader->lock);

		bool ended = reader->ended;

		pthread_mutex_unlock(&reader->lock);
		if (ended) {
			*at = reader->next;
			join(reader);
		} else {
			stuck |= reader->stamp && job->stamp ?
					 reader->stamp == job->stamp :
					 !strcmp(reader->device, job->device);
			at = &reader->next;
		}
	}
	return stuck;
}

/* Returns whether a whole tick passed with no word from the reader. */
static bool wait_tick(struct ibs_reader *reader)
{
	int64_t ns = ibs_clock_read(CLOCK_MONOTONIC) + TICK_NS;
	struct timespec until = { ns / IBS_NS_PER_S, ns % IBS_NS_PER_S };

	return pthread_cond_timedwait(&reader->changed, &reader->lock, &until);
}

/*
 * With the lock held. It counts ticks, not time: if the whole process is paused
 * during a read, that says nothing of the card.
 */
static int watch(struct ibs_reader *reader, const struct ibs_hooks *hooks,
		 int64_t patience_ns)
{
	uint64_t call = reader->calls;
	int64_t waited_ns = 0;

	while (reader->job) {
		if (reader->line) {
			ibs_log(hooks, reader->level, "%s", reader->line);
			reader->line = NULL;
			pthread_cond_signal(&reader->changed);
		}
		if (!wait_tick(reader) || !reader->in_call)
			continue;
		if (ibs_should_stop(hooks))
			return -ECANCELED;
		waited_ns = reader->calls == call ? waited_ns + TICK_NS : 0;
		call = reader->calls;
		if (waited_ns >= patience_ns)
			return -ETIME;
	}
	return 0;
}

int ibs_reader_run(void *self, const struct ibs_context *context,
		   const struct ibs_card_job *job)
{
	struct ibs_readers *readers = context->readers;

	(void)self;
	if (is_stuck(readers, job))
		return -EBUSY;
	if (!readers->idle)
		readers->idle = create();

	struct ibs_reader *reader = readers->idle;

	/* A limit on threads must not cost the readings. */
	if (!reader) {
		job->run(job->data, context);
		return 0;
	}
	pthread_mutex_lock(&reader->lock);
	reader->job = job;
	reader->context = context;
	pthread_cond_signal(&reader->changed);

	int rc = watch(reader, context->hooks, job->patience_ns);

	reader->dismissed = rc != 0;
	pthread_mutex_unlock(&reader->lock);
	if (rc) {
		snprintf(reader->device, sizeof(reader->device), "%s",
			 job->device);
		reader->stamp = job->stamp;
		reader->next = readers->left;
		*readers = (struct ibs_readers){ .left = reader };
	}
	return rc;
}

static void end(struct ibs_reader *reader)
{
	pthread_t thread = reader->thread;

	pthread_mutex_lock(&reader->lock);

	bool orphan = reader->orphan = reader->in_call;

	reader->dismissed = true;
	pthread_cond_signal(&reader->changed);
	pthread_mutex_unlock(&reader->lock);
	if (orphan)
		pthread_detach(thread);
	else
		join(reader);
}

void ibs_reader_end_all(void *self, struct ibs_readers *readers)
{
	(void)self;
	if (readers->idle)
		end(readers->idle);
	for (struct ibs_reader *reader = readers->left, *next; reader;
	     reader = next) {
		next = reader->next;
		end(reader);
	}
	*readers = (struct ibs_readers){ 0 };
}
