#include "collect/sweep.h"

#include "analysis/ledger/fabric_ledger.h"
#include "analysis/ledger/ledger.h"
#include "analysis/ledger/totals.h"
#include "analysis/track/reachability.h"
#include "model/port_details.h"
#include "source/probes/probe.h"

/* Counters may use this much of the time, so that links are still checked. */
#define COUNTERS_SHARE 0.8

static bool has_moved(const struct ibs_end *end, enum ibs_counter counter)
{
	return (end->reading.present & end->meter.primed & IBS_BIT(counter)) &&
	       end->reading.raw[counter] !=
		       end->meter.tallies[counter].last_raw;
}

static bool may_have_moved(const struct ibs_end *end, enum ibs_counter counter)
{
	return has_moved(end, counter) ||
	       (end->reading.present & end->meter.saturated & IBS_BIT(counter));
}

/* After 4, 8 and so on to 128 sweeps; then the periodic discovery will do. */
static bool time_to_retry(unsigned sweeps)
{
	return sweeps >= 4 && !(sweeps & (sweeps - 1));
}

/* Replies carry no GUID and no link state, only hints of a change. */
static void raise_suspicions(struct ibs_fabric *fabric, int64_t now_ns)
{
	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		const struct ibs_end *end = ibs_fabric_end(fabric, i);

		ibs_fabric_read_ahead(fabric, i);
		if (!end)
			continue;

		struct ibs_target *target = ibs_fabric_target(fabric, i);

		if (target->same_lid != IBS_NONE || !ibs_ledger_plausible(end))
			target->guid_unverified = true;
		if (target->reach == IBS_SILENT ||
		    end->link.state != IBS_STATE_ACTIVE ||
		    may_have_moved(end, IBS_LINK_DOWNS) ||
		    may_have_moved(end, IBS_LINK_RECOVERIES))
			ibs_probe_suspect(fabric, i);
		/* Only a discovery finds those with no LID to answer at. */
		if ((target->displaced &&
		     time_to_retry(target->silent_sweeps)) ||
		    (fabric->graph->ports[i].peer == IBS_NONE &&
		     ibs_link_up(&end->link) &&
		     time_to_retry(end->track.state_sweeps)))
			fabric->wants_discovery = true;
		/* Down and up between two sweeps, perhaps to another peer. */
		fabric->wants_discovery |= has_moved(end, IBS_LINK_DOWNS);
		if (has_moved(end, IBS_LINK_DOWNS) || ibs_link_down(&end->link))
			fabric->ports[i]->broken_ns = now_ns;
	}
}

/* Silence that no link explains may be a LID that has gone to another node. */
static int recheck_lids(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	if (ibs_reachability_update(fabric))
		ibs_directed_plan(fabric);
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (!target->track.routable)
			target->silent_sweeps = 0;
		else if (target->silent_sweeps == 1 && target->silent_ns)
			fabric->lids_moved = true;
	}
	if (!fabric->lids_moved)
		return 0;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		fabric->targets[i].guid_unverified = true;

	int rc = ibs_probe_identities(scheduler);

	fabric->lids_moved = false;
	fabric->wants_discovery = true;
	return rc;
}

/* A new master tells our port its LID, which is how we hear of it. */
static void look_for_master(struct ibs_fabric *fabric, uint16_t sm_lid_before)
{
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].answered &&
		    fabric->sm_lid == sm_lid_before &&
		    fabric->managers[i].state == IBS_SM_MASTER)
			return;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (fabric->targets[i].address.lid == fabric->sm_lid)
			fabric->targets[i].ask_address = true;
}

static int ask_all(struct ibs_scheduler *scheduler, int64_t deadline_ns)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint16_t sm_lid_before = fabric->sm_lid;
	int64_t now_ns = ibs_time_ns(scheduler->context);

	scheduler->deadline_ns =
		now_ns +
		(int64_t)((double)(deadline_ns - now_ns) * COUNTERS_SHARE);

	int rc = ibs_probe_local(scheduler);

	if (rc || fabric->local_port_inactive)
		return rc;

	ibs_reachability_update(fabric);
	rc = ibs_probe_counters(scheduler);
	if (rc)
		return rc;

	scheduler->deadline_ns = deadline_ns;
	raise_suspicions(fabric, ibs_time_ns(scheduler->context));
	look_for_master(fabric, sm_lid_before);
	ibs_directed_plan(fabric);
	rc = ibs_probe_identities(scheduler);
	if (!rc)
		rc = ibs_probe_links(scheduler);
	if (!rc)
		rc = recheck_lids(scheduler);
	if (!rc)
		rc = ibs_probe_managers(scheduler);
	if (!rc && scheduler->context->options->detail == IBS_DETAIL_FULL)
		rc = ibs_probe_details(scheduler);
	return rc;
}

static void discard_readings(struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		struct ibs_end *end = ibs_fabric_end(fabric, i);

		if (end)
			end->reading.present = 0;
		if (end && end->details)
			end->details->read = 0;
	}
}

static void go_blind(struct ibs_fabric *fabric, int64_t now_ns)
{
	fabric->local_port_inactive = true;
	ibs_reachability_update(fabric);
	discard_readings(fabric);
	ibs_probe_list_managers(fabric);
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		ibs_target_fall_silent(&fabric->targets[i], now_ns);
		fabric->targets[i].silent_sweeps = 0;
	}
}

static int clear_counters(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	int rc = ibs_probe_clear(scheduler);

	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		struct ibs_end *end = ibs_fabric_end(fabric, i);

		if (end && end->reading.present)
			ibs_ledger_cleared(&end->meter, &end->reading,
					   ibs_counters_to_clear(&end->meter));
	}
	discard_readings(fabric);
	return rc == -ECANCELED ? rc : 0;
}

int ibs_fabric_sweep(struct ibs_scheduler *scheduler, int64_t deadline_ns,
		     struct ibs_effort *effort)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t sent = scheduler->window.sent, timeouts = scheduler->timeouts;
	uint32_t cut_short = scheduler->jobs_cut_short;

	for (uint32_t i = 0; i < fabric->target_count; i++)
		fabric->targets[i].response_ns = 0;
	fabric->managers_asked = false;

	int rc = ask_all(scheduler, deadline_ns);

	if (rc == -ECANCELED) {
		discard_readings(fabric);
		return rc;
	}
	fabric->local_device_silent = rc != 0;
	if (fabric->local_device_silent || fabric->local_port_inactive)
		go_blind(fabric, ibs_time_ns(scheduler->context));
	ibs_fabric_ledger_update(fabric, scheduler->context->options,
				 ibs_time_ns(scheduler->context), effort);
	rc = scheduler->context->options->clear_counters ?
		     clear_counters(scheduler) :
		     0;

	ibs_totals_update(fabric);
	effort->mads += scheduler->window.sent - sent;
	effort->timeouts += scheduler->timeouts - timeouts;
	effort->cut_short |= scheduler->jobs_cut_short != cut_short;
	return rc;
}
