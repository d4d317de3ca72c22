/* The rules on the subnet managers. */
#include "analysis/rules/table.h"

#include "analysis/findings/message.h"

/* A handover shows no master, or two, for a moment. */
#define SWEEPS 2

/* OpenSM's standby waits 40 s for its master: more than one init-grace. */
#define HANDOVER_GRACES 2

#define KINDS                                                         \
	(IBS_BIT(IBS_SM_MISSING) | IBS_BIT(IBS_SM_MULTIPLE_MASTERS) | \
	 IBS_BIT(IBS_SM_STALLED) | IBS_BIT(IBS_SM_NO_STANDBY))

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

static void judge_master(struct ibs_rules *rules,
			 const struct ibs_fabric *fabric,
			 const struct ibs_manager *master, bool alone)
{
	struct ibs_finding_store *store = &rules->store;
	double still_s = ibs_seconds(master->read_ns - master->activity_ns);
	struct ibs_claim claim =
		claim_on(fabric, master, IBS_SM_CHANGED, IBS_WARNING, 1);
	struct ibs_phrase name = ibs_phrase_place(&claim.subject.place);

	if (rules->master_guid && rules->master_guid != master->port_guid)
		ibs_store_raise(
			store, &claim,
			"The master subnet manager is now %s: find out why "
			"the last one gave way.",
			name.text);
	rules->master_guid = master->port_guid;

	/* Some managers keep no count at all. */
	if (master->activity && still_s >= store->options->sm_stall_s) {
		claim = claim_on(fabric, master, IBS_SM_STALLED, IBS_WARNING,
				 still_s);
		ibs_store_raise(
			store, &claim,
			"The master subnet manager on %s has shown no "
			"activity for %s: read its log, and restart it.",
			name.text, ibs_phrase_time(still_s).text);
	}
	if (alone) {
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
			  const struct ibs_fabric *fabric,
			  const struct ibs_manager *const masters[2],
			  unsigned count)
{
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
static const struct ibs_manager *find_heir(const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].answered &&
		    fabric->managers[i].state != IBS_SM_INACTIVE)
			return &fabric->managers[i];
	return NULL;
}

/* Returns whether it is raised. */
static bool judge_missing(struct ibs_rules *rules,
			  const struct ibs_fabric *fabric)
{
	struct ibs_finding_store *store = &rules->store;
	const struct ibs_manager *heir = find_heir(fabric);
	struct ibs_claim claim = { IBS_SM_MISSING, IBS_CRITICAL, id };
	struct ibs_phrase step = { "start one" };

	if (heir && rules->mastered_ns &&
	    ibs_seconds(store->now_ns - rules->mastered_ns) <
		    HANDOVER_GRACES * store->options->init_grace_s)
		return false;
	if (heir)
		step = ibs_phrase(
			"find out why the one on %s does not take over",
			fabric->nodes[fabric->targets[heir->target].node].name);
	ibs_store_raise(store, &claim,
			"No master subnet manager answers, so links that "
			"come up stay unusable and no route is mended: %s.",
			step.text);
	return true;
}

/* From a port in Init none can be asked, but the discovery shows if none is. */
static bool can_tell(const struct ibs_fabric *fabric)
{
	const struct ibs_end *own =
		ibs_fabric_end(fabric, fabric->graph->local_port);

	return fabric->managers_asked ||
	       (fabric->local_port_inactive && !fabric->local_device_silent &&
		ibs_link_up(&own->link) && !fabric->manager_count);
}

void ibs_rules_managers(struct ibs_rules *rules,
			const struct ibs_fabric *fabric)
{
	struct ibs_finding_store *store = &rules->store;
	const struct ibs_manager *masters[2] = { NULL, NULL };
	unsigned count = 0, standbys = 0;

	if (!can_tell(fabric)) {
		ibs_store_mark_unknown(store, KINDS, id);
		return;
	}
	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		const struct ibs_manager *manager = &fabric->managers[i];

		standbys +=
			manager->answered && manager->state == IBS_SM_STANDBY;
		if (manager->answered && manager->state == IBS_SM_MASTER &&
		    count++ < 2)
			masters[count - 1] = manager;
	}

	bool missing = ibs_lasts(&rules->without_master, !count, SWEEPS);
	bool many = ibs_lasts(&rules->many_masters, count > 1, SWEEPS);
	bool alone = ibs_lasts(&rules->without_standby, !standbys, SWEEPS);

	if (count)
		rules->mastered_ns = store->now_ns;
	if (count == 1) {
		judge_master(rules, fabric, masters[0], alone);
		return;
	}
	missing = missing && judge_missing(rules, fabric);
	if (many && count > 1)
		raise_masters(store, fabric, masters, count);
	if (missing || many)
		ibs_store_supersede(store, KINDS, id);
	else
		ibs_store_mark_unknown(store, KINDS, id);
}
