#include "source/probes/runner.h"

#include <assert.h>
#include <math.h>

#include "source/probes/turns.h"

/* So that a sweep once a minute gets as much done as one in every second. */
#define SAVED_UP_S 60

void ibs_probes_attach(struct ibs_fabric *fabric,
		       const struct ibs_options *options)
{
	for (const struct ibs_probe *const *row = ibs_probes; *row; row++) {
		struct ibs_side_layout layout = (*row)->side;

		if ((*row)->pace == IBS_EVERY_SWEEP ||
		    !ibs_probe_enabled(*row, options))
			continue;
		if (options->detail == IBS_DETAIL_FULL)
			layout.port_bytes += (*row)->full_detail_bytes;
		assert(fabric->side_table_count < IBS_MAX_SIDE_TABLES);
		fabric->side_tables[fabric->side_table_count++] =
			(struct ibs_side_table){ (*row)->name, layout };
	}
}

void ibs_probes_begin(struct ibs_scheduler *scheduler,
		      struct ibs_budget *budget)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	int64_t now_ns = ibs_time_ns(scheduler->context);
	double rate = scheduler->context->options->in_command ?
			      IBS_COMMAND_MADS_PER_S :
			      IBS_BACKGROUND_MADS_PER_S;

	budget->seconds =
		budget->filled_ns ? ibs_seconds(now_ns - budget->filled_ns) : 1;
	/* What was left unused is gone, or it would come as a burst. */
	budget->mads = fmin(budget->mads, 1) +
		       fmin(budget->seconds, SAVED_UP_S) * rate;
	budget->filled_ns = now_ns;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		fabric->targets[i].response_ns = 0;
	fabric->managers_asked = false;
}

static struct ibs_side_table *table_of(struct ibs_fabric *fabric,
				       const struct ibs_probe *probe)
{
	return fabric->side_tables +
	       (ibs_fabric_side_table(fabric, probe->name) -
		fabric->side_tables);
}

/* Each gets an equal part, and what it leaves goes to those that follow. */
static int run_in_background(struct ibs_scheduler *scheduler,
			     struct ibs_budget *budget,
			     const struct ibs_probe *const *row)
{
	uint32_t sent = scheduler->window.sent,
		 cut_short = scheduler->jobs_cut_short;
	unsigned parts = 1;

	for (const struct ibs_probe *const *later = row + 1; *later; later++)
		parts += (*later)->pace == IBS_BACKGROUND &&
			 ibs_probe_enabled(*later, scheduler->context->options);

	struct ibs_side_table *table = table_of(scheduler->fabric, *row);
	struct ibs_allowance allowance = { (uint32_t)fmax(budget->mads / parts,
							  0),
					   budget->seconds, budget->filled_ns };
	int rc = (*row)->turns ? ibs_run_turns(scheduler, (*row)->turns, table,
					       allowance.mads) :
				 (*row)->run_share(scheduler, table, allowance);

	budget->mads -= scheduler->window.sent - sent;
	/* It has only the time that is left, so running out is normal. */
	scheduler->jobs_cut_short = cut_short;
	return rc;
}

int ibs_probe_run(struct ibs_scheduler *scheduler, struct ibs_budget *budget,
		  const struct ibs_probe *const *row)
{
	const struct ibs_probe *probe = *row;

	scheduler->window.may_set = probe->may_set;
	switch (probe->pace) {
	case IBS_EVERY_SWEEP:
		break;
	case IBS_IN_SHARES:
		return ibs_run_turns(scheduler, probe->turns,
				     table_of(scheduler->fabric, probe),
				     UINT32_MAX);
	case IBS_BACKGROUND:
		return run_in_background(scheduler, budget, row);
	}
	return probe->run(scheduler);
}
