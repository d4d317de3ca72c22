/*
 * Directed routes, from the graph. Where links are made of planes, as at XDR,
 * an SMP that is routed by LID need not arrive.
 */
#ifndef IBS_MAD_DIRECTED_ROUTE_H
#define IBS_MAD_DIRECTED_ROUTE_H

#include "source/mad/transport.h"

#define IBS_MAX_HOPS 63
#define IBS_PERMISSIVE_LID 0xffff

struct ibs_path {
	uint8_t hops;
	uint8_t ports[IBS_MAX_HOPS]; /* by which it leaves each node */
};

/* Finds a way to each switch over the links that are up, if one is needed. */
void ibs_directed_plan(struct ibs_fabric *fabric);

/* The same where none is, for a probe that cannot trust the tables. */
void ibs_directed_plan_anyway(struct ibs_fabric *fabric);

/* Whether the last plan has a way to @target. */
bool ibs_directed_reaches(const struct ibs_fabric *fabric,
			  const struct ibs_target *target);

/* How SMPs reach @target, by the last plan. */
enum ibs_mad_class ibs_smp_class(const struct ibs_fabric *fabric,
				 const struct ibs_target *target);

/* The way to our own port, or to a target whose class is directed. */
void ibs_directed_path(const struct ibs_fabric *fabric,
		       const struct ibs_target *target, struct ibs_path *path);

#endif
