#include "source/probes/turns.h"

#include <stdlib.h>

/* A request that outlasts the time left in so many sweeps has had no reply. */
#define MAX_CUTS 3

struct run {
	const struct ibs_turn_job *job;
	struct ibs_side_table *table;
	struct ibs_fabric *fabric;
	struct ibs_visit visit;
	uint32_t allowance;
	bool may_begin; /* new shares */
};

/* A target's places: its node is 0, and its ports count from 1. */
static struct ibs_side_slot *slot_at(const struct run *run,
				     const struct ibs_target *target,
				     unsigned place)
{
	const struct ibs_side_table *table = run->table;
	uint32_t port = target->first_port + place - 1;

	if (!place)
		return table->node_count ? &table->nodes[target->node] : NULL;
	return table->port_count && run->fabric->ports[port] ?
		       &table->ports[port] :
		       NULL;
}

static const struct ibs_visit *visit(struct run *run, struct ibs_target *target,
				     unsigned place)
{
	struct ibs_side_slot *slot = slot_at(run, target, place);

	run->visit.target = target;
	run->visit.port = place ? target->first_port + place - 1 : IBS_NONE;
	run->visit.entry = slot->entry;
	run->visit.step = &slot->turn.step;
	run->visit.share = slot->shares - 1;
	return &run->visit;
}

static void end_step(struct run *run, struct ibs_target *target, unsigned place,
		     const struct ibs_reply *reply)
{
	struct ibs_turn *turn = &slot_at(run, target, place)->turn;

	run->job->done(visit(run, target, place), reply);
	*turn = (struct ibs_turn){ .due = true, .step = turn->step + 1 };
}

static bool next_step(struct run *run, struct ibs_target *target,
		      unsigned place, struct ibs_request *request)
{
	struct ibs_turn *turn = &slot_at(run, target, place)->turn;
	struct ibs_request blank = { .target = request->target,
				     .port = visit(run, target, place)->port };

	if (place)
		blank.port_number =
			run->fabric->graph->ports[blank.port].number;
	for (*request = blank; run->job->next(&run->visit, request);
	     *request = blank) {
		if (turn->cuts < MAX_CUTS)
			return turn->in_flight = true;
		end_step(run, target, place,
			 &(struct ibs_reply){ *request, IBS_NO_REPLY });
	}
	*turn = (struct ibs_turn){ 0 };
	return false;
}

static bool next_request(struct ibs_scheduler *scheduler,
			 struct ibs_target *target, struct ibs_request *request)
{
	struct run *run = scheduler->job_state;

	/* It has answered in this sweep, whatever it makes of this probe. */
	target->entry.answered = true;
	for (unsigned place = target->entry.step;
	     place <= target->port_count && run->allowance; place++) {
		const struct ibs_side_slot *slot = slot_at(run, target, place);

		if (!slot || !slot->turn.due) {
			target->entry.step += place == target->entry.step;
		} else if (!slot->turn.in_flight &&
			   next_step(run, target, place, request)) {
			run->allowance--;
			return true;
		}
	}
	return false;
}

static void request_done(struct ibs_scheduler *scheduler,
			 struct ibs_target *target,
			 const struct ibs_reply *reply)
{
	uint32_t port = reply->request.port;

	end_step(scheduler->job_state, target,
		 port == IBS_NONE ? 0 : port - target->first_port + 1, reply);
}

/* Returns whether a turn of its last share is unfinished. */
static bool resume(struct run *run, const struct ibs_target *target)
{
	bool unfinished = false;

	for (unsigned place = 0; place <= target->port_count; place++) {
		struct ibs_side_slot *slot = slot_at(run, target, place);

		if (!slot || !slot->turn.due)
			continue;
		unfinished = true;
		slot->turn.cuts += slot->turn.in_flight;
		slot->turn.in_flight = false;
	}
	return unfinished;
}

static void drop_turns(struct run *run, const struct ibs_target *target)
{
	for (unsigned place = 0; place <= target->port_count; place++) {
		struct ibs_side_slot *slot = slot_at(run, target, place);

		if (slot)
			slot->turn = (struct ibs_turn){ 0 };
	}
}

static void begin_share(struct run *run, struct ibs_target *target)
{
	const struct ibs_side_layout *layout = &run->table->layout;

	for (unsigned place = 0; place <= target->port_count; place++) {
		struct ibs_side_slot *slot = slot_at(run, target, place);

		if (slot && !slot->entry)
			slot->entry = calloc(1, place ? layout->port_bytes :
							layout->node_bytes);
		if (!slot || !slot->entry || slot->turn.due)
			continue;
		slot->shares++;
		slot->turn.due = run->job->due(visit(run, target, place));
	}
}

/* When all that are behind have a request in flight, the others go on. */
static void begin_shares(struct ibs_scheduler *scheduler)
{
	struct run *run = scheduler->job_state;

	if (!run->may_begin)
		return;
	run->may_begin = false;
	for (uint32_t i = 0; i < run->fabric->target_count; i++) {
		struct ibs_target *target = &run->fabric->targets[i];

		if (ibs_target_trusted(target) && !target->entry.served) {
			begin_share(run, target);
			ibs_scheduler_add(scheduler, target);
		}
	}
}

int ibs_run_turns(struct ibs_scheduler *scheduler,
		  const struct ibs_turn_job *job, struct ibs_side_table *table,
		  uint32_t allowance)
{
	const struct ibs_job requests = { .attempts = job->attempts,
					  .strikes = job->strikes,
					  .next = next_request,
					  .done = request_done,
					  .refill = begin_shares,
					  .encode = job->encode };
	struct ibs_fabric *fabric = scheduler->fabric;
	struct run run = { job,
			   table,
			   fabric,
			   { scheduler->context->options, fabric, table,
			     .now_ns = ibs_time_ns(scheduler->context) },
			   allowance };
	bool unfinished = false;

	ibs_scheduler_begin(scheduler, &requests);
	scheduler->job_state = &run;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (!ibs_target_trusted(target)) {
			drop_turns(&run, target);
		} else if (resume(&run, target)) {
			unfinished = true;
			ibs_scheduler_add(scheduler, target);
		}
	}
	table->shares += !unfinished;
	/* Otherwise hosts would use up the MADs that large switches need. */
	run.may_begin = !unfinished || !table->short_of_mads;

	int rc = ibs_scheduler_run(scheduler);

	table->short_of_mads = !run.allowance;
	scheduler->job = NULL;
	scheduler->job_state = NULL;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (fabric->targets[i].entry.dropped)
			drop_turns(&run, &fabric->targets[i]);
	return rc;
}
