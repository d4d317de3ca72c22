/* The subnet management agent: ibsim's answers, corrected and completed. */
#include <string.h>

#include "agents.h"

enum {
	PHYSICAL_LINK_UP = 5,
	RESPONSE_TIME_BYTE = 52
};

static void correct_port_info(const struct port *port, uint8_t *data)
{
	if (data[33] >> 4 != PHYSICAL_LINK_UP)
		return;
	for (unsigned i = 0; i < SMP_DATA_SIZE; i++)
		data[i] = (uint8_t)((data[i] & ~port->mask[i]) | port->bits[i]);
}

static unsigned answer_for_port(const struct target *target,
				const uint8_t *request, uint8_t *data)
{
	unsigned number = request[MAD_MODIFIER + 3];

	if (number > target->node->port_count)
		return STATUS_BAD_FIELD;
	if (number == 0 && !target->node->is_switch)
		number = target->port;

	const struct port *port = world_port(target->node, number);

	if (mad_attribute(request) == SMP_PORT_INFO) {
		/* A switch states it on port 0 alone. */
		if (target->node->smp_time &&
		    (!number || !target->node->is_switch))
			data[RESPONSE_TIME_BYTE] = target->node->smp_time;
		put_be(data, 8, agent_m_key(target));
		correct_port_info(port, data);
		return 0;
	}
	memset(data, 0, SMP_DATA_SIZE);
	if (mad_attribute(request) == SMP_PORT_INFO_EXTENDED) {
		if (port->fec_mode == UINT16_MAX)
			return STATUS_UNSUPPORTED;
		put_be(data, 4, 1); /* FECModeActive is valid */
		put_be(data + 4, 2, port->fec_mode);
	} else {
		data[7] = data[11] = port->fdr10_enabled;
		data[15] = port->fdr10_active;
	}
	return 0;
}

static void invent_sm_info(const struct target *target, uint8_t *data)
{
	const struct node *node = target->node;

	memset(data, 0, SMP_DATA_SIZE);
	put_be(data, 8, node->guid + (node->is_switch ? 0 : target->port));
	put_be(data + 16, 4, node->sm_stalled ? 4711 : now_ns() / 100000);
	data[20] = (uint8_t)(node->sm_priority << 4 | node->sm_state);
}

unsigned sma_answer(const struct target *target, const uint8_t *request,
		    uint8_t *data)
{
	switch (mad_attribute(request)) {
	case ATTR_NODE_INFO:
		put_be(data + 37, 3, target->vendor_id);
		return 0;
	case SMP_NODE_DESCRIPTION:
		memcpy(data, target->node->description, SMP_DATA_SIZE);
		return 0;
	case SMP_PORT_INFO:
	case SMP_PORT_INFO_EXTENDED:
	case SMP_MELLANOX_PORT_INFO:
		return answer_for_port(target, request, data);
	case SMP_REGISTER_TLV: /* so mstflint goes on to class 0x0A at once */
		return STATUS_UNSUPPORTED;
	case SMP_SM_INFO:
		if (target->node->is_sm)
			invent_sm_info(target, data);
		return 0;
	default:
		return 0;
	}
}
