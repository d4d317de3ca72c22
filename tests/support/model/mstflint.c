/* What mstreg and mstlink must be told before they read the registers that
 * matter. ibsweep asks for none of it. */
#include <string.h>

#include "vendor.h"

enum {
	PTYS = 0x5004,
	PMAOS = 0x5012,
	SLTP = 0x5027
};

/* The configuration space of a Quantum or a ConnectX-6. */
uint32_t mstflint_config_word(const struct target *target, const uint8_t *mad)
{
	const uint8_t *modifier = mad + MAD_MODIFIER;

	switch ((uint64_t)modifier[0] << 16 | get_be(modifier + 2, 2)) {
	case 0xf0014: /* the chip's id */
		return target->node->is_switch ? 0x24d : 0x20f;
	case 0: /* an adapter's mailbox, and a switch's: version and address */
	case 0x100000:
		return 0x01004000;
	case 0x4000: /* in it: every capability */
		return UINT32_MAX;
	default:
		return 0;
	}
}

/* Stands in for a register, group or page that is not modelled. */
unsigned mstflint_filler(const struct target *target, uint64_t id,
			 const uint8_t *request, uint8_t *reg)
{
	memcpy(reg, request, 8);
	if (id == PTYS)
		put_be(reg + 0x28, 2, 4); /* lanes */
	if (id == PMAOS)
		reg[3] = 1; /* the module is plugged in */
	if (id == SLTP)
		reg[0] = target->node->chassis.is_old ? 1 : 4; /* 28 or 7 nm */
	return 0;
}
