/* Looks for switches of a tree that crowd their routes onto few uplinks. */
#ifndef IBS_ROUTES_BALANCE_H
#define IBS_ROUTES_BALANCE_H

#include "analysis/routes/map.h"

/* Zero it for each check. */
struct ibs_balance_check {
	uint32_t next;		      /* switch */
	struct ibs_route_fault worst; /* its GUID is 0 if there is none */
};

/* Goes on until the work has used up @steps. Returns whether all is done. */
bool ibs_balance_check_run(struct ibs_balance_check *check,
			   const struct ibs_route_map *map, int64_t *steps);

#endif
