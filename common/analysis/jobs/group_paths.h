/*
 * Which links the hosts of a group may use. Nobody says who talks to whom, so
 * any card may send to any card of another host.
 *
 * Adaptive paths are the shortest ones, both as cabled and around the links
 * that are down. Static ones follow the tables. But tables avoid a link that
 * is down or flaps, and may be unread: then the shortest paths stand in.
 */
#ifndef IBS_JOBS_GROUP_PATHS_H
#define IBS_JOBS_GROUP_PATHS_H

#include "analysis/jobs/group.h"

/*
 * Whether the group's traffic may leave by the cabled @port. A card's link
 * counts in both directions, even if the group has no other host.
 */
bool ibs_group_uses(const struct ibs_group *group, const struct ibs_site *site,
		    uint32_t port);

/* The same for a port between switches, and traffic from one of its leaves. */
bool ibs_group_uses_from(const struct ibs_group *group,
			 const struct ibs_site *site,
			 const struct ibs_group_leaf *source, uint32_t port);

/*
 * Lists nodes, such that each group that uses @port has one of them as a card
 * or as a leaf. Returns how many. @nodes has room for ibs_site_most_ends().
 */
uint32_t ibs_site_ends_of(const struct ibs_site *site, uint32_t port,
			  uint32_t *nodes);

static inline uint32_t ibs_site_most_ends(const struct ibs_site *site)
{
	return IBS_MAX(site->distances.leaf_count, site->lid_end) + 2;
}

/* Whether @group could send out of the switch port @port to anybody at all. */
bool ibs_group_is_before(const struct ibs_group *group,
			 const struct ibs_site *site, uint32_t port);

#endif
