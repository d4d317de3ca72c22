/* What the tests of notifications share. */
#ifndef LOGIC_PAGING_H
#define LOGIC_PAGING_H

#include "findings.h"

#define WAVE "raised hosts_down warning"

/* From the end of an outage's finding to its all-clear. */
#define LINGER_S 540

/* Sweeps @interval apart, for at least @seconds. */
#define pass(seconds, interval) \
	sweeps(((seconds) + (interval)-1) / (interval), interval)

/* Starts the core with its default times, and lets it settle. */
#define watch(options) (start("%s", options), pass(40, 10))

#define watch_tree(options) (managed_tree(), watch(options))

#define FOR_INTERVALS(interval)                            \
	for (unsigned interval = 1; interval <= 60;        \
	     new_world(), interval = interval == 1  ? 10 : \
				     interval == 10 ? 30 : \
						      interval * 2)

#endif
