/* What a short run has not seen, and whether a few more sweeps would see it. */
#include "inspect.h"

#include "analysis/track/congestion.h"
#include "inspect/unread.h"

/* Less may be this host pausing, and costs nothing after the retries. */
#define NOTABLE_LOSS 0.02
/* Enough to be sure of a silent node at a loss of 45%. */
#define MOST_SWEEPS_UNDER_LOSS 10

/*
 * A sweep has few SMPs, so theirs is often the worse lane by chance. It counts
 * by itself only if it is three standard errors from the share of both.
 */
static double likeliest_share(const struct ibs_loss_track *loss)
{
	double early = loss->early[IBS_LANE_DATA] + loss->early[IBS_LANE_SMP];
	double late = loss->late[IBS_LANE_DATA] + loss->late[IBS_LANE_SMP];
	double fewest =
		fmin(loss->early[IBS_LANE_DATA], loss->early[IBS_LANE_SMP]);

	if (late >= early || fewest <= 0)
		return loss->share;

	double both = late / early;

	return loss->share - both > 3 * sqrt(both * (1 - both) / fewest) ?
		       loss->share :
		       both;
}

double ibs_mad_loss(const struct ibs_fabric *fabric)
{
	const struct ibs_lacks *lacks = &fabric->graph->lacks;
	double share = likeliest_share(&fabric->track.mad_loss);

	/* The discovery has far fewer samples than the sweeps. */
	if (share < NOTABLE_LOSS && lacks->in_doubt && lacks->attempts)
		share = (double)lacks->lost / lacks->attempts;
	return share < NOTABLE_LOSS ? 0 : share;
}

void ibs_mad_loss_describe(const struct ibs_fabric *fabric,
			   struct ibs_error *text)
{
	ibs_error_set(text,
		      "about %.0f%% of management requests are lost: look for "
		      "errors on this host's link and for other monitors, or "
		      "raise --mad-retries",
		      100 * ibs_mad_loss(fabric));
}

int ibs_discovery_check(const struct ibs_fabric *fabric, struct ibs_error *err)
{
	const struct ibs_lacks *lacks = &fabric->graph->lacks;
	uint32_t node = ibs_graph_find(fabric->graph, lacks->withholder);
	struct ibs_error loss = { "nodes answer late or not at all: raise "
				  "--mad-timeout and --discovery-timeout" };

	if (ibs_mad_loss(fabric) > 0)
		ibs_mad_loss_describe(fabric, &loss);
	if (lacks->in_doubt)
		return ibs_fail(err, EAGAIN,
				"the discovery is incomplete, as %s",
				loss.text);
	if (lacks->withheld)
		return ibs_fail(err, EIO,
				"the discovery is incomplete, as %s did not "
				"give its name or the state of a port: try "
				"again with a longer --mad-timeout",
				node == IBS_NONE ? "a node" :
						   fabric->nodes[node].name);
	return 0;
}

static bool is_under_way(const struct ibs_options *options, unsigned streak)
{
	return streak && streak < (unsigned)options->congestion_sweeps;
}

/* Whether some stall has yet to last for as long as a finding needs. */
static bool stall_is_pending(const struct ibs_report *report, int sweeps)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_options *options = report->options;

	if (!fabric->track.congested)
		return false;
	/* The first sweep has no rates. */
	if (sweeps <= options->congestion_sweeps)
		return true;
	for (uint32_t n = 0; n < fabric->graph->node_count; n++)
		if (is_under_way(options,
				 fabric->nodes[n].track.congested_sweeps))
			return true;
	for (uint32_t port = 0; port < fabric->graph->port_count; port++) {
		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (end &&
		    (is_under_way(options, end->track.congested_sweeps) ||
		     is_under_way(options, end->track.slow_sweeps)))
			return true;
	}
	return false;
}

bool ibs_check_is_unfinished(const struct ibs_report *report, int sweeps)
{
	if (!report->fabric)
		return false;
	/* Stalls that come and go could keep it going for ever. */
	if (sweeps <= 2 * report->options->congestion_sweeps &&
	    stall_is_pending(report, sweeps))
		return true;
	return sweeps < MOST_SWEEPS_UNDER_LOSS &&
	       ibs_mad_loss(report->fabric) > 0 &&
	       !report->fabric->graph->lacks.in_doubt &&
	       ibs_unread_unexplained(report);
}

enum blindness {
	UNREAD,
	STUCK,
	NO_COUNTER,
	NO_TICK,
	BLINDNESS_COUNT,
};

static const char *const reasons[] = {
	[UNREAD] = "the counters could not be read twice in a row",
	[STUCK] = "the wait counter is stuck at its limit: clear it "
		  "with perfquery -R",
	[NO_COUNTER] = "the switch has no wait counter",
	[NO_TICK] = "the tick of the wait counter is unknown: give "
		    "--wait-tick-bytes",
};

static enum blindness blindness_of(const struct ibs_end *end)
{
	const struct ibs_meter *meter = &end->meter;

	if (ibs_wait_is_stuck(end))
		return STUCK;
	/* It comes with the errors, which may have been lost on their own. */
	if (isnan(meter->derived[IBS_XMIT_UTILIZATION]) ||
	    !(meter->present & IBS_ERROR_COUNTERS))
		return UNREAD;
	if (!(meter->present & IBS_BIT(IBS_XMIT_WAIT)))
		return NO_COUNTER;
	return meter->exact & IBS_BIT(IBS_XMIT_WAIT) ? NO_TICK : UNREAD;
}

/* Hosts are left out: the tick of their counters is seldom known. */
static bool should_show_stalls(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[port].peer;

	return peer != IBS_NONE && ibs_graph_on_switch(graph, port) &&
	       !ibs_is_inner(fabric->planes, port) &&
	       ibs_graph_node_of(graph, peer)->type != IBS_SHARP &&
	       ibs_fabric_link_state(fabric, port) == IBS_STATE_ACTIVE;
}

/* It sends and waits, but for how much of the time is unknown. */
static bool waits_unmeasured(const struct ibs_end *host)
{
	return host && isnan(host->meter.derived[IBS_STALL_RATIO]) &&
	       host->meter.derived[IBS_XMIT_UTILIZATION] >= IBS_IDLE &&
	       (host->meter.risen | host->meter.saturated) &
		       IBS_BIT(IBS_XMIT_WAIT);
}

/* Counts such hosts of a switch that has a full port and no finding there. */
static void count_blind_hosts(const struct ibs_report *report, uint32_t node,
			      uint32_t counts[BLINDNESS_COUNT])
{
	const struct ibs_fabric *fabric = report->fabric;
	struct ibs_crossing crossing;
	bool suspect[IBS_MAX_NODE_PORTS];
	unsigned suspects = 0;

	ibs_crossing_survey(&crossing, fabric, report->options, node);
	for (unsigned n = 0; n < crossing.node->port_count; n++) {
		suspect[n] =
			crossing.out[n] == IBS_LOAD_FULL &&
			!ibs_fabric_end(fabric, crossing.node->first_port + n)
				 ->track.congested_sweeps;
		suspects += suspect[n];
	}
	for (unsigned n = 0; n < crossing.node->port_count; n++) {
		uint32_t peer =
			fabric->graph->ports[crossing.node->first_port + n]
				.peer;
		const struct ibs_end *host = ibs_fabric_end(fabric, peer);

		if (suspects > suspect[n] && waits_unmeasured(host) &&
		    ibs_port_in_scope(report, peer) &&
		    !ibs_graph_on_switch(fabric->graph, peer))
			counts[blindness_of(host)]++;
	}
}

/* A full port that only its own switch's hosts feed stalls no switch port. */
static bool hosts_were_checked(const struct ibs_report *report,
			       struct ibs_error *why)
{
	const struct ibs_graph *graph = report->fabric->graph;
	uint32_t counts[BLINDNESS_COUNT] = { 0 };

	for (uint32_t node = 0; node < graph->node_count; node++)
		if (graph->nodes[node].type == IBS_SWITCH)
			count_blind_hosts(report, node, counts);

	uint32_t blind = counts[STUCK] + counts[NO_TICK];
	enum blindness most = counts[STUCK] > counts[NO_TICK] ? STUCK : NO_TICK;

	if (blind)
		ibs_error_set(why,
			      "Congestion was not checked at %u HCA port%s "
			      "that may be "
			      "waiting for a full port, %sbecause %s.",
			      blind, ibs_plural(blind),
			      counts[most] < blind ? "mostly " : "",
			      reasons[most]);
	return !blind;
}

bool ibs_congestion_was_checked(const struct ibs_report *report, int sweeps,
				struct ibs_error *why)
{
	const struct ibs_fabric *fabric = report->fabric;
	uint32_t counts[BLINDNESS_COUNT] = { 0 }, blind = 0, ports = 0;
	enum blindness most = UNREAD;

	if (stall_is_pending(report, sweeps)) {
		ibs_error_set(why,
			      "Congestion was not checked: ports are stalled, "
			      "but a finding needs that to last for %d sweeps "
			      "after the first: give --sweeps %d.",
			      report->options->congestion_sweeps,
			      sweeps > report->options->congestion_sweeps ?
				      2 * sweeps :
				      report->options->congestion_sweeps + 1);
		return false;
	}
	for (uint32_t port = 0; port < fabric->graph->port_count; port++) {
		if (!ibs_port_in_scope(report, port) ||
		    !should_show_stalls(fabric, port))
			continue;

		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		ports++;
		if (!isnan(end->meter.derived[IBS_STALL_RATIO]))
			continue;
		blind++;
		if (++counts[blindness_of(end)] > counts[most])
			most = blindness_of(end);
	}
	if (blind)
		ibs_error_set(why,
			      "Congestion was not checked at %u of %u switch "
			      "ports%s %s.",
			      blind, ports,
			      counts[most] < blind ? ", mostly because" :
						     ", because",
			      reasons[most]);
	return !blind && hosts_were_checked(report, why);
}
