/*
 * Asks a few NVIDIA devices of each kind what --health would ask them, once,
 * and as gently: one request at a time, and none sent twice.
 */
#include "source/probes/survey_registers.h"

#include <math.h>

#include "source/probes/probe.h"

#define DEVICES_OF_A_KIND 4
#define PORTS_OF_A_SWITCH 4

/* A device that is busy or silent so often is left alone. */
#define MOST_MISSES 3

/* A late answer says more in a report than none. */
#define LEAST_TIMEOUT_S 1

/* The steps are the queries in their order, and then the bits once more. */
#define STEP_BITS_AGAIN IBS_QUERY_COUNT

static_assert(IBS_QUERY_COUNT <= IBS_SURVEY_REGISTERS, "each has a topic");

struct interview {
	struct ibs_survey_kind *kind;
	const struct ibs_node *node;
	struct ibs_register_facts facts;
	unsigned step, local_port, misses;
	uint16_t ignored; /* IBS_BIT() of the queries */
	bool over;
};

static enum ibs_query query_at(unsigned step)
{
	return step == STEP_BITS_AGAIN ? IBS_QUERY_BIT_ERRORS : step;
}

/* Returns whether there is a working link at the port with that @number. */
static bool turn_to_port(const struct ibs_fabric *fabric,
			 struct interview *self, unsigned number)
{
	uint32_t port = self->node->first_port + number - 1;

	if (!number || number > self->node->port_count ||
	    !ibs_port_has_registers(fabric, port))
		return false;

	const struct ibs_link *link = &ibs_fabric_end(fabric, port)->link;

	self->facts.port = (struct ibs_port_facts){ link->mode };
	return ibs_link_up(link);
}

/* Uplinks and downlinks differ in their cables, so the ports are spread. */
static void skip_to_next_part(struct interview *self)
{
	unsigned size =
		(ibs_last_local_port(self->node) - 1) / PORTS_OF_A_SWITCH + 1;

	self->local_port = ((self->local_port - 1) / size + 1) * size + 1;
	self->step = IBS_QUERY_PORT_NUMBER;
}

/* Moves on to a step that has a request, if there is any left. */
static bool find_step(const struct ibs_fabric *fabric, struct interview *self)
{
	bool is_switch = self->node->type == IBS_SWITCH;

	for (; !self->over; self->step++) {
		if (self->step > STEP_BITS_AGAIN && !is_switch)
			return false;
		if (self->step > STEP_BITS_AGAIN)
			skip_to_next_part(self);

		enum ibs_query query = query_at(self->step);
		bool ignored = self->ignored & IBS_BIT(query);

		if (query == IBS_QUERY_PORT_NUMBER && is_switch)
			return !ignored &&
			       self->local_port <=
				       ibs_last_local_port(self->node);
		if (query == IBS_QUERY_PORT_NUMBER &&
		    !turn_to_port(fabric, self, 1))
			return false;
		if (ignored ||
		    (query == IBS_QUERY_FAN_SPEED && !self->facts.fans))
			continue;
		if (is_switch || query < IBS_QUERY_FAN_LIST ||
		    query > IBS_QUERY_PORT_NUMBER)
			return true;
	}
	return false;
}

static struct interview *interview_of(const struct ibs_scheduler *scheduler,
				      const struct ibs_target *target)
{
	return (struct interview *)scheduler->job_state + target->entry.step;
}

static unsigned index_of(const struct interview *self, enum ibs_query query)
{
	if (query == IBS_QUERY_FAN_SPEED)
		return (unsigned)__builtin_ctz(self->facts.fans);
	return query >= IBS_QUERY_PORT_NUMBER ? self->local_port : 0;
}

static bool next_request(struct ibs_scheduler *scheduler,
			 struct ibs_target *target, struct ibs_request *request)
{
	const struct ibs_options *options = scheduler->context->options;
	struct interview *self = interview_of(scheduler, target);
	double timeout_s =
		fmax(options->mad_timeout_s * (options->mad_retries + 1),
		     LEAST_TIMEOUT_S);

	if (target->entry.in_flight || !find_step(scheduler->fabric, self))
		return false;

	enum ibs_query query = query_at(self->step);

	ibs_query_ask(request, query, index_of(self, query),
		      &self->facts.device.features);
	request->port = IBS_NONE;
	request->lone = true;
	request->timeout_ms =
		(uint16_t)fmin(ceil(timeout_s * 1000), UINT16_MAX);
	return true;
}

static void note_reply(struct interview *self, const struct ibs_reply *reply)
{
	enum ibs_query query = ibs_query_of(&reply->request);
	struct ibs_survey_topic *topic = &self->kind->registers[query];

	topic->name = ibs_query_name(query);
	if (reply->outcome == IBS_NO_REPLY) {
		topic->ignored++;
	} else if (reply->outcome != IBS_REPLIED) {
		topic->refused++;
		ibs_survey_note(topic, "refused_as", "status 0x%04x",
				reply->status);
	} else {
		topic->answered++;
		ibs_survey_time(&topic->times,
				reply->received_ns - reply->sent_ns);
		ibs_survey_note_register(topic, &self->facts, query,
					 reply->data);
	}
}

static void request_done(struct ibs_scheduler *scheduler,
			 struct ibs_target *target,
			 const struct ibs_reply *reply)
{
	struct interview *self = interview_of(scheduler, target);
	enum ibs_query query = ibs_query_of(&reply->request);

	note_reply(self, reply);
	if (reply->outcome == IBS_NO_REPLY)
		self->ignored |= IBS_BIT(query);
	self->misses +=
		reply->outcome == IBS_NO_REPLY || reply->outcome == IBS_BUSY;
	/* Only GeneralInfo sets that. With a wrong key, each request traps. */
	self->over = !self->facts.device.features.registers ||
		     reply->outcome == IBS_UNSUPPORTED ||
		     self->misses >= MOST_MISSES;
	if (query != IBS_QUERY_PORT_NUMBER ||
	    (reply->outcome == IBS_REPLIED &&
	     turn_to_port(scheduler->fabric, self,
			  ibs_register_port_number(reply->data))))
		self->step++;
	else
		self->local_port++;
}

static const struct ibs_job job = {
	.attempts = 1,
	.strikes = MOST_MISSES,
	.next = next_request,
	.done = request_done,
	.encode = ibs_query_encode,
};

/* NULL unless @target speaks for a device that may be asked. */
static struct ibs_survey_kind *kind_at(const struct ibs_scheduler *scheduler,
				       const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = scheduler->fabric;
	const struct ibs_node *node = &fabric->graph->nodes[target->node];

	/* At a LID that is in doubt, another vendor's device may listen. */
	if (!ibs_node_has_registers(node) || !ibs_target_owns_lid(target) ||
	    target != &fabric->targets[fabric->nodes[target->node].target])
		return NULL;
	return ibs_survey_kind_of(scheduler->context->options->survey, node);
}

static int run(struct ibs_scheduler *scheduler)
{
	struct ibs_survey *survey = scheduler->context->options->survey;
	struct ibs_fabric *fabric = scheduler->fabric;
	struct interview interviews[IBS_SURVEY_KINDS * DEVICES_OF_A_KIND];
	uint32_t passed[IBS_SURVEY_KINDS] = { 0 };
	uint16_t count = 0;

	if (survey->registers_asked || fabric->lids_moved)
		return 0;
	survey->registers_asked = true;
	ibs_survey_count(survey, fabric);
	ibs_scheduler_begin(scheduler, &job);
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];
		struct ibs_survey_kind *kind = kind_at(scheduler, target);

		/* They are evenly spaced. */
		if (!kind || kind->sampled_for_registers == DEVICES_OF_A_KIND ||
		    kind->sampled_for_registers * kind->devices >
			    passed[kind - survey->kinds]++ * DEVICES_OF_A_KIND)
			continue;
		kind->sampled_for_registers++;
		interviews[count] =
			(struct interview){ kind,
					    &fabric->graph->nodes[target->node],
					    .local_port = IBS_HCA_LOCAL_PORT };
		target->entry.step = count++;
		ibs_scheduler_add(scheduler, target);
	}
	scheduler->job_state = interviews;

	int rc = ibs_scheduler_run(scheduler);

	scheduler->job_state = NULL;
	return rc;
}

static bool enabled(const struct ibs_options *options)
{
	return options->survey;
}

const struct ibs_probe ibs_register_survey_probe = {
	.name = "register survey",
	.enabled = enabled,
	.run = run,
};
