/*
 * The local port that the fabric is swept through, and what is wrong with it.
 * It is open only during a sweep, as an open umad device keeps its kernel
 * module from being unloaded.
 */
#ifndef IBS_COLLECT_OWN_PORT_H
#define IBS_COLLECT_OWN_PORT_H

#include "source/mad/window.h"

/* Zero it, and set the first three members. */
struct ibs_own_port {
	const struct ibs_context *context;
	const struct ibs_fabric *fabric;
	struct ibs_window *window;

	uint64_t earlier_guid; /* of the port that the last run used; or 0 */

	struct ibs_local_port local;
	bool followed;	/* by its GUID: another port may be another rail */
	bool restarted; /* its driver has, since the caller cleared this */
	struct ibs_latch trouble, partition_trouble;
};

/* Finds it, and opens the closed window on it. */
int ibs_own_port_connect(struct ibs_own_port *self, struct ibs_error *err);

/* Whether it is still as it was: not renamed, restarted or gone. */
bool ibs_own_port_is_unchanged(struct ibs_own_port *self);

/* The subnet manager may have changed its P_Key table. */
void ibs_own_port_refresh(struct ibs_own_port *self);

/* Why the fabric's local port is inactive. Always an error. */
int ibs_own_port_diagnose(struct ibs_own_port *self, struct ibs_error *err);

/* Logs the start and the end of a trouble. Returns @rc, with @why in @err. */
int ibs_own_port_report(struct ibs_own_port *self, int rc,
			const struct ibs_error *why, struct ibs_error *err);

#endif
