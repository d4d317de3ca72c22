/* The local port that the fabric is swept through, and what is wrong with it.
 */
#ifndef IBS_COLLECT_OWN_PORT_H
#define IBS_COLLECT_OWN_PORT_H

#include "source/mad/window.h"

/* Zero it, and set the first three members. */
struct ibs_own_port {
	const struct ibs_context *context;
	const struct ibs_fabric *fabric;
	struct ibs_window *window;

	struct ibs_local_port local;
	struct ibs_latch trouble, partition_trouble;
};

/* Opens the window on it, unless that is open. */
int ibs_own_port_connect(struct ibs_own_port *self, struct ibs_error *err);

/* The subnet manager may have changed its P_Key table. */
void ibs_own_port_refresh(struct ibs_own_port *self);

/* Why the fabric's local port is inactive. Always an error. */
int ibs_own_port_diagnose(struct ibs_own_port *self, struct ibs_error *err);

/* Logs the start and the end of a trouble. Returns @rc, with @why in @err. */
int ibs_own_port_report(struct ibs_own_port *self, int rc,
			const struct ibs_error *why, struct ibs_error *err);

#endif
