#include "analysis/jobs/job_load.h"

#include <math.h>

#include "analysis/ledger/totals.h"

/* A job's ports are read at different times, so its sums differ this much. */
#define SKEW 0.05

/* A link that is down has no rate, and surely carries nothing. */
static double sent_bps(const struct ibs_fabric *fabric, uint32_t port)
{
	return ibs_fabric_link_state(fabric, port) == IBS_STATE_DOWN ?
		       0 :
		       ibs_port_xmit_bps(fabric, port);
}

struct stalls {
	double worst;
	bool partial; /* a port of a switch gave none */
};

static void add_stall(struct stalls *stalls, const struct ibs_fabric *fabric,
		      uint32_t port)
{
	const struct ibs_end *end = ibs_fabric_end(fabric, port);
	double stall = end->meter.derived[IBS_STALL_RATIO];

	if (!isnan(stall))
		stalls->worst = stalls->worst > stall ? stalls->worst : stall;
	else if (ibs_graph_on_switch(fabric->graph, port) &&
		 ibs_fabric_link_state(fabric, port) != IBS_STATE_DOWN)
		stalls->partial = true;
}

/*
 * Links lose nothing, so a jam anywhere on a path backs up to the leaf where
 * that begins. The ports further on would add only the stalls of other jobs.
 */
static void measure(const struct ibs_placement *placement,
		    const struct ibs_placed_job *placed, struct ibs_job *job)
{
	const struct ibs_fabric *fabric = placement->site.fabric;
	struct stalls stalls = { NAN, job->unmapped };

	job->xmit_bps = job->rcv_bps = 0;
	for (uint32_t i = 0; i < placed->group.port_count; i++) {
		uint32_t port = placed->group.ports[i].port;
		uint32_t peer = fabric->graph->ports[port].peer;

		job->xmit_bps += sent_bps(fabric, port);
		job->rcv_bps += sent_bps(fabric, peer);
		add_stall(&stalls, fabric, port);
		add_stall(&stalls, fabric, peer);
	}
	for (uint32_t i = 0; i < placed->uplink_count; i++)
		add_stall(&stalls, fabric,
			  placement->uplinks[placed->first_uplink + i]);
	/* A stall that was seen is news. "None" needs every port's word. */
	if (stalls.partial &&
	    stalls.worst < placement->site.options->stall_threshold)
		stalls.worst = NAN;
	job->stall_max = stalls.worst;
}

void ibs_jobs_measure(struct ibs_placement *placement)
{
	for (uint32_t job = 0; job < placement->jobs.count; job++)
		measure(placement, &placement->placed[job],
			&placement->jobs.items[job]);
}

static double supply_to_card(const struct ibs_fabric *fabric,
			     const struct ibs_group *group, uint32_t card_port)
{
	uint32_t host = IBS_NONE;
	double bps = 0;

	for (uint32_t i = 0; i < group->port_count; i++)
		if (group->ports[i].port == card_port)
			host = group->ports[i].host;
	for (uint32_t i = 0; i < group->port_count; i++)
		if (group->ports[i].host != host)
			bps += sent_bps(fabric, group->ports[i].port);
	return bps;
}

double ibs_job_supply_bps(const struct ibs_placement *placement, uint32_t job,
			  uint32_t egress)
{
	const struct ibs_site *site = &placement->site;
	const struct ibs_group *group = &placement->placed[job].group;
	uint32_t peer = site->fabric->graph->ports[egress].peer;
	double bps = 0;

	if (!ibs_group_uses(group, site, egress))
		return 0;
	if (placement->jobs.items[job].unmapped)
		return NAN;
	if (!ibs_graph_on_switch(site->fabric->graph, peer))
		return supply_to_card(site->fabric, group, peer);
	for (uint32_t i = 0; i < group->leaf_count; i++) {
		const struct ibs_group_leaf *leaf = &group->leaves[i];

		if (!ibs_group_uses_from(group, site, leaf, egress))
			continue;
		for (uint32_t n = 0; n < leaf->count; n++)
			bps += sent_bps(site->fabric,
					group->ports[leaf->first + n].port);
	}
	return bps;
}

static bool runs_job(const struct ibs_placement *placement, uint32_t card)
{
	return placement->first_at[card] != placement->first_at[card + 1];
}

bool ibs_may_lead_out_of_jobs(const struct ibs_placement *placement,
			      uint32_t egress)
{
	const struct ibs_graph *graph = placement->site.fabric->graph;
	uint32_t peer = graph->ports[egress].peer;

	return ibs_graph_on_switch(graph, peer) ||
	       !runs_job(placement, graph->ports[peer].node);
}

double ibs_job_surplus_bps(const struct ibs_placement *placement, uint32_t job,
			   uint32_t egress)
{
	const struct ibs_job *own = &placement->jobs.items[job];
	double bps = own->xmit_bps - own->rcv_bps;

	if (own->unmapped || !(bps > SKEW * own->xmit_bps))
		return 0;
	return ibs_group_is_before(&placement->placed[job].group,
				   &placement->site, egress) ?
		       bps :
		       0;
}

double ibs_jobless_supply_bps(const struct ibs_placement *placement)
{
	const struct ibs_fabric *fabric = placement->site.fabric;
	double bps = 0;

	for (uint32_t n = 0; n < fabric->graph->node_count; n++) {
		const struct ibs_node *node = &fabric->graph->nodes[n];

		if (node->type == IBS_SWITCH || runs_job(placement, n))
			continue;
		for (uint32_t port = node->first_port;
		     port < node->first_port + node->port_count; port++)
			if (fabric->graph->ports[port].peer != IBS_NONE)
				bps += fmax(sent_bps(fabric, port), 0);
	}
	return bps;
}
