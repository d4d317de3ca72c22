/*
 * Tables are read over minutes, and the manager writes them block by block. So
 * what a check finds is only a suspicion until it has been read again.
 */
#ifndef IBS_ROUTES_CONFIRM_H
#define IBS_ROUTES_CONFIRM_H

#include "model/route_trace.h"

/* Adds the errands that read the routes of @faults from sweep @since on. */
int ibs_faults_add_errands(struct ibs_routes *routes,
			   const struct ibs_route_faults *faults,
			   const struct ibs_cycle *loop, uint32_t since);

/* Makes the @pieces of the tables at fault due at once. */
void ibs_faults_reread(struct ibs_fabric *fabric,
		       const struct ibs_route_faults *faults,
		       const struct ibs_pieces *pieces);

/* Whether those, or the errands from @first on, are unread and can be read. */
bool ibs_faults_are_being_read(const struct ibs_fabric *fabric, uint32_t first);

/* 1 or 0 by what was read from sweep @since on, or -1 unless it arrives. */
int ibs_turn_is_made(const struct ibs_fabric *fabric,
		     const struct ibs_cycle_turn *turn, uint32_t since);

/* Whether @fault is still so by what was read from sweep @since on. */
bool ibs_fault_stands(const struct ibs_fabric *fabric,
		      const struct ibs_route_fault *fault, uint32_t since);

/*
 * Whether a host has just answered although, by what was read from sweep @since
 * on, a switch on the way has no entry for it. Switches can have other tables.
 */
bool ibs_tables_are_bypassed(const struct ibs_fabric *fabric, uint32_t since);

#endif
