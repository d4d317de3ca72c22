#include "queue.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/hash.h"

#define LARGEST_MTU 4096
/* Marks the work requests that are sends. */
#define SEND_BIT (UINT64_C(1) << 32)
/* A flood must leave time for the other ports and for the agent. */
#define MOST_AT_ONCE (2 * (IBS_RECEIVES + IBS_SENDS))

/* Data starts after room for a global route header, with or without one. */
struct ibs_receive_buffer {
	struct ibv_grh header;
	uint8_t message[IBS_MESSAGE_BYTES];
};

struct ibs_buffers {
	struct ibs_receive_buffer receives[IBS_RECEIVES];
	uint8_t sends[IBS_SENDS][IBS_MESSAGE_BYTES];
	uint8_t padding[IBS_PROBE_BYTES - IBS_MESSAGE_BYTES];
	/*
	 * A datagram that is longer than its buffer breaks the queue pair.
	 * Nobody reads beyond a message, so all receives end in this.
	 */
	uint8_t sink[LARGEST_MTU];
};

struct details {
	struct ibv_wc *completion;
	struct ibv_grh *header;
};

/* Ways */

struct ibs_way *ibs_way_create(struct ibv_ah *handle, uint32_t queue_pair)
{
	struct ibs_way *way = handle ? malloc(sizeof(*way)) : NULL;

	if (way)
		*way = (struct ibs_way){ handle, queue_pair, 1 };
	else if (handle)
		ibv_destroy_ah(handle);
	return way;
}

void ibs_way_release(void *self, struct ibs_way *way)
{
	(void)self;
	if (!way || --way->users)
		return;
	ibv_destroy_ah(way->handle);
	free(way);
}

/* It has the sender's service level and traffic class. */
struct ibs_way *ibs_queue_way_back(void *self, struct ibs_station *station,
				   const struct ibs_arrival *arrival)
{
	const struct details *details = arrival->details;

	(void)self;
	return ibs_way_create(
		ibv_create_ah_from_wc(ibs_queue_of(station)->domain,
				      details->completion, details->header,
				      (uint8_t)station->local.port),
		details->completion->src_qp);
}

/* Work requests */

static struct ibv_sge piece(const struct ibs_queue *queue, const void *bytes,
			    size_t size)
{
	return (struct ibv_sge){ (uintptr_t)bytes, (uint32_t)size,
				 queue->region->lkey };
}

static int post_receive(struct ibs_queue *queue, uint64_t index)
{
	struct ibs_buffers *buffers = queue->buffers;
	struct ibv_sge pieces[] = {
		piece(queue, &buffers->receives[index],
		      sizeof(*buffers->receives)),
		piece(queue, buffers->sink, sizeof(buffers->sink)),
	};
	struct ibv_recv_wr request = { index, NULL, pieces, 2 }, *bad;

	return ibv_post_recv(queue->id->qp, &request, &bad);
}

int ibs_queue_send(void *self, struct ibs_station *station, struct ibs_way *way,
		   const struct ibs_message *message, uint64_t tag)
{
	struct ibs_queue *queue = ibs_queue_of(station);
	struct ibs_buffers *buffers = queue->buffers;
	unsigned index = queue->next_send;
	uint8_t bytes[IBS_PROBE_BYTES];
	bool padded = ibs_message_encode(bytes, message) > IBS_MESSAGE_BYTES;
	struct ibv_sge pieces[] = {
		piece(queue, buffers->sends[index], IBS_MESSAGE_BYTES),
		piece(queue, buffers->padding, sizeof(buffers->padding)),
	};
	struct ibv_send_wr *bad, request = {
		.wr_id = SEND_BIT | index,
		.sg_list = pieces,
		.num_sge = 1 + padded,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.ud = { way->handle, way->queue_pair, RDMA_UDP_QKEY },
	};

	(void)self;
	if (queue->sends[index].way)
		return -ENOBUFS;
	memcpy(buffers->sends[index], bytes, IBS_MESSAGE_BYTES);
	if (ibv_post_send(queue->id->qp, &request, &bad)) {
		queue->broken = true;
		return -EIO;
	}
	way->users++;
	queue->sends[index] = (struct ibs_send){ way, tag, message->type };
	queue->next_send = (index + 1) % IBS_SENDS;
	return 0;
}

/* Completions */

static bool take_extended(const struct ibs_queue *queue, struct ibv_wc *to,
			  uint64_t *ticks)
{
	struct ibv_cq_ex *from = queue->extended;

	if (ibv_start_poll(from, &(struct ibv_poll_cq_attr){ 0 }))
		return false;
	*to = (struct ibv_wc){ .wr_id = from->wr_id, .status = from->status };
	if (!to->status && queue->station.clock_khz)
		*ticks = ibv_wc_read_completion_ts(from);
	if (!to->status && !(to->wr_id & SEND_BIT)) {
		to->byte_len = ibv_wc_read_byte_len(from);
		to->src_qp = ibv_wc_read_src_qp(from);
		to->wc_flags = ibv_wc_read_wc_flags(from);
		to->slid = (uint16_t)ibv_wc_read_slid(from);
		to->sl = ibv_wc_read_sl(from);
		to->dlid_path_bits = ibv_wc_read_dlid_path_bits(from);
	}
	ibv_end_poll(from);
	return true;
}

static bool take(const struct ibs_queue *queue, struct ibv_wc *to,
		 uint64_t *ticks)
{
	return queue->extended ? take_extended(queue, to, ticks) :
				 ibv_poll_cq(queue->completions, 1, to) > 0;
}

/* Over IPv4, RoCE has an IP header in the last 20 bytes in place of a GRH. */
static uint64_t source_of(const struct ibs_queue *queue,
			  const struct ibv_wc *completion,
			  const struct ibv_grh *header)
{
	const struct ibs_local *local = &queue->station.local;
	const uint8_t *bytes = (const uint8_t *)header;
	uint64_t hash = ibs_hash_bytes(queue->station.token,
				       &completion->src_qp, sizeof(uint32_t));
	bool is_four = local->routable && local->address.length == 4 &&
		       bytes[20] == 0x45 && bytes[29] == IPPROTO_UDP;

	if (!(completion->wc_flags & IBV_WC_GRH))
		return ibs_hash_bytes(hash, &completion->slid,
				      sizeof(uint16_t));
	return is_four ? ibs_hash_bytes(hash, bytes + 32, 4) :
			 ibs_hash_bytes(hash, &header->sgid,
					sizeof(header->sgid));
}

static void received(struct ibs_queue *queue, struct ibv_wc *completion,
		     const struct ibs_stamp *stamp, struct ibs_prober *prober,
		     struct ibs_responder *responder)
{
	struct ibs_receive_buffer *buffer =
		&queue->buffers->receives[completion->wr_id];
	struct details details = { completion, &buffer->header };
	struct ibs_arrival arrival = {
		.stamp = *stamp,
		.source = source_of(queue, completion, &buffer->header),
		.details = &details,
	};

	if (completion->byte_len >= sizeof(*buffer) &&
	    ibs_message_decode(buffer->message,
			       completion->byte_len - sizeof(buffer->header),
			       &arrival.message)) {
		if (arrival.message.type != IBS_MESSAGE_PROBE)
			ibs_prober_receive(prober, &queue->station, &arrival);
		else if (queue->listener)
			ibs_responder_receive(responder, &queue->station,
					      &arrival);
	}
	queue->broken |= post_receive(queue, completion->wr_id) != 0;
}

static void sent(struct ibs_queue *queue, const struct ibv_wc *completion,
		 const struct ibs_stamp *stamp, struct ibs_prober *prober,
		 struct ibs_responder *responder)
{
	struct ibs_send *slot = &queue->sends[completion->wr_id & ~SEND_BIT];
	struct ibs_send send = *slot;

	slot->way = NULL;
	ibs_way_release(NULL, send.way);
	if (send.type == IBS_MESSAGE_PROBE)
		ibs_prober_sent(prober, send.tag, stamp);
	else if (send.type == IBS_MESSAGE_ECHO)
		ibs_responder_sent(responder, send.tag, stamp);
}

/*
 * Asks for the next event only once the queue is empty, so that the completions
 * of our own replies cause none; and then looks again for any that came
 * between.
 */
void ibs_queue_drain(struct ibs_queue *queue, const struct ibs_sleeper *sleeper,
		     struct ibs_prober *prober, struct ibs_responder *responder)
{
	struct ibv_wc completion;
	struct ibv_cq *which;
	uint64_t ticks = 0;
	bool armed = false;
	void *context;

	if (!ibv_get_cq_event(queue->channel, &which, &context))
		ibv_ack_cq_events(which, 1);
	for (int i = 0; i < MOST_AT_ONCE && !queue->broken; i++) {
		bool taken = take(queue, &completion, &ticks);

		if (!armed && (!taken || i == MOST_AT_ONCE / 2 - 1)) {
			queue->broken |=
				ibv_req_notify_cq(queue->completions, 0) != 0;
			armed = true;
		} else if (!taken) {
			return;
		}
		if (!taken)
			continue;

		struct ibs_stamp stamp = ibs_sleeper_stamp(sleeper);

		stamp.ticks = ticks;
		if (completion.status != IBV_WC_SUCCESS)
			queue->broken = true;
		else if (completion.wr_id & SEND_BIT)
			sent(queue, &completion, &stamp, prober, responder);
		else
			received(queue, &completion, &stamp, prober, responder);
	}
}

/* Opening */

static struct ibv_cq_ex *create_extended(const struct ibs_queue *queue,
					 uint64_t flags)
{
	struct ibv_cq_init_attr_ex wanted = {
		.cqe = IBS_RECEIVES + IBS_SENDS,
		.channel = queue->channel,
		.wc_flags = flags | IBV_WC_EX_WITH_BYTE_LEN |
			    IBV_WC_EX_WITH_SRC_QP | IBV_WC_EX_WITH_SLID |
			    IBV_WC_EX_WITH_SL | IBV_WC_EX_WITH_DLID_PATH_BITS,
	};

	return ibv_create_cq_ex(queue->id->verbs, &wanted);
}

/* Cards have timestamps, extended queues without them, or neither. */
static struct ibv_cq *create_completions(struct ibs_queue *queue)
{
	struct ibv_device_attr_ex card = { 0 };

	if (!ibv_query_device_ex(queue->id->verbs, NULL, &card) &&
	    card.completion_timestamp_mask && card.hca_core_clock)
		queue->extended = create_extended(
			queue, IBV_WC_EX_WITH_COMPLETION_TIMESTAMP);
	if (queue->extended) {
		queue->station.clock_khz = card.hca_core_clock;
		queue->station.clock_mask = card.completion_timestamp_mask;
	} else {
		queue->extended = create_extended(queue, 0);
	}
	if (queue->extended)
		return ibv_cq_ex_to_cq(queue->extended);
	return ibv_create_cq(queue->id->verbs, IBS_RECEIVES + IBS_SENDS, NULL,
			     queue->channel, 0);
}

/* Leaves the cause of a failure in errno. */
static bool build(struct ibs_queue *queue)
{
	uint64_t *token = &queue->station.token;

	queue->buffers = calloc(1, sizeof(*queue->buffers));
	if (!queue->buffers || getrandom(token, sizeof(*token), 0) < 0)
		return false;
	queue->domain = ibv_alloc_pd(queue->id->verbs);
	if (!queue->domain)
		return false;
	queue->channel = ibv_create_comp_channel(queue->id->verbs);
	if (!queue->channel || fcntl(queue->channel->fd, F_SETFL, O_NONBLOCK))
		return false;
	queue->region =
		ibv_reg_mr(queue->domain, queue->buffers,
			   sizeof(*queue->buffers), IBV_ACCESS_LOCAL_WRITE);
	queue->completions = queue->region ? create_completions(queue) : NULL;

	struct ibv_qp_init_attr wanted = {
		.send_cq = queue->completions,
		.recv_cq = queue->completions,
		.cap = { IBS_SENDS, IBS_RECEIVES, 2, 2 },
		.qp_type = IBV_QPT_UD,
	};

	if (!queue->completions ||
	    rdma_create_qp(queue->id, queue->domain, &wanted))
		return false;
	errno = ibv_req_notify_cq(queue->completions, 0);
	for (unsigned i = 0; i < IBS_RECEIVES && !errno; i++)
		errno = post_receive(queue, i);
	return !errno;
}

struct ibs_queue *ibs_queue_open(struct rdma_cm_id *id,
				 const struct ibs_local *local,
				 struct ibs_error *err)
{
	struct ibs_queue *queue = calloc(1, sizeof(*queue));

	if (!queue) {
		rdma_destroy_id(id);
		ibs_error_set(err, "out of memory");
		return NULL;
	}
	queue->station.local = *local;
	queue->id = id;
	if (build(queue))
		return queue;
	ibs_error_set(err, "cannot probe from %s port %u: %s; %s",
		      local->device, local->port, strerror(errno),
		      errno == ENOMEM ? "raise the limit on locked memory" :
					"look for driver errors in dmesg");
	ibs_queue_close(queue);
	return NULL;
}

void ibs_queue_close(struct ibs_queue *queue)
{
	if (queue->listener)
		rdma_destroy_id(queue->listener);
	if (queue->id->qp)
		rdma_destroy_qp(queue->id);
	for (unsigned i = 0; i < IBS_SENDS; i++)
		ibs_way_release(NULL, queue->sends[i].way);
	if (queue->completions)
		ibv_destroy_cq(queue->completions);
	if (queue->channel)
		ibv_destroy_comp_channel(queue->channel);
	if (queue->region)
		ibv_dereg_mr(queue->region);
	if (queue->domain)
		ibv_dealloc_pd(queue->domain);
	rdma_destroy_id(queue->id);
	free(queue->buffers);
	free(queue);
}
