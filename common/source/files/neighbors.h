/* OpenSM's file "neighbors": which port was last seen at each cable's end. */
#ifndef IBS_FILES_NEIGHBORS_H
#define IBS_FILES_NEIGHBORS_H

#include "base/error.h"
#include "base/index.h"

/* Zero-initialise. */
struct ibs_neighbors {
	uint64_t *far_guids;
	uint32_t count, capacity;
	struct ibs_index by_near_end;
};

/* Fills the empty @neighbors; after a failure, with the lines before it. */
int ibs_neighbors_load(const char *path, struct ibs_neighbors *neighbors,
		       struct ibs_error *err);

/* The GUID of the port that is cabled to this one, or 0. */
uint64_t ibs_neighbor_of(const struct ibs_neighbors *neighbors,
			 uint64_t port_guid, unsigned number);

void ibs_neighbors_release(struct ibs_neighbors *neighbors);

#endif
