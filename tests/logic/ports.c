#define LOGIC_KEEP_CALLER
#include "ports.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void build_planar_tree(void)
{
	fake_do("speed XDR");
	fake_do(SMALL_TREE);
	for (unsigned i = 0; i < fake->node_count; i++)
		fake_do("silence %s lid-smps", fake->nodes[i].name);
}

unsigned cabled_ports(void)
{
	unsigned cabled = 0;

	for (unsigned i = 0; i < fake->port_count; i++)
		cabled += fake->ports[i].peer != NULL;
	return cabled;
}

struct fake_port *port_of(const struct record *record)
{
	uint64_t guid = strtoull(text(record, "node_guid"), NULL, 16);
	struct fake_node *node = fake->nodes;

	while (node->guid != guid)
		assert_true(++node < fake->nodes + fake->node_count);
	assert_in_range(integer(record, "port"), 1, node->port_count);
	return &node->ports[integer(record, "port")];
}

const struct record *port_by_guid(const char *place)
{
	return one("ib_port node_guid=%#018" PRIx64 " port=%u",
		   fake_node(place)->guid, fake_port(place)->number);
}

bool is_whole(void)
{
	return count("ib_port") == cabled_ports() &&
	       count(PORTS_READ " state=4 reachable=1") == cabled_ports();
}

static void assert_true_to_its_cable(const struct record *record,
				     const struct fake_port *port)
{
	/* Data rates from the specification, SDR to XDR. */
	static const double lane_bps[] = {
		2e9,  4e9,  8e9,   10e9,  14.0625e9 * 64 / 66,
		25e9, 50e9, 100e9, 200e9,
	};
	static const char *const types[] = { [IBS_SWITCH] = "switch",
					     [IBS_HCA] = "hca",
					     [IBS_ROUTER] = "router",
					     [IBS_SHARP] = "sharp" };
	double bps = port->mode.width * lane_bps[port->mode.speed];

	assert_has(record,
		   "node_guid=%#018" PRIx64 " node_type=%s "
		   "peer_guid=%#018" PRIx64 " peer_port=%u width=%u speed=%s "
		   "up=1 reachable=1 state=4 phys_state=5 rcv_errors",
		   port->node->guid, types[port->node->type],
		   port->peer->node->guid, port->peer->number, port->mode.width,
		   fake_speed_name(port->mode.speed));
	assert_near(record, "rate_bps", bps, bps * 1e-4);
}

void assert_whole_fabric(void)
{
	bool seen[FAKE_MAX_PORTS] = { false };

	FOR_EACH (record, "ib_port") {
		const struct fake_port *port = port_of(record);

		assert_true(port->peer && !seen[port - fake->ports]);
		seen[port - fake->ports] = true;
		assert_true_to_its_cable(record, port);
	}
	assert_int_equal(count("ib_port"), cabled_ports());
}

void assert_only_down(const char *place)
{
	const struct fake_port *end = fake_port(place);

	for (int i = 0; i < 2; i++, end = end->peer)
		assert_has(one("ib_port node=%s port=%u", end->node->name,
			       end->number),
			   "up=0");
	assert_int_equal(count("ib_port up=0"), 2);
}

unsigned assert_only_silent(const char *const *nodes)
{
	unsigned silent_ports = 0;

	FOR_EACH (record, "ib_port") {
		const char *name = port_of(record)->node->name;
		bool silent = false;

		for (const char *const *node = nodes; *node; node++)
			silent |= !strcmp(*node, name);
		assert_has(record, silent ? "reachable=0 !rcv_errors" :
					    "reachable=1 rcv_errors");
		silent_ports += silent;
	}
	assert_int_equal(count("ib_port"), cabled_ports());
	return silent_ports;
}

void set_distinct(struct fake_port *port)
{
	struct counter *counters = fake_bank(port)->counters;

	for (unsigned i = 0; i < C_COUNT; i++)
		counters[i] = (struct counter){ .base = i + 1 };
}
