/*
 * What puts cables right. A cable in a wrong port keeps another from its own,
 * so they form chains and rings, in which one plug of each cable is moved.
 */
#ifndef IBS_PLAN_MOVES_H
#define IBS_PLAN_MOVES_H

#include "model/fabric.h"

struct ibs_move {
	uint32_t from; /* the port that has the plug */
	/* Both IBS_NONE if the cable is one too many. */
	uint32_t to;	/* IBS_NONE if that node is not there */
	uint32_t meant; /* the same in the plan, if that has it */
};

/* Zero-initialise, and free the items. */
struct ibs_moves {
	/* Each frees the next one's port; in a ring, it takes the next plug's.
	 */
	struct ibs_move *items;
	uint32_t count, capacity;
	bool ring;
	uint32_t lacking; /* a port of the plan that needs a new cable then */
};

/* For the miscabled @port, and all that hang on it. Returns 0 or -ENOMEM. */
int ibs_moves_find(const struct ibs_fabric *fabric, uint32_t port,
		   struct ibs_moves *moves);

/* How little walking it takes to move a plug from @a to @b; 0 is worst. */
unsigned ibs_move_ease(const struct ibs_fabric *fabric, uint32_t a, uint32_t b);

#endif
