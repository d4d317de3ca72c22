/* The real clock, for frontends. The core asks its backend instead. */
#ifndef IBS_CLOCK_H
#define IBS_CLOCK_H

#include <time.h>

#include "base/util.h"

static inline int64_t ibs_clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * IBS_NS_PER_S + now.tv_nsec;
}

static inline int64_t ibs_now_ns(void)
{
	return ibs_clock_read(CLOCK_MONOTONIC);
}

#endif
