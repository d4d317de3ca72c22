/*
 * All that the core asks of the system, so that tests can take its place.
 * Files need no such seam: their paths are options.
 */
#ifndef IBS_MODEL_BACKEND_H
#define IBS_MODEL_BACKEND_H

#include <sys/types.h>
#include <time.h>

#include "base/error.h"
#include "base/hooks.h"
#include "model/options.h"

#define IBS_BOOT_ID_SIZE 37

struct ibs_context;
struct ibs_local_port;
struct ibs_reader;
struct ibs_transport;

/* What source/child.h needs of processes. None of these waits. */
struct ibs_child_ops {
	/* @fds become its standard streams. Returns 0 or a negative errno. */
	int (*spawn)(void *self, const char *const *argv, const int fds[3],
		     pid_t *pid);
	/* Whether it has ended. If another reaped it, *@status is unchanged. */
	bool (*reap)(void *self, pid_t pid, int *status);
	void (*kill)(void *self, pid_t pid);
};

/* Reading one card, which may hang. See source/sysfs/reader.h. */
struct ibs_card_job {
	const char *device;
	/* It must log through the @context that it is given. */
	void (*run)(void *data, const struct ibs_context *context);
	void *data;
	int64_t patience_ns; /* with any one read */
	uint64_t stamp;	     /* tells the device better than its name; or 0 */
};

/* The backend's, in each handle. Zero-initialise. */
struct ibs_readers {
	struct ibs_reader *idle, *left;
};

struct ibs_backend {
	int64_t (*clock_ns)(void *self, clockid_t clock);
	void (*sleep_ns)(void *self, int64_t ns);
	/* The kernel's name for this boot, or "" if it is unknown. */
	void (*boot_id)(void *self, char id[IBS_BOOT_ID_SIZE]);

	/* See source/mad/local_port.h and source/mad/transport.h. */
	int (*find_port)(void *self, const char *wanted,
			 struct ibs_local_port *local, struct ibs_error *err);
	int (*follow_port)(void *self, struct ibs_local_port *local,
			   struct ibs_error *err);
	int (*refresh_port)(void *self, struct ibs_local_port *local);
	int (*open_port)(void *self, const struct ibs_local_port *local,
			 struct ibs_transport **transport,
			 struct ibs_error *err);

	/*
	 * Returns 0 when the job is done. It is cut off in the middle with
	 * -ETIME, or with -ECANCELED if asked to stop. While that read lasts,
	 * no other job for the device starts: -EBUSY.
	 */
	int (*run_job)(void *self, const struct ibs_context *context,
		       const struct ibs_card_job *job);
	/* Waits for no read that hangs. */
	void (*end_jobs)(void *self, struct ibs_readers *readers);

	/* Starts @run on a thread that nobody waits for, with no signals. */
	int (*start_task)(void *self, void *(*run)(void *data), void *data);

	const struct ibs_child_ops *children;
	void *self;
};

/* What the frontend gave to ibs_open(). */
struct ibs_context {
	const struct ibs_options *options;
	const struct ibs_hooks *hooks;
	const struct ibs_backend *backend;
	struct ibs_readers *readers;
};

/* Monotonic. */
static inline int64_t ibs_time_ns(const struct ibs_context *context)
{
	return context->backend->clock_ns(context->backend->self,
					  CLOCK_MONOTONIC);
}

/* What to add to that for nanoseconds since 1970. */
static inline int64_t ibs_epoch_ns(const struct ibs_context *context)
{
	return context->backend->clock_ns(context->backend->self,
					  CLOCK_REALTIME) -
	       ibs_time_ns(context);
}

static inline int ibs_run_job(const struct ibs_context *context,
			      const struct ibs_card_job *job)
{
	return context->backend->run_job(context->backend->self, context, job);
}

static inline void ibs_sleep_ms(const struct ibs_context *context, int ms)
{
	context->backend->sleep_ns(context->backend->self, ms * IBS_NS_PER_MS);
}

#endif
