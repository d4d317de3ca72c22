/*
 * libibnetdisc has one time-out for all nodes, and a node states its response
 * time only when it answers. So a discovery is quick at first, and is repeated
 * with patience only if that would find more.
 */
#ifndef IBS_DISCOVER_GAPS_H
#define IBS_DISCOVER_GAPS_H

#include <stdbool.h>

#include <infiniband/ibnetdisc.h>

#include "model/graph.h"

/* A quick discovery, and its graph with what has been mended since. */
struct quick {
	const ibnd_fabric_t *fabric;
	const struct ibs_graph *graph;
};

/* Whether a node may have been too slow. Sends nothing. */
bool has_gaps(const struct quick *quick, const ibnd_config_t *config);

/*
 * Whether @quick, which took @took_s with @config, lacks what a node is only
 * slow to tell. Asks those that were silent again, for about as long.
 */
bool has_slow_nodes(const struct quick *quick, const char *device, int port,
		    const ibnd_config_t *config, double took_s);

/* The time-out for each attempt that lets those nodes answer. */
unsigned patient_timeout_ms(const ibnd_config_t *config);

#endif
