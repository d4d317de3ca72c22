#include "collect/rediscovery.h"

/* Early discoveries take at most one part in so many of the time. */
#define DISCOVERY_DUTY 10

void ibs_rediscovery_init(struct ibs_rediscovery *self,
			  const struct ibs_context *context)
{
	*self = (struct ibs_rediscovery){ context,
					  { context, "discovery helper" } };
}

void ibs_rediscovery_request(struct ibs_rediscovery *self, const char *reason)
{
	if (!self->reason)
		self->reason = reason;
}

static bool is_scheduled(const struct ibs_rediscovery *self, bool new_plan)
{
	return ibs_time_ns(self->context) >= self->due_ns ||
	       (new_plan && !self->failure);
}

bool ibs_rediscovery_is_due(const struct ibs_rediscovery *self, bool new_plan)
{
	return !self->helper.active &&
	       (is_scheduled(self, new_plan) ||
		(self->reason &&
		 ibs_time_ns(self->context) >= self->allowed_ns));
}

const char *ibs_rediscovery_warning(const struct ibs_rediscovery *self)
{
	return !self->failure && self->why.text[0] ? self->why.text : NULL;
}

static void conclude(struct ibs_rediscovery *self, int rc, int64_t started_ns,
		     int64_t took_ns)
{
	const struct ibs_options *options = self->context->options;
	const struct ibs_hooks *hooks = self->context->hooks;
	int64_t gap_ns = IBS_MAX(ibs_ns(options->rediscover_min_s),
				 DISCOVERY_DUTY * took_ns);

	self->failure = rc;
	self->succeeded |= !rc;
	self->due_ns = started_ns + ibs_ns(options->rediscover_s);
	if (rc || self->early)
		self->allowed_ns = started_ns + gap_ns;
	if (rc) {
		ibs_rediscovery_request(self, "the last discovery failed");
		ibs_log_once(hooks, &self->trouble,
			     self->succeeded ? IBS_LOG_WARNING : IBS_LOG_ERROR,
			     self->why.text);
		return;
	}
	if (ibs_latch_reset(&self->trouble))
		ibs_log(hooks, IBS_LOG_INFO, "discovery works again");
	if (ibs_rediscovery_warning(self))
		ibs_log_once(hooks, &self->warning, IBS_LOG_WARNING,
			     self->why.text);
	else
		ibs_latch_reset(&self->warning);
}

void ibs_rediscovery_start(struct ibs_rediscovery *self, bool new_plan,
			   const struct ibs_local_port *local,
			   const struct ibs_keys *mkeys)
{
	self->early = !is_scheduled(self, new_plan);
	self->reason = NULL;

	int rc = ibs_helper_start(&self->helper, local, mkeys, &self->why);

	if (rc)
		conclude(self, rc, ibs_time_ns(self->context), 0);
}

void ibs_rediscovery_abandon(struct ibs_rediscovery *self)
{
	if (!self->helper.active)
		return;
	ibs_child_stop(&self->helper);
	ibs_rediscovery_request(self, "the last discovery lost its port");
}

void ibs_rediscovery_collect(struct ibs_rediscovery *self,
			     ibs_graph_taker *take, void *context)
{
	struct ibs_graph *graph;
	int64_t took_ns;

	if (!self->helper.active)
		return;

	int rc = ibs_helper_collect(&self->helper, !self->succeeded, &graph,
				    &took_ns, &self->why);

	if (rc == -EAGAIN)
		return;
	if (!rc && take(context, graph, self->helper.started_ns, took_ns))
		rc = ibs_fail_memory(&self->why);
	conclude(self, rc, self->helper.started_ns, took_ns);
}
