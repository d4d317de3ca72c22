/* What a command says of the forwarding tables, and how long it waits. */
#include "inspect.h"

#include <inttypes.h>

/* The manager may go on writing, or a trunk flapping, for ever. */
#define MOST_RETRIES 3
#define MOST_GRACES 4

static bool has_waited_enough(const struct ibs_report *report)
{
	int64_t waiting_ns = report->fabric->routes->waiting_ns;

	return waiting_ns &&
	       ibs_seconds(report->finished_ns - waiting_ns) >
		       fmax(MOST_GRACES * report->options->init_grace_s,
			    report->options->discovery_timeout_s);
}

bool ibs_routes_are_unfinished(const struct ibs_report *report)
{
	const struct ibs_fabric *fabric = report->fabric;

	return fabric && fabric->routes && !fabric->local_port_inactive &&
	       !ibs_routes_obstacle(fabric) &&
	       !fabric->routes->verdict.totals.read_ns &&
	       fabric->routes->verdict.retries < MOST_RETRIES &&
	       !has_waited_enough(report);
}

double ibs_routes_progress(const struct ibs_fabric *fabric)
{
	uint32_t left = ibs_routes_due(fabric, IBS_IN_PASS);
	uint32_t all = IBS_MAX(fabric->routes->pass_pieces, left);

	return left ? (double)(all - left) / all : 1;
}

static bool is_unsettled(const struct ibs_report *report, struct ibs_error *why)
{
	const struct ibs_fabric *fabric = report->fabric;

	if (ibs_routes_obstacle(fabric))
		ibs_error_set(why, "%s", ibs_routes_obstacle(fabric));
	else if (fabric->routes->verdict.totals.read_ns)
		return false;
	else
		ibs_error_set(why, "the forwarding tables or the links keep "
				   "changing: read the subnet manager's log, "
				   "and try again");
	return true;
}

bool ibs_routes_were_checked(const struct ibs_report *report,
			     struct ibs_error *why)
{
	if (!report->fabric || !report->fabric->routes)
		return true;

	const struct ibs_route_totals *totals =
		&report->fabric->routes->verdict.totals;

	if (is_unsettled(report, why))
		return false;
	if (totals->switches_unread)
		ibs_error_set(why,
			      "%u of %u forwarding tables could not be read: "
			      "look for switches that do not answer with "
			      "ibsweep check",
			      totals->switches_unread, totals->switches);
	else if (totals->unchecked)
		ibs_error_set(why,
			      "the routes of %" PRIu64
			      " pair%s of HCA ports are "
			      "new, lead to a shared LID, or take a link that "
			      "is not active: run ibsweep check, and try again",
			      totals->unchecked, ibs_plural(totals->unchecked));
	else if (totals->credit == IBS_CYCLES_UNKNOWN)
		ibs_error_set(why,
			      "routes form a cycle, and whether it is a credit "
			      "loop is unknown, as their service levels could "
			      "not be had: check that a subnet manager runs, "
			      "and that this host may ask it for paths");
	else
		return true;
	return false;
}

struct ibs_finding_counts ibs_count_route_findings(
	const struct ibs_report *report)
{
	struct ibs_finding_counts counts = { 0 };

	for (uint32_t i = 0; i < report->findings.count; i++) {
		const struct ibs_finding *finding = &report->findings.items[i];

		if (finding->active && ibs_kind_is_of_routes(finding->kind))
			ibs_finding_counts_add(&counts, finding);
	}
	return counts;
}

enum ibs_status ibs_routes_verdict(const struct ibs_report *report, int rc,
				   struct ibs_error *reason)
{
	if (!report || !report->fabric)
		return IBS_STATUS_UNKNOWN;

	struct ibs_finding_counts counts = ibs_count_route_findings(report);
	bool complete = !rc && !ibs_discovery_check(report->fabric, reason) &&
			ibs_routes_were_checked(report, reason);

	if (complete)
		*reason->text = '\0';
	if (counts.by_severity[IBS_CRITICAL])
		return IBS_STATUS_CRITICAL;
	if (!complete)
		return IBS_STATUS_UNKNOWN;
	return counts.by_severity[IBS_WARNING] ? IBS_STATUS_WARNING :
						 IBS_STATUS_OK;
}
