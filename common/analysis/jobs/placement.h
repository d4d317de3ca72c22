/* Where in the fabric each running job is. */
#ifndef IBS_JOBS_PLACEMENT_H
#define IBS_JOBS_PLACEMENT_H

#include "analysis/jobs/footprint.h"
#include "model/jobs.h"

struct ibs_placed_job {
	struct ibs_group group;
	/* The ports by which it leaves its leaves, among the uplinks. */
	uint32_t first_uplink, uplink_count;
};

/* Zero-initialise. */
struct ibs_placement {
	struct ibs_jobs jobs;
	struct ibs_placed_job *placed; /* likewise */
	struct ibs_site site;

	/* The jobs at node n, a card or a leaf, are first_at[n] to [n + 1]. */
	uint32_t *first_at, *jobs_at;
	uint32_t *uplinks, uplink_count, uplink_capacity;
	/* A row of the schedule for each name that no card has. */
	uint32_t *unmapped, unmapped_capacity;

	/* What it was worked out for. */
	struct ibs_placement_key {
		uint32_t schedule, namings, link_changes, routes;
	} key;

	/* Scratch. */
	uint32_t *ends;	 /* for ibs_site_ends_of() */
	uint32_t *asked; /* by job: 1 + the port that it was last asked about */
	bool *touched;	 /* by job: see ibs_placement_touch() */
};

/*
 * Places the jobs of @schedule, unless nothing has changed. Returns 1 if it
 * did, 0 if not, or -ENOMEM, which leaves @self empty. The result borrows from
 * @schedule and @fabric until either changes.
 */
int ibs_placement_update(struct ibs_placement *self,
			 const struct ibs_schedule *schedule,
			 const struct ibs_fabric *fabric,
			 const struct ibs_options *options);

/* Sets touched[] for the jobs in @footprint, and clears it for the others. */
void ibs_placement_touch(const struct ibs_placement *self,
			 const struct ibs_footprint *footprint);

void ibs_placement_release(struct ibs_placement *self);

#endif
