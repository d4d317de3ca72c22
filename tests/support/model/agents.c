#include "agents.h"

#include <arpa/inet.h>
#include <string.h>

#include "vendor.h"

enum {
	CC_SWITCH_SETTING = 0x14
};

/* The classes of which ibsim's answers play no part. */
static bool is_modelled(unsigned class)
{
	return class == CLASS_PMA || class == CLASS_CC || class == CLASS_VENDOR;
}

bool agent_needs_ibsim(const uint8_t *mad)
{
	unsigned class = mad[MAD_CLASS];

	if (!is_smp_class(class))
		return !is_modelled(class);
	switch (mad_attribute(mad)) {
	case SMP_NODE_DESCRIPTION:
	case ATTR_NODE_INFO:
	case SMP_PORT_INFO_EXTENDED:
	case SMP_REGISTER_TLV:
	case SMP_MELLANOX_PORT_INFO:
		return false;
	default:
		return true;
	}
}

static bool is_sm_info(const uint8_t *mad)
{
	return is_smp_class(mad[MAD_CLASS]) &&
	       mad_attribute(mad) == SMP_SM_INFO;
}

bool agent_is_a_process(const uint8_t *mad)
{
	return is_sm_info(mad) ||
	       (!is_smp_class(mad[MAD_CLASS]) && agent_needs_ibsim(mad));
}

struct target agent_target(const uint8_t *node_info)
{
	struct target target = {
		.node = world_node(get_be(node_info + 12, 8)),
		.port = node_info[36],
		.vendor_id = (uint32_t)get_be(node_info + 37, 3),
		.device_id = (uint32_t)get_be(node_info + 30, 2),
	};

	if (target.node && target.node->vendor_id)
		target.vendor_id = target.node->vendor_id;
	return target;
}

uint64_t agent_m_key(const struct target *target)
{
	const struct node *node = target->node;
	uint64_t own =
		world_port(node, node->is_switch ? 0 : target->port)->m_key;

	return own ? own : world->m_key;
}

static bool has_the_keys(const struct target *target,
			 const struct packet *request)
{
	const struct node *node = target->node;
	uint32_t qp = ntohl(request->header.qpn);
	uint32_t q_key = ntohl(request->header.qkey);

	if (is_smp_class(request->mad[MAD_CLASS]))
		return !agent_m_key(target) || get_be(request->mad + MAD_M_KEY,
						      8) == agent_m_key(target);
	if (qp == 1)
		return q_key == GSI_QKEY;
	return qp == node->redirect_qp && q_key == REDIRECT_QKEY;
}

bool agent_accepts(const struct target *target, const struct packet *request)
{
	struct node *node = target->node;
	unsigned class = request->mad[MAD_CLASS];
	unsigned deaf = is_smp_class(class) ? DEAF_TO_SMP : DEAF_TO_PMA;

	if (class == CLASS_SMP)
		deaf |= DEAF_TO_LID_SMPS;
	node->requests++;
	node->chassis.requests += class == CLASS_VENDOR;
	if (!has_the_keys(target, request)) {
		world->stats.misaddressed++;
		return false;
	}
	if (class == CLASS_VENDOR && !vendor_accepts(target, request->mad))
		return false;
	if (node->deaf & (class == CLASS_DR ? deaf : deaf | DEAF_TO_LIDS))
		return false;
	return target->ibsim_answered ||
	       (node->is_sm && is_sm_info(request->mad));
}

uint64_t agent_service_ns(const struct node *node, const uint8_t *mad)
{
	if (mad[MAD_CLASS] == CLASS_VENDOR)
		return node->chassis.service_ns ? node->chassis.service_ns :
						  world->register_ns;
	return node->service_ns ? node->service_ns : world->service_ns;
}

static unsigned cc_answer(const struct node *node, const uint8_t *request,
			  uint8_t *data)
{
	unsigned attribute = mad_attribute(request);

	if (request[MAD_VERSION] != 2)
		return STATUS_BAD_VERSION;
	if (request[MAD_METHOD] != METHOD_GET)
		return STATUS_UNSUPPORTED;
	if (attribute == ATTR_CLASS_PORT_INFO) {
		data[0] = 1;
		data[1] = 2;
		return 0;
	}
	if (attribute != CC_SWITCH_SETTING || !node->is_switch)
		return STATUS_UNSUPPORTED;
	put_be(data, 4, 0x1f); /* Control_Map: every field is valid */
	data[68] = (uint8_t)(node->cc_threshold << 4);
	return 0;
}

void agent_answer(const struct target *target, const struct packet *request,
		  struct packet *reply)
{
	unsigned class = request->mad[MAD_CLASS];
	uint8_t *mad = reply->mad, *data = mad + MAD_DATA;
	bool from_ibsim =
		agent_needs_ibsim(request->mad) && target->ibsim_answered;
	unsigned status =
		from_ibsim ? (unsigned)get_be(mad + MAD_STATUS, 2) : 0;

	if (is_modelled(class))
		memset(mad, 0, MAD_SIZE);
	if (class == CLASS_PMA)
		status = pma_answer(target, request, data);
	else if (class == CLASS_CC)
		status = cc_answer(target->node, request->mad, data);
	else if (class == CLASS_VENDOR)
		status = vendor_answer(target, request->mad, mad);
	else if (is_smp_class(class) && !(status & ~STATUS_RETURNING))
		status = sma_answer(target, request->mad, data);

	uint8_t method = from_ibsim ? mad[MAD_METHOD] : METHOD_GET_RESPONSE;

	memcpy(mad, request->mad, MAD_HEADER_SIZE);
	mad[MAD_METHOD] = method;
	put_be(mad + MAD_STATUS, 2,
	       class == CLASS_DR ? status | STATUS_RETURNING : status);
	reply->header = (struct ib_user_mad_hdr){
		.id = request->header.id,
		.length = sizeof(*reply),
		.qpn = request->header.qpn,
		.lid = request->header.lid,
		.pkey_index = request->header.pkey_index,
	};
}
