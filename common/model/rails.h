/*
 * In a rail-optimised fabric, each leaf has the same card of all its hosts.
 * These are the cables that break that pattern.
 */
#ifndef IBS_MODEL_RAILS_H
#define IBS_MODEL_RAILS_H

#include <stdbool.h>
#include <stdint.h>

/* One job: a cable to be moved, or two to be swapped. */
struct ibs_rail_fault {
	uint32_t port;	/* a card's, whose cable leads to the wrong switch */
	uint32_t leaf;	/* the node that it belongs on */
	uint32_t other; /* the card's port to swap with, or IBS_NONE */
	uint32_t hosts; /* how many like hosts have that card on that leaf */
	/* A further move on the host of the fault before; one finding has both.
	 */
	bool continues;
};

struct ibs_rails {
	struct ibs_rail_fault *faults;
	uint32_t count, capacity;
	bool *judged; /* by port: a pattern says where this card's port belongs
		       */
	uint32_t namings; /* the fabric's, when this was worked out */
};

#endif
