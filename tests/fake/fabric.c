#include "fabric.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_GUID UINT64_C(0x0002c90300000000)

struct fake_fabric *fake;
static struct port *model_ports;
static struct phy *model_phys;
static struct bank *model_banks;

void fake_die(const char *format, ...)
{
	char why[512];
	va_list args;

	va_start(args, format);
	vsnprintf(why, sizeof(why), format, args);
	va_end(args);
	die(why);
}

void fake_fabric_create(void)
{
	fake = calloc(1, sizeof(*fake));
	world = calloc(1,
		       sizeof(*world) + FAKE_MAX_NODES * sizeof(struct node));
	model_ports = calloc(FAKE_MAX_PORTS, sizeof(*model_ports));
	/* Large, so each node sets only its own. */
	model_phys = malloc(FAKE_MAX_PORTS * sizeof(*model_phys));
	if (!fake || !world || !model_ports || !model_phys)
		die("out of memory");
	world_attach(model_ports, model_phys, NULL);
	world->latency_ns = 10000;
	world->service_ns = 100000;
	world->register_ns = 1000000;
	fake->now_ns = FAKE_START_NS;
	fake->discovery_ns = 10 * IBS_NS_PER_MS;
	fake->speed = fake_speed("HDR");
	fake->seed = 1;
}

void fake_fabric_destroy(void)
{
	fake_tables_destroy();
	free(fake);
	free(world);
	free(model_ports);
	free(model_phys);
	free(model_banks);
	model_banks = NULL;
}

/* Few ports count anything, and a bank is large. Bank 0 stays all zero. */
struct bank *fake_bank(struct fake_port *port)
{
	struct port *model = fake_model_port(port);

	if (!model->bank) {
		size_t used = ++fake->bank_count;

		if (!(used & (used - 1))) {
			model_banks = reallocarray(model_banks, 2 * used,
						   sizeof(*model_banks));
			if (!model_banks)
				die("out of memory");
			world_attach(model_ports, model_phys, model_banks);
		}
		memset(&model_banks[used], 0, sizeof(*model_banks));
		model->bank = (uint32_t)used;
	}
	return &model_banks[model->bank];
}

struct fake_node *fake_add_node(enum ibs_node_type type, const char *name,
				unsigned port_count)
{
	if (fake->node_count == FAKE_MAX_NODES ||
	    fake->port_count + port_count >= FAKE_MAX_PORTS)
		die("the fake fabric is full");

	struct node *model = &world->nodes[fake->node_count];
	struct fake_node *node = &fake->nodes[fake->node_count++];
	bool is_switch = type == IBS_SWITCH;
	uint64_t guid = FIRST_GUID + 0x10 * fake->node_count;

	*node = (struct fake_node){ .type = type,
				    .vendor_id = 0x2c9,
				    .device_id = is_switch ? 0xd2f0 : 0x101b,
				    .guid = guid,
				    .system_guid = guid,
				    .port_count = port_count,
				    .ports = &fake->ports[fake->port_count],
				    .model = model };
	snprintf(node->name, sizeof(node->name), "%s", name);
	snprintf(model->description, sizeof(model->description), "%s", name);
	model->guid = guid;
	model->is_switch = is_switch;
	model->first_port = fake->port_count;
	model->port_count = port_count;
	/* What a real switch and a real adapter answered. */
	model->capabilities = is_switch ? 0x5300 : 0x5a00;
	model->capabilities2 = is_switch ? 0x2 : 0;
	for (unsigned number = 0; number <= port_count; number++) {
		struct fake_mode mode = { 4, fake->speed };

		node->ports[number] =
			(struct fake_port){ node, number, .mode = mode,
					    .best = mode };
		fake_model_port(&node->ports[number])->fec_mode = 2;
	}
	fake_add_hardware(node);
	fake->port_count += port_count + 1;
	if (type == IBS_HCA && !fake->local)
		fake->local = &node->ports[1];
	return node;
}

void fake_cable(struct fake_port *a, struct fake_port *b)
{
	struct fake_port *ends[] = { a, b };
	bool is_new = a->peer != b;

	for (int i = 0; i < 2 && is_new; i++) {
		if (ends[i]->peer) {
			ends[i]->peer->peer = NULL;
			fake_cable_changed(ends[i]->peer);
		}
	}
	for (int i = 0; i < 2; i++) {
		ends[i]->peer = ends[!i];
		ends[i]->pulled = false;
		ends[i]->state = IBS_STATE_INIT;
	}
	for (int i = 0; i < 2; i++)
		(is_new ? fake_cable_changed : fake_link_changed)(ends[i]);
}

struct fake_node *fake_node(const char *place)
{
	size_t length = strcspn(place, ":");

	for (unsigned i = 0; i < fake->node_count; i++)
		if (strlen(fake->nodes[i].name) == length &&
		    !strncmp(fake->nodes[i].name, place, length))
			return &fake->nodes[i];
	fake_die("no node %s", place);
}

struct fake_port *fake_port(const char *place)
{
	struct fake_node *node = fake_node(place);
	const char *colon = strchr(place, ':');
	unsigned long number = colon ? strtoul(colon + 1, NULL, 10) : 1;

	if (number > node->port_count)
		fake_die("no port %s", place);
	return &node->ports[number];
}

struct fake_port *fake_addressed(struct fake_port *port)
{
	struct fake_node *node = port->node;

	if (node->type == IBS_SWITCH)
		return &node->ports[0];
	return node->planes ? &node->ports[1] : port;
}

uint64_t fake_port_guid(const struct fake_port *port)
{
	const struct fake_node *node = port->node;

	if (node->type == IBS_SWITCH)
		return node->guid;
	return node->guid + (node->planes ? 1 : port->number);
}

struct port *fake_model_port(const struct fake_port *port)
{
	return world_port(port->node->model, port->number);
}

unsigned fake_state(const struct fake_port *port)
{
	if (!port->number)
		return IBS_STATE_ACTIVE;
	if (!port->peer || port->pulled)
		return IBS_STATE_DOWN;
	return port->held_state ? port->held_state : port->state;
}

void fake_route(void)
{
	memset(fake->routes, 0, sizeof(fake->routes));
	for (unsigned i = 0; i < fake->port_count; i++) {
		struct fake_port *port = &fake->ports[i];
		struct fake_port *addressed = fake_addressed(port);

		if (!port->peer || port->pulled)
			continue;
		port->state = IBS_STATE_ACTIVE;
		if (!addressed->lid) {
			unsigned spare = fake_lid_count(addressed) - 1;

			addressed->lid =
				(uint16_t)((fake->last_lid | spare) + 1);
			fake->last_lid = (uint16_t)(addressed->lid + spare);
		}
		fake->routes[addressed->lid] = addressed;
	}
	fake_tables_write();
}

void fake_reassign_lids(void)
{
	for (unsigned i = 0; i < fake->port_count; i++)
		if (fake->ports[i].lid)
			fake->ports[i].lid =
				fake->ports[i].lid % fake->last_lid + 1;
	fake->sm_lid = fake->sm_lid % fake->last_lid + 1;
	fake_route();
}

/* Routes go round a link that fails at once, as if the manager took no time. */
static void reach_beyond(const struct fake_port *port)
{
	if (!port->number || fake_state(port) != IBS_STATE_ACTIVE)
		return;

	struct fake_node *next = port->peer->node;

	if (next->type != IBS_SWITCH || next->reached)
		return;
	next->reached = true;
	for (unsigned number = 1; number <= next->port_count; number++)
		reach_beyond(&next->ports[number]);
}

static bool is_reached(const struct fake_port *port)
{
	if (port == fake->local || port->node->reached)
		return true;
	return port->number && fake_state(port) == IBS_STATE_ACTIVE &&
	       (port->peer == fake->local || port->peer->node->reached);
}

static struct fake_port *by_lid(unsigned lid)
{
	struct fake_port *port = lid <= IBS_MAX_LID ? fake->routes[lid] : NULL;

	if (!fake->reach_known) {
		for (unsigned i = 0; i < fake->node_count; i++)
			fake->nodes[i].reached = false;
		reach_beyond(fake->local);
		fake->reach_known = true;
	}
	if (!port || port->lid != lid || !fake_tables_carry(port))
		return NULL;
	for (unsigned n = 1; port->node->planes && n <= port->node->port_count;
	     n++)
		if (is_reached(&port->node->ports[n]))
			return &port->node->ports[n];
	return is_reached(port) ? port : NULL;
}

static struct fake_port *by_path(const uint8_t *mad)
{
	struct fake_port *at = fake->local;

	for (unsigned hop = 1; hop <= mad[MAD_HOP_COUNT]; hop++) {
		unsigned out = mad[MAD_PATH + hop];
		bool forwards = hop == 1 ? out == at->number :
					   at->node->type == IBS_SWITCH;

		if (!forwards || !out || out > at->node->port_count ||
		    fake_state(&at->node->ports[out]) == IBS_STATE_DOWN)
			return NULL;
		at = at->node->ports[out].peer;
	}
	return at;
}

struct fake_port *fake_deliver(unsigned lid, const uint8_t *mad)
{
	return mad[MAD_CLASS] == CLASS_DR ? by_path(mad) : by_lid(lid);
}
