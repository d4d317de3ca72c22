/*
 * A child process with a time limit, which no sweep waits for. Its streams are
 * files in memory, not pipes, so it never waits for a sweep either.
 */
#ifndef IBS_SOURCE_CHILD_H
#define IBS_SOURCE_CHILD_H

#include <stdio.h>

#include "model/backend.h"

/* Zero it, and set the first two members. */
struct ibs_child {
	const struct ibs_context *context;
	const char *name; /* for messages: "discovery helper" */

	bool active; /* its result is awaited */
	pid_t pid;   /* 0: none; a killed one stays until it is reaped */
	int output_fd, log_fd;
	int64_t started_ns, deadline_ns;
};

struct ibs_child_result {
	FILE *output; /* for the caller to close; NULL after an error */
	int64_t took_ns;
	int exit_code; /* -1 if the agent has reaped it, and so taken that */
	char complaint[400]; /* the last line of its standard error */
};

/*
 * Runs @argv with the text @input on its standard input. Gives -EBUSY while an
 * earlier one has not gone.
 */
int ibs_child_start(struct ibs_child *child, const char *const *argv,
		    const char *input, double timeout_s, struct ibs_error *err);

/*
 * Gives -EAGAIN while it runs, -ETIMEDOUT if it had to be killed, and -EIO if
 * it crashed. After any result but the first it is no longer active.
 */
int ibs_child_collect(struct ibs_child *child, struct ibs_child_result *result,
		      struct ibs_error *err);

/* Ends it, if there is one, within a quarter of a second. */
void ibs_child_stop(struct ibs_child *child);

/* The same, without waiting for it to finish by itself. */
void ibs_child_abort(struct ibs_child *child);

#endif
