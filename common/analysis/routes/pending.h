/*
 * Somewhere in a large fabric, a host is always rebooting or a switch silent.
 * So a fault cannot wait for all to be calm and known, to be raised or cleared.
 */
#ifndef IBS_ROUTES_PENDING_H
#define IBS_ROUTES_PENDING_H

#include "model/options.h"
#include "model/route_trace.h"

/*
 * For a @fault that was read twice, but amid changes: sets since when that has
 * been so, by the @earlier check's such faults. Returns whether it is too long
 * to be the manager's work in progress.
 */
bool ibs_fault_outlasts_changes(struct ibs_route_fault *fault,
				const struct ibs_route_faults *earlier,
				const struct ibs_options *options,
				int64_t now_ns);

/*
 * Before @suspects are sifted: adds the verdict's faults to its former ones,
 * and notes which of those are mended. Returns 0 or -ENOMEM.
 */
int ibs_faults_note_mended(struct ibs_fabric *fabric,
			   const struct ibs_route_faults *suspects);

#endif
