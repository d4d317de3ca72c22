/*
 * Runs ibsweep-discover. libibnetdisc leaks, cannot be cancelled and aborts
 * its caller on a signal, so it never runs in the agent's own process.
 */
#ifndef IBS_DISCOVERY_HELPER_H
#define IBS_DISCOVERY_HELPER_H

#include <sys/types.h>

#include "model/graph.h"
#include "model/options.h"
#include "source/mad/local_port.h"

/* Zero-initialise. */
struct ibs_helper {
	pid_t pid;   /* 0: none; a killed one stays until it is reaped */
	bool active; /* its result is awaited */
	int graph_fd, log_fd;
	int64_t started_ns, deadline_ns;
};

/* Gives -EBUSY while an earlier helper has not gone. */
int ibs_helper_start(struct ibs_helper *helper,
		     const struct ibs_options *options,
		     const struct ibs_port_name *port, struct ibs_error *err);

/*
 * Never waits: gives -EAGAIN while the helper works. Any other result ends its
 * activity. The caller owns *@graph; *@took_ns is how long the discovery ran.
 */
int ibs_helper_collect(struct ibs_helper *helper, struct ibs_graph **graph,
		       int64_t *took_ns, struct ibs_error *err);

/* Ends any helper, within a quarter of a second. */
void ibs_helper_stop(struct ibs_helper *helper);

/* Writes the path of the helper program into @path, of PATH_MAX bytes. */
int ibs_helper_locate(char *path, struct ibs_error *err);

#endif
