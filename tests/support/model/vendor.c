/* The MADs that carry registers: who answers them, and which do harm. */
#include "vendor.h"

#include <string.h>

enum {
	NVIDIA = 0x2c9,
	SHARP_DEVICE = 0xcf09
};
enum {
	ATTR_GENERAL_INFO = 0x17,
	ATTR_CONFIG_SPACE = 0x50,
	ATTR_ACCESS_REGISTER = 0x51,
	ATTR_REGISTER_TLV = 0xff52
};
/* Offsets in the MAD. */
enum {
	VS_KEY = 24,
	VENDOR_DATA = 32,
	BLOCK_NUMBER = 32,
	BLOCK = 36,
	CAPABILITIES = 160
};
enum {
	BLOCK_SIZE = MAD_SIZE - BLOCK,
	CAN_ACCESS_REGISTERS = 1 << 20
};

static const struct {
	const char *name;
	register_reader *read;
	uint16_t id;
	bool of_switches;
} registers[REG_COUNT] = {
	[REG_GENERAL_INFO] = { "GeneralInfo", NULL, 0, false },
	[REG_PCAM] = { "PCAM", read_pcam, 0x507f, false },
	[REG_PLIB] = { "PLIB", read_plib, 0x500a, true },
	[REG_PMLP] = { "PMLP", read_pmlp, 0x5002, false },
	[REG_PPCNT] = { "PPCNT", read_ppcnt, 0x5008, false },
	[REG_PDDR] = { "PDDR", read_pddr, 0x5031, false },
	[REG_MGIR] = { "MGIR", read_mgir, 0x9020, false },
	[REG_MSGI] = { "MSGI", read_msgi, 0x9021, false },
	[REG_MTMP] = { "MTMP", read_mtmp, 0x900a, false },
	[REG_MFCR] = { "MFCR", read_mfcr, 0x9001, true },
	[REG_MFSM] = { "MFSM", read_mfsm, 0x9003, true },
	[REG_FORE] = { "FORE", read_fore, 0x9007, true },
	[REG_MSPS] = { "MSPS", read_msps, 0x900d, true },
	[REG_OTHER] = { "other", NULL, 0, false },
};

const char *register_name(enum reg reg)
{
	return registers[reg].name;
}

static enum reg register_of(const uint8_t *mad)
{
	if (mad_attribute(mad) == ATTR_GENERAL_INFO)
		return REG_GENERAL_INFO;
	if (mad_attribute(mad) == ATTR_ACCESS_REGISTER)
		for (enum reg reg = REG_PCAM; reg < REG_OTHER; reg++)
			if (registers[reg].id == get_be(mad + MAD_MODIFIER, 4))
				return reg;
	return REG_OTHER;
}

bool vendor_count(const uint8_t *mad)
{
	const uint8_t *request = mad + BLOCK;
	enum reg reg = register_of(mad);

	world->stats.registers[reg]++;
	return mad[MAD_METHOD] != METHOD_GET ||
	       mad_attribute(mad) == ATTR_REGISTER_TLV ||
	       (reg == REG_PPCNT && request[4] & 0x80) || /* clr */
	       (reg == REG_MTMP && request[8] & 0x40) ||  /* mtr */
	       (reg == REG_PDDR && request[7] == 9);	  /* latched flags */
}

bool vendor_accepts(const struct target *target, const uint8_t *mad)
{
	const struct chassis *chassis = &target->node->chassis;

	if (target->vendor_id != NVIDIA) {
		world->stats.misaddressed++;
		return false;
	}
	if (chassis->vs_key && get_be(mad + VS_KEY, 8) != chassis->vs_key) {
		world->stats.wrong_vs_keys++;
		return false;
	}
	return chassis->manner != VENDOR_SILENT &&
	       chassis->register_manners[register_of(mad)] != REGISTER_SILENT;
}

static unsigned general_info(const struct target *target, uint8_t *reply)
{
	const struct node *node = target->node;
	/* Those of a Quantum-2 and of a ConnectX-7. */
	uint32_t capabilities = node->is_switch ? 0x0d1d01f6 : 0x001d00e0;

	if (node->chassis.register_manners[REG_GENERAL_INFO])
		return STATUS_UNSUPPORTED;
	if (node->chassis.manner == VENDOR_INCAPABLE)
		capabilities &= ~(uint32_t)CAN_ACCESS_REGISTERS;
	put_be(reply + CAPABILITIES, 4, capabilities);
	return read_mgir(target, NULL, reply + VENDOR_DATA);
}

static unsigned read_register(const struct target *target,
			      const uint8_t *request, uint8_t *whole)
{
	const struct node *node = target->node;
	enum reg reg = register_of(request);

	if (reg == REG_OTHER || node->chassis.register_manners[reg] ||
	    (registers[reg].of_switches && !node->is_switch))
		return STATUS_NO_REGISTER;
	return registers[reg].read(target, request + BLOCK, whole);
}

static unsigned access_register(const struct target *target,
				const uint8_t *request, uint8_t *reply)
{
	const struct node *node = target->node;
	enum reg reg = register_of(request);
	uint64_t block = get_be(request + BLOCK_NUMBER, 2);
	uint8_t whole[2 * BLOCK_SIZE] = { 0 };

	if (node->chassis.manner == VENDOR_INCAPABLE)
		return STATUS_UNSUPPORTED;
	if (block > 1)
		return STATUS_BAD_FIELD;

	unsigned status = read_register(target, request, whole);

	if (status && reg != REG_PLIB &&
	    node->chassis.manner == VENDOR_HUMOURS_MSTLINK)
		status = mstflint_filler(target,
					 get_be(request + MAD_MODIFIER, 4),
					 request + BLOCK, whole);
	memcpy(reply + BLOCK_NUMBER, request + BLOCK_NUMBER, 4);
	if (!status)
		memcpy(reply + BLOCK, whole + block * BLOCK_SIZE, BLOCK_SIZE);
	return status;
}

unsigned vendor_answer(const struct target *target, const uint8_t *request,
		       uint8_t *reply)
{
	unsigned manner = target->node->chassis.manner;

	/* The key comes back, so a reply is as secret as its request. */
	memcpy(reply + VS_KEY, request + VS_KEY, 8);
	if (target->device_id == SHARP_DEVICE || request[MAD_VERSION] != 1)
		return STATUS_BAD_VERSION;
	if (manner == VENDOR_BUSY)
		return STATUS_BUSY;
	if (manner == VENDOR_UNSUPPORTED)
		return STATUS_UNSUPPORTED;
	/* mstflint writes to the mailbox, which forgets it. */
	if (request[MAD_METHOD] != METHOD_GET &&
	    mad_attribute(request) != ATTR_CONFIG_SPACE)
		return STATUS_UNSUPPORTED;
	switch (mad_attribute(request)) {
	case ATTR_CLASS_PORT_INFO: /* vendstat begins with it */
		return 0;
	case ATTR_CONFIG_SPACE:
		put_be(reply + VENDOR_DATA, 4,
		       mstflint_config_word(target, request));
		return 0;
	case ATTR_GENERAL_INFO:
		return general_info(target, reply);
	case ATTR_ACCESS_REGISTER:
		return access_register(target, request, reply);
	default:
		return STATUS_UNSUPPORTED;
	}
}
