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
		if (!(*row)->turns || !ibs_probe_enabled(*row, options))
			continue;
		assert(fabric->side_table_count < IBS_MAX_SIDE_TABLES);
		fabric->side_tables[fabric->side_table_count++] =
			(struct ibs_side_table){ (*row)->name, (*row)->side };
	}
}

void ibs_probes_begin(struct ibs_scheduler *scheduler,
		      struct ibs_budget *budget)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	int64_t now_ns = ibs_time_ns(scheduler->context);
	double seconds =
		budget->filled_ns ? ibs_seconds(now_ns - budget->filled_ns) : 1;

	/* What was left unused is gone, or it would come as a burst. */
	budget->mads = fmin(budget->mads, 1) +
		       fmin(seconds, SAVED_UP_S) * IBS_BACKGROUND_MADS_PER_S;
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

	uint32_t allowance = (uint32_t)fmax(budget->mads / parts, 0);
	int rc =
		(*row)->spend ?
			(*row)->spend(scheduler, allowance, budget->filled_ns) :
			ibs_run_turns(scheduler, (*row)->turns,
				      table_of(scheduler->fabric, *row),
				      allowance);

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
