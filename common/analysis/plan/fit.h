/* Holds a plan against a graph, to see what it says of that fabric. */
#ifndef IBS_PLAN_FIT_H
#define IBS_PLAN_FIT_H

#include "model/plan.h"

/* Sets @fit, which is all zero, if @dump is of another fabric than @graph. */
void ibs_dump_fit(const struct ibs_graph *dump, const struct ibs_graph *graph,
		  struct ibs_plan_fit *fit);

/*
 * Fills in @fit, which is all zero; it gets no graph if it is foreign. Without
 * a @graph, the sheet of @plan is taken at its word. A node that shows a
 * stand-in goes by its name in the graph @before, which may be NULL. Returns 0
 * or -ENOMEM; release @fit either way.
 */
int ibs_sheet_fit(const struct ibs_plan *plan, const struct ibs_graph *graph,
		  const struct ibs_graph *before, struct ibs_plan_fit *fit);

#endif
