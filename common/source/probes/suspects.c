/*
 * Counter replies carry no GUID and no link state, only hints of a change. This
 * sends nothing: it turns the hints into questions for the probes that follow.
 */
#include "source/probes/links.h"

#include "model/read_ahead.h"

static bool may_have_moved(const struct ibs_end *end, enum ibs_counter counter)
{
	return ibs_end_has_moved(end, counter) ||
	       (end->reading.present & end->meter.saturated & IBS_BIT(counter));
}

/* After 4, 8 and so on to 128 sweeps; then the periodic discovery will do. */
static bool time_to_retry(unsigned sweeps)
{
	return sweeps >= 4 && !(sweeps & (sweeps - 1));
}

/* Both ends are then read in this sweep, which settles it. */
static void compare_mtus(struct ibs_fabric *fabric, uint32_t port)
{
	struct ibs_fabric_port *own = fabric->ports[port];
	const struct ibs_end *far =
		ibs_fabric_end(fabric, fabric->graph->ports[port].peer);
	unsigned bytes = ibs_link_mtu_bytes(&own->end.link);
	unsigned far_bytes = far ? ibs_link_mtu_bytes(&far->link) : 0;

	own->mtu_doubted = bytes && far_bytes && bytes != far_bytes;
	fabric->mtus_doubted |= own->mtu_doubted;
	if (own->mtu_doubted)
		ibs_probe_suspect(fabric, port);
}

static void examine_port(struct ibs_scheduler *scheduler, uint32_t port,
			 int64_t now_ns)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	const struct ibs_end *end = ibs_fabric_end(fabric, port);
	struct ibs_target *target = ibs_fabric_target(fabric, port);

	if (target->same_lid != IBS_NONE || !ibs_end_plausible(end))
		target->guid_unverified = true;
	if (target->reach == IBS_SILENT ||
	    end->link.state != IBS_STATE_ACTIVE ||
	    may_have_moved(end, IBS_LINK_DOWNS) ||
	    may_have_moved(end, IBS_LINK_RECOVERIES))
		ibs_probe_suspect(fabric, port);
	if (scheduler->context->options->routes)
		compare_mtus(fabric, port);
	/* Only a discovery finds those with no LID to answer at. */
	if ((target->displaced && time_to_retry(target->silent_sweeps)) ||
	    (fabric->graph->ports[port].peer == IBS_NONE &&
	     ibs_link_up(&end->link) && time_to_retry(end->track.state_sweeps)))
		scheduler->rediscover = "a node has no known LID";
	/* Down and up between two sweeps, perhaps to another peer. */
	if (ibs_end_has_moved(end, IBS_LINK_DOWNS))
		scheduler->rediscover = "a link has been down";
	if (ibs_end_has_moved(end, IBS_LINK_DOWNS) || ibs_link_down(&end->link))
		fabric->ports[port]->broken_ns = now_ns;
}

/* A new master tells our port its LID, which is how we hear of it. */
static void look_for_master(struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].answered && !fabric->readdressed &&
		    fabric->managers[i].state == IBS_SM_MASTER)
			return;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (fabric->targets[i].address.lid == fabric->sm_lid)
			fabric->targets[i].ask_address = true;
}

static int run(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	int64_t now_ns = ibs_time_ns(scheduler->context);

	fabric->mtus_doubted = false;
	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		ibs_fabric_read_ahead(fabric, i);
		if (fabric->ports[i])
			examine_port(scheduler, i, now_ns);
	}
	look_for_master(fabric);
	/* A new master may have given out all LIDs anew. */
	fabric->lids_moved |= fabric->readdressed;
	/* Directed routes avoid what has just proved silent or broken. */
	ibs_directed_plan(fabric);
	return 0;
}

const struct ibs_probe ibs_suspects_probe = {
	.name = "suspects",
	.run = run,
};
