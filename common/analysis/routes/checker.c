#include "analysis/routes/checker.h"

#include <stdlib.h>

#include "analysis/routes/confirm.h"
#include "analysis/routes/holes.h"
#include "analysis/routes/pending.h"
#include "analysis/track/history.h"

/* A step is one entry followed: some 10 ns, against 15 us to sweep a port. */
#define STEPS_PER_PORT 64
#define LEAST_STEPS 200000

/* Engines that use service levels leave thousands of cycles. */
#define MOST_CYCLES 4

/* So small a share of new hosts tilts the balance no more than dead ones do. */
#define MOST_LEFT_OUT 0.125

/* A trunk may flap for ever, and no table is read while a check waits. */
#define MOST_PAUSE_GRACES 2

/* One sweep's turn. */
struct work {
	struct ibs_route_checker *self;
	struct ibs_fabric *fabric;
	const struct ibs_options *options;
	int64_t now_ns, steps;
	const char *rediscover;
};

/* Each stage returns the next one, itself to wait, or -ENOMEM. */

static int begin_check(struct work *work)
{
	struct ibs_route_checker *self = work->self;
	const struct ibs_fabric *fabric = work->fabric;

	if (!self->is_due || self->passes.catching_up)
		return IBS_CHECK_IDLE;
	self->pairs.map = &self->map;
	self->pairs.turns = &self->turns;
	self->pairs.faults = &self->suspects;
	if (ibs_route_map_draw(&self->map, fabric) ||
	    ibs_pair_check_begin(&self->pairs))
		return -ENOMEM;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		if (!target->table_slot || !target->track.routable)
			continue;
		self->pairs.totals.switches++;
		self->pairs.totals.switches_unread +=
			!ibs_table_is_readable(fabric, target);
	}
	self->pairs.totals.read_ns = self->passes.read_ns;
	self->balance = (struct ibs_balance_check){ 0 };
	self->cycles_tried = 0;
	self->checked_in = fabric->routes->sweep;
	self->is_due = false;
	work->steps -= 16 * (int64_t)self->map.link_count;
	return IBS_CHECK_PAIRS;
}

static int check_pairs(struct work *work)
{
	int rc = ibs_pair_check_run(&work->self->pairs, &work->steps);

	if (rc == -EAGAIN)
		return IBS_CHECK_PAIRS;
	return rc ? rc : IBS_CHECK_BALANCE;
}

/* Holes and unread blocks leave uplinks idle too, and are not this fault. */
static int check_balance(struct work *work)
{
	struct ibs_route_checker *self = work->self;

	if (self->suspects.count ||
	    self->pairs.totals.unchecked > ibs_map_pairs_left_out(&self->map) ||
	    self->map.left_out > MOST_LEFT_OUT * self->map.hosts)
		return IBS_CHECK_CYCLE;
	if (!ibs_balance_check_run(&self->balance, &self->map, &work->steps))
		return IBS_CHECK_BALANCE;
	if (self->balance.worst.guid &&
	    ibs_route_faults_add(&self->suspects, &self->balance.worst))
		return -ENOMEM;
	return IBS_CHECK_CYCLE;
}

static int conclude_credit(struct work *work, enum ibs_credit credit)
{
	struct ibs_route_checker *self = work->self;
	const struct ibs_cycle *cycle = &work->fabric->routes->cycle;
	struct ibs_route_fault fault = { IBS_CREDIT_LOOP, UINT64_MAX };

	self->pairs.totals.credit = credit;
	self->suspected_ns = work->now_ns;
	if (credit != IBS_CYCLE_IN_ONE_LANE)
		return IBS_CHECK_PAUSE;
	for (unsigned i = 0; i < cycle->count; i++)
		fault.guid =
			IBS_MIN(fault.guid, cycle->turns[i].passages[0].guid);
	return ibs_route_faults_add(&self->suspects, &fault) ? -ENOMEM :
							       IBS_CHECK_PAUSE;
}

static int find_cycle(struct work *work)
{
	struct ibs_route_checker *self = work->self;

	if (work->steps <= 0)
		return IBS_CHECK_CYCLE;
	work->steps -= (int64_t)self->map.link_count * self->map.max_ports / 2;
	if (self->cycles_tried == MOST_CYCLES ||
	    !ibs_cycle_find(&self->turns, &self->map))
		return conclude_credit(work, self->cycles_tried ?
						     IBS_CYCLES_SEPARATED :
						     IBS_NO_CYCLE);
	if (!self->turns.length)
		return conclude_credit(work, IBS_CYCLES_UNKNOWN);
	self->cycles_tried++;
	self->one_lane = ibs_cycle_has_one_lane(&self->turns, &self->map);
	work->fabric->routes->cycle.count = 0;
	return IBS_CHECK_TURNS;
}

static int find_turns(struct work *work)
{
	struct ibs_route_checker *self = work->self;
	struct ibs_cycle *cycle = &work->fabric->routes->cycle;

	while (cycle->count < self->turns.length) {
		if (work->steps <= 0)
			return IBS_CHECK_TURNS;
		if (!ibs_cycle_add_turn(&self->turns, &self->map, cycle,
					&work->steps))
			return conclude_credit(work, IBS_CYCLES_UNKNOWN);
	}
	if (self->one_lane)
		return conclude_credit(work, IBS_CYCLE_IN_ONE_LANE);
	/* The administrator is part of the master. */
	if (!ibs_answering_master(work->fabric))
		return conclude_credit(work, IBS_CYCLES_UNKNOWN);
	ibs_cycle_ask(cycle);
	return IBS_CHECK_LANES;
}

static int weigh_lanes(struct work *work)
{
	const struct ibs_cycle *cycle = &work->fabric->routes->cycle;
	enum ibs_credit credit = ibs_cycle_weigh(cycle);

	if (cycle->asking)
		return IBS_CHECK_LANES;
	if (credit != IBS_CYCLES_SEPARATED)
		return conclude_credit(work, credit);
	ibs_cycle_dismiss(&work->self->turns, &work->self->map);
	return IBS_CHECK_CYCLE;
}

static bool has_new_suspect(const struct ibs_route_faults *suspects,
			    const struct ibs_route_faults *known)
{
	for (uint32_t i = 0; i < suspects->count; i++)
		if (i >= known->count ||
		    suspects->items[i].kind != known->items[i].kind ||
		    suspects->items[i].guid != known->items[i].guid)
			return true;
	return false;
}

/* After a change, the manager may still be computing the new tables. */
static bool is_rerouting(const struct work *work)
{
	int64_t upset_ns = work->self->passes.upset_ns;

	return upset_ns &&
	       work->now_ns - upset_ns < ibs_ns(work->options->init_grace_s);
}

static bool may_wait_longer(const struct work *work)
{
	return work->options->in_command ||
	       ibs_seconds(work->now_ns - work->self->suspected_ns) <
		       MOST_PAUSE_GRACES * work->options->init_grace_s;
}

/* Good tables look bad against a graph whose LIDs or cables are old. */
static int wait_for_calm(struct work *work)
{
	struct ibs_route_checker *self = work->self;
	struct ibs_routes *routes = work->fabric->routes;

	self->again_in = routes->sweep + 1;
	if (!self->suspects.count)
		return IBS_CHECK_AGAIN;
	routes->waiting_ns = self->suspected_ns;
	if (work->fabric->discovered_ns < self->suspected_ns &&
	    has_new_suspect(&self->suspects, &routes->verdict.faults)) {
		/* Asking again while it runs would bring a second one. */
		if (work->now_ns == self->suspected_ns)
			work->rediscover = "a route seems to be wrong";
		return IBS_CHECK_PAUSE;
	}
	if ((is_rerouting(work) && may_wait_longer(work)) ||
	    work->now_ns - self->suspected_ns < ibs_settling_ns(work->options))
		return IBS_CHECK_PAUSE;
	routes->waiting_ns = 0;
	ibs_faults_reread(work->fabric, &self->suspects, &self->passes.used);
	if (self->pairs.totals.credit == IBS_CYCLE_IN_ONE_LANE &&
	    !self->one_lane)
		ibs_cycle_ask(&routes->cycle);
	return IBS_CHECK_AGAIN;
}

/* For a @fault that stands, and so has a table. */
static bool is_overtaken(const struct work *work,
			 const struct ibs_route_fault *fault)
{
	const struct ibs_target *at =
		ibs_switch_by_guid(work->fabric, fault->guid);

	return is_rerouting(work) ||
	       ibs_table_of(work->fabric, at)->changed_in >
		       work->self->checked_in;
}

/* Drops the suspects that do not stand. Returns whether all do, or -ENOMEM. */
static int sift_suspects(struct work *work)
{
	struct ibs_route_checker *self = work->self;
	struct ibs_route_faults *suspects = &self->suspects;
	struct ibs_route_faults overtaken = { 0 };
	struct ibs_routes *routes = work->fabric->routes;
	enum ibs_credit *credit = &self->pairs.totals.credit;
	uint32_t count = suspects->count;
	bool all_stand = true;
	int rc = 0;

	suspects->count = 0;
	for (uint32_t i = 0; i < count && !rc; i++) {
		struct ibs_route_fault fault = suspects->items[i];
		bool of_credit = fault.kind == IBS_CREDIT_LOOP;
		bool stands =
			ibs_fault_stands(work->fabric, &fault, self->again_in);

		if (of_credit && !self->one_lane)
			*credit = ibs_cycle_weigh(&routes->cycle);
		if (stands && is_overtaken(work, &fault)) {
			stands = ibs_fault_outlasts_changes(
				&fault, &self->overtaken, work->options,
				work->now_ns);
			rc = ibs_route_faults_add(&overtaken, &fault);
			/* The end of the pass may be an hour away. */
			self->is_due |= !stands && self->passes.under_way;
		}
		if (!stands) {
			ibs_passes_doubt(routes, fault.example.lid);
			all_stand = false;
		} else if (!of_credit || *credit == IBS_CYCLE_IN_ONE_LANE) {
			suspects->items[suspects->count++] = fault;
		}
	}
	free(self->overtaken.items);
	self->overtaken = overtaken;
	return rc ? rc : all_stand;
}

static int publish(struct work *work)
{
	struct ibs_route_checker *self = work->self;
	struct ibs_routes *routes = work->fabric->routes;
	struct ibs_route_verdict *verdict = &routes->verdict;
	const struct ibs_route_totals *totals = &self->pairs.totals;
	uint32_t first_errand = routes->errand_count;

	if (ibs_faults_add_errands(routes, &self->suspects, &routes->cycle,
				   self->again_in))
		return -ENOMEM;
	if (self->suspects.count &&
	    (routes->cycle.asking ||
	     ibs_faults_are_being_read(work->fabric, first_errand)))
		return IBS_CHECK_AGAIN;
	if (ibs_faults_note_mended(work->fabric, &self->suspects))
		return -ENOMEM;

	int all_stand = sift_suspects(work);

	if (all_stand < 0)
		return all_stand;
	verdict->bypassed =
		self->suspects.count &&
		ibs_tables_are_bypassed(work->fabric, self->again_in);
	if (verdict->bypassed) {
		verdict->totals.read_ns = 0;
		self->suspects.count = 0;
		all_stand = false;
	}

	struct ibs_route_faults spare = verdict->faults;

	verdict->faults = self->suspects;
	self->suspects = spare;
	verdict->loop = routes->cycle;
	verdict->all_counted = !totals->unchecked;
	verdict->complete = all_stand && totals->read_ns &&
			    !totals->unchecked && !totals->switches_unread;
	verdict->balance_checked = self->balance.next || !self->map.is_tree;
	verdict->credit_checked = totals->credit != IBS_CYCLES_UNKNOWN;
	ibs_count_streak(&verdict->retries, !all_stand);
	if (all_stand && totals->read_ns)
		verdict->totals = *totals;
	return IBS_CHECK_IDLE;
}

static int advance(struct work *work)
{
	static int (*const stages[])(struct work * work) = {
		[IBS_CHECK_IDLE] = begin_check,
		[IBS_CHECK_PAIRS] = check_pairs,
		[IBS_CHECK_BALANCE] = check_balance,
		[IBS_CHECK_CYCLE] = find_cycle,
		[IBS_CHECK_TURNS] = find_turns,
		[IBS_CHECK_LANES] = weigh_lanes,
		[IBS_CHECK_PAUSE] = wait_for_calm,
		[IBS_CHECK_AGAIN] = publish,
	};
	struct ibs_route_checker *self = work->self;
	int next;

	while ((next = stages[self->stage](work)) != (int)self->stage) {
		if (next < 0) {
			self->stage = IBS_CHECK_IDLE;
			self->is_due = true;
			return next;
		}
		self->stage = (enum ibs_check_stage)next;
		if (next == IBS_CHECK_IDLE)
			break;
	}
	return 0;
}

/* In an agent, a long pass must not hold up the news of a hole or a repair. */
static int read_and_check(struct work *work, bool has_news)
{
	struct ibs_route_checker *self = work->self;

	self->is_due |= has_news && self->passes.under_way &&
			!work->options->in_command;
	self->is_due |=
		ibs_pass_end_if_read(&self->passes, work->fabric, work->now_ns);
	if (ibs_pass_has_caught_up(&self->passes, work->fabric))
		self->is_due = true;
	else if (self->stage == IBS_CHECK_IDLE && self->passes.under_way &&
		 !work->options->in_command)
		ibs_pass_catch_up(&self->passes, work->fabric);

	int rc = advance(work);

	if (self->stage == IBS_CHECK_IDLE && !self->is_due)
		ibs_pass_begin_if_due(&self->passes, work->fabric,
				      work->options, work->now_ns);
	return rc;
}

static int64_t steps_allowed(const struct ibs_fabric *fabric,
			     const struct ibs_options *options)
{
	int64_t steps = (int64_t)fabric->graph->port_count * STEPS_PER_PORT;

	return options->in_command ? INT64_MAX : IBS_MAX(steps, LEAST_STEPS);
}

int ibs_track_routes(struct ibs_route_checker *self, struct ibs_fabric *fabric,
		     const struct ibs_options *options, int64_t now_ns,
		     const char **rediscover)
{
	struct ibs_routes *routes = fabric->routes;
	struct work work = { self, fabric, options, now_ns,
			     steps_allowed(fabric, options) };

	*rediscover = NULL;
	if (fabric->local_port_inactive)
		return 0;
	if (ibs_passes_survey(&self->passes, fabric,
			      self->stage != IBS_CHECK_IDLE, now_ns))
		return -ENOMEM;
	routes->errand_count = 0;
	if (options->one_route || fabric->planes)
		return 0;
	if (now_ns - self->watched_ns >= ibs_settling_ns(options)) {
		self->watched_ns = now_ns;
		self->watched_in = routes->sweep + 1;
	}

	bool is_reading = !options->in_command && self->passes.under_way &&
			  ibs_routes_due(fabric, IBS_IN_PASS);
	int hidden = ibs_track_holes(fabric, self->watched_in, is_reading);
	int rc = hidden < 0 ?
			 hidden :
			 read_and_check(&work, hidden || routes->surprised);

	routes->surprised = false;
	*rediscover = work.rediscover;
	return rc ? rc :
		    ibs_faults_add_errands(routes, &routes->verdict.faults,
					   &routes->verdict.loop,
					   self->watched_in);
}

void ibs_route_checker_release(struct ibs_route_checker *self)
{
	ibs_route_map_release(&self->map);
	ibs_pair_check_release(&self->pairs);
	ibs_turn_graph_release(&self->turns);
	free(self->suspects.items);
	free(self->overtaken.items);
}
