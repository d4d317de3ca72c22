/*
 * Reads the pieces of forwarding tables that are due. It takes directed routes,
 * since the tables are what may be wrong.
 */
#include <string.h>

#include "model/route_trace.h"
#include "source/mad/forwarding.h"
#include "source/probes/route_lanes.h"

/* An agent's sweep gets longer by this share, or else by this time. */
#define SWEEP_SHARE 0.08
#define LEAST_NS (20 * IBS_NS_PER_MS)
/* After that, the last replies have this long. */
#define LINGER_NS (5 * IBS_NS_PER_MS)

struct reading {
	struct ibs_route_ration ration;
	enum ibs_haste haste;
	int64_t sweep_deadline_ns;
};

static void cross_off(struct ibs_switch_table *table, unsigned piece)
{
	for (int haste = 0; haste < IBS_HASTE_COUNT; haste++)
		ibs_pieces_remove(&table->due[haste], piece);
}

/* The top comes first, and says which blocks there are. */
static uint32_t next_due(struct ibs_switch_table *table, enum ibs_haste haste)
{
	IBS_FOR_PIECES(piece, &table->due[haste])
	{
		if (piece == IBS_TOP_PIECE || !table->read_in[IBS_TOP_PIECE])
			return IBS_TOP_PIECE;
		if (piece < table->piece_count &&
		    ibs_first_lid_of(piece) <= table->top)
			return piece;
		ibs_pieces_remove(&table->due[haste], piece);
	}
	return IBS_NONE;
}

/* One at a time: the subnet manager needs the switch's agent too. */
static bool next_piece(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, struct ibs_request *request)
{
	struct reading *self = scheduler->job_state;
	struct ibs_switch_table *table =
		ibs_table_of(scheduler->fabric, target);
	uint32_t piece = target->entry.in_flight ? IBS_NONE :
						   next_due(table, self->haste);

	if (piece == IBS_NONE ||
	    !ibs_ration_take(&self->ration, scheduler->context))
		return false;
	/* Before one that is only slow is given up, it is waited for. */
	if (table->strikes == IBS_TABLE_STRIKES - 1 &&
	    target->reach == IBS_ANSWERS)
		scheduler->deadline_ns = self->sweep_deadline_ns;
	ibs_request_briefly(request, scheduler->context->options);
	request->mad_class = IBS_CLASS_DIRECTED;
	request->attribute =
		piece == IBS_TOP_PIECE ? IBS_SWITCH_INFO : IBS_FORWARDING_BLOCK;
	request->modifier = piece == IBS_TOP_PIECE ? 0 : piece - 1;
	request->argument = piece;
	return true;
}

/* These two return whether it differs from what the table held. */
static bool take_top(struct ibs_routes *routes, struct ibs_switch_table *table,
		     unsigned top)
{
	unsigned before = table->top;

	table->top = (uint16_t)top;
	if (top == before || !table->read_in[IBS_TOP_PIECE])
		return false;
	for (unsigned piece = ibs_piece_of(IBS_MIN(top, before));
	     piece <= ibs_piece_of(IBS_MAX(top, before)); piece++)
		ibs_pieces_add(&routes->changed, piece);
	return true;
}

static bool take_block(struct ibs_routes *routes,
		       struct ibs_switch_table *table, unsigned piece,
		       const uint8_t *data)
{
	uint8_t *entries = table->entries + ibs_first_lid_of(piece);
	bool differs = table->read_in[piece] &&
		       memcmp(entries, data, IBS_BLOCK_LIDS) != 0;

	memcpy(entries, data, IBS_BLOCK_LIDS);
	if (differs)
		ibs_pieces_add(&routes->changed, piece);
	return differs;
}

static void piece_done(struct ibs_scheduler *scheduler,
		       struct ibs_target *target, const struct ibs_reply *reply)
{
	const struct reading *self = scheduler->job_state;
	struct ibs_routes *routes = scheduler->fabric->routes;
	struct ibs_switch_table *table =
		ibs_table_of(scheduler->fabric, target);
	unsigned piece = reply->request.argument;
	int top = reply->outcome != IBS_REPLIED ? -1 :
		  piece == IBS_TOP_PIECE ? ibs_smp_table_top(reply->data) :
					   table->top;

	if (top < 0) {
		table->strikes++;
		target->entry.dropped = true;
		return;
	}

	bool differs = piece == IBS_TOP_PIECE ?
			       take_top(routes, table, (unsigned)top) :
			       take_block(routes, table, piece, reply->data);

	if (differs)
		table->changed_in = routes->sweep;
	routes->surprised |= differs && self->haste == IBS_AT_ONCE;
	routes->has_news |= differs || !table->read_in[piece];
	table->read_in[piece] = routes->sweep;
	table->strikes = 0;
	cross_off(table, piece);
}

static bool has_due(const struct ibs_fabric *fabric,
		    const struct ibs_target *target, enum ibs_haste haste)
{
	return ibs_table_is_readable(fabric, target) &&
	       ibs_pieces_next(&ibs_table_of(fabric, target)->due[haste], 0) !=
		       IBS_NONE;
}

/* Sets @flawless to whether every request had its reply. */
static int read_due(struct ibs_scheduler *scheduler, struct reading *self,
		    enum ibs_haste haste, bool *flawless)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 1,
					    .strikes = 1,
					    .next = next_piece,
					    .done = piece_done };
	struct ibs_fabric *fabric = scheduler->fabric;

	self->haste = haste;
	ibs_scheduler_begin(scheduler, &job);
	scheduler->job_state = self;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (!has_due(fabric, target, haste))
			continue;
		if (ibs_directed_reaches(fabric, target))
			ibs_scheduler_add(scheduler, target);
		else
			ibs_table_of(fabric, target)->strikes++;
	}

	int rc = ibs_scheduler_run(scheduler);

	scheduler->job_state = NULL;
	*flawless = true;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		if (target->entry.in_flight && !target->entry.answered)
			ibs_table_of(fabric, target)->strikes++;
		*flawless &= !target->entry.in_flight && !target->entry.dropped;
	}
	return rc;
}

/* Makes its next hop due. */
static void advance(struct ibs_fabric *fabric,
		    const struct ibs_route_errand *errand)
{
	struct ibs_trace trace;

	ibs_route_trace(fabric, errand, &trace);

	struct ibs_switch_table *table = ibs_trace_awaits(fabric, &trace);

	if (table)
		ibs_pieces_add(&table->due[IBS_AT_ONCE],
			       ibs_table_piece_for(table, errand->lid));
}

static void advance_errands(struct ibs_scheduler *scheduler)
{
	const struct ibs_options *options = scheduler->context->options;
	const struct ibs_routes *routes = scheduler->fabric->routes;

	if (options->one_route)
		advance(scheduler->fabric, options->one_route);
	for (uint32_t i = 0; i < routes->errand_count; i++)
		advance(scheduler->fabric, &routes->errands[i]);
}

static int read_urgent(struct ibs_scheduler *scheduler, struct reading *self)
{
	bool flawless = true;
	int rc = 0;

	/* A hop takes two rounds if the top is yet to be read. */
	for (int round = 0; round < 2 * IBS_MAX_ROUTE_SWITCHES; round++) {
		uint32_t mads = self->ration.mads;

		if (!ibs_routes_due(scheduler->fabric, IBS_AT_ONCE))
			break;
		rc = read_due(scheduler, self, IBS_AT_ONCE, &flawless);
		if (rc || !flawless || self->ration.mads == mads)
			break;
		advance_errands(scheduler);
	}
	return rc;
}

/* Whoever runs the command is waiting for the tables, and for nothing else. */
static int64_t last_send_ns(const struct ibs_scheduler *scheduler,
			    int64_t began_ns)
{
	int64_t now_ns = ibs_time_ns(scheduler->context);
	int64_t share_ns = (int64_t)((double)(now_ns - began_ns) * SWEEP_SHARE);

	if (scheduler->context->options->in_command)
		return scheduler->deadline_ns;
	return now_ns + IBS_MAX(share_ns, LEAST_NS);
}

static int run(struct ibs_scheduler *scheduler, struct ibs_side_table *unused,
	       struct ibs_allowance allowance)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	struct reading self = {
		.ration = { allowance.mads,
			    last_send_ns(scheduler, allowance.began_ns) },
		.sweep_deadline_ns = scheduler->deadline_ns,
	};
	uint32_t sent = scheduler->window.sent;
	unsigned starved = fabric->routes->starved;
	bool flawless;

	(void)unused;
	fabric->routes->starved = 0;
	fabric->routes->sweep++;
	advance_errands(scheduler);

	bool in_pass = ibs_routes_due(fabric, IBS_IN_PASS);

	if (!in_pass && !fabric->routes->cycle.asking &&
	    !ibs_routes_due(fabric, IBS_AT_ONCE))
		return 0;
	ibs_directed_plan_anyway(fabric);

	/* A process answers some of these, and needs its whole time-out. */
	int rc = fabric->routes->cycle.asking ?
			 ibs_ask_lanes(scheduler, &self.ration) :
			 0;

	scheduler->deadline_ns = IBS_MIN(self.sweep_deadline_ns,
					 self.ration.until_ns + LINGER_NS);
	if (!rc)
		rc = read_urgent(scheduler, &self);
	if (!rc && in_pass)
		rc = read_due(scheduler, &self, IBS_IN_PASS, &flawless);
	if (scheduler->window.sent == sent)
		fabric->routes->starved =
			(uint8_t)IBS_MIN(starved + 1, IBS_STARVED_SWEEPS);
	return rc;
}

static bool enabled(const struct ibs_options *options)
{
	return options->routes;
}

const struct ibs_probe ibs_routes_probe = {
	.name = "routes",
	.pace = IBS_BACKGROUND,
	.enabled = enabled,
	.run_share = run,
};
