#include "analysis/ledger/error_totals.h"

static void owe_downs(struct ibs_fabric *fabric, uint32_t index, uint32_t downs)
{
	if (!ibs_fabric_end(fabric, index))
		return;

	struct ibs_error_share *share = &fabric->ports[index]->errors;

	share->downs_owed =
		(uint16_t)IBS_MIN(share->downs_owed + downs, UINT16_MAX);
	share->owed_lately =
		(uint16_t)IBS_MIN(share->owed_lately + downs, UINT16_MAX);
}

/*
 * Each end of a cable counts a down, and so does each plane. A host shows it
 * only once it is back, and never if it has booted. So the first end to show a
 * down counts it, and the others owe it until they have been read since.
 */
static uint16_t take_downs(struct ibs_fabric *fabric, uint32_t index)
{
	const struct ibs_meter *meter = &fabric->ports[index]->end.meter;
	struct ibs_error_share *share = &fabric->ports[index]->errors;

	share->uncounted = 0;
	if (!(meter->present & IBS_BIT(IBS_LINK_DOWNS)))
		return 0;

	uint32_t rise =
		IBS_MIN(ibs_error_rise(meter, IBS_LINK_DOWNS), UINT16_MAX);
	uint32_t paid = IBS_MIN(rise, share->downs_owed);
	uint16_t downs = (uint16_t)(rise - paid);
	uint32_t unpaid = share->downs_owed - paid;

	share->downs_owed = (uint16_t)IBS_MIN(unpaid, share->owed_lately);
	if (meter->saturated & IBS_BIT(IBS_LINK_DOWNS) &&
	    ibs_graph_node_of(fabric->graph, index)->type == IBS_HCA)
		share->uncounted = (uint16_t)(unpaid - share->downs_owed);
	share->owed_lately = 0;
	if (!downs)
		return 0;
	IBS_FOR_PLANES (plane, fabric->planes, index) {
		if (plane != index)
			owe_downs(fabric, plane, downs);
		owe_downs(fabric, fabric->graph->ports[plane].peer, downs);
	}
	return downs;
}

void ibs_error_totals_add_news(struct ibs_fabric *fabric, uint32_t index)
{
	struct ibs_fabric_port *port = fabric->ports[index];
	const struct ibs_meter *meter = &port->end.meter;
	struct ibs_error_totals *totals = &fabric->error_totals;

	/* Without a down, somebody has only cleared the counters. */
	if (port->errors.downs_owed &&
	    ibs_meter_begun_again(meter) & IBS_TRAFFIC_COUNTERS)
		port->errors.booted_ns = meter->traffic_ns;
	port->errors.new_downs = take_downs(fabric, index);
	if (!ibs_port_has_error_news(port))
		return;
	totals->symbol_errors += ibs_error_rise(meter, IBS_SYMBOL_ERRORS);
	totals->rcv_errors += ibs_error_rise(meter, IBS_RCV_ERRORS);
	totals->link_recoveries += ibs_error_rise(meter, IBS_LINK_RECOVERIES);
	totals->link_downs += port->errors.new_downs;
	totals->xmit_discards += ibs_error_rise(meter, IBS_XMIT_DISCARDS);
	port->errors.next = fabric->error_news.first;
	fabric->error_news.first = index + 1;
}
