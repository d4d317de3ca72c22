#include "analysis/ledger/totals.h"

#include <math.h>

struct uplinks {
	double bps, capacity_bps;
	double utilization_sum, utilization_max;
	unsigned count;
};

/*
 * Planes of a host that answer at one LID may each give the counters of the
 * whole port. The switch's ports count each plane by itself.
 */
static bool may_count_all_planes(const struct ibs_fabric *fabric, uint32_t port)
{
	if (!ibs_is_plane(fabric->planes, port) ||
	    ibs_graph_on_switch(fabric->graph, port))
		return false;
	IBS_FOR_PLANES (plane, fabric->planes, port)
		if (plane != port &&
		    ibs_fabric_target(fabric, plane)->address.lid ==
			    ibs_fabric_target(fabric, port)->address.lid)
			return true;
	return fabric->planes->ports[port].count == 1;
}

static double flow_bps(const struct ibs_fabric *fabric, uint32_t port,
		       enum ibs_derived own, enum ibs_derived peers)
{
	double bps = fabric->ports[port]->end.meter.derived[own];

	if (!isnan(bps) && !may_count_all_planes(fabric, port))
		return bps;

	uint32_t peer = fabric->graph->ports[port].peer;
	const struct ibs_end *far = ibs_fabric_end(fabric, peer);

	return far && !may_count_all_planes(fabric, peer) ?
		       far->meter.derived[peers] :
		       NAN;
}

double ibs_port_xmit_bps(const struct ibs_fabric *fabric, uint32_t port)
{
	return flow_bps(fabric, port, IBS_XMIT_BPS, IBS_RCV_BPS);
}

static void add_uplink(struct uplinks *uplinks, double bps, int64_t rate_bps)
{
	if (isnan(bps) || !rate_bps)
		return;
	uplinks->bps += bps;
	uplinks->capacity_bps += (double)rate_bps;
	uplinks->utilization_sum += bps / (double)rate_bps;
	uplinks->utilization_max =
		fmax(uplinks->utilization_max, bps / (double)rate_bps);
	uplinks->count++;
}

/* One port with no rate leaves the sums unknown, rather than too low. */
static struct uplinks sum_switch(struct ibs_fabric *fabric,
				 const struct ibs_target *target)
{
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_fabric_node *node = &fabric->nodes[target->node];
	struct uplinks uplinks = { 0 };

	node->ports_up = node->ports_down = 0;
	node->xmit_bps = node->rcv_bps = target->reach == IBS_ANSWERS ? 0 : NAN;
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t port = target->first_port + n,
			 peer = graph->ports[port].peer;
		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		if (!end)
			continue;
		node->ports_down += ibs_link_down(&end->link);
		if (!ibs_link_up(&end->link))
			continue;

		double bps = ibs_port_xmit_bps(fabric, port);

		node->ports_up++;
		node->xmit_bps += bps;
		node->rcv_bps +=
			flow_bps(fabric, port, IBS_RCV_BPS, IBS_XMIT_BPS);
		if (node->tier && peer != IBS_NONE &&
		    fabric->nodes[graph->ports[peer].node].tier > node->tier)
			add_uplink(&uplinks, bps, end->rate_bps);
	}
	node->uplink_imbalance =
		uplinks.count < 2 ? NAN :
				    fmax(0, uplinks.utilization_max -
						    uplinks.utilization_sum /
							    uplinks.count);
	return uplinks;
}

static void count_links(struct ibs_fabric *fabric,
			const struct ibs_target *target)
{
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t port = target->first_port + n;
		uint32_t peer = fabric->graph->ports[port].peer;

		if (peer == IBS_NONE || peer < port ||
		    !ibs_counts_as_link(fabric->planes, fabric->graph, port))
			continue;

		unsigned state = fabric->planes ?
					 ibs_fabric_cable_state(fabric, port) :
					 ibs_fabric_link_state(fabric, port);

		fabric->totals.links++;
		fabric->totals.links_down += state == IBS_STATE_DOWN;
		fabric->totals.links_inactive +=
			state == IBS_STATE_INIT || state == IBS_STATE_ARMED;
	}
}

/* Its link is up as seen from a peer that answers, so it may be sending. */
static bool is_live(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return peer != IBS_NONE &&
	       ibs_link_up(&fabric->ports[peer]->end.link) &&
	       ibs_fabric_target(fabric, peer)->reach != IBS_SILENT;
}

void ibs_totals_update(struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;
	struct ibs_fabric_totals *totals = &fabric->totals;
	struct uplinks tiers[IBS_MAX_TIERS + 1] = { { 0 } };
	bool partial = false;

	*totals = (struct ibs_fabric_totals){ .xmit_bps = NAN };
	for (uint32_t i = 0; i < graph->node_count; i++)
		totals->nodes[graph->nodes[i].type] +=
			ibs_chassis_of(fabric->planes, i) == i;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];
		enum ibs_node_type type = graph->nodes[target->node].type;

		count_links(fabric, target);
		if (type == IBS_SWITCH) {
			struct uplinks own = sum_switch(fabric, target);
			struct uplinks *tier =
				&tiers[fabric->nodes[target->node].tier];

			tier->bps += own.bps;
			tier->capacity_bps += own.capacity_bps;
		} else if (type != IBS_SHARP) {
			double bps =
				ibs_port_xmit_bps(fabric, target->first_port);

			if (!isnan(bps))
				totals->xmit_bps =
					fmax(totals->xmit_bps, 0) + bps;
			else
				partial |= is_live(fabric, target->first_port);
		}
	}
	if (partial)
		totals->xmit_bps = NAN;
	for (int i = 0; i < IBS_MAX_TIERS; i++)
		totals->uplink_utilization[i] =
			tiers[i + 1].capacity_bps > 0 ?
				tiers[i + 1].bps / tiers[i + 1].capacity_bps :
				NAN;
}
