#include <fcntl.h>
#include <ifaddrs.h>
#include <unistd.h>

#include "base/text.h"
#include "model/host.h"
#include "rdma.h"
#include "source/latency/news_line.h"

/* NULL, with errno, if that fails. */
static struct rdma_cm_id *bind_id(const struct ibs_rdma *self,
				  const struct ibs_ip *address, uint16_t port)
{
	union ibs_socket_address socket = ibs_ip_socket(address, port);
	struct rdma_cm_id *id;

	if (rdma_create_id(self->channel, &id, NULL, RDMA_PS_UDP))
		return NULL;
	if (!rdma_bind_addr(id, &socket.any))
		return id;

	int code = errno;

	rdma_destroy_id(id);
	errno = code;
	return NULL;
}

/* Addresses */

static void watch_card(struct ibs_rdma *self, struct rdma_cm_id *id)
{
	bool known = !id->verbs || self->card_count == IBS_MAX_CARDS;

	for (uint32_t i = 0; i < self->card_count; i++)
		known |= self->cards[i]->verbs == id->verbs;
	if (known) {
		rdma_destroy_id(id);
		return;
	}
	fcntl(id->verbs->async_fd, F_SETFL, O_NONBLOCK);
	self->cards[self->card_count++] = id;
}

/* Binding tells which port has an address. iWARP has no datagrams. */
static void find_port(struct ibs_rdma *self, struct ibs_local *local)
{
	struct rdma_cm_id *id =
		self->channel ? bind_id(self, &local->address, 0) : NULL;
	struct ibv_port_attr port;

	if (!id)
		return;
	if (id->verbs &&
	    id->verbs->device->transport_type == IBV_TRANSPORT_IB &&
	    ibs_news_is_word(id->verbs->device->name) &&
	    !ibv_query_port(id->verbs, id->port_num, &port)) {
		memcpy(local->device, id->verbs->device->name,
		       sizeof(local->device));
		local->port = id->port_num;
		local->routable = port.link_layer == IBV_LINK_LAYER_ETHERNET;
		local->selected = ibs_port_selected(self->options,
						    local->device, local->port);
	}
	watch_card(self, id);
}

static bool is_link_local(const struct ibs_ip *address)
{
	return address->length == 16 && address->bytes[0] == 0xfe &&
	       (address->bytes[1] & 0xc0) == 0x80;
}

/* A port that is down cannot be bound, so an address keeps the one it had. */
static void list_locals(struct ibs_rdma *self)
{
	struct ibs_locals before = self->locals, *now = &self->locals;
	struct ifaddrs *all;

	if (getifaddrs(&all))
		return;
	now->count = 0;
	for (const struct ifaddrs *at = all; at && now->count < IBS_MAX_LOCALS;
	     at = at->ifa_next) {
		struct ibs_local local = { ibs_ip_of(at->ifa_addr),
					   ibs_ip_of(at->ifa_netmask),
					   ibs_text_hash(at->ifa_name) };
		const struct ibs_local *old =
			ibs_locals_find(&before, &local.address);

		if (!local.address.length || is_link_local(&local.address) ||
		    ibs_locals_find(now, &local.address))
			continue;
		if (old && old->device[0] && ibs_local_is_same(old, &local))
			local = *old;
		else if (!ibs_ip_is_loopback(&local.address))
			find_port(self, &local);
		now->items[now->count++] = local;
	}
	freeifaddrs(all);
}

/* Stations */

static bool close_stale(struct ibs_rdma *self)
{
	uint32_t before = self->station_count;

	for (uint32_t i = before; i--;) {
		struct ibs_station *station = self->stations[i];
		const struct ibs_local *local =
			ibs_locals_find(&self->locals, &station->local.address);

		if (local && ibs_local_is_same(local, &station->local) &&
		    !ibs_queue_of(station)->broken)
			continue;
		ibs_prober_drop(self->prober, station);
		ibs_responder_forget(self->responder, station, 0);
		ibs_queue_close(ibs_queue_of(station));
		self->stations[i] = self->stations[--self->station_count];
	}
	return self->station_count != before;
}

static void open_station(struct ibs_rdma *self, const struct ibs_local *local,
			 struct ibs_error *err)
{
	struct ibv_port_attr port;

	for (uint32_t i = 0; i < self->station_count; i++)
		if (ibs_local_is_same(&self->stations[i]->local, local))
			return;

	struct rdma_cm_id *id = bind_id(self, &local->address, 0);

	if (!id)
		return;
	/* A bond has moved the address, to a card that we may not watch. */
	if (id->verbs && (id->port_num != local->port ||
			  strcmp(id->verbs->device->name, local->device) != 0))
		self->must_leave = true;
	if (!id->verbs || ibv_query_port(id->verbs, id->port_num, &port) ||
	    port.state != IBV_PORT_ACTIVE) {
		rdma_destroy_id(id);
		return;
	}

	struct ibs_queue *queue = ibs_queue_open(id, local, err);

	if (queue)
		self->stations[self->station_count++] = &queue->station;
}

/* Another helper on this host may be answering, until it ends. */
static void start_listening(struct ibs_rdma *self)
{
	struct ibs_error line = { "" };

	for (uint32_t i = 0; i < self->station_count; i++) {
		struct ibs_queue *queue = ibs_queue_of(self->stations[i]);
		const struct ibs_local *local = &queue->station.local;

		if (queue->listener)
			continue;

		struct rdma_cm_id *id =
			bind_id(self, &local->address, IBS_SERVICE_PORT);

		if (id && !rdma_listen(id, 0)) {
			id->context = queue;
			queue->listener = id;
			ibs_log(self->hooks,
				self->options->latency_peers ? IBS_LOG_DEBUG :
							       IBS_LOG_INFO,
				"answering latency probes on %s port %u",
				local->device, local->port);
			continue;
		}
		ibs_error_set(&line,
			      "probes to %s port %u are left to others: %s",
			      local->device, local->port,
			      errno == EADDRINUSE || errno == EADDRNOTAVAIL ?
				      "another responder runs on this host" :
				      strerror(errno));
		if (id)
			rdma_destroy_id(id);
	}
	if (line.text[0])
		ibs_log_once(self->hooks, &self->occupied, IBS_LOG_INFO,
			     line.text);
	else
		ibs_latch_reset(&self->occupied);
}

static void open_channel(struct ibs_rdma *self, struct ibs_error *err)
{
	self->channel = rdma_create_event_channel();
	if (self->channel)
		fcntl(self->channel->fd, F_SETFL, O_NONBLOCK);
	else
		ibs_error_set(err,
			      "no latency is measured while RDMA cannot be "
			      "opened: %s; it needs a card with its provider "
			      "library, the module rdma_ucm, and access to "
			      "uverbs* and rdma_cm in /dev/infiniband",
			      strerror(errno));
}

bool ibs_rdma_scan(struct ibs_rdma *self)
{
	struct ibs_error err = { "" };

	self->stirred = false;
	/* A card that was renamed keeps its old name in this process. */
	for (uint32_t i = 0; i < self->card_count; i++)
		if (access(self->cards[i]->verbs->device->ibdev_path, F_OK))
			self->must_leave = true;
	if (!self->channel)
		open_channel(self, &err);
	list_locals(self);

	bool closed = close_stale(self);
	uint32_t kept = self->station_count;

	for (uint32_t i = 0; i < self->locals.count; i++)
		if (self->locals.items[i].selected &&
		    self->station_count < IBS_MAX_STATIONS)
			open_station(self, &self->locals.items[i], &err);
	if (self->responds)
		start_listening(self);
	if (!self->station_count && !err.text[0])
		ibs_error_set(&err,
			      "no latency is measured while no active RDMA "
			      "port%s has an IP address: bring up IPoIB or the "
			      "RoCE interface, and allow access to "
			      "/dev/infiniband/uverbs*",
			      self->options->include.count ||
					      self->options->exclude.count ?
				      " that is included" :
				      "");
	if (err.text[0])
		ibs_log_once(self->hooks, &self->trouble, IBS_LOG_WARNING,
			     err.text);
	else
		ibs_latch_reset(&self->trouble);
	return closed || self->station_count != kept;
}

static void break_port(struct ibs_rdma *self, const struct ibv_context *card,
		       int port)
{
	for (uint32_t i = 0; i < self->station_count; i++) {
		struct ibs_queue *queue = ibs_queue_of(self->stations[i]);

		if (queue->id->verbs == card &&
		    (!port || queue->id->port_num == port))
			queue->broken = true;
	}
}

void ibs_rdma_hear_card(struct ibs_rdma *self, struct ibv_context *card)
{
	struct ibv_async_event event;

	if (ibv_get_async_event(card, &event)) {
		self->must_leave |= errno != EAGAIN;
		return;
	}
	switch (event.event_type) {
	case IBV_EVENT_DEVICE_FATAL:
		self->must_leave = true;
		break;
	case IBV_EVENT_PORT_ERR:
	case IBV_EVENT_PKEY_CHANGE:
		break_port(self, card, event.element.port_num);
		break;
	case IBV_EVENT_CQ_ERR:
	case IBV_EVENT_QP_FATAL:
		break_port(self, card, 0);
		break;
	default:
		break;
	}
	self->stirred = true;
	ibv_ack_async_event(&event);
}
