#include "analysis/jobs/mentions.h"

#include <string.h>

#include "base/array.h"

/* Only whole IDs, and none after one that did not fit. Returns their size. */
static size_t list_jobs(struct ibs_placement *placement,
			struct ibs_finding *finding, char *text)
{
	size_t used = 0;
	bool full = false;

	*text = '\0';
	for (uint32_t i = 0; i < placement->jobs.count; i++) {
		struct ibs_job *job = &placement->jobs.items[i];

		if (!placement->touched[i])
			continue;
		job->findings += finding->active;
		finding->job_count++;
		full = full ||
		       used + 1 + strlen(job->id) >= IBS_FINDING_JOBS_SIZE;
		if (full)
			continue;
		if (used)
			text[used++] = ',';
		used = (size_t)(stpcpy(text + used, job->id) - text);
	}
	finding->jobs = text;
	return used + 1;
}

static bool wants_jobs(const struct ibs_finding *finding)
{
	return ibs_kind_has_state(finding->kind) &&
	       (finding->active ? !finding->muted : finding->changed);
}

int ibs_mention_jobs(struct ibs_mentions *mentions,
		     struct ibs_placement *placement,
		     const struct ibs_finding_list *findings)
{
	size_t wanted = 0, used = 0;

	for (uint32_t i = 0; i < findings->count; i++) {
		findings->items[i].jobs = NULL;
		findings->items[i].job_count = 0;
		wanted += wants_jobs(&findings->items[i]);
	}
	if (!placement)
		return 0;
	if (ibs_array_reserve(mentions->text, mentions->capacity,
			      wanted * IBS_FINDING_JOBS_SIZE))
		return -ENOMEM;
	for (uint32_t i = 0; i < placement->jobs.count; i++)
		placement->jobs.items[i].findings = 0;
	for (uint32_t i = 0; i < findings->count; i++) {
		struct ibs_finding *finding = &findings->items[i];
		struct ibs_footprint footprint;

		if (!wants_jobs(finding))
			continue;
		ibs_footprint_of(&footprint, &placement->site, finding);
		if (!ibs_footprint_has_place(&footprint))
			continue;
		ibs_placement_touch(placement, &footprint);
		used += list_jobs(placement, finding, mentions->text + used);
	}
	return 0;
}
