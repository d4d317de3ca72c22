/* Keeps each pair's window, baseline and figures. See docs/latency.md. */
#ifndef IBS_TRACK_LATENCY_H
#define IBS_TRACK_LATENCY_H

#include "model/latency.h"
#include "model/options.h"

/* Takes in one piece of the helper's news. */
void ibs_latency_take(struct ibs_latency *latency,
		      const struct ibs_probe_news *news);

/* Comes after all the news of a sweep. Returns 0 or -ENOMEM. */
int ibs_track_latency(struct ibs_latency *latency,
		      const struct ibs_options *options, int64_t now_ns);

#endif
