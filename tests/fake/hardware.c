/* Keeps the model's chassis, ports and modules in step with the fake's. */
#include <inttypes.h>
#include <string.h>

#include "fabric.h"

#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

struct phy *fake_phy(const struct fake_port *port)
{
	return world_phy(port->node->model, port->number);
}

static struct fake_port *twin_of(const struct fake_port *port)
{
	unsigned twin = fake_phy(port)->twin;

	return twin ? &port->node->ports[twin] : NULL;
}

struct module *fake_module(const struct fake_port *port)
{
	struct phy *phy = fake_phy(port);

	return &(phy->is_second_twin ? fake_phy(twin_of(port)) : phy)->module;
}

void fake_add_hardware(struct fake_node *node)
{
	struct chassis *chassis = &node->model->chassis;

	chassis->celsius = 50;
	for (unsigned n = 1; n <= TACHOMETERS; n++)
		chassis->rpm[n - 1] = (uint16_t)(6000 + 100 * n);
	for (unsigned number = 0; number <= node->port_count; number++)
		*fake_phy(&node->ports[number]) = (struct phy){
			.raw_ber = 4e-9, .fec = 12, .mapped_lanes = 4
		};
}

void fake_restart_hardware(struct fake_node *node)
{
	node->model->chassis.booted_ns =
		(int64_t)hardware_now_ns() - IBS_NS_PER_S;
	for (unsigned number = 1; number <= node->port_count; number++)
		phy_clear(fake_phy(&node->ports[number]));
}

void fake_link_changed(const struct fake_port *port)
{
	struct phy *phy = fake_phy(port);
	bool was_up = phy->link == LINK_UP;

	/* A link that is there from the start is as old as its devices. */
	if (was_up || fake->now_ns > FAKE_START_NS)
		phy_settle(phy);
	if (was_up)
		phy->lit_while_down = 0;
	if (port->peer && !port->pulled)
		phy->link = LINK_UP;
	else
		phy->link = port->disabled ? LINK_DISABLED : LINK_POLLING;
	phy->speed = (uint8_t)port->mode.speed;
	phy->lanes = (uint8_t)IBS_MIN(port->mode.width, MODULE_LANES);
	phy->mapped_lanes = (uint8_t)IBS_MIN(port->best.width, MODULE_LANES);
	phy->is_internal = port->peer && port->peer->node->type == IBS_SHARP;
}

void fake_put_text(char *field, size_t size, const char *text)
{
	memset(field, 0, size);
	memcpy(field, text, strnlen(text, size));
}

/* Returns false if that very part is there already. */
static bool renew(struct module *module, unsigned kind, const char *serial)
{
	static const char *const parts[] = {
		[MODULE_COPPER] = "MCP4Y10-N002",
		[MODULE_ACTIVE_COPPER] = "MCA4J80-N004",
		[MODULE_AOC] = "MFS1S00-H010V",
		[MODULE_TRANSCEIVER] = "MMA4Z00-NS",
	};

	if (module->kind == kind &&
	    !strncmp(module->serial, serial, sizeof(module->serial)))
		return false;
	*module = (struct module){ .vendor = "NVIDIA",
				   .celsius = 61,
				   .volts = 3.3F,
				   .kind = (uint8_t)kind,
				   .is_qsfp = module->is_qsfp };
	fake_put_text(module->part, sizeof(module->part), parts[kind]);
	fake_put_text(module->serial, sizeof(module->serial), serial);
	for (unsigned lane = 0; lane < MODULE_LANES; lane++) {
		module->tx_dbm[lane] = 1;
		module->bias_ma[lane] = 8;
	}
	return true;
}

/* A cable from a twin-port module has an end for each port. */
static void fit(const struct fake_port *port, unsigned kind, const char *serial)
{
	const struct fake_port *twin = twin_of(port);

	if (!renew(fake_module(port), kind, serial) ||
	    kind == MODULE_TRANSCEIVER)
		return;
	if (port->peer)
		fit(port->peer, kind, serial);
	if (twin && twin->peer)
		fit(twin->peer, kind, serial);
}

static uint64_t end_id(const struct fake_port *port)
{
	return port->node->guid << 8 | port->number;
}

void fake_fit_module(const struct fake_port *port, unsigned kind,
		     const char *serial)
{
	bool has_two_ends = port->peer && kind != MODULE_TRANSCEIVER;
	uint64_t near = end_id(port);
	uint64_t far = has_two_ends ? end_id(port->peer) : 0;
	uint64_t id = IBS_MIN(near, far) * GOLDEN + IBS_MAX(near, far);
	char derived[16];

	snprintf(derived, sizeof(derived), "MT%012" PRIX64, id * GOLDEN >> 16);
	fit(port, kind, serial ? serial : derived);
}

/* Transceivers stay in their cages when the fibre between them moves. */
void fake_cable_changed(const struct fake_port *port)
{
	struct module *module = fake_module(port);

	fake_link_changed(port);
	if (module->kind == MODULE_TRANSCEIVER)
		return;
	if (!port->peer) {
		if (!twin_of(port))
			module->kind = MODULE_NONE;
	} else if (fake_module(port->peer)->kind == MODULE_TRANSCEIVER) {
		fake_fit_module(port, MODULE_TRANSCEIVER, NULL);
	} else {
		fake_fit_module(port, MODULE_COPPER, NULL);
	}
}

void fake_twin(const struct fake_port *first, const struct fake_port *second)
{
	const struct module *module = fake_module(first);
	char serial[sizeof(module->serial) + 1] = "";

	if (first->node != second->node || first == second || twin_of(first) ||
	    twin_of(second))
		die("twins are two single ports of one node");
	fake_phy(first)->twin = (uint8_t)second->number;
	fake_phy(second)->twin = (uint8_t)first->number;
	fake_phy(second)->is_second_twin = true;
	memcpy(serial, module->serial, sizeof(module->serial));
	if (second->peer && module->kind != MODULE_NONE &&
	    module->kind != MODULE_TRANSCEIVER)
		fit(second->peer, module->kind, serial);
}

uint64_t fake_register_requests(const char *node)
{
	return fake_node(node)->model->chassis.requests;
}
