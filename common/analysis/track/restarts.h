/*
 * Tells a switch that restarts from cables that flap: its links all go down
 * together. The signs come in over several sweeps, because its hosts can be
 * read only once it is back. So a down is first counted against its link, and
 * taken back when the restart is certain.
 */
#ifndef IBS_TRACK_RESTARTS_H
#define IBS_TRACK_RESTARTS_H

#include "model/fabric.h"
#include "model/options.h"

/* If the link at @port has just dropped, its switches may be the cause. */
void ibs_suspect_restart(struct ibs_fabric *fabric, uint32_t port,
			 int64_t now_ns);

/* With --health: it is, if its uptime has just fallen. */
void ibs_suspect_by_uptime(struct ibs_fabric *fabric,
			   struct ibs_target *target);

/* After the links, for a switch that is suspected or has restarts. */
void ibs_track_restarts(struct ibs_fabric *fabric,
			const struct ibs_options *options,
			struct ibs_target *target, int64_t now_ns);

#endif
