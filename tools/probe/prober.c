#include "prober.h"

#include <stdlib.h>

/* Nothing announces a responder's restart, so look again after this many. */
#define LOSSES_TO_LOOK_AGAIN 3
/* The kernel would go on for a minute. This covers one repetition of its. */
#define LOOK_UP_TIMEOUT_NS (6 * IBS_NS_PER_S)
#define LONGEST_PAUSE_NS (60 * IBS_NS_PER_S)

static int64_t now_of(const struct ibs_prober *self)
{
	return self->network->now_ns(self->network->self);
}

/* From half to one and a half times @ns, so that hosts keep no common beat. */
static int64_t jitter(struct ibs_prober *self, int64_t ns)
{
	return (int64_t)((0.5 + erand48(self->dice)) * (double)ns);
}

static void tell(const struct ibs_prober *self, enum ibs_probe_news_type type,
		 const struct ibs_probed *target, int64_t at_ns)
{
	struct ibs_probe_news news = { type, at_ns };

	if (target) {
		news.name = target->name;
		news.contact = target->contact;
		news.route = target->route;
	}
	self->network->tell(self->network->self, &news);
}

/* Looking up */

static void set_way(struct ibs_prober *self, struct ibs_probed *target,
		    struct ibs_way *way, enum ibs_contact contact)
{
	if (target->way)
		self->network->release_way(self->network->self, target->way);
	target->way = way;
	target->warm = false;
	target->lost_in_row = 0;
	self->changed |= contact != target->contact;
	target->contact = contact;
}

/* On InfiniBand each one asks the subnet manager, so they grow rarer. */
static void end_look_up(struct ibs_prober *self, struct ibs_probed *target)
{
	int64_t now_ns = now_of(self);
	int64_t pause_ns = (now_ns - target->heard_ns) / 4;

	if (target->look_up)
		self->network->end_look_up(self->network->self,
					   target->look_up);
	target->look_up = NULL;
	target->ask_again_ns =
		now_ns + jitter(self, IBS_MIN(IBS_MAX(pause_ns, IBS_NS_PER_S),
					      LONGEST_PAUSE_NS));
}

static void cancel_flights(struct ibs_prober *self,
			   const struct ibs_probed *target, bool answered_too)
{
	for (uint64_t i = 0; i < IBS_MIN(self->sent, IBS_MAX_FLIGHTS); i++)
		if (self->flights[i].target == target &&
		    (answered_too || !self->flights[i].has_echo))
			self->flights[i].target = NULL;
}

void ibs_prober_found(struct ibs_prober *self, struct ibs_probed *target,
		      struct ibs_way *way, uint64_t token, uint64_t route)
{
	end_look_up(self, target);
	if (token != target->token) {
		cancel_flights(self, target, false);
		tell(self, IBS_PROBE_RESTART, target, now_of(self));
	}
	self->changed |= route != target->route;
	target->token = token;
	target->route = route;
	target->look_ups++;
	set_way(self, target, way, IBS_CONTACT_MADE);
}

/* Probes stop, as another program may be given the queue pair's number. */
void ibs_prober_missed(struct ibs_prober *self, struct ibs_probed *target,
		       enum ibs_contact contact)
{
	end_look_up(self, target);
	if (!target->way || target->heard_ns < target->asked_ns)
		set_way(self, target, NULL, contact);
}

static void seek(struct ibs_prober *self, struct ibs_probed *target,
		 int64_t now_ns)
{
	if (target->look_up) {
		if (now_ns - target->asked_ns >= LOOK_UP_TIMEOUT_NS)
			ibs_prober_missed(self, target, IBS_CONTACT_SILENT);
		return;
	}
	if (!target->address.length || now_ns < target->ask_again_ns ||
	    (target->way && target->lost_in_row < LOSSES_TO_LOOK_AGAIN))
		return;
	target->asked_ns = now_ns;
	target->look_up = self->network->look_up(
		self->network->self, target->station, &target->address, target);
	if (!target->look_up)
		ibs_prober_missed(self, target, IBS_CONTACT_SILENT);
}

/* Probing */

static void send_probe(struct ibs_prober *self, struct ibs_probed *target)
{
	struct ibs_flight *flight =
		&self->flights[self->sent % IBS_MAX_FLIGHTS];
	struct ibs_message probe = { IBS_MESSAGE_PROBE, target->look_ups,
				     target->token,
				     self->first + self->sent++ };

	/* The first makes the responder find its way back. */
	*flight = (struct ibs_flight){ target, .cold = !target->warm };
	target->warm = true;
	/* One that the port does not even take is lost like any other. */
	ibs_send_stamped(self->network, target->station, target->way, &probe,
			 probe.sequence, &flight->left);
	flight->has_left = !target->station->clock_khz;
}

static struct ibs_flight *flight_of(struct ibs_prober *self, uint64_t sequence)
{
	uint64_t number = sequence - self->first;
	struct ibs_flight *flight = &self->flights[number % IBS_MAX_FLIGHTS];

	return number < self->sent && self->sent - number <= IBS_MAX_FLIGHTS &&
			       flight->target ?
		       flight :
		       NULL;
}

void ibs_prober_sent(struct ibs_prober *self, uint64_t tag,
		     const struct ibs_stamp *stamp)
{
	struct ibs_flight *flight = flight_of(self, tag);

	if (flight) {
		flight->left.ticks = stamp->ticks;
		flight->has_left = true;
	}
}

/* Each difference is on one clock, so the hosts' need not agree. */
static void tell_answer(const struct ibs_prober *self,
			struct ibs_flight *flight,
			enum ibs_probe_news_type type)
{
	const struct ibs_station *station = flight->target->station;
	struct ibs_probe_news news = { type, flight->left.host_ns,
				       flight->target->name };
	int64_t rtt_ns =
		ibs_station_span_ns(station, &flight->left, &flight->echoed) -
		flight->delay_ns;

	news.waited_ns =
		IBS_MAX(flight->echoed.host_ns - flight->left.host_ns, 0);
	if (flight->has_left && flight->has_receipt && !flight->cold &&
	    flight->delay_ns != IBS_NOT_TIMED && rtt_ns > 0) {
		news.by_card = flight->by_card && station->clock_khz;
		news.rtt_ns = rtt_ns;
		/* After a long stall, the receipt cannot say how long. */
		news.doubt_ns = flight->doubt_ns == IBS_NOT_TIMED ?
					rtt_ns :
					flight->doubt_ns;
		if (!station->clock_khz)
			news.doubt_ns +=
				flight->left.doubt_ns + flight->echoed.doubt_ns;
	}
	self->network->tell(self->network->self, &news);
	flight->target = NULL;
}

void ibs_prober_receive(struct ibs_prober *self,
			const struct ibs_station *station,
			const struct ibs_arrival *arrival)
{
	const struct ibs_message *reply = &arrival->message;
	struct ibs_flight *flight = flight_of(self, reply->sequence);

	if (!flight || flight->target->station != station ||
	    reply->token != flight->target->token)
		return;
	if (reply->type == IBS_MESSAGE_ECHO && !flight->has_echo) {
		flight->has_echo = true;
		flight->echoed = arrival->stamp;
	} else if (reply->type == IBS_MESSAGE_RECEIPT && !flight->has_receipt) {
		flight->has_receipt = true;
		flight->by_card = reply->by_card;
		flight->delay_ns = reply->delay_ns;
		flight->doubt_ns = reply->doubt_ns;
	} else {
		return;
	}
	flight->target->heard_ns = arrival->stamp.host_ns;
	flight->target->lost_in_row = 0;
	if (reply->sequence - self->first < self->told && flight->has_echo &&
	    flight->has_receipt)
		tell_answer(self, flight, IBS_PROBE_LATE);
}

/*
 * Answers wait as long as losses, or any stretch of news would lack its last
 * losses. Only the echo counts: a probe is one packet each way.
 */
static void tell_outcomes(struct ibs_prober *self, int64_t now_ns)
{
	for (; self->told < self->sent; self->told++) {
		struct ibs_flight *flight =
			&self->flights[self->told % IBS_MAX_FLIGHTS];
		struct ibs_probed *target = flight->target;

		if (now_ns - flight->left.host_ns < IBS_PROBE_TIMEOUT_NS)
			break;
		if (target && flight->has_echo) {
			tell_answer(self, flight, IBS_PROBE_ANSWER);
		} else if (target) {
			tell(self, IBS_PROBE_LOST, target,
			     flight->left.host_ns);
			target->lost_in_row +=
				target->heard_ns < flight->left.host_ns;
		}
	}
}

int64_t ibs_prober_run(struct ibs_prober *self)
{
	int64_t now_ns = now_of(self);

	tell_outcomes(self, now_ns);
	if (!self->count)
		return INT64_MAX;
	if (now_ns < self->due_ns)
		return self->due_ns;

	struct ibs_probed *target = self->targets[self->turn++ % self->count];
	double rate = IBS_MIN(self->rate, IBS_MAX_PAIR_RATE * self->count);
	int64_t gap_ns = jitter(self, ibs_ns(1 / rate));

	if (target->way && self->sent - self->told < IBS_MAX_FLIGHTS)
		send_probe(self, target);
	seek(self, target, now_ns);
	/* Missed turns are not made up for: a burst measures its own queue. */
	self->due_ns = IBS_MAX(self->due_ns + gap_ns, now_ns + gap_ns / 2);
	return self->due_ns;
}

/* The roster */

static void remove_unplanned(struct ibs_prober *self)
{
	for (uint32_t i = self->count; i--;) {
		struct ibs_probed *target = self->targets[i];

		if (target->planned)
			continue;
		end_look_up(self, target);
		set_way(self, target, NULL, IBS_CONTACT_SEEKING);
		cancel_flights(self, target, true);
		free(target);
		self->targets[i] = self->targets[--self->count];
	}
	self->changed = true;
}

void ibs_prober_drop(struct ibs_prober *self, const struct ibs_station *closing)
{
	for (uint32_t i = 0; i < self->count; i++)
		self->targets[i]->planned =
			self->targets[i]->station != closing;
	remove_unplanned(self);
}

static struct ibs_station *station_at(const struct ibs_ip *address,
				      struct ibs_station *const *stations,
				      uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (!ibs_ip_compare(&stations[i]->local.address, address))
			return stations[i];
	return NULL;
}

static struct ibs_probed *target_for(const struct ibs_prober *self,
				     const struct ibs_planned_pair *pair,
				     const struct ibs_station *station)
{
	for (uint32_t i = 0; i < self->count; i++) {
		struct ibs_probed *target = self->targets[i];

		if (target->station == station &&
		    !strcmp(target->name.peer, pair->peer) &&
		    !ibs_ip_compare(&target->address, &pair->to) &&
		    (pair->to.length || target->contact == pair->contact))
			return target;
	}
	return NULL;
}

static struct ibs_pair_name port_name(const struct ibs_station *station)
{
	struct ibs_pair_name name = { .port = station->local.port };

	memcpy(name.device, station->local.device, sizeof(name.device));
	return name;
}

static void add_target(struct ibs_prober *self,
		       const struct ibs_planned_pair *pair,
		       struct ibs_station *station)
{
	struct ibs_probed *target = malloc(sizeof(*target));

	if (!target)
		return;
	*target =
		(struct ibs_probed){ port_name(station), station, pair->to,
				     pair->contact, .heard_ns = now_of(self) };
	memcpy(target->name.peer, pair->peer, sizeof(pair->peer));
	self->targets[self->count++] = target;
}

void ibs_prober_follow(struct ibs_prober *self,
		       const struct ibs_peer_plan *plan,
		       struct ibs_station *const *stations, uint32_t count)
{
	for (uint32_t i = 0; i < self->count; i++)
		self->targets[i]->planned = false;
	for (uint32_t i = 0; i < plan->count; i++) {
		const struct ibs_planned_pair *pair = &plan->pairs[i];
		struct ibs_probed *target = target_for(
			self, pair, station_at(&pair->from, stations, count));

		if (target)
			target->planned = true;
	}
	remove_unplanned(self);
	for (uint32_t i = 0; i < plan->count; i++) {
		const struct ibs_planned_pair *pair = &plan->pairs[i];
		struct ibs_station *station =
			station_at(&pair->from, stations, count);

		if (station && !target_for(self, pair, station))
			add_target(self, pair, station);
	}
}

void ibs_prober_tell_roster(const struct ibs_prober *self,
			    const struct ibs_peer_plan *plan,
			    struct ibs_station *const *stations, uint32_t count)
{
	int64_t now_ns = now_of(self);

	tell(self, IBS_PROBE_ROSTER, NULL, now_ns);
	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_local *known = ibs_locals_find(
			&plan->locals, &stations[i]->local.address);

		if (known && known->selected)
			tell(self, IBS_PROBE_PORT,
			     &(struct ibs_probed){ port_name(stations[i]) },
			     now_ns);
	}
	for (uint32_t i = 0; i < self->count; i++)
		tell(self, IBS_PROBE_PAIR, self->targets[i], now_ns);
	tell(self, IBS_PROBE_END, NULL, now_ns);
}
