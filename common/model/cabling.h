/* How the graph that was found differs from the one that was expected. */
#ifndef IBS_MODEL_CABLING_H
#define IBS_MODEL_CABLING_H

#include <stdint.h>

/* One difference per cable or node. Unused indices are IBS_NONE. */
enum ibs_difference_type {
	/* The cable at port @expected is gone, and both its ports are empty. */
	IBS_CABLE_MISSING,
	/*
	 * The cable at port @found should lead to the peer of @expected, which
	 * is that same port in the expected graph. It is the host's end, if
	 * the host is there.
	 */
	IBS_CABLE_MOVED,
	/* Neither end of the cable at port @found was meant to be cabled. */
	IBS_CABLE_EXTRA,
	/* Node @found, with a new GUID, is where node @expected should be. */
	IBS_NODE_SWAPPED,
};

struct ibs_difference {
	enum ibs_difference_type type;
	uint32_t expected, found;
};

struct ibs_cabling {
	struct ibs_difference *differences;
	uint32_t count, capacity;
	/* Each node's counterpart, itself or its replacement, or IBS_NONE. */
	uint32_t *found_node;	 /* by expected node */
	uint32_t *expected_node; /* by found node */
};

/* Frees the arrays. A zeroed cabling may be released. */
void ibs_cabling_release(struct ibs_cabling *cabling);

#endif
