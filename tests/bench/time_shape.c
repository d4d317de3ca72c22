/* Prints the seconds to read, classify and compare a topology, run by run. */
#include <stdio.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/shape.h"
#include "base/clock.h"
#include "source/files/topology_file.h"

#define RUNS 5

static int run(const char *path, struct ibs_error *err)
{
	struct ibs_cabling cabling = { 0 };
	struct ibs_graph *graph;
	struct ibs_shape shape;
	int64_t began_ns = ibs_now_ns();
	int rc = ibs_topology_load(path, &graph, err);

	if (rc)
		return rc;

	int64_t read_ns = ibs_now_ns();

	rc = ibs_shape_find(graph, NULL, &shape);

	int64_t shaped_ns = ibs_now_ns();

	if (rc || ibs_cabling_compare(graph, graph, &cabling))
		rc = ibs_fail_memory(err);
	else
		printf("%s %.6f %.6f %.6f\n", ibs_form_name(shape.form),
		       ibs_seconds(read_ns - began_ns),
		       ibs_seconds(shaped_ns - read_ns),
		       ibs_seconds(ibs_now_ns() - shaped_ns));
	ibs_cabling_release(&cabling);
	ibs_shape_release(&shape);
	ibs_graph_destroy(graph);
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
