/* A sheet, alone and against a fabric: a dump after a form feed, or our own. */
#include <string.h>

#include "analysis/plan/fit.h"
#include "analysis/topology/missing_links.h"
#include "fuzz.h"
#include "source/files/plan_file.h"

static void parse(const uint8_t *data, size_t size, struct ibs_plan *plan)
{
	struct ibs_error err = { "" };
	int rc = ibs_plan_parse("plan", data, size, plan, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
		fuzz_check_text(err.text);
	}
	REQUIRE(!rc == ibs_plan_is_set(plan));
}

static void fit_to(const struct ibs_plan *plan, struct ibs_graph *graph)
{
	struct ibs_plan_fit fit = { 0 };
	struct ibs_cabling cabling = { 0 };

	REQUIRE(!ibs_sheet_fit(plan, graph, NULL, &fit));
	REQUIRE(fit.foreign == !fit.graph);
	REQUIRE((fit.foreign || fit.refused) == !!*fit.trouble.text);
	REQUIRE(fit.refused + fit.unverified <= plan->sheet->count);
	if (fit.graph)
		fuzz_check_graph(fit.graph);
	if (fit.graph && graph) {
		REQUIRE(!ibs_add_expected_links(graph, fit.graph, &cabling));
		fuzz_check_graph(graph);
	}
	ibs_cabling_release(&cabling);
	ibs_plan_fit_release(&fit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
	size_t length = feed ? (size_t)(feed - data) : size;
	struct ibs_plan plan, fabric = { 0 };

	parse(data, length, &plan);
	if (feed)
		parse(feed + 1, size - length - 1, &fabric);
	else
		fabric.dump = fuzz_fabric(0);
	if (plan.sheet) {
		fit_to(&plan, NULL);
		fit_to(&plan, fabric.dump);
	}
	ibs_plan_release(&plan);
	ibs_plan_release(&fabric);
	return 0;
}
