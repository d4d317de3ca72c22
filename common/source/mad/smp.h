/* Decodes subnet management attributes: 64 bytes of @data each. */
#ifndef IBS_MAD_SMP_H
#define IBS_MAD_SMP_H

#include "model/fabric.h"

#define IBS_NODE_INFO 0x11
#define IBS_PORT_INFO 0x15
#define IBS_SM_INFO 0x20
#define IBS_PORT_INFO_EXT 0x33
#define IBS_VENDOR_PORT_INFO 0xff90

#define IBS_CAP_IS_SM 0x2
#define IBS_CAP2_PORT_INFO_EXT 0x2

/* From NodeInfo: all but the description. Returns the port that was entered. */
unsigned ibs_smp_node(uint8_t *data, struct ibs_node *node);

/* From the PortInfo of a switch's port 0, or of another node's own port. */
void ibs_smp_address(uint8_t *data, struct ibs_address *address);
uint16_t ibs_smp_sm_lid(uint8_t *data);

/* From PortInfo. @address says which of its fields are valid. */
void ibs_smp_link(uint8_t *data, const struct ibs_address *address,
		  struct ibs_link *link);

/* FDR10 poses as QDR. Whether @node has the vendor attribute that tells. */
bool ibs_smp_may_be_fdr10(const struct ibs_node *node,
			  const struct ibs_link *link);

/* From that attribute, into a link that seemed to be QDR. */
void ibs_smp_fdr10(uint8_t *data, struct ibs_link *link);

/* From PortInfoExtended: the enum ibs_attribute of the FEC counters, or 0. */
unsigned ibs_smp_fec_attribute(uint8_t *data);

/* From SMInfo: state, priority and activity. */
void ibs_smp_manager(uint8_t *data, struct ibs_manager *manager);

#endif
