/* A report that is narrowed to some hosts and the paths among them. */
#include "inspect.h"

#include <stdlib.h>

#include "analysis/jobs/footprint.h"
#include "analysis/jobs/group_gaps.h"
#include "analysis/jobs/group_routes.h"
#include "base/hostlist.h"
#include "model/jobs.h"
#include "output/table.h"

struct selection {
	struct ibs_site site;
	struct ibs_group group;
	struct ibs_roll unmapped;
};

static int add_host(void *context, const char *name)
{
	struct selection *self = context;
	int rc = ibs_group_add(&self->group, &self->site, name);

	if (rc == -ENOENT)
		ibs_roll_add(&self->unmapped, name);
	return rc == -ENOENT ? 0 : rc;
}

static int add_job(struct selection *self, const struct ibs_report *report,
		   const char *id, struct ibs_error *doubt)
{
	assert(report->schedule);

	const struct ibs_schedule *schedule = report->schedule;
	const struct ibs_job_list *list = &schedule->jobs;
	const char *file = report->options->jobs_file;
	uint32_t row = ibs_job_list_find(list, id);
	int rc = 0;

	if (!schedule->known)
		ibs_error_set(doubt, "the jobs are unknown, as %s",
			      *schedule->trouble.text ?
				      schedule->trouble.text :
				      "Slurm has yet to answer: try again");
	else if (row == IBS_NONE && file)
		ibs_error_set(doubt, "%.200s has no job %.80s: check its ID",
			      file, id);
	else if (row == IBS_NONE)
		ibs_error_set(doubt,
			      "squeue shows this user no running job %.80s: "
			      "give its number as in SLURM_JOB_ID, or its "
			      "hosts with --nodes",
			      id);
	else
		for (uint32_t end = ibs_job_list_next(list, row);
		     row < end && !rc; row++)
			rc = add_host(self, ibs_job_list_host(list, row));
	return rc;
}

static void mark_ports(struct ibs_scope *scope, const struct selection *self,
		       bool *marks)
{
	const struct ibs_fabric *fabric = self->site.fabric;
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t port = 0; port < graph->port_count; port++) {
		uint32_t peer = graph->ports[port].peer;

		if (peer >= port ||
		    !(ibs_group_uses(&self->group, &self->site, port) ||
		      ibs_group_uses(&self->group, &self->site, peer)))
			continue;
		marks[port] = marks[peer] = true;
		scope->links += ibs_counts_as_link(fabric->planes, graph, port);
	}
}

static bool concerns(const struct selection *self,
		     const struct ibs_finding *finding)
{
	struct ibs_footprint footprint;

	if (!finding->active)
		return false;
	if (finding->kind == IBS_COLLECTOR_BLIND)
		return true;
	if (!self->group.host_count)
		return false;
	ibs_footprint_of(&footprint, &self->site, finding);
	return footprint.extent == IBS_AT_JOB_START ||
	       ibs_footprint_touches(&footprint, &self->site, &self->group);
}

static void keep_findings(struct ibs_report *narrow,
			  const struct selection *self,
			  const struct ibs_finding_list *all)
{
	for (uint32_t i = 0; i < all->count; i++)
		if (concerns(self, &all->items[i]))
			narrow->findings.items[narrow->findings.count++] =
				all->items[i];
	ibs_report_count_findings(narrow);
}

/*
 * A sweep that ran out of time elsewhere may have read all these ports twice.
 * The managers are asked after the links, so their answer vouches for both.
 */
static bool was_read_in_full(const struct ibs_report *narrow)
{
	const struct ibs_fabric *fabric = narrow->fabric;

	for (uint32_t port = 0; port < fabric->graph->port_count; port++)
		if (narrow->ports_in_scope[port] &&
		    ibs_fabric_link_state(fabric, port) == IBS_STATE_ACTIVE &&
		    isnan(ibs_fabric_end(fabric, port)
				  ->meter.derived[IBS_XMIT_UTILIZATION]))
			return false;
	return fabric->track.managers.known;
}

/* A table or a cycle that is unknown elsewhere leaves no doubt here. */
static void narrow_routes(struct ibs_scope *scope, const struct selection *self)
{
	struct ibs_route_totals *totals = &scope->routes.verdict.totals;

	scope->fabric = *self->site.fabric;
	scope->routes = *scope->fabric.routes;
	scope->fabric.routes = &scope->routes;
	scope->report.fabric = &scope->fabric;
	if (totals->unchecked || totals->switches_unread)
		totals->unchecked =
			ibs_group_unchecked_pairs(&self->group, &self->site);
	if (!totals->unchecked)
		totals->switches_unread = 0;
	if (!ibs_group_spans_leaves(&self->group))
		totals->credit = IBS_NO_CYCLE;
}

static int narrow_fabric(struct ibs_scope *scope, struct selection *self,
			 const struct ibs_report *report, const char *nodes,
			 const char *job)
{
	const struct ibs_graph *graph = report->fabric->graph;
	struct ibs_report *narrow = &scope->report;

	self->site = (struct ibs_site){ report->fabric, report->options,
					report->schedule ?
						&report->schedule->aliases :
						NULL };
	narrow->ports_in_scope = scope->marks =
		ibs_array_create(graph->port_count, sizeof(*scope->marks));
	if (!scope->marks || ibs_site_survey(&self->site) ||
	    (job ? add_job(self, report, job, &scope->doubt) :
		   ibs_hostlist_expand(nodes, IBS_HOSTLIST_SLURM, add_host,
				       self, NULL)) ||
	    ibs_group_close(&self->group) ||
	    ibs_group_find_short_hosts(&self->group, &self->site,
				       &scope->note) ||
	    ibs_group_find_hidden_switch(&self->group, &self->site,
					 &report->findings, &scope->doubt))
		return -ENOMEM;
	if (self->unmapped.count)
		ibs_unmapped_describe(&self->unmapped, &scope->doubt);
	scope->hosts = self->group.host_count;
	scope->by_tables = ibs_site_follows_tables(&self->site);
	mark_ports(scope, self, scope->marks);
	narrow->effort.cut_short =
		narrow->effort.cut_short && !was_read_in_full(narrow);
	if (report->fabric->routes)
		narrow_routes(scope, self);
	if (scope->marks[graph->local_port])
		narrow->host = report->host;
	return 0;
}

int ibs_scope_check_nodes(const char *nodes, struct ibs_error *err)
{
	int count = ibs_hostlist_count(nodes, IBS_HOSTLIST_SLURM, err);

	if (!count)
		return ibs_fail(err, EINVAL,
				"name a host, or several like gpu[01-04,07]");
	return count < 0 ? count : 0;
}

int ibs_scope_open(struct ibs_scope *scope, const struct ibs_report *report,
		   const char *nodes, const char *job)
{
	struct selection self = { 0 };

	*scope = (struct ibs_scope){ *report };
	scope->report.host = NULL;
	scope->report.findings = (struct ibs_finding_list){ ibs_array_create(
		report->findings.count, sizeof(struct ibs_finding)) };

	int rc = scope->report.findings.items ? 0 : -ENOMEM;

	if (!rc && report->fabric)
		rc = narrow_fabric(scope, &self, report, nodes, job);
	if (!rc)
		keep_findings(&scope->report, &self, &report->findings);
	ibs_group_release(&self.group);
	ibs_site_release(&self.site);
	return rc;
}

enum ibs_status ibs_scope_verdict(const struct ibs_scope *scope, int rc,
				  struct ibs_error *reason)
{
	enum ibs_status status = ibs_verdict(&scope->report, rc, reason);

	if (rc || !*scope->doubt.text)
		return status;
	*reason = scope->doubt;
	return status == IBS_STATUS_CRITICAL ? status : IBS_STATUS_UNKNOWN;
}

void ibs_scope_close(struct ibs_scope *scope)
{
	free(scope->report.findings.items);
	free(scope->marks);
}

int ibs_walk_report(const struct ibs_report *report, ibs_visitor *visit,
		    void *context)
{
	return ibs_report_walk(report, visit, context);
}
