/* Reads the main counters into each end's reading, and finds who is silent. */
#include "source/probes/probe.h"

#include "model/read_ahead.h"
#include "source/mad/pma.h"
#include "source/probes/cross_check.h"

/* A target's steps: the two attributes of each port in turn. */
#define STEPS_PER_PORT 2

static bool needs(const struct ibs_scheduler *scheduler,
		  const struct ibs_target *target, uint32_t port, bool wide)
{
	if (wide)
		return target->pma_caps.wide_data;
	return !target->pma_caps.wide_errors ||
	       ibs_cross_check_is_due(scheduler, target, port);
}

/* The port of @target that @step is about, from 0. */
static unsigned offset_at(const struct ibs_target *target, unsigned step)
{
	unsigned offset = target->next_port + step / STEPS_PER_PORT;

	return offset < target->port_count ? offset :
					     offset - target->port_count;
}

/*
 * Taking devices in turn defeats the cache. So each request fetches what its
 * reply will fill, and what the two targets after it will need.
 */
IBS_PREFETCHER prefetch(const struct ibs_scheduler *scheduler, uint32_t port)
{
	const struct ibs_fabric *fabric = scheduler->fabric;

	ibs_prefetch(&fabric->ports[port]->end.reading, 0,
		     sizeof(struct ibs_reading));
	if (scheduler->head == IBS_NONE)
		return;

	const struct ibs_target *next = &fabric->targets[scheduler->head];
	uint32_t index = next->first_port + offset_at(next, next->entry.step);

	__builtin_prefetch(&fabric->ports[index]);
	__builtin_prefetch(&fabric->graph->ports[index].number);
	if (next->entry.next != IBS_NONE)
		ibs_prefetch(&fabric->targets[next->entry.next], 0,
			     sizeof(*next));
}

static bool next_counters(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_queue_entry *entry = &target->entry;

	request->mad_class = IBS_CLASS_PERF;
	if (!target->pma_caps.known) {
		request->attribute = IBS_CLASS_PORT_INFO;
		return !entry->in_flight && !entry->step;
	}

	unsigned ports = scheduler->catching_up && target->ports_owed ?
				 target->ports_owed :
				 target->port_count;

	while (entry->step < ports * STEPS_PER_PORT) {
		request->port =
			target->first_port + offset_at(target, entry->step);

		bool wide = entry->step++ % STEPS_PER_PORT == 0;

		if (!fabric->ports[request->port] ||
		    !needs(scheduler, target, request->port, wide))
			continue;
		request->attribute =
			wide ? IBS_PORT_COUNTERS_EXT : IBS_PORT_COUNTERS;
		request->port_number =
			fabric->graph->ports[request->port].number;
		prefetch(scheduler, request->port);
		return true;
	}
	return false;
}

/*
 * Each silent target holds a slot for a whole time-out, so only some are tried
 * in one sweep. One that is back makes room for another.
 */
static void try_silent(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	while (scheduler->silent_credit && scheduler->silent_left) {
		scheduler->next_silent %= fabric->target_count;

		struct ibs_target *target =
			&fabric->targets[scheduler->next_silent++];

		scheduler->silent_left--;
		if (target->track.routable && target->silent_sweeps) {
			ibs_scheduler_add(scheduler, target);
			scheduler->silent_credit--;
		}
	}
}

static void learn_pma_caps(struct ibs_target *target,
			   const struct ibs_reply *reply)
{
	if (reply->outcome == IBS_REPLIED) {
		ibs_pma_capabilities(reply->data, &target->pma_caps);
		target->pma_response_time = ibs_pma_response_time(reply->data);
	}
	/* PortCounters is mandatory, so it is tried even then. */
	if (reply->outcome == IBS_REPLIED || reply->outcome == IBS_UNSUPPORTED)
		target->pma_caps.known = true;
	else
		target->entry.step = 1;
}

static void take_counters(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  const struct ibs_reply *reply)
{
	struct ibs_pma_caps *pma_caps = &target->pma_caps;
	struct ibs_reading *reading =
		&scheduler->fabric->ports[reply->request.port]->end.reading;
	bool wide = reply->request.attribute == IBS_PORT_COUNTERS_EXT;

	if (reply->outcome == IBS_REPLIED && wide) {
		pma_caps->wide_proven = true;
		ibs_pma_wide(reply->data, pma_caps, reading,
			     reply->received_ns);
	} else if (!wide && pma_caps->wide_errors) {
		ibs_cross_check_take(scheduler->fabric, target, reply);
	} else if (reply->outcome == IBS_REPLIED) {
		ibs_pma_narrow(reply->data, pma_caps, reading,
			       reply->received_ns);
	} else if (reply->outcome == IBS_UNSUPPORTED && wide &&
		   pma_caps->wide_data && !pma_caps->wide_proven) {
		/* It promised too much: begin again with the narrow ones. */
		pma_caps->wide_data = pma_caps->wide_errors = false;
		target->entry.step = 0;
	}
}

static void counters_done(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  const struct ibs_reply *reply)
{
	int64_t took_ns = IBS_MAX(reply->received_ns - reply->sent_ns, 1);

	if (reply->outcome == IBS_NO_REPLY)
		return;
	if (target->silent_sweeps && !target->response_ns &&
	    !target->displaced) {
		scheduler->silent_credit++;
		try_silent(scheduler);
	}
	if (!target->response_ns || took_ns < target->response_ns)
		target->response_ns = took_ns;
	if (reply->request.attribute == IBS_CLASS_PORT_INFO)
		learn_pma_caps(target, reply);
	else
		take_counters(scheduler, target, reply);
}

/* Those that the last sweep left out have had their turn: now everybody. */
static void open_to_all(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	if (!scheduler->catching_up)
		return;
	scheduler->catching_up = false;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (fabric->targets[i].track.routable &&
		    !fabric->targets[i].silent_sweeps)
			ibs_scheduler_add(scheduler, &fabric->targets[i]);
}

static bool errors_are_read(const struct ibs_fabric *fabric,
			    const struct ibs_target *target, uint32_t index)
{
	const struct ibs_fabric_port *port = fabric->ports[index];

	return port->end.reading.present & IBS_ERROR_COUNTERS &&
	       (!target->pma_caps.wide_errors || port->narrow_read ||
		!ibs_port_needs_narrow(fabric, target, index));
}

/* How many ports in a row were read, or given up, from where it began. */
static unsigned ports_done(const struct ibs_fabric *fabric,
			   const struct ibs_target *target)
{
	const struct ibs_queue_entry *entry = &target->entry;
	unsigned passed = (entry->step + entry->dropped) / STEPS_PER_PORT;
	unsigned done =
		passed > entry->in_flight ? passed - entry->in_flight : 0;

	for (; done < target->port_count; done++) {
		uint32_t port = target->first_port +
				(target->next_port + done) % target->port_count;

		if (fabric->ports[port] &&
		    !errors_are_read(fabric, target, port))
			break;
	}
	return done;
}

static void carry_over(const struct ibs_scheduler *scheduler,
		       struct ibs_target *target)
{
	unsigned owed = scheduler->catching_up ? target->ports_owed :
						 target->port_count;
	unsigned done = ports_done(scheduler->fabric, target);
	bool waiting = target->entry.queued || target->entry.in_flight;

	target->next_port = (target->next_port + done) % target->port_count;
	target->ports_owed = waiting && done < owed ? owed - done : 0;
}

static void note_reach(struct ibs_target *target, int64_t now_ns)
{
	if (target->entry.answered) {
		/* While it was away, its LID may have gone to another. */
		target->guid_unverified |= target->reach == IBS_SILENT;
		target->reach = IBS_ANSWERS;
		if (!target->displaced)
			target->silent_sweeps = 0;
	} else if (!target->track.routable) {
		ibs_target_fall_silent(target, now_ns);
		target->silent_sweeps = 0;
		/* When its link is back, it may still be busy starting. */
		target->paces[0] = target->paces[1] = IBS_PACE_USUAL;
	} else if (target->entry.dropped || target->silent_sweeps) {
		ibs_target_fall_silent(target, now_ns);
		target->silent_sweeps =
			IBS_MIN(target->silent_sweeps + 1, UINT8_MAX);
	}
}

/* While it hung, it hid whatever happened behind it from the discovery. */
static bool is_back_unseen(const struct ibs_fabric *fabric,
			   const struct ibs_target *target)
{
	return target->reach == IBS_SILENT && target->entry.answered &&
	       !target->displaced &&
	       fabric->graph->nodes[target->node].type == IBS_SWITCH &&
	       fabric->graph->nodes[target->node].origin != IBS_FOUND;
}

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .attempts = 2,
					    .strikes = 3,
					    .next = next_counters,
					    .done = counters_done,
					    .refill = open_to_all,
					    .encode = ibs_pma_select_port };
	struct ibs_fabric *fabric = scheduler->fabric;

	scheduler->sweeps++;
	/* The silent go first, so that their time-outs run beside the rest. */
	ibs_scheduler_begin(scheduler, &job);
	scheduler->silent_credit = scheduler->context->options->window / 2;
	scheduler->silent_left = fabric->target_count;
	try_silent(scheduler);
	scheduler->catching_up = true;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (target->ports_owed && target->track.routable &&
		    !target->silent_sweeps)
			ibs_scheduler_add(scheduler, target);
	}

	int rc = ibs_scheduler_run(scheduler);

	/* With a window of one they go last. */
	if (!rc && scheduler->context->options->window == 1) {
		scheduler->silent_credit = 1;
		try_silent(scheduler);
		rc = ibs_scheduler_run(scheduler);
	}

	int64_t now_ns = ibs_time_ns(scheduler->context);

	for (uint32_t i = 0; i < fabric->target_count && !rc; i++) {
		if (is_back_unseen(fabric, &fabric->targets[i]))
			scheduler->rediscover = "a switch answers again";
		carry_over(scheduler, &fabric->targets[i]);
		note_reach(&fabric->targets[i], now_ns);
	}
	return rc;
}

const struct ibs_probe ibs_counters_probe = {
	.name = "counters",
	.time_share = IBS_COUNTERS_TIME_SHARE,
	.run = run,
};
