/* The fake's verbs reach the registers. The layouts themselves are checked by
 * ../integration/test_model_registers.py. */
#include <arpa/inet.h>
#include <string.h>

#include "../support/model/vendor.h"
#include "../unit/unit.h"
#include "fabric.h"

enum {
	PMLP = 0x5002,
	PPCNT = 0x5008,
	PLIB = 0x500a,
	PDDR = 0x5031,
	FORE = 0x9007,
	MGIR = 0x9020,
	SILENCE = 0x10000
};

static struct packet reply;

/* Returns the status. @index is the first bytes of the register. */
static unsigned ask(const char *place, unsigned id, const uint8_t index[8])
{
	struct packet request = { .header = { .qpn = htonl(1),
					      .qkey = htonl(GSI_QKEY) },
				  .mad = { 1, CLASS_VENDOR, 1, METHOD_GET } };

	put_be(request.mad + MAD_ATTRIBUTE, 2, 0x51);
	put_be(request.mad + MAD_MODIFIER, 4, id);
	memcpy(request.mad + 36, index, 8);
	world->stats.sets += vendor_count(request.mad);
	if (!fake_accepts(fake_port(place), &request))
		return SILENCE;
	fake_answer(fake_port(place), &request, &reply);
	return (unsigned)get_be(reply.mad + MAD_STATUS, 2);
}

#define ASK(place, id, ...) ask(place, id, (const uint8_t[8]){ __VA_ARGS__ })

static uint64_t field(unsigned offset, unsigned bytes)
{
	return get_be(reply.mad + 36 + offset, bytes);
}

/* 0 if it has none. */
static uint8_t local_port(const char *place)
{
	const struct fake_port *port = fake_port(place);

	if (port->node->type != IBS_SWITCH)
		return 1;
	for (uint8_t local = 1; local <= 82; local++)
		if (!ASK(place, PLIB, [1] = local) &&
		    field(2, 2) == port->number)
			return local;
	return 0;
}

static void read_counts(const char *place)
{
	assert_int_equal(ASK(place, PPCNT, [1] = local_port(place), [3] = 0x16),
			 0);
}

static void read_module(const char *place)
{
	assert_int_equal(
		ASK(place, PDDR, [1] = local_port(place), [4] = 0x20, [7] = 3),
		0);
}

/* The last half, in which derived serials differ. */
static uint64_t serial_at(const char *place)
{
	read_module(place);
	return field(0x44 + 8, 8);
}

static int begin(void **state)
{
	(void)state;
	fake_begin();
	fake_do("tree 8 8");
	return 0;
}

static int end(void **state)
{
	(void)state;
	fake_end();
	return 0;
}

static void local_ports_are_not_ib_ports(void **state)
{
	uint8_t before = local_port("leaf01:2");

	(void)state;
	assert_true(before && before != 2);
	assert_int_equal(ASK("leaf01", PMLP, [1] = 1), STATUS_BAD_FIELD);
	fake_do("shuffle-ports leaf01");
	assert_int_not_equal(local_port("leaf01:2"), before);

	fake_do("node sharp an");
	fake_do("cable leaf01:2 an");
	assert_int_equal(local_port("leaf01:2"), 0);
	assert_int_equal(ASK("an", MGIR, 0), STATUS_BAD_VERSION);
	assert_int_equal(ASK("node0001", PLIB, [1] = 1), STATUS_NO_REGISTER);
}

static void a_rate_counts_from_its_change_while_the_link_is_up(void **state)
{
	(void)state;
	read_counts("leaf01:2");
	assert_int_equal(field(0x08, 8), (30 * 86400 + 1000) * UINT64_C(1000));
	assert_int_equal(field(0x6a, 2), 9 << 8 | 4);
	assert_int_equal(field(0x6e, 2), 255 << 8 | 15);

	fake_do("clear-phy leaf01:2");
	fake_do("wait 10");
	fake_do("ber leaf01:2 1e-5 1e-10 0 2");
	fake_do("wait 10");
	fake_do("unlink leaf01:2");
	fake_do("wait 10");
	fake_do("bit-errors leaf01:2 8 3");
	read_counts("leaf01:2");
	assert_int_equal(field(0x10, 8), 20 * UINT64_C(212500000000));
	assert_in_range(field(0x28, 8), 2124, 2125);
	assert_in_range(field(0x38, 8), 21252124, 21252125);
	assert_int_equal(field(0x84, 8), 220);
	assert_int_equal(field(0x18, 8), 3);

	fake_do("old-chip leaf01");
	read_counts("leaf01:2");
	assert_int_equal(field(0x18, 8), 220);
}

static void a_cable_has_one_serial_until_it_is_replaced(void **state)
{
	uint64_t serial = serial_at("leaf01:2");

	(void)state;
	assert_int_not_equal(serial_at("leaf01:3"), serial);
	fake_do("unlink leaf01:2");
	assert_int_equal(serial_at("node0002"), serial);
	fake_do("module node0002 aoc REPLACEMENT");
	assert_int_not_equal(serial_at("leaf01:2"), serial);
	assert_int_equal(serial_at("leaf01:2"), serial_at("node0002"));
	fake_do("unplug leaf01:2");
	read_module("leaf01:2");
	assert_int_equal(field(0x0c, 1), 4 << 4);
}

static void twins_show_each_others_light(void **state)
{
	(void)state;
	fake_do("twin leaf01:2 leaf01:3");
	fake_do("module leaf01:3 aoc");
	assert_int_equal(serial_at("node0002"), serial_at("node0003"));
	fake_do("light leaf01:3 rx 1 -10");
	read_module("leaf01:2");
	assert_int_equal(field(0x58, 2), 1000);
	assert_int_equal(field(0x58 + 2 * 5, 2), 100);
	assert_int_equal(ASK("leaf01", PMLP, [1] = local_port("leaf01:3")), 0);
	assert_int_equal(field(4 + 4 * 1 + 1, 1), 5);

	fake_do("unlink leaf01:3");
	fake_do("light leaf01:3 rx 0 -3");
	fake_do("old-chip leaf01");
	read_module("leaf01:2");
	assert_int_equal((int16_t)field(0x58 + 2 * 4, 2), -3);
	assert_int_equal((int16_t)field(0x58 + 2 * 5, 2), -40);
}

static void devices_fail_restart_and_refuse(void **state)
{
	(void)state;
	fake_do("fan leaf01 3 1999");
	assert_int_equal(ASK("leaf01", FORE, 0), 0);
	assert_int_equal(field(0, 2), 1 << 3);
	fake_do("register leaf01 FORE refused");
	assert_int_equal(ASK("leaf01", FORE, 0), STATUS_NO_REGISTER);
	fake_do("reboot leaf01");
	assert_int_equal(ASK("leaf01", MGIR, 0), 0);
	assert_int_equal(field(0x1c, 4), 1);
	assert_int_equal(fake_register_requests("leaf01"), 3);
}

static void harm_is_counted(void **state)
{
	(void)state;
	ASK("node0002", PPCNT, [1] = 1, [3] = 0x16, [4] = 0x80);
	ASK("node0002", PDDR, [1] = 1, [7] = 9);
	read_counts("node0002");
	assert_int_equal(field(0x10, 8), 0);
	assert_int_equal(world->stats.sets, 2);

	fake_do("vs-key node0003 5");
	assert_int_equal(ASK("node0003", MGIR, 0), SILENCE);
	assert_int_equal(world->stats.wrong_vs_keys, 1);
	fake_do("vendor node0004 0x1175");
	assert_int_equal(ASK("node0004", MGIR, 0), SILENCE);
	assert_int_equal(world->stats.misaddressed, 1);
}

static void requests_in_flight_are_counted_per_node(void **state)
{
	const char *const asked[] = { "leaf01", "leaf02", "leaf01" };
	uint8_t mad[MAD_SIZE] = { 1, CLASS_VENDOR, 1, METHOD_GET, [17] = 0x17 };
	struct ibs_transport *wire;
	struct ibs_datagram datagram;
	struct ibs_error err;

	(void)state;
	assert_int_equal(fake_open_port(&wire, &err), 0);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(asked); i++) {
		struct ibs_route route = {
			.lid = fake_node(asked[i])->ports[0].lid,
			.qp = 1,
			.qkey = GSI_QKEY
		};

		wire->send(wire, IBS_CLASS_VENDOR, &route, mad, 100, 0);
	}
	assert_int_equal(world->stats.peak_registers, 2);
	assert_int_equal(world->stats.registers[REG_GENERAL_INFO], 3);
	assert_int_equal(wire->receive(wire, &datagram, 100), 0);
	assert_int_equal(get_be(datagram.mad + 32 + 0x48, 4), 2012);
	assert_in_range(fake_now_ns() - FAKE_START_NS, 1000000, 1100000);
	wire->close(wire);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(local_ports_are_not_ib_ports),
		CASE(a_rate_counts_from_its_change_while_the_link_is_up),
		CASE(a_cable_has_one_serial_until_it_is_replaced),
		CASE(twins_show_each_others_light),
		CASE(devices_fail_restart_and_refuse),
		CASE(harm_is_counted),
		CASE(requests_in_flight_are_counted_per_node),
	};

	return cmocka_run_group_tests_name("hardware", tests, NULL, NULL);
}
