/* The rules on the subnet managers. */
#include "analysis/rules/rule.h"

/* All are filed under the whole fabric. */
static const struct ibs_finding_id id;

static struct ibs_claim claim_on(const struct ibs_fabric *fabric,
				 const struct ibs_manager *manager,
				 enum ibs_kind kind, enum ibs_severity severity,
				 double value)
{
	struct ibs_claim claim = { kind, severity, id, .value = value };

	claim.subject.place =
		ibs_subject_target(fabric, &fabric->targets[manager->target])
			.place;
	return claim;
}

static void judge_master(const struct ibs_facts *facts,
			 struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_manager_track *track = &fabric->track.managers;
	const struct ibs_manager *master = &fabric->managers[track->masters[0]];
	double still_s = ibs_seconds(master->read_ns - master->activity_ns);
	struct ibs_claim claim =
		claim_on(fabric, master, IBS_SM_CHANGED, IBS_WARNING, 1);
	struct ibs_phrase name = ibs_phrase_place(&claim.subject.place);

	if (track->master_changed)
		ibs_store_raise(
			store, &claim,
			"The master subnet manager is now %s: find out why "
			"the previous one stopped.",
			name.text);

	/* Some managers keep no count at all. */
	if (master->activity && still_s >= facts->options->sm_stall_s) {
		claim = claim_on(fabric, master, IBS_SM_STALLED, IBS_WARNING,
				 still_s);
		ibs_store_raise(
			store, &claim,
			"The master subnet manager on %s has shown no "
			"activity for %s: read its log, and restart it.",
			name.text, ibs_phrase_time(still_s).text);
	}
	if (track->without_standby >= IBS_MANAGER_SWEEPS) {
		claim = claim_on(fabric, master, IBS_SM_NO_STANDBY, IBS_INFO,
				 0);
		ibs_store_raise(
			store, &claim,
			"The subnet manager on %s has no standby: start a "
			"second one on another host or switch.",
			name.text);
	}
}

static void raise_masters(struct ibs_finding_store *store,
			  const struct ibs_fabric *fabric)
{
	const struct ibs_manager_track *track = &fabric->track.managers;
	const struct ibs_manager *masters[2] = {
		&fabric->managers[track->masters[0]],
		&fabric->managers[track->masters[1]]
	};
	unsigned count = track->master_count;
	struct ibs_claim claim =
		claim_on(fabric, masters[0], IBS_SM_MULTIPLE_MASTERS,
			 IBS_CRITICAL, count);

	claim.subject.peer =
		ibs_subject_target(fabric, &fabric->targets[masters[1]->target])
			.place;
	ibs_store_raise(
		store, &claim,
		"%u subnet managers act as master, among them %s and %s: "
		"stop all but one, and compare their SM_Keys.",
		count, ibs_phrase_place(&claim.subject.place).text,
		ibs_phrase_place(&claim.subject.peer).text);
}

/* One that answers, and should take over; or NULL. */
static const struct ibs_manager *find_successor(const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].answered &&
		    fabric->managers[i].state != IBS_SM_INACTIVE)
			return &fabric->managers[i];
	return NULL;
}

static void raise_missing(struct ibs_finding_store *store,
			  const struct ibs_fabric *fabric)
{
	const struct ibs_manager *successor = find_successor(fabric);
	struct ibs_claim claim = { IBS_SM_MISSING, IBS_CRITICAL, id };
	struct ibs_phrase step = { "start one" };

	if (successor) {
		struct ibs_place place = ibs_fabric_place(
			fabric, fabric->targets[successor->target].node, 0);

		step = ibs_phrase(
			"find out why the one on %s does not take over",
			ibs_phrase_place(&place).text);
	}
	ibs_store_raise(store, &claim,
			"No master subnet manager answers, so links that "
			"come up stay unusable and routes are not updated: %s.",
			step.text);
}

/* It answers at the SM LID from a port that the graph lacks. */
static void judge_unseen_master(struct ibs_finding_store *store)
{
	ibs_store_mark_unknown(store, IBS_SM_MULTIPLE_MASTERS, id);
	ibs_store_mark_unknown(store, IBS_SM_STALLED, id);
	ibs_store_mark_unknown(store, IBS_SM_NO_STANDBY, id);
}

void ibs_judge_managers(const struct ibs_facts *facts,
			struct ibs_finding_store *store)
{
	const struct ibs_manager_track *track = &facts->fabric->track.managers;

	if (track->known && track->master_count == 1) {
		judge_master(facts, store);
	} else if (track->known && track->many_masters >= IBS_MANAGER_SWEEPS) {
		raise_masters(store, facts->fabric);
		ibs_store_supersede_group(store, IBS_GROUP_MANAGER, id);
	} else if (track->known && track->missing) {
		raise_missing(store, facts->fabric);
		ibs_store_supersede_group(store, IBS_GROUP_MANAGER, id);
	} else if (track->known && !track->master_count &&
		   !track->without_master) {
		judge_unseen_master(store);
	} else {
		ibs_store_mark_group_unknown(store, IBS_GROUP_MANAGER, id);
	}
}
