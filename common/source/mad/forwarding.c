#include "source/mad/forwarding.h"

#include <endian.h>
#include <string.h>

#include <infiniband/mad.h>

/* The class's data begins with the component mask, and the record follows. */
#define MASK_LAST_BYTE 7
#define MASK_DLID_AND_SLID 0x30
#define RECORD_BYTE 8
#define LIDS_BYTE (RECORD_BYTE + 40) /* the DLID, then the SLID */
#define LEVEL_BYTE (RECORD_BYTE + 53)

int ibs_smp_table_top(uint8_t *data)
{
	unsigned top = mad_get_field(data, 0, IB_SW_LINEAR_FDB_TOP_F);

	if (!mad_get_field(data, 0, IB_SW_LINEAR_FDB_CAP_F))
		return -1;
	return (int)IBS_MIN(top, IBS_MAX_LID);
}

unsigned ibs_smp_lane(const uint8_t *data, unsigned level)
{
	return level % 2 ? data[level / 2] & 15 : data[level / 2] >> 4;
}

void ibs_sa_select_path(const struct ibs_request *request, uint8_t *payload)
{
	uint32_t lids = htobe32(request->argument);

	if (request->mad_class != IBS_CLASS_SA)
		return;
	payload[MASK_LAST_BYTE] = MASK_DLID_AND_SLID;
	memcpy(payload + LIDS_BYTE, &lids, sizeof(lids));
}

int ibs_sa_service_level(const uint8_t *data, uint32_t path)
{
	uint32_t lids;

	memcpy(&lids, data + LIDS_BYTE, sizeof(lids));
	return be32toh(lids) == path ? data[LEVEL_BYTE] & 15 : -1;
}
