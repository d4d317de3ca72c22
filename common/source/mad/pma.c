#include "source/mad/pma.h"

#include <infiniband/mad.h>

#include "source/mad/bytes.h"

/* In host order; the library's macros for these are in network order. */
#define CAP_WIDE 0x0200
#define CAP_WIDE_NO_IETF 0x0400
#define CAP_XMIT_WAIT 0x1000
#define CAP_RS_FEC 0x4000
#define CAP2_WIDE_ERRORS 0x2

#define DATA_COUNTERS (IBS_TRAFFIC_COUNTERS & ~IBS_CAST_COUNTERS)

/* PortCountersExtended has them all in our order, at 64 bits each. */
#define FIRST_WIDE_BYTE 8

static_assert(IBS_COUNTER_COUNT == IBS_XMIT_WAIT + 1,
	      "a new counter needs its place in both replies");

/* The library numbers the fields of each attribute in a row. */
static const struct {
	uint16_t attribute;
	enum MAD_FIELDS first;
} attributes[IBS_ATTRIBUTE_COUNT] = {
	[IBS_ATTRIBUTE_RCV_ERRORS] = { 0x15, IB_PC_RCV_LOCAL_PHY_ERR_F },
	[IBS_ATTRIBUTE_DISCARDS] = { 0x16, IB_PC_XMT_INACT_DISC_F },
	[IBS_ATTRIBUTE_VL_WAIT] = { 0x1c, IB_PC_PORT_VL_XMIT_WAIT0_F },
	[IBS_ATTRIBUTE_XMIT_SL] = { 0x36, IB_PC_XMT_DATA_SL0_F },
	[IBS_ATTRIBUTE_RCV_SL] = { 0x37, IB_PC_RCV_DATA_SL0_F },
	[IBS_ATTRIBUTE_NOTICES] = { 0x31, IB_PC_RCV_CON_CTRL_PKT_RCV_FECN_F },
	[IBS_ATTRIBUTE_FEC_PLAIN] = { 0x1f,
				      IB_PESC_FEC_CORR_BLOCK_CTR_LANE0_F },
	[IBS_ATTRIBUTE_FEC_RS] = { 0x1f, IB_PESC_PORT_FEC_CORR_BLOCK_CTR_F },
};

void ibs_pma_select_port(const struct ibs_request *request, uint8_t *payload)
{
	if (request->mad_class == IBS_CLASS_PERF)
		payload[1] = request->port_number;
}

/* Data counters have select bits too, which nothing here can set. */
void ibs_pma_select_counters(const struct ibs_request *request,
			     uint8_t *payload)
{
	uint32_t counters = request->argument;

	ibs_pma_select_port(request, payload);
	mad_set_field(payload, 0, IB_PC_COUNTER_SELECT_F,
		      (counters & IBS_ERROR_COUNTERS) >> IBS_FIRST_ERROR);
	mad_set_field(payload, 0, IB_PC_COUNTER_SELECT2_F,
		      !!(counters & IBS_BIT(IBS_XMIT_WAIT)));
}

void ibs_pma_capabilities(uint8_t *data, struct ibs_pma_caps *pma_caps)
{
	unsigned mask = mad_get_field(data, 0, IB_CPI_CAPMASK_F);
	unsigned mask2 = mad_get_field(data, 0, IB_CPI_CAPMASK2_F);

	pma_caps->wide_data = mask & (CAP_WIDE | CAP_WIDE_NO_IETF);
	pma_caps->wide_cast = mask & CAP_WIDE;
	pma_caps->wide_errors =
		pma_caps->wide_data && (mask2 & CAP2_WIDE_ERRORS);
	pma_caps->wait = mask & CAP_XMIT_WAIT;
	pma_caps->rs_fec = mask & CAP_RS_FEC;
}

uint8_t ibs_pma_response_time(uint8_t *data)
{
	return (uint8_t)mad_get_field(data, 0, IB_CPI_RESP_TIME_VALUE_F);
}

bool ibs_pma_redirect(uint8_t *data, uint16_t lid, struct ibs_route *route)
{
	struct ibs_route to = {
		.lid = (uint16_t)mad_get_field(data, 0, IB_CPI_REDIRECT_LID_F),
		.qp = mad_get_field(data, 0, IB_CPI_REDIRECT_QP_F),
		.qkey = mad_get_field(data, 0, IB_CPI_REDIRECT_QKEY_F),
		.sl = (uint8_t)mad_get_field(data, 0, IB_CPI_REDIRECT_SL_F),
	};

	/* With no LID it names a GID, and only the SA could resolve that. */
	if (!to.lid)
		to.lid = lid;
	if (to.lid > IBS_MAX_LID || !to.qp)
		return false;
	*route = to;
	return true;
}

static uint32_t error_counters(const struct ibs_pma_caps *pma_caps)
{
	return IBS_ERROR_COUNTERS |
	       (pma_caps->wait ? IBS_BIT(IBS_XMIT_WAIT) : 0);
}

static void note(struct ibs_reading *reading, uint32_t counters,
		 int64_t when_ns)
{
	reading->present |= counters;
	if (counters & IBS_TRAFFIC_COUNTERS)
		reading->traffic_ns = when_ns;
	if (counters & IBS_ERROR_COUNTERS)
		reading->errors_ns = when_ns;
}

static void take_narrow_errors(const uint8_t *data, uint64_t *raw)
{
	raw[IBS_SYMBOL_ERRORS] = ibs_get16(data + 4);
	raw[IBS_LINK_RECOVERIES] = data[6];
	raw[IBS_LINK_DOWNS] = data[7];
	raw[IBS_RCV_ERRORS] = ibs_get16(data + 8);
	raw[IBS_RCV_REMOTE_ERRORS] = ibs_get16(data + 10);
	raw[IBS_RCV_RELAY_ERRORS] = ibs_get16(data + 12);
	raw[IBS_XMIT_DISCARDS] = ibs_get16(data + 14);
	raw[IBS_XMIT_CONSTRAINT_ERRORS] = data[16];
	raw[IBS_RCV_CONSTRAINT_ERRORS] = data[17];
	raw[IBS_INTEGRITY_ERRORS] = data[19] >> 4;
	raw[IBS_BUFFER_OVERRUNS] = data[19] & 0xf;
	raw[IBS_VL15_DROPPED] = ibs_get16(data + 22);
}

void ibs_pma_narrow(const uint8_t *data, const struct ibs_pma_caps *pma_caps,
		    struct ibs_reading *reading, int64_t when_ns)
{
	uint32_t counters = error_counters(pma_caps) |
			    (pma_caps->wide_data ? 0 : DATA_COUNTERS);

	take_narrow_errors(data, reading->raw);
	for (size_t i = 0; !pma_caps->wide_data && i <= IBS_RCV_PACKETS; i++)
		reading->raw[i] = ibs_get32(data + 24 + 4 * i);
	if (pma_caps->wait)
		reading->raw[IBS_XMIT_WAIT] = ibs_get32(data + 40);
	reading->wide &= ~counters;
	note(reading, counters, when_ns);
}

void ibs_pma_wide(const uint8_t *data, const struct ibs_pma_caps *pma_caps,
		  struct ibs_reading *reading, int64_t when_ns)
{
	uint32_t counters =
		DATA_COUNTERS | (pma_caps->wide_cast ? IBS_CAST_COUNTERS : 0) |
		(pma_caps->wide_errors ? error_counters(pma_caps) : 0);

	for (uint32_t left = counters; left; left &= left - 1) {
		size_t i = (size_t)__builtin_ctz(left);

		reading->raw[i] = ibs_get64(data + FIRST_WIDE_BYTE + 8 * i);
	}
	reading->wide |= counters;
	note(reading, counters, when_ns);
}

uint64_t ibs_pma_option_mask(uint8_t *data)
{
	return mad_get_field64(data, 0, IB_PSC_OPTION_MASK_F);
}

static bool any_set(const uint8_t *data, unsigned from, unsigned to)
{
	while (from < to && !data[from])
		from++;
	return from < to;
}

/*
 * Each layout has counters where the other is reserved, so a reply that has
 * counted anything shows its own. One that has not is all 0 in either.
 */
enum ibs_detail_attribute ibs_pma_fec_attribute(const uint8_t *data,
						enum ibs_fec_layout expected)
{
	bool plain_only = any_set(data, 20, 44) || any_set(data, 92, 140);
	bool lanes = any_set(data, 44, 92), rs_only = any_set(data, 140, 152);

	if (expected == IBS_FEC_RS || (rs_only && !plain_only))
		return IBS_ATTRIBUTE_FEC_RS;
	if (expected == IBS_FEC_PLAIN)
		return IBS_ATTRIBUTE_FEC_PLAIN;
	return plain_only || lanes ? 0 : IBS_ATTRIBUTE_FEC_RS;
}

uint16_t ibs_pma_attribute_id(enum ibs_detail_attribute which)
{
	return attributes[which].attribute;
}

void ibs_pma_details(uint8_t *data, enum ibs_detail_attribute which,
		     struct ibs_details *details)
{
	const struct ibs_attribute_def *def = &ibs_attribute_defs[which];

	for (unsigned i = 0; i < def->cell_count; i++)
		details->raw[def->first_cell + i] =
			mad_get_field(data, 0, attributes[which].first + i);
	details->read |= IBS_BIT(which);
}
