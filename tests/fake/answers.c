/* The subnet management attributes that the model expects from ibsim. */
#include <string.h>

#include "fabric.h"

/* PortInfo's codes in its base, extended and second extended speed fields. */
static const struct speed {
	const char *name;
	uint8_t base, ext, ext2;
	double lane_gbps; /* of data */
} speeds[] = {
	{ "SDR", 1, 0, 0, 2 },	  { "DDR", 2, 0, 0, 4 },
	{ "QDR", 4, 0, 0, 8 },	  { "FDR10", 4, 0, 0, 10 },
	{ "FDR", 4, 1, 0, 13.6 }, { "EDR", 4, 2, 0, 25 },
	{ "HDR", 4, 4, 0, 50 },	  { "NDR", 4, 8, 0, 100 },
	{ "XDR", 4, 0, 1, 200 },
};

static const uint8_t width_codes[13] = {
	[1] = 1, [2] = 16, [4] = 2, [8] = 4, [12] = 8
};

unsigned fake_speed(const char *name)
{
	for (unsigned i = 0; i < IBS_ARRAY_SIZE(speeds); i++)
		if (!strcmp(speeds[i].name, name))
			return i;
	fake_die("no speed %s", name);
}

const char *fake_speed_name(unsigned speed)
{
	return speeds[speed].name;
}

double fake_mode_bps(struct fake_mode mode)
{
	return mode.width * speeds[mode.speed].lane_gbps * 1e9;
}

static void put_node_info(const struct fake_port *at, uint8_t *data)
{
	static const uint8_t types[] = { [IBS_HCA] = 1,
					 [IBS_SHARP] = 1,
					 [IBS_SWITCH] = 2,
					 [IBS_ROUTER] = 3 };
	const struct fake_node *node = at->node;

	data[0] = data[1] = 1;
	data[2] = types[node->type];
	data[3] = (uint8_t)node->port_count;
	put_be(data + 4, 8, node->system_guid);
	put_be(data + 12, 8, node->guid);
	put_be(data + 20, 8, fake_port_guid(at));
	put_be(data + 30, 2, node->device_id);
	put_be(data + 32, 4, node->revision);
	data[36] = (uint8_t)at->number;
	put_be(data + 37, 3, node->vendor_id);
}

static void put_mode(const struct fake_port *port, uint8_t *data)
{
	const struct speed *active = &speeds[port->mode.speed];
	struct speed enabled = { 0 };

	for (unsigned lanes = 1; lanes <= port->best.width; lanes++)
		data[29] = data[30] |= width_codes[lanes];
	for (unsigned i = 0; i <= port->best.speed; i++) {
		enabled.base |= speeds[i].base;
		enabled.ext |= speeds[i].ext;
		enabled.ext2 |= speeds[i].ext2;
	}
	data[31] = width_codes[port->mode.width];
	data[32] |= enabled.base << 4;
	data[35] = active->base << 4 | enabled.base;
	data[56] = active->ext2 << 5 | enabled.ext2 << 3 | enabled.ext2;
	data[62] = active->ext << 4 | enabled.ext;
	data[63] = enabled.ext;
}

static void put_port_info(struct fake_port *port, uint8_t *data)
{
	enum {
		MTU_4096 = 5,
		EIGHT_LANES = 4,
		IS_SM = 0x2,
		EXT_SPEEDS_AND_MASK2 = 0xc000,
		PORT_INFO_EXT_AND_ALL_SPEEDS = 0x1c02
	};
	const struct fake_node *node = port->node;
	unsigned state = fake_state(port);
	unsigned phys_state = state != IBS_STATE_DOWN ? IBS_PHYS_LINK_UP :
			      port->disabled	      ? IBS_PHYS_DISABLED :
							IBS_PHYS_POLLING;

	if (node->type != IBS_SWITCH || !port->number) {
		put_be(data + 16, 2, fake_addressed(port)->lid);
		put_be(data + 18, 2, fake->sm_lid);
		put_be(data + 20, 4,
		       EXT_SPEEDS_AND_MASK2 | (node->model->is_sm ? IS_SM : 0));
		put_be(data + 60, 2, PORT_INFO_EXT_AND_ALL_SPEEDS);
	}
	data[32] = (uint8_t)state;
	data[33] = (uint8_t)(phys_state << 4);
	data[34] = node->type == IBS_HCA ? fake->lmc : 0;
	data[36] = MTU_4096 << 4;
	data[43] = (fake->one_lane ? 1 : EIGHT_LANES) << 4;
	put_mode(port, data);
}

static struct target target_of(struct fake_port *at, const uint8_t *mad)
{
	bool sm_info = is_smp_class(mad[MAD_CLASS]) &&
		       mad_attribute(mad) == SMP_SM_INFO;
	unsigned plane = mad[MAD_DATA + 1];
	bool of_plane = at->node->planes && mad[MAD_CLASS] == CLASS_PMA &&
			plane && plane <= at->node->port_count;

	return (struct target){ at->node->model, of_plane ? plane : at->number,
				!sm_info, at->node->vendor_id,
				at->node->device_id };
}

bool fake_accepts(struct fake_port *at, const struct packet *request)
{
	struct target target = target_of(at, request->mad);

	if (request->mad[MAD_CLASS] == FAKE_CLASS_SA &&
	    (!at->node->model->is_sm || fake->sa == FAKE_SA_SILENT))
		return false;
	return agent_accepts(&target, request);
}

void fake_answer(struct fake_port *at, const struct packet *request,
		 struct packet *reply)
{
	struct target target = target_of(at, request->mad);
	struct fake_node *node = at->node;
	unsigned attribute = mad_attribute(request->mad);
	unsigned number = request->mad[MAD_MODIFIER + 3];

	*reply = (struct packet){ .mad[MAD_METHOD] = METHOD_GET_RESPONSE };
	if (!number && node->type != IBS_SWITCH)
		number = at->number;
	if (is_smp_class(request->mad[MAD_CLASS])) {
		if (attribute == ATTR_NODE_INFO)
			put_node_info(at, reply->mad + MAD_DATA);
		if (attribute == SMP_PORT_INFO && number <= node->port_count)
			put_port_info(&node->ports[number],
				      reply->mad + MAD_DATA);
	}
	fake_tables_answer(node, request->mad, reply->mad);
	agent_answer(&target, request, reply);
}
