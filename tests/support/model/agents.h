/* The management agents of a device: what they accept, and what they say. */
#ifndef MODEL_AGENTS_H
#define MODEL_AGENTS_H

#include "mad.h"
#include "world.h"

/* Whom a request has reached. */
struct target {
	struct node *node;
	unsigned port; /* by which it came in */
	bool ibsim_answered;
	uint32_t vendor_id, device_id; /* as in NodeInfo */
};

/* Whether the answer needs ibsim's own, and whether that is an OpenSM's. */
bool agent_needs_ibsim(const uint8_t *mad);
bool agent_is_a_process(const uint8_t *mad);

/* Whom a probe has reached, from its NodeInfo. */
struct target agent_target(const uint8_t *node_info);
bool agent_accepts(const struct target *target, const struct packet *request);
/* How long the device is occupied with a request. */
uint64_t agent_service_ns(const struct node *node, const uint8_t *mad);

/* What an SMP to @target must carry; 0: anything. */
uint64_t agent_m_key(const struct target *target);
/* On entry @reply holds ibsim's answer to the request, or else to the probe. */
void agent_answer(const struct target *target, const struct packet *request,
		  struct packet *reply);

/* These fill in @data, which starts at MAD_DATA, and return the status. */
unsigned sma_answer(const struct target *target, const uint8_t *request,
		    uint8_t *data);
unsigned pma_answer(const struct target *target, const struct packet *request,
		    uint8_t *data);

enum {
	SMP_NODE_DESCRIPTION = 0x10,
	SMP_PORT_INFO = 0x15,
	SMP_SM_INFO = 0x20,
	SMP_PORT_INFO_EXTENDED = 0x33,
	SMP_REGISTER_TLV = 0xff52,
	SMP_MELLANOX_PORT_INFO = 0xff90,
};

#endif
