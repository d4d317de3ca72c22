/* A jobs file, and what squeue and sinfo write. Each ID must stay a tag. */
#include <string.h>

#include "fuzz.h"
#include "model/jobs.h"
#include "output/table.h"
#include "source/jobs/job_text.h"

static void check_record(const char *id)
{
	struct ibs_options options = { .fabric = (char[]){ "default" } };
	struct ibs_job job = { id, .hosts = 2 };
	struct ibs_jobs jobs = { &job, 1 };
	struct ibs_report report = { &options, .jobs = &jobs };
	struct ibs_walk walk = { &report, fuzz_check_record };

	REQUIRE(!ibs_walk_jobs(&walk));
}

static void check_list(const struct ibs_job_list *list)
{
	REQUIRE(list->count <= IBS_MAX_JOB_ROWS);
	for (uint32_t row = 0; row < list->count;
	     row = ibs_job_list_next(list, row)) {
		const char *id = ibs_job_list_id(list, row);

		REQUIRE(*id && strlen(id) < IBS_JOB_ID_SIZE);
		REQUIRE(!strpbrk(id, ", "));
		REQUIRE(ibs_job_list_find(list, id) == row);
		REQUIRE(*ibs_job_list_host(list, row));
		fuzz_check_text(id);
		check_record(id);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fuzz_input input = { data, size };
	enum ibs_job_text form = fuzz_byte(&input) % (IBS_SINFO_OUTPUT + 1);
	struct ibs_job_list list = { 0 };
	struct ibs_error err = { "" };
	struct ibs_bad_lines bad;
	int rc = ibs_job_text_parse(form, "jobs", input.data, input.size, &list,
				    &bad, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
		REQUIRE(!list.count);
	}
	for (unsigned i = 0; i < IBS_MIN(bad.count, IBS_MAX_BAD_LINES_NAMED);
	     i++)
		fuzz_check_error(-EINVAL, &bad.named[i]);
	check_list(&list);
	ibs_job_list_release(&list);
	return 0;
}
