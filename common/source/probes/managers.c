#include "source/probes/managers.h"

#include <string.h>

#include "source/mad/smp.h"

/* Silence is first taken for loss: so many sweeps ask twice. */
#define DOUBTFUL_SWEEPS 3

/* After those, how often the SM LID is asked, which then costs a time-out. */
#define SM_LID_PERIOD_S 10

/* Or NULL. */
static struct ibs_manager *manager_at(struct ibs_fabric *fabric,
				      uint32_t target)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (ibs_targets_are_planes(
			    &fabric->targets[fabric->managers[i].target],
			    &fabric->targets[target]))
			return &fabric->managers[i];
	return NULL;
}

static uint32_t target_with_guid(const struct ibs_fabric *fabric, uint64_t guid)
{
	for (uint32_t i = 0; guid && i < fabric->target_count; i++)
		if (fabric->targets[i].address.port_guid == guid)
			return i;
	return IBS_NONE;
}

/* Whether the sweep can still afford that @requests in a row get no reply. */
static bool has_time_for(const struct ibs_scheduler *scheduler, int requests)
{
	const struct ibs_options *options = scheduler->context->options;
	double each_s = options->mad_timeout_s * (options->mad_retries + 1);

	return ibs_seconds(scheduler->deadline_ns -
			   ibs_time_ns(scheduler->context)) >
	       (requests + 1) * each_s;
}

/* The jobs make two attempts, where they can tell loss from silence. */
static void plan_attempts(const struct ibs_scheduler *scheduler,
			  struct ibs_request *request, unsigned misses)
{
	request->once =
		misses >= DOUBTFUL_SWEEPS || !has_time_for(scheduler, 2);
}

static bool next_manager(struct ibs_scheduler *scheduler,
			 struct ibs_target *target, struct ibs_request *request)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	request->mad_class = ibs_smp_class(fabric, target);
	request->attribute = IBS_SM_INFO;
	plan_attempts(scheduler, request,
		      manager_at(fabric, request->target)->silent_sweeps);
	return !target->entry.step++;
}

static void note_silence(struct ibs_manager *manager)
{
	manager->silent_sweeps = IBS_MIN(manager->silent_sweeps + 1, UINT8_MAX);
}

static void take_reply(struct ibs_manager *manager,
		       const struct ibs_reply *reply)
{
	uint32_t activity_before = manager->activity;

	ibs_smp_manager(reply->data, manager);
	manager->states_guid |=
		ibs_smp_manager_guid(reply->data) == manager->port_guid;
	manager->answered = true;
	manager->silent_sweeps = 0;
	manager->read_ns = reply->received_ns;
	if (manager->activity != activity_before || !manager->activity_ns)
		manager->activity_ns = reply->received_ns;
}

/* Its LID may have gone to another manager. Not all need state a true GUID. */
static bool is_from_another(const struct ibs_fabric *fabric,
			    const struct ibs_manager *manager,
			    const struct ibs_reply *reply)
{
	uint64_t guid = ibs_smp_manager_guid(reply->data);

	if (guid == manager->port_guid ||
	    reply->request.mad_class == IBS_CLASS_DIRECTED)
		return false;
	return manager->states_guid ||
	       target_with_guid(fabric, guid) != IBS_NONE;
}

static void manager_done(struct ibs_scheduler *scheduler,
			 struct ibs_target *target,
			 const struct ibs_reply *reply)
{
	struct ibs_manager *manager =
		manager_at(scheduler->fabric, reply->request.target);

	if (reply->outcome != IBS_REPLIED) {
		note_silence(manager);
		/* If the process has gone, its port no longer claims one. */
		target->ask_address = true;
	} else if (is_from_another(scheduler->fabric, manager, reply)) {
		note_silence(manager);
		target->guid_unverified = true;
	} else {
		take_reply(manager, reply);
	}
}

/* A manager shows on each plane of its port, and is asked on one that works. */
static bool is_listed(struct ibs_fabric *fabric, uint32_t target)
{
	struct ibs_manager *manager = manager_at(fabric, target);

	if (manager && !fabric->targets[manager->target].track.routable)
		manager->target = target;
	return manager;
}

/* There must be room. */
static struct ibs_manager *add_manager(struct ibs_fabric *fabric,
				       uint32_t target)
{
	struct ibs_manager *manager =
		&fabric->managers[fabric->manager_count++];

	*manager = (struct ibs_manager){
		.target = target,
		.port_guid = fabric->targets[target].address.port_guid,
	};
	return manager;
}

static bool has_manager(const struct ibs_fabric *fabric,
			const struct ibs_address *address)
{
	return (address->capabilities & IBS_CAP_IS_SM) ||
	       (fabric->at_sm_lid.port_guid &&
		fabric->at_sm_lid.port_guid == address->port_guid);
}

void ibs_probe_list_managers(struct ibs_fabric *fabric)
{
	struct ibs_manager before[IBS_MAX_MANAGERS];
	uint32_t count_before = fabric->manager_count;

	memcpy(before, fabric->managers, sizeof(before));
	fabric->manager_count = 0;
	for (uint32_t i = 0; i < fabric->target_count &&
			     fabric->manager_count < IBS_MAX_MANAGERS;
	     i++) {
		if (!has_manager(fabric, &fabric->targets[i].address) ||
		    is_listed(fabric, i))
			continue;

		struct ibs_manager *manager = add_manager(fabric, i);

		for (uint32_t j = 0; j < count_before; j++)
			if (before[j].port_guid == manager->port_guid)
				*manager = before[j];
		manager->target = i;
		manager->answered = false;
	}
}

static int ask_listed(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 2,
					    .strikes = 1,
					    .next = next_manager,
					    .done = manager_done };
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_scheduler_begin(scheduler, &job);
	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		struct ibs_target *target =
			&fabric->targets[fabric->managers[i].target];

		if (target->track.routable && !target->displaced)
			ibs_scheduler_add(scheduler, target);
		else
			note_silence(&fabric->managers[i]);
	}

	int rc = ibs_scheduler_run(scheduler);

	fabric->managers_asked = !rc;
	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		const struct ibs_manager *manager = &fabric->managers[i];
		const struct ibs_queue_entry *entry =
			&fabric->targets[manager->target].entry;

		if (entry->in_flight || (entry->queued && !entry->served))
			fabric->managers_asked = false;
		if (manager->port_guid == fabric->at_sm_lid.port_guid &&
		    !manager->answered)
			fabric->at_sm_lid.port_guid = 0;
	}
	return rc;
}

static bool next_at_sm_lid(struct ibs_scheduler *scheduler,
			   struct ibs_target *own, struct ibs_request *request)
{
	request->mad_class = IBS_CLASS_SMP;
	request->attribute = IBS_SM_INFO;
	request->other_lid = scheduler->fabric->sm_lid;
	plan_attempts(scheduler, request, scheduler->fabric->at_sm_lid.misses);
	return !own->entry.step++;
}

/* The graph's LIDs may be out of date, so only the GUID tells who this is. */
static void sm_lid_done(struct ibs_scheduler *scheduler, struct ibs_target *own,
			const struct ibs_reply *reply)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_sm_lid_answer *answer = &fabric->at_sm_lid;
	struct ibs_manager heard = { 0 };

	(void)own;
	if (reply->outcome == IBS_REPLIED)
		ibs_smp_manager(reply->data, &heard);
	if (heard.state != IBS_SM_MASTER) {
		answer->misses = IBS_MIN(answer->misses + 1, UINT8_MAX);
		answer->stranger_sweeps = 0;
		return;
	}

	uint32_t target =
		target_with_guid(fabric, ibs_smp_manager_guid(reply->data));

	answer->misses = 0;
	if (target == IBS_NONE || (!manager_at(fabric, target) &&
				   fabric->manager_count == IBS_MAX_MANAGERS)) {
		answer->stranger_sweeps =
			IBS_MIN(answer->stranger_sweeps + 1, UINT8_MAX);
		if (answer->stranger_sweeps == 1)
			scheduler->rediscover = "the master is unknown";
		return;
	}

	struct ibs_manager *manager = manager_at(fabric, target);

	if (!manager)
		manager = add_manager(fabric, target);
	take_reply(manager, reply);
	answer->port_guid = manager->port_guid;
	answer->stranger_sweeps = 0;
	if (fabric->targets[target].address.lid != fabric->sm_lid)
		scheduler->rediscover = "a LID has changed";
}

static bool master_has_answered(const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].answered &&
		    fabric->managers[i].state == IBS_SM_MASTER)
			return true;
	return false;
}

/* A master tells every port its LID, whatever its own port claims. */
static int ask_at_sm_lid(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 2,
					    .strikes = 1,
					    .next = next_at_sm_lid,
					    .done = sm_lid_done };
	struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_sm_lid_answer *answer = &fabric->at_sm_lid;
	int64_t now_ns = ibs_time_ns(scheduler->context);

	if (!fabric->sm_lid || fabric->sm_lid > IBS_MAX_LID ||
	    !has_time_for(scheduler, 1) ||
	    (answer->misses >= DOUBTFUL_SWEEPS &&
	     now_ns - answer->asked_ns < ibs_ns(SM_LID_PERIOD_S)))
		return 0;
	answer->asked_ns = now_ns;
	ibs_scheduler_begin(scheduler, &job);
	ibs_scheduler_add(scheduler,
			  ibs_fabric_target(fabric, fabric->graph->local_port));
	return ibs_scheduler_run(scheduler);
}

static int run(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_probe_list_managers(fabric);

	int rc = ask_listed(scheduler);
	bool found = master_has_answered(fabric);

	if (found || fabric->readdressed)
		fabric->at_sm_lid.misses = fabric->at_sm_lid.stranger_sweeps =
			0;
	if (!rc && !found)
		rc = ask_at_sm_lid(scheduler);
	fabric->managers_asked &= !rc;
	return rc;
}

const struct ibs_probe ibs_managers_probe = {
	.name = "managers",
	.run = run,
};
