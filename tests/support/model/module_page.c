/* PDDR's page 3. It tells of the whole module, whichever port is asked. */
#include <math.h>
#include <string.h>

#include "vendor.h"

#define DARK_DBM (-40.0)

enum {
	TYPE_UNPLUGGED = 4,
	FORM_QSFP28 = 0,
	FORM_OSFP = 8
};
enum {
	MEASURES_HEAT_AND_SUPPLY = 0x03,
	MEASURES_LIGHT_AND_BIAS = 0x1c
};

static const struct {
	uint8_t technology, type, metres;
} kinds[] = {
	[MODULE_COPPER] = { 0x0a, 3, 2 },
	[MODULE_ACTIVE_COPPER] = { 0x0c, 1, 4 },
	[MODULE_AOC] = { 0x00, 1, 10 },
	[MODULE_TRANSCEIVER] = { 0x00, 2, 0 },
};

struct units {
	bool microwatts;
	unsigned bias_shift;
};

/* The port that keeps the module. */
static const struct phy *first_twin(const struct node *node, unsigned port)
{
	const struct phy *phy = world_phy(node, port);

	return phy->is_second_twin ? world_phy(node, phy->twin) : phy;
}

static bool is_present(const struct module *module)
{
	return module->kind != MODULE_NONE && !module->is_unplugged;
}

bool has_module(const struct node *node, unsigned port)
{
	return is_present(&first_twin(node, port)->module);
}

static void put_signed(uint8_t *at, double value)
{
	put_be(at, 2,
	       (uint64_t)lround(fmax(INT16_MIN, fmin(value, INT16_MAX))));
}

static void put_unsigned(uint8_t *at, double value)
{
	put_be(at, 2, (uint64_t)lround(fmax(0, fmin(value, UINT16_MAX))));
}

static void put_power(uint8_t *at, double dbm, struct units units)
{
	if (units.microwatts)
		put_unsigned(at, 1000 * pow(10, dbm / 10));
	else
		put_signed(at, fmax(dbm, DARK_DBM));
}

static void put_bias(uint8_t *at, double ma, struct units units)
{
	put_unsigned(at, ma * 1000 / (2 << units.bias_shift));
}

/* Modules pad with spaces. */
static void put_text(uint8_t *at, const char text[static 16])
{
	memset(at, ' ', 16);
	memcpy(at, text, strnlen(text, 16));
}

static void put_identity(const struct module *module, uint8_t *reg)
{
	uint8_t technology = kinds[module->kind].technology;
	uint8_t metres = kinds[module->kind].metres;

	reg[0x0c] = (uint8_t)(kinds[module->kind].type << 4);
	if (module->is_qsfp) {
		reg[0x08] = (uint8_t)(technology << 4);
		reg[0x0d] = metres;
		reg[0x0e] = FORM_QSFP28;
	} else {
		reg[0x08] = technology;
		reg[0x0d] = metres ? 0x40 | metres : 0; /* in units of 1 m */
		reg[0x0e] = FORM_OSFP;
		reg[0x9c] = 3 << 5; /* ready */
	}
	put_text(reg + 0x1c, module->vendor);
	put_text(reg + 0x2c, module->part);
	put_text(reg + 0x44, module->serial);
	put_be(reg + 0x3c, 4, ' ' << 24 | ' ' << 16 | 'A' << 8 | '3');
}

static void put_electronics(const struct module *module, uint8_t *reg)
{
	put_be(reg + 0x40, 4, 46 << 24 | 130 << 16 | 23); /* its firmware */
	put_signed(reg + 0x54, module->celsius * 256);
	put_unsigned(reg + 0x56, module->volts * 1e4);
	put_signed(reg + 0x88, 80 * 256);
	put_signed(reg + 0x8a, -5 * 256);
	put_unsigned(reg + 0x8c, 3.5 * 1e4);
	put_unsigned(reg + 0x8e, 3.1 * 1e4);
	reg[0xa6] |= MEASURES_HEAT_AND_SUPPLY;
}

/* All dark, until put_lanes(). */
static void put_optics(struct units units, uint8_t *reg)
{
	for (unsigned lane = 0; lane < MODULE_LANES; lane++) {
		put_power(reg + 0x58 + 2 * lane, DARK_DBM, units);
		put_power(reg + 0x68 + 2 * lane, DARK_DBM, units);
	}
	put_power(reg + 0x90, 4, units);
	put_power(reg + 0x92, -6, units);
	put_power(reg + 0x94, 4, units);
	put_power(reg + 0x96, -4, units);
	put_bias(reg + 0x98, 13, units);
	put_bias(reg + 0x9a, 3, units);
	reg[0x9c] |= 1 << 4; /* received power is an average */
	put_be(reg + 0x9e, 2, 850);
	reg[0xa2] = (uint8_t)(units.bias_shift << 2);
	reg[0xa6] |= MEASURES_LIGHT_AND_BIAS;
}

/* A port that is down goes on sending, to find its peer again. */
static void put_lanes(const struct module *module, const struct phy *phy,
		      struct units units, uint8_t *reg)
{
	for (unsigned own = 0; own < phy->lanes; own++) {
		unsigned lane = phy->is_second_twin * TWIN_LANES + own;

		if (phy->twin && own == TWIN_LANES)
			break;
		if (phy->link == LINK_UP || phy->lit_while_down >> own & 1)
			put_power(reg + 0x58 + 2 * lane, module->rx_dbm[lane],
				  units);
		put_power(reg + 0x68 + 2 * lane, module->tx_dbm[lane], units);
		put_bias(reg + 0x78 + 2 * lane, module->bias_ma[lane], units);
	}
}

void put_module_page(const struct node *node, unsigned port, bool microwatts,
		     uint8_t *reg)
{
	struct phy first = phy_now(first_twin(node, port));
	const struct module *module = &first.module;
	/* CMIS lets a module scale its bias; here the transceivers do. */
	struct units units = { microwatts, module->kind == MODULE_TRANSCEIVER &&
						   !module->is_qsfp };

	if (!is_present(module)) {
		reg[0x0c] = TYPE_UNPLUGGED << 4;
		return;
	}
	put_identity(module, reg);
	if (module->kind == MODULE_COPPER)
		return;
	put_electronics(module, reg);
	if (module->kind == MODULE_ACTIVE_COPPER)
		return;
	put_optics(units, reg);
	put_lanes(module, &first, units, reg);
	if (first.twin)
		put_lanes(module, world_phy(node, first.twin), units, reg);
}
