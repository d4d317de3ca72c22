/* Follows who is the master subnet manager, and for how long none has been. */
#include "analysis/track/track.h"

#include "analysis/track/history.h"

/* From a port in Init none can be asked, but the discovery shows if none is. */
static bool can_tell(const struct ibs_fabric *fabric)
{
	const struct ibs_end *own =
		ibs_fabric_end(fabric, fabric->graph->local_port);

	return fabric->managers_asked ||
	       (fabric->local_port_inactive && !fabric->local_device_silent &&
		ibs_link_up(&own->link) && !fabric->manager_count);
}

void ibs_track_managers(struct ibs_fabric *fabric, int64_t now_ns)
{
	struct ibs_manager_track *track = &fabric->track.managers;
	unsigned count = 0, standbys = 0;

	track->known = can_tell(fabric);
	track->master_changed = false;
	if (!track->known)
		return;
	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		const struct ibs_manager *manager = &fabric->managers[i];

		standbys +=
			manager->answered && manager->state == IBS_SM_STANDBY;
		if (manager->answered && manager->state == IBS_SM_MASTER &&
		    count++ < 2)
			track->masters[count - 1] = (uint8_t)i;
	}
	track->master_count = (uint8_t)count;
	ibs_count_streak(&track->without_master, !count);
	ibs_count_streak(&track->many_masters, count > 1);
	ibs_count_streak(&track->without_standby, !standbys);
	if (count)
		track->mastered_ns = now_ns;
	if (count != 1)
		return;

	uint64_t guid = fabric->managers[track->masters[0]].port_guid;

	track->master_changed =
		track->master_guid && track->master_guid != guid;
	track->master_guid = guid;
}
