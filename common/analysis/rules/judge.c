#include "analysis/rules/judge.h"

#include "analysis/rules/rule.h"

int ibs_judge_init(struct ibs_judge *judge, const struct ibs_options *options,
		   struct ibs_error *err)
{
	*judge = (struct ibs_judge){ .store.options = options };
	return ibs_mutes_add_options(&judge->store.mutes, &options->mute, err);
}

void ibs_judge_release(struct ibs_judge *judge)
{
	ibs_store_release(&judge->store);
	ibs_notifier_release(&judge->notifier);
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

/*
 * Before the rules, which may ask; and after them, as a finding may have come
 * to cover all planes. The store has asked about those that are new.
 */
static void mute_again(struct ibs_finding_store *store)
{
	for (uint32_t i = 0; store->mutes.renewed && i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];
		/* Restored, and muted so far: perhaps by an unknown plane. */
		bool in_doubt = finding->subject.all_planes &&
				!finding->reported && !store->mutes.fabric;

		finding->muted = in_doubt || ibs_muted(&store->mutes, finding);
	}
}

static bool may_be_coming_up(const struct ibs_facts *facts,
			     const struct ibs_finding *finding)
{
	const double graces = 2;
	int64_t booted_ns = finding->subject.local && facts->host ?
				    facts->host->track.booted_ns :
				    facts->booted_ns;

	if (!finding->unknown_ns || facts->options->in_command)
		return false;
	return ibs_within_boot_grace(facts, booted_ns) ||
	       ibs_seconds(facts->now_ns - finding->unknown_ns) <
		       graces * facts->options->init_grace_s;
}

/*
 * One that has only been muted is no news if it is now only held, nor while its
 * link may be coming up.
 */
static void excuse_muted_work(struct ibs_finding_store *store,
			      const struct ibs_facts *facts)
{
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (!finding->muted && !finding->reported &&
		    (finding->verdict == IBS_IS_FALSE ||
		     may_be_coming_up(facts, finding)))
			finding->muted = finding->excused = true;
	}
}

int ibs_judge_sweep(struct ibs_judge *judge, const struct ibs_facts *facts,
		    struct ibs_report *report)
{
	struct ibs_finding_store *store = &judge->store;
	unsigned met = needs_met(facts);

	ibs_mutes_update(&store->mutes, facts);
	ibs_store_begin(store, facts);
	mute_again(store);
	for (const struct ibs_rule *rule = ibs_rules; rule->judge; rule++) {
		if (rule->needs & ~met)
			ibs_store_mark_source_unknown(
				store, rule->needs & IBS_NEEDS_HOST);
		else
			rule->judge(facts, store);
	}
	ibs_store_end(store);
	mute_again(store);
	excuse_muted_work(store, facts);
	ibs_notifier_choose(&judge->notifier, store, facts->fabric);

	report->effort = facts->effort;
	report->fabric = facts->fabric;
	report->host = facts->host;
	report->mutes_checked = store->mutes.fits_known;
	report->mutes_unmatched = store->mutes.unmatched;
	ibs_store_publish(store, report);

	int rc = ibs_flags_update(&judge->flags, report);

	return store->out_of_memory ? -ENOMEM : rc;
}
