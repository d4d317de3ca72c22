/* All that prober and responder ask of verbs, so that a test can stand in. */
#ifndef IBS_PROBE_NETWORK_H
#define IBS_PROBE_NETWORK_H

#include "address.h"
#include "model/latency.h"
#include "wire.h"

/* Where datagrams go: an address handle and a queue pair's number. */
struct ibs_way;
struct ibs_probed;

/* One local address, with the queue pair that serves it. */
struct ibs_station {
	struct ibs_local local;
	uint64_t token;
	/* Of the card's clock, which wraps at the mask; 0 if it has none. */
	uint64_t clock_khz, clock_mask;
};

struct ibs_stamp {
	uint64_t ticks;	  /* the card's */
	int64_t host_ns;  /* when we saw the completion, or posted the send */
	int64_t doubt_ns; /* by how much a busy CPU may have put that off */
};

struct ibs_arrival {
	struct ibs_message message;
	struct ibs_stamp stamp;
	uint64_t source;     /* a hash of the sender's address and queue pair */
	const void *details; /* for way_back() */
};

struct ibs_network {
	int64_t (*now_ns)(void *self);
	/* Its completion comes back with @tag. Returns 0 if it was posted. */
	int (*send)(void *self, struct ibs_station *station,
		    struct ibs_way *way, const struct ibs_message *message,
		    uint64_t tag);
	/* The way to the sender, or NULL. */
	struct ibs_way *(*way_back)(void *self, struct ibs_station *station,
				    const struct ibs_arrival *arrival);
	void (*release_way)(void *self, struct ibs_way *way);
	/* Returns what to end it with, or NULL. See ibs_prober_found(). */
	void *(*look_up)(void *self, struct ibs_station *station,
			 const struct ibs_ip *address,
			 struct ibs_probed *target);
	void (*end_look_up)(void *self, void *look_up);
	void (*tell)(void *self, const struct ibs_probe_news *news);
	void *self;
};

/*
 * The time between two stamps of one station; negative if they are the wrong
 * way round. Ticks are subtracted first, as the counter wraps.
 */
static inline int64_t ibs_station_span_ns(const struct ibs_station *station,
					  const struct ibs_stamp *from,
					  const struct ibs_stamp *to)
{
	if (!station->clock_khz)
		return to->host_ns - from->host_ns;

	uint64_t ticks = (to->ticks - from->ticks) & station->clock_mask;
	double ns = (double)ticks * 1e6 / (double)station->clock_khz;

	return ticks > station->clock_mask / 2 || ns > 1e15 ? -1 : (int64_t)ns;
}

/* Sends, and stamps that in software: it left at some time during the call. */
static inline int ibs_send_stamped(const struct ibs_network *network,
				   struct ibs_station *station,
				   struct ibs_way *way,
				   const struct ibs_message *message,
				   uint64_t tag, struct ibs_stamp *stamp)
{
	stamp->host_ns = network->now_ns(network->self);

	int rc = network->send(network->self, station, way, message, tag);

	stamp->doubt_ns = network->now_ns(network->self) - stamp->host_ns;
	return rc;
}

#endif
