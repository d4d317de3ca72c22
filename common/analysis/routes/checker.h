/*
 * Takes the forwarding tables from reading to a verdict, a bounded piece of
 * work in each sweep. docs/routes.md describes the stages.
 */
#ifndef IBS_ROUTES_CHECKER_H
#define IBS_ROUTES_CHECKER_H

#include "analysis/routes/balance.h"
#include "analysis/routes/pairs.h"
#include "analysis/routes/passes.h"

enum ibs_check_stage {
	IBS_CHECK_IDLE,
	IBS_CHECK_PAIRS,
	IBS_CHECK_BALANCE,
	IBS_CHECK_CYCLE,
	IBS_CHECK_TURNS,
	IBS_CHECK_LANES,
	IBS_CHECK_PAUSE,
	IBS_CHECK_AGAIN,
};

/* Zero-initialise. */
struct ibs_route_checker {
	struct ibs_passes passes;
	enum ibs_check_stage stage;
	bool is_due;

	struct ibs_route_map map;
	struct ibs_pair_check pairs;
	struct ibs_balance_check balance;
	struct ibs_turn_graph turns;
	struct ibs_route_faults suspects;
	struct ibs_route_faults overtaken; /* the last check's, by changes */
	unsigned cycles_tried;
	bool one_lane; /* the cycle has no other, so nothing need be asked */

	uint32_t checked_in, again_in; /* the sweeps in which these began */
	int64_t suspected_ns;

	/* Routes that are known to be broken are read again and again. */
	uint32_t watched_in;
	int64_t watched_ns;
};

/*
 * Comes after the probes, and before the other tracking. Sets @rediscover to a
 * reason, or to NULL. Returns 0 or -ENOMEM.
 */
int ibs_track_routes(struct ibs_route_checker *self, struct ibs_fabric *fabric,
		     const struct ibs_options *options, int64_t now_ns,
		     const char **rediscover);

void ibs_route_checker_release(struct ibs_route_checker *self);

#endif
