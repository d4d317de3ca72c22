/* Whether this collector can see the fabric at all. */
#include "analysis/rules/rule.h"

void ibs_judge_collector(const struct ibs_facts *facts,
			 struct ibs_finding_store *store)
{
	/* No subject: a name that changed would make it a new finding. */
	const struct ibs_claim claim = { IBS_COLLECTOR_BLIND, IBS_CRITICAL };
	const struct ibs_fabric *fabric = facts->fabric;

	/*
	 * An inactive link has a finding of its own, which takes over. But a
	 * link is also inactive for a moment after each driver restart.
	 */
	if (facts->blindness && !fabric &&
	    ibs_is_booting(facts, facts->booted_ns))
		ibs_store_mark_unknown(store, claim.kind, claim.id);
	else if (facts->blindness)
		ibs_store_raise(store, &claim,
				"This collector cannot see the fabric; %s.",
				facts->blindness);
	else if (fabric && fabric->local_port_inactive &&
		 facts->now_ns - facts->blind_ns >=
			 ibs_ns(facts->options->hold_s))
		ibs_store_supersede(store, claim.kind, claim.id);
}
