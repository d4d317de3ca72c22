/* The attributes of the performance class: 192 bytes of @data each. */
#ifndef IBS_MAD_PMA_H
#define IBS_MAD_PMA_H

#include "model/port_details.h"
#include "source/mad/window.h"

#define IBS_CLASS_PORT_INFO 0x01
#define IBS_PORT_SAMPLES_CONTROL 0x10
#define IBS_PORT_COUNTERS 0x12
#define IBS_PORT_COUNTERS_EXT 0x1d

/* Selects the request's port number, as all but ClassPortInfo need. */
ibs_encoder ibs_pma_select_port;

/* Also selects the counters whose IBS_BIT()s are the request's argument. */
ibs_encoder ibs_pma_select_counters;

/* From ClassPortInfo. */
void ibs_pma_capabilities(uint8_t *data, struct ibs_pma_caps *pma_caps);
uint8_t ibs_pma_response_time(uint8_t *data);

/* From the ClassPortInfo of a redirect by @lid. False if it leads nowhere. */
bool ibs_pma_redirect(uint8_t *data, uint16_t lid, struct ibs_route *route);

/* From PortCounters: what the device has in no wider form. */
void ibs_pma_narrow(const uint8_t *data, const struct ibs_pma_caps *pma_caps,
		    struct ibs_reading *reading, int64_t when_ns);

/* From PortCountersExtended. */
void ibs_pma_wide(const uint8_t *data, const struct ibs_pma_caps *pma_caps,
		  struct ibs_reading *reading, int64_t when_ns);

/* From PortSamplesControl. */
uint64_t ibs_pma_option_mask(uint8_t *data);

/* Which layout a PortExtendedSpeedsCounters has; 0 if that stays unknown. */
enum ibs_detail_attribute ibs_pma_fec_attribute(const uint8_t *data,
						enum ibs_fec_layout expected);

uint16_t ibs_pma_attribute_id(enum ibs_detail_attribute which);
void ibs_pma_details(uint8_t *data, enum ibs_detail_attribute which,
		     struct ibs_details *details);

#endif
