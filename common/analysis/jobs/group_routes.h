/* What the forwarding tables do with the packets among a group's hosts. */
#ifndef IBS_JOBS_GROUP_ROUTES_H
#define IBS_JOBS_GROUP_ROUTES_H

#include "analysis/jobs/group.h"

enum ibs_answer {
	IBS_NO,
	IBS_MAYBE, /* a table on the way is unread */
	IBS_YES,
};

/* Whether traffic from the @sources leaves a switch by @port. */
enum ibs_answer ibs_tables_lead_over(const struct ibs_group *group,
				     const struct ibs_site *site,
				     struct ibs_sources sources, uint32_t port);

/*
 * Lists the cards for which packets from other switches may leave by @port, at
 * most one for each LID. Returns how many, or IBS_NONE if it may be any card.
 */
uint32_t ibs_tables_list_goals(const struct ibs_site *site, uint32_t port,
			       uint32_t *cards);

/* Whether a broken route that is blamed on the switch @node may be theirs. */
bool ibs_group_is_misrouted(const struct ibs_group *group,
			    const struct ibs_site *site, uint32_t node);

/* Its pairs of ports whose route meets an unread table or an inactive link. */
uint64_t ibs_group_unchecked_pairs(const struct ibs_group *group,
				   const struct ibs_site *site);

#endif
