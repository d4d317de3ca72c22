/* A saved topology as a fabric. */
#include "inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/topology/planes.h"
#include "analysis/topology/port_guids.h"
#include "analysis/topology/shape.h"
#include "collect/watched_files.h"
#include "source/files/name_map.h"
#include "source/files/topology_file.h"

struct ibs_saved {
	struct ibs_fabric fabric;
	struct ibs_watched_files files; /* hold its names */
};

/* The path may be a pipe, as in --from <(ssh host ibnetdiscover). */
static int read_topology(const char *path, struct ibs_graph **graph,
			 struct ibs_error *err)
{
	if (!strcmp(path, "-"))
		return ibs_topology_read("standard input", STDIN_FILENO, graph,
					 err);

	FILE *file = fopen(path, "re");

	if (!file)
		return ibs_fail_errno(err, errno, "cannot open %s", path);

	int rc = ibs_topology_read(path, fileno(file), graph, err);

	fclose(file);
	return rc;
}

/* Works out what a discovery would have. Returns 0 or -ENOMEM. */
static int complete(struct ibs_fabric *fabric, const struct ibs_strings *roots)
{
	const struct ibs_graph *graph = fabric->graph;

	fabric->nodes =
		ibs_array_create(graph->node_count, sizeof(*fabric->nodes));
	fabric->ports = ibs_array_create(graph->port_count, sizeof(void *));
	if (!fabric->nodes || !fabric->ports ||
	    ibs_planes_find(graph, &fabric->planes) ||
	    ibs_shape_find(graph, roots, &fabric->shape))
		return -ENOMEM;
	for (uint32_t n = 0; n < graph->node_count; n++) {
		fabric->nodes[n].tier = fabric->shape.nodes[n].tier;
		fabric->nodes[n].hung = fabric->shape.nodes[n].hung;
		fabric->nodes[n].oversubscription =
			fabric->shape.nodes[n].oversubscription;
		fabric->totals.nodes[graph->nodes[n].type] +=
			ibs_chassis_of(fabric->planes, n) == n;
		if (ibs_index_put(&fabric->shape_nodes, graph->nodes[n].guid,
				  n))
			return -ENOMEM;
	}
	for (uint32_t port = 0; port < graph->port_count; port++)
		fabric->totals.links +=
			graph->ports[port].peer < port &&
			ibs_counts_as_link(fabric->planes, graph, port);
	return 0;
}

int ibs_saved_open(struct ibs_saved **saved, const char *path,
		   const struct ibs_options *options, struct ibs_error *err)
{
	struct ibs_saved *self = calloc(1, sizeof(*self));

	*saved = NULL;
	if (!self)
		return ibs_fail_memory(err);

	int rc = read_topology(path, &self->fabric.graph, err);

	if (!rc && options->node_name_map)
		rc = ibs_name_map_load(options->node_name_map,
				       &self->files.names, err);
	if (!rc && complete(&self->fabric, &options->roots))
		rc = ibs_fail_memory(err);
	if (rc) {
		ibs_saved_close(self);
		return rc;
	}
	ibs_watched_files_name(&self->files, &self->fabric);
	*saved = self;
	return 0;
}

int ibs_saved_align(struct ibs_saved *saved, const struct ibs_fabric *other,
		    const struct ibs_options *options)
{
	if (!saved || !saved->fabric.graph->by_port_guid)
		return 0;

	struct ibs_fabric *fabric = &saved->fabric;
	struct ibs_graph *graph = fabric->graph;

	if (ibs_graph_learn_guids(graph, other->graph))
		return -ENOMEM;
	/* Chassis, roots and the names of the map all follow from GUIDs. */
	free(fabric->ports);
	fabric->ports = NULL;
	fabric->graph = NULL;
	ibs_fabric_release(fabric);
	fabric->graph = graph;
	if (complete(fabric, &options->roots))
		return -ENOMEM;
	ibs_watched_files_name(&saved->files, fabric);
	return 0;
}

const struct ibs_fabric *ibs_saved_fabric(const struct ibs_saved *saved)
{
	return &saved->fabric;
}

void ibs_saved_close(struct ibs_saved *saved)
{
	if (!saved)
		return;
	ibs_fabric_release(&saved->fabric);
	ibs_watched_files_release(&saved->files);
	free(saved);
}
