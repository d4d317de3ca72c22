#include "source/probes/managers.h"

#include <string.h>

#include "source/mad/smp.h"

static struct ibs_manager *manager_at(struct ibs_fabric *fabric,
				      uint32_t target)
{
	struct ibs_manager *manager = fabric->managers;

	while (manager->target != target)
		manager++;
	return manager;
}

static bool next_manager(struct ibs_scheduler *scheduler,
			 struct ibs_target *target, struct ibs_request *request)
{
	request->mad_class = ibs_smp_class(scheduler->fabric, target);
	request->attribute = IBS_SM_INFO;
	return !target->entry.step++;
}

static void note_silence(struct ibs_manager *manager)
{
	manager->silent_sweeps = IBS_MIN(manager->silent_sweeps + 1, UINT8_MAX);
}

static void manager_done(struct ibs_scheduler *scheduler,
			 struct ibs_target *target,
			 const struct ibs_reply *reply)
{
	struct ibs_manager *manager =
		manager_at(scheduler->fabric, reply->request.target);
	uint32_t activity_before = manager->activity;

	if (reply->outcome != IBS_REPLIED) {
		note_silence(manager);
		/* If the process has gone, its port no longer claims one. */
		target->ask_address = true;
		return;
	}
	ibs_smp_manager(reply->data, manager);
	manager->answered = true;
	manager->silent_sweeps = 0;
	manager->read_ns = reply->received_ns;
	if (manager->activity != activity_before || !manager->activity_ns)
		manager->activity_ns = reply->received_ns;
}

/* A manager shows on each plane of its port, and is asked on one that works. */
static bool is_listed(struct ibs_fabric *fabric, uint32_t target)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		struct ibs_manager *manager = &fabric->managers[i];
		const struct ibs_target *listed =
			&fabric->targets[manager->target];

		if (!ibs_targets_are_planes(listed, &fabric->targets[target]))
			continue;
		if (!listed->track.routable)
			manager->target = target;
		return true;
	}
	return false;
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
		const struct ibs_address *address = &fabric->targets[i].address;

		if (!(address->capabilities & IBS_CAP_IS_SM) ||
		    is_listed(fabric, i))
			continue;

		struct ibs_manager *manager =
			&fabric->managers[fabric->manager_count++];

		*manager =
			(struct ibs_manager){ .port_guid = address->port_guid };
		for (uint32_t j = 0; j < count_before; j++)
			if (before[j].port_guid == address->port_guid)
				*manager = before[j];
		manager->target = i;
		manager->answered = false;
	}
}

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 1,
					    .strikes = 1,
					    .next = next_manager,
					    .done = manager_done };
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_probe_list_managers(fabric);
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
		const struct ibs_queue_entry *entry =
			&fabric->targets[fabric->managers[i].target].entry;

		if (entry->in_flight || (entry->queued && !entry->served))
			fabric->managers_asked = false;
	}
	return rc;
}

const struct ibs_probe ibs_managers_probe = {
	.name = "managers",
	.run = run,
};
