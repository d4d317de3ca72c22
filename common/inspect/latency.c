/* What "ibsweep latency" makes of its probes. */
#include "inspect.h"

bool ibs_latency_is_pending(const struct ibs_latency *latency)
{
	for (uint32_t i = 0; i < latency->count; i++)
		if (!latency->pairs[i].failing_ns && !latency->pairs[i].count &&
		    !latency->pairs[i].dormant_ns)
			return !latency->has_failed;
	return !latency->current && !latency->has_failed;
}

enum ibs_status ibs_pair_status(const struct ibs_pair *pair,
				const struct ibs_options *options)
{
	if (pair->failing_ns || (pair->count && !pair->has_answered))
		return IBS_STATUS_CRITICAL;
	if (!pair->count)
		return IBS_STATUS_UNKNOWN;
	return pair->figures.loss_ratio >= options->latency_loss ?
		       IBS_STATUS_WARNING :
		       IBS_STATUS_OK;
}

enum ibs_status ibs_latency_verdict(const struct ibs_report *report,
				    struct ibs_error *reason)
{
	const struct ibs_latency *latency = &report->host->latency;
	uint32_t found[IBS_STATUS_UNKNOWN + 1] = { 0 };

	for (uint32_t i = 0; i < latency->count; i++)
		if (ibs_pair_is_current(latency, &latency->pairs[i]))
			found[ibs_pair_status(&latency->pairs[i],
					      report->options)]++;
	if (found[IBS_STATUS_CRITICAL])
		return IBS_STATUS_CRITICAL;
	if (found[IBS_STATUS_WARNING])
		return IBS_STATUS_WARNING;
	if (found[IBS_STATUS_UNKNOWN])
		return IBS_STATUS_UNKNOWN;
	if (found[IBS_STATUS_OK])
		return IBS_STATUS_OK;
	if (latency->trouble[0])
		ibs_error_set(reason, "%s", latency->trouble);
	else if (latency->current)
		ibs_error_set(reason, "there is no peer to probe: name another "
				      "host on the network of an active port");
	else
		ibs_error_set(reason, "the probes have not begun: check the "
				      "name service, or give addresses");
	return IBS_STATUS_UNKNOWN;
}
