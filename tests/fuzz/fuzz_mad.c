/* Every decoder of MAD replies, on a buffer of exactly its attribute's size. */
#include "analysis/ledger/ledger.h"
#include "fuzz.h"
#include "source/mad/forwarding.h"
#include "source/mad/pma.h"
#include "source/mad/smp.h"

static void decode_smp(uint8_t *data, struct ibs_link *link)
{
	struct ibs_node node = { 0 };
	struct ibs_address address = { 0 };
	struct ibs_manager manager = { 0 };

	ibs_smp_node(data, &node);
	REQUIRE(node.type < IBS_NODE_TYPE_COUNT);
	ibs_smp_address(data, &address);
	REQUIRE(address.lid <= IBS_MAX_LID && address.lmc <= 7);
	ibs_smp_sm_lid(data);
	ibs_smp_link(data, &address, link);
	if (ibs_smp_may_be_fdr10(&node, link))
		ibs_smp_fdr10(data, link);
	REQUIRE(link->state <= IBS_STATE_ACTIVE && link->mode.width <= 12);
	REQUIRE(link->mode.speed < IBS_SPEED_COUNT);
	REQUIRE(ibs_link_up(link) || !ibs_mode_rate_bps(link->mode));
	REQUIRE(ibs_smp_fec_layout(data) <= IBS_FEC_LIKELY_RS);
	ibs_smp_manager(data, &manager);
	REQUIRE(ibs_smp_table_top(data) <= IBS_MAX_LID);
	REQUIRE(ibs_smp_lane(data, data[63] & 15) < 16);
	REQUIRE(ibs_sa_service_level(data, 0) < 16);
}

static void check_account(const struct ibs_end *end)
{
	const struct ibs_reading *reading = &end->reading;

	for (int i = 0; i < IBS_COUNTER_COUNT; i++)
		if (reading->present & ~reading->wide & IBS_BIT(i))
			REQUIRE(!(reading->raw[i] >> ibs_narrow_bits[i]));
	for (int i = 0; i < IBS_DERIVED_COUNT; i++) {
		double value = end->meter.derived[i];

		REQUIRE(isnan(value) ||
			(value >= 0 && (i <= IBS_RCV_BPS || value <= 1)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fuzz_input input = { data, size };
	uint8_t smp[64], pma[192];
	struct ibs_pma_caps pma_caps = { 0 };
	struct ibs_route route = { 0 };
	struct ibs_details details = { 0 };
	struct ibs_end end = { 0 };

	fuzz_take(&input, smp, sizeof(smp));
	decode_smp(smp, &end.link);
	end.rate_bps = ibs_mode_rate_bps(end.link.mode);

	fuzz_take(&input, pma, sizeof(pma));
	ibs_pma_capabilities(pma, &pma_caps);
	if (ibs_pma_redirect(pma, 1, &route))
		REQUIRE(route.lid && route.lid <= IBS_MAX_LID && route.sl < 16);
	REQUIRE(ibs_pma_fec_attribute(pma, IBS_FEC_LIKELY_RS) !=
		IBS_ATTRIBUTE_FEC_PLAIN);
	for (int which = 0; which < IBS_ATTRIBUTE_COUNT; which++)
		ibs_pma_details(pma, which, &details);

	for (int second = 1; second <= 3; second++) {
		fuzz_take(&input, pma, sizeof(pma));
		end.reading.present = 0;
		ibs_pma_narrow(pma, &pma_caps, &end.reading,
			       second * IBS_NS_PER_S);
		if (pma_caps.wide_data)
			ibs_pma_wide(pma, &pma_caps, &end.reading,
				     second * IBS_NS_PER_S);
		ibs_ledger_update(&end, 8);
		check_account(&end);
	}
	ibs_end_release(&end);
	return 0;
}
