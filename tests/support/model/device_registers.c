/* The registers of a whole device: identity, heat, fans and power. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "vendor.h"

enum {
	SLOWEST_RPM = 2000,
	SUPPLY_SIZE = 0x50
};

/* @reg is zeroed, so the text ends up padded with NULs. */
static void put_text(uint8_t *at, size_t size, const char *text)
{
	memcpy(at, text, strnlen(text, size));
}

static void put_feature(uint8_t *reg, unsigned bit)
{
	reg[0x37 - bit / 8] |= 1 << bit % 8;
}

unsigned read_pcam(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	/* Only the first group of features and of registers exists. */
	if (request[1] || request[3])
		return STATUS_BAD_FIELD;
	put_feature(reg, 0);  /* PPCNT's group 0x16 */
	put_feature(reg, 43); /* PDDR */
	if (!target->node->chassis.is_old) {
		put_feature(reg, 51); /* symbol BER */
		put_feature(reg, 54); /* the effective error counter */
		put_feature(reg, 66); /* module_info_ext */
	}
	return 0;
}

/* The version's one-byte fields stay 0, as on NDR devices. */
unsigned read_mgir(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	const struct chassis *chassis = &target->node->chassis;
	bool is_switch = target->node->is_switch;
	uint64_t up_ns = hardware_now_ns() - (uint64_t)chassis->booted_ns;

	(void)request;
	put_be(reg + 0x02, 2, target->device_id);
	reg[0x06] = (chassis->is_old ? 2 : 4) << 3; /* 28 nm or 7 nm */
	put_be(reg + 0x1c, 4, up_ns / 1000000000);
	put_text(reg + 0x30, 16, is_switch ? "MT_0000000579" : "MT_0000000838");
	put_be(reg + 0x44, 4, is_switch ? 31 : 28);
	put_be(reg + 0x48, 4, is_switch ? 2012 : 40);
	put_be(reg + 0x4c, 4, is_switch ? 1024 : 1000);
	return 0;
}

unsigned read_msgi(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	const struct node *node = target->node;

	(void)request;
	if (node->chassis.serial[0])
		put_text(reg, 24, node->chassis.serial);
	else
		(void)snprintf((char *)reg, 24, "MT%016" PRIX64, node->guid);
	put_text(reg + 0x20, 20,
		 node->is_switch ? "MQM9790-NS2F" : "MCX75310AAS-NEAT");
	put_text(reg + 0x38, 4, "A1");
	put_text(reg + 0x40, 64,
		 node->is_switch ? "Modelled switch" : "Modelled adapter");
	return 0;
}

/* Sensor 0 alone, the ASIC. It records no maximum. */
unsigned read_mtmp(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	if (get_be(request + 2, 2) & 0xfff)
		return STATUS_BAD_FIELD;
	put_be(reg + 0x06, 2,
	       (uint64_t)lroundf(target->node->chassis.celsius * 8));
	put_be(reg + 0x0e, 2, 105 * 8);
	put_be(reg + 0x12, 2, 95 * 8);
	put_text(reg + 0x18, 8, "asic");
	return 0;
}

unsigned read_mfcr(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	(void)target;
	(void)request;
	put_be(reg + 4, 2, ((1 << TACHOMETERS) - 1) << 1);
	return 0;
}

unsigned read_mfsm(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	unsigned tachometer = request[0];

	if (tachometer < 1 || tachometer > TACHOMETERS)
		return STATUS_BAD_FIELD;
	reg[0] = request[0];
	put_be(reg + 6, 2, target->node->chassis.rpm[tachometer - 1]);
	return 0;
}

unsigned read_fore(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	unsigned too_slow = 0;

	(void)request;
	for (unsigned n = 1; n <= TACHOMETERS; n++)
		if (target->node->chassis.rpm[n - 1] < SLOWEST_RPM)
			too_slow |= 1U << n;
	put_be(reg, 2, too_slow);
	return 0;
}

/* NVIDIA publishes no layout: this is what ibswinfo takes it to be. */
unsigned read_msps(const struct target *target, const uint8_t *request,
		   uint8_t *reg)
{
	(void)request;
	for (unsigned n = 0; n < 2; n++) {
		unsigned state = target->node->chassis.supplies[n];
		uint8_t *supply = reg + n * SUPPLY_SIZE;

		if (state == SUPPLY_ABSENT)
			continue;
		supply[0] = 5 << 4; /* present */
		put_text(supply + 0x10, 12,
			 n ? "MT2300P00002" : "MT2300P00001");
		put_text(supply + 0x30, 16, "MTEF-PSF-AC-C");
		if (state == SUPPLY_FAILED)
			continue;
		supply[3] = 1 << 4; /* DC is good */
		supply[7] = 2;	    /* and so is its fan */
		put_be(supply + 8, 4, 0x80000000 | (200 + 10 * n)); /* watts */
	}
	return 0;
}
