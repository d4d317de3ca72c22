/* Decodes subnet management attributes: 64 bytes of @data each. */
#ifndef IBS_MAD_SMP_H
#define IBS_MAD_SMP_H

#include "model/fabric.h"
#include "model/port_details.h"

#define IBS_NODE_DESCRIPTION 0x10
#define IBS_NODE_INFO 0x11
#define IBS_PORT_INFO 0x15
#define IBS_SM_INFO 0x20
#define IBS_PORT_INFO_EXT 0x33
#define IBS_VENDOR_PORT_INFO 0xff90

#define IBS_CAP_IS_SM 0x2
#define IBS_CAP2_PORT_INFO_EXT 0x2

/* The longest RespTimeValue seen on hardware, for devices yet to state one. */
#define IBS_PRESUMED_RESPONSE_TIME 19

/* What a RespTimeValue, from 0 to 31, stands for. */
static inline double ibs_response_time_s(unsigned code)
{
	return 4.096e-6 * (double)(UINT64_C(1) << code);
}

/* From NodeInfo: all but the description. Returns the port that was entered. */
unsigned ibs_smp_node(uint8_t *data, struct ibs_node *node);
uint64_t ibs_smp_port_guid(uint8_t *data);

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

/* From PortInfoExtended. */
enum ibs_fec_layout ibs_smp_fec_layout(uint8_t *data);

/* From SMInfo: state, priority and activity. */
void ibs_smp_manager(uint8_t *data, struct ibs_manager *manager);
/* The GUID of the port that the manager runs on. */
uint64_t ibs_smp_manager_guid(uint8_t *data);

#endif
