/* All that one sweep found. It is borrowed until the next sweep begins. */
#ifndef IBS_REPORT_H
#define IBS_REPORT_H

#include "model/facts.h"
#include "model/finding.h"

/* Ports that have a finding, or had one until this sweep; by their index. */
struct ibs_port_flags {
	bool *ports;
	uint32_t count, capacity;
};

static inline bool ibs_port_flagged(const struct ibs_port_flags *flags,
				    uint32_t port)
{
	return port < flags->count && flags->ports[port];
}

struct ibs_report {
	const struct ibs_options *options;
	int64_t started_ns, finished_ns; /* monotonic, as all times are */
	int64_t epoch_offset_ns;	 /* makes a time stamp of them */
	struct ibs_effort effort;
	bool fabric_restored, host_restored; /* it goes on from a saved state */

	const struct ibs_fabric *fabric; /* NULL until it is discovered */
	const struct ibs_host *host;	 /* NULL unless it is a source */

	struct ibs_finding_list findings;
	struct ibs_finding_counts fabric_findings, all_findings;
	struct ibs_port_flags fabric_flags, host_flags;

	const struct ibs_schedule
		*schedule;	     /* NULL unless jobs are asked for */
	const struct ibs_jobs *jobs; /* NULL unless they are known */
	/* By port: those that it is about, for ibs_scope; NULL for all. */
	const bool *ports_in_scope;

	bool mutes_checked; /* against the nodes */
	uint32_t mutes_unmatched;
};

/* Sets both counts from its findings. */
void ibs_report_count_findings(struct ibs_report *report);

static inline bool ibs_port_in_scope(const struct ibs_report *report,
				     uint32_t port)
{
	return !report->ports_in_scope || report->ports_in_scope[port];
}

#endif
