/*
 * list-paths FROM TO [FROM TO]...
 *
 * What ibsweep path does with --paths static, for many pairs after one reading
 * of all tables. A line for each: GUID:PORT of each link's sending end.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "inspect.h"

static int list(const struct ibs_report *report, char **names,
		struct ibs_error *error)
{
	const struct ibs_graph *graph = report->fabric->graph;
	struct ibs_path_query query = { 0 };
	struct ibs_path_links path;

	if (ibs_path_end_find(report->fabric, names[0], &query.from, error) ||
	    ibs_path_end_find(report->fabric, names[1], &query.to, error))
		return -1;
	ibs_path_is_unfinished(&query, report, 1);

	int rc = ibs_path_list(report, &query, &path, error);

	for (uint32_t i = 0; i < path.count; i++)
		printf("%" PRIx64 ":%u ",
		       ibs_graph_node_of(graph, path.items[i].port)->guid,
		       graph->ports[path.items[i].port].number);
	puts(path.trouble.text);
	free(path.items);
	return rc;
}

int main(int argc, char **argv)
{
	struct ibs_options options;
	struct ibs_error error;
	struct ibs *ibs;

	if (ibs_options_init(&options, &error))
		errx(1, "%s", error.text);
	options.source = IBS_SOURCE_FABRIC;
	options.routes = options.in_command = true;
	options.paths = IBS_PATHS_STATIC;
	options.sweep_timeout_s = 100;
	if (ibs_open(&ibs, &options, NULL, NULL, &error) ||
	    ibs_prepare(ibs, -1, &error))
		errx(1, "%s", error.text);
	do {
		usleep(500000);
		if (ibs_sweep(ibs, &error))
			errx(1, "%s", error.text);
	} while (ibs_routes_are_unfinished(ibs_report(ibs)));
	for (int i = 1; i + 1 < argc; i += 2)
		if (list(ibs_report(ibs), argv + i, &error))
			errx(1, "%s", error.text);
	ibs_close(ibs);
	ibs_options_release(&options);
	return 0;
}
