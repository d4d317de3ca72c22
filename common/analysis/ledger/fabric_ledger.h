/* Takes a sweep's readings of a fabric into the ledger. */
#ifndef IBS_LEDGER_FABRIC_LEDGER_H
#define IBS_LEDGER_FABRIC_LEDGER_H

#include "model/fabric.h"
#include "model/report.h"

/*
 * Updates every meter, from the readings of targets that are not in doubt, and
 * empties the readings. Adds to @effort.
 */
void ibs_fabric_ledger_update(struct ibs_fabric *fabric,
			      const struct ibs_options *options, int64_t now_ns,
			      struct ibs_effort *effort);

#endif
