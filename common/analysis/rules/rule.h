/*
 * What every rule uses. A rule reads the facts and writes only to the store;
 * docs/findings.md gives each with its reasons.
 */
#ifndef IBS_RULES_RULE_H
#define IBS_RULES_RULE_H

#include "analysis/findings/message.h"
#include "analysis/findings/store.h"
#include "analysis/findings/subject.h"
#include "model/facts.h"
#include "model/host.h"

/* If one is unmet, the rule is not run and its source's findings are unknown.
 */
enum ibs_rule_need {
	IBS_NEEDS_FABRIC = 1,
	IBS_NEEDS_LOCAL_PORT_ACTIVE = 2,
	IBS_NEEDS_HOST = 4,
};

typedef void ibs_rule_function(const struct ibs_facts *facts,
			       struct ibs_finding_store *store);

struct ibs_rule {
	unsigned needs;
	ibs_rule_function *judge;
};

/* Ends with a row that has no function. */
extern const struct ibs_rule ibs_rules[];

ibs_rule_function ibs_judge_collector, ibs_judge_unseen;
ibs_rule_function ibs_judge_latency;
ibs_rule_function ibs_judge_routes, ibs_judge_mtus, ibs_judge_rails;
ibs_rule_function ibs_judge_managers, ibs_judge_fabric_links,
	ibs_judge_fabric_waits, ibs_judge_congestion, ibs_judge_nodes,
	ibs_judge_restarts, ibs_judge_devices, ibs_judge_new_cables,
	ibs_judge_cabling, ibs_judge_host, ibs_judge_host_ports, ibs_judge_pcie,
	ibs_judge_host_waits;

/* Whether the card of @hca is back, and ports_missing waits for its link. */
bool ibs_port_is_awaited(const struct ibs_facts *facts,
			 const struct ibs_finding_store *store,
			 const struct ibs_hca *hca);

/* Whether @since_ns, which is 0 for never, lies less than init-grace back. */
static inline bool ibs_within_grace(const struct ibs_facts *facts,
				    int64_t since_ns)
{
	return since_ns &&
	       facts->now_ns - since_ns < ibs_ns(facts->options->init_grace_s);
}

/* Whether @target replaces a switch, and somebody is still plugging it in. */
static inline bool ibs_being_cabled(const struct ibs_facts *facts,
				    const struct ibs_target *target)
{
	const double graces = 4;

	return target->cabled_ns &&
	       facts->now_ns - target->cabled_ns <
		       ibs_ns(graces * facts->options->init_grace_s);
}

/* Whether the measured loss may be why so many @requests in a row failed. */
static inline bool ibs_loss_explains(const struct ibs_facts *facts,
				     unsigned requests)
{
	return requests * (facts->options->mad_retries + 1U) <
	       ibs_attempts_beyond_loss(facts->fabric->track.mad_loss.share);
}

/* Whether links may be waiting for a new master, or its LIDs and routes. */
static inline bool ibs_in_handover(const struct ibs_facts *facts)
{
	const struct ibs_manager_track *track = &facts->fabric->track.managers;

	return (track->known && track->vacant_ns) ||
	       ibs_within_grace(facts, track->resumed_ns);
}

#endif
