/*
 * At XDR a switch can be several ASICs side by side, each a node, and a cable
 * one link to each of them. This says which nodes are one chassis, and which
 * links are one cable. A graph without planes has NULL instead, and the
 * functions here then take each node and link by itself.
 */
#ifndef IBS_MODEL_PLANES_H
#define IBS_MODEL_PLANES_H

#include "model/graph.h"

#define IBS_MAX_PLANES 4

/* A cable has four lanes, which its planes share. */
#define IBS_CABLE_LANES 4

/* The members of a chassis, or of one end of a cable, form a list. */
struct ibs_plane_member {
	uint32_t first; /* it stands for them all */
	uint32_t next;	/* or IBS_NONE */
	uint8_t count;
	uint8_t number;	 /* of its plane, from 1; 0 if it is no plane */
	uint8_t lacking; /* planes that there should be, and the graph lacks */
	bool inner; /* a link within a chassis, or a router or SHARP node */
};

struct ibs_planes {
	struct ibs_plane_member *nodes, *ports; /* by the graph's index */
	unsigned most;				/* of any cable */
};

/* Accepts NULL. */
void ibs_planes_destroy(struct ibs_planes *planes);

/* The node that stands for the chassis of @node. */
static inline uint32_t ibs_chassis_of(const struct ibs_planes *planes,
				      uint32_t node)
{
	return planes ? planes->nodes[node].first : node;
}

/* The port that stands for the cable at @port, at the same end. */
static inline uint32_t ibs_cable_of(const struct ibs_planes *planes,
				    uint32_t port)
{
	return planes ? planes->ports[port].first : port;
}

#define IBS_FOR_ASICS(asic, planes, node)                                    \
	for (uint32_t asic = ibs_chassis_of(planes, node); asic != IBS_NONE; \
	     (asic) = (planes) ? (planes)->nodes[asic].next : IBS_NONE)

#define IBS_FOR_PLANES(plane, planes, port)                                  \
	for (uint32_t plane = ibs_cable_of(planes, port); plane != IBS_NONE; \
	     (plane) = (planes) ? (planes)->ports[plane].next : IBS_NONE)

static inline bool ibs_is_asic(const struct ibs_planes *planes, uint32_t node)
{
	return planes && planes->nodes[node].number;
}

static inline bool ibs_is_plane(const struct ibs_planes *planes, uint32_t port)
{
	return planes && planes->ports[port].number;
}

/* Whether the link at @port stays within a chassis of planes. */
static inline bool ibs_is_inner(const struct ibs_planes *planes, uint32_t port)
{
	return planes && planes->ports[port].inner;
}

/* Whether it joins two ASICs of one. Such links only carry management. */
static inline bool ibs_is_ring(const struct ibs_planes *planes,
			       const struct ibs_graph *graph, uint32_t port)
{
	return ibs_is_inner(planes, port) && ibs_graph_on_switch(graph, port) &&
	       ibs_graph_on_switch(graph, graph->ports[port].peer);
}

/* Whether the link at the cabled @port is the one to count for its cable. */
static inline bool ibs_counts_as_link(const struct ibs_planes *planes,
				      const struct ibs_graph *graph,
				      uint32_t port)
{
	return !planes || (planes->ports[port].first == port &&
			   !ibs_is_ring(planes, graph, port));
}

/* The lanes of the planes that are up in @graph, at the slowest one's speed. */
struct ibs_mode ibs_cable_mode(const struct ibs_planes *planes,
			       const struct ibs_graph *graph, uint32_t port);

#endif
