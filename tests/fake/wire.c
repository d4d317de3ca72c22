/* The local port and its umad device: loss, delay, retries and time-outs. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "../support/model/vendor.h"
#include "fabric.h"

/* The length of the kernel's send queue. */
#define MAX_FLIGHTS 128

struct flight {
	struct packet *request;
	struct fake_port *at;	       /* NULL: it will time out */
	const struct fake_node *asked; /* for a register */
	int64_t due_ns;
	bool is_smp;
};

struct wire {
	struct ibs_transport base;
	uint64_t generation;
	/* In the order of sending. The rest keep the packets that are free. */
	struct flight flights[MAX_FLIGHTS];
	unsigned count, smps;
	struct packet requests[MAX_FLIGHTS];
	struct packet reply;
};

struct fake_device_use fake_device_use;

bool fake_is_lost(void)
{
	fake->seed = fake->seed * UINT64_C(6364136223846793005) + 1;

	bool lost = (double)(fake->seed >> 40) / (1 << 24) < world->loss;

	world->stats.lost += lost;
	return lost;
}

/* A device serves one request at a time. */
static int64_t reply_time_ns(struct node *node, const uint8_t *mad,
			     int64_t sent_ns)
{
	uint64_t arrives_ns = (uint64_t)sent_ns + world->latency_ns;

	node->free_at_ns = IBS_MAX(arrives_ns, node->free_at_ns) +
			   agent_service_ns(node, mad);
	return (int64_t)(node->free_at_ns + world->latency_ns);
}

static void count_request(const struct wire *wire, const uint8_t *mad)
{
	struct stats *stats = &world->stats;
	unsigned class = mad[MAD_CLASS], id = mad_attribute(mad) & 0xff;
	uint64_t smps = wire->smps;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(fake->smps_left_ns); i++)
		smps += fake->smps_left_ns[i] > fake->now_ns;
	stats->mads++;
	stats->sets += class == CLASS_VENDOR ? vendor_count(mad) :
					       mad[MAD_METHOD] != METHOD_GET;
	stats->peak_mads = IBS_MAX(stats->peak_mads, wire->count);
	stats->peak_smps = IBS_MAX(stats->peak_smps, smps);
	stats->smp[id] += is_smp_class(class);
	stats->pma[id] += class == CLASS_PMA;
	stats->cc[id] += class == CLASS_CC;
}

static void count_registers(const struct wire *wire,
			    const struct fake_node *node)
{
	uint64_t count = 0;

	for (unsigned i = 0; i < wire->count; i++)
		count += wire->flights[i].asked == node;
	world->stats.peak_registers =
		IBS_MAX(world->stats.peak_registers, count);
}

static int send_mad(struct ibs_transport *self, enum ibs_mad_class mad_class,
		    const struct ibs_route *route, const uint8_t *mad,
		    int timeout_ms, int retries)
{
	struct wire *wire = (struct wire *)self;
	int rc = fake_taps.request ? fake_taps.request(route, mad) : 0;

	if (ibs_class_is_smp(mad_class) != is_smp_class(mad[MAD_CLASS]))
		die("a request goes to the agent of another class");
	if (timeout_ms <= 0 || retries < 0)
		die("a request would never time out");
	if (rc || wire->generation != world->device_generation)
		return rc ? rc : -EIO;
	if (wire->count == MAX_FLIGHTS)
		die("the send queue has overflowed");

	struct flight *flight = &wire->flights[wire->count++];
	struct fake_port *at = fake_deliver(route->lid, mad);
	int64_t timeout_ns = timeout_ms * IBS_NS_PER_MS;

	*flight = (struct flight){
		.request = flight->request ? flight->request :
					     &wire->requests[wire->count - 1],
		.due_ns = fake->now_ns + timeout_ns * (retries + 1),
		.is_smp = is_smp_class(mad[MAD_CLASS]),
	};
	flight->request->header =
		(struct ib_user_mad_hdr){ .qpn = htonl(route->qp),
					  .qkey = htonl(route->qkey),
					  .lid = htons(route->lid) };
	memcpy(flight->request->mad, mad, MAD_SIZE);
	wire->smps += flight->is_smp;
	count_request(wire, mad);
	if (at && mad[MAD_CLASS] == CLASS_VENDOR) {
		flight->asked = at->node;
		count_registers(wire, at->node);
	}
	for (int attempt = 0; attempt <= retries && at; attempt++) {
		if (fake_is_lost() || !fake_accepts(at, flight->request))
			continue;

		struct node *node = at->node->model;
		uint64_t free_at_ns = node->free_at_ns;
		int64_t due_ns = reply_time_ns(
			node, mad, fake->now_ns + attempt * timeout_ns);

		/* Others do not queue behind a repeat not yet sent. */
		if (attempt &&
		    free_at_ns < (uint64_t)(fake->now_ns + timeout_ns))
			node->free_at_ns = free_at_ns;
		if (due_ns < flight->due_ns) {
			flight->at = at;
			flight->due_ns = due_ns;
		}
		break;
	}
	return 0;
}

static void land(struct wire *wire, struct flight *flight)
{
	struct flight over = *flight, *last = &wire->flights[--wire->count];

	wire->smps -= over.is_smp;
	memmove(flight, flight + 1, (size_t)(last - flight) * sizeof(*flight));
	*last = over;
}

static int receive_mad(struct ibs_transport *self,
		       struct ibs_datagram *datagram, int wait_ms)
{
	struct wire *wire = (struct wire *)self;
	int64_t until_ns = fake->now_ns + IBS_MAX(wait_ms, 1) * IBS_NS_PER_MS;
	struct flight *first = wire->flights;

	if (wait_ms < 0)
		die("a receive would wait for ever");
	if (wire->generation != world->device_generation)
		return -ENODEV;
	for (unsigned i = 1; i < wire->count; i++)
		if (wire->flights[i].due_ns < first->due_ns)
			first = &wire->flights[i];
	if (!wire->count || first->due_ns > until_ns) {
		fake->now_ns = until_ns;
		return -EAGAIN;
	}
	fake->now_ns = IBS_MAX(fake->now_ns, first->due_ns);
	/* The way may have gone meanwhile, and the reply with it. */
	if (first->at && !fake_deliver(ntohs(first->request->header.lid),
				       first->request->mad))
		first->at = NULL;
	if (first->at)
		fake_answer(first->at, first->request, &wire->reply);
	else
		wire->reply = *first->request;
	world->stats.timeouts += !first->at;
	*datagram =
		(struct ibs_datagram){ wire->reply.mad, MAD_SIZE, !first->at };
	land(wire, first);
	return fake_taps.reply ? fake_taps.reply(datagram) : 0;
}

/* Closing a descriptor does not take its SMPs out of the fabric. */
static void close_wire(struct ibs_transport *self)
{
	const struct wire *wire = (struct wire *)self;
	int64_t *left_ns = fake->smps_left_ns;

	for (unsigned i = 0; i < wire->count; i++) {
		if (wire->generation != world->device_generation ||
		    !wire->flights[i].is_smp)
			continue;
		while (*left_ns > fake->now_ns)
			if (++left_ns ==
			    fake->smps_left_ns +
				    IBS_ARRAY_SIZE(fake->smps_left_ns))
				die("too many SMPs are left in the fabric");
		*left_ns = wire->flights[i].due_ns;
	}
	fake_device_use.open--;
	free(self);
}

int fake_open_port(struct ibs_transport **transport, struct ibs_error *err)
{
	if (fake->device_denied)
		return ibs_fail(err, EACCES,
				"the fake device is denied: allow it");

	struct wire *wire = calloc(1, sizeof(*wire));

	if (!wire)
		return ibs_fail_memory(err);
	wire->base =
		(struct ibs_transport){ send_mad, receive_mad, close_wire };
	wire->generation = world->device_generation;
	*transport = &wire->base;
	fake_device_use.open++;
	return 0;
}

const char *fake_device_name(void)
{
	return fake->device_renamed ? "ibp1s0" : "mlx5_0";
}

int fake_find_port(const char *wanted, struct ibs_local_port *local,
		   struct ibs_error *err)
{
	struct fake_port *port = fake->local;
	const char *name = fake_device_name();

	if (!port || fake->device_gone ||
	    (wanted && strncmp(wanted, name, strlen(name)) != 0))
		return ibs_fail(err, ENODEV,
				"the fake host has no such device: add one");
	*local = (struct ibs_local_port){
		.gsi.port = (int)port->number,
		.instance = world->device_generation,
		.guid = fake_port_guid(port),
		.state = fake_state(port),
		.lid = fake_addressed(port)->lid,
		.sm_lid = fake->sm_lid,
		.full_member = !fake->limited_member,
	};
	snprintf(local->gsi.device, sizeof(local->gsi.device), "%s", name);
	local->smi = local->gsi;
	return 0;
}
