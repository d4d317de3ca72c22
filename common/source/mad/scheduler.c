#include "source/mad/scheduler.h"

#include <infiniband/mad.h>

#include "base/clock.h"
#include "source/mad/pma.h"

/* Busy and redirect replies that one request may meet. */
#define MAX_DETOURS 4

static uint32_t index_of(const struct ibs_scheduler *scheduler,
			 const struct ibs_agent *agent)
{
	return (uint32_t)(agent - scheduler->fabric->agents);
}

void ibs_scheduler_begin(struct ibs_scheduler *scheduler,
			 const struct ibs_job *job)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	scheduler->job = job;
	scheduler->head = scheduler->tail = IBS_NONE;
	scheduler->parked_count = 0;
	for (uint32_t i = 0; i < fabric->agent_count; i++)
		fabric->agents[i].lane = (struct ibs_lane){ 0 };
}

/* Until an agent answers it gets one request, so silence costs little. */
static bool may_send(const struct ibs_scheduler *scheduler,
		     const struct ibs_lane *lane)
{
	int limit = lane->answered ? scheduler->options->device_window : 1;

	return !lane->dropped && lane->in_flight < limit;
}

static void enqueue(struct ibs_scheduler *scheduler, struct ibs_agent *agent,
		    bool in_front)
{
	uint32_t index = index_of(scheduler, agent);

	if (agent->lane.queued || !may_send(scheduler, &agent->lane))
		return;
	agent->lane.queued = true;
	agent->lane.next = in_front ? scheduler->head : IBS_NONE;
	if (scheduler->head == IBS_NONE) {
		scheduler->head = scheduler->tail = index;
	} else if (in_front) {
		scheduler->head = index;
	} else {
		scheduler->fabric->agents[scheduler->tail].lane.next = index;
		scheduler->tail = index;
	}
}

void ibs_scheduler_add(struct ibs_scheduler *scheduler, struct ibs_agent *agent)
{
	enqueue(scheduler, agent, false);
}

static struct ibs_route route_to(const struct ibs_scheduler *scheduler,
				 const struct ibs_agent *agent,
				 enum ibs_mad_class mad_class)
{
	if (mad_class == IBS_CLASS_DIRECTED)
		return (struct ibs_route){ .lid = IBS_PERMISSIVE_LID };
	if (mad_class == IBS_CLASS_SMP)
		return (struct ibs_route){ .lid = agent->address.lid };
	if (mad_class == IBS_CLASS_PERF && agent->abilities.redirect.lid)
		return agent->abilities.redirect;
	return (struct ibs_route){
		.lid = agent->address.lid,
		.qp = 1,
		.qkey = IB_DEFAULT_QP1_QKEY,
		.sl = (uint8_t)scheduler->options->service_level,
	};
}

static void park(struct ibs_scheduler *scheduler,
		 const struct ibs_request *request, int64_t due_ns)
{
	scheduler->parked[scheduler->parked_count++] =
		(struct ibs_parked){ *request, due_ns };
}

/* Parks the request of @reply for another attempt, if it deserves one. */
static bool try_again(struct ibs_scheduler *scheduler, struct ibs_agent *agent,
		      struct ibs_reply *reply)
{
	struct ibs_request *request = &reply->request;
	int64_t due_ns = reply->received_ns;

	switch (reply->outcome) {
	case IBS_NO_REPLY:
		if (++request->timeouts >= scheduler->job->attempts ||
		    (agent->silent_sweeps && !agent->lane.answered))
			return false;
		break;
	case IBS_BUSY:
		/* 1, 4, 16 and 64 ms. */
		due_ns += IBS_NS_PER_MS << 2 * request->detours;
		if (request->detours++ >= MAX_DETOURS)
			return false;
		break;
	case IBS_REDIRECTED:
		if (request->detours++ >= MAX_DETOURS ||
		    request->mad_class != IBS_CLASS_PERF ||
		    !ibs_pma_redirect(reply->data, agent->address.lid,
				      &agent->abilities.redirect))
			return false;
		break;
	default:
		return false;
	}
	park(scheduler, request, due_ns);
	return true;
}

static void settle(struct ibs_scheduler *scheduler, struct ibs_reply *reply)
{
	struct ibs_agent *agent =
		&scheduler->fabric->agents[reply->request.agent];
	struct ibs_lane *lane = &agent->lane;
	bool first_answer = !lane->answered;

	if (reply->outcome == IBS_NO_REPLY) {
		scheduler->timeouts++;
	} else {
		lane->answered = true;
		lane->strikes = 0;
	}
	if (try_again(scheduler, agent, reply))
		return;
	lane->in_flight--;
	if (reply->outcome == IBS_NO_REPLY &&
	    (!lane->answered || ++lane->strikes >= scheduler->job->strikes))
		lane->dropped = true;
	scheduler->job->done(scheduler, agent, reply);
	/* A port can take two requests; a short sweep should finish both. */
	enqueue(scheduler, agent, first_answer);
}

static void transmit(struct ibs_scheduler *scheduler,
		     struct ibs_request *request)
{
	struct ibs_agent *agent = &scheduler->fabric->agents[request->agent];
	struct ibs_path path;

	request->route = route_to(scheduler, agent, request->mad_class);
	if (request->mad_class == IBS_CLASS_DIRECTED)
		ibs_directed_path(scheduler->fabric, agent, &path);
	if (ibs_window_send(&scheduler->window, request, &path)) {
		int64_t now_ns = ibs_now_ns();
		struct ibs_reply reply = { *request, IBS_NO_REPLY, NULL, now_ns,
					   now_ns };

		settle(scheduler, &reply);
	}
}

static bool has_room(const struct ibs_scheduler *scheduler)
{
	return ibs_window_has_room(&scheduler->window, scheduler->job->smps ?
							       IBS_CLASS_SMP :
							       IBS_CLASS_PERF);
}

static void send_parked(struct ibs_scheduler *scheduler, int64_t now_ns)
{
	for (unsigned i = scheduler->parked_count; i-- > 0;) {
		struct ibs_request request = scheduler->parked[i].request;

		if (scheduler->parked[i].due_ns > now_ns ||
		    !has_room(scheduler))
			continue;
		scheduler->parked[i] =
			scheduler->parked[--scheduler->parked_count];
		transmit(scheduler, &request);
	}
}

static bool has_waiting(struct ibs_scheduler *scheduler)
{
	if (scheduler->head == IBS_NONE && scheduler->job->refill)
		scheduler->job->refill(scheduler);
	return scheduler->head != IBS_NONE;
}

static void send_new(struct ibs_scheduler *scheduler)
{
	while (has_room(scheduler) && has_waiting(scheduler) &&
	       scheduler->window.in_flight + scheduler->parked_count <
		       IBS_MAX_WINDOW) {
		struct ibs_request request = { .agent = scheduler->head };
		struct ibs_agent *agent =
			&scheduler->fabric->agents[scheduler->head];

		scheduler->head = agent->lane.next;
		agent->lane.queued = false;
		agent->lane.served = true;
		if (!may_send(scheduler, &agent->lane) ||
		    !scheduler->job->next(scheduler, agent, &request))
			continue;
		agent->lane.in_flight++;
		transmit(scheduler, &request);
		enqueue(scheduler, agent, false);
	}
}

static bool has_work(struct ibs_scheduler *scheduler)
{
	return scheduler->parked_count ||
	       scheduler->window.in_flight > scheduler->window.orphans ||
	       has_waiting(scheduler);
}

int ibs_scheduler_run(struct ibs_scheduler *scheduler)
{
	int64_t now_ns = ibs_now_ns(), ask_ns = now_ns;
	int rc = scheduler->window.transport ? 0 : -ENODEV;

	while (!rc && has_work(scheduler) && now_ns < scheduler->deadline_ns) {
		if (now_ns >= ask_ns) {
			ask_ns = now_ns + IBS_STOP_POLL_MS * IBS_NS_PER_MS / 2;
			if (ibs_should_stop(scheduler->hooks)) {
				rc = -ECANCELED;
				break;
			}
		}
		send_parked(scheduler, now_ns);
		send_new(scheduler);
		if (!has_work(scheduler))
			break;

		int64_t left_ms =
			(scheduler->deadline_ns - now_ns) / IBS_NS_PER_MS;
		int wait_ms =
			scheduler->parked_count ? 1 : IBS_STOP_POLL_MS / 2;
		struct ibs_reply reply;

		rc = ibs_window_receive(&scheduler->window, &reply,
					(int)IBS_MIN(wait_ms, left_ms));
		now_ns = rc ? ibs_now_ns() : reply.received_ns;
		if (!rc)
			settle(scheduler, &reply);
		else
			rc = rc == -EAGAIN ? 0 : -ENODEV;
	}
	scheduler->jobs_cut_short += !rc && has_work(scheduler);
	ibs_window_abandon(&scheduler->window);
	return rc;
}
