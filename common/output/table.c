#include "output/table.h"

#define ADDRESS(name) &(name),

const struct ibs_record_def *const ibs_record_defs[] = { IBS_RECORDS(ADDRESS)
								 NULL };

static int (*const walks[])(struct ibs_walk *walk) = { IBS_WALKS(ADDRESS) };

int ibs_report_walk(const struct ibs_report *report, ibs_visitor *visit,
		    void *context)
{
	struct ibs_walk walk = { report, visit, context };
	int rc = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(walks) && !rc; i++)
		rc = walks[i](&walk);
	return rc;
}
