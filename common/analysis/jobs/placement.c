#include "analysis/jobs/placement.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/routes.h"

static int note_unmapped(struct ibs_placement *self, struct ibs_index *seen,
			 const struct ibs_job_list *list, uint32_t row)
{
	uint64_t key = ibs_text_hash(ibs_job_list_host(list, row));

	if (ibs_index_get(seen, key) != IBS_NONE)
		return 0;
	if (ibs_index_put(seen, key, row) ||
	    ibs_array_reserve(self->unmapped, self->unmapped_capacity,
			      self->jobs.hosts_unmapped + 1))
		return -ENOMEM;
	self->unmapped[self->jobs.hosts_unmapped++] = row;
	return 0;
}

static int add_job(struct ibs_placement *self, struct ibs_index *seen,
		   const struct ibs_job_list *list, uint32_t row)
{
	struct ibs_job *job = &self->jobs.items[self->jobs.count];
	struct ibs_group *group = &self->placed[self->jobs.count++].group;

	job->id = ibs_job_list_id(list, row);
	for (uint32_t end = ibs_job_list_next(list, row); row < end; row++) {
		int rc = ibs_group_add(group, &self->site,
				       ibs_job_list_host(list, row));

		job->unmapped += rc == -ENOENT;
		if (rc == -ENOENT)
			rc = note_unmapped(self, seen, list, row);
		if (rc)
			return rc;
	}

	int rc = ibs_group_close(group);

	job->hosts = group->host_count + job->unmapped;
	job->leaves = group->leaf_count;
	return rc;
}

static int add_jobs(struct ibs_placement *self, const struct ibs_job_list *list)
{
	struct ibs_index seen = { 0 };
	uint32_t count = 0;
	int rc = 0;

	for (uint32_t row = 0; row < list->count;
	     row = ibs_job_list_next(list, row))
		count++;
	self->jobs.items = ibs_array_create(count, sizeof(*self->jobs.items));
	self->placed = ibs_array_create(count, sizeof(*self->placed));
	self->asked = ibs_array_create(count, sizeof(*self->asked));
	self->touched = ibs_array_create(count, sizeof(*self->touched));
	if (!self->jobs.items || !self->placed || !self->asked ||
	    !self->touched)
		return -ENOMEM;
	for (uint32_t row = 0; row < list->count && !rc;
	     row = ibs_job_list_next(list, row))
		rc = add_job(self, &seen, list, row);
	ibs_index_release(&seen);
	return rc;
}

static void file_at(struct ibs_placement *self, uint32_t node, uint32_t job)
{
	if (self->jobs_at)
		self->jobs_at[--self->first_at[node]] = job;
	else
		self->first_at[node]++;
}

/* Until there is room for them, this only counts. A card comes once a port. */
static void file_jobs(struct ibs_placement *self)
{
	const struct ibs_port *ports = self->site.fabric->graph->ports;

	for (uint32_t job = 0; job < self->jobs.count; job++) {
		const struct ibs_group *group = &self->placed[job].group;

		for (uint32_t i = 0; i < group->port_count; i++)
			file_at(self, ports[group->ports[i].port].node, job);
		for (uint32_t i = 0;
		     i < group->leaf_count && group->host_count > 1; i++)
			file_at(self,
				ibs_leaf_node(&self->site.distances,
					      group->leaves[i].leaf),
				job);
	}
}

static int index_jobs(struct ibs_placement *self)
{
	uint32_t count = self->site.fabric->graph->node_count;

	self->first_at = ibs_array_create(count + 1, sizeof(uint32_t));
	self->ends = ibs_array_create(ibs_site_most_ends(&self->site),
				      sizeof(uint32_t));
	if (!self->first_at || !self->ends)
		return -ENOMEM;
	file_jobs(self);
	for (uint32_t node = 1; node <= count; node++)
		self->first_at[node] += self->first_at[node - 1];
	self->jobs_at =
		ibs_array_create(self->first_at[count], sizeof(uint32_t));
	if (!self->jobs_at)
		return -ENOMEM;
	file_jobs(self);
	return 0;
}

static uint32_t count_shared(const struct ibs_placement *self,
			     const struct ibs_group *group)
{
	const struct ibs_port *ports = self->site.fabric->graph->ports;
	uint32_t count = 0;

	for (uint32_t i = 0; i < group->port_count; i++) {
		const uint32_t *first =
			&self->first_at[ports[group->ports[i].port].node];

		count += group->ports[i].port == group->ports[i].host &&
			 self->jobs_at[first[0]] != self->jobs_at[first[1] - 1];
	}
	return count;
}

static int add_uplinks(struct ibs_placement *self,
		       const struct ibs_group *group,
		       const struct ibs_group_leaf *leaf, uint32_t asic)
{
	const struct ibs_graph *graph = self->site.fabric->graph;
	const struct ibs_node *node = &graph->nodes[asic];

	if (ibs_array_reserve(self->uplinks, self->uplink_capacity,
			      self->uplink_count + node->port_count))
		return -ENOMEM;
	for (unsigned n = 0; n < node->port_count; n++) {
		uint32_t port = node->first_port + n;
		uint32_t peer = graph->ports[port].peer;

		if (peer != IBS_NONE && ibs_graph_on_switch(graph, peer) &&
		    ibs_group_uses_from(group, &self->site, leaf, port))
			self->uplinks[self->uplink_count++] = port;
	}
	return 0;
}

static int find_uplinks(struct ibs_placement *self, struct ibs_placed_job *job)
{
	const struct ibs_group *group = &job->group;

	job->first_uplink = self->uplink_count;
	for (uint32_t i = 0;
	     i < group->leaf_count && ibs_group_spans_leaves(group); i++)
		IBS_FOR_ASICS (asic, self->site.fabric->planes,
			       ibs_leaf_node(&self->site.distances,
					     group->leaves[i].leaf))
			if (add_uplinks(self, group, &group->leaves[i], asic))
				return -ENOMEM;
	job->uplink_count = self->uplink_count - job->first_uplink;
	return 0;
}

static int place(struct ibs_placement *self, const struct ibs_job_list *list)
{
	if (ibs_site_survey(&self->site) || add_jobs(self, list) ||
	    index_jobs(self))
		return -ENOMEM;
	for (uint32_t job = 0; job < self->jobs.count; job++) {
		self->jobs.items[job].shared =
			count_shared(self, &self->placed[job].group);
		if (find_uplinks(self, &self->placed[job]))
			return -ENOMEM;
	}
	return 0;
}

int ibs_placement_update(struct ibs_placement *self,
			 const struct ibs_schedule *schedule,
			 const struct ibs_fabric *fabric,
			 const struct ibs_options *options)
{
	const struct ibs_placement_key key = { schedule->version,
					       fabric->namings,
					       fabric->link_changes,
					       ibs_routes_version(fabric) };

	if (self->site.fabric && !memcmp(&key, &self->key, sizeof(key)))
		return 0;
	ibs_placement_release(self);
	self->key = key;
	self->site = (struct ibs_site){ fabric, options, &schedule->aliases };
	if (!place(self, &schedule->jobs))
		return 1;
	ibs_placement_release(self);
	return -ENOMEM;
}

/* An answer for @port that was no stays no, so each job is asked once. */
static void touch_at(const struct ibs_placement *self, uint32_t node,
		     uint32_t port)
{
	for (uint32_t i = self->first_at[node]; i < self->first_at[node + 1];
	     i++) {
		uint32_t job = self->jobs_at[i];

		if (self->touched[job] || self->asked[job] == port + 1)
			continue;
		self->touched[job] = ibs_group_uses(&self->placed[job].group,
						    &self->site, port);
		self->asked[job] = port + 1;
	}
}

void ibs_placement_touch(const struct ibs_placement *self,
			 const struct ibs_footprint *footprint)
{
	memset(self->asked, 0, self->jobs.count * sizeof(*self->asked));
	memset(self->touched, 0, self->jobs.count * sizeof(*self->touched));
	for (uint32_t job = 0;
	     footprint->extent != IBS_AT_PORTS && job < self->jobs.count; job++)
		self->touched[job] = ibs_footprint_touches(
			footprint, &self->site, &self->placed[job].group);
	for (uint32_t i = 0; i < footprint->count; i++) {
		uint32_t port = footprint->ports[i];
		uint32_t ends = ibs_site_ends_of(&self->site, port, self->ends);

		while (ends--)
			touch_at(self, self->ends[ends], port);
	}
}

void ibs_placement_release(struct ibs_placement *self)
{
	for (uint32_t job = 0; job < self->jobs.count; job++)
		ibs_group_release(&self->placed[job].group);
	ibs_site_release(&self->site);
	free(self->jobs.items);
	free(self->placed);
	free(self->first_at);
	free(self->jobs_at);
	free(self->uplinks);
	free(self->unmapped);
	free(self->ends);
	free(self->asked);
	free(self->touched);
	*self = (struct ibs_placement){ 0 };
}
