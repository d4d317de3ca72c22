/* Sends the directed SMPs with which a discovery's gaps are mended. */
#ifndef IBS_DISCOVER_QUERIER_H
#define IBS_DISCOVER_QUERIER_H

#include <infiniband/ibnetdisc.h>

#include "source/discovery/mend.h"

/* As ibs_graph_mend(), for at most @limit_s, through that port of @device. */
int mend_through(struct ibs_graph **graph, const char *device, int number,
		 const ibnd_config_t *config, double limit_s,
		 enum ibs_mending when);

#endif
