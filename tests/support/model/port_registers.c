/* The registers of one port, which the firmware knows by a local number. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "vendor.h"

enum {
	GROUP_STATISTICS = 0x16
};
enum {
	PAGE_OPERATION = 0,
	PAGE_TROUBLE = 1,
	PAGE_MODULE = 3,
	PAGE_LINK_DOWN = 6,
	PAGE_LATCHED = 9
};

static unsigned last_local_port(unsigned device_id)
{
	switch (device_id) {
	case 0xd2f0: /* Quantum */
		return 82;
	case 0xd2f2:
		return 130;
	case 0xd2f4:
		return 148;
	default:
		return 36;
	}
}

/* The IB port, or 0. Seven divides no range, so no two ports share a local
 * number; and with an odd shift none keeps its own. */
static unsigned ib_port(const struct target *target, unsigned local)
{
	const struct node *node = target->node;
	unsigned range = last_local_port(target->device_id);
	unsigned shift = 3 + 2U * node->chassis.shuffles;

	/* Whether an adapter's other ports can be read in-band is unknown. */
	if (!node->is_switch)
		return local == 1;
	for (unsigned port = 1; port <= node->port_count && port <= range;
	     port++)
		if (((port - 1) * 7 + shift) % range + 1 == local)
			return world_phy(node, port)->is_internal ? 0 : port;
	return 0;
}

/* Echoes the index. Firmware is not known to take IB numbers (pnat). */
static unsigned find_port(const struct target *target, const uint8_t *request,
			  uint8_t *reg)
{
	memcpy(reg + 1, request + 1, 2);
	if (request[2] >> 6)
		return 0;
	return ib_port(target, (request[2] >> 4 & 3U) << 8 | request[1]);
}

unsigned read_plib(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	unsigned port = find_port(target, request, reg);

	put_be(reg + 2, 2, port);
	return port ? 0 : STATUS_BAD_FIELD;
}

/* rxtx is 0, so the tx lane stands for both. */
unsigned read_pmlp(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	unsigned port = find_port(target, request, reg);

	if (!port)
		return STATUS_BAD_FIELD;

	const struct phy *phy = world_phy(target->node, port);
	bool second = phy->is_second_twin;

	reg[3] = phy->mapped_lanes;
	for (unsigned lane = 0; lane < phy->mapped_lanes; lane++) {
		reg[4 + 4 * lane + 1] = (uint8_t)(second * TWIN_LANES + lane);
		reg[4 + 4 * lane + 3] =
			(uint8_t)((second ? phy->twin : port) - 1);
	}
	return 0;
}

/* The magnitude, then one truncated digit. */
static void put_ber(uint8_t *at, double errors, double bits)
{
	if (errors < 1 || bits < errors) {
		at[0] = 255;
		at[1] = 15;
		return;
	}

	/* Rounding must not turn 4e-9 into 3.99e-9. */
	double ber = errors / bits * (1 + 1e-9);

	at[0] = (uint8_t)-floor(log10(ber));
	at[1] = (uint8_t)(ber * pow(10, at[0]));
}

static void put_statistics(const struct phy *phy, bool is_old, uint8_t *reg)
{
	const struct phy_counts *counts = &phy->counts;
	double bits = (double)counts->bits, raw = 0;

	put_be(reg + 0x08, 8, counts->up_ns / 1000000);
	put_be(reg + 0x10, 8, counts->bits);
	for (unsigned lane = 0; lane < MODULE_LANES; lane++) {
		put_be(reg + 0x28 + 8 * lane, 8, (uint64_t)counts->raw[lane]);
		raw += counts->raw[lane];
	}
	put_be(reg + 0x20, 8, (uint64_t)fdim(raw, counts->effective));
	put_ber(reg + 0x6a, raw, bits);
	put_ber(reg + 0x6e, counts->effective, bits);
	if (is_old) {
		put_be(reg + 0x18, 8, (uint64_t)counts->effective);
		return;
	}
	put_be(reg + 0x18, 8, (uint64_t)counts->symbol);
	put_ber(reg + 0x72, counts->symbol, bits);
	for (unsigned lane = 0; lane < phy->lanes; lane++)
		put_ber(reg + 0x74 + 2 * lane, counts->raw[lane],
			bits / phy->lanes);
	put_be(reg + 0x84, 8, (uint64_t)counts->effective);
}

unsigned read_ppcnt(const struct target *target, const uint8_t *request,
		    uint8_t *reg)
{
	unsigned port = find_port(target, request, reg);

	if (!port || (request[3] & 0x3f) != GROUP_STATISTICS)
		return STATUS_BAD_FIELD;

	struct phy *phy = world_phy(target->node, port);
	struct phy now = phy_now(phy);

	reg[3] = GROUP_STATISTICS;
	put_statistics(&now, target->node->chassis.is_old, reg);
	if (request[4] & 0x80)
		phy_clear(phy);
	return 0;
}

static void put_operation(const struct phy *phy, uint8_t *reg)
{
	static const uint8_t states[] = {
		[LINK_DISABLED] = 0, [LINK_POLLING] = 2, [LINK_UP] = 3
	};

	reg[0x09] = 1 << 4; /* InfiniBand */
	reg[0x0c] = states[phy->link];
	if (phy->link != LINK_UP)
		return;
	put_be(reg + 0x1c, 2, phy->lanes);
	put_be(reg + 0x1e, 2, 1U << phy->speed);
	put_be(reg + 0x24, 2, phy->fec);
}

static unsigned trouble_of(const struct node *node, unsigned port)
{
	enum {
		CLOSED = 1,
		NO_SIGNAL = 57,
		UNPLUGGED = 1024
	};
	const struct phy *phy = world_phy(node, port);

	if (phy->trouble || phy->link == LINK_UP)
		return phy->trouble;
	if (phy->link == LINK_DISABLED)
		return CLOSED;
	return has_module(node, port) ? NO_SIGNAL : UNPLUGGED;
}

static void put_trouble(unsigned code, uint8_t *reg)
{
	put_be(reg + 0x0e, 2, code);
	(void)snprintf((char *)reg + 0x14, 200, "Modelled status %u", code);
}

static void put_link_down(const struct phy *phy, uint8_t *reg)
{
	unsigned reason = phy->local_reason;
	bool by_peer = !reason || (reason >= 32 && reason <= 37);
	bool intended = (reason >= 15 && reason <= 18) || reason == 22;

	if (reason || phy->remote_reason)
		reg[0x0b] = (intended ? 1 : 2) << 4 | (by_peer ? 2 : 1);
	reg[0x0f] = phy->local_reason;
	reg[0x13] = phy->remote_reason;
}

unsigned read_pddr(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	const struct node *node = target->node;
	unsigned port = find_port(target, request, reg);
	bool microwatts = (request[4] >> 5 & 3) == 1 && !node->chassis.is_old;

	if (!port)
		return STATUS_BAD_FIELD;
	/* Old firmware echoes module_info_ext too, so the echo proves nothing.
	 */
	memcpy(reg + 4, request + 4, 4);
	switch (request[7]) {
	case PAGE_OPERATION:
		put_operation(world_phy(node, port), reg);
		return 0;
	case PAGE_TROUBLE:
		put_trouble(trouble_of(node, port), reg);
		return 0;
	case PAGE_MODULE:
		put_module_page(node, port, microwatts, reg);
		return 0;
	case PAGE_LINK_DOWN:
		put_link_down(world_phy(node, port), reg);
		return 0;
	case PAGE_LATCHED:
		return 0;
	default:
		return STATUS_BAD_FIELD;
	}
}
