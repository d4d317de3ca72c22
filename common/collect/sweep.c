#include "collect/sweep.h"

#include "analysis/ledger/fabric_ledger.h"
#include "analysis/ledger/ledger.h"
#include "analysis/ledger/totals.h"
#include "analysis/track/reachability.h"
#include "base/clock.h"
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
static void raise_suspicions(struct ibs_fabric *fabric)
{
	int64_t now_ns = ibs_now_ns();

	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		const struct ibs_end *end = ibs_fabric_end(fabric, i);

		ibs_fabric_read_ahead(fabric, i);
		if (!end)
			continue;

		struct ibs_agent *agent = ibs_fabric_agent(fabric, i);

		if (agent->same_lid != IBS_NONE || !ibs_ledger_plausible(end))
			agent->doubted = true;
		if (agent->reach == IBS_SILENT ||
		    end->link.state != IBS_STATE_ACTIVE ||
		    may_have_moved(end, IBS_LINK_DOWNS) ||
		    may_have_moved(end, IBS_LINK_RECOVERIES))
			ibs_probe_suspect(fabric, i);
		/* Only a discovery finds those with no LID to answer at. */
		if ((agent->displaced && time_to_retry(agent->silent_sweeps)) ||
		    (fabric->graph->ports[i].peer == IBS_NONE &&
		     ibs_link_up(&end->link) &&
		     time_to_retry(end->state_sweeps)))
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

	if (fabric->links_changed) {
		ibs_outage_route(fabric);
		ibs_directed_plan(fabric);
	}
	for (uint32_t i = 0; i < fabric->agent_count; i++) {
		struct ibs_agent *agent = &fabric->agents[i];

		if (!agent->routable)
			agent->silent_sweeps = 0;
		else if (agent->silent_sweeps == 1 && agent->silent_ns)
			fabric->lids_moved = true;
	}
	if (!fabric->lids_moved)
		return 0;
	for (uint32_t i = 0; i < fabric->agent_count; i++)
		fabric->agents[i].doubted = true;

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
	for (uint32_t i = 0; i < fabric->agent_count; i++)
		if (fabric->agents[i].address.lid == fabric->sm_lid)
			fabric->agents[i].ask_address = true;
}

static int ask_all(struct ibs_scheduler *scheduler, int64_t deadline_ns)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	uint16_t sm_lid_before = fabric->sm_lid;
	int64_t now_ns = ibs_now_ns();

	scheduler->deadline_ns =
		now_ns +
		(int64_t)((double)(deadline_ns - now_ns) * COUNTERS_SHARE);

	int rc = ibs_probe_local(scheduler);

	if (rc || fabric->blind)
		return rc;
	if (fabric->links_changed)
		ibs_outage_route(fabric);
	rc = ibs_probe_counters(scheduler);
	if (rc)
		return rc;

	scheduler->deadline_ns = deadline_ns;
	raise_suspicions(fabric);
	look_for_master(fabric, sm_lid_before);
	ibs_directed_plan(fabric);
	rc = ibs_probe_identities(scheduler);
	if (!rc)
		rc = ibs_probe_links(scheduler);
	if (!rc)
		rc = recheck_lids(scheduler);
	if (!rc)
		rc = ibs_probe_managers(scheduler);
	if (!rc && scheduler->options->detail == IBS_DETAIL_FULL)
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

static void go_blind(struct ibs_fabric *fabric)
{
	int64_t now_ns = ibs_now_ns();

	fabric->blind = true;
	ibs_outage_route(fabric);
	discard_readings(fabric);
	ibs_probe_list_managers(fabric);
	for (uint32_t i = 0; i < fabric->agent_count; i++) {
		ibs_agent_fall_silent(&fabric->agents[i], now_ns);
		fabric->agents[i].silent_sweeps = 0;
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

	for (uint32_t i = 0; i < fabric->agent_count; i++)
		fabric->agents[i].response_ns = 0;
	fabric->managers_asked = false;

	int rc = ask_all(scheduler, deadline_ns);

	if (rc == -ECANCELED) {
		discard_readings(fabric);
		return rc;
	}
	fabric->unplugged = rc != 0;
	if (fabric->unplugged || fabric->blind)
		go_blind(fabric);
	ibs_account_fabric(fabric, scheduler->options, ibs_now_ns(), effort);
	rc = scheduler->options->clear_counters ? clear_counters(scheduler) : 0;
	ibs_outage_explain(fabric);
	ibs_summarise(fabric);
	effort->mads += scheduler->window.sent - sent;
	effort->timeouts += scheduler->timeouts - timeouts;
	effort->cut_short |= scheduler->jobs_cut_short != cut_short;
	return rc;
}
