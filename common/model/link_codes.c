#include "model/link_codes.h"

#include <stddef.h>

#include "base/util.h"

#define UNKNOWN_REASON 1

const char *ibs_fec_name(unsigned code)
{
	static const char *const names[] = {
		[0] = "none",
		[1] = "firecode",
		[2] = "rs_528_514",
		[3] = "rs_271_257",
		[7] = "rs_544_514",
		[12] = "rs_544_514_plr",
		[13] = "low_latency_plr",
		[14] = "low_latency_plr",
	};

	if (code < IBS_ARRAY_SIZE(names) && names[code])
		return names[code];
	return ibs_fec_retransmits(code) ? "other_plr" : "other";
}

bool ibs_fec_retransmits(unsigned code)
{
	return code == 5 || code == 8 || (code >= 11 && code <= 18);
}

static const struct {
	uint8_t first, last;
	const char *name;
} reasons[] = {
	{ 2, 2, "high_ber" },
	{ 3, 6, "lost_lock" },
	{ 10, 10, "retransmission_timeout" },
	{ 12, 12, "credit_watchdog" },
	{ 15, 18, "command" },
	{ 22, 22, "command" },
	{ 23, 23, "unplugged" },
	{ 24, 24, "module_unreadable" },
	{ 25, 25, "module_too_hot" },
	{ 28, 28, "high_raw_ber" },
	{ 29, 29, "high_effective_ber" },
	{ 30, 30, "high_symbol_ber" },
	{ 32, 37, "peer" },
};

static const char *find_reason(unsigned code)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(reasons); i++)
		if (code >= reasons[i].first && code <= reasons[i].last)
			return reasons[i].name;
	return NULL;
}

const char *ibs_down_reason_name(unsigned code)
{
	if (code <= UNKNOWN_REASON)
		return code ? "unknown" : NULL;

	const char *name = find_reason(code);

	return name ? name : "other";
}

bool ibs_down_reason_tells(unsigned code)
{
	return find_reason(code);
}

enum ibs_link_trouble ibs_link_trouble_of(unsigned code)
{
	if (code == 16 || (code >= 24 && code <= 32) || code == 1029)
		return IBS_MODULE_UNFIT;
	if (code == 1027)
		return IBS_MODULE_UNREADABLE;
	if (code == 1030)
		return IBS_MODULE_TOO_HOT;
	return code == 1032 ? IBS_MODULE_OVER_BUDGET : IBS_NO_MODULE_TROUBLE;
}
