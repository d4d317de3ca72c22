/* Hosts that may talk to each other, as the ports of their cards. */
#ifndef IBS_JOBS_GROUP_H
#define IBS_JOBS_GROUP_H

#include "analysis/jobs/distances.h"
#include "analysis/jobs/host_index.h"
#include "model/job_list.h"
#include "model/options.h"

/* A host is known by the first cabled port of its cards. */
struct ibs_group_port {
	uint32_t leaf, port, host;
	uint32_t lid, lid_end; /* under LMC it has several, each with a route */
};

struct ibs_group_leaf {
	uint32_t leaf;
	uint32_t sole_host;    /* IBS_NONE if the group has several here */
	uint32_t first, count; /* of the group's ports */
};

struct ibs_group {
	struct ibs_group_port *ports; /* in the order of leaf and port */
	struct ibs_group_leaf *leaves;
	uint32_t port_count, port_capacity, leaf_count, host_count;
};

/* Those of its leaves that are asked about as senders. */
struct ibs_sources {
	const struct ibs_group_leaf *first, *end;
};

static inline struct ibs_sources ibs_all_sources(const struct ibs_group *group)
{
	const struct ibs_group_leaf *first = group->leaves;

	return (struct ibs_sources){ first,
				     first ? first + group->leaf_count : NULL };
}

/* Whether its hosts need links between switches to reach each other. */
static inline bool ibs_group_spans_leaves(const struct ibs_group *group)
{
	return group->host_count > 1 && group->leaf_count > 1;
}

/* What it takes to find hosts in a fabric, and the paths among them. */
struct ibs_site {
	const struct ibs_fabric *fabric;
	const struct ibs_options *options;
	const struct ibs_job_list *aliases; /* may be NULL */
	struct ibs_host_index hosts;
	struct ibs_distances distances;
	/* NULL unless it follows the tables, and no two cards share a LID. */
	uint32_t *card_of_lid, lid_end;
};

/* Set the first three members. Returns 0 or -ENOMEM; release it either way. */
int ibs_site_survey(struct ibs_site *site);
void ibs_site_release(struct ibs_site *site);

/* Whether static paths were asked for, and the tables have been read. */
bool ibs_site_follows_tables(const struct ibs_site *site);

/*
 * Adds the host that a scheduler calls @name to @group, which began as all
 * zero. Returns 0, -ENOMEM, or -ENOENT if no card has that name.
 */
int ibs_group_add(struct ibs_group *group, const struct ibs_site *site,
		  const char *name);

/* After the last host. Returns 0 or -ENOMEM. */
int ibs_group_close(struct ibs_group *group);

/* Whether the cabled @port is one of a card of @group. */
bool ibs_group_has(const struct ibs_group *group, const struct ibs_site *site,
		   uint32_t port);

void ibs_group_release(struct ibs_group *group);

#endif
