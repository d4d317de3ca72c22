/* Which job runs on which hosts, by name, as a scheduler has listed them. */
#ifndef IBS_MODEL_JOB_LIST_H
#define IBS_MODEL_JOB_LIST_H

#include "base/error.h"

#define IBS_JOB_ID_SIZE 64
#define IBS_MAX_JOB_ROWS 500000

/* One host of one job, as offsets into the list's text. */
struct ibs_job_row {
	uint32_t id, host;
};

/* Zero-initialise. */
struct ibs_job_list {
	struct ibs_job_row *rows;
	uint32_t count, capacity;
	char *text;
	uint32_t text_size, text_capacity;
};

/*
 * Gives the job @id the hosts of Slurm's list @hosts, beside any that it has.
 * Returns 0, or -EINVAL or -ENOMEM with @list as it was.
 */
int ibs_job_list_add(struct ibs_job_list *list, const char *id,
		     const char *hosts, struct ibs_error *err);

/* Orders the rows by job and host, and drops repeats. The rest needs this. */
void ibs_job_list_sort(struct ibs_job_list *list);

/* The first row of the job @id, or IBS_NONE. */
uint32_t ibs_job_list_find(const struct ibs_job_list *list, const char *id);

/* The first row of the job that follows that of @row, or the count. */
uint32_t ibs_job_list_next(const struct ibs_job_list *list, uint32_t row);

void ibs_job_list_release(struct ibs_job_list *list);

static inline const char *ibs_job_list_id(const struct ibs_job_list *list,
					  uint32_t row)
{
	return list->text + list->rows[row].id;
}

static inline const char *ibs_job_list_host(const struct ibs_job_list *list,
					    uint32_t row)
{
	return list->text + list->rows[row].host;
}

#endif
