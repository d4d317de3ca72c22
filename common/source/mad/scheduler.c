#include "source/mad/scheduler.h"

#include <infiniband/mad.h>

#include "source/mad/patience.h"
#include "source/mad/pma.h"
#include "source/mad/smp.h"

/* Busy and redirect replies that one request may meet. */
#define MAX_DETOURS 4

static uint32_t index_of(const struct ibs_scheduler *scheduler,
			 const struct ibs_target *target)
{
	return (uint32_t)(target - scheduler->fabric->targets);
}

void ibs_scheduler_begin(struct ibs_scheduler *scheduler,
			 const struct ibs_job *job)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	scheduler->job = job;
	scheduler->head = scheduler->tail = IBS_NONE;
	scheduler->parked_count = 0;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		fabric->targets[i].entry = (struct ibs_queue_entry){ 0 };
}

/*
 * Until a target answers it gets one request, so silence costs little. So does
 * a slow one, as a second request would outwait its stated time.
 */
static bool may_send(const struct ibs_scheduler *scheduler,
		     const struct ibs_target *target)
{
	const struct ibs_queue_entry *entry = &target->entry;
	int limit = entry->answered && target->paces[scheduler->job->smps] !=
					       IBS_PACE_SLOW ?
			    scheduler->context->options->device_window :
			    1;

	return !entry->dropped && entry->in_flight < limit;
}

static void enqueue(struct ibs_scheduler *scheduler, struct ibs_target *target,
		    bool in_front)
{
	uint32_t index = index_of(scheduler, target);

	if (target->entry.queued || !may_send(scheduler, target))
		return;
	target->entry.queued = true;
	target->entry.next = in_front ? scheduler->head : IBS_NONE;
	if (scheduler->head == IBS_NONE) {
		scheduler->head = scheduler->tail = index;
	} else if (in_front) {
		scheduler->head = index;
	} else {
		scheduler->fabric->targets[scheduler->tail].entry.next = index;
		scheduler->tail = index;
	}
}

void ibs_scheduler_add(struct ibs_scheduler *scheduler,
		       struct ibs_target *target)
{
	enqueue(scheduler, target, false);
}

static struct ibs_route route_to(const struct ibs_scheduler *scheduler,
				 const struct ibs_target *target,
				 enum ibs_mad_class mad_class)
{
	if (mad_class == IBS_CLASS_DIRECTED)
		return (struct ibs_route){ .lid = IBS_PERMISSIVE_LID };
	if (mad_class == IBS_CLASS_SMP)
		return (struct ibs_route){ .lid = target->address.lid };
	if (mad_class == IBS_CLASS_PERF && target->pma_caps.redirect.lid)
		return target->pma_caps.redirect;
	return (struct ibs_route){
		.lid = target->address.lid,
		.qp = 1,
		.qkey = IB_DEFAULT_QP1_QKEY,
		.sl = (uint8_t)scheduler->context->options->service_level,
	};
}

/* The GUID of the port that has @lid in the graph, or 0. */
static uint64_t holder_of(const struct ibs_fabric *fabric, uint16_t lid)
{
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_address *address = &fabric->targets[i].address;

		if (address->lid &&
		    address->lid >> address->lmc == lid >> address->lmc)
			return address->port_guid;
	}
	return 0;
}

/* A directed route ends at the target's own port, as its LID does. */
static uint64_t key_for(const struct ibs_scheduler *scheduler,
			const struct ibs_target *target,
			const struct ibs_request *request)
{
	bool is_smp = ibs_class_is_smp(request->mad_class);

	if (!is_smp && request->mad_class != IBS_CLASS_VENDOR)
		return 0;
	return ibs_key_of(is_smp ? scheduler->mkeys : scheduler->vs_keys,
			  request->other_lid ? holder_of(scheduler->fabric,
							 request->other_lid) :
					       target->address.port_guid);
}

static void park(struct ibs_scheduler *scheduler,
		 const struct ibs_request *request, int64_t due_ns)
{
	scheduler->parked[scheduler->parked_count++] =
		(struct ibs_parked){ *request, due_ns };
}

/* Parks the request of @reply for another attempt, if it deserves one. */
static bool try_again(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, struct ibs_reply *reply)
{
	struct ibs_request *request = &reply->request;
	int64_t due_ns = reply->received_ns;

	if (request->lone)
		return false;
	switch (reply->outcome) {
	case IBS_NO_REPLY:
		if (((++request->timeouts >= scheduler->job->attempts ||
		      request->once) &&
		     !request->hurried) ||
		    (target->silent_sweeps && !target->entry.answered))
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
		    !ibs_pma_redirect(reply->data, target->address.lid,
				      &target->pma_caps.redirect))
			return false;
		break;
	default:
		return false;
	}
	park(scheduler, request, due_ns);
	return true;
}

/* Which of the kernel's attempts was answered, from 0. */
static unsigned attempt_answered(const struct ibs_reply *reply,
				 int64_t timeout_ns, unsigned tries)
{
	int64_t took_ns = reply->received_ns - reply->sent_ns;

	/* A repeat is answered as soon as it is sent; a slow node, any time. */
	if (took_ns < timeout_ns - timeout_ns / 16 ||
	    (took_ns + timeout_ns / 16) % timeout_ns > timeout_ns / 4)
		return 0;
	return (unsigned)IBS_MIN((took_ns + timeout_ns / 16) / timeout_ns,
				 (int64_t)tries - 1);
}

static void count_reply(struct ibs_scheduler *scheduler,
			const struct ibs_reply *reply)
{
	const struct ibs_options *options = scheduler->context->options;
	const struct ibs_request *request = &reply->request;
	struct ibs_reply_counts *counts =
		&scheduler->fabric
			 ->replies[ibs_class_is_smp(request->mad_class)];
	unsigned attempt, tries;

	/* A process answers these, in its own time. */
	if (ibs_class_is_smp(request->mad_class) &&
	    request->attribute == IBS_SM_INFO)
		return;
	if (request->timeout_ms) {
		tries = request->retries + 1U;
		attempt = attempt_answered(
			reply, request->timeout_ms * IBS_NS_PER_MS, tries);
	} else {
		tries = (unsigned)options->mad_retries + 1;
		attempt = request->timeouts * tries +
			  attempt_answered(
				  reply, ibs_ns(options->mad_timeout_s), tries);
		/* A hurried request is followed by one of the other sort. */
		if (!request->hurried)
			tries *= scheduler->job->attempts;
	}
	counts->early += attempt + 1 < tries;
	if (!attempt)
		return;
	counts->widespread |=
		counts->late++ && counts->late_target != request->target;
	counts->late_target = request->target;
}

static void settle(struct ibs_scheduler *scheduler, struct ibs_reply *reply)
{
	struct ibs_target *target =
		&scheduler->fabric->targets[reply->request.target];
	struct ibs_queue_entry *entry = &target->entry;
	bool first_answer = !entry->answered;

	if (!reply->request.other_lid && !reply->request.lone)
		ibs_patience_note(scheduler->context->options, target, reply);
	if (reply->outcome == IBS_NO_REPLY) {
		scheduler->timeouts += !reply->request.other_lid;
	} else {
		count_reply(scheduler, reply);
		entry->answered = true;
		entry->strikes = 0;
	}
	if (try_again(scheduler, target, reply))
		return;
	entry->in_flight--;
	if (reply->outcome == IBS_NO_REPLY &&
	    (!entry->answered || ++entry->strikes >= scheduler->job->strikes))
		entry->dropped = true;
	scheduler->job->done(scheduler, target, reply);
	/* A port can take two requests; a short sweep should finish both. */
	enqueue(scheduler, target, first_answer);
}

static void transmit(struct ibs_scheduler *scheduler,
		     struct ibs_request *request)
{
	struct ibs_target *target =
		&scheduler->fabric->targets[request->target];
	struct ibs_path path;

	/* A job that mixes classes may meet a full SMP window. */
	if (!ibs_window_has_room(&scheduler->window, request->mad_class)) {
		park(scheduler, request, 0);
		return;
	}
	request->route = route_to(scheduler, target, request->mad_class);
	if (request->other_lid)
		request->route.lid = request->other_lid;
	else if (!request->lone)
		ibs_patience_plan(scheduler, target, request);
	if (request->mad_class == IBS_CLASS_DIRECTED)
		ibs_directed_path(scheduler->fabric, target, &path);
	if (ibs_window_send(&scheduler->window, request, &path,
			    key_for(scheduler, target, request),
			    scheduler->job->encode)) {
		int64_t now_ns = ibs_time_ns(scheduler->context);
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
		    !ibs_window_has_room(&scheduler->window, request.mad_class))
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
		struct ibs_request request = { .target = scheduler->head };
		struct ibs_target *target =
			&scheduler->fabric->targets[scheduler->head];

		scheduler->head = target->entry.next;
		target->entry.queued = false;
		target->entry.served = true;
		if (!may_send(scheduler, target) ||
		    !scheduler->job->next(scheduler, target, &request))
			continue;
		target->entry.in_flight++;
		transmit(scheduler, &request);
		enqueue(scheduler, target, false);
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
	int64_t now_ns = ibs_time_ns(scheduler->context), ask_ns = now_ns;
	int rc = scheduler->window.transport ? 0 : -ENODEV;

	while (!rc && has_work(scheduler) && now_ns < scheduler->deadline_ns) {
		if (now_ns >= ask_ns) {
			ask_ns = now_ns + IBS_STOP_POLL_MS * IBS_NS_PER_MS / 2;
			if (ibs_should_stop(scheduler->context->hooks)) {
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
		now_ns = rc ? ibs_time_ns(scheduler->context) :
			      reply.received_ns;
		if (!rc)
			settle(scheduler, &reply);
		else
			rc = rc == -EAGAIN ? 0 : -ENODEV;
	}
	scheduler->jobs_cut_short += !rc && has_work(scheduler);
	ibs_window_abandon(&scheduler->window);
	return rc;
}
