/* Asks which service level and lanes the routes of a cycle use. */
#ifndef IBS_PROBES_ROUTE_LANES_H
#define IBS_PROBES_ROUTE_LANES_H

#include "source/probes/probe.h"

/* What the probe of routes may still use in this sweep. */
struct ibs_route_ration {
	uint32_t mads;
	int64_t until_ns; /* nothing is sent after this */
};

/* Takes one request from @ration, if there is one. */
bool ibs_ration_take(struct ibs_route_ration *ration,
		     const struct ibs_context *context);

/* Makes @request one that costs a sweep little if it gets no reply. */
void ibs_request_briefly(struct ibs_request *request,
			 const struct ibs_options *options);

/* Directed routes must be planned. Returns what ibs_scheduler_run() does. */
int ibs_ask_lanes(struct ibs_scheduler *scheduler,
		  struct ibs_route_ration *ration);

#endif
