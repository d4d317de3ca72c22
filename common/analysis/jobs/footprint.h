/* Whose traffic a finding bears on. */
#ifndef IBS_JOBS_FOOTPRINT_H
#define IBS_JOBS_FOOTPRINT_H

#include "analysis/jobs/group_paths.h"

/* The ports of two whole chassis, which is more than any link adds. */
#define IBS_MAX_FOOTPRINT (2 * IBS_MAX_PLANES * IBS_MAX_NODE_PORTS)

enum ibs_extent {
	IBS_AT_PORTS,	    /* whatever leaves by one of them */
	IBS_AT_TABLE,	    /* the routes that break at one switch */
	IBS_BETWEEN_LEAVES, /* all that spans leaves */
	IBS_AT_JOB_START,   /* no job can start, but none that runs is hurt */
};

struct ibs_footprint {
	enum ibs_extent extent;
	uint32_t node; /* of the table */
	uint32_t ports[IBS_MAX_FOOTPRINT];
	uint32_t count;
};

void ibs_footprint_of(struct ibs_footprint *self, const struct ibs_site *site,
		      const struct ibs_finding *finding);

/* The port @egress of a switch, and the ports that stall because of it. */
void ibs_footprint_of_jam(struct ibs_footprint *self,
			  const struct ibs_site *site, uint32_t egress);

/* Whether it makes sense to ask which running jobs it hurts. */
static inline bool ibs_footprint_has_place(const struct ibs_footprint *self)
{
	return self->count || self->extent == IBS_AT_TABLE ||
	       self->extent == IBS_BETWEEN_LEAVES;
}

/* Whether it hurts @group as a job that runs. */
bool ibs_footprint_touches(const struct ibs_footprint *self,
			   const struct ibs_site *site,
			   const struct ibs_group *group);

#endif
