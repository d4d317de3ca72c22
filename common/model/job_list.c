#include "model/job_list.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/text.h"

struct addition {
	struct ibs_job_list *list;
	uint32_t id;
};

static int keep_text(struct ibs_job_list *list, const char *text,
		     uint32_t *offset)
{
	size_t size = strlen(text) + 1;

	if (ibs_array_reserve(list->text, list->text_capacity,
			      list->text_size + size))
		return -ENOMEM;
	*offset = list->text_size;
	memcpy(list->text + *offset, text, size);
	list->text_size += size;
	return 0;
}

static int add_host(void *context, const char *name)
{
	const struct addition *self = context;
	struct ibs_job_row *row = &self->list->rows[self->list->count++];

	row->id = self->id;
	return keep_text(self->list, name, &row->host);
}

/* An ID is an item of a list with commas, and a tag, which has no backslash. */
static int check_id(const char *id, struct ibs_error *err)
{
	char clean[IBS_JOB_ID_SIZE];

	if (strlen(id) >= sizeof(clean))
		return ibs_fail(err, EINVAL,
				"the job's ID is longer than %zu bytes: "
				"shorten it",
				sizeof(clean) - 1);
	ibs_text_clean(clean, sizeof(clean), id, sizeof(clean));
	if (!*id || strcmp(clean, id) != 0 || strpbrk(id, ", \\"))
		return ibs_fail(err, EINVAL,
				"a job's ID is printable UTF-8 with no comma "
				"or backslash: write it like 4711 gpu[01-04]");
	return 0;
}

int ibs_job_list_add(struct ibs_job_list *list, const char *id,
		     const char *hosts, struct ibs_error *err)
{
	int count = ibs_hostlist_count(hosts, IBS_HOSTLIST_SLURM, err);

	if (check_id(id, err) || count < 0)
		return -EINVAL;
	if (!count)
		return ibs_fail(err, EINVAL,
				"the job %s has no hosts: write it like 4711 "
				"gpu[01-04]",
				id);
	if (list->count + count > IBS_MAX_JOB_ROWS)
		return ibs_fail(err, EINVAL,
				"the jobs have more than %d hosts in all: list "
				"only those that run",
				IBS_MAX_JOB_ROWS);

	struct addition addition = { list };
	uint32_t rows = list->count, text_size = list->text_size;

	if (!ibs_array_reserve(list->rows, list->capacity, rows + count) &&
	    !keep_text(list, id, &addition.id) &&
	    !ibs_hostlist_expand(hosts, IBS_HOSTLIST_SLURM, add_host, &addition,
				 NULL))
		return 0;
	list->count = rows;
	list->text_size = text_size;
	return ibs_fail_memory(err);
}

static int compare(const void *left, const void *right, void *context)
{
	const struct ibs_job_row *a = left, *b = right;
	const char *text = context;
	int order = a->id == b->id ? 0 : strverscmp(text + a->id, text + b->id);

	return order ? order : strcmp(text + a->host, text + b->host);
}

void ibs_job_list_sort(struct ibs_job_list *list)
{
	uint32_t kept = 1;

	if (!list->count)
		return;
	qsort_r(list->rows, list->count, sizeof(*list->rows), compare,
		list->text);
	for (uint32_t i = 1; i < list->count; i++) {
		struct ibs_job_row row = list->rows[i];
		const struct ibs_job_row *last = &list->rows[kept - 1];

		if (!strcmp(list->text + row.id, list->text + last->id))
			row.id = last->id;
		if (compare(&row, last, list->text))
			list->rows[kept++] = row;
	}
	list->count = kept;
}

uint32_t ibs_job_list_find(const struct ibs_job_list *list, const char *id)
{
	uint32_t low = 0, high = list->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (strverscmp(ibs_job_list_id(list, middle), id) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < list->count && !strcmp(ibs_job_list_id(list, low), id) ?
		       low :
		       IBS_NONE;
}

uint32_t ibs_job_list_next(const struct ibs_job_list *list, uint32_t row)
{
	uint32_t id = list->rows[row].id;

	while (row < list->count && list->rows[row].id == id)
		row++;
	return row;
}

void ibs_job_list_release(struct ibs_job_list *list)
{
	free(list->rows);
	free(list->text);
	*list = (struct ibs_job_list){ 0 };
}
