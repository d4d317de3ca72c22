/* Follows who is the master subnet manager, and for how long none has been. */
#include "analysis/track/track.h"

#include "analysis/track/history.h"
#include "analysis/track/link.h"

/*
 * OpenSM's standby waits 40 s for its master: more than one init-grace. This is
 * two, but for the jitter that would make sweeps a minute apart wait for a
 * third.
 */
#define HANDOVER_GRACES 1.98

/* From a port in Init none can be asked, but the discovery shows if none is. */
static bool can_tell(const struct ibs_fabric *fabric)
{
	const struct ibs_end *own =
		ibs_fabric_end(fabric, fabric->graph->local_port);

	return fabric->managers_asked ||
	       (fabric->local_port_inactive && !fabric->local_device_silent &&
		ibs_link_up(&own->link) && !fabric->manager_count);
}

/* One lost reply must not settle which of two masters is left. */
static bool lacks_one_of_many(const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].state == IBS_SM_MASTER &&
		    fabric->managers[i].silent_sweeps == 1)
			return fabric->track.managers.many_masters;
	return false;
}

/* Where requests get lost, a master may be unlucky for several sweeps. */
static bool loss_hides_master(const struct ibs_fabric *fabric,
			      const struct ibs_options *options)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		const struct ibs_manager *manager = &fabric->managers[i];

		if (manager->state == IBS_SM_MASTER && manager->silent_sweeps &&
		    manager->silent_sweeps * (options->mad_retries + 1U) <
			    ibs_attempts_beyond_loss(
				    fabric->track.mad_loss.share))
			return true;
	}
	return false;
}

/* SMInfo is asked for by LID. */
static bool hole_hides_manager(const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (!fabric->managers[i].answered &&
		    fabric->targets[fabric->managers[i].target].track.hole)
			return true;
	return false;
}

static void count_managers(struct ibs_fabric *fabric)
{
	struct ibs_manager_track *track = &fabric->track.managers;
	unsigned count = 0, standbys = 0;

	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		const struct ibs_manager *manager = &fabric->managers[i];

		standbys +=
			manager->answered && manager->state == IBS_SM_STANDBY;
		if (manager->answered && manager->state == IBS_SM_MASTER &&
		    count++ < 2)
			track->masters[count - 1] = (uint8_t)i;
	}
	track->master_count = (uint8_t)count;
	ibs_count_streak(&track->without_master,
			 !count && (fabric->local_port_inactive ||
				    !fabric->at_sm_lid.stranger_sweeps));
	ibs_count_streak(&track->many_masters, count > 1);
	ibs_count_streak(&track->without_standby, !standbys);
}

/* Only a master that was once seen is waited for: a single check must tell. */
static void track_vacancy(struct ibs_fabric *fabric,
			  const struct ibs_options *options, int64_t now_ns)
{
	struct ibs_manager_track *track = &fabric->track.managers;
	int64_t from_ns =
		ibs_wait_from(options, !fabric->track.swept_ns, now_ns);

	if (!track->without_master) {
		if (track->vacant_ns || track->missing)
			track->resumed_ns = from_ns;
		track->vacant_ns = 0;
		track->missing = false;
		return;
	}
	/* Whoever has given our port new LIDs is alive, and busy with the
	 * routes. */
	if (track->master_guid && !track->missing &&
	    (!track->vacant_ns ||
	     (fabric->readdressed && !fabric->local_port_inactive)))
		track->vacant_ns = from_ns;
	if (track->without_master < IBS_MANAGER_SWEEPS ||
	    (track->vacant_ns &&
	     ibs_seconds(now_ns - track->vacant_ns) <
		     HANDOVER_GRACES * options->init_grace_s))
		return;
	track->vacant_ns = 0;
	track->missing = true;
}

void ibs_track_managers(struct ibs_fabric *fabric,
			const struct ibs_options *options, int64_t now_ns)
{
	struct ibs_manager_track *track = &fabric->track.managers;

	track->known = can_tell(fabric) && !lacks_one_of_many(fabric) &&
		       !loss_hides_master(fabric, options) &&
		       !hole_hides_manager(fabric);
	track->master_changed = false;
	if (!track->known) {
		/* The silence may have been that of our own link. */
		if (fabric->local_port_inactive && track->vacant_ns)
			track->vacant_ns = now_ns;
		return;
	}
	count_managers(fabric);
	track_vacancy(fabric, options, now_ns);
	if (track->master_count != 1)
		return;

	uint64_t guid = fabric->managers[track->masters[0]].port_guid;

	track->master_changed =
		track->master_guid && track->master_guid != guid;
	if (track->master_changed ||
	    (track->master_guid && fabric->readdressed))
		track->resumed_ns =
			ibs_wait_from(options, !fabric->track.swept_ns, now_ns);
	track->master_guid = guid;
}
