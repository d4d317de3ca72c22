/* ib_collector. */
#include "output/common_fields.h"

#include "model/fabric.h"
#include "model/jobs.h"
#include "output/table.h"

enum {
	SWEEP_SECONDS,
	MADS,
	TIMEOUTS,
	PORTS_READ,
	PORTS_MISSED,
	TOPOLOGY_AGE,
	MUTES_UNMATCHED,
	HEALTH_READ,
	HEALTH_MISSED,
	JOBS_RUNNING,
	JOBS_AGE,
	HOSTS_UNMAPPED,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[SWEEP_SECONDS] = IBS_FIELD("sweep_seconds", IBS_REAL, "s",
				    "Time taken to read and judge all ports."),
	[MADS] = IBS_FIELD("mads", IBS_INTEGER, "requests",
			   "Management datagrams that this sweep sent."),
	[TIMEOUTS] = IBS_FIELD("timeouts", IBS_INTEGER, "requests",
			       "Requests that got no answer to any attempt."),
	[PORTS_READ] = IBS_FIELD("ports_read", IBS_INTEGER, "ports",
				 "Ports whose counters were read."),
	[PORTS_MISSED] = IBS_FIELD(
		"ports_missed", IBS_INTEGER, "ports",
		"Ports that were not, though their link is not down."),
	[TOPOLOGY_AGE] = IBS_FIELD("topology_age_seconds", IBS_REAL, "s",
				   "Time since the last good discovery; absent "
				   "until there has been one."),
	[MUTES_UNMATCHED] =
		IBS_FIELD("mutes_unmatched", IBS_INTEGER, "mutes",
			  "Mutes that match no known node or port; the log "
			  "names them. Absent until the nodes are known."),
	[HEALTH_READ] = IBS_FIELD("health_ports_read", IBS_INTEGER, "ports",
				  "With `--health`: ports whose registers were "
				  "read in the last three periods."),
	[HEALTH_MISSED] = IBS_FIELD("health_ports_missed", IBS_INTEGER, "ports",
				    "Ports of NVIDIA devices whose registers "
				    "were not, though their link is up."),
	[JOBS_RUNNING] = IBS_FIELD("jobs_running", IBS_INTEGER, "jobs",
				   "Jobs of any size. Absent while they are "
				   "unknown, which is not the same as none."),
	[JOBS_AGE] = IBS_FIELD("jobs_age_seconds", IBS_REAL, "s",
			       "Time since squeue listed them, or since the "
			       "jobs file was written."),
	[HOSTS_UNMAPPED] = IBS_FIELD("hosts_unmapped", IBS_INTEGER, "hosts",
				     "Hosts of those jobs whose name no card "
				     "has; the log names them."),
};

const struct ibs_record_def ibs_collector_record = {
	.name = "ib_collector",
	.help = "The sweep itself. It is always the sweep's last record.",
	.tags = IBS_BIT(IBS_TAG_FABRIC),
	.groups = { { fields, FIELD_COUNT }, IBS_FINDING_COUNT_GROUP },
};

static void add_jobs(struct ibs_record *record, const struct ibs_report *report)
{
	int64_t age_ns = report->finished_ns - report->schedule->listed_ns;

	ibs_record_integer(record, &fields[JOBS_RUNNING], report->jobs->count);
	/* A file server's clock may be ahead. */
	ibs_record_real(record, &fields[JOBS_AGE],
			ibs_seconds(IBS_MAX(age_ns, 0)));
	ibs_record_integer(record, &fields[HOSTS_UNMAPPED],
			   report->jobs->hosts_unmapped);
}

int ibs_walk_collector(struct ibs_walk *walk)
{
	const struct ibs_report *report = walk->report;
	const struct ibs_effort *effort = &report->effort;
	int64_t now_ns = report->finished_ns;
	struct ibs_record *record =
		report->options->source == IBS_SOURCE_HOST ?
			ibs_walk_begin(walk, &ibs_collector_record, now_ns) :
			ibs_walk_begin_fabric(walk, &ibs_collector_record,
					      now_ns);

	ibs_record_real(record, &fields[SWEEP_SECONDS],
			ibs_seconds(now_ns - report->started_ns));
	ibs_record_integer(record, &fields[MADS], effort->mads);
	ibs_record_integer(record, &fields[TIMEOUTS], effort->timeouts);
	ibs_record_integer(record, &fields[PORTS_READ], effort->ports_read);
	ibs_record_integer(record, &fields[PORTS_MISSED], effort->ports_missed);
	if (report->fabric)
		ibs_record_real(
			record, &fields[TOPOLOGY_AGE],
			ibs_seconds(now_ns - report->fabric->discovered_ns));
	if (report->mutes_checked)
		ibs_record_integer(record, &fields[MUTES_UNMATCHED],
				   report->mutes_unmatched);
	if (report->fabric && report->options->health) {
		const struct ibs_health_coverage *health =
			&report->fabric->track.health;

		ibs_record_integer(record, &fields[HEALTH_READ],
				   health->ports_read);
		ibs_record_integer(record, &fields[HEALTH_MISSED],
				   health->ports - health->ports_read);
	}
	if (report->jobs)
		add_jobs(record, report);
	ibs_record_finding_counts(record, &report->all_findings);
	return ibs_walk_emit(walk);
}
