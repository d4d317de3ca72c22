/*
 * Discovers a fabric whose ports have different M_Keys, which libibnetdisc
 * cannot: it takes one key. Here the graph begins as our own node, and mend.h
 * finds the rest.
 *
 * A protected port does not tell its GUID without its key, so the far end of a
 * cable is looked up in OpenSM's neighbors file, as OpenSM itself does. Keys
 * are never tried out: a wrong one is counted, raises a trap, and starts the
 * lease after which the port drops its protection.
 */
#ifndef IBS_DISCOVERY_KEYED_WALK_H
#define IBS_DISCOVERY_KEYED_WALK_H

#include "source/discovery/key_stream.h"
#include "source/discovery/mend.h"

/*
 * Requests to our own port, or through a cable whose far end has no known key.
 * Those carry none, which is enough below protection level 2.
 */
#define IBS_UNSURE_ATTEMPTS 3

/* How the message about such far ends begins, if they stay silent. */
#define IBS_UNKNOWN_KEYS "no M_Key is known for what is cabled to"

/*
 * The caller destroys *@graph, even after a failure. After success @err is that
 * message, or empty.
 */
int ibs_keyed_walk(const struct ibs_discovery_keys *keys,
		   const struct ibs_querier *wire, struct ibs_graph **graph,
		   struct ibs_error *err);

#endif
