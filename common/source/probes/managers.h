/* The probe that reads the state of each subnet manager. */
#ifndef IBS_PROBES_MANAGERS_H
#define IBS_PROBES_MANAGERS_H

#include "source/probes/probe.h"

/* Lists the targets that claim to be subnet managers, as not yet answered. */
void ibs_probe_list_managers(struct ibs_fabric *fabric);

#endif
