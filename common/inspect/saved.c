/* A saved topology as a fabric. */
#include "inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/plan/fit.h"
#include "analysis/topology/planes.h"
#include "analysis/topology/port_guids.h"
#include "analysis/topology/shape.h"
#include "collect/watched_files.h"
#include "source/files/name_map.h"
#include "source/files/plan_file.h"

struct ibs_saved {
	struct ibs_fabric fabric;
	struct ibs_watched_files files; /* hold its names, and its sheet */
};

/* The path may be a pipe, as in --from <(ssh host ibnetdiscover). */
static int read_topology(const char *path, struct ibs_plan *plan,
			 struct ibs_error *err)
{
	if (!strcmp(path, "-"))
		return ibs_plan_read("standard input", STDIN_FILENO, plan, err);

	FILE *file = fopen(path, "re");

	if (!file)
		return ibs_fail_errno(err, errno, "cannot open %s", path);

	int rc = ibs_plan_read(path, fileno(file), plan, err);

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

/* @other may be NULL. A sheet that is of another fabric changes only the fit.
 */
static int bind_sheet(struct ibs_saved *self, const struct ibs_graph *other,
		      const struct ibs_options *options)
{
	struct ibs_fabric fresh = { 0 };
	int rc = ibs_sheet_fit(&self->files.plan, other, NULL, &fresh.plan);

	if (!rc && fresh.plan.foreign) {
		ibs_plan_fit_release(&self->fabric.plan);
		self->fabric.plan = fresh.plan;
		return 0;
	}
	fresh.graph = fresh.plan.graph;
	fresh.plan.graph = NULL;
	ibs_fabric_release(&self->fabric);
	self->fabric = fresh;
	if (!rc)
		rc = complete(&self->fabric, &options->roots);
	/* They are the other's, and have served to find the planes. */
	for (uint32_t i = 0; !rc && i < fresh.graph->port_count; i++)
		fresh.graph->ports[i].link = (struct ibs_link){ 0 };
	return rc;
}

static int take_plan(struct ibs_saved *self, const struct ibs_options *options)
{
	struct ibs_plan *plan = &self->files.plan;

	plan->namer = ibs_watched_files_namer(&self->files);
	if (plan->sheet)
		return bind_sheet(self, NULL, options);
	self->fabric.graph = plan->dump;
	plan->dump = NULL;
	return complete(&self->fabric, &options->roots);
}

int ibs_saved_open(struct ibs_saved **saved, const char *path,
		   const struct ibs_options *options, struct ibs_error *err)
{
	struct ibs_saved *self = calloc(1, sizeof(*self));

	*saved = NULL;
	if (!self)
		return ibs_fail_memory(err);

	int rc = read_topology(path, &self->files.plan, err);

	if (!rc && options->node_name_map)
		rc = ibs_name_map_load(options->node_name_map,
				       &self->files.names, err);
	if (!rc && take_plan(self, options))
		rc = ibs_fail_memory(err);
	if (!rc && !self->fabric.graph)
		rc = ibs_fail(err, E2BIG, "%s: %s", path,
			      self->fabric.plan.trouble.text);
	if (rc) {
		ibs_saved_close(self);
		return rc;
	}
	ibs_watched_files_name(&self->files, &self->fabric);
	*saved = self;
	return 0;
}

/* Chassis and roots follow from GUIDs, so all is worked out again. */
static int learn_guids(struct ibs_fabric *fabric, const struct ibs_graph *other,
		       const struct ibs_options *options)
{
	struct ibs_graph *graph = fabric->graph;

	if (ibs_graph_learn_guids(graph, other))
		return -ENOMEM;
	free(fabric->ports);
	fabric->ports = NULL;
	fabric->graph = NULL;
	ibs_fabric_release(fabric);
	fabric->graph = graph;
	return complete(fabric, &options->roots);
}

int ibs_saved_align(struct ibs_saved *saved, const struct ibs_fabric *other,
		    const struct ibs_options *options)
{
	if (ibs_saved_is_sheet(saved)) {
		if (bind_sheet(saved, other->graph, options))
			return -ENOMEM;
	} else if (!saved || !saved->fabric.graph->by_port_guid) {
		return 0;
	} else if (learn_guids(&saved->fabric, other->graph, options)) {
		return -ENOMEM;
	}
	ibs_watched_files_name(&saved->files, &saved->fabric);
	return 0;
}

bool ibs_saved_is_sheet(const struct ibs_saved *saved)
{
	return saved && saved->files.plan.sheet;
}

int ibs_plan_check(const struct ibs_fabric *fabric, struct ibs_error *err)
{
	const struct ibs_plan_fit *plan = &fabric->plan;

	if (plan->refused > 1)
		return ibs_fail(err, EINVAL, "%s (%u rows are refused)",
				plan->trouble.text, plan->refused);
	return plan->refused ? ibs_fail(err, EINVAL, "%s", plan->trouble.text) :
			       0;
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
