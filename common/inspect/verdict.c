/* One status for a whole sweep, for Nagios or Slurm. */
#include "inspect.h"

#include "inspect/unread.h"

struct census {
	uint32_t ports[2], down[2]; /* data ports: the others, and InfiniBand */
	uint32_t active, named_inactive;
	uint32_t unread,
		unknown; /* unread, and not even the link layer is known */
};

static struct census take_census(const struct ibs_host *host)
{
	struct census census = { 0 };

	for (uint32_t i = 0; host && i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];
		bool active = hca->end.track.state == IBS_STATE_ACTIVE;

		census.named_inactive += hca->track.named && !active;
		if (hca->track.use != IBS_USE_DATA ||
		    ibs_hca_only_remembered(hca))
			continue;
		census.ports[hca->infiniband]++;
		census.down[hca->infiniband] +=
			hca->left_ns || ibs_link_down(&hca->end.link);
		census.active += active;
		if (!hca->reachable && !hca->left_ns) {
			census.unread++;
			census.unknown += !*hca->link_layer;
		}
	}
	return census;
}

static bool has_expectations(const struct ibs_options *options)
{
	return options->expect_ports || options->expect_up.count;
}

/* Whether the operator has said which ports matter, and those are active. */
static bool meets_expectations(const struct ibs_report *report,
			       const struct census *census)
{
	const struct ibs_options *options = report->options;

	return has_expectations(options) &&
	       census->active >= (uint32_t)IBS_MAX(options->expect_ports, 1) &&
	       !census->named_inactive;
}

/*
 * The rules treat a port that was never up as a spare, but a host needs at
 * least one data port that is up. Unless the operator says otherwise, Ethernet
 * beside InfiniBand is taken for a management network.
 */
static bool host_is_cut_off(const struct ibs_report *report,
			    struct ibs_error *why)
{
	struct census census = take_census(report->host);
	int kind = census.ports[true] > 0;

	if (!census.ports[kind] || census.down[kind] < census.ports[kind] ||
	    meets_expectations(report, &census))
		return false;
	/* A port that hangs may be the one that works. */
	if (census.unknown ||
	    (census.unread && has_expectations(report->options)))
		return false;
	if (census.active || census.unread)
		ibs_error_set(why,
			      "every InfiniBand port of this host is down: "
			      "check the cables and the switch, or name "
			      "the ports in use with --expect-up");
	else
		ibs_error_set(why, "every port of this host is down: check "
				   "the cables and the switch");
	return true;
}

static bool has_only_bridges(const struct ibs_host *host)
{
	struct census census = take_census(host);

	return ibs_host_ports_present(host) && !census.ports[0] &&
	       !census.ports[1];
}

/* A port that matters and gave counters, but may be down; or NULL. */
static const struct ibs_hca *find_stateless(const struct ibs_host *host)
{
	for (uint32_t i = 0; host && i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];

		if (hca->reachable && !hca->end.link.state &&
		    (hca->track.named || hca->track.use == IBS_USE_DATA))
			return hca;
	}
	return NULL;
}

/* An active data port that cannot be held to what is expected; or NULL. */
static const struct ibs_hca *find_rateless(const struct ibs_host *host,
					   const struct ibs_options *options)
{
	bool wants_mode = options->expect_width || options->expect_speed;

	for (uint32_t i = 0; host && i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];
		struct ibs_mode mode = hca->end.link.mode;

		if (hca->track.use != IBS_USE_DATA ||
		    hca->end.track.state != IBS_STATE_ACTIVE)
			continue;
		if ((options->expect_rate_gbps > 0 && !hca->end.rate_bps) ||
		    (wants_mode && hca->infiniband &&
		     (!mode.width || !mode.speed)))
			return hca;
	}
	return NULL;
}

static const struct ibs_hca *first_hung(const struct ibs_host *host)
{
	for (uint32_t i = 0; host && i < host->port_count; i++)
		if (host->ports[i]->hung_sweeps)
			return host->ports[i];
	return NULL;
}

static void blame_loss(const struct ibs_fabric *fabric, uint32_t missed,
		       struct ibs_error *why)
{
	struct ibs_error loss;

	ibs_mad_loss_describe(fabric, &loss);
	if (missed)
		ibs_error_set(
			why,
			"the counters of %u port%s could not be read, as %s",
			missed, ibs_plural(missed), loss.text);
	else
		ibs_error_set(why, "the sweep ran out of time, as %s",
			      loss.text);
}

/* Whether the sweep may have missed a fault; if so, why. */
static bool is_incomplete(const struct ibs_report *report,
			  struct ibs_error *why)
{
	uint32_t missed = ibs_unread_unexplained(report);
	const struct ibs_hca *stateless = find_stateless(report->host);
	const struct ibs_hca *rateless =
		find_rateless(report->host, report->options);
	const char *lacking =
		report->host ? ibs_host_lacks(report->host, report->options) :
			       NULL;
	const struct ibs_hca *hung = first_hung(report->host);

	if (hung)
		ibs_error_set(
			why,
			"%s does not answer: look for firmware errors in dmesg",
			hung->device);
	else if (report->fabric && report->fabric->graph->lacks.in_doubt)
		ibs_discovery_check(report->fabric, why);
	else if ((missed || report->effort.cut_short) && report->fabric &&
		 ibs_mad_loss(report->fabric) > 0)
		blame_loss(report->fabric, missed, why);
	else if (report->effort.cut_short)
		ibs_error_set(why, "the sweep ran out of time: raise "
				   "--sweep-timeout");
	else if (report->options->source == IBS_SOURCE_HOST &&
		 !ibs_host_ports_present(report->host))
		ibs_error_set(
			why,
			"no RDMA port to check in %.200s/class/infiniband: "
			"load its driver, or check --include and "
			"--exclude",
			report->options->sysfs_root);
	else if (has_only_bridges(report->host))
		ibs_error_set(why, "this host has no data port, only NVSwitch "
				   "bridges or planes: look for its cards in "
				   "lspci, or check --include and --exclude");
	else if (lacking)
		ibs_error_set(why, "no port matches --expect-up %.80s",
			      lacking);
	else if (missed)
		ibs_error_set(why,
			      "the counters of %u port%s could not be read: "
			      "run ibsweep doctor",
			      missed, ibs_plural(missed));
	else if (report->options->health && report->fabric &&
		 !report->fabric->track.health.ports_read)
		ibs_error_set(why,
			      "no port gave its cable and bit error rates: see "
			      "the note, or leave out --health");
	else if (stateless)
		ibs_error_set(why,
			      "the state of %s port %u could not be read: look "
			      "for driver errors in dmesg",
			      stateless->device, stateless->port);
	else if (rateless)
		ibs_error_set(why,
			      "the rate of %s port %u could not be read: look "
			      "for driver errors in dmesg",
			      rateless->device, rateless->port);
	else
		return !ibs_routes_were_checked(report, why);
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

	if (!rc && host_is_cut_off(report, reason)) {
		status = IBS_STATUS_CRITICAL;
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
