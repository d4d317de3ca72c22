#include "responder.h"

#define QUIET_NS (60 * IBS_NS_PER_S)

/* A token bucket: *@allowance_ns is the time up to which it has been spent. */
static bool may_spend(int64_t *allowance_ns, int64_t now_ns, int cap)
{
	int64_t spent_ns = IBS_MAX(*allowance_ns, now_ns - IBS_NS_PER_S) +
			   IBS_NS_PER_S / cap;

	if (spent_ns > now_ns)
		return false;
	*allowance_ns = spent_ns;
	return true;
}

static struct ibs_source_entry *find(struct ibs_responder *self,
				     const struct ibs_station *station,
				     uint64_t source)
{
	for (uint32_t i = 0; i < self->source_count; i++)
		if (self->sources[i].source == source &&
		    self->sources[i].station == station)
			return &self->sources[i];
	return NULL;
}

static struct ibs_source_entry *admit(struct ibs_responder *self,
				      struct ibs_station *station,
				      const struct ibs_arrival *arrival)
{
	struct ibs_source_entry *entry = find(self, station, arrival->source);
	int64_t now_ns = arrival->stamp.host_ns;

	if (!entry && self->source_count == IBS_MAX_SOURCES)
		return NULL;
	if (!entry) {
		entry = &self->sources[self->source_count++];
		*entry = (struct ibs_source_entry){ station, arrival->source };
	}
	entry->heard_ns = now_ns;
	/* In this order, one sender cannot use up the share of the others. */
	if (!may_spend(&entry->allowance_ns, now_ns, IBS_SOURCE_CAP) ||
	    !may_spend(&self->allowance_ns, now_ns, IBS_TOTAL_CAP))
		return NULL;
	return entry;
}

/* A prober that has looked us up again may have missed our replies. */
static void find_way_back(const struct ibs_network *network,
			  struct ibs_source_entry *entry,
			  const struct ibs_arrival *arrival)
{
	if ((entry->way && entry->look_up == arrival->message.look_up) ||
	    (entry->made_ns && entry->heard_ns - entry->made_ns < IBS_NS_PER_S))
		return;
	if (entry->way)
		network->release_way(network->self, entry->way);
	entry->way = network->way_back(network->self, entry->station, arrival);
	entry->look_up = arrival->message.look_up;
	entry->made_ns = entry->heard_ns;
}

static uint32_t fit(int64_t ns)
{
	return ns < 0 || ns > IBS_NOT_TIMED ? IBS_NOT_TIMED : (uint32_t)ns;
}

static struct ibs_message reply_to(const struct ibs_message *probe,
				   enum ibs_message_type type)
{
	return (struct ibs_message){ type, .token = probe->token,
				     .sequence = probe->sequence };
}

static void send_receipt(const struct ibs_network *network,
			 const struct ibs_source_entry *entry,
			 const struct ibs_echo *echo,
			 const struct ibs_stamp *left)
{
	struct ibs_message receipt =
		reply_to(&echo->probe, IBS_MESSAGE_RECEIPT);

	receipt.by_card = entry->station->clock_khz;
	receipt.delay_ns =
		fit(ibs_station_span_ns(entry->station, &echo->arrived, left));
	if (!receipt.by_card)
		receipt.doubt_ns = fit(echo->arrived.doubt_ns + left->doubt_ns);
	network->send(network->self, entry->station, entry->way, &receipt, 0);
}

void ibs_responder_receive(struct ibs_responder *self,
			   struct ibs_station *station,
			   const struct ibs_arrival *arrival)
{
	const struct ibs_message *probe = &arrival->message;

	if (probe->type != IBS_MESSAGE_PROBE || probe->token != station->token)
		return;

	struct ibs_source_entry *entry = admit(self, station, arrival);

	if (entry)
		find_way_back(self->network, entry, arrival);
	if (!entry || !entry->way)
		return;

	struct ibs_message message = reply_to(probe, IBS_MESSAGE_ECHO);
	struct ibs_echo echo = { ++self->echo_count, arrival->source, station,
				 *probe, arrival->stamp };
	struct ibs_stamp left = { 0 };

	if (ibs_send_stamped(self->network, station, entry->way, &message,
			     echo.tag, &left))
		return;
	if (station->clock_khz)
		self->echoes[echo.tag % IBS_MAX_ECHOES] = echo;
	else
		send_receipt(self->network, entry, &echo, &left);
}

void ibs_responder_sent(struct ibs_responder *self, uint64_t tag,
			const struct ibs_stamp *stamp)
{
	struct ibs_echo *echo = &self->echoes[tag % IBS_MAX_ECHOES];

	if (!echo->station || echo->tag != tag)
		return;

	const struct ibs_source_entry *entry =
		find(self, echo->station, echo->source);

	if (entry && entry->way)
		send_receipt(self->network, entry, echo, stamp);
	echo->station = NULL;
}

void ibs_responder_forget(struct ibs_responder *self,
			  const struct ibs_station *closing, int64_t now_ns)
{
	for (uint32_t i = self->source_count; i--;) {
		struct ibs_source_entry *entry = &self->sources[i];

		if (entry->station != closing &&
		    now_ns - entry->heard_ns < QUIET_NS)
			continue;
		if (entry->way)
			self->network->release_way(self->network->self,
						   entry->way);
		*entry = self->sources[--self->source_count];
	}
	for (unsigned i = 0; closing && i < IBS_MAX_ECHOES; i++)
		if (self->echoes[i].station == closing)
			self->echoes[i].station = NULL;
}
