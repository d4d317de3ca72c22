/*
 * Adds up the rises of all ports, and never their totals: a port may come with
 * old counts, and leave with them.
 */
#ifndef IBS_LEDGER_ERROR_TOTALS_H
#define IBS_LEDGER_ERROR_TOTALS_H

#include "model/fabric.h"

void ibs_error_totals_add_news(struct ibs_fabric *fabric, uint32_t index);

/* Takes in the port at @index, once in each sweep, after its ledger. */
static inline void ibs_error_totals_add(struct ibs_fabric *fabric,
					uint32_t index)
{
	const struct ibs_fabric_port *port = fabric->ports[index];

	fabric->error_news.read |= port->end.meter.present;
	if (ibs_port_has_error_news(port) || port->errors.downs_owed)
		ibs_error_totals_add_news(fabric, index);
}

#endif
