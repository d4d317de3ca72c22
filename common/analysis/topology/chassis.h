/* The first half of planes.h: which switch nodes are planes of one chassis. */
#ifndef IBS_TOPOLOGY_CHASSIS_H
#define IBS_TOPOLOGY_CHASSIS_H

#include "model/planes.h"

/* A link that leaves a chassis, and is narrow enough to be a plane. */
struct ibs_outlet {
	uint32_t far; /* the chassis or other node that it leads to */
	uint32_t port;
	uint64_t far_guid; /* of a host's port, if several have it; or 0 */
	uint8_t asic;	   /* its place in the chassis' list, from 0 */
	uint8_t number;	   /* of the port */
	uint8_t cable;	   /* for the caller */
};

struct ibs_outlets {
	struct ibs_outlet items[IBS_MAX_PLANES * IBS_MAX_NODE_PORTS];
	unsigned count;
	unsigned wide;	    /* other links that leave it */
	unsigned most_ring; /* links from any one ASIC to the others */
};

/*
 * Fills in @nodes, one for each of @graph. Returns how many chassis there are,
 * or -ENOMEM.
 */
int ibs_chassis_find(const struct ibs_graph *graph,
		     struct ibs_plane_member *nodes);

/* Those of the chassis that begins at node @first, by far end and number. */
void ibs_outlets_list(struct ibs_outlets *outlets,
		      const struct ibs_graph *graph,
		      const struct ibs_plane_member *nodes, uint32_t first);

/* How many outlets, from the one at @start, lead to the same place. */
unsigned ibs_outlets_bundle(const struct ibs_outlets *outlets, unsigned start);

/* Whether @port is on a host, and another of its cabled ports has its GUID. */
bool ibs_port_shares_guid(const struct ibs_graph *graph, uint32_t port);

#endif
