/* ibsim knows the cables and the routes, and the model knows the devices. So
 * each request first becomes a probe, a NodeInfo along the same route, which
 * tells whom the request would reach. What only ibsim can answer follows the
 * probe as it is. */
#include "wire.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "uplink.h"
#include "vendor.h"

enum {
	POOL_SIZE = 4096,
	SERIAL_BITS = 19
};
/* About 340 MADs inside ibsim deadlock it, and a request may be two. */
enum {
	MAX_INSIDE = 64
};
/* A busy machine must not look like a slow fabric. */
#define IBSIM_GRACE_NS UINT64_C(10000000000)

struct request {
	TAILQ_ENTRY(request) link;
	struct mailbox *mailbox; /* NULL once nobody wants the reply */
	struct packet sent, reply;
	struct target target;	    /* no node: this attempt gets no reply */
	const struct node *reached; /* by any attempt */
	uint64_t attempt_ns, due_ns, device_generation;
	uint32_t serial, retries_left;
	bool counted, doomed, probe_inside, copy_inside;
};

static struct request pool[POOL_SIZE];
static unsigned pool_used, inside_count, mads_in_flight, smps_in_flight;
static struct queue spare = TAILQ_HEAD_INITIALIZER(spare);
static struct queue backlog = TAILQ_HEAD_INITIALIZER(backlog);
static struct queue inside = TAILQ_HEAD_INITIALIZER(inside);
static struct queue timed = TAILQ_HEAD_INITIALIZER(timed); /* by due_ns */
static struct queue *const in_flight[] = { &backlog, &inside, &timed, NULL };

static struct {
	struct mailbox *mailbox;
	uint32_t agent;
} listeners[256];

static struct request *new_request(void)
{
	struct request *request = TAILQ_FIRST(&spare);

	if (request)
		TAILQ_REMOVE(&spare, request, link);
	else if (pool_used < POOL_SIZE)
		request = &pool[pool_used++];
	return request;
}

static bool is_smp(const struct request *request)
{
	return is_smp_class(request->sent.mad[MAD_CLASS]);
}

static uint64_t timeout_ns(const struct request *request)
{
	return request->sent.header.timeout_ms * UINT64_C(1000000);
}

static void schedule(struct request *request, uint64_t due_ns)
{
	struct request *before = TAILQ_LAST(&timed, queue);

	request->due_ns = due_ns;
	while (before && before->due_ns > due_ns)
		before = TAILQ_PREV(before, queue, link);
	if (before)
		TAILQ_INSERT_AFTER(&timed, before, request, link);
	else
		TAILQ_INSERT_HEAD(&timed, request, link);
}

static void lose(struct request *request)
{
	request->target.node = NULL;
	schedule(request, request->attempt_ns + timeout_ns(request));
}

/* Drawn for each request and each reply, by splitmix64. */
static bool is_unlucky(void)
{
	static uint64_t state;

	if (world->loss <= 0)
		return false;
	if (!state)
		state = world->stats.mads;

	uint64_t x = state += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	if ((double)(x ^ x >> 31) >= world->loss * 0x1p64)
		return false;
	world->stats.lost++;
	return true;
}

static uint32_t inner_tid(const struct request *request, bool is_probe)
{
	uint32_t slot = (uint32_t)(request - pool);

	return (slot << SERIAL_BITS | request->serial) << 1 | is_probe;
}

static void enter_ibsim(struct request *request)
{
	struct packet packet = request->sent;
	uint8_t *mad = packet.mad;

	request->serial = (request->serial + 1) % (1U << SERIAL_BITS);
	if (!is_smp(request)) {
		memset(mad, 0, MAD_SIZE);
		mad[0] = 1;
		mad[MAD_CLASS] = CLASS_SMP;
		packet.header.qpn = 0;
	}
	mad[MAD_VERSION] = 1;
	mad[MAD_METHOD] = METHOD_GET;
	put_be(mad + MAD_ATTRIBUTE, 2, ATTR_NODE_INFO);
	put_be(mad + MAD_TID_LOW, 4, inner_tid(request, true));
	uplink_send(&packet);
	request->probe_inside = true;
	request->target.node = NULL;

	request->copy_inside = agent_needs_ibsim(request->sent.mad);
	if (request->copy_inside) {
		packet = request->sent;
		put_be(mad + MAD_TID_LOW, 4, inner_tid(request, false));
		uplink_send(&packet);
	}
	/* Another process answers SMInfo and the SA, and it may be stuck. */
	request->due_ns =
		now_ns() + timeout_ns(request) +
		(agent_is_a_process(request->sent.mad) ? 0 : IBSIM_GRACE_NS);
	TAILQ_INSERT_TAIL(&inside, request, link);
	inside_count++;
}

static void feed_ibsim(void)
{
	while (inside_count < MAX_INSIDE && !TAILQ_EMPTY(&backlog)) {
		struct request *request = TAILQ_FIRST(&backlog);

		TAILQ_REMOVE(&backlog, request, link);
		if (!request->mailbox || request->doomed || is_unlucky())
			lose(request);
		else
			enter_ibsim(request);
	}
}

/* A device serves one request at a time, whichever process sent it. */
static uint64_t serve(struct node *node, const uint8_t *mad,
		      uint64_t arrival_ns)
{
	uint64_t service_ns = agent_service_ns(node, mad);
	uint64_t free_ns = node->free_at_ns, done_ns;

	do
		done_ns = (free_ns > arrival_ns ? free_ns : arrival_ns) +
			  service_ns;
	while (!atomic_compare_exchange_weak(&node->free_at_ns, &free_ns,
					     done_ns));
	return done_ns;
}

static void leave_ibsim(struct request *request)
{
	struct target *target = &request->target;

	TAILQ_REMOVE(&inside, request, link);
	inside_count--;
	target->ibsim_answered &= !request->copy_inside;
	request->probe_inside = request->copy_inside = false;
	if (!target->node || !agent_accepts(target, &request->sent)) {
		lose(request);
		return;
	}
	if (is_unlucky()) {
		/* A Set takes effect all the same. */
		agent_answer(target, &request->sent, &request->reply);
		lose(request);
		return;
	}

	uint64_t latency_ns = world->latency_ns;
	uint64_t due_ns = serve(target->node, request->sent.mad,
				request->attempt_ns + latency_ns) +
			  latency_ns;
	/* A late reply still counts while the kernel is retrying. */
	uint64_t last_ns = request->attempt_ns +
			   timeout_ns(request) * (request->retries_left + 1ULL);

	if (due_ns > last_ns) {
		request->retries_left = 0;
		target->node = NULL;
		due_ns = last_ns;
	}
	schedule(request, due_ns);
}

static void raise_peak(_Atomic uint64_t *peak, uint64_t value)
{
	uint64_t seen = *peak;

	while (seen < value &&
	       !atomic_compare_exchange_weak(peak, &seen, value))
		;
}

/* Until its probe is back, only the LID tells where a request goes. */
static void count_registers(const struct request *request)
{
	const struct request *other;
	uint64_t count = 0;

	if (request->sent.mad[MAD_CLASS] != CLASS_VENDOR)
		return;
	for (struct queue *const *queue = in_flight; *queue; queue++)
		TAILQ_FOREACH(other, *queue, link)
	count += other->counted && other->sent.mad[MAD_CLASS] == CLASS_VENDOR &&
		 (other->sent.header.lid == request->sent.header.lid ||
		  (other->reached && other->reached == request->reached));
	raise_peak(&world->stats.peak_registers, count);
}

static void take_reply(const struct packet *packet)
{
	uint32_t tid = (uint32_t)get_be(packet->mad + MAD_TID_LOW, 4);
	struct request *request = &pool[tid >> (SERIAL_BITS + 1)];
	bool is_probe = tid & 1, ok = packet->header.status == 0;
	bool *awaited =
		is_probe ? &request->probe_inside : &request->copy_inside;

	if (!*awaited || tid != inner_tid(request, is_probe))
		return;
	*awaited = false;
	if (is_probe && ok) {
		request->target = agent_target(packet->mad + MAD_DATA);
		request->reached = request->target.node;
		count_registers(request);
	}
	if (ok)
		request->reply = *packet;
	request->target.ibsim_answered = ok;
	if (!request->probe_inside && !request->copy_inside)
		leave_ibsim(request);
}

static void take_unsolicited(const struct packet *packet)
{
	uint8_t class = packet->mad[MAD_CLASS];
	struct mailbox *mailbox = listeners[class].mailbox;
	struct request *request = mailbox ? new_request() : NULL;

	if (!request)
		return;
	request->reply = *packet;
	request->reply.header.id = listeners[class].agent;
	TAILQ_INSERT_TAIL(&mailbox->ready, request, link);
}

static void uncount(struct request *request)
{
	mads_in_flight -= request->counted;
	smps_in_flight -= request->counted && is_smp(request);
	request->counted = false;
}

static void finish(struct request *request)
{
	struct packet *reply = &request->reply;

	uncount(request);
	if (request->target.node) {
		agent_answer(&request->target, &request->sent, reply);
	} else {
		world->stats.timeouts += request->mailbox != NULL;
		*reply = request->sent;
		reply->header.status = ETIMEDOUT;
		reply->header.length = sizeof(reply->header) + MAD_HEADER_SIZE;
	}
	/* With no time-out, the kernel expects no reply. */
	if (request->mailbox && timeout_ns(request))
		TAILQ_INSERT_TAIL(&request->mailbox->ready, request, link);
	else
		TAILQ_INSERT_HEAD(&spare, request, link);
}

void wire_advance(void)
{
	struct request *request, *following;
	struct packet packet;

	while (uplink_receive(&packet)) {
		if (packet.header.status ||
		    packet.mad[MAD_METHOD] & METHOD_RESPONSE)
			take_reply(&packet);
		else
			take_unsolicited(&packet);
	}

	uint64_t now = now_ns();

	for (request = TAILQ_FIRST(&inside); request; request = following) {
		following = TAILQ_NEXT(request, link);
		if (request->due_ns <= now)
			leave_ibsim(request);
	}
	while ((request = TAILQ_FIRST(&timed)) && request->due_ns <= now) {
		TAILQ_REMOVE(&timed, request, link);
		if (request->target.node || !request->retries_left) {
			finish(request);
			continue;
		}
		request->retries_left--;
		request->attempt_ns = request->due_ns;
		TAILQ_INSERT_TAIL(&backlog, request, link);
	}
	feed_ibsim();
}

static bool is_in_flight(const uint8_t *mad)
{
	const struct request *other;

	for (struct queue *const *queue = in_flight; *queue; queue++)
		TAILQ_FOREACH(other, *queue, link)
	if (!memcmp(other->sent.mad + MAD_TID_HIGH, mad + MAD_TID_HIGH, 8) &&
	    other->sent.mad[MAD_CLASS] == mad[MAD_CLASS])
		return true;
	return false;
}

static void weigh_heap(void)
{
	if (!world->weighed_pid || world->weighed_pid != (uint64_t)getpid())
		return;

	struct mallinfo2 heap = mallinfo2();

	world->heap_bytes = heap.uordblks + heap.hblkhd;
	world->weighed_pid = 0;
}

static void count(const uint8_t *mad)
{
	struct stats *stats = &world->stats;
	uint8_t attribute = (uint8_t)mad_attribute(mad);

	stats->mads++;
	stats->sets += mad[MAD_CLASS] == CLASS_VENDOR ?
			       vendor_count(mad) :
			       mad[MAD_METHOD] == METHOD_SET;
	raise_peak(&stats->peak_mads, ++mads_in_flight);
	if (is_smp_class(mad[MAD_CLASS])) {
		stats->smp[attribute]++;
		raise_peak(&stats->peak_smps, ++smps_in_flight);
	} else if (mad[MAD_CLASS] == CLASS_PMA) {
		stats->pma[attribute]++;
	} else if (mad[MAD_CLASS] == CLASS_CC) {
		stats->cc[attribute]++;
	}
}

int wire_send(struct mailbox *mailbox, const struct packet *packet, bool doomed)
{
	if (is_in_flight(packet->mad))
		return -EINVAL;

	struct request *request = new_request();

	if (!request)
		return -ENOMEM;
	count(packet->mad);
	weigh_heap();
	request->counted = true;
	request->device_generation = world->device_generation;
	request->mailbox = mailbox;
	request->sent = *packet;
	request->doomed = doomed;
	request->attempt_ns = now_ns();
	request->retries_left = packet->header.retries;
	request->reached = NULL;
	TAILQ_INSERT_TAIL(&backlog, request, link);
	count_registers(request);
	feed_ibsim();
	return 0;
}

void wire_listen(struct mailbox *mailbox, uint8_t class, uint32_t agent)
{
	uplink_register(class);
	listeners[class].mailbox = mailbox;
	listeners[class].agent = agent;
	mailbox->listens = true;
}

void wire_abandon(struct mailbox *mailbox)
{
	struct request *request, *following;

	for (struct queue *const *queue = in_flight; *queue; queue++)
		TAILQ_FOREACH(request, *queue, link)
	if (!mailbox || request->mailbox == mailbox) {
		request->mailbox = NULL;
		request->retries_left = 0;
		/* Requests outlive a descriptor, but not their device. */
		if (request->device_generation != world->device_generation)
			uncount(request);
	}
	for (request = TAILQ_FIRST(&timed); request; request = following) {
		following = TAILQ_NEXT(request, link);
		if (!request->mailbox) {
			TAILQ_REMOVE(&timed, request, link);
			finish(request);
		}
	}
	for (unsigned i = 0; i < 256; i++)
		if (listeners[i].mailbox == mailbox)
			listeners[i].mailbox = NULL;
	if (mailbox)
		TAILQ_CONCAT(&spare, &mailbox->ready, link);
}

const struct packet *wire_peek(struct mailbox *mailbox)
{
	if (TAILQ_EMPTY(&mailbox->ready))
		wire_advance();

	const struct request *request = TAILQ_FIRST(&mailbox->ready);

	return request ? &request->reply : NULL;
}

void wire_pop(struct mailbox *mailbox)
{
	struct request *request = TAILQ_FIRST(&mailbox->ready);

	TAILQ_REMOVE(&mailbox->ready, request, link);
	TAILQ_INSERT_HEAD(&spare, request, link);
}

bool wire_awaits_ibsim(void)
{
	return inside_count > 0;
}

uint64_t wire_next_due_ns(void)
{
	const struct request *first = TAILQ_FIRST(&timed);

	return first ? first->due_ns : UINT64_MAX;
}
