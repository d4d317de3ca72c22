/*
 * Sleeps until there is work, and notes how long the CPU then kept us from it:
 * software timestamps would take that for time on the network.
 */
#ifndef IBS_PROBE_SLEEPER_H
#define IBS_PROBE_SLEEPER_H

#include <poll.h>

#include "base/error.h"
#include "network.h"

struct ibs_sleeper {
	int timer_fd, schedstat_fd;
	int64_t armed_ns, woke_ns;
	int64_t unseen_ns; /* before woke_ns, in which work may have waited */
	int64_t late_ns;   /* of the last timer */
};

int ibs_sleeper_open(struct ibs_sleeper *self, struct ibs_error *err);

/* The first of @fds is its own. The run queue is watched only if @careful. */
void ibs_sleeper_sleep(struct ibs_sleeper *self, struct pollfd *fds,
		       unsigned count, int64_t until_ns, bool careful);

/* For a completion that was taken from its queue just now. */
struct ibs_stamp ibs_sleeper_stamp(const struct ibs_sleeper *self);

#endif
