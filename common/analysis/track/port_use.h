/* The one place that decides which of this host's ports are data ports. */
#ifndef IBS_TRACK_PORT_USE_H
#define IBS_TRACK_PORT_USE_H

#include "model/host.h"

/* Sets the use, lead and named of each port's track, and the host's lost. */
void ibs_track_port_uses(struct ibs_host *host,
			 const struct ibs_options *options);

#endif
