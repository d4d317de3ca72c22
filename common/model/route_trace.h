/* Follows one route through the tables and the present graph. */
#ifndef IBS_MODEL_ROUTE_TRACE_H
#define IBS_MODEL_ROUTE_TRACE_H

#include "model/routes.h"

struct ibs_trace {
	enum ibs_route_end end;
	uint32_t node; /* the switch at which it ends */
	unsigned count;
	/* By which it leaves each switch; the last may be what is wrong. */
	uint32_t ports[IBS_MAX_ROUTE_SWITCHES];
};

/* Takes only entries that were read in the errand's sweep or later. */
void ibs_route_trace(const struct ibs_fabric *fabric,
		     const struct ibs_route_errand *errand,
		     struct ibs_trace *trace);

/* The table that @trace waits for; NULL if it has ended, or never will. */
struct ibs_switch_table *ibs_trace_awaits(const struct ibs_fabric *fabric,
					  const struct ibs_trace *trace);

/*
 * What becomes of packets that leave by a switch's @port, or IBS_NONE: they go
 * on, are blocked, find no cable, or arrive at whichever node is there.
 */
enum ibs_route_end ibs_route_exit(const struct ibs_fabric *fabric,
				  uint32_t port);

/* The switch that @target is, or is cabled to; or NULL. */
const struct ibs_target *ibs_home_switch(const struct ibs_fabric *fabric,
					 const struct ibs_target *target);

/* The route from @from to the first LID of @to. */
struct ibs_route_errand ibs_errand_between(const struct ibs_fabric *fabric,
					   const struct ibs_target *from,
					   const struct ibs_target *to,
					   uint32_t since);

/* Whether the subnet manager should have routes to @target. */
bool ibs_target_is_routed(const struct ibs_fabric *fabric,
			  const struct ibs_target *target);

static inline bool ibs_address_has(const struct ibs_address *address,
				   unsigned lid)
{
	return address->lid && lid - address->lid < 1U << address->lmc;
}

#endif
