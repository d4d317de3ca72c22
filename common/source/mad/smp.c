#include "source/mad/smp.h"

#include <infiniband/mad.h>

#define CAP_EXT_SPEEDS 0x4000
#define CAP_MASK2 0x8000
#define CAP2_EXT_SPEEDS2 0x800
#define EXT_SPEEDS_DISABLED 30

/* rdma-core 44 has no names for the fields in this byte. */
#define EXT_SPEEDS2_BYTE 56

/* What bits 0, 1, 2 and so on mean in each field. */
#define CODE_BITS 5
static const uint8_t widths[CODE_BITS] = { 1, 4, 8, 12, 2 };
static const uint8_t base_speeds[CODE_BITS] = { IBS_SDR, IBS_DDR, IBS_QDR };
static const uint8_t ext_speeds[CODE_BITS] = { IBS_FDR, IBS_EDR, IBS_HDR,
					       IBS_NDR };
static const uint8_t ext2_speeds[CODE_BITS] = { IBS_XDR };

/* 0 unless @code is exactly one bit that we know. */
static uint8_t one_of(const uint8_t meanings[CODE_BITS], unsigned code)
{
	for (int bit = 0; bit < CODE_BITS; bit++)
		if (code == IBS_BIT(bit))
			return meanings[bit];
	return 0;
}

static uint16_t all_of(const uint8_t meanings[CODE_BITS], unsigned mask)
{
	uint16_t set = 0;

	for (int bit = 0; bit < CODE_BITS; bit++)
		if ((mask & IBS_BIT(bit)) && meanings[bit])
			set |= IBS_BIT(meanings[bit]);
	return set;
}

static unsigned get(uint8_t *data, enum MAD_FIELDS field)
{
	return mad_get_field(data, 0, field);
}

unsigned ibs_smp_node(uint8_t *data, struct ibs_node *node)
{
	unsigned type = get(data, IB_NODE_TYPE_F);

	node->guid = mad_get_field64(data, 0, IB_NODE_GUID_F);
	node->system_guid = mad_get_field64(data, 0, IB_NODE_SYSTEM_GUID_F);
	node->vendor_id = get(data, IB_NODE_VENDORID_F);
	node->revision = get(data, IB_NODE_REVISION_F);
	node->device_id = (uint16_t)get(data, IB_NODE_DEVID_F);
	node->port_count = (uint8_t)get(data, IB_NODE_NPORTS_F);
	node->type = type == IB_NODE_SWITCH ? IBS_SWITCH :
		     type == IB_NODE_ROUTER ? IBS_ROUTER :
					      IBS_HCA;
	return get(data, IB_NODE_LOCAL_PORT_F);
}

uint64_t ibs_smp_port_guid(uint8_t *data)
{
	return mad_get_field64(data, 0, IB_NODE_PORT_GUID_F);
}

void ibs_smp_address(uint8_t *data, struct ibs_address *address)
{
	unsigned lid = get(data, IB_PORT_LID_F);

	address->lid = lid <= IBS_MAX_LID ? (uint16_t)lid : 0;
	address->lmc = (uint8_t)get(data, IB_PORT_LMC_F);
	address->response_time = (uint8_t)get(data, IB_PORT_RESP_TIME_VAL_F);
	address->capabilities = get(data, IB_PORT_CAPMASK_F);
	address->capabilities2 =
		address->capabilities & CAP_MASK2 ?
			(uint16_t)get(data, IB_PORT_CAPMASK2_F) :
			0;
}

uint16_t ibs_smp_sm_lid(uint8_t *data)
{
	return (uint16_t)get(data, IB_PORT_SMLID_F);
}

static void decode_speeds(uint8_t *data, const struct ibs_address *address,
			  struct ibs_link *link)
{
	link->mode.speed =
		one_of(base_speeds, get(data, IB_PORT_LINK_SPEED_ACTIVE_F));
	link->speeds_enabled =
		all_of(base_speeds, get(data, IB_PORT_LINK_SPEED_ENABLED_F));
	if (!(address->capabilities & CAP_EXT_SPEEDS))
		return;

	/* Each newer field, when it is not 0, overrides the older ones. */
	unsigned active = get(data, IB_PORT_LINK_SPEED_EXT_ACTIVE_F);
	unsigned enabled = get(data, IB_PORT_LINK_SPEED_EXT_ENABLED_F);

	if (active)
		link->mode.speed = one_of(ext_speeds, active);
	if (enabled != EXT_SPEEDS_DISABLED)
		link->speeds_enabled |= all_of(ext_speeds, enabled);
	if (!(address->capabilities2 & CAP2_EXT_SPEEDS2))
		return;

	active = data[EXT_SPEEDS2_BYTE] >> 5 & 3;
	enabled = data[EXT_SPEEDS2_BYTE] & 7;
	if (active)
		link->mode.speed = one_of(ext2_speeds, active);
	link->speeds_enabled |= all_of(ext2_speeds, enabled);
}

void ibs_smp_link(uint8_t *data, const struct ibs_address *address,
		  struct ibs_link *link)
{
	unsigned state = get(data, IB_PORT_STATE_F);

	*link = (struct ibs_link){
		.state = state <= IBS_STATE_ACTIVE ? (uint8_t)state : 0,
		.phys_state = (uint8_t)get(data, IB_PORT_PHYS_STATE_F),
		.mode.width =
			one_of(widths, get(data, IB_PORT_LINK_WIDTH_ACTIVE_F)),
		.widths_enabled =
			all_of(widths, get(data, IB_PORT_LINK_WIDTH_ENABLED_F)),
		.mtu = (uint8_t)get(data, IB_PORT_NEIGHBOR_MTU_F),
		.data_lanes = (uint8_t)get(data, IB_PORT_OPER_VLS_F),
	};
	decode_speeds(data, address, link);
	if (link->phys_state != IBS_PHYS_LINK_UP || !ibs_link_up(link))
		link->mode = (struct ibs_mode){ 0 };
}

/* Other vendors give the attribute's number a meaning of their own. */
bool ibs_smp_may_be_fdr10(const struct ibs_node *node,
			  const struct ibs_link *link)
{
	unsigned id = node->device_id;

	if (link->mode.speed != IBS_QDR)
		return false;
	return (id >= 0x1003 && id <= 0x101b) || /* ConnectX-3 to -6 */
	       (id >= 0xc738 && id <= 0xc73b) || /* SwitchX */
	       id == 0xc839 || id == 0xcb20 || id == 0xcf08 || id == 0xcf09 ||
	       id == 0xd2f0 || id == 0xa2d2 ||
	       (node->vendor_id == 0x119f && id >> 8 == 0x1b); /* Bull's */
}

void ibs_smp_fdr10(uint8_t *data, struct ibs_link *link)
{
	if (get(data, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & 1)
		link->mode.speed = IBS_FDR10;
	if (get(data, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F) & 1)
		link->speeds_enabled |= IBS_BIT(IBS_FDR10);
}

/*
 * perfquery reads modes 2 and 4 as Reed-Solomon. The headers of NVIDIA's
 * ibdiagnet count more modes as such, but do not show how it reads them.
 */
enum ibs_fec_layout ibs_smp_fec_layout(uint8_t *data)
{
	if (!(get(data, IB_PORT_EXT_CAPMASK_F) & 1))
		return IBS_FEC_PLAIN;

	switch (get(data, IB_PORT_EXT_FEC_MODE_ACTIVE_F)) {
	case 0: /* none */
	case 1: /* Firecode */
		return IBS_FEC_PLAIN;
	case 2:
	case 4:
		return IBS_FEC_RS;
	case 3: /* low latency */
	case 8: /* the vendor's: strong, low latency, adaptive and "COD" */
	case 9:
	case 10:
	case 11:
	case 13: /* with retransmission: RS(544,514) and RS(271,257) */
	case 14:
		return IBS_FEC_LIKELY_RS;
	default:
		return IBS_FEC_UNKNOWN;
	}
}

void ibs_smp_manager(uint8_t *data, struct ibs_manager *manager)
{
	manager->state = (uint8_t)get(data, IB_SMINFO_STATE_F);
	manager->priority = (uint8_t)get(data, IB_SMINFO_PRIO_F);
	manager->activity = get(data, IB_SMINFO_ACT_F);
}

uint64_t ibs_smp_manager_guid(uint8_t *data)
{
	return mad_get_field64(data, 0, IB_SMINFO_GUID_F);
}
