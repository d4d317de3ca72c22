/*
 * Follows the routes of all pairs of hosts. A table ignores a packet's source,
 * so the routes to one LID form a tree, and each switch is visited once for it.
 */
#ifndef IBS_ROUTES_PAIRS_H
#define IBS_ROUTES_PAIRS_H

#include "analysis/routes/cycles.h"

/* Zero it, and set the first three members. */
struct ibs_pair_check {
	const struct ibs_route_map *map;
	struct ibs_turn_graph *turns;
	struct ibs_route_faults *faults;

	struct ibs_route_totals totals;
	uint32_t next; /* destination */

	struct ibs_route_fate *fates; /* by LID of a destination, and switch */
	struct ibs_switch_note *notes;
	uint32_t fate_capacity, note_capacity;
	uint32_t measured_from; /* the switch that the distances are from */
};

/* Empties the faults and the turns. Returns 0 or -ENOMEM. */
int ibs_pair_check_begin(struct ibs_pair_check *check);

/*
 * Goes on until the work has used up @steps, and returns -EAGAIN; or until all
 * is done, and returns 0. May give -ENOMEM.
 */
int ibs_pair_check_run(struct ibs_pair_check *check, int64_t *steps);

void ibs_pair_check_release(struct ibs_pair_check *check);

/* Appends a copy of @fault. Returns 0 or -ENOMEM. */
int ibs_route_faults_add(struct ibs_route_faults *faults,
			 const struct ibs_route_fault *fault);

#endif
