/* Takes a sweep's readings of a fabric into the ledger, and empties them. */
#ifndef IBS_LEDGER_FABRIC_LEDGER_H
#define IBS_LEDGER_FABRIC_LEDGER_H

#include "model/fabric.h"
#include "model/facts.h"

/*
 * Updates every meter, from the targets whose GUID is not in question, and adds
 * to @effort. Returns a reason for a discovery, or NULL.
 */
const char *ibs_fabric_ledger_update(struct ibs_fabric *fabric,
				     const struct ibs_options *options,
				     int64_t now_ns, struct ibs_effort *effort);

/* Takes the readings that came in reply to our clearing of counters. */
void ibs_fabric_ledger_cleared(struct ibs_fabric *fabric);

#endif
