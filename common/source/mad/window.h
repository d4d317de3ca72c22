/*
 * A bounded number of requests in flight, and the matching of replies to them.
 * Whatever is late, doubled, short or not ours is dropped here.
 */
#ifndef IBS_MAD_WINDOW_H
#define IBS_MAD_WINDOW_H

#include "model/backend.h"
#include "source/mad/directed_route.h"

#define IBS_MAX_WINDOW 128

struct ibs_request {
	uint8_t mad_class; /* enum ibs_mad_class */
	bool is_set;	   /* otherwise it is a Get */
	uint16_t attribute;
	uint32_t modifier;
	struct ibs_route route;
	uint16_t timeout_ms; /* of each attempt; 0: the options give both */
	uint8_t retries;

	/* The scheduler's and the job's own. */
	uint32_t target, port;
	/* If not 0, it goes here, where nobody need be, and not to the target.
	 */
	uint16_t other_lid;
	uint32_t argument; /* for the job's encoder, or to know the reply by */
	uint8_t port_number, timeouts, detours;
	bool once;    /* whatever attempts its job makes */
	bool hurried; /* it has yet to get the time that its device states */
	/*
	 * It is sent once, for as long as its timeout_ms, even to a device that
	 * is busy. How it fares says nothing of the target's other agents.
	 */
	bool lone;
};

/* Writes the attribute of @request into @payload, which is all zero. */
typedef void ibs_encoder(const struct ibs_request *request, uint8_t *payload);

enum ibs_outcome {
	IBS_REPLIED,
	IBS_NO_REPLY,
	IBS_BUSY,
	IBS_REDIRECTED,	 /* the data is a ClassPortInfo */
	IBS_UNSUPPORTED, /* the class, method or attribute */
	IBS_REFUSED,	 /* this request, for any other reason */
};

struct ibs_reply {
	struct ibs_request request;
	enum ibs_outcome outcome;
	uint8_t *data; /* the attribute, borrowed until the next receive */
	int64_t sent_ns, received_ns;
	uint16_t status; /* of the MAD, if one came */
};

struct ibs_slot {
	struct ibs_request request;
	int64_t sent_ns, expires_ns;
	uint32_t tid; /* 0: free */
	bool orphan;  /* nobody waits for it, but it is still in the fabric */
};

struct ibs_window {
	struct ibs_transport *transport; /* NULL while closed */
	const struct ibs_context *context;
	int timeout_ms; /* of the options */
	bool may_set;
	uint32_t sent; /* requests, ever */

	uint32_t sequence;
	unsigned in_flight, smps_in_flight, orphans;
	/* SMPs that were in flight at the last release, and until when. */
	unsigned smps_left;
	int64_t smps_left_ns;
	uint8_t free_slots[IBS_MAX_WINDOW];
	struct ibs_slot slots[IBS_MAX_WINDOW];
};

/* Takes over @transport. @window is zeroed or was closed. */
void ibs_window_open(struct ibs_window *window, struct ibs_transport *transport,
		     const struct ibs_context *context);

/*
 * Closes the transport, if any, without waiting for silent nodes. SMPs that may
 * still be in the fabric keep their room after the next open.
 */
void ibs_window_release(struct ibs_window *window);

bool ibs_window_has_room(const struct ibs_window *window,
			 enum ibs_mad_class mad_class);

/*
 * There must be room; a request that cannot be sent takes none. Only a directed
 * one needs a @path, and @encode may be NULL. @key is an SMP's M_Key or a
 * vendor request's VS_Key, and else 0. A Set gives -EPERM unless may_set.
 */
int ibs_window_send(struct ibs_window *window,
		    const struct ibs_request *request,
		    const struct ibs_path *path, uint64_t key,
		    ibs_encoder *encode);

/*
 * Gives the outcome of one request, or -EAGAIN if @wait_ms or one datagram
 * brought none. After any other error the window has closed itself.
 */
int ibs_window_receive(struct ibs_window *window, struct ibs_reply *reply,
		       int wait_ms);

/* Gives up on all requests. They keep their room until they end. */
void ibs_window_abandon(struct ibs_window *window);

#endif
