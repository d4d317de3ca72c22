/* The fabric input: keeps the port open and the graph fresh, and sweeps. */
#include "collect/input.h"

#include <stdlib.h>

#include "analysis/routes/checker.h"
#include "analysis/topology/port_guids.h"
#include "analysis/topology/replace_graph.h"
#include "analysis/track/track.h"
#include "collect/own_port.h"
#include "collect/rediscovery.h"
#include "collect/sweep.h"
#include "collect/watched_files.h"
#include "state/fabric_state.h"

#define WAIT_STEP_MS 2

struct fabric_input {
	const struct ibs_context *context;
	struct ibs_watched_files files;
	struct ibs_fabric fabric;
	struct ibs_saved_fabric saved;
	bool saved_is_foreign;
	struct ibs_sweeper sweeper;
	struct ibs_own_port port;
	struct ibs_rediscovery rediscovery;
	struct ibs_routes routes;
	struct ibs_route_checker route_checker;
	struct ibs_latch lateness, route_obstacle, silent_registers;
	struct ibs_error blindness;
	int64_t blind_ns;
};

/* The first graph goes on from the saved fabric, if that is of its subnet. */
static int replace_graph(struct fabric_input *self, struct ibs_graph *graph,
			 int64_t started_ns, const struct ibs_plan *plan)
{
	const struct ibs_options *options = self->context->options;
	struct ibs_fabric *saved = &self->saved.fabric;

	if (saved->graph && !ibs_same_subnet(saved->graph, graph)) {
		self->saved_is_foreign = true;
		ibs_fabric_release(saved);
	}
	if (!saved->graph)
		return ibs_fabric_replace_graph(&self->fabric, graph,
						started_ns, plan, options);

	/* A plan that has changed meanwhile is a new one. */
	saved->expected = plan->dump && ibs_graph_fingerprint(plan->dump) ==
						  self->saved.plan_print ?
				  plan->dump :
				  NULL;
	if (ibs_fabric_replace_graph(saved, graph, started_ns, plan, options))
		return -ENOMEM;
	ibs_fabric_release(&self->fabric);
	self->fabric = *saved;
	*saved = (struct ibs_fabric){ 0 };
	return 0;
}

/* A node that is away now may have been seen before, or in an earlier run. */
static int learn_guids(const struct fabric_input *self, struct ibs_graph *plan,
		       const struct ibs_graph *found)
{
	const struct ibs_graph *before = self->fabric.graph ?
						 self->fabric.graph :
						 self->saved.fabric.graph;

	return ibs_graph_learn_guids(plan, before) ||
			       ibs_graph_learn_guids(plan, found) ?
		       -ENOMEM :
		       0;
}

static int take_graph(void *context, struct ibs_graph *graph,
		      int64_t started_ns, int64_t took_ns)
{
	struct fabric_input *self = context;
	struct ibs_watched_files *files = &self->files;
	const struct ibs_port_name *port = &self->port.local.smi;
	bool new_plan = ibs_plan_is_set(&files->next_plan);
	struct ibs_plan *plan = new_plan ? &files->next_plan : &files->plan;
	uint32_t node_count = graph->node_count, gaps = self->fabric.gaps;
	bool first = !self->fabric.graph;

	if (learn_guids(self, plan->dump, graph)) {
		ibs_graph_destroy(graph);
		return -ENOMEM;
	}
	plan->namer = ibs_watched_files_namer(files);
	if (replace_graph(self, graph, started_ns, plan))
		return -ENOMEM;
	if (self->context->options->routes)
		self->fabric.routes = &self->routes;
	if (self->fabric.gaps > gaps)
		ibs_rediscovery_request(&self->rediscovery,
					"the last discovery lost replies");
	if (new_plan) {
		ibs_plan_release(&files->plan);
		files->plan = files->next_plan;
		files->next_plan = (struct ibs_plan){ 0 };
	}
	ibs_watched_files_name(files, &self->fabric);
	ibs_log(self->context->hooks, first ? IBS_LOG_INFO : IBS_LOG_DEBUG,
		"discovered %u node%s through %s:%d in %.2f s", node_count,
		ibs_plural(node_count), port->device, port->port,
		ibs_seconds(took_ns));
	if (new_plan && self->fabric.plan.unverified)
		ibs_log(self->context->hooks, IBS_LOG_INFO, "%s",
			self->fabric.plan.note.text);
	return 0;
}

static void discover_if_due(struct fabric_input *self)
{
	bool new_plan = ibs_plan_is_set(&self->files.next_plan);

	if (!ibs_rediscovery_is_due(&self->rediscovery, new_plan))
		return;
	if (self->fabric.graph)
		ibs_own_port_refresh(&self->port);
	ibs_rediscovery_start(&self->rediscovery, new_plan, &self->port.local,
			      &self->files.mkeys.keys);
}

/* A helper whose port was renamed or lost has failed, or seen too little. */
static void collect_discovery(struct fabric_input *self)
{
	if (self->rediscovery.helper.active &&
	    !ibs_own_port_is_unchanged(&self->port))
		ibs_rediscovery_abandon(&self->rediscovery);
	ibs_rediscovery_collect(&self->rediscovery, take_graph, self);
}

static int prepare(void *input, int timeout_ms, struct ibs_error *err)
{
	struct fabric_input *self = input;
	struct ibs_rediscovery *rediscovery = &self->rediscovery;
	int64_t until_ns =
		ibs_time_ns(self->context) + timeout_ms * IBS_NS_PER_MS;
	struct ibs_error why;

	collect_discovery(self);
	if (self->fabric.graph)
		return 0;

	int rc = ibs_own_port_connect(&self->port, &why);

	/* That was only a test: the helper opens the port for itself. */
	ibs_window_release(self->port.window);
	if (ibs_own_port_report(&self->port, rc, &why, err))
		return rc;
	self->port.restarted = false;
	discover_if_due(self);
	while (rediscovery->helper.active &&
	       (timeout_ms < 0 || ibs_time_ns(self->context) < until_ns)) {
		if (ibs_should_stop(self->context->hooks))
			return ibs_fail(err, ECANCELED, "stopped");
		ibs_sleep_ms(self->context, WAIT_STEP_MS);
		ibs_rediscovery_collect(rediscovery, take_graph, self);
	}
	if (self->fabric.graph)
		return 0;
	if (rediscovery->helper.active)
		return ibs_fail(err, EAGAIN,
				"the first discovery is under way");
	/* Next time the port is chosen again. */
	self->port.followed = false;
	return ibs_fail(err, -rediscovery->failure, "%s",
			rediscovery->why.text);
}

/* A sheet is held against the names only with a new graph. */
static void rename_nodes(struct fabric_input *self)
{
	ibs_watched_files_name(&self->files, &self->fabric);
	if (self->files.plan.sheet)
		ibs_rediscovery_request(&self->rediscovery,
					"names of the plan may have changed");
}

/* If the port cannot be opened, the sweep finds everything silent. */
static int sweep(struct fabric_input *self, int64_t deadline_ns,
		 struct ibs_effort *effort, struct ibs_error *err)
{
	int rc = ibs_own_port_connect(&self->port, err);
	const char *reason;

	if (ibs_fabric_sweep(&self->sweeper, deadline_ns, effort, &reason))
		rc = -ECANCELED;
	if (self->fabric.renamed)
		rename_nodes(self);
	ibs_rediscovery_request(&self->rediscovery, reason);
	ibs_window_release(self->port.window);
	return rc;
}

/* A descriptor dies with its driver, which may be back by now. */
static int sweep_through_port(struct fabric_input *self, int64_t deadline_ns,
			      struct ibs_effort *effort, struct ibs_error *err)
{
	struct ibs_fabric *fabric = &self->fabric;
	struct ibs_effort before = *effort;
	bool was_silent = fabric->local_device_silent;
	int rc = sweep(self, deadline_ns, effort, err);

	if (!rc && fabric->local_device_silent && !was_silent &&
	    ibs_time_ns(self->context) < deadline_ns) {
		*effort = before;
		rc = sweep(self, deadline_ns, effort, err);
	}
	fabric->local_driver_restarted = self->port.restarted;
	self->port.restarted &= rc != 0;
	return rc;
}

static void note_blindness(struct fabric_input *self,
			   const struct ibs_error *why, struct ibs_facts *facts)
{
	self->blindness = *why;
	self->blind_ns = ibs_time_ns(self->context);
	facts->blindness = self->blindness.text;
}

/* Then a restored finding says why there is nothing to sweep. */
static bool own_link_was_down(const struct fabric_input *self)
{
	const struct ibs_fabric *saved = &self->saved.fabric;

	return saved->graph &&
	       ibs_link_down(
		       &ibs_fabric_end(saved, saved->graph->local_port)->link);
}

static void refresh_files(struct fabric_input *self)
{
	struct ibs_watched_files *files = &self->files;
	uint32_t mkey_changes = files->mkeys.changes;
	uint32_t vs_key_changes = files->vs_keys.changes;

	if (ibs_watched_files_refresh(files, self->context) &&
	    self->fabric.graph)
		rename_nodes(self);
	self->sweeper.scheduler.vs_key_changes +=
		files->vs_keys.changes - vs_key_changes;
	/* A node that lacked its key may have one now. */
	if (files->mkeys.changes != mkey_changes && files->mkeys.keys.count)
		ibs_rediscovery_request(&self->rediscovery,
					"the M_Keys have changed");
}

static int read_input(void *input, int64_t timeout_ns, struct ibs_facts *facts,
		      struct ibs_error *err)
{
	struct fabric_input *self = input;
	struct ibs_effort *effort = &facts->effort;
	bool others_cut_short = effort->cut_short;
	struct ibs_error why;

	refresh_files(self);

	int rc = prepare(self, (int)(timeout_ns / IBS_NS_PER_MS), &why);

	if (rc && rc != -EAGAIN && rc != -ECANCELED &&
	    (rc != -ENETDOWN || !own_link_was_down(self)))
		note_blindness(self, &why, facts);
	if (rc)
		return ibs_fail(err, -rc, "%s", why.text);
	effort->cut_short = false;
	rc = sweep_through_port(self, ibs_time_ns(self->context) + timeout_ns,
				effort, &why);
	if (rc == -ECANCELED)
		return ibs_fail(err, ECANCELED, "stopped");
	facts->fabric = &self->fabric;
	if (!rc && self->fabric.local_port_inactive)
		rc = ibs_own_port_diagnose(&self->port, &why);
	if (self->fabric.local_device_silent) {
		note_blindness(self, &why, facts);
		/* It would only keep the driver from being restarted. */
		ibs_rediscovery_abandon(&self->rediscovery);
	}
	facts->blind_ns = self->blind_ns;
	self->fabric.discovery_warning =
		ibs_rediscovery_warning(&self->rediscovery);
	/* Directed routes need no subnet manager, but they do need a link. */
	if (!rc || rc == -ENETUNREACH)
		discover_if_due(self);
	if (effort->cut_short && !self->fabric.local_device_silent)
		ibs_log_once(self->context->hooks, &self->lateness,
			     IBS_LOG_WARNING,
			     "a sweep ran out of time, so ports take turns: "
			     "raise sweep-timeout if this lasts");
	else
		ibs_latch_reset(&self->lateness);
	effort->cut_short |= others_cut_short;
	return ibs_own_port_report(&self->port, rc, &why, err);
}

static int track_routes(struct fabric_input *self, int64_t now_ns)
{
	const char *reason;
	int rc = ibs_track_routes(&self->route_checker, &self->fabric,
				  self->context->options, now_ns, &reason);
	const char *obstacle = ibs_routes_obstacle(&self->fabric);

	ibs_rediscovery_request(&self->rediscovery, reason);
	if (obstacle && !self->context->options->in_command)
		ibs_log_once(self->context->hooks, &self->route_obstacle,
			     IBS_LOG_WARNING, obstacle);
	else
		ibs_latch_reset(&self->route_obstacle);
	return rc;
}

/* A few devices may lack the registers; if all are silent, it is a key. */
static void tell_silent_registers(struct fabric_input *self)
{
	const struct ibs_health_coverage *health = &self->fabric.track.health;

	if (health->devices_answering)
		ibs_latch_reset(&self->silent_registers);
	else if (2 * health->devices_silent > health->devices &&
		 !self->context->options->in_command)
		ibs_log_once(self->context->hooks, &self->silent_registers,
			     IBS_LOG_WARNING,
			     "no device answers for its cables and sensors: if "
			     "a VS_Key guards them, set vs-key-file");
}

static int track_input(void *input, int64_t now_ns)
{
	struct fabric_input *self = input;
	const char *reason = NULL;
	int routes_rc = self->fabric.routes ? track_routes(self, now_ns) : 0;
	int rc = self->fabric.graph ?
			 ibs_track_fabric(&self->fabric, self->context->options,
					  now_ns, &reason) :
			 0;

	ibs_rediscovery_request(&self->rediscovery, reason);
	tell_silent_registers(self);
	return rc ? rc : routes_rc;
}

static bool enabled(const struct ibs_options *options)
{
	return ibs_has_source(options, false);
}

static int open_input(void **input, const struct ibs_context *context,
		      struct ibs_error *err)
{
	struct fabric_input *self = *input = calloc(1, sizeof(*self));

	if (!self)
		return ibs_fail_memory(err);

	struct ibs_scheduler *scheduler = &self->sweeper.scheduler;

	self->context = scheduler->context = context;
	scheduler->fabric = &self->fabric;
	scheduler->mkeys = &self->files.mkeys.keys;
	scheduler->vs_keys = &self->files.vs_keys.keys;
	self->port = (struct ibs_own_port){ context, &self->fabric,
					    &scheduler->window };
	ibs_rediscovery_init(&self->rediscovery, context);
	ibs_probes_attach(&self->fabric, context->options);
	return ibs_watched_files_load(&self->files, context->options, err);
}

static void close_input(void *input)
{
	struct fabric_input *self = input;

	ibs_child_stop(&self->rediscovery.helper);
	ibs_fabric_release(&self->fabric);
	ibs_fabric_release(&self->saved.fabric);
	ibs_routes_release(&self->routes);
	ibs_route_checker_release(&self->route_checker);
	ibs_watched_files_release(&self->files);
	free(self);
}

static void save(const void *input, struct ibs_state_writer *writer)
{
	const struct fabric_input *self = input;
	const struct ibs_fabric *fabric = &self->fabric;

	if (fabric->graph)
		ibs_fabric_save(writer, fabric,
				fabric->expected ? fabric->shape_print : 0);
	else if (self->saved.fabric.graph)
		ibs_fabric_save(writer, &self->saved.fabric,
				self->saved.plan_print);
}

static void restore(void *input, struct ibs_state_reader *reader)
{
	struct fabric_input *self = input;

	ibs_probes_attach(&self->saved.fabric, self->context->options);
	ibs_fabric_restore(reader, &self->saved);
	if (reader->rc)
		ibs_fabric_release(&self->saved.fabric);

	const struct ibs_graph *graph = self->saved.fabric.graph;

	if (graph)
		self->port.earlier_guid =
			graph->ports[graph->local_port].address.port_guid;
}

static bool refuses_state(const void *input)
{
	const struct fabric_input *self = input;

	return self->saved_is_foreign;
}

const struct ibs_input ibs_fabric_input = {
	.enabled = enabled,
	.open = open_input,
	.prepare = prepare,
	.read = read_input,
	.track = track_input,
	.close = close_input,
	.save = save,
	.restore = restore,
	.refuses_state = refuses_state,
};
