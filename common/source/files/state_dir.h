/*
 * One file of the state folder. It is only ever replaced whole, by the holder
 * of the lock file beside it. What root makes belongs to the owner of the
 * folder that it is made in.
 */
#ifndef IBS_FILES_STATE_DIR_H
#define IBS_FILES_STATE_DIR_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "model/options.h"

/* Several times what a subnet that uses every LID takes at full detail. */
#define IBS_MAX_STATE_BYTES (INT64_C(1) << 30)

struct ibs_state_file {
	char path[PATH_MAX - 64]; /* leaves room for any suffix */
	int lock_fd;
	bool seen; /* what is there has been read, or written by us */
	char aside[PATH_MAX]; /* where that must go before any write; or "" */
};

/* Names the file of the host, if @local, or fabric. May give -ENAMETOOLONG. */
int ibs_state_file_init(struct ibs_state_file *file,
			const struct ibs_options *options, bool local,
			bool of_command, struct ibs_error *err);

/* Finds what would keep this user from keeping it. Writes nothing. */
int ibs_state_file_try(const struct ibs_state_file *file,
		       struct ibs_error *err);

/* Makes the folder if need be. Gives -EWOULDBLOCK if another has the lock. */
int ibs_state_file_lock(struct ibs_state_file *file, struct ibs_error *err);

/* When it was last written, in nanoseconds since 1970; 0 if it is not there. */
int64_t ibs_state_file_time(const struct ibs_state_file *file);

/* Gives all its bytes and a NUL, to be freed; or NULL if none is in sight. */
int ibs_state_file_read(struct ibs_state_file *file, char **text,
			size_t *length, struct ibs_error *err);

/* Chooses the name under which it will be kept, such as "NAME.damaged-TIME". */
void ibs_state_file_disown(struct ibs_state_file *file, const char *reason,
			   int64_t unix_ns);

/* Takes the lock, and renames what must be kept. */
int ibs_state_file_set_aside(struct ibs_state_file *file,
			     struct ibs_error *err);

/* The same, and then writes through to disk. */
int ibs_state_file_replace(struct ibs_state_file *file, const char *text,
			   size_t length, struct ibs_error *err);

void ibs_state_file_unlock(struct ibs_state_file *file);

#endif
