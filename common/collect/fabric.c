#include "collect/fabric.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/topology/replace_graph.h"
#include "collect/sweep.h"
#include "collect/watched_files.h"
#include "source/discovery/helper.h"

/* Prompted discoveries take at most one part in so many of the time. */
#define DISCOVERY_DUTY 10
#define WAIT_STEP_MS 2

struct ibs_fabric_collector {
	const struct ibs_context *context;
	struct ibs_fabric_files files;
	struct ibs_fabric fabric;
	struct ibs_scheduler scheduler;
	struct ibs_local_port local;

	struct ibs_child helper;
	int64_t due_ns;	    /* the next discovery begins by then */
	int64_t allowed_ns; /* and not before then */
	bool prompted;
	int failure; /* of the last discovery */
	struct ibs_error why;

	struct ibs_latch port_trouble, discovery_trouble, key_trouble, lateness;
};

static void use_partition(struct ibs_fabric_collector *self)
{
	const struct ibs_local_port *local = &self->local;

	if (self->scheduler.window.transport)
		self->scheduler.window.transport->pkey_index =
			local->pkey_index;
	if (local->state == IBS_STATE_ACTIVE && !local->full_member)
		ibs_log_once(self->context->hooks, &self->key_trouble,
			     IBS_LOG_WARNING,
			     "this port is not a full member of the default "
			     "partition, so other limited members will not "
			     "answer: make it one in the subnet manager's "
			     "partitions.conf");
}

/* Once a fabric is known we stay on its port: another may be another rail. */
static int find_port(struct ibs_fabric_collector *self, struct ibs_error *err)
{
	char pinned[IBS_UMAD_NAME_SIZE + 16];
	struct ibs_local_port *local = &self->local;
	const char *wanted = self->context->options->device;

	/* An option with a port is as firm, and may name a plane. */
	if (self->fabric.graph && !(wanted && strchr(wanted, ':'))) {
		snprintf(pinned, sizeof(pinned), "%s:%d", local->gsi.device,
			 local->gsi.port);
		wanted = pinned;
	}

	int rc = self->context->backend->find_port(self->context->backend->self,
						   wanted, local, err);

	if (!rc)
		use_partition(self);
	return rc;
}

static int fail_port_down(const struct ibs_fabric_collector *self,
			  struct ibs_error *err)
{
	return ibs_fail(err, ENETDOWN,
			"the local port %s:%d is down: check its cable, or set "
			"the device option to another port",
			self->local.gsi.device, self->local.gsi.port);
}

static int connect_port(struct ibs_fabric_collector *self,
			struct ibs_error *err)
{
	struct ibs_window *window = &self->scheduler.window;
	struct ibs_transport *transport;

	if (window->transport)
		return 0;

	int rc = find_port(self, err);

	if (!rc && !self->fabric.graph && self->local.state <= IBS_STATE_DOWN)
		rc = fail_port_down(self, err);
	if (!rc)
		rc = self->context->backend->open_port(
			self->context->backend->self, &self->local, &transport,
			err);
	if (!rc)
		ibs_window_open(window, transport, self->context);
	return rc;
}

static void conclude_discovery(struct ibs_fabric_collector *self, int rc,
			       int64_t took_ns)
{
	const struct ibs_options *options = self->context->options;
	int64_t started_ns = self->helper.started_ns;
	int64_t gap_ns = IBS_MAX(ibs_ns(options->rediscover_min_s),
				 DISCOVERY_DUTY * took_ns);

	self->failure = rc;
	self->due_ns = started_ns + ibs_ns(options->rediscover_s);
	if (rc || self->prompted)
		self->allowed_ns = started_ns + gap_ns;
	if (rc) {
		self->fabric.wants_discovery = true;
		ibs_log_once(self->context->hooks, &self->discovery_trouble,
			     self->fabric.graph ? IBS_LOG_WARNING :
						  IBS_LOG_ERROR,
			     self->why.text);
	} else if (ibs_latch_reset(&self->discovery_trouble)) {
		ibs_log(self->context->hooks, IBS_LOG_INFO,
			"discovery works again");
	}
}

static int adopt(struct ibs_fabric_collector *self, struct ibs_graph *graph,
		 int64_t took_ns)
{
	struct ibs_fabric_files *files = &self->files;
	struct ibs_graph *expected =
		files->next_expected ? files->next_expected : files->expected;
	uint32_t node_count = graph->node_count;
	bool first = !self->fabric.graph;

	if (ibs_fabric_replace_graph(&self->fabric, graph,
				     self->helper.started_ns, expected,
				     self->context->options))
		return ibs_fail_memory(&self->why);
	if (files->next_expected)
		ibs_graph_destroy(files->expected);
	files->expected = expected;
	files->next_expected = NULL;
	ibs_fabric_files_name(files, &self->fabric);
	ibs_log(self->context->hooks, first ? IBS_LOG_INFO : IBS_LOG_DEBUG,
		"discovered %u node%s through %s:%d in %.2f s", node_count,
		ibs_plural(node_count), self->local.smi.device,
		self->local.smi.port, ibs_seconds(took_ns));
	return 0;
}

static void collect_discovery(struct ibs_fabric_collector *self)
{
	struct ibs_graph *graph;
	int64_t took_ns;

	if (!self->helper.active)
		return;

	int rc =
		ibs_helper_collect(&self->helper, &graph, &took_ns, &self->why);

	if (!rc)
		rc = adopt(self, graph, took_ns);
	if (rc != -EAGAIN)
		conclude_discovery(self, rc, took_ns);
}

static void start_discovery(struct ibs_fabric_collector *self)
{
	struct ibs_fabric *fabric = &self->fabric;
	int64_t now_ns = ibs_time_ns(self->context);
	/* An expected topology comes into force with a graph. */
	bool due = now_ns >= self->due_ns ||
		   (self->files.next_expected && !self->failure);

	if (self->helper.active ||
	    !(due || (fabric->wants_discovery && now_ns >= self->allowed_ns)))
		return;
	self->prompted = !due;
	fabric->wants_discovery = false;
	/* The subnet manager may have changed the P_Key table. */
	if (fabric->graph &&
	    !self->context->backend->refresh_port(self->context->backend->self,
						  &self->local))
		use_partition(self);

	int rc = ibs_helper_start(&self->helper, &self->local.smi, &self->why);

	if (rc) {
		self->helper.started_ns = now_ns;
		conclude_discovery(self, rc, 0);
	}
}

static int note_port(struct ibs_fabric_collector *self, int rc,
		     const struct ibs_error *why, struct ibs_error *err)
{
	if (rc) {
		ibs_log_once(self->context->hooks, &self->port_trouble,
			     IBS_LOG_ERROR, why->text);
		ibs_error_set(err, "%s", why->text);
	} else if (ibs_latch_reset(&self->port_trouble)) {
		ibs_log(self->context->hooks, IBS_LOG_INFO,
			"sweeping through %s:%d", self->local.gsi.device,
			self->local.gsi.port);
	}
	return rc;
}

int ibs_fabric_collector_prepare(struct ibs_fabric_collector *self,
				 int timeout_ms, struct ibs_error *err)
{
	int64_t until_ns =
		ibs_time_ns(self->context) + timeout_ms * IBS_NS_PER_MS;
	struct ibs_error why;

	collect_discovery(self);
	if (self->fabric.graph)
		return 0;

	int rc = note_port(self, connect_port(self, &why), &why, err);

	if (rc)
		return rc;
	start_discovery(self);
	while (self->helper.active &&
	       (timeout_ms < 0 || ibs_time_ns(self->context) < until_ns)) {
		if (ibs_should_stop(self->context->hooks))
			return ibs_fail(err, ECANCELED, "stopped");
		ibs_sleep_ms(self->context, WAIT_STEP_MS);
		collect_discovery(self);
	}
	if (self->fabric.graph)
		return 0;
	if (self->helper.active)
		return ibs_fail(err, EAGAIN,
				"the first discovery is under way");
	/* Next time the port is chosen anew. */
	ibs_window_close(&self->scheduler.window);
	return ibs_fail(err, -self->failure, "%s", self->why.text);
}

static int explain_blindness(struct ibs_fabric_collector *self,
			     struct ibs_error *err)
{
	const struct ibs_fabric *fabric = &self->fabric;
	const struct ibs_port_name *port = &self->local.gsi;

	if (fabric->local_device_silent) {
		ibs_window_close(&self->scheduler.window);
		if (find_port(self, err))
			return -ENODEV;
		return ibs_fail(err, ENODEV,
				"the local port %s:%d does not answer: look "
				"for driver errors in dmesg, and check the "
				"M_Key if the subnet has one",
				port->device, port->port);
	}
	if (ibs_link_down(&fabric->ports[fabric->graph->local_port]->end.link))
		return fail_port_down(self, err);
	return ibs_fail(err, ENETUNREACH,
			"the local port %s:%d is not active, so no counter can "
			"be read: start a subnet manager",
			port->device, port->port);
}

/* A descriptor dies with its driver, which may be back by now. */
static int sweep_through_port(struct ibs_fabric_collector *self,
			      int64_t deadline_ns, struct ibs_effort *effort,
			      struct ibs_error *err)
{
	struct ibs_window *window = &self->scheduler.window;
	struct ibs_effort before = *effort;
	int rc;

	if (window->transport) {
		rc = ibs_fabric_sweep(&self->scheduler, deadline_ns, effort);
		if (rc || !self->fabric.local_device_silent ||
		    ibs_time_ns(self->context) >= deadline_ns)
			return rc;
		ibs_window_close(window);
		*effort = before;
	}
	rc = connect_port(self, err);
	return ibs_fabric_sweep(&self->scheduler, deadline_ns, effort) ?
		       -ECANCELED :
		       rc;
}

int ibs_fabric_collector_sweep(struct ibs_fabric_collector *self,
			       struct ibs_fabric **result,
			       struct ibs_effort *effort, struct ibs_error *err)
{
	struct ibs_fabric *fabric = &self->fabric;
	double timeout_s = self->context->options->sweep_timeout_s;
	struct ibs_error why;

	if (ibs_fabric_files_refresh(&self->files, self->context->options,
				     self->context->hooks) &&
	    fabric->graph)
		ibs_fabric_files_name(&self->files, fabric);
	self->scheduler.window.mkey = self->files.mkey;
	*result = NULL;

	int rc = ibs_fabric_collector_prepare(self, (int)(timeout_s * 1000),
					      err);

	if (rc)
		return rc;

	int64_t deadline_ns = ibs_time_ns(self->context) + ibs_ns(timeout_s);

	rc = sweep_through_port(self, deadline_ns, effort, &why);
	if (rc == -ECANCELED)
		return ibs_fail(err, ECANCELED, "stopped");
	*result = fabric;
	if (!rc && fabric->local_port_inactive)
		rc = explain_blindness(self, &why);
	/* Directed routes need no subnet manager, but they do need a link. */
	if (!rc || rc == -ENETUNREACH)
		start_discovery(self);
	if (effort->cut_short)
		ibs_log_once(self->context->hooks, &self->lateness,
			     IBS_LOG_WARNING,
			     "a sweep ran out of time, so ports take turns: "
			     "raise sweep-timeout if this lasts");
	else
		ibs_latch_reset(&self->lateness);
	return note_port(self, rc, &why, err);
}

int ibs_fabric_collector_open(struct ibs_fabric_collector **collector,
			      const struct ibs_context *context,
			      struct ibs_error *err)
{
	struct ibs_fabric_collector *self = calloc(1, sizeof(*self));

	if (!self)
		return ibs_fail_memory(err);
	self->context = self->scheduler.context = context;
	self->helper = (struct ibs_child){ context, "discovery helper" };
	self->scheduler.fabric = &self->fabric;

	int rc = ibs_fabric_files_load(&self->files, context->options, err);

	if (rc)
		ibs_fabric_collector_close(self);
	else
		*collector = self;
	return rc;
}

void ibs_fabric_collector_close(struct ibs_fabric_collector *self)
{
	if (!self)
		return;
	ibs_window_close(&self->scheduler.window);
	ibs_child_stop(&self->helper);
	ibs_fabric_release(&self->fabric);
	ibs_fabric_files_release(&self->files);
	free(self);
}
