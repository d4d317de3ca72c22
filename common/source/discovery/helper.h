/*
 * Runs ibsweep-discover. libibnetdisc leaks, cannot be cancelled and aborts
 * its caller on a signal, so it never runs in the agent's own process.
 */
#ifndef IBS_DISCOVERY_HELPER_H
#define IBS_DISCOVERY_HELPER_H

#include "model/graph.h"
#include "model/keys.h"
#include "source/child.h"
#include "source/mad/local_port.h"

/* How its complaint begins if it could not even read its own node. */
#define IBS_HELPER_NO_ANSWER "nothing answered through"

/* Begins its last argument: for how many seconds it may wait for slow nodes. */
#define IBS_HELPER_PATIENCE "--patience="

/* The keys go to its standard input: anybody can read a command line. */
int ibs_helper_start(struct ibs_child *helper,
		     const struct ibs_local_port *local,
		     const struct ibs_keys *mkeys, struct ibs_error *err);

/*
 * As ibs_child_collect(). The caller owns *@graph; *@took_ns is how long the
 * discovery ran. Only the @first may have failed for want of an M_Key: later
 * ones follow a sweep in which the key worked. After success @err is a warning,
 * or empty.
 */
int ibs_helper_collect(struct ibs_child *helper, bool first,
		       struct ibs_graph **graph, int64_t *took_ns,
		       struct ibs_error *err);

/* Writes the path of the helper program into @path, of PATH_MAX bytes. */
int ibs_helper_locate(char *path, struct ibs_error *err);

#endif
