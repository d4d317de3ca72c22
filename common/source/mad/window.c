#include "source/mad/window.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include <infiniband/mad.h>

#include "source/mad/bytes.h"

/* The kernel times requests out; this covers those that it loses. */
#define GRACE_NS (250 * IBS_NS_PER_MS)

/* A release takes replies for so long, while they come this close together. */
#define DRAIN_NS (100 * IBS_NS_PER_MS)
#define DRAIN_GAP_MS 5

/* The initial path of a directed SMP is at byte 128, and counts from 1. */
#define FIRST_HOP_BYTE 129

/* In the header. The kernel owns the upper half of a TID. */
#define STATUS_BYTE 4
#define OWN_TID_BYTE 12
#define ATTRIBUTE_BYTE 16
#define MODIFIER_BYTE 20

#define STATUS_RETURNING 0x8000 /* of a directed SMP: no status at all */
#define STATUS_BUSY 0x01
#define STATUS_REDIRECT 0x02
#define STATUS_CODE 0x1c
#define STATUS_LAST_UNSUPPORTED 0x0c /* version, method, attribute */

/* Its SMPs stay in the fabric, and so go on counting against the limit. */
static void shut(struct ibs_window *window)
{
	window->smps_left += window->smps_in_flight;
	for (int i = 0; i < IBS_MAX_WINDOW; i++) {
		const struct ibs_slot *slot = &window->slots[i];

		if (slot->tid && ibs_class_is_smp(slot->request.mad_class))
			window->smps_left_ns =
				IBS_MAX(window->smps_left_ns, slot->expires_ns);
	}
	window->transport->close(window->transport);
	window->transport = NULL;
}

static void forget_left_smps(struct ibs_window *window)
{
	if (window->smps_left &&
	    ibs_time_ns(window->context) >= window->smps_left_ns)
		window->smps_left = 0;
}

void ibs_window_open(struct ibs_window *window, struct ibs_transport *transport,
		     const struct ibs_context *context)
{
	window->transport = transport;
	window->context = context;
	window->timeout_ms =
		(int)lround(context->options->mad_timeout_s * 1000);
	window->in_flight = window->smps_in_flight = window->orphans = 0;
	for (int i = 0; i < IBS_MAX_WINDOW; i++) {
		window->free_slots[i] = (uint8_t)i;
		window->slots[i].tid = 0;
	}
	forget_left_smps(window);
}

static void drain(struct ibs_window *window)
{
	int64_t until_ns = ibs_time_ns(window->context) + DRAIN_NS;
	struct ibs_reply reply;
	unsigned before;

	do {
		before = window->in_flight;
		ibs_window_receive(window, &reply, DRAIN_GAP_MS);
	} while (window->in_flight && window->in_flight < before &&
		 ibs_time_ns(window->context) < until_ns);
}

void ibs_window_release(struct ibs_window *window)
{
	if (window->transport && window->in_flight)
		drain(window);
	if (window->transport)
		shut(window);
}

bool ibs_window_has_room(const struct ibs_window *window,
			 enum ibs_mad_class mad_class)
{
	const struct ibs_options *options = window->context->options;

	return window->in_flight < (unsigned)options->window &&
	       (!ibs_class_is_smp(mad_class) ||
		window->smps_in_flight + window->smps_left <
			(unsigned)options->smp_window);
}

static void encode_path(uint8_t *mad, const struct ibs_path *path)
{
	mad_set_field(mad, 0, IB_DRSMP_DRSLID_F, IBS_PERMISSIVE_LID);
	mad_set_field(mad, 0, IB_DRSMP_DRDLID_F, IBS_PERMISSIVE_LID);
	mad_set_field(mad, 0, IB_DRSMP_HOPCNT_F, path->hops);
	memcpy(mad + FIRST_HOP_BYTE, path->ports, path->hops);
}

static void encode_header(uint8_t *mad, const struct ibs_request *request,
			  uint32_t tid, uint64_t key)
{
	mad[0] = 1; /* base version */
	mad[1] = ibs_class_defs[request->mad_class].code;
	mad[2] = ibs_class_defs[request->mad_class].version;
	mad[3] = request->is_set ? IB_MAD_METHOD_SET : IB_MAD_METHOD_GET;
	ibs_put32(mad + OWN_TID_BYTE, tid);
	ibs_put16(mad + ATTRIBUTE_BYTE, request->attribute);
	ibs_put32(mad + MODIFIER_BYTE, request->modifier);
	/* The VS_Key has the same place. */
	if (key)
		mad_set_field64(mad, 0, IB_MAD_MKEY_F, key);
}

int ibs_window_send(struct ibs_window *window,
		    const struct ibs_request *request,
		    const struct ibs_path *path, uint64_t key,
		    ibs_encoder *encode)
{
	assert(ibs_window_has_room(window, request->mad_class));
	if (request->is_set && !window->may_set)
		return -EPERM;

	/* The TID names the slot. */
	unsigned index = window->free_slots[window->in_flight];
	uint8_t mad[IBS_MAD_SIZE] = { 0 };

	window->sequence = window->sequence % (UINT32_MAX / IBS_MAX_WINDOW) + 1;

	uint32_t tid = window->sequence * IBS_MAX_WINDOW + index;
	int64_t now_ns = ibs_time_ns(window->context);

	encode_header(mad, request, tid, key);
	if (encode)
		encode(request,
		       mad + ibs_class_defs[request->mad_class].data_offset);
	if (request->mad_class == IBS_CLASS_DIRECTED)
		encode_path(mad, path);

	const struct ibs_options *options = window->context->options;
	int timeout_ms =
		request->timeout_ms ? request->timeout_ms : window->timeout_ms;
	int retries =
		request->timeout_ms ? request->retries : options->mad_retries;
	int64_t expires_ns =
		now_ns + timeout_ms * IBS_NS_PER_MS * (retries + 1);
	int rc = window->transport->send(window->transport, request->mad_class,
					 &request->route, mad, timeout_ms,
					 retries);

	if (rc)
		return rc;
	window->slots[index] =
		(struct ibs_slot){ *request, now_ns, expires_ns, tid };
	window->sent++;
	window->in_flight++;
	window->smps_in_flight += ibs_class_is_smp(request->mad_class);
	return 0;
}

/* Frees @slot, and fills @reply in unless nobody waits for it. */
static int finish(struct ibs_window *window, struct ibs_slot *slot,
		  enum ibs_outcome outcome, struct ibs_reply *reply)
{
	slot->tid = 0;
	window->free_slots[--window->in_flight] =
		(uint8_t)(slot - window->slots);
	window->smps_in_flight -= ibs_class_is_smp(slot->request.mad_class);
	if (slot->orphan) {
		window->orphans--;
		return -EAGAIN;
	}
	reply->request = slot->request;
	reply->outcome = outcome;
	reply->sent_ns = slot->sent_ns;
	reply->received_ns = ibs_time_ns(window->context);
	return 0;
}

/* Only called when nothing is queued: our own lateness is no time-out. */
static int expire(struct ibs_window *window, struct ibs_reply *reply)
{
	int64_t limit_ns = ibs_time_ns(window->context) - GRACE_NS;

	for (int i = 0; i < IBS_MAX_WINDOW; i++) {
		struct ibs_slot *slot = &window->slots[i];

		if (slot->tid && slot->expires_ns < limit_ns &&
		    !finish(window, slot, IBS_NO_REPLY, reply))
			return 0;
	}
	return -EAGAIN;
}

static uint16_t status_of(const uint8_t *mad, enum ibs_mad_class mad_class)
{
	uint16_t status = ibs_get16(mad + STATUS_BYTE);

	return mad_class == IBS_CLASS_DIRECTED ? status & ~STATUS_RETURNING :
						 status;
}

static enum ibs_outcome outcome_of(unsigned status)
{
	unsigned code = status & STATUS_CODE;

	if (!status)
		return IBS_REPLIED;
	if (status & STATUS_BUSY)
		return IBS_BUSY;
	if (status & STATUS_REDIRECT)
		return IBS_REDIRECTED;
	return code && code <= STATUS_LAST_UNSUPPORTED ? IBS_UNSUPPORTED :
							 IBS_REFUSED;
}

static int match(struct ibs_window *window, const struct ibs_datagram *datagram,
		 struct ibs_reply *reply)
{
	uint8_t *mad = datagram->mad;

	if (datagram->length < IBS_MAD_HEADER_SIZE)
		return -EAGAIN;

	uint32_t tid = ibs_get32(mad + OWN_TID_BYTE);
	struct ibs_slot *slot = &window->slots[tid % IBS_MAX_WINDOW];
	enum ibs_mad_class mad_class = slot->request.mad_class;

	if (!tid || slot->tid != tid ||
	    mad[1] != ibs_class_defs[mad_class].code)
		return -EAGAIN;
	if (datagram->expired)
		return finish(window, slot, IBS_NO_REPLY, reply);
	if (mad[3] != IB_MAD_METHOD_GET_RESPONSE)
		return -EAGAIN;

	reply->status = status_of(mad, mad_class);

	enum ibs_outcome outcome = outcome_of(reply->status);
	bool whole = datagram->length >= ibs_class_defs[mad_class].reply_size;

	if ((outcome == IBS_REDIRECTED && !whole) ||
	    (outcome == IBS_REPLIED &&
	     (!whole ||
	      ibs_get16(mad + ATTRIBUTE_BYTE) != slot->request.attribute)))
		outcome = IBS_REFUSED;
	reply->data = mad + ibs_class_defs[mad_class].data_offset;
	return finish(window, slot, outcome, reply);
}

int ibs_window_receive(struct ibs_window *window, struct ibs_reply *reply,
		       int wait_ms)
{
	struct ibs_datagram datagram;
	int rc = window->transport->receive(window->transport, &datagram,
					    wait_ms);

	forget_left_smps(window);
	reply->data = NULL;
	reply->status = 0;
	if (!rc)
		return match(window, &datagram, reply);
	if (rc == -EAGAIN)
		return expire(window, reply);
	shut(window);
	return rc;
}

void ibs_window_abandon(struct ibs_window *window)
{
	for (int i = 0; i < IBS_MAX_WINDOW; i++)
		window->slots[i].orphan = true;
	window->orphans = window->in_flight;
}
