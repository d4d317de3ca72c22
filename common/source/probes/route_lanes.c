#include "source/probes/route_lanes.h"

#include <math.h>

#include "model/routes.h"
#include "source/mad/forwarding.h"

/* The subnet administrator serves every job's start, so it is asked little. */
#define PATHS_PER_SWEEP 8

struct inquiry {
	struct ibs_route_ration *ration;
	unsigned paths;
	/* The one question in flight. Without a passage, it is for the SL. */
	struct ibs_cycle_turn *turn;
	struct ibs_passage *passage;
	struct ibs_target *asked; /* NULL once it has been sent */
	bool in_flight;
};

bool ibs_ration_take(struct ibs_route_ration *ration,
		     const struct ibs_context *context)
{
	if (!ration->mads || ibs_time_ns(context) >= ration->until_ns)
		return false;
	ration->mads--;
	return true;
}

void ibs_request_briefly(struct ibs_request *request,
			 const struct ibs_options *options)
{
	request->lone = true;
	request->timeout_ms = (uint16_t)ceil(options->mad_timeout_s * 1000);
	request->retries =
		options->in_command ? (uint8_t)options->mad_retries : 0;
}

static bool find_question(struct inquiry *self, struct ibs_cycle *cycle)
{
	for (unsigned i = 0; i < cycle->count; i++) {
		self->turn = &cycle->turns[i];
		self->passage = NULL;
		if (self->turn->level == IBS_UNASKED)
			return true;
		for (int n = 0; n < 2; n++) {
			self->passage = &self->turn->passages[n];
			if (self->passage->lane == IBS_UNASKED)
				return true;
		}
	}
	return false;
}

/* The administrator is asked in the name of our own port. */
static void queue_question(struct ibs_scheduler *scheduler)
{
	struct inquiry *self = scheduler->job_state;
	struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_cycle *cycle = &fabric->routes->cycle;

	cycle->asking = find_question(self, cycle);
	if (!cycle->asking)
		return;

	struct ibs_target *target =
		self->passage ?
			ibs_switch_by_guid(fabric, self->passage->guid) :
			ibs_fabric_target(fabric, fabric->graph->local_port);

	if (self->passage ? !target || !ibs_directed_reaches(fabric, target) :
			    !fabric->sm_lid || fabric->sm_lid > IBS_MAX_LID) {
		cycle->asking = false;
		return;
	}
	self->asked = target;
	ibs_scheduler_add(scheduler, target);
}

static bool next_question(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  struct ibs_request *request)
{
	struct inquiry *self = scheduler->job_state;

	if (target != self->asked ||
	    (!self->passage && self->paths++ >= PATHS_PER_SWEEP) ||
	    !ibs_ration_take(self->ration, scheduler->context))
		return false;
	self->asked = NULL;
	self->in_flight = true;
	ibs_request_briefly(request, scheduler->context->options);
	if (self->passage) {
		request->mad_class = IBS_CLASS_DIRECTED;
		request->attribute = IBS_SL_TO_VL;
		request->modifier =
			(uint32_t)self->passage->in << 8 | self->passage->out;
	} else {
		request->mad_class = IBS_CLASS_SA;
		request->attribute = IBS_PATH_RECORD;
		request->other_lid = scheduler->fabric->sm_lid;
		request->argument =
			ibs_sa_path(self->turn->source_lid, self->turn->lid);
	}
	return true;
}

static int decode(const struct inquiry *self, const struct ibs_reply *reply)
{
	if (reply->outcome != IBS_REPLIED)
		return -1;
	if (self->passage)
		return (int)ibs_smp_lane(reply->data, self->turn->level);
	return ibs_sa_service_level(reply->data, reply->request.argument);
}

/* A failure ends the questions for this sweep. */
static void fail(struct ibs_cycle *cycle)
{
	cycle->asking = ++cycle->strikes < IBS_TABLE_STRIKES;
}

static void question_done(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  const struct ibs_reply *reply)
{
	struct inquiry *self = scheduler->job_state;
	struct ibs_cycle *cycle = &scheduler->fabric->routes->cycle;
	int answer = decode(self, reply);

	(void)target;
	self->in_flight = false;
	if (answer < 0) {
		fail(cycle);
		return;
	}
	cycle->strikes = 0;
	*(self->passage ? &self->passage->lane : &self->turn->level) =
		(uint8_t)answer;
	queue_question(scheduler);
}

int ibs_ask_lanes(struct ibs_scheduler *scheduler,
		  struct ibs_route_ration *ration)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 1,
					    .strikes = 1,
					    .next = next_question,
					    .done = question_done,
					    .encode = ibs_sa_select_path };
	struct inquiry inquiry = { ration };

	ibs_scheduler_begin(scheduler, &job);
	scheduler->job_state = &inquiry;
	queue_question(scheduler);

	int rc = ibs_scheduler_run(scheduler);

	scheduler->job_state = NULL;
	/* Each sweep may end before the question's time-out does. */
	if (inquiry.in_flight)
		fail(&scheduler->fabric->routes->cycle);
	return rc;
}
