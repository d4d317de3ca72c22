/* What NVIDIA's registers tell of a device, its ports and their modules.
 * ../layout.py mirrors it. */
#ifndef MODEL_HARDWARE_H
#define MODEL_HARDWARE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What can be asked in class 0x0A. */
enum reg {
	REG_GENERAL_INFO,
	REG_PCAM,
	REG_PLIB,
	REG_PMLP,
	REG_PPCNT,
	REG_PDDR,
	REG_MGIR,
	REG_MSGI,
	REG_MTMP,
	REG_MFCR,
	REG_MFSM,
	REG_FORE,
	REG_MSPS,
	REG_OTHER,
	REG_COUNT
};

/* How a device takes the whole class, and one register. */
enum {
	VENDOR_ANSWERS,
	VENDOR_SILENT,
	VENDOR_BUSY,
	VENDOR_UNSUPPORTED,
	VENDOR_INCAPABLE,
	VENDOR_HUMOURS_MSTLINK /* see mstflint.c */
};
enum {
	REGISTER_ANSWERS,
	REGISTER_SILENT,
	REGISTER_REFUSED
};

enum {
	SUPPLY_GOOD,
	SUPPLY_FAILED,
	SUPPLY_ABSENT
};
enum {
	MODULE_NONE,
	MODULE_COPPER,
	MODULE_ACTIVE_COPPER,
	MODULE_AOC,
	MODULE_TRANSCEIVER
};
enum {
	LINK_POLLING,
	LINK_UP,
	LINK_DISABLED
};
enum {
	TACHOMETERS = 6,
	MODULE_LANES = 8,
	TWIN_LANES = 4
};

struct chassis {
	uint64_t vs_key;     /* 0: any will do */
	uint64_t service_ns; /* 0: the world's */
	_Atomic uint64_t requests;
	int64_t booted_ns; /* by hardware_now_ns() */
	char serial[24];   /* empty: made from the GUID */
	float celsius;
	uint16_t rpm[TACHOMETERS]; /* from tachometer 1 */
	uint8_t supplies[2];
	uint8_t is_old, shuffles;
	uint8_t manner, register_manners[REG_COUNT];
};

struct module {
	char vendor[16], part[16], serial[16];
	float celsius, volts;
	float rx_dbm[MODULE_LANES], tx_dbm[MODULE_LANES], bias_ma[MODULE_LANES];
	uint8_t kind, is_unplugged, is_qsfp;
};

/* PPCNT's group 0x16. Errors keep their fractions, so that slow rates count. */
struct phy_counts {
	uint64_t up_ns, bits;
	double raw[MODULE_LANES], effective, symbol;
};

struct phy {
	_Atomic uint64_t sequence; /* odd while the test writes */
	uint64_t since_ns;	   /* when the counts were so */
	struct phy_counts counts;
	double raw_ber, effective_ber, symbol_ber;
	struct module module; /* of twins, the first one's */
	uint16_t fec, trouble;
	uint8_t link, speed; /* an index, from SDR */
	uint8_t lanes, mapped_lanes;
	uint8_t bad_lane;	/* from 1: it has all the raw errors */
	uint8_t lit_while_down; /* a bit per lane that still receives light */
	uint8_t local_reason, remote_reason;
	uint8_t twin, is_second_twin; /* the other port of the module, or 0 */
	uint8_t is_internal;	      /* it leads to a SHARP node */
};

/* Devices have run for 30 days when the model's clock is at 0. */
uint64_t hardware_now_ns(void);

/* A consistent copy, with its counts brought up to now. */
struct phy phy_now(const struct phy *phy);
/* Call it before changing anything that the counts grow by. */
void phy_settle(struct phy *phy);
void phy_clear(struct phy *phy);

const char *register_name(enum reg reg);

#endif
