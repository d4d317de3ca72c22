/* Whether this collector can see the fabric at all. */
#include "analysis/rules/rule.h"

/* A mute that is meant for hosts or a switch may well cover our link too. */
static bool own_outage_is_untold(const struct ibs_fabric *fabric,
				 const struct ibs_finding_store *store)
{
	bool muted = false;

	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];

		if (!finding->active ||
		    ibs_kind_defs[finding->kind].group !=
			    IBS_GROUP_LINK_STATE ||
		    !ibs_subject_is_own_link(fabric, &finding->subject))
			continue;
		if (!finding->muted || finding->reported)
			return false;
		muted = true;
	}
	return muted;
}

void ibs_judge_collector(const struct ibs_facts *facts,
			 struct ibs_finding_store *store)
{
	/* No subject: a name that changed would make it a new finding. */
	const struct ibs_claim claim = { IBS_COLLECTOR_BLIND, IBS_CRITICAL };
	const struct ibs_fabric *fabric = facts->fabric;
	bool inactive = fabric && fabric->local_port_inactive;

	/*
	 * An inactive link has a finding of its own, which takes over. But a
	 * link is also inactive for a moment after each driver restart.
	 */
	if (facts->blindness && !fabric &&
	    ibs_within_boot_grace(facts, facts->booted_ns))
		ibs_store_mark_unknown(store, claim.kind, claim.id);
	else if (facts->blindness)
		ibs_store_raise(store, &claim,
				"This collector cannot see the fabric; %s.",
				facts->blindness);
	else if (inactive && own_outage_is_untold(fabric, store))
		ibs_store_raise(store, &claim,
				"This collector cannot see the fabric; its own "
				"link is not active, and that finding is "
				"muted: bring the link up, or mute "
				"collector_blind too.");
	else if (inactive && facts->now_ns - facts->blind_ns >=
				     ibs_ns(facts->options->hold_s))
		ibs_store_supersede(store, claim.kind, claim.id);
}
