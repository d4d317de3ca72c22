/* The state that the test and every preloaded process share, in one mapped
 * file. ../layout.py mirrors it, and ../world.py writes it. */
#ifndef MODEL_WORLD_H
#define MODEL_WORLD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "hardware.h"

enum {
	PORT_SMI = 1,
	PORT_GSI = 2,
	PORT_ON_FABRIC = 4,
	PORT_DENIED = 8,
	PORT_SMI_DENIED = 16
};
enum {
	DEAF_TO_PMA = 1,
	DEAF_TO_SMP = 2,
	DEAF_TO_LIDS = 4,
	DEAF_TO_LID_SMPS = 8
};
enum {
	UMAD_COUNT = 8
};

enum {
	NARROW = 1,
	WIDE = 2
};

/* The first counter of each run of counters. */
enum {
	C_ERRORS = 0, /* in the order of PortCounters */
	C_XMIT_WAIT = C_ERRORS + 12,
	C_QP1_DROPPED,
	C_DATA, /* words and packets, sent and received */
	C_CAST = C_DATA + 4,
	C_RCV_DETAILS = C_CAST + 4,
	C_DISCARD_DETAILS = C_RCV_DETAILS + 6,
	C_VL_WAIT = C_DISCARD_DETAILS + 4,
	C_SL_XMIT = C_VL_WAIT + 16,
	C_SL_RCV = C_SL_XMIT + 16,
	C_FECN_BECN = C_SL_RCV + 16,
	C_TIME_CONGESTED = C_FECN_BECN + 2,
	C_BLOCK_ERRORS,
	C_LANE_ERRORS = C_BLOCK_ERRORS + 2,
	C_LANE_CORRECTED = C_LANE_ERRORS + 12,
	C_LANE_UNCORRECTABLE = C_LANE_CORRECTED + 12,
	C_PORT_FEC = C_LANE_UNCORRECTABLE + 12,
	C_COUNT = C_PORT_FEC + 3,
};

struct counter {
	uint64_t base, since_ns;
	double per_second;
	uint64_t cleared; /* its total at the last Set */
	uint64_t
		wide_offset; /* its 64-bit register shows this more, mod 2^64 */
};

struct bank {
	_Atomic uint64_t sequence; /* odd while the test writes */
	struct counter counters[C_COUNT];
};

struct port {
	uint8_t mask[64], bits[64]; /* laid over ibsim's PortInfo */
	uint64_t unsupported;	    /* as the node's */
	uint64_t m_key; /* in place of the world's; a switch's is on port 0 */
	uint32_t bank;
	uint16_t fec_mode; /* all ones: PortInfoExtended is refused */
	uint8_t fdr10_enabled, fdr10_active;
};

struct node {
	uint64_t guid, service_ns;
	_Atomic uint64_t free_at_ns;
	uint64_t unsupported; /* a bit per PerfMgt attribute */
	_Atomic uint64_t requests;
	uint64_t option_mask; /* of PortSamplesControl */
	uint32_t dead_wide;   /* a bit per counter whose 64-bit register is 0 */
	/* RespTimeValue of PortInfo and ClassPortInfo. 0: ibsim's, and 18. */
	uint8_t smp_time, pma_time;
	uint8_t separate_clears; /* a Set leaves the other width as it is */
	uint32_t first_port, port_count;
	uint32_t capabilities, capabilities2;
	uint32_t busy_replies, redirect_qp;
	uint8_t is_switch, deaf, tick, cc_threshold;
	uint8_t is_sm, sm_state, sm_priority, sm_stalled;
	char description[64];
	uint32_t vendor_id; /* 0: ibsim's */
	struct chassis chassis;
};

struct stats {
	_Atomic uint64_t mads, sets, timeouts, lost, misaddressed, issm_opens;
	_Atomic uint64_t peak_mads, peak_smps;
	_Atomic uint64_t smp[256], pma[256], cc[256];
	/* Class 0x0A. The peak is of requests in flight to any one node. */
	_Atomic uint64_t registers[REG_COUNT], peak_registers, wrong_vs_keys;
};

struct world {
	uint64_t size, node_count, port_count;
	uint64_t latency_ns, service_ns, register_ns;
	double loss;
	uint64_t m_key, pkey_indexes;
	_Atomic uint64_t device_generation;
	/* That process weighs its heap at its next MAD, and zeroes the id. */
	_Atomic uint64_t weighed_pid, heap_bytes;
	uint8_t umad_flags[UMAD_COUNT];
	struct stats stats;
	struct node nodes[];
};

extern struct world *world;

/* Maps @folder/world, or aborts. */
void world_map(const char *folder);
/* Says where the ports, phys and banks of the world are. */
void world_attach(struct port *all_ports, struct phy *all_phys,
		  struct bank *all_banks);
/* NULL for a GUID that the test did not declare. */
struct node *world_node(uint64_t guid);
struct port *world_port(const struct node *node, unsigned number);
struct phy *world_phy(const struct node *node, unsigned number);

uint64_t counter_read(const struct port *port, unsigned index);
uint64_t counter_read_wide(const struct port *port, unsigned index);
void counter_clear(const struct port *port, unsigned index, unsigned widths);

uint64_t now_ns(void);
_Noreturn void die(const char *why);

#endif
