#include "collect/state_job.h"

#include <stdlib.h>

enum phase {
	IDLE,
	BUSY,
	ABANDONED,
};

struct ibs_state_job *ibs_state_job_create(void)
{
	struct ibs_state_job *job = calloc(1, sizeof(*job));

	if (job)
		job->file.lock_fd = -1;
	return job;
}

bool ibs_state_job_is_busy(struct ibs_state_job *job)
{
	return atomic_load(&job->phase) == BUSY;
}

static void release(struct ibs_state_job *job)
{
	ibs_state_file_unlock(&job->file);
	free(job);
}

static void finish(struct ibs_state_job *job, int rc)
{
	free(job->text);
	job->rc = rc;
	if (atomic_exchange(&job->phase, IDLE) == ABANDONED)
		release(job);
}

static void *write_file(void *data)
{
	struct ibs_state_job *job = data;

	finish(job, ibs_state_file_replace(&job->file, job->text, job->length,
					   &job->why));
	return NULL;
}

void ibs_state_job_start(struct ibs_state_job *job,
			 const struct ibs_backend *backend, char *text,
			 size_t length)
{
	job->text = text;
	job->length = length;
	atomic_store(&job->phase, BUSY);

	int rc = backend->start_task(backend->self, write_file, job);

	if (rc)
		finish(job,
		       ibs_fail_errno(&job->why, -rc, "cannot start a thread"));
}

void ibs_state_job_destroy(struct ibs_state_job *job)
{
	if (job && atomic_exchange(&job->phase, ABANDONED) == IDLE)
		release(job);
}
