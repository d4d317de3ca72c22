#include "analysis/routes/pending.h"

#include <math.h>

#include "analysis/routes/confirm.h"
#include "analysis/routes/pairs.h"

#define PATIENCE_GRACES 5
#define LEAST_PATIENCE_S 150

bool ibs_fault_outlasts_changes(struct ibs_route_fault *fault,
				const struct ibs_route_faults *earlier,
				const struct ibs_options *options,
				int64_t now_ns)
{
	const struct ibs_route_fault *before =
		ibs_route_faults_find(earlier, fault->kind, fault->guid);

	fault->seen_ns = before && before->example.lid == fault->example.lid ?
				 before->seen_ns :
				 now_ns;
	return ibs_seconds(now_ns - fault->seen_ns) >=
	       fmax(PATIENCE_GRACES * options->init_grace_s, LEAST_PATIENCE_S);
}

static bool loop_is_open(const struct ibs_fabric *fabric)
{
	const struct ibs_cycle *loop = &fabric->routes->verdict.former_loop;

	for (unsigned i = 0; i < loop->count; i++)
		if (!ibs_turn_is_made(fabric, &loop->turns[i], 1))
			return true;
	return false;
}

/* Its entries were last read as bad, so good ones are newer. */
static bool is_mended(const struct ibs_fabric *fabric,
		      const struct ibs_route_fault *fault)
{
	const struct ibs_target *at = ibs_switch_by_guid(fabric, fault->guid);
	struct ibs_route_errand errand = { fault->example.from, 1,
					   fault->example.lid };
	struct ibs_trace trace;

	if (!at || !ibs_table_is_readable(fabric, at))
		return false;
	if (fault->kind == IBS_CREDIT_LOOP)
		return loop_is_open(fabric);
	if (fault->kind == IBS_ROUTE_IMBALANCE)
		return true; /* if the balance was checked at all */
	ibs_route_trace(fabric, &errand, &trace);
	return trace.end == IBS_ROUTE_ARRIVES;
}

/* A fault with no example has one finding, at whichever switch it shows. */
static bool is_suspected(const struct ibs_route_fault *fault,
			 const struct ibs_route_faults *suspects)
{
	for (uint32_t i = 0; i < suspects->count; i++)
		if (suspects->items[i].kind == fault->kind &&
		    (suspects->items[i].guid == fault->guid ||
		     !fault->example.lid))
			return true;
	return false;
}

int ibs_faults_note_mended(struct ibs_fabric *fabric,
			   const struct ibs_route_faults *suspects)
{
	struct ibs_route_verdict *verdict = &fabric->routes->verdict;

	/* That verdict has cleared all that it lacked. */
	if (verdict->complete)
		verdict->former.count = 0;
	for (uint32_t i = 0; i < verdict->faults.count; i++) {
		const struct ibs_route_fault *fault = &verdict->faults.items[i];
		struct ibs_route_fault *known = ibs_route_faults_find(
			&verdict->former, fault->kind, fault->guid);

		if (fault->kind == IBS_CREDIT_LOOP)
			verdict->former_loop = verdict->loop;
		if (known)
			*known = *fault;
		else if (ibs_route_faults_add(&verdict->former, fault))
			return -ENOMEM;
	}
	for (uint32_t i = 0; i < verdict->former.count; i++) {
		struct ibs_route_fault *fault = &verdict->former.items[i];

		fault->mended = is_mended(fabric, fault) &&
				!is_suspected(fault, suspects);
	}
	return 0;
}
