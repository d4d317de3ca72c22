/*
 * Reads NVIDIA's registers. They are served by the firmware that also runs the
 * switch, so a device gets one request at a time, for a small part of the time.
 */
#include "source/probes/health.h"

#include <math.h>
#include <stdlib.h>

/* Of the time since the last sweep. Somebody is waiting for the command. */
#define AGENT_TIME_SHARE 0.05
#define COMMAND_TIME_SHARE 0.5
#define LEAST_SLICE_S 0.02

/* No request may be cut off by the sweep's end, so each gets a part of it. */
#define TIMEOUT_SHARE 0.125

/* Routine requests to one device in a sweep, which waits for them in a row. */
#define LEAST_QUOTA 2
#define QUERIES_OF_A_PORT 2
#define QUERIES_OF_A_DEVICE 16
#define QUOTA_HEADROOM 2

struct sender {
	struct ibs_health_run run;
	enum ibs_urgency level; /* the lowest that is served */
	uint32_t mads;		/* that may still be sent */
	double rounds;		/* since the last sweep */
	int64_t stop_ns;
	uint16_t timeout_ms;
};

static enum ibs_query first_of(uint16_t queries)
{
	return (enum ibs_query)__builtin_ctz(queries);
}

static bool is_served(const struct sender *self,
		      const struct ibs_health_turn *turn)
{
	return turn->wanted && turn->urgency <= self->level;
}

static bool ask_of_device(const struct sender *self, struct ibs_target *target,
			  struct ibs_node_health *node, uint16_t among,
			  struct ibs_request *request)
{
	while (node->turn.wanted & among) {
		enum ibs_query query = first_of(node->turn.wanted & among);
		bool of_fan = query == IBS_QUERY_FAN_SPEED;
		uint16_t fans = of_fan ? node->of_switch->fans_wanted : 0;

		if (ibs_health_shunned(node) & IBS_BIT(query) ||
		    (of_fan && !fans)) {
			ibs_health_do_without(&self->run, target, IBS_NONE,
					      query);
			continue;
		}
		ibs_query_ask(request, query, of_fan ? __builtin_ctz(fans) : 0,
			      &node->device.features);
		return true;
	}
	return false;
}

/* A switch is searched for its local ports only as far as they are needed. */
static bool ask_of_port(const struct sender *self, struct ibs_target *target,
			struct ibs_node_health *node, uint32_t port,
			struct ibs_request *request)
{
	const struct ibs_graph *graph = self->run.fabric->graph;
	const struct ibs_switch_health *of_switch = node->of_switch;
	struct ibs_port_health *health = ibs_side_port(self->run.table, port);
	unsigned local =
		of_switch ? of_switch->local_ports[graph->ports[port].number] :
			    IBS_HCA_LOCAL_PORT;

	if (!health || !ibs_port_has_registers(self->run.fabric, port) ||
	    !is_served(self, &health->turn) ||
	    (health->serial_is_new && target->guid_unverified))
		return false;
	if (!local && !(ibs_health_shunned(node) & IBS_QUERY(PORT_NUMBER)) &&
	    of_switch->locals_asked <
		    ibs_last_local_port(&graph->nodes[target->node])) {
		ibs_query_ask(request, IBS_QUERY_PORT_NUMBER,
			      of_switch->locals_asked + 1U,
			      &node->device.features);
		return true;
	}
	while (health->turn.wanted) {
		enum ibs_query query = first_of(health->turn.wanted);

		if (!local ||
		    (health->turn.refused | ibs_health_shunned(node)) &
			    IBS_BIT(query)) {
			ibs_health_do_without(&self->run, target, port, query);
			continue;
		}
		ibs_query_ask(request, query, local, &node->device.features);
		request->port = port;
		return true;
	}
	return false;
}

/* The device and its ports go by turns, so that none uses up its requests. */
static bool choose(const struct sender *self, struct ibs_target *target,
		   struct ibs_node_health *node, struct ibs_request *request)
{
	unsigned places = target->port_count + 1;

	request->port = IBS_NONE;
	if (ask_of_device(self, target, node, IBS_FIRST_QUERIES, request))
		return true;
	for (unsigned n = 0; n < places; n++) {
		unsigned place = (node->next_place + n) % places;
		uint32_t port =
			place ? target->first_port + place - 1 : IBS_NONE;

		if (place ? !ask_of_port(self, target, node, port, request) :
			    !is_served(self, &node->turn) ||
				    !ask_of_device(self, target, node,
						   UINT16_MAX, request))
			continue;

		const struct ibs_port_health *health =
			ibs_side_port(self->run.table, port);
		uint16_t wanted =
			health ? health->turn.wanted : node->turn.wanted;

		node->next_place =
			(uint8_t)(place +
				  (wanted == IBS_BIT(ibs_query_of(request))));
		return true;
	}
	return false;
}

static bool is_within_quota(const struct sender *self,
			    const struct ibs_target *target)
{
	double round =
		QUERIES_OF_A_DEVICE + QUERIES_OF_A_PORT * target->port_count;

	return self->level != IBS_ROUTINE || self->run.options->in_command ||
	       target->entry.step <
		       fmax(LEAST_QUOTA, QUOTA_HEADROOM * round * self->rounds);
}

static bool next_request(struct ibs_scheduler *scheduler,
			 struct ibs_target *target, struct ibs_request *request)
{
	struct sender *self = scheduler->job_state;
	struct ibs_node_health *node =
		ibs_side_node(self->run.table, target->node);
	int64_t now_ns = ibs_time_ns(scheduler->context);

	if (target->entry.in_flight || !self->mads || now_ns >= self->stop_ns ||
	    now_ns < node->paused_ns || !is_within_quota(self, target) ||
	    !choose(self, target, node, request))
		return false;
	request->lone = true;
	request->timeout_ms = self->timeout_ms;
	target->entry.step++;
	self->mads--;
	self->run.table->next_target = request->target + 1;
	return true;
}

static void request_done(struct ibs_scheduler *scheduler,
			 struct ibs_target *target,
			 const struct ibs_reply *reply)
{
	const struct sender *self = scheduler->job_state;

	ibs_health_take(&self->run, target, reply);
}

static const struct ibs_job job = {
	.attempts = 1,
	.strikes = 1,
	.next = next_request,
	.done = request_done,
	.encode = ibs_query_encode,
};

/* Another node's answer would be taken for a cable that has been replaced. */
static bool may_ask(const struct sender *self, const struct ibs_target *target,
		    const struct ibs_node_health *node)
{
	return ibs_target_owns_lid(target) && !self->run.fabric->lids_moved &&
	       self->run.now_ns >= node->paused_ns;
}

/* Lists the targets that wait, in the fabric's scratch queue. */
static uint32_t plan(struct sender *self)
{
	struct ibs_fabric *fabric = self->run.fabric;
	uint32_t count = 0;

	for (uint32_t n = 0; n < fabric->target_count; n++) {
		uint32_t index = (self->run.table->next_target + n) %
				 fabric->target_count;
		const struct ibs_target *target = &fabric->targets[index];
		const struct ibs_node_health *node =
			ibs_health_plan(&self->run, target);

		if (node && node->urgency < IBS_URGENCY_COUNT &&
		    may_ask(self, target, node))
			fabric->queue[count++] = index;
	}
	return count;
}

static int serve(struct ibs_scheduler *scheduler, struct sender *self,
		 uint32_t waiting)
{
	struct ibs_fabric *fabric = self->run.fabric;
	bool begun = false;

	for (uint32_t i = 0; i < waiting; i++) {
		struct ibs_target *target = &fabric->targets[fabric->queue[i]];
		const struct ibs_node_health *node =
			ibs_side_node(self->run.table, target->node);

		if (node->urgency > self->level)
			continue;
		if (!begun)
			ibs_scheduler_begin(scheduler, &job);
		begun = true;
		ibs_scheduler_add(scheduler, target);
	}
	scheduler->job_state = self;

	int rc = begun ? ibs_scheduler_run(scheduler) : 0;

	scheduler->job_state = NULL;
	return rc;
}

static int run(struct ibs_scheduler *scheduler, struct ibs_side_table *table,
	       struct ibs_allowance allowance)
{
	const struct ibs_options *options = scheduler->context->options;
	double timeout_s =
		fmin(options->mad_timeout_s * (options->mad_retries + 1),
		     options->sweep_timeout_s * TIMEOUT_SHARE);
	double slice_s =
		allowance.seconds *
		(options->in_command ? COMMAND_TIME_SHARE : AGENT_TIME_SHARE);
	struct sender self = {
		.run = { options, scheduler->fabric, table,
			 ibs_time_ns(scheduler->context),
			 (uint8_t)scheduler->vs_key_changes },
		.rounds = allowance.seconds / options->health_period_s,
		.timeout_ms =
			(uint16_t)fmin(ceil(timeout_s * 1000), UINT16_MAX),
	};
	uint32_t waiting = plan(&self), left = allowance.mads;
	int rc = 0;

	self.stop_ns = IBS_MIN(ibs_time_ns(scheduler->context) +
				       ibs_ns(fmax(slice_s, LEAST_SLICE_S)),
			       scheduler->deadline_ns - ibs_ns(timeout_s));
	for (; self.level < IBS_URGENCY_COUNT && !rc; self.level++) {
		/* Many suspects must not keep the others from being read. */
		uint32_t share =
			self.level == IBS_URGENT ? (left + 1) / 2 : left;

		self.mads = share;
		rc = serve(scheduler, &self, waiting);
		left -= share - self.mads;
	}
	table->short_of_mads = !left;
	return rc;
}

static bool enabled(const struct ibs_options *options)
{
	return options->health;
}

static void release_node(void *entry)
{
	free(((struct ibs_node_health *)entry)->of_switch);
}

const struct ibs_probe ibs_health_probe = {
	.name = IBS_HEALTH_PROBE,
	.pace = IBS_BACKGROUND,
	.enabled = enabled,
	.after_ledger = true,
	.run_share = run,
	.side = { sizeof(struct ibs_port_health),
		  sizeof(struct ibs_node_health), release_node },
	.full_detail_bytes = sizeof(struct ibs_lane_ber),
};
