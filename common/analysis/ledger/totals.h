/* Sums the ports of a fabric up: by switch, by tier and in all. */
#ifndef IBS_LEDGER_TOTALS_H
#define IBS_LEDGER_TOTALS_H

#include "model/fabric.h"

void ibs_totals_update(struct ibs_fabric *fabric);

/* What @port sends, by its own count or else its peer's; NAN if unknown. */
double ibs_port_xmit_bps(const struct ibs_fabric *fabric, uint32_t port);

#endif
