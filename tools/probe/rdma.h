/* This host's RDMA ports (ports.c), and finding peers on them (look_up.c). */
#ifndef IBS_PROBE_RDMA_H
#define IBS_PROBE_RDMA_H

#include "model/options.h"
#include "queue.h"

#define IBS_MAX_STATIONS 64
#define IBS_MAX_CARDS 64

/* Zero it, and set the members before the blank line. */
struct ibs_rdma {
	const struct ibs_options *options;
	const struct ibs_hooks *hooks;
	struct ibs_prober *prober;
	struct ibs_responder *responder;
	bool responds;

	struct rdma_event_channel *channel; /* NULL while there is no RDMA */
	struct ibs_locals locals;
	struct ibs_station *stations[IBS_MAX_STATIONS];
	uint32_t station_count;
	/* librdmacm never closes a card. These hear when the driver wants it.
	 */
	struct rdma_cm_id *cards[IBS_MAX_CARDS];
	uint32_t card_count;

	bool stirred;	 /* something has happened that calls for a scan */
	bool must_leave; /* only a new process lets go of a card */
	struct ibs_latch trouble, occupied;
};

/*
 * Follows addresses and ports as they come and go. Returns whether a station
 * was opened or closed.
 */
bool ibs_rdma_scan(struct ibs_rdma *self);

/* Call these when a card's async_fd, or the channel, can be read. */
void ibs_rdma_hear_card(struct ibs_rdma *self, struct ibv_context *card);
void ibs_rdma_hear_channel(struct ibs_rdma *self);

/* For struct ibs_network. */
void *ibs_rdma_look_up(void *self, struct ibs_station *station,
		       const struct ibs_ip *address, struct ibs_probed *target);
void ibs_rdma_end_look_up(void *self, void *look_up);

#endif
