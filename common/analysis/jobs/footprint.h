/* Whose traffic a finding bears on. */
#ifndef IBS_JOBS_FOOTPRINT_H
#define IBS_JOBS_FOOTPRINT_H

#include "analysis/jobs/group_paths.h"

/* The ports of two whole chassis, which is more than any link adds. */
#define IBS_MAX_FOOTPRINT (2 * IBS_MAX_PLANES * IBS_MAX_NODE_PORTS)

struct ibs_footprint {
	/* No job can start while it lasts, but it names none that runs. */
	bool whole_subnet;
	uint32_t table; /* the switch whose routes are bad, or IBS_NONE */
	/* It bears on whatever leaves by one of these. */
	uint32_t ports[IBS_MAX_FOOTPRINT];
	uint32_t count;
};

void ibs_footprint_of(struct ibs_footprint *self, const struct ibs_site *site,
		      const struct ibs_finding *finding);

/* The port @egress of a switch, and the ports that stall because of it. */
void ibs_footprint_of_jam(struct ibs_footprint *self,
			  const struct ibs_site *site, uint32_t egress);

/* Leaves whole_subnet to the caller. */
bool ibs_footprint_touches(const struct ibs_footprint *self,
			   const struct ibs_site *site,
			   const struct ibs_group *group);

#endif
