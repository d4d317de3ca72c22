/* Writes a state file on its own thread, so that no disk holds up a sweep. */
#ifndef IBS_COLLECT_STATE_JOB_H
#define IBS_COLLECT_STATE_JOB_H

#include <stdatomic.h>

#include "model/backend.h"
#include "source/files/state_dir.h"

/* While it is busy, all other members belong to the thread. */
struct ibs_state_job {
	atomic_int phase;
	struct ibs_state_file file;
	char *text;
	size_t length;
	int rc; /* of the last write */
	struct ibs_error why;
};

/* NULL if memory is short. Its file is for the caller to name. */
struct ibs_state_job *ibs_state_job_create(void);

bool ibs_state_job_is_busy(struct ibs_state_job *job);

/* Takes over @text. */
void ibs_state_job_start(struct ibs_state_job *job,
			 const struct ibs_backend *backend, char *text,
			 size_t length);

/* A job that is busy keeps its lock, and frees itself later. Accepts NULL. */
void ibs_state_job_destroy(struct ibs_state_job *job);

#endif
