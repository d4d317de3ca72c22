#include "collect/own_port.h"

#include "base/text.h"

static void use_partition(struct ibs_own_port *self)
{
	const struct ibs_local_port *local = &self->local;

	if (local->state == IBS_STATE_ACTIVE && !local->full_member)
		ibs_log_once(self->context->hooks, &self->partition_trouble,
			     IBS_LOG_WARNING,
			     "this port is not a full member of the default "
			     "partition, so other limited members will not "
			     "answer: make it one in the subnet manager's "
			     "partitions.conf");
}

static int follow_port(struct ibs_own_port *self, struct ibs_error *err)
{
	const struct ibs_backend *backend = self->context->backend;
	struct ibs_local_port *local = &self->local, before = *local;
	int rc = backend->follow_port(backend->self, local, err);

	self->restarted |= rc || local->instance != before.instance;
	if (!ibs_same_port_name(&local->gsi, &before.gsi))
		ibs_log(self->context->hooks, IBS_LOG_INFO,
			"the local port %s:%d is now %s:%d", before.gsi.device,
			before.gsi.port, local->gsi.device, local->gsi.port);
	return rc;
}

static int fail_port_down(const struct ibs_own_port *self,
			  struct ibs_error *err)
{
	return ibs_fail(err, ENETDOWN,
			"the local port %s:%d is down: check its cable, or set "
			"the device option to another port",
			self->local.gsi.device, self->local.gsi.port);
}

static int find_port(struct ibs_own_port *self, struct ibs_error *err)
{
	const struct ibs_backend *backend = self->context->backend;
	const char *device = self->context->options->device;
	char guid[IBS_GUID_TEXT_SIZE];
	int rc = -ENODEV;

	self->local.context = self->context;
	/* While its link is down, the default would be another rail's port. */
	if (!device && self->earlier_guid)
		rc = backend->find_port(backend->self,
					ibs_text_guid(guid, self->earlier_guid),
					&self->local, err);
	if (rc)
		rc = backend->find_port(backend->self, device, &self->local,
					err);
	if (!rc)
		use_partition(self);
	return rc;
}

int ibs_own_port_connect(struct ibs_own_port *self, struct ibs_error *err)
{
	const struct ibs_backend *backend = self->context->backend;
	struct ibs_transport *transport;
	int rc = self->followed ? follow_port(self, err) : find_port(self, err);

	if (!rc && self->followed && (self->restarted || !self->fabric->graph))
		ibs_own_port_refresh(self);
	if (!rc && !self->fabric->graph && self->local.state <= IBS_STATE_DOWN)
		rc = fail_port_down(self, err);
	if (!rc)
		rc = backend->open_port(backend->self, &self->local, &transport,
					err);
	if (rc)
		return rc;
	self->followed = true;
	ibs_window_open(self->window, transport, self->context);
	return 0;
}

bool ibs_own_port_is_unchanged(struct ibs_own_port *self)
{
	struct ibs_port_name smi = self->local.smi;

	return !follow_port(self, NULL) && !self->restarted &&
	       ibs_same_port_name(&smi, &self->local.smi);
}

void ibs_own_port_refresh(struct ibs_own_port *self)
{
	const struct ibs_backend *backend = self->context->backend;

	if (!backend->refresh_port(backend->self, &self->local))
		use_partition(self);
}

int ibs_own_port_diagnose(struct ibs_own_port *self, struct ibs_error *err)
{
	const struct ibs_fabric *fabric = self->fabric;
	const struct ibs_port_name *port = &self->local.gsi;

	if (fabric->local_device_silent) {
		if (follow_port(self, err))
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

int ibs_own_port_report(struct ibs_own_port *self, int rc,
			const struct ibs_error *why, struct ibs_error *err)
{
	const struct ibs_hooks *hooks = self->context->hooks;

	if (rc) {
		ibs_log_once(hooks, &self->trouble, IBS_LOG_ERROR, why->text);
		ibs_error_set(err, "%s", why->text);
	} else if (ibs_latch_reset(&self->trouble)) {
		ibs_log(hooks, IBS_LOG_INFO, "sweeping through %s:%d",
			self->local.gsi.device, self->local.gsi.port);
	}
	return rc;
}
