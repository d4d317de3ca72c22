/* NVIDIA's vendor class, 0x0A. Offsets count from a register's first byte. */
#ifndef MODEL_VENDOR_H
#define MODEL_VENDOR_H

#include "agents.h"

enum {
	STATUS_NO_REGISTER = 0x14
};

/* Notes a request as it is sent. Returns whether it may change the device. */
bool vendor_count(const uint8_t *mad);
bool vendor_accepts(const struct target *target, const uint8_t *mad);
/* Fills in all of @reply after the common header, and returns the status. */
unsigned vendor_answer(const struct target *target, const uint8_t *request,
		       uint8_t *reply);

/* Reads the index fields of @request, fills in @reg, which begins as zeros,
 * and returns the status. */
typedef unsigned register_reader(const struct target *target,
				 const uint8_t *request, uint8_t *reg);

/* device_registers.c */
register_reader read_pcam, read_mgir, read_msgi, read_mtmp;
register_reader read_mfcr, read_mfsm, read_fore, read_msps;

/* port_registers.c */
register_reader read_plib, read_pmlp, read_ppcnt, read_pddr;

/* module_page.c: PDDR's page 3. */
bool has_module(const struct node *node, unsigned port);
void put_module_page(const struct node *node, unsigned port, bool microwatts,
		     uint8_t *reg);

/* mstflint.c */
uint32_t mstflint_config_word(const struct target *target, const uint8_t *mad);
unsigned mstflint_filler(const struct target *target, uint64_t id,
			 const uint8_t *request, uint8_t *reg);

#endif
