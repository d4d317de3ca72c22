#include "analysis/track/digests.h"

#include <stdlib.h>

#include "analysis/track/congestion.h"
#include "base/clock.h"
#include "model/digest.h"
#include "model/fabric.h"
#include "model/host.h"
#include "model/port_details.h"
#include "model/read_ahead.h"

/* Beyond the room: both ends of one cable. */
#define LEAST_EARLY_PORTS 2

struct pass {
	const struct ibs_options *options;
	int64_t now_ns, interval_ns;
	int64_t slack_ns; /* half the time since the sweep before */
	bool new_graph;
	/* Ports without a digest: all of them, and those that have got one. */
	uint32_t newcomers, welcomed;
	uint32_t written;
	uint32_t waiting[IBS_PORT_CHANGED + 1]; /* by their news */
};

/* What this sweep knows of a port, beside its end. */
struct look {
	uint8_t reach; /* 0: as before */
	bool flagged, has_details;
	uint64_t tags; /* a hash of its peer or its device; 0: as before */
};

/* Ethernet has a rate, but no width or speed. */
static uint64_t link_print(const struct ibs_end *end)
{
	const struct ibs_link *link = &end->link;

	return (uint64_t)end->rate_bps << 20 ^ link->state ^
	       link->phys_state << 4 ^ link->mode.width << 8 ^
	       link->mode.speed << 12;
}

/* Returns whether the port is not as it was at the last look. */
static bool take_look(const struct pass *pass, struct ibs_end *end,
		      const struct look *look)
{
	struct ibs_digest *digest = end->digest;
	uint64_t link = link_print(end);
	bool changed = link != digest->link ||
		       look->flagged != digest->flagged ||
		       (look->reach && look->reach != digest->reach) ||
		       (look->tags && look->tags != digest->tags);

	if (digest->ends) {
		digest->sums = (struct ibs_sums){ 0 };
		digest->wanted = digest->flagged;
		digest->ends = digest->written = false;
	}
	digest->wanted |=
		look->flagged || pass->options->detail > IBS_DETAIL_SUMMARY;
	digest->link = link;
	digest->flagged = look->flagged;
	if (look->reach)
		digest->reach = look->reach;
	if (look->tags)
		digest->tags = look->tags;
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

static void end_digest(struct pass *pass, struct ibs_digest *digest)
{
	digest->ends = true;
	digest->written = digest->wanted;
	digest->sudden = digest->news;
	digest->news = IBS_PORT_CALM;
	pass->written += digest->written;
}

static void follow(struct pass *pass, struct ibs_end *end,
		   const struct look *look)
{
	struct ibs_digest *digest = end->digest;

	if (take_look(pass, end, look))
		digest->news = IBS_PORT_CHANGED;
	else if (end->meter.risen & IBS_ERROR_COUNTERS)
		digest->news = IBS_MAX(digest->news, IBS_PORT_ERRS);
	ibs_digest_add(end);

	bool turn = take_turn(pass, digest);

	/* The further counters are true only of the sweep that read them. */
	digest->details_owed |= turn;
	if (turn || (look->has_details && digest->details_owed))
		end_digest(pass, digest);
	digest->details_owed &= !look->has_details;
	pass->waiting[digest->news] += digest->wanted;
}

/* Those that come together share the interval out among them. */
static void welcome(struct pass *pass, struct ibs_end *end,
		    const struct look *look)
{
	double share = (double)++pass->welcomed / pass->newcomers;
	struct ibs_digest *digest = end->digest = calloc(1, sizeof(*digest));

	if (!digest)
		return;
	take_look(pass, end, look);
	ibs_digest_begin(end);
	digest->last_turn_ns = pass->now_ns;
	digest->turn_ns =
		pass->now_ns + (int64_t)(share * (double)pass->interval_ns);
	digest->news = look->flagged ? IBS_PORT_CHANGED : IBS_PORT_NEW;
	pass->waiting[digest->news] += digest->wanted;
}

static bool has_news(const struct ibs_end *end)
{
	return end && end->digest && end->digest->news && end->digest->wanted;
}

/*
 * collectd sweeps again only when its values are out, so a flood of news would
 * delay the next finding. What does not fit waits for a later sweep, or for
 * its turn. This leaves in waiting[] how many may go now, and returns their
 * sum.
 */
static uint32_t allot_room(struct pass *pass)
{
	uint32_t all = pass->options->port_room ? pass->options->port_room :
						  UINT32_MAX;
	uint32_t room =
		IBS_MAX(all - IBS_MIN(all, pass->written), LEAST_EARLY_PORTS);
	uint32_t count = 0;

	for (int news = IBS_PORT_CHANGED; news > IBS_PORT_CALM; news--) {
		pass->waiting[news] =
			IBS_MIN(pass->waiting[news], room - count);
		count += pass->waiting[news];
	}
	return count;
}

static uint64_t peer_print(const struct ibs_graph *graph, uint32_t port)
{
	uint32_t peer = graph->ports[port].peer;

	if (peer == IBS_NONE)
		return UINT64_MAX;
	return ibs_index_key(ibs_graph_node_of(graph, peer)->guid,
			     graph->ports[peer].number);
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
		look.tags = peer_print(fabric->graph, index);
	return look;
}

static void note_backpressure(const struct pass *pass,
			      const struct ibs_fabric *fabric, uint32_t port)
{
	struct ibs_digest *digest = fabric->ports[port]->end.digest;

	if (digest->written)
		digest->backpressured = ibs_is_backpressured(
			fabric, pass->options, port,
			digest->sums.peaks[IBS_STALL_PEAK]);
}

static void write_news(struct pass *pass, const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0, left = allot_room(pass); left; i++) {
		struct ibs_end *end = ibs_fabric_end_at(fabric, i);

		if (!has_news(end) || !pass->waiting[end->digest->news])
			continue;
		pass->waiting[end->digest->news]--;
		left--;
		end_digest(pass, end->digest);
		note_backpressure(pass, fabric, i);
	}
}

static void update_fabric(struct pass pass, const struct ibs_report *report)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_side_table *details =
		ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE);

	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		struct ibs_end *end = ibs_fabric_end_at(fabric, i);

		ibs_fabric_fetch(fabric, i + IBS_PORTS_AHEAD,
				 IBS_AFTER_TALLIES);
		pass.newcomers += end && !end->digest;
		if (!end || !end->digest)
			continue;

		struct look look = look_at_port(&pass, report, details, i);

		follow(&pass, end, &look);
		note_backpressure(&pass, fabric, i);
	}
	for (uint32_t i = 0; pass.welcomed < pass.newcomers; i++) {
		struct ibs_end *end = ibs_fabric_end_at(fabric, i);

		if (!end || end->digest)
			continue;

		struct look look = look_at_port(&pass, report, details, i);

		welcome(&pass, end, &look);
	}
	write_news(&pass, fabric);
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
			.tags = ibs_text_hash(hca->device),
		};

		if (!hca->swept)
			continue;
		if (hca->end.digest)
			follow(&pass, &hca->end, &look);
		else
			welcome(&pass, &hca->end, &look);
		if (has_news(&hca->end))
			end_digest(&pass, hca->end.digest);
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
	self->discovered_ns = report->fabric->discovered_ns;
	update_fabric(pass, report);
}
