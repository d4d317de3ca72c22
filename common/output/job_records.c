/* ib_job. */
#include "model/jobs.h"
#include "output/table.h"

enum {
	NODES,
	NODES_UNMAPPED,
	NODES_SHARED,
	LEAVES,
	XMIT_BPS,
	RCV_BPS,
	STALL_MAX,
	FINDINGS,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[NODES] = IBS_FIELD("nodes", IBS_INTEGER, "hosts",
			    "Hosts that it runs on."),
	[NODES_UNMAPPED] = IBS_FIELD(
		"nodes_unmapped", IBS_INTEGER, "hosts",
		"Hosts whose name no card of this fabric has. If there is one, "
		"`leaves` and the rates are absent."),
	[NODES_SHARED] = IBS_FIELD(
		"nodes_shared", IBS_INTEGER, "hosts",
		"Hosts that another job runs on too. If there is one, the "
		"rates are absent: counters cannot tell jobs apart."),
	[LEAVES] = IBS_FIELD("leaves", IBS_INTEGER, "switches",
			     "Switches that its cards are cabled to."),
	[XMIT_BPS] = IBS_FIELD("xmit_bps", IBS_REAL, "bit/s",
			       "What its hosts send, also to storage."),
	[RCV_BPS] = IBS_FIELD("rcv_bps", IBS_REAL, "bit/s",
			      "What its hosts receive."),
	[STALL_MAX] = IBS_FIELD(
		"stall_ratio_max", IBS_REAL, "ratio",
		"The highest `stall_ratio` on its hosts' links and the uplinks "
		"that it may use. Absent if none is stalled and a switch port "
		"gives none."),
	[FINDINGS] = IBS_FIELD("findings", IBS_INTEGER, "findings",
			       "Active findings on its hosts or its paths, "
			       "unless they are muted."),
};

const struct ibs_record_def ibs_job_record = {
	.name = "ib_job",
	.help = "A running job of two hosts or more, with `--slurm` or "
		"`--jobs-file`.",
	.tags = IBS_BIT(IBS_TAG_FABRIC) | IBS_BIT(IBS_TAG_JOB_ID),
	.groups = { { fields, FIELD_COUNT } },
};

static int emit_job(struct ibs_walk *walk, const struct ibs_job *job)
{
	struct ibs_record *record = ibs_walk_begin_fabric(
		walk, &ibs_job_record, walk->report->finished_ns);

	record->tags[IBS_TAG_JOB_ID] = job->id;
	ibs_record_integer(record, &fields[NODES], job->hosts);
	ibs_record_integer(record, &fields[NODES_UNMAPPED], job->unmapped);
	if (job->unmapped == job->hosts)
		return ibs_walk_emit(walk);
	ibs_record_integer(record, &fields[NODES_SHARED], job->shared);
	if (!job->unmapped)
		ibs_record_integer(record, &fields[LEAVES], job->leaves);
	if (!job->unmapped && !job->shared) {
		ibs_record_real(record, &fields[XMIT_BPS], job->xmit_bps);
		ibs_record_real(record, &fields[RCV_BPS], job->rcv_bps);
	}
	ibs_record_real(record, &fields[STALL_MAX], job->stall_max);
	ibs_record_integer(record, &fields[FINDINGS], job->findings);
	return ibs_walk_emit(walk);
}

int ibs_walk_jobs(struct ibs_walk *walk)
{
	const struct ibs_jobs *jobs = walk->report->jobs;
	int rc = 0;

	for (uint32_t i = 0; jobs && i < jobs->count && !rc; i++)
		if (jobs->items[i].hosts > 1)
			rc = emit_job(walk, &jobs->items[i]);
	return rc;
}
