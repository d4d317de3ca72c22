/* What a discovery may have missed of a group's hosts and paths. */
#ifndef IBS_JOBS_GROUP_GAPS_H
#define IBS_JOBS_GROUP_GAPS_H

#include "analysis/jobs/group.h"
#include "model/finding.h"

/*
 * These two return 0 or -ENOMEM, and leave @text alone if nothing is amiss.
 *
 * Names the hosts that have fewer links than most of the group's.
 */
int ibs_group_find_short_hosts(const struct ibs_group *group,
			       const struct ibs_site *site,
			       struct ibs_error *text);

/* Names the ports whose unknown neighbour may be a switch on its paths. */
int ibs_group_find_hidden_switch(const struct ibs_group *group,
				 const struct ibs_site *site,
				 const struct ibs_finding_list *findings,
				 struct ibs_error *text);

#endif
