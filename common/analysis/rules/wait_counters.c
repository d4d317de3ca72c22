/* One finding for all the stuck wait counters of a source. */
#include "analysis/rules/rule.h"

#include "model/host.h"

static void judge_waits(struct ibs_finding_store *store, bool local,
			struct ibs_stuck_waits stuck)
{
	struct ibs_claim claim = { IBS_COUNTER_SATURATED,
				   IBS_INFO,
				   { local, 0 },
				   { .local = local },
				   stuck.count };

	if (stuck.unread)
		ibs_store_mark_unknown(store, claim.kind, claim.id);
	if (stuck.count)
		ibs_store_raise(
			store, &claim,
			"The wait counter of %u port%s is stuck at its "
			"limit, so congestion does not show there: %s.",
			stuck.count, ibs_plural(stuck.count),
			local ? "clear it with perfquery -R" :
				"set clear-counters to keep them counting");
}

void ibs_judge_fabric_waits(const struct ibs_facts *facts,
			    struct ibs_finding_store *store)
{
	judge_waits(store, false, facts->fabric->track.stuck_waits);
}

void ibs_judge_host_waits(const struct ibs_facts *facts,
			  struct ibs_finding_store *store)
{
	judge_waits(store, true, facts->host->track.stuck_waits);
}
