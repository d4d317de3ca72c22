#include "analysis/ledger/fabric_ledger.h"

#include "analysis/ledger/error_totals.h"
#include "analysis/ledger/ledger.h"
#include "analysis/topology/missing_links.h"
#include "model/read_ahead.h"

/* Devices report a tick size, but these families do not mean what they say. */
static unsigned tick_bytes(const struct ibs_node *node, unsigned lanes,
			   const struct ibs_options *options)
{
	switch (node->type == IBS_SWITCH ? node->device_id : 0) {
	case 0xd2f0: /* Quantum */
	case 0xd2f2: /* Quantum-2 */
	case 0xd2f4: /* Quantum-3 */
		return 8;
	case 0xc738: /* SwitchX */
	case 0xcb20: /* Switch-IB */
	case 0xcf08: /* Switch-IB 2 */
		return 32 * lanes;
	default:
		return options->wait_tick_bytes * lanes;
	}
}

/* Wide errors that are not trusted alone are unknown without the narrow. */
static void await_narrow(struct ibs_fabric *fabric,
			 const struct ibs_target *target, uint32_t index)
{
	struct ibs_fabric_port *port = fabric->ports[index];
	struct ibs_reading *reading = &port->end.reading;
	bool wide = reading->present & reading->wide & IBS_ERROR_COUNTERS;

	if (wide && port->narrow_read)
		port->cross_checked = true;
	else if (wide && ibs_port_needs_narrow(fabric, target, index))
		reading->present &= IBS_TRAFFIC_COUNTERS;
	port->narrow_read = false;
	port->cross_checked &= !port->end.narrow;
}

const char *ibs_fabric_ledger_update(struct ibs_fabric *fabric,
				     const struct ibs_options *options,
				     int64_t now_ns, struct ibs_effort *effort)
{
	const struct ibs_graph *graph = fabric->graph;
	int64_t limit_ns = now_ns - ibs_ns(options->forget_s);
	bool forgotten = false;

	fabric->error_news = (struct ibs_error_news){ 0 };
	for (uint32_t i = 0; i < graph->port_count; i++) {
		struct ibs_fabric_port *port = fabric->ports[i];

		ibs_fabric_read_ahead(fabric, i);
		if (!port)
			continue;

		struct ibs_target *target = &fabric->targets[port->target];
		struct ibs_end *end = &port->end;

		if (target->guid_unverified)
			end->reading.present = 0;
		await_narrow(fabric, target, i);
		ibs_ledger_update(end,
				  tick_bytes(&graph->nodes[target->node],
					     end->link.mode.width, options));
		end->reading.present = 0;
		target->wide_fails |= end->narrow && end->narrow->wide_fails;
		ibs_error_totals_add(fabric, i);

		effort->counters_changed |= ibs_meter_has_news(&end->meter);
		if (end->meter.present)
			effort->ports_read++;
		else if (!ibs_link_down(&end->link))
			effort->ports_missed++;
		forgotten |= port->down_ns &&
			     ibs_link_forgotten(fabric, i, limit_ns);
	}
	return forgotten ? "a link has been down for the forget time" : NULL;
}

void ibs_fabric_ledger_cleared(struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		struct ibs_end *end = ibs_fabric_end(fabric, i);

		if (!end || !end->reading.present)
			continue;
		ibs_ledger_cleared(end, &end->reading,
				   ibs_counters_to_clear(end));
		end->reading.present = 0;
	}
}
