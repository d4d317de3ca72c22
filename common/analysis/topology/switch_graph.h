/*
 * A graph's switches alone, numbered from 0, with parallel links merged and
 * loopback cables left out. A chassis of planes is one switch. Shapes are
 * recognised on this.
 */
#ifndef IBS_TOPOLOGY_SWITCH_GRAPH_H
#define IBS_TOPOLOGY_SWITCH_GRAPH_H

#include "model/planes.h"

/* A directed route has at most 63 hops, from the middle to either end. */
#define IBS_MAX_DIAMETER 126
/* So many searches cost no more than one. */
#define IBS_SEARCHES 64

struct ibs_switch_graph {
	uint32_t count;
	uint32_t *node;	     /* each switch's index in the graph */
	uint32_t *switch_of; /* by node; IBS_NONE unless it is a switch */
	uint32_t *hosts;     /* cables to HCAs and routers */
	/* Those of switch s are from first[s] up to first[s + 1]. */
	uint32_t *first, *neighbours;

	/* Scratch, one entry per switch. */
	uint32_t *queue;
	uint64_t *reached, *reached_next;
};

/* Returns 0 or -ENOMEM; release @self either way. */
int ibs_switch_graph_init(struct ibs_switch_graph *self,
			  const struct ibs_graph *graph,
			  const struct ibs_planes *planes);
void ibs_switch_graph_release(struct ibs_switch_graph *self);

/* Whether the cable at @port counts. */
typedef bool ibs_cable_filter(const void *context, uint32_t port);

/* Makes neighbours only of the switches that a cable joins which @counts. */
void ibs_switch_graph_keep(struct ibs_switch_graph *self,
			   const struct ibs_graph *graph,
			   const struct ibs_planes *planes,
			   ibs_cable_filter *counts, const void *context);

static inline uint32_t ibs_switch_graph_degree(
	const struct ibs_switch_graph *self, uint32_t s)
{
	return self->first[s + 1] - self->first[s];
}

/*
 * On entry @hops is 0 at the switches to start from and IBS_NONE elsewhere.
 * Fills in each distance and returns the longest, or IBS_NONE if some switch
 * is out of reach.
 */
uint32_t ibs_switch_graph_measure(struct ibs_switch_graph *self,
				  uint32_t *hops);

#define IBS_OUT_OF_REACH UINT8_MAX

/* Sets @hops[s * @count + i] to the distance of switch s from @starts[i]. */
void ibs_switch_graph_tabulate(struct ibs_switch_graph *self,
			       const uint32_t *starts, uint32_t count,
			       uint8_t *hops);

/* The most hops from one of 1 to IBS_SEARCHES @starts to a switch in reach. */
unsigned ibs_switch_graph_reach(struct ibs_switch_graph *self,
				const uint32_t *starts, uint32_t count);

/* The share of the pairs of these @count switches that are within @hops. */
double ibs_switch_graph_share_within(struct ibs_switch_graph *self,
				     const uint32_t *switches, uint32_t count,
				     unsigned hops);

#endif
