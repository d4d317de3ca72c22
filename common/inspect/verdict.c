/* One status for a whole sweep, for Nagios or Slurm. */
#include "inspect.h"

#include "inspect/unread.h"

/*
 * The rules treat a port that was never up as uncabled, but a host needs at
 * least one that is up. RoCE counts only on a host with nothing else.
 */
static bool host_is_cut_off(const struct ibs_host *host)
{
	uint32_t ports[2] = { 0 }, down[2] = { 0 };

	for (uint32_t i = 0; host && i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];

		ports[hca->infiniband]++;
		down[hca->infiniband] += ibs_link_down(&hca->end.link);
	}

	int kind = ports[true] > 0;

	return ports[kind] && down[kind] == ports[kind];
}

/* Whether the sweep may have missed a fault; if so, why. */
static bool is_incomplete(const struct ibs_report *report,
			  struct ibs_error *why)
{
	uint32_t missed = ibs_unread_unexplained(report);
	const char *lacking =
		report->host ? ibs_host_lacks(report->host, report->options) :
			       NULL;

	if (report->effort.cut_short)
		ibs_error_set(why, "the sweep ran out of time: raise "
				   "--sweep-timeout");
	else if (report->options->source == IBS_SOURCE_HOST &&
		 !(report->host && report->host->port_count))
		ibs_error_set(
			why,
			"no RDMA port to check in %.200s/class/infiniband: "
			"load its driver, or check --include and "
			"--exclude",
			report->options->sysfs_root);
	else if (lacking)
		ibs_error_set(why, "no port matches --expect-up %.80s",
			      lacking);
	else if (missed)
		ibs_error_set(why,
			      "the counters of %u port%s could not be read: "
			      "run ibsweep doctor",
			      missed, ibs_plural(missed));
	else
		return false;
	return true;
}

static bool was_blind(const struct ibs_report *report)
{
	for (uint32_t i = 0; i < report->findings.count; i++) {
		const struct ibs_finding *finding = &report->findings.items[i];

		if (finding->kind == IBS_COLLECTOR_BLIND)
			return finding->active && !finding->muted;
	}
	return false;
}

enum ibs_status ibs_verdict(const struct ibs_report *report, int rc,
			    struct ibs_error *reason)
{
	enum ibs_status status = IBS_STATUS_UNKNOWN;

	if (!report)
		return status;

	const uint32_t *counts = report->all_findings.by_severity;
	/* That says nothing of the fabric: it is why the status is unknown. */
	uint32_t blind = was_blind(report);

	if (!rc && host_is_cut_off(report->host)) {
		status = IBS_STATUS_CRITICAL;
		ibs_error_set(reason, "every port of this host is down: check "
				      "the cables and the switch");
	} else if (!rc && !is_incomplete(report, reason)) {
		ibs_error_set(reason, "%s",
			      blind ? "the local port failed, but works again" :
				      "");
		status = counts[IBS_WARNING] ? IBS_STATUS_WARNING :
					       IBS_STATUS_OK;
	}
	/* A critical finding counts even if the sweep is incomplete. */
	return counts[IBS_CRITICAL] > blind ? IBS_STATUS_CRITICAL : status;
}
