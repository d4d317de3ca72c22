/* Prints the CPU seconds to read, classify and compare a topology, and to find
 * its rails. */
#include <stdio.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/rails.h"
#include "analysis/topology/shape.h"
#include "base/array.h"
#include "base/clock.h"
#include "collect/node_names.h"
#include "source/files/plan_file.h"

#define RUNS 3

static int64_t cpu_ns(void)
{
	return ibs_clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* Returns the seconds, or -1. Destroys @graph. */
static double time_rails(struct ibs_graph *graph)
{
	struct ibs_fabric fabric = {
		.graph = graph,
		.nodes = ibs_array_create(graph->node_count,
					  sizeof(*fabric.nodes)),
		.namings = 1,
	};
	double seconds = -1;

	if (fabric.nodes) {
		ibs_name_nodes(&fabric, NULL);

		int64_t began_ns = cpu_ns();

		if (!ibs_rails_update(&fabric))
			seconds = ibs_seconds(cpu_ns() - began_ns);
	}
	ibs_fabric_release(&fabric);
	return seconds;
}

static int run(const char *path, struct ibs_error *err)
{
	struct ibs_cabling cabling = { 0 };
	struct ibs_plan plan;
	struct ibs_shape shape;
	int64_t began_ns = cpu_ns();
	int rc = ibs_plan_load(path, &plan, err);

	if (rc)
		return rc;
	if (!plan.dump) {
		ibs_plan_release(&plan);
		return ibs_fail(err, EINVAL, "%s is a sheet, not a dump", path);
	}

	struct ibs_graph *graph = plan.dump;
	int64_t read_ns = cpu_ns();

	rc = ibs_shape_find(graph, NULL, &shape);

	int64_t shaped_ns = cpu_ns();

	if (!rc)
		rc = ibs_cabling_compare(graph, graph, &cabling);

	int64_t compared_ns = cpu_ns();
	double rails_s = time_rails(graph);

	if (rc || rails_s < 0)
		rc = ibs_fail_memory(err);
	else
		printf("%s %.6f %.6f %.6f %.6f\n", ibs_form_name(shape.form),
		       ibs_seconds(read_ns - began_ns),
		       ibs_seconds(shaped_ns - read_ns),
		       ibs_seconds(compared_ns - shaped_ns), rails_s);
	ibs_cabling_release(&cabling);
	ibs_shape_release(&shape);
	return rc;
}

int main(int argc, char **argv)
{
	struct ibs_error err = { "usage: time-shape TOPOLOGY" };
	int rc = argc != 2;

	for (int i = 0; i < RUNS && !rc; i++)
		rc = run(argv[1], &err);
	if (rc)
		fprintf(stderr, "%s\n", err.text);
	return rc != 0;
}
