#include "model/plan.h"

#include <stdlib.h>

void ibs_plan_release(struct ibs_plan *plan)
{
	if (plan->sheet) {
		free(plan->sheet->rows);
		free(plan->sheet->text);
	}
	free(plan->sheet);
	ibs_graph_destroy(plan->dump);
	*plan = (struct ibs_plan){ 0 };
}

void ibs_plan_fit_release(struct ibs_plan_fit *fit)
{
	ibs_graph_destroy(fit->graph);
	free(fit->lines);
	*fit = (struct ibs_plan_fit){ 0 };
}
