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

/* What FEC leaves may stay away for a window or two, and then come again. */
#define QUIET_WINDOWS 4
#define PARTS_OF_A_WINDOW 10000.0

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
static void weigh(struct ibs_suspicion *suspicion, uint16_t faults,
		  uint16_t judged)
{
	uint16_t otherwise = (faults ^ suspicion->confirmed) & judged;

	suspicion->confirmed ^= otherwise & suspicion->doubted;
	suspicion->doubted = otherwise & ~suspicion->doubted;
}

/* Returns whether it has been @low for long enough to end a finding. */
static bool stays_low(const struct tracker *self,
		      struct ibs_port_health *health, enum ibs_ber_kind kind,
		      bool low)
{
	if (kind == IBS_BER_RAW)
		return low;

	uint16_t *quiet = &health->track.quiet[kind - 1];
	double more = ceil(PARTS_OF_A_WINDOW * health->ber.latest_s /
			   self->options->ber_window_s);

	*quiet = low ? (uint16_t)fmin(*quiet + more, UINT16_MAX) : 0;
	return *quiet >= QUIET_WINDOWS * PARTS_OF_A_WINDOW;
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
	bool ended = stays_low(self, health, kind,
			       rate < limit * IBS_BER_ENDS_BELOW);

	if (at_least >= limit && sum->errors[kind] >= least_errors[kind] &&
	    (kind != IBS_BER_SYMBOL || window->symbol_readings > 1))
		health->track.high_rates |= IBS_BIT(kind);
	else if (ended && sum->seconds >= 0.9 * least_s)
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

/* Whoever had the link down may have cured it, and need not wait for that. */
static void forget_signal(struct ibs_port_health_track *track)
{
	track->quiet[0] = track->quiet[1] = UINT16_MAX;
	track->optics.doubted = 0;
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
}

static bool has_told_of(const struct tracker *self, uint32_t other_port,
			const struct ibs_port_health *own)
{
	const struct ibs_port_health *other =
		ibs_side_port(self->table, other_port);

	return other && other != own && other->track.ever_replaced &&
	       !other->serial_is_new &&
	       !strcmp(other->module.serial, own->module.serial);
}

/* Whether another end of the link at @port has shown the same new part. */
static bool link_knows(const struct tracker *self, uint32_t port)
{
	const struct ibs_port_health *own = ibs_side_port(self->table, port);

	IBS_FOR_PLANES (plane, self->fabric->planes, port)
		if (has_told_of(self, plane, own) ||
		    has_told_of(self, self->fabric->graph->ports[plane].peer,
				own))
			return true;
	return false;
}

/* The same for the other links of the node at @port, which may share it. */
static bool node_knows(const struct tracker *self, uint32_t port,
		       const struct ibs_port_health *own)
{
	if (port == IBS_NONE)
		return false;

	const struct ibs_node *node =
		ibs_graph_node_of(self->fabric->graph, port);

	for (uint32_t n = 0; n < node->port_count; n++)
		if (has_told_of(self, node->first_port + n, own) ||
		    has_told_of(self,
				self->fabric->graph->ports[node->first_port + n]
					.peer,
				own))
			return true;
	return false;
}

static void track_serial(const struct tracker *self, uint32_t port,
			 struct ibs_port_health *health)
{
	struct ibs_fabric *fabric = self->fabric;
	struct ibs_port_health_track *track = &health->track;
	const char *serial = health->module.serial;

	/* A '?' stands for a byte that no label has. */
	if (!*serial || strchr(serial, '?') || health->serial_is_new ||
	    !strcmp(serial, track->serial))
		return;
	if (*track->serial && !link_knows(self, port)) {
		track->replaced =
			!node_knows(self, port, health) &&
			!node_knows(self, fabric->graph->ports[port].peer,
				    health);
		IBS_FOR_PLANES (plane, fabric->planes, port) {
			forget_end(self, plane);
			forget_end(self, fabric->graph->ports[plane].peer);
		}
	}
	if (*track->serial) {
		track->optics = (struct ibs_suspicion){ 0 };
		track->bad_when_wide = false;
		track->ever_replaced = true;
	}
	if (!track->replaced)
		memcpy(track->serial, serial, sizeof(track->serial));
	fabric->track.health.has_new_cables |= track->replaced;
}

/* Its bit errors, its module, and which of an optical one's lanes are its own.
 */
static bool is_read(const struct tracker *self,
		    const struct ibs_port_health *health)
{
	const struct ibs_module *module = &health->module;

	return health->turn.ended_ns &&
	       ibs_health_is_current(self->options, health->ber.last.read_ns,
				     self->now_ns) &&
	       (module->media || *module->serial) &&
	       (health->lane_map.count || !ibs_media_is_optical(module->media));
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

		uint16_t judged, faults = ibs_optics_faults(health, &judged);

		weigh(&track->optics, faults, judged);
		if (!health->module.link_narrowed)
			track->bad_when_wide =
				track->optics.confirmed & IBS_LANE_FAULTS;
	}
	if (is_new(self, health->ber.last.read_ns))
		track_rates(self, health);
	self->fabric->ports[port]->track.ailing =
		track->optics.doubted || track->optics.confirmed ||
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
		uint16_t judged, faults = ibs_device_faults(node, &judged);

		weigh(&node->track, faults, judged);
	}
	if (is_new(self, node->after_restart_ns))
		ibs_suspect_by_uptime(
			fabric, &fabric->targets[fabric->nodes[index].target]);
	coverage->devices++;
	coverage->devices_answering += node->answered != 0;
	coverage->devices_measured += node->device.temperature != 0;
	coverage->devices_silent += !node->answered && node->snubs;
	coverage->has_ailing_devices |= node->track.confirmed != 0;
}

void ibs_track_health(struct ibs_fabric *fabric,
		      const struct ibs_options *options, int64_t now_ns)
{
	const struct ibs_side_table *table = ibs_health_table(fabric);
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
