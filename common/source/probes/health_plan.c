/* Which ports and devices have a turn at their registers, and how urgently. */
#include "source/probes/health.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Static pages are read again, and refusals forgotten, about this often. */
#define RENEW_MINUTES 1440

/* Of the period. A turn begins a little late, and takes a few sweeps. */
#define ROUND_SHARE 0.98

/* A suspect is read so many times in a period. */
#define SUSPECT_TURNS 5
/* The least time between turns, for a link that flaps or a doubtful reading. */
#define BREATHER_S 5.0

#define OF_A_DEVICE (IBS_QUERY(GENERAL) | IBS_QUERY(TEMPERATURE))
#define OF_A_SWITCH \
	(IBS_QUERY(FAN_ALARMS) | IBS_QUERY(FAN_SPEED) | IBS_QUERY(SUPPLIES))

/* From 0 to 1, and far from that of its neighbours: turns spread evenly. */
static double phase_of(uint32_t index)
{
	const double golden_ratio = 0.6180339887498949;

	return fmod((index + 1) * golden_ratio, 1);
}

static double round_s(const struct ibs_health_run *run)
{
	return run->options->health_period_s * ROUND_SHARE;
}

void ibs_health_finish(const struct ibs_health_run *run,
		       struct ibs_health_turn *turn, uint32_t index,
		       uint16_t queries, int64_t when_ns)
{
	const struct ibs_options *options = run->options;

	turn->wanted &= (uint16_t)~queries;
	if (turn->wanted || !turn->under_way)
		return;
	turn->under_way = false;
	turn->ended_ns = IBS_MAX(when_ns, turn->begun_ns + 1);
	if (!turn->due_ns)
		turn->due_ns = when_ns +
			       ibs_ns(options->in_command ?
					      ibs_health_look_s(options) :
					      round_s(run) * phase_of(index));
}

static bool has_rested(const struct ibs_health_run *run,
		       const struct ibs_health_turn *turn, double seconds)
{
	return !turn->under_way &&
	       ibs_seconds(run->now_ns - turn->begun_ns) >= seconds;
}

static double suspect_gap_s(const struct ibs_health_run *run)
{
	double seconds = run->options->health_period_s / SUSPECT_TURNS;

	return run->options->in_command ?
		       fmin(seconds, ibs_health_look_s(run->options) / 2) :
		       seconds;
}

static double breather_s(const struct ibs_health_run *run)
{
	return fmin(BREATHER_S, suspect_gap_s(run));
}

/* Returns IBS_URGENCY_COUNT if no turn is due. */
static enum ibs_urgency routine_urgency(const struct ibs_health_run *run,
					struct ibs_health_turn *turn)
{
	int64_t period_ns = ibs_ns(round_s(run));

	if (!turn->begun_ns)
		return IBS_UNREAD;
	/* Otherwise hosts would use up the MADs that large switches need. */
	if (!turn->due_ns || run->now_ns < turn->due_ns ||
	    run->table->short_of_mads)
		return IBS_URGENCY_COUNT;
	turn->due_ns +=
		((run->now_ns - turn->due_ns) / period_ns + 1) * period_ns;
	turn->rounds = (uint8_t)IBS_MIN(turn->rounds + 1, UINT8_MAX);
	return IBS_ROUTINE;
}

/* Returns whether its static pages are due. */
static bool begin_turn(const struct ibs_health_run *run,
		       struct ibs_health_turn *turn, uint32_t index,
		       enum ibs_urgency urgency)
{
	if (!turn->under_way)
		turn->begun_ns = run->now_ns;
	if (!turn->under_way || urgency < turn->urgency)
		turn->urgency = urgency;
	turn->under_way = true;

	uint16_t minute = (uint16_t)(run->now_ns / (60 * IBS_NS_PER_S));

	if (turn->renew_minute && (int16_t)(minute - turn->renew_minute) < 0)
		return false;
	turn->renew_minute =
		(uint16_t)(minute +
			   (int)(RENEW_MINUTES * (0.5 + phase_of(index))));
	return true;
}

/* All that it has refused is asked again, and all that it lacks looked for. */
static void renew_device(struct ibs_node_health *node)
{
	node->turn.refused = 0;
	memset(node->refusals, 0, sizeof(node->refusals));
	node->owed = IBS_STATIC_QUERIES;
	if (node->of_switch)
		node->of_switch->locals_asked = 0;
}

static void want_round(struct ibs_node_health *node)
{
	struct ibs_switch_health *of_switch = node->of_switch;

	if (of_switch && !(node->turn.wanted & IBS_QUERY(FAN_SPEED)))
		of_switch->fans_wanted = of_switch->enclosure.fans;
	node->turn.wanted |=
		of_switch ? node->owed | OF_A_DEVICE | OF_A_SWITCH :
			    (node->owed & ~IBS_QUERY(FAN_LIST)) | OF_A_DEVICE;
	node->turn.under_way = true;
}

void ibs_health_note_restart(struct ibs_node_health *node)
{
	renew_device(node);
	want_round(node);
	node->ignored = 0;
	if (node->of_switch)
		memset(node->of_switch->local_ports, 0,
		       sizeof(node->of_switch->local_ports));
}

/* Once a round. A search for local ports goes on, and then fills its gaps. */
static void retry_ignored(struct ibs_node_health *node,
			  const struct ibs_node *own)
{
	struct ibs_switch_health *of_switch = node->of_switch;

	if (node->ignored_rounds && --node->ignored_rounds)
		return;
	node->ignored = 0;
	if (of_switch && of_switch->locals_missed &&
	    of_switch->locals_asked >= ibs_last_local_port(own))
		of_switch->locals_asked = of_switch->locals_missed = 0;
}

/* It may have restarted with other firmware, which its uptime will show. */
static void suspect_restart(const struct ibs_health_run *run,
			    struct ibs_node_health *node)
{
	node->turn.wanted |= IBS_QUERY(GENERAL);
	node->paused_ns =
		IBS_MIN(node->paused_ns,
			run->now_ns + ibs_ns(fmax(run->options->health_period_s,
						  IBS_LEAST_BACK_OFF_S)));
}

static void plan_device(const struct ibs_health_run *run,
			const struct ibs_target *target,
			struct ibs_node_health *node)
{
	struct ibs_health_turn *turn = &node->turn;
	enum ibs_urgency urgency = routine_urgency(run, turn);

	if (urgency == IBS_ROUTINE)
		retry_ignored(node, &run->fabric->graph->nodes[target->node]);
	if ((node->track.doubted && has_rested(run, turn, breather_s(run))) ||
	    (node->track.confirmed &&
	     has_rested(run, turn, suspect_gap_s(run))))
		urgency = IBS_URGENT;
	if (node->silent_ns != target->silent_ns && turn->begun_ns) {
		suspect_restart(run, node);
		urgency = IBS_URGENT;
	}
	if (node->key_changes != run->key_changes && node->snubs)
		node->paused_ns = node->snubs = 0;
	node->key_changes = run->key_changes;
	if (urgency != IBS_URGENCY_COUNT &&
	    begin_turn(run, turn, target->node, urgency))
		renew_device(node);
	if (node->silent_ns != target->silent_ns && node->answered &&
	    !node->device.uptime_s)
		ibs_health_note_restart(node);
	node->silent_ns = target->silent_ns;
	if (urgency != IBS_URGENCY_COUNT)
		want_round(node);
}

/* What holds for both ends of the link at a port. */
struct link_news {
	uint32_t risen;
	bool suspect, doubtful;
};

static struct link_news news_of(const struct ibs_health_run *run, uint32_t port)
{
	uint32_t ends[] = { port, run->fabric->graph->ports[port].peer };
	struct link_news news = { 0 };

	for (int i = 0; i < 2 && ends[i] != IBS_NONE; i++) {
		const struct ibs_fabric_port *end = run->fabric->ports[ends[i]];

		news.risen |= end->end.meter.risen;
		if (!end->track.ailing)
			continue;

		const struct ibs_port_health *health =
			ibs_side_port(run->table, ends[i]);

		news.suspect = true;
		news.doubtful |= health && health->track.optics.doubted;
	}
	news.suspect |= !!(news.risen & IBS_CABLE_COUNTERS);
	return news;
}

/* Nothing that was read of the link holds any more, but for its module. */
static void note_bounce(struct ibs_port_health *health)
{
	ibs_ber_interrupt(&health->ber);
	health->bounces++;
	health->outdated = true;
	health->fec_known = false;
	health->down_reason = health->trouble = 0;
}

static uint16_t static_queries(const struct ibs_port_health *health)
{
	return IBS_QUERY(LANES) | IBS_QUERY(MODULE) | IBS_QUERY(DOWN_REASON) |
	       (health->link_up ? IBS_QUERY(FEC) : 0);
}

static uint16_t round_queries(const struct ibs_health_run *run,
			      const struct ibs_port_health *health,
			      enum ibs_urgency urgency)
{
	const struct ibs_module *module = &health->module;
	/* The module's other port may have read it for both. */
	bool just_read = urgency == IBS_ROUTINE &&
			 ibs_seconds(run->now_ns - module->read_ns) <
				 run->options->health_period_s / 2;
	bool changes = module->media != IBS_COPPER || module->measured;

	if (!health->link_up)
		return IBS_QUERY(MODULE) | IBS_QUERY(TROUBLE);
	return IBS_QUERY(BIT_ERRORS) |
	       (changes && !just_read ? IBS_QUERY(MODULE) : 0) |
	       /* These two had no answer when the link came up. */
	       (changes && !health->lane_map.count ? IBS_QUERY(LANES) : 0) |
	       (health->fec_known ? 0 : IBS_QUERY(FEC));
}

/* Returns whether a turn begins for a link that has bounced. */
static bool plan_port(const struct ibs_health_run *run, uint32_t port,
		      struct ibs_port_health *health)
{
	struct ibs_health_turn *turn = &health->turn;
	struct link_news news = news_of(run, port);
	unsigned state = ibs_fabric_link_state(run->fabric, port);
	bool up = state ? state > IBS_STATE_DOWN : health->link_up;

	if (news.risen & IBS_BIT(IBS_LINK_DOWNS) ||
	    (up != health->link_up && (turn->begun_ns || !up)))
		note_bounce(health);
	health->link_up = up;

	enum ibs_urgency urgency = routine_urgency(run, turn);
	double gap_s = health->outdated || news.doubtful ? breather_s(run) :
							   suspect_gap_s(run);

	/* The first errors of a link make a finding, which needs the facts. */
	if (news.risen & IBS_CABLE_COUNTERS && !health->errs)
		gap_s = breather_s(run);
	if ((health->outdated || news.suspect) &&
	    (turn->wanted || !turn->begun_ns || has_rested(run, turn, gap_s)))
		urgency = IBS_URGENT;
	if (urgency == IBS_URGENCY_COUNT)
		return false;
	/* One that is under way only moves up. */
	if (turn->wanted && !health->outdated) {
		if (urgency < turn->urgency)
			turn->urgency = urgency;
		return false;
	}

	bool bounced = health->outdated;

	if (begin_turn(run, turn, port, urgency) || bounced) {
		turn->refused = 0;
		turn->wanted = static_queries(health);
	}
	turn->wanted |= round_queries(run, health, urgency);
	health->outdated = false;
	health->errs = news.risen & IBS_CABLE_COUNTERS;
	return bounced;
}

static struct ibs_node_health *entry_of_node(const struct ibs_health_run *run,
					     uint32_t index)
{
	struct ibs_side_slot *slot = &run->table->nodes[index];

	if (!slot->entry)
		slot->entry = calloc(1, run->table->layout.node_bytes);

	struct ibs_node_health *node = slot->entry;

	if (!node || run->fabric->graph->nodes[index].type != IBS_SWITCH)
		return node;
	if (!node->of_switch)
		node->of_switch = calloc(1, sizeof(*node->of_switch));
	return node->of_switch ? node : NULL;
}

static bool is_chosen(const struct ibs_health_run *run, uint32_t port)
{
	const char *wanted = run->options->health_node;
	const struct ibs_fabric *fabric = run->fabric;

	if (!wanted)
		return true;
	IBS_FOR_PLANES (plane, fabric->planes, port) {
		uint32_t peer = fabric->graph->ports[plane].peer;

		if (ibs_port_is_of(fabric, plane, wanted) ||
		    (peer != IBS_NONE && ibs_port_is_of(fabric, peer, wanted)))
			return true;
	}
	return false;
}

/* One target speaks for a node, which so gets one request at a time. */
static bool is_asked(const struct ibs_health_run *run,
		     const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = run->fabric;

	if (!ibs_node_has_registers(&fabric->graph->nodes[target->node]) ||
	    target != &fabric->targets[fabric->nodes[target->node].target])
		return false;
	for (uint32_t n = 0; n < target->port_count; n++)
		if (is_chosen(run, target->first_port + n))
			return true;
	return false;
}

struct ibs_node_health *ibs_health_plan(const struct ibs_health_run *run,
					const struct ibs_target *target)
{
	const struct ibs_fabric *fabric = run->fabric;
	struct ibs_node_health *node =
		is_asked(run, target) ? entry_of_node(run, target->node) : NULL;

	if (!node)
		return NULL;
	plan_device(run, target, node);
	node->urgency =
		node->turn.wanted ? node->turn.urgency : IBS_URGENCY_COUNT;
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t port = target->first_port + n;
		struct ibs_side_slot *slot = &run->table->ports[port];

		if (!ibs_port_has_registers(fabric, port) ||
		    !is_chosen(run, port))
			continue;
		if (!slot->entry)
			slot->entry = calloc(1, run->table->layout.port_bytes);

		struct ibs_port_health *health = slot->entry;

		/* Only its uptime tells if a switch still has the same ports.
		 */
		if (health && plan_port(run, port, health) && node->of_switch)
			suspect_restart(run, node);
		if (health && health->turn.wanted)
			node->urgency =
				IBS_MIN(node->urgency, health->turn.urgency);
	}
	return node;
}
