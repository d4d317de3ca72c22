/* Takes a sweep's readings of this host's ports into the ledger. */
#ifndef IBS_LEDGER_HOST_LEDGER_H
#define IBS_LEDGER_HOST_LEDGER_H

#include "model/facts.h"
#include "model/host.h"

/* Adds to @effort. */
void ibs_host_ledger_update(struct ibs_host *host,
			    const struct ibs_options *options,
			    struct ibs_effort *effort);

#endif
