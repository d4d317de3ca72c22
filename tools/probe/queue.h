/* A station's datagram queue pair, with its buffers and completions. */
#ifndef IBS_PROBE_QUEUE_H
#define IBS_PROBE_QUEUE_H

#include <rdma/rdma_cma.h>

#include "prober.h"
#include "responder.h"
#include "sleeper.h"

#define IBS_RECEIVES 128
/* Each may need two replies before the first of those is seen to complete. */
#define IBS_SENDS (2 * IBS_RECEIVES)

struct ibs_way {
	struct ibv_ah *handle;
	uint32_t queue_pair;
	unsigned users; /* its owner, and the sends that have not completed */
};

struct ibs_queue {
	struct ibs_station station; /* must be first */
	struct rdma_cm_id *id, *listener;
	bool broken; /* it must be closed, and may be opened again */

	struct ibv_pd *domain;
	struct ibv_comp_channel *channel;
	struct ibv_cq *completions;
	struct ibv_cq_ex *extended; /* the same, if the driver has those */
	struct ibv_mr *region;
	struct ibs_buffers *buffers;

	struct ibs_send {
		struct ibs_way *way; /* NULL: this one is free */
		uint64_t tag;
		enum ibs_message_type type;
	} sends[IBS_SENDS];
	unsigned next_send;
};

static inline struct ibs_queue *ibs_queue_of(struct ibs_station *station)
{
	return (struct ibs_queue *)station;
}

/* Takes @id, which is bound to the address of @local. NULL after an error. */
struct ibs_queue *ibs_queue_open(struct rdma_cm_id *id,
				 const struct ibs_local *local,
				 struct ibs_error *err);

/* Its ways must have been released. */
void ibs_queue_close(struct ibs_queue *queue);

/* Hands its completions on. Call it when its channel can be read. */
void ibs_queue_drain(struct ibs_queue *queue, const struct ibs_sleeper *sleeper,
		     struct ibs_prober *prober,
		     struct ibs_responder *responder);

/* Takes @handle. Gives NULL if that is NULL, or without memory. */
struct ibs_way *ibs_way_create(struct ibv_ah *handle, uint32_t queue_pair);

/* For struct ibs_network. */
int ibs_queue_send(void *self, struct ibs_station *station, struct ibs_way *way,
		   const struct ibs_message *message, uint64_t tag);
struct ibs_way *ibs_queue_way_back(void *self, struct ibs_station *station,
				   const struct ibs_arrival *arrival);
void ibs_way_release(void *self, struct ibs_way *way);

#endif
