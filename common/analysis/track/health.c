/* Follows what --health reads: which faults are certain, and which are over. */
#include "analysis/track/track.h"

#include <math.h>
#include <string.h>

#include "analysis/track/history.h"
#include "analysis/track/link.h"
#include "analysis/track/restarts.h"
#include "model/health.h"

/*
 * Errors come in bursts, so a rate counts over at least this share of the
 * window (5 and 12 of 15 minutes), and from so many errors on.
 */
static const double least_shares[] = { 1.0 / 3, 1.0 / 3, 0.8 };
static const double least_errors[] = { 100, 100, 3 };

/*
 * The raw rate of a healthy link moves with its temperature. Growth counts only
 * if it is large, and has come this near to the limit.
 */
#define RISING_GROWTH 4
#define RISING_FROM 0.01

struct tracker {
	struct ibs_fabric *fabric;
	const struct ibs_options *options;
	const struct ibs_side_table *table;
	int64_t now_ns;
};

static bool is_new(const struct tracker *self, int64_t when_ns)
{
	return when_ns > self->fabric->track.swept_ns &&
	       when_ns > self->fabric->track.first_look_from_ns;
}

/* Those that the reading could not have shown stay as they are. */
static void weigh(struct ibs_suspicion *suspicion, uint16_t seen,
		  uint16_t judged)
{
	uint16_t known = suspicion->confirmed | suspicion->seen_once;

	seen &= judged;
	suspicion->confirmed =
		(suspicion->confirmed & ~judged) | (seen & known);
	suspicion->seen_once = seen & ~suspicion->confirmed;
}

static void track_optics(struct ibs_port_health *health)
{
	const struct ibs_module *module = &health->module;
	uint16_t judged = ibs_module_judged(module);

	/* The far end switches its light off when it goes down. */
	if (!module->link_up)
		judged &= (uint16_t)~IBS_LANE_FAULTS;
	weigh(&health->track.optics,
	      ibs_module_faults(module, health->track.optics.confirmed),
	      judged);
}

static void track_rate(const struct tracker *self,
		       struct ibs_port_health *health,
		       const struct ibs_ber_window *window,
		       enum ibs_ber_kind kind)
{
	const struct ibs_options *options = self->options;
	const struct ibs_ber_span *sum = &window->sum;
	double least_s = least_shares[kind] * options->ber_window_s;
	double limit = ibs_ber_limit(options, health, kind);
	double rate = (double)sum->errors[kind] / sum->bits;
	/* As if the rest of that time were free of errors. */
	double at_least =
		rate *
		fmin(1,
		     sum->seconds / (options->in_command ?
					     fmin(least_s,
						  ibs_health_look_s(options)) :
					     least_s));

	if (at_least >= limit && sum->errors[kind] >= least_errors[kind] &&
	    (kind != IBS_BER_SYMBOL || window->symbol_readings > 1))
		health->track.high_rates |= IBS_BIT(kind);
	else if (rate < limit * IBS_BER_ENDS_BELOW &&
		 sum->seconds >= 0.9 * least_s)
		health->track.high_rates &= (uint8_t)~IBS_BIT(kind);
	health->track.near_limit |= health->ber.slots[0].errors[kind] >=
				    limit * health->ber.slots[0].bits;
}

static void track_rates(const struct tracker *self,
			struct ibs_port_health *health)
{
	const struct ibs_options *options = self->options;
	struct ibs_port_health_track *track = &health->track;
	struct ibs_ber_window window =
		ibs_ber_window(&health->ber, options->ber_window_s);

	track->near_limit = false;
	if (!(health->ber.latest_s > 0))
		return;
	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		track_rate(self, health, &window, kind);
	ibs_trend_add(&track->raw_errors, health->ber.latest_raw_errors,
		      health->ber.latest_s, options->trend_period_s);

	double per_s =
		ibs_trend_rising(&track->raw_errors, options->trend_period_s);
	double least = RISING_FROM * options->raw_ber_limit;

	track->rising = per_s >= RISING_GROWTH * track->raw_errors.rates[0] &&
			per_s >= least * window.sum.bits / window.sum.seconds &&
			ibs_ber_rate(&window, IBS_BER_RAW) >= least;
}

static void forget_signal(struct ibs_port_health_track *track)
{
	track->optics.seen_once = 0;
	track->near_limit = track->rising = false;
	track->raw_errors = (struct ibs_trend){ 0 };
}

/* The restarts that it has counted are its switch's, and stay. */
static void forget_end(const struct tracker *self, uint32_t port)
{
	struct ibs_end *end = ibs_fabric_end(self->fabric, port);
	struct ibs_port_health *health = ibs_side_port(self->table, port);
	struct ibs_history *history = end ? ibs_end_history(end) : NULL;

	if (end)
		end->track.flaps = 0;
	if (history)
		*history =
			(struct ibs_history){ .last_down = history->last_down,
					      .restarts = history->restarts };
	/* A host that has yet to answer will show the old cable's downs. */
	if (history &&
	    end->meter.primed & ~end->meter.present & IBS_BIT(IBS_LINK_DOWNS))
		history->last_down.owed = UINT8_MAX;
	if (!health)
		return;
	forget_signal(&health->track);
	health->track.high_rates = 0;
	health->track.optics.confirmed &= (uint16_t)~IBS_LANE_FAULTS;
}

/* Whether the other end of its cable has told of the same new part. */
static bool is_announced(const struct tracker *self, uint32_t port)
{
	const struct ibs_port_health *own = ibs_side_port(self->table, port);

	IBS_FOR_PLANES (plane, self->fabric->planes, port) {
		uint32_t ends[] = { plane,
				    self->fabric->graph->ports[plane].peer };

		for (int i = 0; i < 2; i++) {
			const struct ibs_port_health *other =
				ibs_side_port(self->table, ends[i]);

			if (other && other != own &&
			    other->track.ever_replaced &&
			    !strcmp(ibs_health_serial(other),
				    own->module.serial))
				return true;
		}
	}
	return false;
}

static void track_serial(const struct tracker *self, uint32_t port,
			 struct ibs_port_health *health)
{
	struct ibs_port_health_track *track = &health->track;
	const char *serial = health->module.serial;

	/* A '?' stands for a byte that no label has. */
	if (!*serial || strchr(serial, '?') || health->serial_is_new ||
	    !strcmp(serial, track->serial))
		return;
	if (*track->serial) {
		track->optics = (struct ibs_suspicion){ 0 };
		track->replaced = !is_announced(self, port);
		track->ever_replaced = true;
	}
	if (!track->replaced) {
		memcpy(track->serial, serial, sizeof(track->serial));
		return;
	}
	self->fabric->track.health.has_new_cables = true;
	IBS_FOR_PLANES (plane, self->fabric->planes, port) {
		forget_end(self, plane);
		forget_end(self, self->fabric->graph->ports[plane].peer);
	}
}

static bool is_read(const struct tracker *self,
		    const struct ibs_port_health *health)
{
	return ibs_health_is_current(self->options, health->turn.ended_ns,
				     self->now_ns) &&
	       (health->module.media || health->ber.kinds);
}

static void track_port(const struct tracker *self, uint32_t port,
		       struct ibs_port_health *health)
{
	struct ibs_health_coverage *coverage = &self->fabric->track.health;
	struct ibs_port_health_track *track = &health->track;

	ibs_health_adopt_serial(health);
	if (track->bounces != health->bounces)
		forget_signal(track);
	track->bounces = health->bounces;
	if (is_new(self, health->module.read_ns)) {
		track_serial(self, port, health);
		track_optics(health);
	}
	if (is_new(self, health->ber.last.read_ns))
		track_rates(self, health);
	self->fabric->ports[port]->track.ailing =
		track->optics.seen_once || track->optics.confirmed ||
		track->high_rates || track->near_limit || track->rising;
	coverage->ports += health->link_up;
	coverage->ports_read += health->link_up && is_read(self, health);
}

static void track_device(const struct tracker *self, uint32_t index,
			 struct ibs_node_health *node)
{
	struct ibs_fabric *fabric = self->fabric;
	struct ibs_health_coverage *coverage = &fabric->track.health;

	if (is_new(self, node->turn.ended_ns)) {
		uint16_t judged;
		uint16_t faults =
			ibs_device_faults(node, node->track.confirmed, &judged);

		weigh(&node->track, faults, judged);
	}
	if (is_new(self, node->after_restart_ns))
		ibs_suspect_by_uptime(
			fabric, &fabric->targets[fabric->nodes[index].target]);
	coverage->devices++;
	coverage->devices_answering += node->answered != 0;
	coverage->devices_silent += !node->answered && node->snubs;
	coverage->has_ailing_devices |= node->track.confirmed != 0;
}

void ibs_track_health(struct ibs_fabric *fabric,
		      const struct ibs_options *options, int64_t now_ns)
{
	const struct ibs_side_table *table =
		ibs_fabric_side_table(fabric, IBS_HEALTH_PROBE);
	struct tracker self = { fabric, options, table, now_ns };

	if (!table)
		return;
	fabric->track.health = (struct ibs_health_coverage){ 0 };
	for (uint32_t i = 0; i < table->port_count; i++)
		if (table->ports[i].entry && ibs_port_has_registers(fabric, i))
			track_port(&self, i, table->ports[i].entry);
	for (uint32_t i = 0; i < table->node_count; i++)
		if (table->nodes[i].entry &&
		    fabric->nodes[i].target != IBS_NONE)
			track_device(&self, i, table->nodes[i].entry);
}
