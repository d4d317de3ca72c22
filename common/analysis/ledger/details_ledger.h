/* Totals and rates for the counters that only full detail reads. */
#ifndef IBS_LEDGER_DETAILS_LEDGER_H
#define IBS_LEDGER_DETAILS_LEDGER_H

#include "model/fabric.h"

void ibs_details_ledger_update(struct ibs_fabric *fabric);

#endif
