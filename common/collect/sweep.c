#include "collect/sweep.h"

#include <string.h>

#include "analysis/ledger/details_ledger.h"
#include "analysis/ledger/fabric_ledger.h"
#include "analysis/ledger/totals.h"
#include "analysis/track/reachability.h"
#include "source/probes/managers.h"

/*
 * Runs the probes of before or @after_ledger. Reachability is tracking, but
 * runs between them: a target behind a link that is down must cost no time-out.
 */
static int run_probes(struct ibs_sweeper *self, bool after_ledger,
		      int64_t deadline_ns)
{
	struct ibs_scheduler *scheduler = &self->scheduler;
	struct ibs_fabric *fabric = scheduler->fabric;
	int64_t start_ns = ibs_time_ns(scheduler->context);

	for (const struct ibs_probe *const *row = ibs_probes; *row; row++) {
		double share = (*row)->time_share;

		if ((*row)->after_ledger != after_ledger ||
		    !ibs_probe_enabled(*row, scheduler->context->options))
			continue;
		scheduler->deadline_ns =
			share > 0 ? start_ns + (int64_t)((double)(deadline_ns -
								  start_ns) *
							 share) :
				    deadline_ns;

		int rc = ibs_probe_run(scheduler, &self->budget, row);

		if (rc || fabric->local_port_inactive)
			return rc;
		if (ibs_reachability_update(fabric))
			ibs_directed_plan(fabric);
	}
	return 0;
}

static void discard_readings(struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->graph->port_count; i++) {
		struct ibs_end *end = ibs_fabric_end(fabric, i);

		if (end)
			end->reading.present = 0;
	}
}

/* Without our own port nobody answers, and that is nobody else's fault. */
static void lose_fabric(struct ibs_fabric *fabric, int64_t now_ns)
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

static int probe_and_account(struct ibs_sweeper *self, int64_t deadline_ns,
			     struct ibs_effort *effort, const char **rediscover)
{
	const struct ibs_context *context = self->scheduler.context;
	struct ibs_fabric *fabric = self->scheduler.fabric;
	int rc = run_probes(self, false, deadline_ns);

	if (rc == -ECANCELED) {
		discard_readings(fabric);
		return rc;
	}
	fabric->local_device_silent = rc != 0;
	if (fabric->local_device_silent || fabric->local_port_inactive)
		lose_fabric(fabric, ibs_time_ns(context));
	*rediscover = ibs_fabric_ledger_update(fabric, context->options,
					       ibs_time_ns(context), effort);
	ibs_details_ledger_update(fabric);
	ibs_totals_update(fabric);

	/* A counter may be cleared only once the ledger has its value. */
	rc = run_probes(self, true, deadline_ns);
	if (context->options->clear_counters)
		ibs_fabric_ledger_cleared(fabric);
	return rc == -ECANCELED ? rc : 0;
}

int ibs_fabric_sweep(struct ibs_sweeper *self, int64_t deadline_ns,
		     struct ibs_effort *effort, const char **rediscover)
{
	struct ibs_scheduler *scheduler = &self->scheduler;
	uint32_t sent = scheduler->window.sent, timeouts = scheduler->timeouts;
	uint32_t cut_short = scheduler->jobs_cut_short;

	*rediscover = scheduler->rediscover = NULL;
	memset(scheduler->fabric->replies, 0,
	       sizeof(scheduler->fabric->replies));
	ibs_probes_begin(scheduler, &self->budget);

	int rc = probe_and_account(self, deadline_ns, effort, rediscover);

	if (scheduler->rediscover)
		*rediscover = scheduler->rediscover;
	effort->mads += scheduler->window.sent - sent;
	effort->timeouts += scheduler->timeouts - timeouts;
	effort->cut_short |= scheduler->jobs_cut_short != cut_short;
	return rc;
}
