/*
 * The wait counter marks the port that is held back, seldom the cause: an
 * overloaded egress sends at line rate and hardly waits, while its feeders
 * stall. So each stall is followed one hop on.
 */
#ifndef IBS_TRACK_CONGESTION_H
#define IBS_TRACK_CONGESTION_H

#include "model/fabric.h"
#include "model/options.h"

/* Below this utilization a port is idle. */
#define IBS_IDLE 0.01

enum ibs_load {
	IBS_LOAD_NONE,
	IBS_LOAD_UNKNOWN,
	IBS_LOAD_FULL,
	IBS_LOAD_STALLED,
};

/* Where a port of a switch leads. */
enum ibs_heading {
	IBS_HEADING_HOST,
	IBS_HEADING_DOWN,
	IBS_HEADING_UP,
	IBS_HEADING_ACROSS, /* to the same tier, or there are no tiers */
};

/* One switch: what each port sends, and what waits to come in by it. */
struct ibs_crossing {
	const struct ibs_fabric *fabric;
	const struct ibs_options *options;
	const struct ibs_node *node;
	uint8_t out[IBS_MAX_NODE_PORTS], in[IBS_MAX_NODE_PORTS];
	uint8_t heading[IBS_MAX_NODE_PORTS];
	unsigned feeders; /* stalled ports that send to it */
	bool outs_unread;
	/* A port to a host is full or stalled; or may be. */
	bool host_loaded, host_unknown;
	bool feeders_unread, feeders_stuck;
};

/* The feeders that something holds back. */
struct ibs_held_back {
	unsigned count;
	bool unknown; /* the count cannot be relied on */
};

void ibs_crossing_survey(struct ibs_crossing *crossing,
			 const struct ibs_fabric *fabric,
			 const struct ibs_options *options, uint32_t node);

/* Whether the feeder at port @in + 1 stalls, and port @out + 1 may be why. */
bool ibs_waits_for_egress(const struct ibs_crossing *crossing, unsigned in,
			  unsigned out);

/* By the switch's cabled port number @n + 1, because it is full. */
struct ibs_held_back ibs_held_by_egress(const struct ibs_crossing *crossing,
					unsigned n);

/* By the switch itself: no full or stalled egress explains them. */
struct ibs_held_back ibs_held_by_switch(const struct ibs_crossing *crossing);

/* Whether the load of a port that waits for its host suits both kinds. */
bool ibs_load_is_borderline(const struct ibs_options *options,
			    const struct ibs_end *end);

/* Its waiting will not show again until somebody clears the counter. */
static inline bool ibs_wait_is_stuck(const struct ibs_end *end)
{
	return end->meter.saturated & IBS_BIT(IBS_XMIT_WAIT);
}

/* These mark and count the stalled ports, within the pass over all links. */
void ibs_backpressure_begin(struct ibs_fabric *fabric);
void ibs_backpressure_add(struct ibs_fabric *fabric,
			  const struct ibs_options *options, uint32_t port);

/* Counts the sweeps for which each port and switch has held others back. */
void ibs_track_congestion(struct ibs_fabric *fabric,
			  const struct ibs_options *options);

/* Whether @port, stalled for that share of a sweep, waits for a switch. */
bool ibs_is_backpressured(const struct ibs_fabric *fabric,
			  const struct ibs_options *options, uint32_t port,
			  double stall_ratio);

#endif
