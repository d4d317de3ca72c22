/* Sends the directed SMPs that libibnetdisc does not. */
#ifndef IBS_DISCOVER_QUERIER_H
#define IBS_DISCOVER_QUERIER_H

#include <infiniband/ibnetdisc.h>

#include "source/discovery/keyed_walk.h"

/* As ibs_graph_mend(), for at most @limit_s, through that port of @device. */
int mend_through(struct ibs_graph **graph, const char *device, int number,
		 const ibnd_config_t *config, double limit_s,
		 enum ibs_mending when);

/* As ibs_keyed_walk(), likewise, but for as long as it takes. */
int walk_through(struct ibs_graph **graph, const char *device, int number,
		 const ibnd_config_t *config,
		 const struct ibs_discovery_keys *keys, struct ibs_error *err);

#endif
