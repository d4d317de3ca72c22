/*
 * What the check of the forwarding tables found. It names nodes by GUID, as it
 * outlasts graphs. A pair is two host ports, in one direction.
 */
#ifndef IBS_MODEL_ROUTE_VERDICT_H
#define IBS_MODEL_ROUTE_VERDICT_H

#include <stdint.h>

#include "model/kinds.h"

/* The switches of a route, or of a cycle. */
#define IBS_MAX_ROUTE_SWITCHES 64

/* How a route goes on from a switch, or how it ends. */
enum ibs_route_end {
	IBS_ROUTE_GOES_ON,
	IBS_ROUTE_ARRIVES,
	IBS_ROUTE_UNREAD,
	IBS_ROUTE_BLOCKED, /* by a link that is not active */
	/* The faults. */
	IBS_ROUTE_NO_ENTRY,
	IBS_ROUTE_UNCABLED,
	IBS_ROUTE_WRONG_NODE,
	IBS_ROUTE_CIRCLES,
};

static inline bool ibs_route_is_broken(enum ibs_route_end end)
{
	return end >= IBS_ROUTE_NO_ENTRY;
}

/* One route that shows a fault. */
struct ibs_route_example {
	uint64_t from, culprit; /* switches */
	uint64_t to;
	uint16_t lid;
	uint8_t to_port; /* 0 for a switch */
	uint8_t end;	 /* enum ibs_route_end */
};

struct ibs_route_fault {
	enum ibs_kind kind;
	uint64_t guid;	 /* of its switch */
	uint8_t out;	 /* the port of the example, or the busiest */
	int64_t seen_ns; /* since when it has been read twice, amid changes */

	/* Of route_missing and route_loop. */
	struct ibs_route_example example;
	uint64_t pairs;
	uint32_t destinations;
	uint32_t culprits; /* switches that break the example's LID */
	bool mended;	   /* of a former fault: what showed it is gone */

	/* Of route_imbalance. */
	uint32_t load, upward;	  /* LIDs: by that port, and by all uplinks */
	uint32_t uplinks, others; /* the latter: switches like it */
};

struct ibs_route_faults {
	struct ibs_route_fault *items;
	uint32_t count, capacity;
};

#define IBS_UNASKED UINT8_MAX

/* A route's way through one switch. */
struct ibs_passage {
	uint64_t guid;
	uint8_t in, out;
	uint8_t lane; /* that it leaves on, or IBS_UNASKED */
};

/* A route that takes two links of a cycle, one after the other. */
struct ibs_cycle_turn {
	uint64_t from; /* its first switch */
	uint16_t source_lid, lid;
	uint8_t level; /* its SL, or IBS_UNASKED */
	struct ibs_passage passages[2];
};

/* Each turn's second link is the first of the next. */
struct ibs_cycle {
	struct ibs_cycle_turn turns[IBS_MAX_ROUTE_SWITCHES];
	unsigned count;
	bool asking; /* the probe is to fill in levels and lanes */
	uint8_t strikes;
};

enum ibs_credit {
	IBS_CYCLES_UNKNOWN, /* there are cycles, and no lanes to be had */
	IBS_NO_CYCLE,
	IBS_CYCLES_SEPARATED, /* the cycles that were tried change lanes */
	IBS_CYCLE_IN_ONE_LANE,
};

struct ibs_route_totals {
	uint64_t checked, missing, looping; /* pairs */
	uint64_t unchecked;		    /* further ones */
	uint32_t switches, switches_unread;
	unsigned max_hops; /* links, those of the hosts included */
	enum ibs_credit credit;
	int64_t read_ns; /* nothing was read earlier; 0: there are no totals */
};

struct ibs_route_verdict {
	struct ibs_route_totals totals;
	struct ibs_route_faults faults; /* each was read twice */
	struct ibs_route_faults former; /* those whose findings may be left */
	struct ibs_cycle loop;		/* that of credit_loop */
	struct ibs_cycle former_loop;
	/* Of the latest check, which may have been too unsure for totals. */
	bool complete; /* a fault that it lacks is not there */
	bool balance_checked, credit_checked; /* likewise, for these */
	bool bypassed;	  /* packets arrive that the tables would drop */
	bool all_counted; /* its faults cut no more pairs than they say */
	uint8_t retries;  /* checks in a row that the tables have overtaken */
};

#endif
