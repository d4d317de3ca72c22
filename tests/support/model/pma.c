/* The performance management agent. A counter has one value, which each
 * register shows up to its own width, and a Set on any of them clears it.
 * The node's flaws, and a counter's wide_offset, make the widths differ. */
#include <arpa/inet.h>
#include <stddef.h>
#include <string.h>

#include "agents.h"

enum {
	PMA_SAMPLES_CONTROL = 0x10,
	PMA_COUNTERS = 0x12,
	PMA_COUNTERS_EXTENDED = 0x1d,
	PMA_EXTENDED_SPEEDS = 0x1f,
};
enum {
	ALL_PORTS = 255
};

/* CapabilityMask, then what the tables need beyond it. */
enum {
	HAS_ALL_PORTS = 0x100,
	HAS_CAST = 0x200,
	HAS_NO_IETF = 0x400,
	HAS_WAIT = 0x1000,
	HAS_RS_FEC = 0x4000,
	HAS_QP1 = 0x8000,
	HAS_WIDE_ERRORS = 1 << 16,
	IN_RS_FEC = 1 << 17,
	IN_PLAIN_FEC = 1 << 18,
};

/* Adjacent registers of one width. Select bits run on from the first: 0 to 15
 * are CounterSelect, and CounterSelect2 follows. */
struct run {
	uint8_t attribute, byte, bits, count, counter, select;
	uint32_t needs;
};

static const struct run runs[] = {
	{ PMA_COUNTERS, 4, 16, 1, C_ERRORS, 0, 0 },
	{ PMA_COUNTERS, 6, 8, 2, C_ERRORS + 1, 1, 0 },
	{ PMA_COUNTERS, 8, 16, 4, C_ERRORS + 3, 3, 0 },
	{ PMA_COUNTERS, 16, 8, 2, C_ERRORS + 7, 7, 0 },
	{ PMA_COUNTERS, 19, 4, 2, C_ERRORS + 9, 9, 0 },
	{ PMA_COUNTERS, 20, 16, 1, C_QP1_DROPPED, 17, HAS_QP1 },
	{ PMA_COUNTERS, 22, 16, 1, C_ERRORS + 11, 11, 0 },
	{ PMA_COUNTERS, 24, 32, 4, C_DATA, 12, 0 },
	{ PMA_COUNTERS, 40, 32, 1, C_XMIT_WAIT, 16, HAS_WAIT },
	{ PMA_COUNTERS_EXTENDED, 8, 64, 4, C_DATA, 0, 0 },
	{ PMA_COUNTERS_EXTENDED, 40, 64, 4, C_CAST, 4, HAS_CAST },
	{ PMA_COUNTERS_EXTENDED, 72, 64, 14, C_ERRORS, 16, HAS_WIDE_ERRORS },
	{ 0x15, 4, 16, 6, C_RCV_DETAILS, 0, 0 },
	{ 0x16, 4, 16, 4, C_DISCARD_DETAILS, 0, 0 },
	{ 0x1c, 4, 16, 16, C_VL_WAIT, 0, 0 },
	{ 0x31, 4, 32, 2, C_FECN_BECN, 0, 0 },
	{ 0x34, 4, 32, 1, C_TIME_CONGESTED, 0, 0 },
	{ 0x36, 4, 32, 16, C_SL_XMIT, 0, 0 },
	{ 0x37, 4, 32, 16, C_SL_RCV, 0, 0 },
	{ PMA_EXTENDED_SPEEDS, 16, 16, 2, C_BLOCK_ERRORS, 0, 0 },
	{ PMA_EXTENDED_SPEEDS, 20, 16, 12, C_LANE_ERRORS, 2, IN_PLAIN_FEC },
	{ PMA_EXTENDED_SPEEDS, 44, 32, 12, C_LANE_CORRECTED, 14, 0 },
	{ PMA_EXTENDED_SPEEDS, 92, 32, 12, C_LANE_UNCORRECTABLE, 26,
	  IN_PLAIN_FEC },
	{ PMA_EXTENDED_SPEEDS, 140, 32, 3, C_PORT_FEC, 38, IN_RS_FEC },
};

static uint32_t features(const struct node *node, const struct port *port)
{
	unsigned mode = port->fec_mode;
	bool rs_fec = node->capabilities & HAS_RS_FEC &&
		      (mode == 2 || mode == 4 || mode == 13 || mode == 14);

	return node->capabilities |
	       (node->capabilities2 & 0x2 ? HAS_WIDE_ERRORS : 0) |
	       (rs_fec ? IN_RS_FEC : IN_PLAIN_FEC);
}

/* The counters that a Set clears. */
static uint64_t selected(const uint8_t *mad)
{
	const uint8_t *data = mad + MAD_DATA;
	uint64_t select = get_be(data + 2, 2);

	if (mad[MAD_METHOD] != METHOD_SET)
		return 0;
	switch (mad_attribute(mad)) {
	case PMA_COUNTERS:
		return select | (uint64_t)data[18] << 16;
	case PMA_COUNTERS_EXTENDED:
		return select | get_be(data + 4, 4) << 16;
	case PMA_EXTENDED_SPEEDS:
		return get_be(data + 8, 8);
	default:
		return select;
	}
}

/* Adds to a register, so that AllPortSelect sums; it sticks at all ones. */
static void add_to_register(uint8_t *data, const struct run *run, unsigned i,
			    uint64_t value)
{
	uint8_t *at = data + run->byte + i * run->bits / 8;
	unsigned bytes = (run->bits + 7U) / 8;
	unsigned shift = run->bits == 4 && i == 0 ? 4 : 0;
	uint64_t limit = UINT64_MAX >> (64 - run->bits);
	uint64_t word = get_be(at, bytes);
	uint64_t room = limit - (word >> shift & limit);

	put_be(at, bytes, word + ((value < room ? value : room) << shift));
}

static uint64_t shown(const struct node *node, const struct port *port,
		      unsigned index, unsigned width)
{
	if (width == NARROW)
		return counter_read(port, index);
	return index < C_DATA && node->dead_wide >> index & 1 ?
		       0 :
		       counter_read_wide(port, index);
}

/* False if there is no such attribute. */
static bool add_port(const struct node *node, unsigned number,
		     const uint8_t *request, uint8_t *data)
{
	const struct port *port = world_port(node, number);
	uint32_t has = features(node, port);
	uint64_t select = selected(request);
	unsigned attribute = mad_attribute(request);
	unsigned width = attribute == PMA_COUNTERS_EXTENDED ? WIDE : NARROW;
	unsigned cleared = node->separate_clears ? width : NARROW | WIDE;
	bool known = false;

	if (port->unsupported >> attribute & 1)
		return false;
	for (size_t r = 0; r < sizeof(runs) / sizeof(*runs); r++) {
		const struct run *run = &runs[r];

		if (run->attribute != attribute || run->needs & ~has)
			continue;
		known = true;
		for (unsigned i = 0; port->bank && i < run->count; i++) {
			if (select >> (run->select + i) & 1)
				counter_clear(port, run->counter + i, cleared);

			uint64_t value =
				shown(node, port, run->counter + i, width);

			if (value)
				add_to_register(data, run, i, value);
		}
	}
	return known;
}

static unsigned answer_counters(const struct target *target,
				const uint8_t *request, uint8_t *data)
{
	const struct node *node = target->node;
	unsigned first = request[MAD_DATA + 1], last = first;

	if (first == ALL_PORTS && node->capabilities & HAS_ALL_PORTS) {
		first = 1;
		last = node->port_count;
	} else if (node->is_switch) {
		if (first > node->port_count)
			return STATUS_BAD_FIELD;
	} else {
		/* Each port of an adapter has an agent of its own. */
		if (first != 0 && first != target->port)
			return STATUS_BAD_FIELD;
		first = last = target->port;
	}
	memcpy(data, request + MAD_DATA, 4);
	if (mad_attribute(request) == PMA_SAMPLES_CONTROL) {
		data[2] = node->tick;
		put_be(data + 12, 8, node->option_mask);
		return 0;
	}
	for (unsigned number = first; number <= last; number++)
		if (!add_port(node, number, request, data))
			return STATUS_UNSUPPORTED;
	return 0;
}

static void put_class_port_info(const struct node *node, uint8_t *data)
{
	enum {
		RESPONSE_TIME = 0x12
	};

	data[0] = data[1] = 1;
	put_be(data + 2, 2, node->capabilities);
	put_be(data + 4, 4,
	       node->capabilities2 << 5 |
		       (node->pma_time ? node->pma_time : RESPONSE_TIME));
}

static bool is_unsupported(const struct node *node, unsigned attribute)
{
	if (attribute >= 64 || node->unsupported >> attribute & 1)
		return true;
	return attribute == PMA_COUNTERS_EXTENDED &&
	       !(node->capabilities & (HAS_CAST | HAS_NO_IETF));
}

unsigned pma_answer(const struct target *target, const struct packet *request,
		    uint8_t *data)
{
	struct node *node = target->node;
	unsigned attribute = mad_attribute(request->mad);

	if (request->mad[MAD_VERSION] != 1)
		return STATUS_BAD_VERSION;
	if (node->redirect_qp && ntohl(request->header.qpn) == 1) {
		put_class_port_info(node, data);
		put_be(data + 28, 2, ntohs(request->header.lid));
		put_be(data + 30, 2, 0xffff);
		put_be(data + 32, 4, node->redirect_qp);
		put_be(data + 36, 4, REDIRECT_QKEY);
		return STATUS_REDIRECT;
	}
	if (node->busy_replies) {
		node->busy_replies--;
		return STATUS_BUSY;
	}
	if (is_unsupported(node, attribute))
		return STATUS_UNSUPPORTED;
	if (attribute != ATTR_CLASS_PORT_INFO)
		return answer_counters(target, request->mad, data);
	put_class_port_info(node, data);
	return 0;
}
