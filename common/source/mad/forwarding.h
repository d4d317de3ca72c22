/* The attributes that say where, and on which lane, packets are forwarded. */
#ifndef IBS_MAD_FORWARDING_H
#define IBS_MAD_FORWARDING_H

#include "source/mad/window.h"

#define IBS_SWITCH_INFO 0x12
#define IBS_SL_TO_VL 0x17	  /* its modifier is in port << 8 | out port */
#define IBS_FORWARDING_BLOCK 0x19 /* 64 out ports, a byte each */
#define IBS_PATH_RECORD 0x35	  /* of the subnet administrator */

/* From SwitchInfo: the highest LID of the linear table; -1 if it has none. */
int ibs_smp_table_top(uint8_t *data);

/* From an SLtoVLMappingTable. */
unsigned ibs_smp_lane(const uint8_t *data, unsigned level);

/* The argument of a request for the PathRecord between two LIDs. */
static inline uint32_t ibs_sa_path(unsigned source_lid, unsigned lid)
{
	return (uint32_t)lid << 16 | source_lid;
}

/* Leaves requests of other classes empty. */
ibs_encoder ibs_sa_select_path;

/* From a PathRecord: its SL, or -1 if it is not of @path. */
int ibs_sa_service_level(const uint8_t *data, uint32_t path);

#endif
