/* The fabric source: keeps the port open and the graph fresh, and sweeps. */
#ifndef IBS_COLLECT_FABRIC_H
#define IBS_COLLECT_FABRIC_H

#include "model/backend.h"
#include "model/fabric.h"
#include "model/report.h"

struct ibs_fabric_collector;

/* These do for the fabric what their namesakes in ibsweep.h say. */
int ibs_fabric_collector_open(struct ibs_fabric_collector **collector,
			      const struct ibs_context *context,
			      struct ibs_error *err);
int ibs_fabric_collector_prepare(struct ibs_fabric_collector *self,
				 int timeout_ms, struct ibs_error *err);
void ibs_fabric_collector_close(struct ibs_fabric_collector *self);

/* Sets *@result, to NULL until there has been a discovery; adds to @effort. */
int ibs_fabric_collector_sweep(struct ibs_fabric_collector *self,
			       struct ibs_fabric **result,
			       struct ibs_effort *effort,
			       struct ibs_error *err);

#endif
