/* rdma_cm finds a peer's queue pair by its IP address, with no connection. */
#include "rdma.h"

#include "base/hash.h"

#define STEP_TIMEOUT_MS 2000

void *ibs_rdma_look_up(void *self, struct ibs_station *station,
		       const struct ibs_ip *address, struct ibs_probed *target)
{
	const struct ibs_rdma *rdma = self;
	union ibs_socket_address from =
		ibs_ip_socket(&station->local.address, 0);
	union ibs_socket_address to = ibs_ip_socket(address, IBS_SERVICE_PORT);
	struct rdma_cm_id *id;

	if (rdma_create_id(rdma->channel, &id, target, RDMA_PS_UDP))
		return NULL;
	if (!rdma_resolve_addr(id, &from.any, &to.any, STEP_TIMEOUT_MS))
		return id;
	rdma_destroy_id(id);
	return NULL;
}

void ibs_rdma_end_look_up(void *self, void *look_up)
{
	(void)self;
	rdma_destroy_id(look_up);
}

static struct rdma_conn_param greeting(const struct ibs_queue *queue,
				       enum ibs_message_type type,
				       uint8_t bytes[IBS_PROBE_BYTES])
{
	struct ibs_message message = { type };

	if (type == IBS_MESSAGE_WELCOME)
		message.token = queue->station.token;
	return (struct rdma_conn_param){
		.private_data = bytes,
		.private_data_len =
			(uint8_t)ibs_message_encode(bytes, &message),
		.qp_num = queue->id->qp->qp_num,
	};
}

/* What is needed of an event, which must be returned before its id can go. */
struct happening {
	struct rdma_cm_event event;
	struct ibs_message message; /* its type is 0 if there is none */
};

static void welcome(const struct happening *what)
{
	const struct ibs_queue *queue = what->event.listen_id->context;
	uint8_t bytes[IBS_PROBE_BYTES];
	struct rdma_conn_param reply =
		greeting(queue, IBS_MESSAGE_WELCOME, bytes);

	if (what->message.type == IBS_MESSAGE_HELLO)
		rdma_accept(what->event.id, &reply);
	rdma_destroy_id(what->event.id);
}

/* RoCE switches go by the VLAN priority, or by the top three bits of DSCP. */
static void set_service_level(struct ibv_ah_attr *attributes, bool roce,
			      int level)
{
	attributes->sl = (uint8_t)(roce ? level & 7 : level);
	if (roce)
		attributes->grh.traffic_class = (uint8_t)(attributes->sl << 5);
}

static void arrive(struct ibs_rdma *self, struct ibs_probed *target,
		   const struct happening *what)
{
	const struct ibs_options *options = self->options;
	struct ibv_ah_attr attributes = what->event.param.ud.ah_attr;

	if (what->message.type != IBS_MESSAGE_WELCOME) {
		ibs_prober_missed(self->prober, target, IBS_CONTACT_REFUSED);
		return;
	}
	if (options->latency_service_level_given)
		set_service_level(&attributes, target->station->local.routable,
				  options->latency_service_level);

	/* Not the LID, which a new subnet manager may change. */
	uint64_t route = ibs_hash_bytes(attributes.sl + 1U, &target->address,
					sizeof(target->address));
	struct ibs_way *way = ibs_way_create(
		ibv_create_ah(ibs_queue_of(target->station)->domain,
			      &attributes),
		what->event.param.ud.qp_num);

	route = ibs_hash_bytes(route,
			       &what->event.id->route.addr.addr.ibaddr.dgid,
			       sizeof(union ibv_gid));
	if (way)
		ibs_prober_found(self->prober, target, way, what->message.token,
				 route);
	else
		ibs_prober_missed(self->prober, target, IBS_CONTACT_SILENT);
}

static void advance(struct ibs_rdma *self, const struct happening *what)
{
	struct rdma_cm_id *id = what->event.id;
	struct ibs_probed *target = id->context;
	uint8_t bytes[IBS_PROBE_BYTES];
	struct rdma_conn_param hello = greeting(ibs_queue_of(target->station),
						IBS_MESSAGE_HELLO, bytes);
	/* A positive status is the word of the other kernel. */
	bool refused = what->event.event == RDMA_CM_EVENT_UNREACHABLE &&
		       what->event.status > 0;

	if (what->event.event == RDMA_CM_EVENT_ESTABLISHED) {
		arrive(self, target, what);
		return;
	}
	if ((what->event.event == RDMA_CM_EVENT_ADDR_RESOLVED &&
	     !rdma_resolve_route(id, STEP_TIMEOUT_MS)) ||
	    (what->event.event == RDMA_CM_EVENT_ROUTE_RESOLVED &&
	     !rdma_connect(id, &hello)))
		return;
	ibs_prober_missed(self->prober, target,
			  refused ? IBS_CONTACT_REFUSED : IBS_CONTACT_SILENT);
}

void ibs_rdma_hear_channel(struct ibs_rdma *self)
{
	struct rdma_cm_event *event;

	if (rdma_get_cm_event(self->channel, &event))
		return;

	struct happening what = { *event };

	if (!ibs_message_decode(event->param.ud.private_data,
				event->param.ud.private_data_len,
				&what.message))
		what.message.type = 0;
	rdma_ack_cm_event(event);
	switch (what.event.event) {
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
	case RDMA_CM_EVENT_ADDR_CHANGE:
		self->must_leave = true;
		break;
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		welcome(&what);
		break;
	default:
		advance(self, &what);
	}
}
