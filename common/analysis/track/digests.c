#include "analysis/track/digests.h"

#include <stdlib.h>

#include "analysis/track/congestion.h"
#include "base/clock.h"
#include "model/digest.h"
#include "model/fabric.h"
#include "model/host.h"
#include "model/port_details.h"

struct pass {
	const struct ibs_options *options;
	int64_t now_ns, interval_ns;
	int64_t slack_ns; /* half the time since the sweep before */
	bool new_graph, quiet_start;
	/* Ports without a digest: all of them, and those that have got one. */
	uint32_t newcomers, welcomed;
};

/* What this sweep knows of a port, beside its end. */
struct look {
	uint8_t reach; /* 0: as before */
	bool flagged, has_details;
	uint64_t peer; /* 0: as before */
};

static uint64_t link_print(const struct ibs_link *link)
{
	return link->state | link->phys_state << 8 | link->mode.width << 16 |
	       (uint64_t)link->mode.speed << 24;
}

/* Returns whether the port is not as it was at the last look. */
static bool take_look(struct ibs_end *end, const struct look *look)
{
	struct ibs_digest *digest = end->digest;
	uint64_t link = link_print(&end->link);
	bool changed = link != digest->link ||
		       look->flagged != digest->flagged ||
		       (look->reach && look->reach != digest->reach) ||
		       (look->peer && look->peer != digest->peer);

	digest->link = link;
	digest->flagged = look->flagged;
	if (look->reach)
		digest->reach = look->reach;
	if (look->peer)
		digest->peer = look->peer;
	return changed;
}

/*
 * Turns keep their place in the interval, so that a late sweep does not bunch
 * them for good. One may come half a sweep early, or else a turn that lies just
 * where sweeps begin would sometimes miss its sweep.
 */
static bool take_turn(const struct pass *pass, struct ibs_digest *digest)
{
	int64_t soon_ns = pass->now_ns + pass->slack_ns;

	if (pass->now_ns < digest->turn_ns &&
	    (soon_ns < digest->turn_ns ||
	     soon_ns < digest->last_turn_ns + pass->interval_ns))
		return false;
	digest->last_turn_ns = pass->now_ns;
	digest->turn_ns += (IBS_MAX(pass->now_ns - digest->turn_ns, 0) /
				    pass->interval_ns +
			    1) *
			   pass->interval_ns;
	return true;
}

static bool is_wanted(const struct pass *pass, bool flagged)
{
	return flagged || pass->options->detail > IBS_DETAIL_SUMMARY;
}

static void follow(const struct pass *pass, struct ibs_end *end,
		   const struct look *look)
{
	struct ibs_digest *digest = end->digest;
	bool was_flagged = digest->flagged;

	if (digest->ends)
		digest->sums = (struct ibs_sums){ 0 };
	ibs_digest_add(end);
	digest->sudden =
		take_look(end, look) || (end->meter.risen & IBS_ERROR_COUNTERS);

	bool turn = take_turn(pass, digest);

	/* The further counters are true only of the sweep that read them. */
	digest->details_owed |= turn;
	digest->ends = turn || digest->sudden ||
		       (look->has_details && digest->details_owed);
	digest->details_owed &= !look->has_details;
	digest->written =
		digest->ends && is_wanted(pass, look->flagged || was_flagged);
}

/* Those that come together share the interval out among them. */
static void welcome(struct pass *pass, struct ibs_end *end,
		    const struct look *look)
{
	double share = (double)++pass->welcomed / pass->newcomers;
	struct ibs_digest *digest = end->digest = calloc(1, sizeof(*digest));

	if (!digest)
		return;
	ibs_digest_begin(end);
	take_look(end, look);
	digest->last_turn_ns = pass->now_ns;
	digest->turn_ns =
		pass->now_ns + (int64_t)(share * (double)pass->interval_ns);
	digest->ends = digest->sudden = !pass->quiet_start || look->flagged;
	digest->written = digest->ends && is_wanted(pass, look->flagged);
}

static uint64_t peer_print(const struct ibs_graph *graph, uint32_t port)
{
	uint32_t peer = graph->ports[port].peer;

	return peer == IBS_NONE ? UINT64_MAX :
				  ibs_graph_node_of(graph, peer)->guid *
						  UINT64_C(0x9e3779b97f4a7c15) +
					  graph->ports[peer].number;
}

static struct look look_at_port(const struct pass *pass,
				const struct ibs_report *report,
				const struct ibs_side_table *table,
				uint32_t index)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_fabric_port *port = fabric->ports[index];
	const struct ibs_details *details = ibs_side_port(table, index);
	struct look look = {
		.flagged = ibs_port_flagged(&report->fabric_flags, index),
		.has_details = details && details->present,
	};

	/* Our own blindness is no news of each port. */
	if (!fabric->local_port_inactive)
		look.reach = fabric->targets[port->target].reach |
			     port->track.stale << 2;
	if (pass->new_graph || !port->end.digest)
		look.peer = peer_print(fabric->graph, index);
	return look;
}

static void update_fabric(struct pass pass, const struct ibs_report *report)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_side_table *details =
		ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE);
	uint32_t count = fabric->graph->port_count;

	for (uint32_t i = 0; i < count; i++) {
		struct ibs_end *end = ibs_fabric_end_at(fabric, i);

		ibs_fabric_fetch(fabric, i + IBS_PORTS_AHEAD,
				 IBS_AFTER_TALLIES);
		pass.newcomers += end && !end->digest;
		if (!end || !end->digest)
			continue;

		struct look look = look_at_port(&pass, report, details, i);

		follow(&pass, end, &look);
		if (end->digest->written)
			end->digest->backpressured = ibs_is_backpressured(
				fabric, pass.options, i,
				end->digest->sums.peaks[IBS_STALL_PEAK]);
	}
	for (uint32_t i = 0; pass.welcomed < pass.newcomers; i++) {
		struct ibs_end *end = ibs_fabric_end_at(fabric, i);

		if (!end || end->digest)
			continue;

		struct look look = look_at_port(&pass, report, details, i);

		welcome(&pass, end, &look);
	}
}

static void update_host(struct pass pass, const struct ibs_report *report)
{
	const struct ibs_host *host = report->host;

	for (uint32_t i = 0; i < host->port_count; i++)
		pass.newcomers +=
			host->ports[i]->swept && !host->ports[i]->end.digest;
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];
		struct look look = {
			.reach = hca->reachable ? IBS_ANSWERS : IBS_SILENT,
			.flagged = ibs_port_flagged(&report->host_flags, i),
		};

		if (hca->swept && hca->end.digest)
			follow(&pass, &hca->end, &look);
		else if (hca->swept)
			welcome(&pass, &hca->end, &look);
	}
}

void ibs_digests_update(struct ibs_digests *self,
			const struct ibs_report *report)
{
	const struct ibs_options *options = report->options;
	struct pass pass = {
		.options = options,
		.now_ns = report->started_ns,
		.interval_ns = ibs_ns(options->port_interval_s),
		.slack_ns = (report->started_ns - self->swept_ns) / 2,
	};

	/* The commands ask for each port as it is now. */
	if (!pass.interval_ns || options->in_command)
		return;
	self->swept_ns = report->started_ns;
	if (report->host)
		update_host(pass, report);
	if (!report->fabric)
		return;
	pass.new_graph = self->discovered_ns != report->fabric->discovered_ns;
	/* collectd would hold up the sweeps for a minute, to pace so many. */
	pass.quiet_start = options->in_collectd && !self->discovered_ns;
	self->discovered_ns = report->fabric->discovered_ns;
	update_fabric(pass, report);
}
