#include "analysis/rules/judge.h"

#include "analysis/rules/rule.h"

int ibs_judge_init(struct ibs_judge *judge, const struct ibs_options *options,
		   struct ibs_error *err)
{
	*judge = (struct ibs_judge){ .store.options = options };
	return ibs_store_set_mutes(&judge->store, &options->mute, err);
}

void ibs_judge_release(struct ibs_judge *judge)
{
	ibs_store_release(&judge->store);
	ibs_flags_release(&judge->flags);
}

static unsigned needs_met(const struct ibs_facts *facts)
{
	unsigned met = facts->host ? IBS_NEEDS_HOST : 0;

	if (facts->fabric)
		met |= IBS_NEEDS_FABRIC;
	if (facts->fabric && !facts->fabric->local_port_inactive)
		met |= IBS_NEEDS_LOCAL_PORT_ACTIVE;
	return met;
}

/* A mute may name any plane of a cable or chassis. */
static void mute_planes(struct ibs_finding_store *store,
			const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (!finding->subject.all_planes)
			continue;

		struct ibs_finding plane = { .kind = finding->kind };
		struct ibs_place places[2 * IBS_MAX_PLANES];
		unsigned count =
			ibs_fabric_places(fabric, &finding->subject, places);

		while (count-- && !finding->muted) {
			plane.subject.place = places[count];
			finding->muted = ibs_muted(&store->mutes, &plane);
		}
	}
}

int ibs_judge_sweep(struct ibs_judge *judge, const struct ibs_facts *facts,
		    struct ibs_report *report)
{
	struct ibs_finding_store *store = &judge->store;
	unsigned met = needs_met(facts);

	ibs_store_begin(store, facts);
	for (const struct ibs_rule *rule = ibs_rules; rule->judge; rule++) {
		if (rule->needs & ~met)
			ibs_store_mark_source_unknown(
				store, rule->needs & IBS_NEEDS_HOST);
		else
			rule->judge(facts, store);
	}
	ibs_store_end(store);
	if (facts->fabric && store->mutes.count)
		mute_planes(store, facts->fabric);
	ibs_notifier_choose(&judge->notifier, store);

	report->effort = facts->effort;
	report->fabric = facts->fabric;
	report->host = facts->host;
	ibs_store_publish(store, report);

	int rc = ibs_flags_update(&judge->flags, report);

	return store->out_of_memory ? -ENOMEM : rc;
}
